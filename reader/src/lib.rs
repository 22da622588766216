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
mod value;
mod walk;

pub use error::{Error, ErrorKind, Result};
pub use format::{Codec, TableInfo};
pub use index::Domain;
pub use position::{Bite, Position};
pub use rank::{BoxSize, Rank};
pub use rules::{Move, Rules, Weights};
pub use table::Table;
pub use tablebase::{Catalog, Follower, Tablebase};
pub use value::{Grundy, Kind, Length, Outcome, Score, Value, Values};

/// The layer below lookups, for programs that write tables or read them in bulk.
///
/// It takes bare rows and places, and checks less than the types at the crate's root do. It
/// follows the file format, so it may change when a release adds to that.
///
/// | To | Use |
/// |---|---|
/// | Walk the positions of a box | [`View`](raw::View), with a [`Scan`](raw::Scan) or [`Cursor`](raw::Cursor) |
/// | Number diagrams | [`Index`](raw::Index); or [`Ranker`](raw::Ranker) and [`CellRanker`](raw::CellRanker) alone |
/// | Read a file's numbers by place | [`Pages`](raw::Pages) |
/// | Write a file | [`Header`](raw::Header), [`PageEncoder`](raw::PageEncoder) and [`chunk_checksum`](raw::chunk_checksum) |
/// | List moves without allocating | [`Game`](raw::Game) |
pub mod raw {
    pub use crate::format::codec::{PageDecoder, PageEncoder, page_bits, value_bytes};
    pub use crate::format::{CHUNK, FILLER, Header, chunk_checksum};
    pub use crate::index::{CellRanker, Index, Location, Part, Ranker};
    pub use crate::index::{containing_by_cells, next_diagram};
    pub use crate::position::MAX_SIDE;
    pub use crate::rules::{Capabilities, Game, Visit};
    pub use crate::table::{Pages, prefetch};
    pub use crate::tablebase::table_files;
    pub use crate::value::MAX_VALUE_CELLS;
    pub use crate::walk::{Cursor, Limits, Mark, Scan, View, Want};
}
