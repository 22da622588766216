//! The sets of diagrams that a table can hold.

use std::fmt;
use std::str::FromStr;

use super::CellRanker;
use crate::error::quoted;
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
    #[inline]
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

    /// The diagram that has exactly its diagrams inside it. It is `None` if only the number of
    /// [cells](Self::cells) bounds them.
    pub fn outline(&self) -> Option<Position> {
        match self {
            Self::Box(size) | Self::Half(size) => Some(size.rectangle()),
            Self::Cells(_) => None,
            Self::Inside(outline) => Some(outline.clone()),
        }
    }

    /// The most cells for which it has every diagram.
    pub fn complete_cells(&self) -> u64 {
        let Some(outline) = self.outline() else { return self.cells() };
        // The smallest diagram that passes the end of a row is a rectangle.
        let rows = (1..).zip(outline.rows().iter().chain([&0]));
        rows.map(|(row, &len)| row * (u64::from(len) + 1) - 1).min().unwrap_or(0)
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
        let diagrams = self.diagrams()?;
        rules.with_game(|game| match game.least() {
            [] => Ok(diagrams),
            [1] => Ok(diagrams - 1),
            least => Ok(match self.outline() {
                Some(outline) => diagrams_between(least, outline.rows()).unwrap_or_default(),
                None => CellRanker::new(self.cells() as u32)?.containing(least).iter().sum(),
            }),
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
