//! Pages of numbers as one Zstandard frame of **planes**: every number's lowest byte, then every
//! second byte, and so on.

use std::cell::RefCell;
use std::io;

use super::Unsigned;

/// Frames, by the C library.
#[cfg(all(feature = "zstd", not(target_family = "wasm")))]
mod frames {
    use zstd::zstd_safe::{CCtx, DCtx, compress_bound, get_error_name};

    use super::{RefCell, io};

    thread_local! {
        static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::default();
        static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::default();
    }

    /// Higher levels gain nothing on these values.
    const LEVEL: i32 = 1;

    pub fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut frame = Vec::with_capacity(compress_bound(bytes.len()));
        let written = COMPRESSOR.with_borrow_mut(|zstd| zstd.compress(&mut frame, bytes, LEVEL));
        written.map(|_| frame).map_err(|code| io::Error::other(get_error_name(code)))
    }

    pub fn decompress(frame: &[u8], bytes: &mut [u8]) -> Option<usize> {
        DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(bytes, frame).ok())
    }
}

/// Without that library, frames are at most read: another encoder would give a table other bytes.
#[cfg(any(not(feature = "zstd"), target_family = "wasm"))]
mod frames {
    pub fn compress(_: &[u8]) -> std::io::Result<Vec<u8>> {
        Err(std::io::Error::other("this build cannot write zstd pages; choose the packed codec"))
    }

    #[cfg(feature = "zstd")]
    pub fn decompress(frame: &[u8], bytes: &mut [u8]) -> Option<usize> {
        thread_local! {
            static DECOMPRESSOR: super::RefCell<ruzstd::decoding::FrameDecoder> = Default::default();
        }
        DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decode_all(frame, bytes).ok())
    }

    #[cfg(not(feature = "zstd"))]
    pub fn decompress(_: &[u8], _: &mut [u8]) -> Option<usize> {
        None
    }
}

#[inline(always)]
pub(crate) fn encode<T: Unsigned>(values: &[T], bytes: usize, out: &mut Vec<u8>) -> io::Result<()> {
    let mut planes = Vec::with_capacity(values.len() * bytes);
    // Most pages have only this plane, which needs no shift and so is much quicker.
    planes.extend(values.iter().map(|&value| value.into() as u8));
    for plane in 1..bytes {
        planes.extend(values.iter().map(|&value| (value.into() >> (8 * plane)) as u8));
    }
    out.extend_from_slice(&frames::compress(&planes)?);
    Ok(())
}

/// Replaces `planes` by those of a page, which must come to `len` bytes.
fn decompress(page: &[u8], len: usize, planes: &mut Vec<u8>) -> Option<()> {
    planes.resize(len, 0);
    (frames::decompress(page, planes)? == len).then_some(())
}

/// Names a page among those of every table that this process has opened.
type PageKey = (u64, u64);

/// Number `index` of a page of `count`.
pub(crate) fn get(
    page: &[u8],
    key: PageKey,
    count: usize,
    bytes: usize,
    index: usize,
) -> Option<u64> {
    thread_local! {
        /// The key and planes of the page that this thread last looked up in.
        static LAST: RefCell<(Option<PageKey>, Vec<u8>)> = RefCell::default();
    }
    LAST.with_borrow_mut(|(last_key, planes)| {
        if *last_key != Some(key) {
            *last_key = None;
            decompress(page, count * bytes, planes)?;
            *last_key = Some(key);
        }
        Some((0..bytes).map(|plane| u64::from(planes[plane * count + index]) << (8 * plane)).sum())
    })
}

/// Appends all `count` numbers.
#[inline(always)]
pub(crate) fn decode<T: Unsigned>(
    page: &[u8],
    count: usize,
    bytes: usize,
    out: &mut Vec<T>,
) -> Option<()> {
    let mut planes = Vec::new();
    decompress(page, count * bytes, &mut planes)?;
    let start = out.len();
    out.extend(planes[..count].iter().map(|&byte| T::truncated(byte.into())));
    for (plane, bytes) in planes.chunks_exact(count).enumerate().skip(1) {
        for (value, &byte) in out[start..].iter_mut().zip(bytes) {
            *value = T::truncated((*value).into() | u64::from(byte) << (8 * plane));
        }
    }
    Some(())
}
