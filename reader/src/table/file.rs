//! Opening a table's file, to read it by position or to map it.

use std::fs::File;
use std::io;
use std::path::Path;

use super::Table;
use super::fetched::{Fetched, ReadAt, read_header, read_range};
use super::pages::Source;
use crate::format::Header;
use crate::{Error, Result};

/// A file of at most this many bytes is read at once, so that it need not stay open.
const READ_AT_ONCE: u64 = 1 << 20;

/// A file of at most this many bytes is read whole once it has had many lookups.
const READ_WHEN_BUSY: u64 = 64 << 20;

impl Table {
    /// Opens a table's file. Whatever happens to the file later, a lookup gives the value in the
    /// table that was opened, or an error.
    ///
    /// It keeps the file's checksums, which are a thousandth of it, and up to 8 MiB of what it has
    /// read. A file of up to 64 MiB is instead kept whole once it has had many lookups.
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
        let (len, read_at) = open_positioned(file)?;
        if len <= READ_AT_ONCE {
            return Self::named(file.into(), Box::new(read_range(file, &read_at, 0..len)?));
        }
        let (header, fetched) = Fetched::open(file, len, read_at, len <= READ_WHEN_BUSY)?;
        Self::new(file.into(), header, Source::Fetched(fetched))
    }

    /// Maps a file, and reads only its header. In a table of over 64 MiB, scattered lookups are
    /// many times as quick as after [`Table::from_file`].
    ///
    /// # Safety
    /// Nothing may shorten or rewrite the file while the table lives: the process would be killed,
    /// or read wrong values. Deleting it, or replacing it as `generate --force` does, is safe.
    ///
    /// # Errors
    /// As [`Table::from_file`].
    #[cfg(feature = "mmap")]
    pub unsafe fn open(file: impl AsRef<Path>) -> Result<Self> {
        let file = file.as_ref();
        let io = |error| Error::Io { file: file.into(), error };
        // SAFETY: the caller promises that the file stays as it is.
        let map = unsafe { memmap2::Mmap::map(&open_regular(file).map_err(io)?) }.map_err(io)?;
        Self::named(file.into(), Box::new(map))
    }
}

impl Header {
    /// Reads a file's header alone, which takes the same time however large the table is.
    ///
    /// # Errors
    /// As [`Table::from_file`].
    pub fn read(file: &Path) -> Result<Self> {
        let (len, read_at) = open_positioned(file)?;
        Ok(read_header(file, len, &read_at)?.0)
    }
}

/// A file's length, and a function that reads from it.
fn open_positioned(file: &Path) -> Result<(u64, ReadAt)> {
    let io = |error| Error::Io { file: file.into(), error };
    let opened = open_regular(file).map_err(io)?;
    let len = opened.metadata().map_err(io)?.len();
    Ok((len, positioned(opened).map_err(io)?))
}

fn open_regular(file: &Path) -> io::Result<File> {
    // Opening a pipe would wait for a writer.
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(file)
}

#[cfg(any(unix, windows))]
fn positioned(file: File) -> io::Result<ReadAt> {
    use positioned_io::ReadAt as _;
    // Windows maps a plain `File` for each read. On Linux this type would turn read-ahead off.
    #[cfg(windows)]
    let file = positioned_io::RandomAccessFile::try_new(file)?;
    Ok(Box::new(move |offset, buffer| file.read_exact_at(offset, buffer)))
}

#[cfg(not(any(unix, windows)))]
fn positioned(_: File) -> io::Result<ReadAt> {
    Err(io::ErrorKind::Unsupported.into())
}
