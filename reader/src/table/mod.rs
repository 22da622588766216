//! One table, and lookups in it.

mod fetched;
mod file;
mod held;
mod pages;
mod small;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use fetched::Fetched;
use held::Held;
use pages::Source;
pub use pages::{Pages, prefetch};
use small::SmallOutcomes;

use crate::format::Header;
use crate::index::{Index, Location};
use crate::value::{typed, typed_lookups};
use crate::{BoxSize, Codec, Domain, Error, Kind, Position, Rank, Result, Rules, TableInfo, Value};

/// One table: the values of one kind for every position of a [`Domain`].
///
/// A lookup finds the position's place, with one load a row, and then reads one directory entry and one
/// page, whatever the table's size. Clones share the file.
///
/// | Bytes from | Opened by | Each 4 KiB is checked |
/// |---|---|---|
/// | A file | [`Table::from_file`] | Whenever it is read |
/// | A function | [`Table::from_source`] | Whenever it is read |
/// | Memory | [`Table::from_bytes`] | When it is first touched |
/// | A mapping | `Table::open` | When it is first touched |
///
/// In the last two, lookups take no lock, and a single one does not allocate once its thread has
/// made a few.
#[derive(Clone)]
pub struct Table {
    pages: Arc<Pages>,
    small: Arc<SmallOutcomes>,
}

impl Table {
    /// Reads a table from memory, at any alignment. It reads only the header.
    ///
    /// # Errors
    /// [`Error::Damaged`] or [`Error::NewerFormat`].
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Self::named("table in memory".into(), Box::new(bytes))
    }

    /// Reads a table of `len` bytes through a function that fills a buffer from an offset, such as
    /// by HTTP range requests. Errors call the table `name`.
    ///
    /// Opening reads the header and then the checksums, which are a thousandth of the file and stay
    /// in memory. After that each read is one chunk of 4 KiB, always at the same offsets. It must
    /// match those checksums, so bytes of a file that has since been replaced give an error. Up to
    /// 8 MiB of chunks are kept.
    ///
    /// A function that cannot wait notes what was asked for, and fails with
    /// [`WouldBlock`](io::ErrorKind::WouldBlock). The call then gives an error that
    /// [is pending](Error::is_pending); fetch what was noted, and call again. Calls that look up
    /// many positions ask for all that they can before they fail, so they take two such rounds in a
    /// table: one for its directory, and one for its pages.
    ///
    /// ```
    /// use chomptb_reader::{Grundy, Table};
    ///
    /// let file = std::fs::read("tables/10x10.grundy.chomp").unwrap();
    /// let table = Table::from_source("10x10", file.len() as u64, move |offset, buffer| {
    ///     buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
    ///     Ok(())
    /// })?;
    /// assert_eq!(table.grundy(&"3x4".parse()?)?, Grundy(9));
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Io`] with the function's error, [`Error::Damaged`] or [`Error::NewerFormat`].
    pub fn from_source(
        name: impl Into<PathBuf>,
        len: u64,
        read_at: impl Fn(u64, &mut [u8]) -> io::Result<()> + Send + Sync + 'static,
    ) -> Result<Self> {
        let file = name.into();
        let (header, fetched) = Fetched::open(&file, len, Box::new(read_at), false)?;
        Self::new(file, header, Source::Fetched(fetched))
    }

    pub(crate) fn named(file: PathBuf, bytes: held::Bytes) -> Result<Self> {
        let whole = (*bytes).as_ref();
        let header = Header::decode(&file, whole, whole.len() as u64)?;
        let held = Held::new(&header, bytes);
        Self::new(file, header, Source::Held(held))
    }

    fn new(file: PathBuf, header: Header, source: Source) -> Result<Self> {
        if header.info.codec == Codec::Zstd && !cfg!(feature = "zstd") {
            return Err(Error::MissingFeature { file, feature: "zstd" });
        }
        Ok(Self { pages: Arc::new(Pages::new(file, header, source)), small: Arc::default() })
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
        self.index().holds(position.rows())
            && self.info().rules.with_game(|game| game.is_position(position.rows()))
    }

    /// The value of a position, as the type asked for. A Grundy or length table gives outcomes too.
    ///
    /// ```
    /// use chomptb_reader::{Grundy, Outcome, Table};
    ///
    /// let table = Table::from_bytes(std::fs::read("tables/10x10.grundy.chomp").unwrap())?;
    /// let position = "3x4".parse()?;
    /// assert_eq!(table.get::<Grundy>(&position)?, Grundy(9));
    /// assert_eq!(table.get::<Outcome>(&position)?, Outcome::N);
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NotCovered`] outside the table or for another kind, [`Error::BadPosition`] for a
    /// diagram that the rules do not allow, and [`Error::Damaged`].
    #[inline]
    pub fn get<V: Value>(&self, position: &Position) -> Result<V> {
        self.number(V::KIND, self.locate(position.rows(), V::KIND)?).map(V::from_number)
    }

    /// The value of the diagram with this rank in this box. In a full table of standard Chomp with
    /// as many rows as the box, the rank is used as it is; otherwise it is unranked.
    ///
    /// # Errors
    /// As [`Table::get`], and [`Error::BadRank`].
    #[inline]
    pub fn get_at<V: Value>(&self, size: BoxSize, rank: Rank) -> Result<V> {
        self.number(V::KIND, self.locate_rank(size, rank, V::KIND)?).map(V::from_number)
    }

    /// The values of many positions. It overlaps their cache misses, and decompresses each
    /// `zstd` page once.
    ///
    /// # Errors
    /// As [`Table::get`], if any position fails.
    pub fn get_many<V: Value>(&self, positions: &[Position]) -> Result<Vec<V>> {
        let locations = positions.iter().map(|position| self.locate(position.rows(), V::KIND));
        self.numbers(V::KIND, locations.collect::<Result<_>>()?).map(typed)
    }

    /// The values of many ranks, as [`Table::get_many`] finds them.
    ///
    /// # Errors
    /// As [`Table::get_at`], if any rank fails.
    pub fn get_many_at<V: Value>(&self, size: BoxSize, ranks: &[Rank]) -> Result<Vec<V>> {
        self.numbers_at(V::KIND, size, ranks).map(typed)
    }

    typed_lookups!();

    /// How the table's diagrams are laid out.
    #[inline]
    pub fn index(&self) -> &Index {
        &self.pages.header.index
    }

    /// The table's numbers, by their places in [`Table::index`].
    #[inline]
    pub fn pages(&self) -> &Pages {
        &self.pages
    }

    /// Checks every byte of the file against its checksum, and that every page decodes.
    ///
    /// # Errors
    /// [`Error::Damaged`], naming the first fault.
    pub fn verify(&self) -> Result<()> {
        self.pages.verify_total(self.pages.verify(0..self.pages.count())?)
    }

    /// The value of `kind` at a location.
    #[inline]
    pub(crate) fn number(&self, kind: Kind, location: Location) -> Result<i64> {
        Ok(self.info().kind.convert(self.pages.get(location)?, kind))
    }

    /// Where a position's value of `kind` is.
    #[inline]
    pub(crate) fn locate(&self, rows: &[u32], kind: Kind) -> Result<Location> {
        let info = self.info();
        info.rules.check(rows)?;
        let location = self.index().locate(rows).filter(|_| info.kind.answers(kind));
        location.ok_or_else(|| uncovered(rows, kind, &info.rules))
    }

    /// Where a rank's value of `kind` is, if it is known to be a position's without unranking it.
    #[inline]
    pub(crate) fn locate_as_is(&self, size: BoxSize, rank: Rank, kind: Kind) -> Option<Location> {
        let info = self.info();
        let is_ranked_alike = matches!(info.domain, Domain::Box(own) if own.rows() == size.rows());
        let is_position = matches!(info.rules, Rules::Standard)
            && (1..size.count().min(self.index().places())).contains(&rank.0);
        (is_ranked_alike && is_position && info.kind.answers(kind)).then_some(Location::at(rank.0))
    }

    #[inline]
    fn locate_rank(&self, size: BoxSize, rank: Rank, kind: Kind) -> Result<Location> {
        match self.locate_as_is(size, rank, kind) {
            Some(location) => Ok(location),
            None => with_rows(size, rank, |rows| self.locate(rows, kind)),
        }
    }

    pub(crate) fn numbers_at(&self, kind: Kind, size: BoxSize, ranks: &[Rank]) -> Result<Vec<i64>> {
        let locations = ranks.iter().map(|&rank| self.locate_rank(size, rank, kind));
        self.numbers(kind, locations.collect::<Result<_>>()?)
    }

    /// The values of `kind` at some locations.
    pub(crate) fn numbers(&self, kind: Kind, locations: Vec<Location>) -> Result<Vec<i64>> {
        let mut numbers = self.pages.get_many(&locations)?;
        let own = self.info().kind;
        if own != kind {
            numbers.iter_mut().for_each(|number| *number = own.convert(*number, kind));
        }
        Ok(numbers)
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
    rules.check_kind(kind).err().unwrap_or_else(|| {
        let outline = Position::from_sorted(rows);
        let (rows, cols) = (outline.height().max(1), outline.width().max(1));
        Error::NotCovered { rows, cols, kind, rules: rules.clone(), outline }
    })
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
