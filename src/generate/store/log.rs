//! The record of how far a table has been written: a checkpoint after each write.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::file::Sums;
use crate::generate::disk::if_present;
use chomptb_engine::Run;
use chomptb_engine::table::Totals;

/// How far the table has come.
#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint {
    /// The first page that is not written, and where it will start in the file.
    pub page: u64,
    pub end: u64,
    pub totals: Totals,
    /// The values so far of that page, if there are any.
    pub partial_page: Option<Run>,
    /// What was written since the last checkpoint.
    pub written: Vec<Sums>,
}

/// A value with its length at both ends, so that it can be found from either, and a checksum. That
/// starts from the run's `plan_crc`, so nothing that another run wrote is ever taken for this one's.
pub(super) fn frame(value: &impl Serialize, plan_crc: u32) -> Vec<u8> {
    let payload = postcard::to_stdvec(value).expect("checkpoints are plain data");
    let len = (payload.len() as u64).to_le_bytes();
    [&len[..], &payload, &checksum(&payload, plan_crc), &len].concat()
}

/// The bytes that a frame adds to its value.
const FRAME_BYTES: u64 = 20;

fn checksum(payload: &[u8], plan_crc: u32) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(plan_crc);
    hasher.update(payload);
    hasher.finalize().to_le_bytes()
}

/// Takes a sound frame from the start of `bytes`.
fn unframe<T: DeserializeOwned>(bytes: &mut &[u8], plan_crc: u32) -> Option<T> {
    let (len, rest) = bytes.split_first_chunk()?;
    let (payload, rest) = rest.split_at_checked(u64::from_le_bytes(*len).try_into().ok()?)?;
    *bytes = rest.strip_prefix(&checksum(payload, plan_crc))?.strip_prefix(len)?;
    postcard::from_bytes(payload).ok()
}

/// The value in the frame that ends a file, if that is sound.
pub(super) fn read_last<T: DeserializeOwned>(path: &Path, plan_crc: u32) -> io::Result<Option<T>> {
    let mut file = File::open(path)?;
    let file_len = file.metadata()?.len();
    let mut last_bytes = |count: u64| -> io::Result<_> {
        let mut bytes = Vec::new();
        // A torn file ends in anything, so a count past its start is no error.
        if let Some(start) = file_len.checked_sub(count) {
            file.seek(SeekFrom::Start(start))?;
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    let len = last_bytes(8)?.try_into().map_or(u64::MAX, u64::from_le_bytes);
    let frame = last_bytes(len.saturating_add(FRAME_BYTES))?;
    Ok(unframe(&mut &frame[..], plan_crc))
}

/// The checkpoints before the first that is torn or damaged, each with where it ends in the file.
pub(super) fn read(path: &Path, plan_crc: u32) -> io::Result<Vec<(Checkpoint, u64)>> {
    let all = if_present(fs::read(path))?.unwrap_or_default();
    let mut rest = &all[..];
    let next = || Some((unframe(&mut rest, plan_crc)?, (all.len() - rest.len()) as u64));
    Ok(std::iter::from_fn(next).collect())
}

pub(super) fn open(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).open(path)
}
