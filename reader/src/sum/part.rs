//! The games that a sum is made of.

use std::fmt;
use std::str::FromStr;

use super::{Convention, kayles};
use crate::error::quoted;
use crate::position::{MAX_SIDE, unwrap};
use crate::text::cells_of;
use crate::{Bite, Error, Kind, Move, Position, Result, Tablebase};

const MAX_COINS: usize = 1000;

/// Moves in one part, in order, each with what it leaves.
pub(super) type Moves = Vec<(PartMove, Vec<Part>)>;

/// One game in a sum. It parses from, and displays as, the notation given for each.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// A Chomp board, in any notation of [`Position`].
    Board(Position),
    /// `nim:7`: a heap, from which any number may be taken.
    Nim(u32),
    /// `nimble:1,3,3`: at most 1,000 coins on a strip, any of which may move towards square 0.
    Nimble(Vec<u32>),
    /// `subtract:3:10`: a heap of 10, from which 1 to 3 may be taken.
    Subtract {
        /// The most that one move takes.
        most: u32,
        /// The size of the heap.
        heap: u32,
    },
    /// `kayles:12`: a row of at most 100,000 pins; a move knocks down one, or two side by side.
    Kayles(u32),
}

/// A move in a [`Part`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum PartMove {
    /// A move on a board.
    Board(Move),
    /// Takes this many from a heap.
    Take(u32),
    /// Moves a coin.
    Slide {
        /// The square that it leaves.
        from: u32,
        /// The square that it lands on.
        to: u32,
    },
    /// Knocks down pins.
    Knock {
        /// The first of them, from 1.
        pin: u32,
        /// How many: 1 or 2.
        count: u32,
    },
}

impl Part {
    /// The Nim heaps that this part plays as.
    pub(super) fn heaps(&self, tables: &Tablebase, convention: Convention) -> Result<Vec<u32>> {
        let edible = convention != Convention::Poison;
        Ok(match self {
            Self::Board(board) if edible && board.is_empty() => vec![0],
            Self::Board(board) => vec![tables.grundy(board)?.0.saturating_add(edible.into())],
            Self::Nim(heap) => vec![*heap],
            Self::Nimble(coins) if coins.len() > MAX_COINS => {
                return Err(Error::argument(format!("nimble has a limit of {MAX_COINS} coins")));
            }
            Self::Nimble(coins) => coins.clone(),
            Self::Subtract { most, heap } => vec![most.checked_add(1).map_or(*heap, |m| heap % m)],
            Self::Kayles(pins) if *pins > MAX_SIDE => {
                return Err(Error::argument(format!("kayles has a limit of {MAX_SIDE} pins")));
            }
            Self::Kayles(pins) => vec![kayles::value(*pins)],
        })
    }

    /// The moves that leave a board playing as a heap of size `wanted`. Other parts have none.
    pub(super) fn board_moves_to(
        &self,
        wanted: u32,
        tables: &Tablebase,
        convention: Convention,
    ) -> Result<Moves> {
        let mut moves = Vec::new();
        if let Self::Board(board) = self
            && !board.is_empty()
        {
            let edible = convention != Convention::Poison;
            let mut found = |action, leaves: &[u32]| {
                let leaves = Self::Board(Position::from_sorted(leaves));
                moves.push((PartMove::Board(action), vec![leaves]));
            };
            if edible && wanted == 0 {
                found(Move::Bite(Bite::new(1, 1)), &[]);
            }
            let table = tables.table_for(board, Kind::Grundy)?;
            tables.for_each_stored(table, board, |action, leaves, value| {
                if value == i64::from(wanted) - i64::from(edible) {
                    found(action, leaves);
                }
            })?;
        }
        moves.sort_unstable_by_key(|&(action, _)| action);
        Ok(moves)
    }

    /// The moves that turn heap number `index` of [`Part::heaps`] into one of size `wanted`, in a
    /// part that needs no table. A board has none.
    pub(super) fn moves_to(&self, index: usize, wanted: u32) -> Moves {
        let mut moves = Vec::new();
        match *self {
            Self::Nim(heap) if wanted < heap => {
                moves.push((PartMove::Take(heap - wanted), vec![Self::Nim(wanted)]));
            }
            // Coins on one square have the same moves.
            Self::Nimble(ref coins)
                if wanted < coins[index] && !coins[..index].contains(&coins[index]) =>
            {
                let mut left = coins.clone();
                left[index] = wanted;
                moves.push((
                    PartMove::Slide { from: coins[index], to: wanted },
                    vec![Self::Nimble(left)],
                ));
            }
            Self::Subtract { most, heap } if wanted <= most.min(heap) => {
                let take = most.checked_add(1).map_or(heap - wanted, |m| (heap - wanted) % m);
                moves
                    .push((PartMove::Take(take), vec![Self::Subtract { most, heap: heap - take }]));
            }
            Self::Kayles(pins) => {
                for (before, after) in kayles::splits(pins) {
                    if kayles::value(before) ^ kayles::value(after) == wanted {
                        let action =
                            PartMove::Knock { pin: before + 1, count: pins - before - after };
                        let rows = if before.min(after) == 0 {
                            vec![before + after]
                        } else {
                            vec![before, after]
                        };
                        moves.push((action, rows.into_iter().map(Self::Kayles).collect()));
                    }
                }
            }
            _ => {}
        }
        moves.sort_unstable_by_key(|&(action, _)| action);
        moves
    }
}

impl FromStr for Part {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |why: &str| Error::argument(format!("bad part {}: {why}", quoted(text)));
        let number = |word: &str| {
            let why = || format!("{} is no whole number below 2^32", quoted(word));
            word.trim().parse::<u32>().map_err(|_| refuse(&why()))
        };
        let Some((name, rest)) = text.split_once(':') else { return text.parse().map(Self::Board) };
        match name.trim().to_ascii_lowercase().as_str() {
            "cols" | "counts" => text.parse().map(Self::Board),
            "nim" => number(rest).map(Self::Nim),
            "kayles" => number(rest).map(Self::Kayles),
            "nimble" => {
                let cells = cells_of(unwrap(rest)).map_err(refuse)?;
                let coins = cells
                    .flat_map(|cell| cell.split(' ').filter(|w| !w.is_empty() || cell.is_empty()));
                coins.map(number).collect::<Result<_>>().map(Self::Nimble)
            }
            "subtract" => {
                let (most, heap) =
                    rest.split_once(':').ok_or_else(|| refuse("write subtract:MOST:HEAP"))?;
                match (number(most)?, number(heap)?) {
                    (0, _) => Err(refuse("a move must be able to take at least 1")),
                    (most, heap) => Ok(Self::Subtract { most, heap }),
                }
            }
            _ => Err(refuse("choose a board, nim:N, nimble:A,B,…, subtract:MOST:HEAP or kayles:N")),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Board(board) => board.fmt(f),
            Self::Nim(heap) => write!(f, "nim:{heap}"),
            Self::Nimble(coins) => {
                let coins: Vec<String> = coins.iter().map(u32::to_string).collect();
                write!(f, "nimble:{}", coins.join(","))
            }
            Self::Subtract { most, heap } => write!(f, "subtract:{most}:{heap}"),
            Self::Kayles(pins) => write!(f, "kayles:{pins}"),
        }
    }
}

impl fmt::Display for PartMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Board(action) => action.fmt(f),
            Self::Take(count) => write!(f, "take {count}"),
            Self::Slide { from, to } => write!(f, "move a coin from {from} to {to}"),
            Self::Knock { pin, count: 1 } => write!(f, "knock down pin {pin}"),
            Self::Knock { pin, .. } => write!(f, "knock down pins {pin} and {}", pin + 1),
        }
    }
}
