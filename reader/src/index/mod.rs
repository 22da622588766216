//! The numbering of diagrams: the way between positions and the places of a file.

mod cells;
mod domain;
mod half;
mod ranker;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::OnceLock;

pub use cells::CellRanker;
pub use domain::Domain;
use half::Half;
pub use half::Part;
pub use ranker::{Ranker, next_diagram};

use crate::position::{cells, columns, trimmed, width};
use crate::{Bite, BoxSize, Error, Kind, Position, Result, Rules};

/// The numbers of the indexes in a header.
const BOX: u64 = 1;
const HALF: u64 = 2;
const WIDE_HALF: u64 = 3;
const CELLS: u64 = 4;
const INSIDE: u64 = 5;

/// Which way up a diagram lies in a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Orientation {
    /// As it stands.
    Upright,
    /// Only its conjugate is in the domain, and the rules give both the same values.
    Transposed,
}

/// Where a diagram's number is: at a place in the file, or nowhere because a theorem gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location(u64);

impl Location {
    /// Marks a location that holds its own number, in the lowest bit. No place is so large.
    const IMPLIED: u64 = 1 << 63;

    /// The location of a place.
    #[inline]
    pub fn at(place: u64) -> Self {
        Self(place)
    }

    #[inline]
    fn implied(is_p: bool) -> Self {
        Self(Self::IMPLIED | u64::from(!is_p))
    }

    /// The place, if there is one.
    #[inline]
    pub fn place(self) -> Option<u64> {
        (self.0 < Self::IMPLIED).then_some(self.0)
    }

    /// The diagram's number: what `stored` gives for its place, or 0 for P and 1 for N if it has none.
    ///
    /// # Errors
    /// Those of `stored`.
    #[inline]
    pub fn number<E>(self, stored: impl FnOnce(u64) -> Result<i64, E>) -> Result<i64, E> {
        self.place().map_or(Ok((self.0 & 1) as i64), stored)
    }
}

/// How a table's diagrams are laid out. A file has a number at each **place**, from 0.
///
/// | Domain | Order of the places |
/// |---|---|
/// | [`Domain::Box`], [`Domain::Inside`] | Lexicographic; in a box, a place is a [`Rank`](crate::Rank) |
/// | [`Domain::Half`] | By the longer side, in [`Part`]s |
/// | [`Domain::Cells`] | By cells, and then lexicographic |
///
/// The empty diagram has place 0 in each. Rows that are passed to an index are in order, and may
/// end in zeros. It builds its coefficients when they are first needed.
///
/// ```
/// use chomptb_reader::raw::Index;
/// use chomptb_reader::{Kind, Rules};
///
/// let index = Index::new("half:3x3".parse()?, &Rules::Standard, Kind::Grundy)?;
/// assert_eq!((index.diagrams(), index.places()), (20, 14));
/// assert_eq!(index.locate(&[3, 1]), index.locate(&[2, 1, 1]));
/// # Ok::<(), chomptb_reader::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Index {
    domain: Domain,
    /// A box that the domain holds whole.
    size: BoxSize,
    symmetric: bool,
    wide_only: bool,
    diagrams: u64,
    places: u64,
    numbering: OnceLock<Numbering>,
}

/// The coefficients that turn a domain's diagrams into places.
#[derive(Clone, Debug)]
pub(crate) enum Numbering {
    Ranks(Ranker),
    Half(Half),
    Cells(CellRanker),
}

impl Index {
    /// The index of a table of this domain, rules and kind.
    ///
    /// # Errors
    /// As [`Domain::diagrams`]. For half a box, [`Error::BadBox`] if it has more rows than columns,
    /// and [`Error::BadArgument`] if the rules are not symmetric.
    pub fn new(domain: Domain, rules: &Rules, kind: Kind) -> Result<Self> {
        let diagrams = domain.diagrams()?;
        let size = domain.whole_box()?;
        let symmetric = rules.is_symmetric();
        let mut places = diagrams;
        let mut wide_only = false;
        if let Domain::Half(_) = domain {
            if !symmetric {
                return Err(Error::argument(format!(
                    "under {rules} rules a position and its conjugate differ, so a table needs both"
                )));
            }
            if size.rows() > size.cols() {
                let reason = format!("half of {size} is stored as half of {}", size.transposed());
                return Err(Error::BadBox { reason });
            }
            wide_only = *rules == Rules::Standard && kind == Kind::Outcome;
            places = half::starts(size, wide_only).last().unwrap_or(1);
        }
        Ok(Self {
            domain,
            size,
            symmetric,
            wide_only,
            diagrams,
            places,
            numbering: OnceLock::new(),
        })
    }

    /// The first format version that has the index of this number, if any has.
    pub(crate) fn first_version(number: u64) -> Option<u32> {
        (BOX..=INSIDE).contains(&number).then_some(if number == BOX { 1 } else { 2 })
    }

    /// The index's number in a header, and the parameters of its domain.
    pub(crate) fn encode(&self) -> (u64, Vec<i64>) {
        let (number, parameters) = match &self.domain {
            Domain::Box(_) => (BOX, Vec::new()),
            Domain::Half(size) if self.wide_only => (WIDE_HALF, vec![size.rows(), size.cols()]),
            Domain::Half(size) => (HALF, vec![size.rows(), size.cols()]),
            Domain::Cells(cells) => (CELLS, vec![*cells]),
            Domain::Inside(outline) => (INSIDE, outline.rows().to_vec()),
        };
        (number, parameters.into_iter().map(i64::from).collect())
    }

    /// The index that has exactly these fields in a header, if there is one.
    pub(crate) fn decode(
        number: u64,
        size: BoxSize,
        parameters: &[i64],
        rules: &Rules,
        kind: Kind,
    ) -> Option<Self> {
        let lengths: Vec<u32> = parameters.iter().map(|&length| length as u32).collect();
        let domain = match number {
            BOX => Domain::Box(size),
            HALF | WIDE_HALF => Domain::Half(size),
            CELLS => Domain::Cells(*lengths.first()?),
            INSIDE => Domain::Inside(Position::new(lengths).ok()?),
            _ => return None,
        };
        let index = Self::new(domain, rules, kind).ok()?;
        (index.size == size && index.encode() == (number, parameters.into())).then_some(index)
    }

    /// The domain.
    #[inline]
    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// The domain's box, or else the largest square that it holds whole.
    #[inline]
    pub fn size(&self) -> BoxSize {
        self.size
    }

    /// The number of places.
    #[inline]
    pub fn places(&self) -> u64 {
        self.places
    }

    /// The number of diagrams that the places stand for, and that need none.
    pub fn diagrams(&self) -> u64 {
        self.diagrams
    }

    /// Whether the diagrams as tall as wide have no place. That is so in a half table of standard
    /// Chomp's outcomes: of those diagrams, exactly the hooks are P.
    pub fn is_wide_only(&self) -> bool {
        self.wide_only
    }

    /// The number of P-positions that have no place: the hooks, if the index is wide only.
    pub fn implied_p_positions(&self) -> u64 {
        if self.wide_only { self.size.rows().into() } else { 0 }
    }

    #[inline]
    pub(crate) fn numbering(&self) -> &Numbering {
        self.numbering.get_or_init(|| {
            let counted = "the domain was counted when the index was made";
            match &self.domain {
                Domain::Box(size) => Numbering::Ranks(Ranker::new(*size)),
                Domain::Half(size) => Numbering::Half(Half::new(*size, self.wide_only)),
                Domain::Cells(cells) => Numbering::Cells(CellRanker::new(*cells).expect(counted)),
                Domain::Inside(outline) => {
                    Numbering::Ranks(Ranker::inside(outline).expect(counted))
                }
            }
        })
    }

    /// The coefficients of a domain whose places are in lexicographic order.
    #[inline]
    pub fn ranker(&self) -> Option<&Ranker> {
        if let Numbering::Ranks(ranks) = self.numbering() { Some(ranks) } else { None }
    }

    /// Whether the domain holds a diagram, or its conjugate under symmetric rules.
    #[inline]
    pub fn holds(&self, rows: &[u32]) -> bool {
        self.fit(trimmed(rows)).is_some()
    }

    /// How a diagram lies in the domain, if it does. Its rows end in no zero.
    #[inline(always)]
    pub(crate) fn fit(&self, rows: &[u32]) -> Option<Orientation> {
        match &self.domain {
            Domain::Box(size) | Domain::Half(size) => {
                let fits = |height, width| (height <= size.rows()) & (width <= size.cols());
                let height = rows.len() as u32;
                self.orient(fits(height, width(rows)), || fits(width(rows), height))
            }
            Domain::Cells(most) => (cells(rows) <= (*most).into()).then_some(Orientation::Upright),
            Domain::Inside(outline) => {
                let has_cell = |row: u32, col: u32| {
                    outline.rows().get(row as usize - 1).is_some_and(|&len| col <= len)
                };
                let ends = || (1..).zip(rows);
                self.orient(ends().all(|(row, &len)| has_cell(row, len)), || {
                    ends().all(|(row, &len)| has_cell(len, row))
                })
            }
        }
    }

    #[inline]
    fn orient(&self, upright: bool, transposed: impl FnOnce() -> bool) -> Option<Orientation> {
        match upright {
            true => Some(Orientation::Upright),
            false => (self.symmetric && transposed()).then_some(Orientation::Transposed),
        }
    }

    /// Where a diagram's number is, or `None` if the domain holds it neither way up.
    #[inline(always)]
    pub fn locate(&self, rows: &[u32]) -> Option<Location> {
        let rows = trimmed(rows);
        Some(match (self.fit(rows)?, self.numbering()) {
            (Orientation::Upright, Numbering::Ranks(ranks)) => {
                Location(ranks.rank(rows.iter().copied()))
            }
            (Orientation::Transposed, Numbering::Ranks(ranks)) => {
                Location(ranks.rank(columns(rows)))
            }
            (_, Numbering::Half(half)) => half.locate(rows),
            (_, Numbering::Cells(by_cells)) => Location(by_cells.rank(rows)?),
        })
    }

    /// Replaces `rows` by the diagram at a place, which may end in zeros. Of a conjugate pair in
    /// half a box, it is the one that is wide inside its frame.
    ///
    /// # Panics
    /// If the place is not below [`places`](Self::places).
    pub fn diagram(&self, place: u64, rows: &mut Vec<u32>) {
        assert!(place < self.places, "place {place} is outside {}", self.domain);
        rows.resize(self.domain.extent().0 as usize, 0);
        match self.numbering() {
            Numbering::Ranks(ranks) => ranks.unrank(place, rows),
            Numbering::Half(half) => half.unrank(place, rows),
            Numbering::Cells(by_cells) => by_cells.unrank(place, rows),
        }
    }

    /// The parts of half a box that overlap some places, whole and in order. They are found one at
    /// a time, as there can be 2^rows of them. Other domains have none.
    pub fn parts(&self, places: Range<u64>) -> impl Iterator<Item = Part> + '_ {
        let mut next = places.start;
        let end = places.end.min(self.places);
        std::iter::from_fn(move || {
            let Numbering::Half(half) = self.numbering() else { return None };
            (next < end).then(|| half.part_at(next)).inspect(|part| next = part.places.end)
        })
    }

    /// Cuts some places into runs, each with the number of diagrams that one of its places stands
    /// for. A table's P-positions are these weights summed over the places that are P, and
    /// [`implied_p_positions`](Self::implied_p_positions).
    pub fn weights(&self, places: Range<u64>) -> impl Iterator<Item = (Range<u64>, u64)> + '_ {
        let whole = (!matches!(self.domain, Domain::Half(_))).then(|| (places.clone(), 1));
        let Range { start, end } = places;
        let cut =
            move |part: Part| (part.places.start.max(start)..part.places.end.min(end), part.weight);
        self.parts(places).map(cut).chain(whole)
    }

    /// Visits each bite of standard Chomp, in no set order, with where the diagram that it leaves
    /// is. It visits none if the diagram is outside the domain.
    #[inline]
    pub fn for_each_bite(&self, rows: &[u32], mut visit: impl FnMut(Bite, Location)) {
        let rows = trimmed(rows);
        let Some(orientation) = self.fit(rows) else { return };
        let transposed = orientation == Orientation::Transposed;
        let conjugate: Option<Vec<u32>> = transposed.then(|| columns(rows).collect());
        let rows = conjugate.as_deref().unwrap_or(rows);
        let mut visit = |row: usize, col: usize, left: Location| {
            let (row, col) = if transposed { (col, row) } else { (row, col) };
            if row + col > 0 {
                visit(Bite::new(row as u32 + 1, col as u32 + 1), left);
            }
        };
        if let Numbering::Ranks(ranks) = self.numbering() {
            // Here a bite costs one subtraction.
            let rank = ranks.rank(rows.iter().copied());
            return ranks
                .for_each_bite(rows, rank, |row, col, left| visit(row, col, Location(left)));
        }
        let mut left = rows.to_vec();
        for (col, height) in columns(rows).enumerate() {
            for row in (0..height as usize).rev() {
                left[row] = col as u32;
                self.locate(&left).into_iter().for_each(|location| visit(row, col, location));
            }
            left.copy_from_slice(rows);
        }
    }
}
