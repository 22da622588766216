//! The tables of one game, and the choice of which answers.

mod catalog;
mod moves;

use std::io;
use std::path::Path;
use std::sync::Arc;

pub use catalog::Catalog;
pub use moves::Follower;

use crate::error::gather;
use crate::index::Location;
use crate::table::{uncovered, with_rows};
use crate::value::{typed, typed_lookups};
use crate::{
    BoxSize, Codec, Error, ErrorKind, Kind, Position, Rank, Result, Rules, Table, Value, Values,
};

/// The positions of a 10x10 box.
const BUILTIN_POSITIONS: u64 = 184_755;

/// The tables of one [`Rules`]. Clones share them.
///
/// Of the tables that cover a position, the smallest of the kind asked for answers. An outcome
/// also follows from a Grundy or length table. The built-in tables come after the others, and
/// larger zstd tables come last, as each lookup in one may decompress a page.
/// A lookup costs a comparison for each table passed over, and then one lookup in a [`Table`].
#[derive(Clone, Debug)]
pub struct Tablebase {
    rules: Rules,
    /// In the order in which they are tried, each with whether it is built in.
    tables: Vec<(bool, Table)>,
    /// Why each file that did not open was passed over.
    passed_over: Arc<[Error]>,
}

impl Tablebase {
    /// Opens a directory's tables of the given rules, with the built-in ones behind them. `dir` may
    /// also be a single table's file. For several directories, use a [`Catalog`].
    ///
    /// Each `*.chomp` file is opened by [`Table::from_file`], so whatever happens to it later, a
    /// lookup gives the right value or an error. Names otherwise mean nothing. A file that is
    /// damaged, unreadable or too new is [passed over](Tablebase::passed_over).
    ///
    /// ```
    /// use chomptb_reader::{Grundy, Rules, Tablebase};
    ///
    /// let tables = Tablebase::from_dir("tables", Rules::Standard)?;
    /// assert_eq!(tables.grundy(&"3x4".parse()?)?, Grundy(9));
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Catalog::from_dirs`].
    pub fn from_dir(dir: impl AsRef<Path>, rules: Rules) -> Result<Self> {
        Ok(Catalog::from_dirs(&[dir])?.tablebase(rules))
    }

    /// As [`Tablebase::from_dir`] for standard Chomp, but the files are [mapped](Table::open).
    ///
    /// # Safety
    /// As [`Table::open`], for each file.
    ///
    /// # Errors
    /// As [`Catalog::from_dirs`].
    #[cfg(feature = "mmap")]
    pub unsafe fn open(dir: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        let catalog = Catalog::from_dirs_with(&[dir], |file| unsafe { Table::open(file) })?;
        Ok(catalog.tablebase(Rules::Standard))
    }

    /// A tablebase with no tables.
    pub fn new(rules: Rules) -> Self {
        Self { rules, tables: Vec::new(), passed_over: Arc::default() }
    }

    /// The built-in outcome, Grundy and length tables of standard Chomp, which cover 10x10.
    #[cfg(feature = "builtin")]
    pub fn builtin() -> Self {
        static FILES: [(&str, &[u8]); 3] = [
            ("built-in 10x10.outcome", include_bytes!("../../tables/10x10.outcome.chomp")),
            ("built-in 10x10.grundy", include_bytes!("../../tables/10x10.grundy.chomp")),
            ("built-in 10x10.length", include_bytes!("../../tables/10x10.length.chomp")),
        ];
        let tables = FILES.map(|(name, bytes)| {
            let table = Table::named(name.into(), Box::new(bytes));
            (true, table.expect("the built-in tables are tested"))
        });
        Self { tables: tables.into(), ..Self::new(Rules::Standard) }
    }

    /// Adds a table.
    ///
    /// # Errors
    /// [`Error::WrongRules`] if it is for other rules.
    pub fn add(&mut self, table: Table) -> Result<()> {
        if table.info().rules != self.rules {
            let expected = self.rules.clone();
            let found = table.info().rules.clone();
            return Err(Error::WrongRules { file: table.file().into(), expected, found });
        }
        self.insert(table);
        Ok(())
    }

    fn insert(&mut self, table: Table) {
        self.tables.push((false, table));
        self.tables.sort_by_key(|(builtin, table)| {
            let info = table.info();
            let is_slow = info.codec == Codec::Zstd && info.positions > BUILTIN_POSITIONS;
            // Of a full table and its half, the full one is the quicker to walk.
            (is_slow, *builtin, info.kind, table.index().diagrams(), info.format_version)
        });
    }

    /// Why each file that did not open was passed over, in the order in which they were tried.
    /// A program should show these as warnings.
    ///
    /// Such a file may be the very table that a lookup lacks. So a lookup that nothing else covers
    /// fails with the first of these, in place of [`Error::NotCovered`].
    pub fn passed_over(&self) -> &[Error] {
        &self.passed_over
    }

    /// The game that these tables are for.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The tables, with the built-in ones last.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        let builtin = self.tables.iter().filter(|(builtin, _)| *builtin);
        self.added_tables().chain(builtin.map(|(_, table)| table))
    }

    /// The tables that are not built in.
    pub fn added_tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|(builtin, _)| !builtin).map(|(_, table)| table)
    }

    /// The table that gives values of `kind` for the position, and so for all inside it.
    ///
    /// # Errors
    /// [`Error::NotCovered`], or the fault of a file that might cover it and was
    /// [passed over](Tablebase::passed_over); [`Error::BadPosition`] for a diagram that the rules
    /// do not allow.
    pub fn table_for(&self, position: &Position, kind: Kind) -> Result<&Table> {
        self.rules.check(position.rows())?;
        self.require(position.rows(), kind)
    }

    /// The value of a position, as the type asked for.
    ///
    /// ```
    /// use chomptb_reader::{Grundy, Outcome, Tablebase};
    ///
    /// let tables = Tablebase::builtin();
    /// assert_eq!(tables.get::<Outcome>(&"5,3,2".parse()?)?, Outcome::P);
    /// assert_eq!(tables.get::<Grundy>(&"3x4".parse()?)?, Grundy(9));
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Tablebase::table_for`], and [`Error::Damaged`].
    #[inline]
    pub fn get<V: Value>(&self, position: &Position) -> Result<V> {
        self.get_rows(position.rows())
    }

    /// The value of the diagram with this rank in this box. It is quickest when a table has as
    /// many rows as the box, and that table then answers.
    ///
    /// ```
    /// use chomptb_reader::{BoxSize, Outcome, Tablebase};
    ///
    /// let size: BoxSize = "3x5".parse()?;
    /// let rank = size.rank(&"5,3,2".parse()?)?;
    /// assert_eq!(Tablebase::builtin().get_at::<Outcome>(size, rank)?, Outcome::P);
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Tablebase::get`], and [`Error::BadRank`].
    #[inline]
    pub fn get_at<V: Value>(&self, size: BoxSize, rank: Rank) -> Result<V> {
        self.number_at(V::KIND, size, rank).map(V::from_number)
    }

    /// The values of many positions. If one table covers them all, it is [`Table::get_many`].
    ///
    /// ```
    /// use chomptb_reader::{Outcome, Tablebase};
    ///
    /// let positions = ["2,1".parse()?, "2,2".parse()?];
    /// let outcomes: Vec<Outcome> = Tablebase::builtin().get_many(&positions)?;
    /// assert_eq!(outcomes, [Outcome::P, Outcome::N]);
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Tablebase::get`], if any position fails.
    pub fn get_many<V: Value>(&self, positions: &[Position]) -> Result<Vec<V>> {
        self.numbers(V::KIND, positions, Position::rows).map(typed)
    }

    /// The values of many ranks. If one table covers them all, it is [`Table::get_many_at`].
    ///
    /// ```
    /// use chomptb_reader::{Grundy, Rank, Tablebase};
    ///
    /// let ranks = [Rank(4), Rank(5)]; // 2,1 and 2,2
    /// let values: Vec<Grundy> = Tablebase::builtin().get_many_at("2x2".parse()?, &ranks)?;
    /// assert_eq!(values, [Grundy(0), Grundy(2)]);
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Tablebase::get_at`], if any rank fails.
    pub fn get_many_at<V: Value>(&self, size: BoxSize, ranks: &[Rank]) -> Result<Vec<V>> {
        self.numbers_at(V::KIND, size, ranks).map(typed)
    }

    typed_lookups!();

    /// Every value that some table has for the position.
    ///
    /// ```
    /// use chomptb_reader::{Length, Tablebase};
    ///
    /// let values = Tablebase::builtin().values(&"3x4".parse()?)?;
    /// assert_eq!((values.length, values.score), (Some(Length(7)), None));
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Tablebase::get`] for the outcome, or for the score under weighted rules.
    pub fn values(&self, position: &Position) -> Result<Values> {
        self.table_for(position, self.rules.kinds()[0])?;
        let rows = position.rows();
        let mut values = Values::default();
        gather::<(), ()>(self.rules.kinds().iter().map(|&kind| {
            if let Some(table) = self.find(rows, kind) {
                values.set(kind, table.number(kind, table.locate(rows, kind)?)?);
            }
            Ok(())
        }))?;
        Ok(values)
    }

    /// [`Tablebase::get`] for a kind that is chosen at run time. An outcome is 0 for P and 1 for N.
    ///
    /// # Errors
    /// As [`Tablebase::get`].
    #[inline]
    pub fn number(&self, kind: Kind, position: &Position) -> Result<i64> {
        self.number_of_rows(kind, position.rows())
    }

    /// [`Tablebase::number`] for many items that lend their rows, as [`Tablebase::get_rows`] takes
    /// them.
    ///
    /// # Errors
    /// As [`Tablebase::get_many`].
    pub fn numbers<T>(
        &self,
        kind: Kind,
        items: &[T],
        rows: impl Fn(&T) -> &[u32],
    ) -> Result<Vec<i64>> {
        for table in self.of_kind(kind) {
            let locations = items.iter().map(|item| table.locate(rows(item), kind));
            if let Ok(locations) = locations.collect() {
                return table.numbers(kind, locations);
            }
        }
        gather(items.iter().map(|item| self.number_of_rows(kind, rows(item))))
    }

    /// [`Tablebase::number`] for many ranks in a box.
    ///
    /// # Errors
    /// As [`Tablebase::get_many_at`].
    pub fn numbers_at(&self, kind: Kind, size: BoxSize, ranks: &[Rank]) -> Result<Vec<i64>> {
        let last = ranks.iter().copied().max().unwrap_or(Rank(0));
        let alike = self.ranked_alike(size, last, kind).map(|(table, _)| table);
        match alike.or_else(|| self.find(size.rectangle().rows(), kind)) {
            Some(table) => table.numbers_at(kind, size, ranks),
            None => gather(ranks.iter().map(|&rank| self.number_at(kind, size, rank))),
        }
    }

    /// [`Tablebase::get`] without making a [`Position`]. The rows may end in zeros. That they are in
    /// order is not checked: if they are not, it may panic or give another position's value.
    ///
    /// # Errors
    /// As [`Tablebase::get`].
    #[inline]
    pub fn get_rows<V: Value>(&self, rows: &[u32]) -> Result<V> {
        self.number_of_rows(V::KIND, rows).map(V::from_number)
    }

    #[inline]
    fn number_of_rows(&self, kind: Kind, rows: &[u32]) -> Result<i64> {
        let table = self.require(rows, kind)?;
        table.number(kind, table.locate(rows, kind)?)
    }

    #[inline]
    fn number_at(&self, kind: Kind, size: BoxSize, rank: Rank) -> Result<i64> {
        match self.ranked_alike(size, rank, kind) {
            Some((table, location)) => table.number(kind, location),
            None => with_rows(size, rank, |rows| self.number_of_rows(kind, rows)),
        }
    }

    /// The tables that give values of `kind`, in the order in which they are tried.
    #[inline]
    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Table> {
        let tables = self.tables.iter().map(|(_, table)| table);
        tables.filter(move |table| table.info().kind.answers(kind))
    }

    #[inline]
    fn find(&self, rows: &[u32], kind: Kind) -> Option<&Table> {
        self.of_kind(kind).find(|table| table.index().holds(rows))
    }

    /// A table that can use the rank as it is. It never looks past the built-in tables or on to
    /// them, as they are to answer just when they would for the position.
    #[inline]
    fn ranked_alike(&self, size: BoxSize, rank: Rank, kind: Kind) -> Option<(&Table, Location)> {
        let (builtin_leads, _) = self.tables.first()?;
        let mut tables = self.tables.iter().take_while(|(builtin, _)| builtin == builtin_leads);
        tables.find_map(|(_, table)| Some((table, table.locate_as_is(size, rank, kind)?)))
    }

    #[inline]
    fn require(&self, rows: &[u32], kind: Kind) -> Result<&Table> {
        self.find(rows, kind).ok_or_else(|| self.missing(rows, kind))
    }

    #[cold]
    fn missing(&self, rows: &[u32], kind: Kind) -> Error {
        let lack = || self.or_passed_over(uncovered(rows, kind, &self.rules));
        self.rules.check(rows).err().unwrap_or_else(lack)
    }

    /// Blames the lack of a table on a file that was passed over, if there was one.
    pub(crate) fn or_passed_over(&self, lack: Error) -> Error {
        match self.passed_over.first().filter(|_| lack.kind() == ErrorKind::NotCovered) {
            Some(Error::Damaged { file, reason }) => {
                Error::damaged(file, format!("{reason}; without it, {lack}"))
            }
            Some(Error::Io { file, error }) => {
                let error = io::Error::new(error.kind(), format!("{error}; without it, {lack}"));
                Error::Io { file: file.clone(), error }
            }
            Some(Error::NewerFormat { file, reason }) => {
                Error::NewerFormat { file: file.clone(), reason: reason.clone() }
            }
            Some(Error::MissingFeature { file, feature }) => {
                Error::MissingFeature { file: file.clone(), feature }
            }
            _ => lack,
        }
    }
}
