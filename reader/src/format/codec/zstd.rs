//! Pages of numbers as one Zstandard frame: every number's lowest byte, then every second byte,
//! and so on.

use std::cell::RefCell;
use std::io;

use super::Unsigned;

/// Frames, by the C library.
#[cfg(not(target_family = "wasm"))]
mod frames {
    use std::io;

    use zstd::zstd_safe::{CCtx, DCtx, compress_bound, get_error_name};

    pub type Compressor = CCtx<'static>;
    pub type Decompressor = DCtx<'static>;

    /// Higher levels gain nothing on these values.
    const LEVEL: i32 = 1;

    pub fn compress(with: &mut Compressor, bytes: &[u8], frame: &mut Vec<u8>) -> io::Result<()> {
        frame.reserve(compress_bound(bytes.len()));
        let written = with.compress(frame, bytes, LEVEL);
        written.map(drop).map_err(|code| io::Error::other(get_error_name(code)))
    }

    pub fn decompress(with: &mut Decompressor, frame: &[u8], bytes: &mut [u8]) -> Option<usize> {
        with.decompress(bytes, frame).ok()
    }
}

/// Frames in pure Rust. They are only read: another encoder would give a table other bytes.
#[cfg(target_family = "wasm")]
mod frames {
    use std::io;

    pub type Compressor = ();
    pub type Decompressor = ruzstd::decoding::FrameDecoder;

    pub fn compress(_: &mut Compressor, _: &[u8], _: &mut Vec<u8>) -> io::Result<()> {
        Err(io::Error::other("WebAssembly cannot write zstd pages; choose the packed codec"))
    }

    pub fn decompress(with: &mut Decompressor, frame: &[u8], bytes: &mut [u8]) -> Option<usize> {
        with.decode_all(frame, bytes).ok()
    }
}

#[derive(Default)]
pub(crate) struct Encoder {
    context: frames::Compressor,
    planes: Vec<u8>,
    frame: Vec<u8>,
}

impl Encoder {
    #[inline(always)]
    pub(crate) fn encode<T: Unsigned>(
        &mut self,
        values: &[T],
        bytes: usize,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        self.planes.clear();
        for plane in 0..bytes {
            self.planes.extend(values.iter().map(|&value| (value.into() >> (8 * plane)) as u8));
        }
        self.frame.clear();
        frames::compress(&mut self.context, &self.planes, &mut self.frame)?;
        out.extend_from_slice(&self.frame);
        Ok(())
    }
}

/// Names a page among those of every table that this process has opened.
pub(crate) type PageKey = (u64, u64);

/// A thread's context, and the page that it last decompressed.
#[derive(Default)]
struct Decoder {
    context: frames::Decompressor,
    key: Option<PageKey>,
    planes: Vec<u8>,
}

impl Decoder {
    /// Decompresses a page that must come to `len` bytes.
    fn fill(&mut self, page: &[u8], len: usize) -> Option<()> {
        self.planes.resize(len, 0);
        (frames::decompress(&mut self.context, page, &mut self.planes)? == len).then_some(())
    }
}

thread_local! {
    static DECODER: RefCell<Decoder> = RefCell::default();
}

/// Lends a page's bytes. One with no key is always decompressed anew.
#[inline(always)]
fn with_planes<R>(
    page: &[u8],
    key: Option<PageKey>,
    len: usize,
    read: impl FnOnce(&[u8]) -> R,
) -> Option<R> {
    DECODER.with_borrow_mut(|decoder| {
        if key.is_none() || decoder.key != key {
            decoder.key = None;
            decoder.fill(page, len)?;
            decoder.key = key;
        }
        Some(read(&decoder.planes))
    })
}

/// Number `index` of a page of `count`.
pub(crate) fn get(
    page: &[u8],
    key: PageKey,
    count: usize,
    bytes: usize,
    index: usize,
) -> Option<u64> {
    with_planes(page, Some(key), count * bytes, |planes| {
        (0..bytes).map(|plane| u64::from(planes[plane * count + index]) << (8 * plane)).sum()
    })
}

/// Appends all `count` numbers.
#[inline(always)]
pub(crate) fn decode<T: Unsigned>(
    page: &[u8],
    key: impl Into<Option<PageKey>>,
    count: usize,
    bytes: usize,
    out: &mut Vec<T>,
) -> Option<()> {
    with_planes(page, key.into(), count * bytes, |planes| {
        let start = out.len();
        out.extend(planes[..count].iter().map(|&byte| T::truncated(byte.into())));
        for (plane, bytes) in planes.chunks_exact(count).enumerate().skip(1) {
            for (value, &byte) in out[start..].iter_mut().zip(bytes) {
                *value = T::truncated((*value).into() | u64::from(byte) << (8 * plane));
            }
        }
    })
}
