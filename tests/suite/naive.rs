//! A writer of format 2 that shares nothing with the generator but the coding of pages: for each
//! place, it looks the diagram up in a full table.

use chomptb::reader::raw::{CHUNK, FILLER, Header, chunk_checksum};
use chomptb::reader::{Domain, Kind, Position, Table};

use crate::support::{diagrams, number};

/// Whether a diagram is in a domain as it stands.
pub fn holds(domain: &Domain, diagram: &Position) -> bool {
    match domain {
        Domain::Box(size) | Domain::Half(size) => size.contains(diagram),
        Domain::Cells(most) => diagram.cells() <= (*most).into(),
        Domain::Inside(outline) => {
            diagram.height() <= outline.height()
                && diagram.rows().iter().zip(outline.rows()).all(|(len, cap)| len <= cap)
        }
        _ => unreachable!(),
    }
}

/// Every diagram of a domain that fits in a table's box, in rank order.
pub fn diagrams_of(domain: &Domain, full: &Table) -> Vec<Position> {
    diagrams(full.index().size()).filter(|diagram| holds(domain, diagram)).collect()
}

/// The table of a domain, with the rules, kind and codec of a full table whose box holds it.
pub fn table_of(domain: &str, full: &Table) -> Vec<u8> {
    altered(domain, full, |_, value| value)
}

/// As [`table_of`], with what `alter` makes of each value. Its header and checksums agree with it.
pub fn altered(domain: &str, full: &Table, alter: impl Fn(&Position, i64) -> i64) -> Vec<u8> {
    let (info, domain) = (full.info(), domain.parse::<Domain>().unwrap());
    let mut header = Header::new(domain, info.rules.clone(), info.kind, info.codec).unwrap();
    let value = |position: &Position| {
        full.covers(position).then(|| alter(position, number(full, position).unwrap()))
    };
    let answered: Vec<i64> =
        diagrams_of(&header.info.domain, full).iter().filter_map(value).collect();
    header.info.positions = answered.len() as u64;
    header.info.p_positions = answered.iter().filter(|&&v| info.kind.is_p(v)).count() as u64;
    header.info.min_value = answered.iter().copied().fold(0, i64::min);
    header.info.max_value = answered.iter().copied().fold(0, i64::max);
    // Small pages, so that small tables have many.
    header.page_bits = if header.index.places() < 100_000 { 7 } else { 11 };
    header.value_bytes = match info.kind {
        Kind::Outcome => 0,
        Kind::Score => 8,
        _ => 1 + usize::from(header.info.max_value > 255),
    };

    let mut rows = Vec::new();
    let stored = |place| {
        header.index.diagram(place, &mut rows);
        value(&Position::new(&rows[..]).unwrap()).unwrap_or(FILLER)
    };
    let numbers: Vec<i64> = (0..header.index.places()).map(stored).collect();
    file(header, &numbers)
}

/// A whole file, given the number at each place.
fn file(mut header: Header, numbers: &[i64]) -> Vec<u8> {
    let (mut body, mut pages) = (Vec::new(), Vec::new());
    for page in numbers.chunks(1 << header.page_bits) {
        body.extend((header.pages_start() + pages.len() as u64).to_le_bytes());
        if header.info.kind == Kind::Outcome {
            let offsets: Vec<u32> =
                (0..).zip(page).filter(|(_, v)| **v == 0).map(|p| p.0).collect();
            header.encode_outcomes(&offsets, &mut pages);
        } else {
            header.encode_values(page, &mut pages).unwrap();
        }
    }
    header.body_end = header.pages_start() + pages.len() as u64;
    header.info.bytes = header.body_end + 4 * header.chunks();
    body.extend(header.body_end.to_le_bytes().into_iter().chain(pages));
    let checksums =
        (0..).zip(body.chunks(CHUNK)).map(|(index, chunk)| chunk_checksum(index, chunk));
    let checksums: Vec<u8> = checksums.flat_map(u32::to_le_bytes).collect();
    [header.encode(), body, checksums].concat()
}
