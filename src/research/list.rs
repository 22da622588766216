//! The positions of a box, or of `cells:N`, that have some value and pass some filters.

use chomptb_reader::Position;
use chomptb_reader::raw::{Cursor, Limits, View, Want};

use super::Advance;

/// What a listed position must satisfy.
#[derive(Clone, Default)]
pub(crate) struct Filter {
    pub cells: Option<u64>,
    /// The rows below the first two.
    pub tail: Option<Position>,
    pub self_conjugate: bool,
    /// Rows, from 0, that are all equally long.
    pub equal: Vec<usize>,
}

impl Filter {
    /// The part of the filter that a walk applies itself, by jumping over what fails.
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.cells = self.cells.map(|cells| cells..=cells);
        if let Some(tail) = &self.tail {
            limits.least = [&[tail.width(); 2], tail.rows()].concat();
            limits.most = Some([&[u32::MAX; 2], tail.rows()].concat());
        }
        limits
    }

    /// Whether rows that end in no zero pass the whole filter.
    pub fn holds(&self, rows: &[u32]) -> bool {
        self.cells.is_none_or(|cells| cells == rows.iter().map(|&len| u64::from(len)).sum::<u64>())
            && self.tail.as_ref().is_none_or(|tail| rows.iter().skip(2).eq(tail.rows()))
            && self.passes(rows)
    }

    /// Whether rows that are within the limits pass the rest of the filter.
    #[inline]
    pub fn passes(&self, rows: &[u32]) -> bool {
        let len = |row: usize| rows.get(row).copied().unwrap_or(0);
        let column = |col: usize| rows.partition_point(|&len| len as usize > col) as u32;
        self.equal.windows(2).all(|pair| len(pair[0]) == len(pair[1]))
            && (!self.self_conjugate || (0..rows.len()).all(|row| rows[row] == column(row)))
    }
}

/// Visits the rows of each position that is wanted and passes, in the order of the region.
pub(crate) fn for_each<E: From<chomptb_reader::Error>>(
    view: &View,
    want: Want,
    filter: &Filter,
    advance: Advance,
    mut visit: impl FnMut(&[u32]) -> Result<(), E>,
) -> Result<(), E> {
    let (cursor, own) = (Cursor::new(view, want, &filter.limits()), filter.clone());
    let (mut cursor, mut count) = (cursor.needing_only(move |rows| own.passes(rows)), 0u64);
    while cursor.advance()? {
        let rows = cursor.rows();
        if filter.passes(rows) {
            visit(rows)?;
        }
        count += 1;
        if count.is_multiple_of(1 << 16) {
            let (done, total) = cursor.progress();
            advance(done, total);
        }
    }
    Ok(())
}
