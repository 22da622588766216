#![doc = include_str!("../README.md")]

#[cfg(test)]
mod cases;
mod error;
mod format;
mod index;
mod position;
mod rank;
mod rules;
pub mod sum;
mod table;
mod tablebase;
pub mod text;
mod value;
pub mod walk;

pub use error::{Error, ErrorKind, Result};
pub use format::{Codec, TableInfo};
pub use index::Domain;
pub use position::{Bite, MAX_SIDE, Position};
pub use rank::{BoxSize, Rank};
pub use rules::{Capabilities, Game, Move, Rules, Weights};
pub use table::Table;
pub use tablebase::{Catalog, Follower, Tablebase};
pub use value::{Grundy, Kind, Length, MAX_VALUE_CELLS, Outcome, Score, Value, Values};

/// The layout of a table's file, for programs that write tables or read them in bulk.
///
/// It takes bare rows and places, and checks less than the types at the crate's root do. It
/// follows the file format, so it may change when a release adds to that.
///
/// | To | Use |
/// |---|---|
/// | Find a diagram's place | [`Index`](raw::Index); or [`Ranker`](raw::Ranker) and [`CellRanker`](raw::CellRanker) alone |
/// | Read a file's numbers by place | [`Pages`](raw::Pages) |
/// | Write a file | [`Header`](raw::Header), which also codes pages, and [`chunk_checksum`](raw::chunk_checksum) |
pub mod raw {
    pub use crate::format::{CHUNK, FILLER, Header, chunk_checksum};
    pub use crate::index::{CellRanker, Index, Location, Part, Ranker, next_diagram};
    pub use crate::table::{Pages, prefetch};
}
