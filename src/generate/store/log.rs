//! The record of how far a table has been written: a checkpoint after each write.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::file::Sums;
use crate::engine::Record;
use crate::engine::pages::Totals;

/// How far the table itself has come.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Front {
    /// The first page that is not written, and where it will start in the file.
    pub page: u64,
    pub end: u64,
    pub totals: Totals,
    /// The values so far of that page, if there are any.
    pub loose: Option<Record>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint {
    pub front: Front,
    /// What was written since the last.
    pub written: Vec<Sums>,
}

/// A value with its length at both ends, so that it can be found from either, and a checksum. That
/// starts from the run's `seal`, so nothing that another run wrote is ever taken for this one's.
pub(super) fn frame(value: &impl Serialize, seal: u32) -> Vec<u8> {
    let payload = postcard::to_stdvec(value).expect("checkpoints are plain data");
    let len = (payload.len() as u64).to_le_bytes();
    [&len[..], &payload, &checksum(&payload, seal), &len].concat()
}

/// The bytes that a frame adds to its value.
pub(super) const FRAME_BYTES: u64 = 20;

fn checksum(payload: &[u8], seal: u32) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(seal);
    hasher.update(payload);
    hasher.finalize().to_le_bytes()
}

/// Takes a sound frame from the start of `bytes`.
pub(super) fn unframe<T: DeserializeOwned>(bytes: &mut &[u8], seal: u32) -> Option<T> {
    let (len, rest) = bytes.split_first_chunk()?;
    let (payload, rest) = rest.split_at_checked(u64::from_le_bytes(*len).try_into().ok()?)?;
    *bytes = rest.strip_prefix(&checksum(payload, seal))?.strip_prefix(len)?;
    postcard::from_bytes(payload).ok()
}

/// The checkpoints before the first that is torn or damaged, each with where it ends in the file.
pub(super) fn read(path: &Path, seal: u32) -> io::Result<Vec<(Checkpoint, u64)>> {
    let all = if path.exists() { fs::read(path)? } else { Vec::new() };
    let mut rest = &all[..];
    let next = || Some((unframe(&mut rest, seal)?, (all.len() - rest.len()) as u64));
    Ok(std::iter::from_fn(next).collect())
}

/// Adds a checkpoint. It is not synced: one that outlives its pages fails their checksums.
pub(super) fn append(path: &Path, checkpoint: &Checkpoint, seal: u32) -> io::Result<()> {
    File::options().append(true).create(true).open(path)?.write_all(&frame(checkpoint, seal))
}
