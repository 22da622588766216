//! Positions and bites.

mod notation;

use std::fmt;

pub(crate) use notation::{parse_rectangle, unwrap};

use crate::{Error, Result};

/// The most rows, and the most columns, of a position or a box.
pub const MAX_SIDE: u32 = 100_000;

/// A move that removes every cell at or past both its row and its column, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bite {
    /// The first row that loses cells.
    pub row: u32,
    /// The first column that loses cells.
    pub col: u32,
}

impl Bite {
    /// The bite at `row` and `col`.
    pub const fn new(row: u32, col: u32) -> Self {
        Self { row, col }
    }
}

impl fmt::Display for Bite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({},{})", self.row, self.col)
    }
}

/// A Young diagram: row lengths, longest first. The default is the empty diagram.
///
/// It parses from every notation that the command line takes, and displays as `5,3,2`. With `{:#}`,
/// five or more equal rows are a repeat, as in `30,2,1^20`.
///
/// ```
/// use chomptb_reader::Position;
///
/// let position: Position = "cols:3,3,2,1,1".parse()?;
/// assert_eq!(position, Position::new([5, 3, 2])?);
/// assert_eq!(position.conjugate().to_string(), "3,3,2,1,1");
/// # Ok::<(), chomptb_reader::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    rows: Vec<u32>,
}

impl Position {
    /// The diagram with these rows. Zeros at the end are dropped.
    ///
    /// # Errors
    /// [`Error::BadPosition`] if a row is longer than the one above, or a side passes 100,000.
    pub fn new(rows: impl Into<Vec<u32>>) -> Result<Self> {
        let mut rows = rows.into();
        rows.truncate(trimmed(&rows).len());
        check(&rows, "row")?;
        Ok(Self { rows })
    }

    /// For rows that are known to be in order.
    pub(crate) fn from_sorted(rows: &[u32]) -> Self {
        Self { rows: trimmed(rows).to_vec() }
    }

    /// The row lengths, none of them zero.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.rows.len() as u32
    }

    /// The length of the first row.
    pub fn width(&self) -> u32 {
        width(&self.rows)
    }

    /// The number of cells, the poison included.
    pub fn cells(&self) -> u64 {
        cells(&self.rows)
    }

    /// Whether this is the empty diagram.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// A short name for a message: `3x4` for a rectangle, and otherwise the rows, cut if many.
    pub fn label(&self) -> String {
        if self.rows.last() == Some(&self.width()) {
            return format!("{}x{}", self.height(), self.width());
        }
        let rows = format!("{self:#}");
        match rows.get(..60).and_then(|start| start.rsplit_once(',')) {
            Some((start, _)) => format!("{start},… ({} rows)", self.height()),
            None => rows,
        }
    }

    /// The mirror image in the main diagonal, whose rows are this diagram's columns.
    pub fn conjugate(&self) -> Self {
        Self { rows: columns(&self.rows).collect() }
    }

    /// The legal bites of standard Chomp, by row and then column: every cell but the poison.
    pub fn bites(&self) -> impl Iterator<Item = Bite> + '_ {
        let cells_of = |(row, &len): (u32, &u32)| (1..=len).map(move |col| Bite { row, col });
        (1..).zip(&self.rows).flat_map(cells_of).skip(1)
    }

    /// The position that a bite of standard Chomp leaves.
    ///
    /// # Errors
    /// [`Error::BadArgument`] if the bite is the poison, or no cell of the position.
    pub fn bite(&self, bite: Bite) -> Result<Self> {
        let len = self.rows.get((bite.row as usize).wrapping_sub(1)).copied().unwrap_or(0);
        if !(1..=len).contains(&bite.col) {
            return Err(Error::argument(format!("there is no cell at {bite}")));
        }
        if bite == Bite::new(1, 1) {
            return Err(Error::argument("the poison at (1,1) cannot be bitten"));
        }
        Ok(self.without(bite))
    }

    /// What is left after removing the cell of `bite`, which exists, and all past it.
    pub(crate) fn without(&self, bite: Bite) -> Self {
        let mut rows = self.rows.clone();
        rows[bite.row as usize - 1..].iter_mut().for_each(|len| *len = (*len).min(bite.col - 1));
        rows.truncate(trimmed(&rows).len());
        Self { rows }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() && !self.is_empty() {
            let run = |run: &[u32]| match run.len() {
                5.. => format!("{}^{}", run[0], run.len()),
                len => vec![run[0].to_string(); len].join(","),
            };
            let runs: Vec<String> = self.rows.chunk_by(|a, b| a == b).map(run).collect();
            return f.write_str(&runs.join(","));
        }
        write!(f, "{}", self.width())?;
        self.rows.iter().skip(1).try_for_each(|len| write!(f, ",{len}"))
    }
}

/// The rows without the zeros at their end.
#[inline]
pub(crate) fn trimmed(rows: &[u32]) -> &[u32] {
    &rows[..rows.iter().rposition(|&len| len > 0).map_or(0, |last| last + 1)]
}

#[inline]
pub(crate) fn width(rows: &[u32]) -> u32 {
    rows.first().copied().unwrap_or(0)
}

pub(crate) fn cells(rows: &[u32]) -> u64 {
    rows.iter().map(|&len| u64::from(len)).sum()
}

/// The column heights, tallest first.
#[inline]
pub(crate) fn columns(rows: &[u32]) -> impl Iterator<Item = u32> + '_ {
    (0..width(rows)).map(|col| rows.partition_point(|&len| len > col) as u32)
}

/// Checks lengths that have no zeros at their end. `line` is "row" or "column", for the message.
fn check(lens: &[u32], line: &str) -> Result<()> {
    if lens.len() > MAX_SIDE as usize {
        return Err(Error::position(format!("it has more than {MAX_SIDE} {line}s, the limit")));
    }
    if let Some(at) = lens.windows(2).position(|pair| pair[0] < pair[1]) {
        if let Some(gap) = lens.iter().position(|&len| len == 0) {
            return Err(Error::position(format!("{line} {} is missing", gap + 1)));
        }
        let above = at + 1;
        let below = at + 2;
        let mut reason = format!(
            "{line} {below} ({}) is longer than {line} {above} ({}); {line}s go longest first",
            lens[at + 1],
            lens[at]
        );
        if lens.len() <= 40 {
            let mut rows = lens.to_vec();
            rows.sort_unstable_by(|a, b| b.cmp(a));
            reason += &format!(", as in {}", Position { rows });
        }
        return Err(Error::position(reason));
    }
    if width(lens) > MAX_SIDE {
        return Err(Error::position(format!("{line} 1 is longer than the limit of {MAX_SIDE}")));
    }
    Ok(())
}
