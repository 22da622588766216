//! Between runs and the pages of a table.

mod frozen;
mod guesses;
mod memory;
mod pages;

pub(crate) use frozen::{cells_p_share, outline_largest_value, outline_p_share};
pub use frozen::{lay_out, p_share};
pub use guesses::{is_quicker_to_copy, largest_value};
pub use memory::MemoryTable;
pub use pages::{Encoded, Totals, encode, encode_few, whole_pages};
