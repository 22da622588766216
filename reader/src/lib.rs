#![doc = include_str!("../README.md")]

mod domain;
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

pub use domain::Domain;
pub use error::{Error, ErrorKind, Result};
pub use format::{Codec, TableInfo};
pub use position::{Bite, Position};
pub use rank::{BoxSize, Rank};
pub use rules::{Move, Rules, Weights};
pub use table::Table;
pub use tablebase::{Follower, Tablebase};
pub use value::{Grundy, Kind, Length, Outcome, Score, Value, Values};

/// The layer below lookups, for programs that write tables or read them in bulk.
pub mod raw {
    pub use crate::domain::containing_by_cells;
    pub use crate::index::{Index, Location, Orientation, Part};
    pub use crate::table::Pages;
    pub use crate::walk::{Cursor, Limits, Mark, Scan, View, Want};
}

/// What the other chomptb crates need. It is outside the compatibility promise, as is every other
/// item that these docs hide.
#[doc(hidden)]
pub mod internal {
    pub use crate::format::codec::{PageDecoder, PageEncoder, page_bits, value_bytes};
    pub use crate::format::{CHUNK, FILLER, Header, chunk_checksum};
    pub use crate::index::{CellRanker, MAX_CELLS, Ranker, next_diagram};
    pub use crate::position::{MAX_SIDE, MAX_TEXT, starts_like_position, without_comment};
    pub use crate::rules::Game;
    pub use crate::table::prefetch;
    #[cfg(feature = "mmap")]
    pub use crate::tablebase::table_files;
    pub use crate::value::MAX_VALUE_CELLS;
}
