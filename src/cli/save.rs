//! Writing a file of output, so that a failure or Ctrl-C spoils nothing.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};

use super::{Reported, watch};
use crate::generate::disk_free;

/// Takes the next bytes of a file.
type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Has `fill` write under another name, and then renames that. `fill` also gets a flag that tells it
/// to stop. A file that is replaced keeps its mode, and a symbolic link to it stays one.
pub(super) fn write_file(
    path: &Path,
    fill: impl FnOnce(Sink, Option<&AtomicBool>) -> Result<()>,
) -> Result<()> {
    let failed = || format!("cannot write {}", path.display());
    let Some(target) = replaceable(path) else {
        let mut out = File::create(path).with_context(failed)?;
        return fill(&mut |bytes| out.write_all(bytes).with_context(failed), None);
    };
    // Ending by an error, and not by the signal itself, lets the scratch file remove itself.
    let stop = watch::stop_on_signals()?;
    #[cfg(unix)]
    watch::stop_on_hang_up(&stop)?;
    let mut scratch = scratch_for(&target).with_context(failed)?;
    let filled = fill(&mut |bytes| scratch.write_all(bytes).with_context(failed), Some(&stop));
    if stop.load(Relaxed) {
        return Err(Reported(130).into());
    }
    filled?;
    crate::generate::disk::sync(scratch.as_file()).with_context(failed)?;
    scratch.persist(&target).map_err(io::Error::from).with_context(failed)?;
    Ok(())
}

/// The free space of the disk that a file would be written to, unless it is a pipe or a device.
pub(super) fn room_for(path: &Path) -> Option<u64> {
    let is_special = path.metadata().is_ok_and(|about| !about.is_file());
    (!is_special).then(|| disk_free(&replaceable(path).unwrap_or_else(|| path.into())))
}

/// The name at the end of a path's links, unless that is a pipe, a device or an open descriptor.
fn replaceable(path: &Path) -> Option<PathBuf> {
    if path.metadata().is_ok_and(|about| !about.is_file()) {
        return None;
    }
    // `canonicalize` would refuse a link to a file that is not there yet.
    const MOST_LINKS: usize = 40;
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        // A descriptor is a link on Linux, but on macOS it looks like the file itself.
        if target.starts_with("/dev/fd") || target.starts_with("/proc") {
            return None;
        }
        let Ok(next) = target.read_link() else { return Some(target) };
        target = target.parent()?.join(next);
    }
    None
}

/// A new file beside `target`, with its mode, or else with the mode that a new file gets.
fn scratch_for(target: &Path) -> io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".chomptb-").suffix(".part");
    let dir = target.parent().unwrap_or(Path::new("."));
    let scratch = builder.make_in(dir, |name| File::create_new(name))?;
    if let Ok(old) = target.metadata() {
        scratch.as_file().set_permissions(old.permissions())?;
    }
    Ok(scratch)
}
