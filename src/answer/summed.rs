//! The record of a sum, as types that serialize.

use chomptb_reader::sum::{PartMove, Sum, WinningMove};
use serde::{Serialize, Serializer};

use super::probed::move_fields;

/// The value of a sum and its winning moves, whose parts count from 1. Each move is found as it is
/// written, since there may be millions.
pub fn sum(sum: &Sum) -> impl Serialize {
    let outcome = if sum.outcome().is_p() { 'P' } else { 'N' };
    Summed { outcome, grundy: sum.grundy().map(|grundy| grundy.0), winning_moves: sum }
}

#[derive(Serialize)]
struct Summed<'a> {
    outcome: char,
    grundy: Option<u32>,
    #[serde(serialize_with = "winning_moves")]
    winning_moves: &'a Sum,
}

fn winning_moves<S: Serializer>(sum: &Sum, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(sum.winning_moves().map(MoveInPart::from))
}

#[derive(Serialize)]
struct MoveInPart {
    part: usize,
    #[serde(rename = "move")]
    told: String,
    #[serde(flatten)]
    action: Option<Action>,
    leaves: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Action {
    Board { row: Option<u32>, col: Option<u32> },
    Take { take: u32 },
    Slide { from: u32, to: u32 },
    Knock { pin: u32, count: u32 },
}

impl From<WinningMove> for MoveInPart {
    fn from(winning: WinningMove) -> Self {
        let action = match winning.action {
            PartMove::Board(action) => {
                let (_, row, col) = move_fields(action);
                Some(Action::Board { row, col })
            }
            PartMove::Take(take) => Some(Action::Take { take }),
            PartMove::Slide { from, to } => Some(Action::Slide { from, to }),
            PartMove::Knock { pin, count } => Some(Action::Knock { pin, count }),
            _ => None,
        };
        let leaves = winning.leaves.iter().map(ToString::to_string).collect();
        Self { part: winning.part + 1, told: winning.action.to_string(), action, leaves }
    }
}
