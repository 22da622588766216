//! The flags that keep positions by their shape.

use chomptb_reader::Position;

use crate::research::list::Filter;

#[derive(clap::Args)]
pub(super) struct FilterFlags {
    /// Keep those with this many cells
    #[arg(long, value_name = "N")]
    cells: Option<u64>,
    /// Keep those with these rows below the first two; 0 for none
    #[arg(long, value_name = "ROWS")]
    tail: Option<Position>,
    /// Keep those that are their own mirror image
    #[arg(long)]
    self_conjugate: bool,
    /// Keep those in which these rows, such as 1,2, are equally long
    #[arg(long, value_name = "ROWS", value_delimiter = ',')]
    equal: Vec<u32>,
}

impl FilterFlags {
    pub fn filter(&self) -> Filter {
        Filter {
            cells: self.cells,
            tail: self.tail.clone(),
            self_conjugate: self.self_conjugate,
            equal: self.equal.clone(),
        }
    }
}
