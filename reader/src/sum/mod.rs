//! Several games played side by side, where a turn is one move in one of them.
//!
//! ```
//! use chomptb_reader::sum::{self, Convention, Part};
//! use chomptb_reader::{Grundy, Tablebase};
//!
//! let parts: Vec<Part> = vec!["3x4".parse()?, "nim:7".parse()?];
//! let solution = sum::solve(&Tablebase::builtin(), &parts, Convention::Poison)?;
//! assert_eq!(solution.grundy, Some(Grundy(9 ^ 7)));
//! assert!(solution.winning_moves.iter().all(|winning| winning.part == 0));
//! # Ok::<(), chomptb_reader::Error>(())
//! ```

mod kayles;
mod part;

use std::fmt;
use std::str::FromStr;

use part::Moves;
pub use part::{Part, PartMove};

use crate::error::quoted;
use crate::{Error, Grundy, Outcome, Result, Rules, Tablebase};

/// How a sum ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Convention {
    /// No poison may be eaten, and the last move wins.
    #[default]
    Poison,
    /// Every cell may be eaten, and the last move wins. A board counts as its value plus 1.
    Edible,
    /// Every cell may be eaten, and the last move loses. The sum plays as misère Nim.
    Misere,
}

impl fmt::Display for Convention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Poison => "poison",
            Self::Edible => "edible",
            Self::Misere => "misere",
        })
    }
}

impl FromStr for Convention {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "poison" => Ok(Self::Poison),
            "edible" => Ok(Self::Edible),
            "misere" | "misère" => Ok(Self::Misere),
            _ => Err(Error::argument(format!(
                "{} is no convention; choose poison, edible or misere",
                quoted(text)
            ))),
        }
    }
}

/// The value of a sum, and how to win it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// Who wins.
    pub outcome: Outcome,
    /// The Grundy value; `None` under [`Convention::Misere`].
    pub grundy: Option<Grundy>,
    /// Every winning move, by part.
    pub winning_moves: Vec<WinningMove>,
}

/// A move that leaves a sum lost for the opponent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WinningMove {
    /// The index of the part that it is in, from 0.
    pub part: usize,
    /// The move, in that part's terms.
    pub action: PartMove,
    /// What takes the part's place: one part, or two where a row of pins is split.
    pub leaves: Vec<Part>,
}

/// Solves a sum, and lists all its winning moves. [`Sum`] gives them one at a time.
///
/// # Errors
/// As [`Sum::new`].
pub fn solve(tables: &Tablebase, parts: &[Part], convention: Convention) -> Result<Solution> {
    let sum = Sum::new(tables, parts, convention)?;
    let winning_moves = sum.winning_moves().collect();
    Ok(Solution { outcome: sum.outcome, grundy: sum.grundy, winning_moves })
}

/// A solved sum, whose winning moves are made as they are asked for: long rows of pins have tens of
/// thousands each.
#[derive(Clone, Debug)]
pub struct Sum {
    outcome: Outcome,
    grundy: Option<Grundy>,
    parts: Vec<Part>,
    changes: Vec<Change>,
}

/// A change to one Nim heap that would win.
#[derive(Clone, Debug)]
struct Change {
    part: usize,
    /// Which of the part's heaps, and the size that it is to have.
    heap: usize,
    wanted: u32,
    /// A board's moves are few and need a table, so they are found at once.
    on_board: Moves,
}

impl Sum {
    /// Solves a sum. Each board costs a lookup a cell in a Grundy table.
    ///
    /// # Errors
    /// As [`Tablebase::grundy`] for each board. [`Error::BadArgument`] for a mix that the theory
    /// does not cover: Kayles under misère play, or a variant's board with its poison edible.
    pub fn new(tables: &Tablebase, parts: &[Part], convention: Convention) -> Result<Self> {
        let misere = convention == Convention::Misere;
        for part in parts {
            match part {
                Part::Kayles(_) if misere => {
                    let why = "misère Kayles does not play as Nim, so its values do not add";
                    return Err(Error::argument(format!(
                        "{part} cannot be in a misere sum: {why}"
                    )));
                }
                Part::Board(_)
                    if convention != Convention::Poison && *tables.rules() != Rules::Standard =>
                {
                    let rules = tables.rules();
                    return Err(Error::argument(format!("{rules} boards add only under `poison`")));
                }
                _ => {}
            }
        }
        let heaps = parts.iter().map(|part| part.heaps(tables, convention));
        let heaps = heaps.collect::<Result<Vec<_>>>()?;
        let total = heaps.iter().flatten().fold(0, |total, heap| total ^ heap);
        let large = heaps.iter().flatten().filter(|&&heap| heap > 1).count();

        let mut changes = Vec::new();
        for (part, heaps) in heaps.iter().enumerate() {
            for (heap, &size) in heaps.iter().enumerate() {
                // Misère Nim differs from Nim only once no other heap is above 1.
                let ending = misere && large == usize::from(size > 1);
                let wanted = total ^ size ^ u32::from(ending);
                if wanted != size {
                    let on_board = parts[part].board_moves_to(wanted, tables, convention)?;
                    changes.push(Change { part, heap, wanted, on_board });
                }
            }
        }
        Ok(Self {
            outcome: if total == u32::from(misere && large == 0) { Outcome::P } else { Outcome::N },
            grundy: (!misere).then_some(Grundy(total)),
            parts: parts.to_vec(),
            changes,
        })
    }

    /// Who wins.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The Grundy value; `None` under [`Convention::Misere`].
    pub fn grundy(&self) -> Option<Grundy> {
        self.grundy
    }

    /// Every winning move, by part. It holds the moves of one part at a time.
    pub fn winning_moves(&self) -> impl Iterator<Item = WinningMove> + '_ {
        self.changes.iter().flat_map(|&Change { part, heap, wanted, ref on_board }| {
            let moves = on_board.iter().cloned().chain(self.parts[part].moves_to(heap, wanted));
            moves.map(move |(action, leaves)| WinningMove { part, action, leaves })
        })
    }
}
