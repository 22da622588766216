//! Opening a table's file, to map it or to read it by position.

use std::fs::File;
use std::io;
use std::path::Path;

use super::Table;
use crate::{Error, Result};

/// [`Table::from_file`] reads a file of at most this many bytes at once.
const SMALL: u64 = 1 << 20;

impl Table {
    /// Maps a file. It reads only the header.
    ///
    /// # Safety
    /// Nothing may shorten or rewrite the file while the table lives: the process would be killed,
    /// or read unchecked bytes. Deleting it, or replacing it as `generate --force` does, is safe.
    /// [`Table::from_file`] needs no such promise.
    ///
    /// # Errors
    /// [`Error::Io`], [`Error::Damaged`] or [`Error::NewerFormat`].
    #[cfg(feature = "mmap")]
    pub unsafe fn open(file: impl AsRef<Path>) -> Result<Self> {
        let file = file.as_ref();
        let io = |error| Error::Io { file: file.into(), error };
        // SAFETY: the caller promises that the file stays as it is.
        let map = unsafe { memmap2::Mmap::map(&open_regular(file).map_err(io)?) }.map_err(io)?;
        Self::named(file.into(), Box::new(map))
    }

    /// Opens a file for positioned reads, which are safe whatever happens to it later: a lookup
    /// gives the value in the table that was opened, or an error.
    ///
    /// It is [`Table::from_source`] on the file, but that one of up to 1 MiB is read whole.
    ///
    /// ```
    /// use chomptb_reader::{Grundy, Table};
    ///
    /// let table = Table::from_file("tables/10x10.grundy.chomp")?;
    /// assert_eq!(table.grundy(&"3x4".parse()?)?, Grundy(9));
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Io`], [`Error::Damaged`] or [`Error::NewerFormat`].
    pub fn from_file(file: impl AsRef<Path>) -> Result<Self> {
        let file = file.as_ref();
        let io = |error| Error::Io { file: file.into(), error };
        let opened = open_regular(file).map_err(io)?;
        let len = opened.metadata().map_err(io)?.len();
        let table = Self::from_source(file, len, move |at, buffer| read_at(&opened, at, buffer))?;
        if len > SMALL {
            return Ok(table);
        }
        let mut bytes = Vec::with_capacity(len as usize);
        table.pages().read_file(|piece| bytes.extend(piece))?;
        Self::named(file.into(), Box::new(bytes))
    }
}

fn open_regular(file: &Path) -> io::Result<File> {
    // Opening a pipe would wait for a writer.
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(file)
}

#[cfg(unix)]
fn read_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_at(file: &File, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
    while !buffer.is_empty() {
        match std::os::windows::fs::FileExt::seek_read(file, buffer, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => (offset, buffer) = (offset + read as u64, &mut buffer[read..]),
        }
    }
    Ok(())
}

#[cfg(not(any(unix, windows)))]
fn read_at(_: &File, _: u64, _: &mut [u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
