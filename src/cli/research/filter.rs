//! The flags that keep positions by their shape.

use anyhow::Result;
use chomptb_reader::{Domain, Position};

use crate::cli::bad_argument;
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
    pub fn for_region(&self, region: &Domain) -> Result<Filter> {
        Ok(Filter {
            cells: self.cells,
            tail: self.tail.clone(),
            self_conjugate: self.self_conjugate,
            equal: self.equal.iter().map(|&row| row_index(region, row)).collect::<Result<_>>()?,
        })
    }
}

/// A row that the user counts from 1, as an index from 0.
pub(super) fn row_index(region: &Domain, row: u32) -> Result<usize> {
    match (1..=region.extent().0).contains(&row) {
        true => Ok(row as usize - 1),
        false => Err(bad_argument(format!("{region} has no row {row}"))),
    }
}
