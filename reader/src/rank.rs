//! Boxes, and the numbering of the diagrams in them.

use std::fmt;
use std::str::FromStr;

use crate::error::quoted;
use crate::position::{MAX_SIDE, parse_rectangle, unwrap};
use crate::{Error, Position, Result};

/// The most diagrams that are ever numbered.
pub(crate) const MAX_DIAGRAMS: u64 = 1 << 62;

/// A diagram's place in lexicographic order. It depends on the number of rows of the box, so it
/// means nothing without one. The empty diagram has rank 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Rank(pub u64);

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A rectangle that bounds diagrams. It parses from and displays as `ROWSxCOLS`.
///
/// ```
/// use chomptb_reader::{BoxSize, Rank};
///
/// let size: BoxSize = "2x2".parse()?;
/// assert_eq!(size.count(), 6);
/// assert_eq!(size.unrank(Rank(4))?.to_string(), "2,1");
/// # Ok::<(), chomptb_reader::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoxSize {
    rows: u32,
    cols: u32,
    count: u64,
}

impl BoxSize {
    /// The box of `rows` rows and `cols` columns.
    ///
    /// # Errors
    /// [`Error::BadBox`] if a side is 0 or over 100,000, or it holds more than 2^62 diagrams.
    pub fn new(rows: u32, cols: u32) -> Result<Self> {
        let refuse = |why: &str| Error::BadBox { reason: format!("{rows}x{cols} {why}") };
        if rows.min(cols) == 0 {
            return Err(refuse("has a side of 0"));
        }
        if rows.max(cols) > MAX_SIDE {
            return Err(refuse(&format!("is past the limit of {MAX_SIDE} a side")));
        }
        let count = diagrams(rows, cols);
        if count > MAX_DIAGRAMS {
            return Err(refuse("has more than 2^62 diagrams, the limit"));
        }
        Ok(Self { rows, cols, count })
    }

    /// The number of rows.
    pub fn rows(self) -> u32 {
        self.rows
    }

    /// The number of columns.
    pub fn cols(self) -> u32 {
        self.cols
    }

    /// The number of cells.
    pub fn cells(self) -> u64 {
        u64::from(self.rows) * u64::from(self.cols)
    }

    /// The number of diagrams, the empty one included. Ranks are the numbers below it.
    pub fn count(self) -> u64 {
        self.count
    }

    /// The box with rows and columns exchanged.
    pub fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows, count: self.count }
    }

    /// The position that fills the box.
    pub fn rectangle(self) -> Position {
        Position::from_sorted(&vec![self.cols; self.rows as usize])
    }

    /// Whether the position fits as it stands, without transposing.
    pub fn contains(self, position: &Position) -> bool {
        position.height() <= self.rows && position.width() <= self.cols
    }

    /// The position's rank. It costs one binomial coefficient a row.
    ///
    /// # Errors
    /// [`Error::BadPosition`] if the position does not fit.
    pub fn rank(self, position: &Position) -> Result<Rank> {
        if !self.contains(position) {
            let (rows, cols) = (position.height(), position.width());
            return Err(Error::position(format!("it spans {rows}x{cols}, outside the {self} box")));
        }
        let steps = (0..).zip(position.rows()).map(|(i, &len)| diagrams(self.rows - i, len - 1));
        Ok(Rank(steps.sum()))
    }

    /// The diagram of a rank. It costs a binary search a row.
    ///
    /// # Errors
    /// [`Error::BadRank`] if the rank is not below [`count`](Self::count).
    pub fn unrank(self, rank: Rank) -> Result<Position> {
        let mut rows = Vec::new();
        self.unrank_into(rank, &mut rows)?;
        Position::new(rows)
    }

    pub(crate) fn unrank_into(self, rank: Rank, rows: &mut Vec<u32>) -> Result<()> {
        if rank.0 >= self.count {
            return Err(Error::BadRank { rank, size: self });
        }
        rows.clear();
        let mut left = rank.0;
        let mut longest = self.cols;
        while left > 0 {
            let k = self.rows - rows.len() as u32;
            let mut len = 1;
            while len < longest {
                let middle = (len + longest).div_ceil(2);
                if diagrams(k, middle - 1) <= left { len = middle } else { longest = middle - 1 }
            }
            left -= diagrams(k, len - 1);
            rows.push(len);
        }
        Ok(())
    }
}

impl fmt::Display for BoxSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}x{}", self.rows, self.cols))
    }
}

impl FromStr for BoxSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rows, cols) = parse_rectangle(unwrap(text))
            .unwrap_or_else(|| Err(format!("{} is not ROWSxCOLS, such as 12x12", quoted(text))))
            .map_err(|reason| Error::BadBox { reason })?;
        Self::new(rows, cols)
    }
}

/// `C(rows + cols, rows)`, or `u64::MAX` if it is larger.
#[inline]
pub(crate) fn diagrams(rows: u32, cols: u32) -> u64 {
    // Any larger box whose count fits has a short side, so the loop below is short.
    static SMALL: [[u64; 34]; 34] = {
        let mut counts = [[1; 34]; 34];
        let mut at = 0;
        while at < 33 * 33 {
            let (rows, cols) = (at / 33 + 1, at % 33 + 1);
            counts[rows][cols] = counts[rows - 1][cols] + counts[rows][cols - 1];
            at += 1;
        }
        counts
    };
    if let Some(&count) = SMALL.get(rows as usize).and_then(|row| row.get(cols as usize)) {
        return count;
    }
    let short = u128::from(rows.min(cols));
    let long = u128::from(rows.max(cols));
    (1..=short)
        .try_fold(1u64, |count, i| u64::try_from(u128::from(count) * (long + i) / i).ok())
        .unwrap_or(u64::MAX)
}

/// The number of diagrams that contain `least` and fit in `outline`, or `None` if it is over 2^62.
pub(crate) fn diagrams_between(least: &[u32], outline: &[u32]) -> Option<u64> {
    // Going up from the last row, `ways[len]` counts the ways to fill the rows so far with none
    // longer than `len`.
    let mut ways = vec![u64::from(least.len() <= outline.len())];
    for (row, &cap) in outline.iter().enumerate().rev() {
        let shortest = least.get(row).copied().unwrap_or(0);
        let mut total = 0;
        ways.resize(cap as usize + 1, ways[ways.len() - 1]);
        for (len, ways) in (0..).zip(&mut ways) {
            total += if len < shortest { 0 } else { *ways };
            *ways = (total <= MAX_DIAGRAMS).then_some(total)?;
        }
    }
    ways.last().copied()
}
