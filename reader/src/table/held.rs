//! Bytes that are in memory or mapped, and so stay as they are. Each chunk is checked once.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::format::{CHUNK, Header, chunk_checksum, word_at};

pub(crate) type Bytes = Box<dyn AsRef<[u8]> + Send + Sync>;

pub(super) struct Held {
    bytes: Bytes,
    /// A bit for each chunk, set once its checksum has held.
    checked: Box<[AtomicU64]>,
}

impl Held {
    pub fn new(header: &Header, bytes: Bytes) -> Self {
        let checked = (0..header.chunks().div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Self { bytes, checked }
    }

    /// The whole file, as it is: these bytes have not been checked.
    #[inline]
    pub fn file(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// Whether the chunks that hold `start..end`, a part of the body, are sound.
    #[inline(always)]
    pub fn is_sound(&self, header: &Header, start: u64, end: u64) -> bool {
        let body = header.body_start;
        let (first, last) = ((start - body) as usize / CHUNK, ((end - body) as usize - 1) / CHUNK);
        let checked =
            |chunk: usize| self.checked[chunk / 64].load(Relaxed) >> (chunk % 64) & 1 == 1;
        (checked(first) & checked(last) & (last - first < 2))
            || (first..=last).all(|chunk| checked(chunk) || self.check_chunk(header, chunk))
    }

    #[cold]
    fn check_chunk(&self, header: &Header, chunk: usize) -> bool {
        let (start, end) = (header.body_start as usize, header.body_end as usize);
        let file = self.file();
        let bytes = &file[start + chunk * CHUNK..end.min(start + (chunk + 1) * CHUNK)];
        let sound = chunk_checksum(chunk as u64, bytes) == word_at(file, end + 4 * chunk) as u32;
        self.checked[chunk / 64].fetch_or(u64::from(sound) << (chunk % 64), Relaxed);
        sound
    }
}
