//! CacheReader values, read back in chunks as they are first needed.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::Result;
use crate::values::Run;

/// Gives the run of some finished places.
pub type Read<'a> = &'a (dyn Fn(Range<u64>) -> Result<Run> + Sync);

/// The places in a chunk. An offset in it fits 16 bits.
pub const CHUNK: usize = 1 << 16;
/// The chunks whose slots are made together, so that untouched parts of a table cost little.
const GROUP: usize = 256;

/// A chunk's values, in a form that is quick to read from any place.
pub trait Chunk: Sized + Send + Sync {
    fn new(run: &Run) -> Self;

    fn bytes(&self) -> usize;

    /// The number that the table stores at an offset.
    fn get(&self, offset: usize) -> u8;
}

type Group<C> = [OnceLock<C>; GROUP];

/// Threads add chunks freely, and chunks leave only while no thread is solving.
pub struct Cache<C> {
    groups: Vec<OnceLock<Box<Group<C>>>>,
    /// The first place that is not finished.
    end: u64,
    bytes: AtomicUsize,
    budget: u64,
}

impl<C: Chunk> Cache<C> {
    pub fn new(budget: u64) -> Self {
        Self { groups: Vec::new(), end: 0, bytes: AtomicUsize::new(0), budget }
    }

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

    pub fn is_full(&self) -> bool {
        self.bytes.load(Relaxed) as u64 > self.budget
    }

    pub fn clear(&mut self) {
        self.groups.fill_with(OnceLock::new);
        *self.bytes.get_mut() = 0;
    }

    pub fn filled_by<'a>(&'a self, read: Read<'a>) -> CacheReader<'a, C> {
        CacheReader { cache: self, read }
    }
}

/// A cache, and where its chunks come from.
pub struct CacheReader<'a, C> {
    cache: &'a Cache<C>,
    read: Read<'a>,
}

impl<'a, C: Chunk> CacheReader<'a, C> {
    /// The chunk that has a finished place, and the place's offset in it.
    #[inline(always)]
    pub fn chunk(&self, place: u64) -> Result<(&'a C, usize)> {
        let (index, offset) = ((place / CHUNK as u64) as usize, place as usize % CHUNK);
        match self.cache.groups[index / GROUP].get().and_then(|group| group[index % GROUP].get()) {
            Some(chunk) => Ok((chunk, offset)),
            None => Ok((self.load(index)?, offset)),
        }
    }

    #[cold]
    fn load(&self, index: usize) -> Result<&'a C> {
        let Cache { groups, end, bytes, .. } = self.cache;
        let group = groups[index / GROUP].get_or_init(|| {
            bytes.fetch_add(size_of::<Group<C>>(), Relaxed);
            Box::new(std::array::from_fn(|_| OnceLock::new()))
        });
        let start = index as u64 * CHUNK as u64;
        let chunk = C::new(&(self.read)(start..(start + CHUNK as u64).min(*end))?);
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

/// A chunk's P-positions: how many come before each bucket, then their offsets, then padding.
pub struct ChunkLosses(Box<[u16]>);

impl ChunkLosses {
    /// The offsets from the start of the bucket of `offset` on, with the padding.
    #[inline(always)]
    pub fn near(&self, offset: usize) -> &[u16] {
        &self.0[BUCKETS + usize::from(self.0[offset / BUCKET])..]
    }
}

/// Of the offsets that [`ChunkLosses::near`] gave, those from `offset` on.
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

impl Chunk for ChunkLosses {
    fn new(run: &Run) -> Self {
        let mut offsets = Vec::new();
        run.losses().for_each_segment(0..run.len(), |_, lows| offsets.extend(lows));
        let before =
            |bucket| offsets.partition_point(|&at| usize::from(at) < bucket * BUCKET) as u16;
        let directory: [u16; BUCKETS] = std::array::from_fn(before);
        Self([&directory, &offsets[..], &[u16::MAX; STRIDE]].concat().into())
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    fn get(&self, offset: usize) -> u8 {
        (skip_to(self.near(offset), offset).first() != Some(&(offset as u16))).into()
    }
}

/// A chunk's Grundy values or lengths. Neither can pass a diagram's cells.
pub struct ChunkNumbers(pub Box<[u8]>);

impl Chunk for ChunkNumbers {
    fn new(run: &Run) -> Self {
        Self((0..run.len()).map(|offset| run.get(offset) as u8).collect())
    }

    fn bytes(&self) -> usize {
        self.0.len()
    }

    fn get(&self, offset: usize) -> u8 {
        self.0[offset]
    }
}
