//! The sets of diagrams that a table can hold.

use std::fmt;
use std::str::FromStr;

use super::CellRanker;
use crate::error::quoted;
use crate::position::cells;
use crate::rank::diagrams_between;
use crate::{BoxSize, Error, Position, Result, Rules};

/// The diagrams that a table holds. Whatever a move leaves of one of them is another.
///
/// It parses from and displays as `ROWSxCOLS`, `half:ROWSxCOLS`, `cells:N` or `inside:POSITION`.
///
/// ```
/// use chomptb_reader::Domain;
///
/// let domain: Domain = "cells:4".parse()?;
/// assert_eq!(domain, Domain::Cells(4));
/// assert_eq!(domain.diagrams()?, 1 + 1 + 2 + 3 + 5);
/// # Ok::<(), chomptb_reader::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Domain {
    /// Every diagram in a box.
    Box(BoxSize),
    /// Every diagram in a box with no more rows than columns, of which the file keeps one of each
    /// conjugate pair.
    Half(BoxSize),
    /// Every diagram of at most this many cells.
    Cells(u32),
    /// Every diagram inside this one.
    Inside(Position),
}

impl Domain {
    /// The sort of domain, in a word: `box`, `half`, `cells` or `inside`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Box(_) => "box",
            Self::Half(_) => "half",
            Self::Cells(_) => "cells",
            Self::Inside(_) => "inside",
        }
    }

    /// The box, if the domain is a box or half of one.
    pub fn box_size(&self) -> Option<BoxSize> {
        if let Self::Box(size) | Self::Half(size) = self { Some(*size) } else { None }
    }

    /// The same box, kept as one of each conjugate pair.
    ///
    /// # Errors
    /// [`Error::BadArgument`] if it is no box.
    pub fn halved(self) -> Result<Self> {
        let refuse = || Error::argument(format!("only a box has a half table, and {self} is none"));
        self.box_size().map(Self::Half).ok_or_else(refuse)
    }

    /// The most rows, and the most columns, of any of its diagrams.
    pub fn extent(&self) -> (u32, u32) {
        match self {
            Self::Box(size) | Self::Half(size) => (size.rows(), size.cols()),
            Self::Cells(cells) => (*cells, *cells),
            Self::Inside(outline) => (outline.height(), outline.width()),
        }
    }

    /// The most cells of any of its diagrams.
    pub fn cells(&self) -> u64 {
        match self {
            Self::Box(size) | Self::Half(size) => size.cells(),
            Self::Cells(cells) => (*cells).into(),
            Self::Inside(outline) => outline.cells(),
        }
    }

    /// The number of diagrams, the empty one included. Half a box has all of the box's.
    ///
    /// # Errors
    /// [`Error::BadBox`] if there is only the empty one, or there are over 2^62.
    pub fn diagrams(&self) -> Result<u64> {
        let refuse = |reason: &str| Error::BadBox { reason: reason.into() };
        match self {
            Self::Box(size) | Self::Half(size) => Ok(size.count()),
            Self::Cells(cells) => Ok(CellRanker::new(*cells)?.count()),
            Self::Inside(outline) if outline.is_empty() => Err(refuse("the outline has no cell")),
            Self::Inside(outline) => diagrams_between(&[], outline.rows())
                .ok_or_else(|| refuse("the outline holds more than 2^62 diagrams, the limit")),
        }
    }

    /// The number of its diagrams that are positions under the rules.
    ///
    /// # Errors
    /// As [`Domain::diagrams`].
    pub fn positions(&self, rules: &Rules) -> Result<u64> {
        self.diagrams()?;
        rules.with_game(|game| match self {
            Self::Box(size) | Self::Half(size) => Ok(game.positions(*size)),
            Self::Cells(cells) => Ok(containing_by_cells(game.least(), *cells)?.iter().sum()),
            Self::Inside(outline) => {
                Ok(diagrams_between(game.least(), outline.rows()).unwrap_or_default())
            }
        })
    }

    /// The domain's own box, or else the largest square that it holds whole.
    pub(crate) fn whole_box(&self) -> Result<BoxSize> {
        let side = match self {
            Self::Box(size) | Self::Half(size) => return Ok(*size),
            Self::Cells(cells) => cells.isqrt(),
            Self::Inside(outline) => {
                (1..).zip(outline.rows()).take_while(|&(side, &len)| len >= side).count() as u32
            }
        };
        BoxSize::new(side, side)
    }
}

impl From<BoxSize> for Domain {
    fn from(size: BoxSize) -> Self {
        Self::Box(size)
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Box(size) => size.fmt(f),
            Self::Half(size) => write!(f, "half:{size}"),
            Self::Cells(cells) => write!(f, "cells:{cells}"),
            Self::Inside(outline) => write!(f, "inside:{outline}"),
        }
    }
}

impl FromStr for Domain {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((name, parameter)) = text.split_once(':') else {
            return text.parse().map(Self::Box);
        };
        let refuse =
            |wanted: &str| Error::BadBox { reason: format!("{} is not {wanted}", quoted(text)) };
        let domain = match name.trim().to_ascii_lowercase().as_str() {
            "half" => Self::Half(parameter.parse()?),
            "cells" => Self::Cells(
                parameter.trim().parse().map_err(|_| refuse("cells:N, such as cells:40"))?,
            ),
            "inside" => Self::Inside(parameter.parse()?),
            _ => return Err(refuse("ROWSxCOLS or cells:N, such as 12x12 or cells:40")),
        };
        domain.diagrams().map(|_| domain)
    }
}

/// For each number of cells from 0 to `most`: the diagrams that contain the rows `least`.
///
/// # Errors
/// [`Error::BadBox`] if `cells:most` is past the limits.
pub fn containing_by_cells(least: &[u32], most: u32) -> Result<Vec<u64>> {
    let ranker = CellRanker::new(most)?;
    let most = most as usize;
    if cells(least) > most as u64 {
        return Ok(vec![0; most + 1]);
    }
    // Going up from the last row, `ways[n][bound]` counts the ways to put `n` cells in the rows so
    // far, with none longer than `bound`.
    let free = |n: usize| (0..=most).map(|bound| ranker.size(n, bound)).collect();
    let mut ways: Vec<Vec<u64>> = (0..=most).map(free).collect();
    for &shortest in least.iter().rev() {
        for n in (0..=most).rev() {
            let mut total = 0;
            for len in 0..=most {
                total +=
                    if (shortest as usize..=n).contains(&len) { ways[n - len][len] } else { 0 };
                ways[n][len] = total;
            }
        }
    }
    Ok(ways.iter().map(|by_bound| by_bound[most]).collect())
}
