//! The record of a sum.

use chomptb_reader::sum::{PartMove, Sum, WinningMove};
use serde::{Serialize, Serializer};

use super::moves::type_row_and_col;

/// The value of a sum and its winning moves.
#[derive(Serialize)]
pub struct SumRecord<'a> {
    /// `P` or `N`.
    pub outcome: String,
    /// `None` under misère play.
    pub grundy: Option<u32>,
    /// Each move is found as it is written, since there may be millions.
    #[serde(rename = "winning_moves", serialize_with = "winning_moves")]
    sum: &'a Sum,
}

impl<'a> SumRecord<'a> {
    /// The record of a solved sum.
    pub fn new(sum: &'a Sum) -> Self {
        Self { outcome: sum.outcome().to_string(), grundy: sum.grundy().map(|it| it.0), sum }
    }

    pub(crate) fn winning_moves(&self) -> impl Iterator<Item = PartMoveRecord> + 'a {
        self.sum.winning_moves().map(PartMoveRecord::from)
    }
}

fn winning_moves<S: Serializer>(sum: &Sum, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(SumRecord::new(sum).winning_moves())
}

#[derive(Serialize)]
pub(crate) struct PartMoveRecord {
    /// The part that it is in, counted from 1.
    pub part: usize,
    /// The move in words.
    pub r#move: String,
    #[serde(flatten)]
    numbers: Option<MoveNumbers>,
    pub leaves: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum MoveNumbers {
    Board { row: Option<u32>, col: Option<u32> },
    Take { take: u32 },
    Slide { from: u32, to: u32 },
    Knock { pin: u32, count: u32 },
}

impl From<WinningMove> for PartMoveRecord {
    fn from(winning: WinningMove) -> Self {
        let numbers = match winning.action {
            PartMove::Board(action) => {
                let (_, row, col) = type_row_and_col(action);
                Some(MoveNumbers::Board { row, col })
            }
            PartMove::Take(take) => Some(MoveNumbers::Take { take }),
            PartMove::Slide { from, to } => Some(MoveNumbers::Slide { from, to }),
            PartMove::Knock { pin, count } => Some(MoveNumbers::Knock { pin, count }),
            _ => None,
        };
        let leaves = winning.leaves.iter().map(ToString::to_string).collect();
        Self { part: winning.part + 1, r#move: winning.action.to_string(), numbers, leaves }
    }
}
