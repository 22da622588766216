//! The numbering of diagrams.

mod ranker;

pub use ranker::{Ranker, next_diagram};
