//! The header: what a table is, and where its parts lie.

use std::path::Path;

use super::codec::{MAX_OUTCOME_PAGE_BITS, MAX_VALUE_PAGE_BITS, MIN_PAGE_BITS};
use super::{CHUNK, Codec, TableInfo, word_at};
use crate::index::Index;
use crate::{BoxSize, Domain, Error, Kind, Result, Rules};

const MAGIC: [u8; 8] = *b"\x89CHOMP\r\n";
/// The bytes before the extensions.
const FIXED: usize = 104;
const MAX_LEN: usize = 1 << 24;
/// The latest format version that is read.
const LATEST_VERSION: u32 = 2;
const RULES_EXTENSION: u64 = 1;
const DOMAIN_EXTENSION: u64 = 2;
const REQUIRED: u64 = 1;

/// A table's header. After it come the directory, the pages and the chunks' checksums.
#[derive(Clone, Debug)]
pub struct Header {
    /// What users see of it.
    pub info: TableInfo,
    /// How its diagrams are laid out.
    pub index: Index,
    /// A page covers two to this power of places.
    pub page_bits: u32,
    /// The width of a stored number; 0 for outcomes.
    pub value_bytes: usize,
    /// Where the directory starts, which is the header's length.
    pub body_start: u64,
    /// Where the pages end and the checksums start.
    pub body_end: u64,
}

impl Header {
    /// The header of a table, with no counts and no pages yet. It has the earliest
    /// format version that can hold the domain.
    ///
    /// # Errors
    /// As [`Index::new`].
    pub fn new(domain: Domain, rules: Rules, kind: Kind, codec: Codec) -> Result<Self> {
        let index = Index::new(domain.clone(), &rules, kind)?;
        let info = TableInfo {
            format_version: Index::first_version(index.encode().0).expect("each index has one"),
            domain,
            rules,
            kind,
            codec,
            positions: 0,
            p_positions: 0,
            min_value: 0,
            max_value: 0,
            bytes: 0,
        };
        let mut header =
            Self { info, index, page_bits: 0, value_bytes: 0, body_start: 0, body_end: 0 };
        header.body_start = header.encode().len() as u64;
        Ok(header)
    }

    /// The number of pages.
    pub fn pages(&self) -> u64 {
        self.index.places().div_ceil(1 << self.page_bits)
    }

    /// The places that a page covers.
    #[inline]
    pub fn places_of(&self, page: u64) -> std::ops::Range<u64> {
        page << self.page_bits..self.index.places().min((page + 1) << self.page_bits)
    }

    /// Where the directory ends and the first page starts.
    pub fn pages_start(&self) -> u64 {
        self.body_start + 8 * (self.pages() + 1)
    }

    /// The number of chunks, and so of checksums.
    pub fn chunks(&self) -> u64 {
        (self.body_end - self.body_start).div_ceil(CHUNK as u64)
    }

    /// The header's bytes.
    pub fn encode(&self) -> Vec<u8> {
        let info = &self.info;
        let (rules, parameters) = info.rules.encode();
        let (index, shape) = self.index.encode();
        let mut extensions = vec![(RULES_EXTENSION, parameters), (DOMAIN_EXTENSION, shape)];
        extensions.retain(|(_, numbers)| !numbers.is_empty());
        let extended: usize = extensions.iter().map(|(_, numbers)| 8 + 8 * numbers.len()).sum();
        let number = |found: Option<usize>| found.map_or(0, |index| index as u64 + 1);
        let mut bytes = MAGIC.to_vec();
        let mut put = |value: u64, width: usize| bytes.extend(&value.to_le_bytes()[..width]);
        put(info.format_version.into(), 4);
        put((FIXED + extended + 4) as u64, 4);
        put(info.bytes, 8);
        put(self.index.size().rows().into(), 4);
        put(self.index.size().cols().into(), 4);
        put(rules.into(), 2);
        put(index, 1);
        put(number(Kind::ALL.iter().position(|&kind| kind == info.kind)), 1);
        put(number(Codec::ALL.iter().position(|&codec| codec == info.codec)), 1);
        put(self.value_bytes as u64, 1);
        put(info.kind.is_signed().into(), 1);
        put(self.page_bits.into(), 1);
        put(0, 8);
        put(self.index.places(), 8);
        put(info.positions, 8);
        put(info.p_positions, 8);
        put(info.min_value as u64, 8);
        put(info.max_value as u64, 8);
        put(self.body_end, 8);
        put(0, 8);
        for (tag, parameters) in extensions {
            put(tag, 2);
            put(REQUIRED, 2);
            put(8 * parameters.len() as u64, 4);
            parameters.iter().for_each(|&parameter| put(parameter as u64, 8));
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The length that a file's first bytes give for its header, if that is possible.
    pub(crate) fn stated_len(start: &[u8]) -> Option<u64> {
        let len = word_at(start, 12) as u32 as usize;
        (start.starts_with(&MAGIC) && (20..=MAX_LEN).contains(&len)).then_some(len as u64)
    }

    /// Reads and checks the header at the start of a file of `len` bytes, touching nothing after it.
    pub(crate) fn decode(file: &Path, start: &[u8], len: u64) -> Result<Self> {
        let bytes = sound_header(file, start)?;
        let field = |at: usize, width: usize| word_at(&bytes[at..at + width], 0);
        let unknown = |what: &str, number: u64| newer(file, format!("it has {what} {number}"));
        let impossible =
            |what: &str| Error::damaged(file, format!("its header has impossible {what}"));
        let stated = field(16, 8);
        if stated != len {
            return Err(Error::damaged(file, format!("it is {len} bytes long, not {stated}")));
        }
        let format_version = field(8, 4) as u32;
        let index_number = field(34, 1);
        if Index::first_version(index_number).is_none_or(|first| first > format_version) {
            return Err(unknown("index", index_number));
        }
        let listed = |at: usize| (field(at, 1) as usize).wrapping_sub(1);
        let kind = *Kind::ALL.get(listed(35)).ok_or_else(|| unknown("kind", field(35, 1)))?;
        let codec = *Codec::ALL.get(listed(36)).ok_or_else(|| unknown("codec", field(36, 1)))?;
        let [parameters, shape] = extensions(file, &bytes[FIXED..], format_version)?;
        let rules = Rules::decode(field(32, 2) as u16, &parameters)
            .ok_or_else(|| unknown("rules number", field(32, 2)))?
            .map_err(|_| impossible("rules"))?;
        let size = BoxSize::new(field(24, 4) as u32, field(28, 4) as u32);
        let size = size.map_err(|_| impossible("sides"))?;
        let index = Index::decode(index_number, size, &shape, &rules, kind)
            .ok_or_else(|| impossible("domain parameters"))?;
        let first = field(40, 8);
        let ranks = field(48, 8);
        if first.checked_add(ranks).is_none_or(|end| end > index.places()) {
            return Err(impossible("ranks"));
        }
        if ranks < index.places() {
            return Err(newer(file, "it holds only a part of its box".into()));
        }

        let info = TableInfo {
            domain: index.domain().clone(),
            rules,
            kind,
            codec,
            format_version,
            positions: field(56, 8),
            p_positions: field(64, 8),
            min_value: field(72, 8) as i64,
            max_value: field(80, 8) as i64,
            bytes: stated,
        };
        let header = Self {
            info,
            index,
            page_bits: field(39, 1) as u32,
            value_bytes: field(37, 1) as usize,
            body_start: bytes.len() as u64 + 4,
            body_end: field(88, 8),
        };
        if field(38, 1) != u64::from(kind.is_signed()) {
            return Err(impossible("signs"));
        }
        header.check().map_err(impossible)?;
        Ok(header)
    }

    /// Checks that the fields agree, so that no later use of them can overflow or go out of range.
    fn check(&self) -> Result<(), &'static str> {
        let info = &self.info;
        let (widths, max_page_bits): (&[usize], u32) = if info.kind == Kind::Outcome {
            (&[0], MAX_OUTCOME_PAGE_BITS)
        } else if info.kind.is_count() {
            (&[1, 2, 4], MAX_VALUE_PAGE_BITS)
        } else {
            (&[1, 2, 4, 8], MAX_VALUE_PAGE_BITS)
        };
        if (info.kind == Kind::Outcome) != (info.codec == Codec::EliasFano)
            || !widths.contains(&self.value_bytes)
            || !(MIN_PAGE_BITS..=max_page_bits).contains(&self.page_bits)
        {
            return Err("pages");
        }
        let (rows, cols) = info.domain.extent();
        let unweighted = matches!(&info.rules, Rules::Weighted(grid) if rows > grid.rows() || cols > grid.cols());
        if unweighted || !info.rules.kinds().contains(&info.kind) {
            return Err("rules");
        }
        if info.p_positions > info.positions || info.positions > self.index.diagrams() {
            return Err("counts");
        }
        if !(self.pages_start()..=info.bytes).contains(&self.body_end)
            || self.body_end + 4 * self.chunks() != info.bytes
        {
            return Err("offsets");
        }
        Ok(())
    }
}

fn newer(file: &Path, reason: String) -> Error {
    Error::NewerFormat { file: file.into(), reason }
}

/// The header without its checksum, once that holds and the version is ours.
fn sound_header<'a>(file: &Path, start: &'a [u8]) -> Result<&'a [u8]> {
    let damaged = |why: &str| Err(Error::damaged(file, why));
    if start.is_empty() {
        return damaged("it is empty, not a Chomp table");
    }
    if !start.starts_with(&MAGIC[..start.len().min(8)]) {
        return damaged("it is not a Chomp table: its first bytes are wrong");
    }
    let Some(whole) = Header::stated_len(start).and_then(|len| start.get(..len as usize)) else {
        return damaged("its header is cut short");
    };
    let (bytes, checksum) = whole.split_at(whole.len() - 4);
    if crc32fast::hash(bytes).to_le_bytes() != checksum {
        return damaged("its header fails its checksum");
    }
    match word_at(bytes, 8) as u32 {
        1..=LATEST_VERSION if bytes.len() >= FIXED => Ok(bytes),
        0..=LATEST_VERSION => damaged("its header is malformed"),
        version => Err(newer(file, format!("it has format version {version}"))),
    }
}

/// Walks the extensions, and gives the numbers in the rules' one and in the domain's.
fn extensions(file: &Path, mut extensions: &[u8], version: u32) -> Result<[Vec<i64>; 2]> {
    let mut parameters = [Vec::new(), Vec::new()];
    while !extensions.is_empty() {
        let head = word_at(extensions, 0);
        let tag = head & 0xffff;
        let flags = head >> 16 & 0xffff;
        let len = (head >> 32) as usize;
        let (content, rest) = (extensions.get(8..).and_then(|rest| rest.split_at_checked(len)))
            .ok_or_else(|| Error::damaged(file, "an extension of its header is cut short"))?;
        if tag == RULES_EXTENSION || (tag == DOMAIN_EXTENSION && version > 1) {
            parameters[tag as usize - 1] =
                content.chunks(8).map(|word| word_at(word, 0) as i64).collect();
        } else if flags & REQUIRED != 0 {
            return Err(newer(file, format!("it requires extension {tag}")));
        }
        extensions = rest;
    }
    Ok(parameters)
}
