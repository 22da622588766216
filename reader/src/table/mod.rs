//! One table, and lookups in it.

mod pages;
mod walk;

use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use pages::prefetch;

use crate::format::{Header, Refusal};
use crate::index::Ranker;
use crate::position::{columns, trimmed, width};
use crate::{
    BoxSize, Codec, Error, Grundy, Kind, Length, Outcome, Position, Rank, Result, Rules, Score,
    TableInfo, Value,
};
use pages::Pages;

/// One table: the values of one kind for every position in a box.
///
/// A lookup ranks the position, with one load a row, and then reads one directory entry and one
/// page, whatever the table's size. Each 4 KiB of the file is checked when it is first touched.
/// Lookups take no lock, and a single one does not allocate once its thread has made a few.
pub struct Table {
    pages: Pages,
    symmetric: bool,
    ranker: OnceLock<Ranker>,
}

impl Table {
    /// Maps a file. It reads only the header.
    ///
    /// # Safety
    /// Nothing may shorten or rewrite the file while the table lives: the process would be killed,
    /// or read unchecked bytes. Deleting it, or replacing it as `generate --force` does, is safe.
    ///
    /// # Errors
    /// [`Error::Io`], [`Error::Damaged`] or [`Error::NewerFormat`].
    #[cfg(feature = "mmap")]
    pub unsafe fn open(file: impl AsRef<Path>) -> Result<Self> {
        let file = file.as_ref();
        let io = |error| Error::Io { file: file.into(), error };
        // Opening a pipe would wait for a writer.
        if !file.metadata().map_err(io)?.is_file() {
            return Err(io(std::io::Error::other("it is not a regular file")));
        }
        let opened = std::fs::File::open(file).map_err(io)?;
        // SAFETY: the caller promises that the file stays as it is.
        let map = unsafe { memmap2::Mmap::map(&opened) }.map_err(io)?;
        Self::named(file.into(), Box::new(map))
    }

    /// Reads a table from memory, at any alignment. It reads only the header.
    ///
    /// # Errors
    /// [`Error::Damaged`] or [`Error::NewerFormat`].
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Self::named("table in memory".into(), Box::new(bytes))
    }

    pub(crate) fn named(file: PathBuf, bytes: pages::Bytes) -> Result<Self> {
        let header = match Header::decode((*bytes).as_ref()) {
            Ok(header) => header,
            Err(Refusal::Damaged(reason)) => return Err(Error::Damaged { file, reason }),
            Err(Refusal::Newer(reason)) => return Err(Error::NewerFormat { file, reason }),
        };
        if header.info.codec == Codec::Zstd && !cfg!(feature = "zstd") {
            return Err(Error::MissingFeature { file, feature: "zstd" });
        }
        let symmetric = header.info.rules.is_symmetric();
        Ok(Self { pages: Pages::new(file, header, bytes), symmetric, ranker: OnceLock::new() })
    }

    /// What the header says.
    #[inline]
    pub fn info(&self) -> &TableInfo {
        &self.pages.header.info
    }

    /// The file that was opened, or the words that errors use for a table in memory.
    pub fn file(&self) -> &Path {
        &self.pages.file
    }

    /// Whether this table answers for the position.
    pub fn covers(&self, position: &Position) -> bool {
        self.fits(position.height(), position.width()).is_some()
            && self.info().rules.with_game(|game| game.is_position(position.rows()))
    }

    /// The value of a position, as the type asked for. A Grundy or length table gives outcomes too.
    ///
    /// # Errors
    /// [`Error::NotCovered`] outside the table or for another kind, [`Error::BadPosition`] for a
    /// diagram that the rules do not allow, and [`Error::Damaged`].
    #[inline]
    pub fn get<V: Value>(&self, position: &Position) -> Result<V> {
        self.value(self.rank_of(position.rows(), V::KIND)?)
    }

    /// The value of the diagram with this rank in this box. If the box has as many rows as the
    /// table's and the rules are standard, the rank is used as it is; otherwise it is unranked.
    ///
    /// # Errors
    /// As [`Table::get`], and [`Error::BadRank`].
    #[inline]
    pub fn get_at<V: Value>(&self, size: BoxSize, rank: Rank) -> Result<V> {
        self.value(self.own_rank(size, rank, V::KIND)?)
    }

    /// The values of many positions. It overlaps their cache misses, and decompresses each
    /// `zstd` page once.
    ///
    /// # Errors
    /// As [`Table::get`], if any position fails.
    pub fn get_many<V: Value>(&self, positions: &[Position]) -> Result<Vec<V>> {
        self.values(positions, |position| self.rank_of(position.rows(), V::KIND))
    }

    /// The values of many ranks, as [`Table::get_many`] finds them.
    ///
    /// # Errors
    /// As [`Table::get_at`], if any rank fails.
    pub fn get_many_at<V: Value>(&self, size: BoxSize, ranks: &[Rank]) -> Result<Vec<V>> {
        self.values(ranks, |&rank| self.own_rank(size, rank, V::KIND))
    }

    /// [`Table::get`] for an [`Outcome`].
    pub fn outcome(&self, position: &Position) -> Result<Outcome> {
        self.get(position)
    }

    /// [`Table::get`] for a [`Grundy`] value.
    pub fn grundy(&self, position: &Position) -> Result<Grundy> {
        self.get(position)
    }

    /// [`Table::get`] for a [`Length`].
    pub fn length(&self, position: &Position) -> Result<Length> {
        self.get(position)
    }

    /// [`Table::get`] for a [`Score`].
    pub fn score(&self, position: &Position) -> Result<Score> {
        self.get(position)
    }

    /// The coefficients of the table's box.
    #[doc(hidden)]
    #[inline]
    pub fn ranker(&self) -> &Ranker {
        self.ranker.get_or_init(|| Ranker::new(self.info().size))
    }

    /// The number stored at a rank below the box's count, be it a position or not.
    #[doc(hidden)]
    #[inline]
    pub fn stored(&self, rank: u64) -> Result<i64> {
        self.pages.get(rank).map_err(|damage| self.pages.error(damage))
    }

    /// `None` if a board of this height and width does not fit, or else whether it is transposed.
    #[doc(hidden)]
    #[inline]
    pub fn fits(&self, height: u32, width: u32) -> Option<bool> {
        let size = self.info().size;
        if height <= size.rows() && width <= size.cols() {
            return Some(false);
        }
        (self.symmetric && width <= size.rows() && height <= size.cols()).then_some(true)
    }

    #[inline]
    pub(crate) fn value<V: Value>(&self, rank: u64) -> Result<V> {
        Ok(V::from_stored(self.info().kind, self.stored(rank)?))
    }

    /// The table's own rank for a position's rows.
    #[inline]
    pub(crate) fn rank_of(&self, rows: &[u32], kind: Kind) -> Result<u64> {
        let (info, rows) = (self.info(), trimmed(rows));
        info.rules.check(rows)?;
        match self.fits(rows.len() as u32, width(rows)).filter(|_| info.kind.answers(kind)) {
            Some(false) => Ok(self.ranker().rank(rows.iter().copied())),
            Some(true) => Ok(self.ranker().rank(columns(rows))),
            None => Err(uncovered(rows, kind, &info.rules)),
        }
    }

    /// Whether a rank in `size` is this table's rank for the same diagram, and that a position.
    #[inline]
    pub(crate) fn shares(&self, size: BoxSize, rank: Rank, kind: Kind) -> bool {
        let info = self.info();
        size.rows() == info.size.rows()
            && (1..size.count().min(info.size.count())).contains(&rank.0)
            && matches!(info.rules, Rules::Standard)
            && info.kind.answers(kind)
    }

    #[inline]
    fn own_rank(&self, size: BoxSize, rank: Rank, kind: Kind) -> Result<u64> {
        if self.shares(size, rank, kind) {
            return Ok(rank.0);
        }
        with_rows(size, rank, |rows| self.rank_of(rows, kind))
    }

    pub(crate) fn values<T, V: Value>(
        &self,
        items: &[T],
        rank_of: impl Fn(&T) -> Result<u64>,
    ) -> Result<Vec<V>> {
        let ranks = items.iter().map(rank_of).collect::<Result<Vec<u64>>>()?;
        let kind = self.info().kind;
        let mut values = vec![V::from_stored(kind, 0); ranks.len()];
        self.pages
            .get_many(&ranks, |index, stored| values[index] = V::from_stored(kind, stored))
            .map_err(|damage| self.pages.error(damage))?;
        Ok(values)
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("file", &self.file()).field("info", self.info()).finish()
    }
}

/// The error for a position that no table of `kind` holds.
#[cold]
pub(crate) fn uncovered(rows: &[u32], kind: Kind, rules: &Rules) -> Error {
    let missing = || Error::not_covered(trimmed(rows).len() as u32, width(rows), kind, rules);
    rules.check_kind(kind).err().unwrap_or_else(missing)
}

/// Lends the rows of a rank, from a buffer that the thread keeps.
#[inline(never)]
pub(crate) fn with_rows<R>(
    size: BoxSize,
    rank: Rank,
    read: impl FnOnce(&[u32]) -> Result<R>,
) -> Result<R> {
    thread_local! {
        static ROWS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
    }
    ROWS.with_borrow_mut(|rows| size.unrank_into(rank, rows).and_then(|()| read(rows)))
}
