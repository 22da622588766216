//! The numbering of diagrams.

mod cells;
mod ranker;

pub use cells::{CellRanker, MAX_CELLS};
pub use ranker::{Ranker, next_diagram};
