//! The tables of one game, and the choice of which answers.

mod directory;
mod moves;

use std::sync::Arc;

pub use directory::table_files;
pub use moves::Follower;

use crate::error::gather;
use crate::index::Location;
use crate::position::{trimmed, width};
use crate::table::{uncovered, with_rows};
use crate::value::typed_lookups;
use crate::{BoxSize, Error, Kind, Position, Rank, Result, Rules, Table, Value, Values};

/// The tables of one [`Rules`]. Clones share them.
///
/// Of the tables that cover a position, the smallest of the kind asked for answers. An outcome
/// also follows from a Grundy or length table, and the built-in tables answer what no other does.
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

    /// The built-in tables, if there are any for these rules, or else none.
    pub fn builtin_for(rules: Rules) -> Self {
        #[cfg(feature = "builtin")]
        if rules == Rules::Standard {
            return Self::builtin();
        }
        Self::new(rules)
    }

    /// Adds a table.
    ///
    /// # Errors
    /// [`Error::WrongRules`] if it is for other rules.
    pub fn add(&mut self, table: Table) -> Result<()> {
        if table.info().rules != self.rules {
            let (expected, found) = (self.rules.clone(), table.info().rules.clone());
            return Err(Error::WrongRules { file: table.file().into(), expected, found });
        }
        self.tables.push((false, table));
        self.tables.sort_by_key(|(builtin, table)| {
            // Of a full table and its half, the full one is the quicker to walk.
            (*builtin, table.info().kind, table.index().diagrams(), table.info().format_version)
        });
        Ok(())
    }

    /// The game that these tables are for.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The tables, in the order in which they are tried.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().map(|(_, table)| table)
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
        match self.sharing(size, rank, V::KIND) {
            Some((table, location)) => table.value(location),
            None => with_rows(size, rank, |rows| self.get_rows(rows)),
        }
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
        self.get_many_rows(positions, Position::rows)
    }

    /// [`Tablebase::get_many`] for items that lend their rows, as [`Tablebase::get_rows`] takes them.
    ///
    /// # Errors
    /// As [`Tablebase::get`], if any item fails.
    pub fn get_many_rows<T, V: Value>(
        &self,
        items: &[T],
        rows: impl Fn(&T) -> &[u32],
    ) -> Result<Vec<V>> {
        let (mut tallest, mut widest) = (0, 0);
        for rows in items.iter().map(&rows) {
            tallest += trimmed(rows.get(tallest..).unwrap_or_default()).len();
            widest = widest.max(width(rows));
        }
        let covers_each =
            |table: &&Table| items.iter().all(|item| table.index().fit(rows(item)).is_some());
        let around = self.find_rectangle(tallest as u32, widest, V::KIND);
        match around.or_else(|| self.of_kind(V::KIND).find(covers_each)) {
            Some(table) => table.get_many_rows(items, rows),
            None => gather(items.iter().map(|item| self.get_rows(rows(item)))),
        }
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
        let last = ranks.iter().copied().max().unwrap_or(Rank(0));
        let sharing = self.sharing(size, last, V::KIND).map(|(table, _)| table);
        match sharing.or(self.find_rectangle(size.rows(), size.cols(), V::KIND)) {
            Some(table) => table.get_many_at(size, ranks),
            None => gather(ranks.iter().map(|&rank| self.get_at(size, rank))),
        }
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
        let rows = position.rows();
        self.table_for(position, self.rules.kinds()[0])?;
        // Each table is asked before any error is given, as its bytes may be pending.
        let (outcome, grundy) = (self.get_if_covered(rows), self.get_if_covered(rows));
        let (length, score) = (self.get_if_covered(rows), self.get_if_covered(rows));
        Ok(Values { outcome: outcome?, grundy: grundy?, length: length?, score: score? })
    }

    /// [`Tablebase::get`] without making a [`Position`]. The rows may end in zeros. That they are in
    /// order is not checked: if they are not, it may panic or give another position's value.
    ///
    /// # Errors
    /// As [`Tablebase::get`].
    #[inline]
    pub fn get_rows<V: Value>(&self, rows: &[u32]) -> Result<V> {
        self.require(rows, V::KIND)?.get_rows(rows)
    }

    fn get_if_covered<V: Value>(&self, rows: &[u32]) -> Result<Option<V>> {
        self.find(rows, V::KIND).map(|table| table.get_rows(rows)).transpose()
    }

    /// The tables that give values of `kind`, in the order in which they are tried.
    #[inline]
    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Table> {
        self.tables().filter(move |table| table.info().kind.answers(kind))
    }

    #[inline]
    fn find(&self, rows: &[u32], kind: Kind) -> Option<&Table> {
        self.of_kind(kind).find(|table| table.index().fit(rows).is_some())
    }

    fn find_rectangle(&self, height: u32, width: u32, kind: Kind) -> Option<&Table> {
        self.of_kind(kind).find(|table| table.index().fit_rectangle(height, width).is_some())
    }

    /// A table that can use the rank as it is. A built-in one does not go before one that was added.
    #[inline]
    fn sharing(&self, size: BoxSize, rank: Rank, kind: Kind) -> Option<(&Table, Location)> {
        let only_builtin = self.tables.first().is_some_and(|(builtin, _)| *builtin);
        let mut tables = self.tables.iter().take_while(|(builtin, _)| *builtin == only_builtin);
        tables.find_map(|(_, table)| Some((table, table.locate_as_is(size, rank, kind)?)))
    }

    #[inline]
    fn require(&self, rows: &[u32], kind: Kind) -> Result<&Table> {
        self.find(rows, kind).ok_or_else(|| self.missing(rows, kind))
    }

    #[cold]
    fn missing(&self, rows: &[u32], kind: Kind) -> Error {
        self.rules
            .check(rows)
            .err()
            .unwrap_or_else(|| self.or_passed_over(uncovered(rows, kind, &self.rules)))
    }
}
