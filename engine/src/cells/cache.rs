//! Finished values, read back in chunks as they are first needed.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::Result;
use crate::values::{Run, RunData};

/// Gives the run of some finished places.
pub type Read<'a> = &'a (dyn Fn(Range<u64>) -> Result<Run> + Sync);

/// The places in a chunk. An offset in it fits 16 bits.
pub const CHUNK: usize = 1 << 16;
/// The chunks whose slots are made together, so that untouched parts of a table cost little.
const GROUP: usize = 256;

type Group = [OnceLock<Chunk>; GROUP];

/// Threads add chunks freely, and no chunk leaves while a thread is solving.
#[derive(Default)]
pub struct Cache {
    groups: Vec<OnceLock<Box<Group>>>,
    /// The first place that is not finished.
    end: u64,
    bytes: AtomicUsize,
}

impl Cache {
    /// Opens the places before `end` to reading.
    pub fn extend_to(&mut self, end: u64) {
        if end == self.end {
            return;
        }
        // The chunk that was last may have been read only in part.
        let last = (self.end / CHUNK as u64) as usize;
        let group = self.groups.get_mut(last / GROUP).and_then(OnceLock::get_mut);
        if let Some(chunk) = group.and_then(|group| group[last % GROUP].take()) {
            *self.bytes.get_mut() -= chunk.bytes();
        }
        self.groups.resize_with(end.div_ceil((CHUNK * GROUP) as u64) as usize, OnceLock::new);
        self.end = end;
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed) as u64
    }

    /// The chunk that has a finished place, and the place's offset in it. `read` gives a chunk that is
    /// missing.
    #[inline(always)]
    pub fn chunk(&self, place: u64, read: Read) -> Result<(&Chunk, usize)> {
        let index = (place / CHUNK as u64) as usize;
        let offset = place as usize % CHUNK;
        match self.groups[index / GROUP].get().and_then(|group| group[index % GROUP].get()) {
            Some(chunk) => Ok((chunk, offset)),
            None => Ok((self.load(index, read)?, offset)),
        }
    }

    #[cold]
    fn load(&self, index: usize, read: Read) -> Result<&Chunk> {
        let Self { groups, end, bytes } = self;
        let group = groups[index / GROUP].get_or_init(|| {
            bytes.fetch_add(size_of::<Group>(), Relaxed);
            Box::new(std::array::from_fn(|_| OnceLock::new()))
        });
        let start = index as u64 * CHUNK as u64;
        let chunk = Chunk::new(&read(start..(start + CHUNK as u64).min(*end))?);
        Ok(group[index % GROUP].get_or_init(|| {
            bytes.fetch_add(chunk.bytes(), Relaxed);
            chunk
        }))
    }
}

/// The places that share an entry of a chunk's directory.
const BUCKET: usize = 512;
const BUCKETS: usize = CHUNK / BUCKET;
/// The offsets that a search compares at once.
const STRIDE: usize = 16;

/// A chunk's values, in a form that is quick to read from any place.
pub enum Chunk {
    /// The P-positions: how many come before each bucket, then their offsets, then padding.
    Losses(Box<[u16]>),
    /// Grundy values or lengths. Neither can pass a diagram's cells.
    Numbers(Box<[u8]>),
}

impl Chunk {
    fn new(run: &Run) -> Self {
        if !matches!(run.data, RunData::Losses(_)) {
            return Self::Numbers((0..run.len()).map(|offset| run.get(offset) as u8).collect());
        }
        let mut offsets = Vec::new();
        run.losses().for_each_segment(0..run.len(), |_, lows| offsets.extend(lows));
        let before =
            |bucket| offsets.partition_point(|&at| usize::from(at) < bucket * BUCKET) as u16;
        let directory: [u16; BUCKETS] = std::array::from_fn(before);
        Self::Losses([&directory, &offsets[..], &[u16::MAX; STRIDE]].concat().into())
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Losses(words) => 2 * words.len(),
            Self::Numbers(numbers) => numbers.len(),
        }
    }

    /// The number that the table stores at an offset.
    #[inline(always)]
    pub fn get(&self, offset: usize) -> u8 {
        match self {
            Self::Losses(_) => {
                (skip_to(self.near(offset), offset).first() != Some(&(offset as u16))).into()
            }
            Self::Numbers(numbers) => numbers[offset],
        }
    }

    /// The P-positions' offsets from the start of the bucket of `offset` on, with the padding.
    #[inline(always)]
    pub fn near(&self, offset: usize) -> &[u16] {
        let Self::Losses(words) = self else { unreachable!("it has outcomes") };
        &words[BUCKETS + usize::from(words[offset / BUCKET])..]
    }
}

/// Of the offsets that [`Chunk::near`] gave, those from `offset` on.
#[inline(always)]
pub fn skip_to(mut near: &[u16], offset: usize) -> &[u16] {
    loop {
        // Counting has no branch to guess wrong, and the padding is never counted.
        let before = near[..STRIDE].iter().map(|&at| u16::from(at < offset as u16)).sum::<u16>();
        near = &near[before.into()..];
        if usize::from(before) < STRIDE {
            return &near[..near.len() - STRIDE];
        }
    }
}
