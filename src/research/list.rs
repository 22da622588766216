//! The positions of a box that have some value and pass some filters.

use chomptb_reader::Position;

use super::Advance;
use crate::cursor::{Cursor, View, Want};

/// What a listed position must satisfy.
#[derive(Default)]
pub(crate) struct Filter {
    pub cells: Option<u64>,
    /// The rows below the first two.
    pub tail: Option<Position>,
    pub self_conjugate: bool,
    /// Rows, from 0, that are all equally long.
    pub equal: Vec<usize>,
}

impl Filter {
    fn passes(&self, rows: &[u32]) -> bool {
        let len = |row: usize| rows.get(row).copied().unwrap_or(0);
        let column = |col: usize| rows.partition_point(|&len| len as usize > col) as u32;
        let has_tail =
            |tail: &Position| rows.iter().skip(2).take_while(|&&len| len > 0).eq(tail.rows());
        self.cells.is_none_or(|cells| cells == rows.iter().map(|&len| u64::from(len)).sum::<u64>())
            && self.tail.as_ref().is_none_or(has_tail)
            && self.equal.windows(2).all(|pair| len(pair[0]) == len(pair[1]))
            && (!self.self_conjugate || (0..rows.len()).all(|row| rows[row] == column(row)))
    }

    /// The first diagram after these rows, which fail, that could pass; `None` if the next might.
    fn skip_to(&self, rows: &[u32]) -> Option<Vec<u32>> {
        let mut total = 0;
        let too_many = |&len: &u32| {
            total += u64::from(len);
            self.cells.is_some_and(|cells| total > cells)
        };
        // Once some first rows have too many cells, so has a longer last one of them.
        let mut keep = rows.iter().position(too_many);
        if let Some(tail) = self.tail.as_ref().filter(|tail| rows.len() >= 2 + tail.rows().len()) {
            if rows[2..] < *tail.rows() && tail.width() <= rows[1] {
                return Some([&rows[..2], tail.rows()].concat());
            }
            keep = keep.or(Some(2));
        }
        let mut next = rows[..keep?].to_vec();
        if next.is_empty() {
            return Some(vec![u32::MAX]);
        }
        chomptb_reader::internal::next_diagram(&mut next);
        Some(next)
    }
}

/// Visits the rows of each position that is wanted and passes, in rank order.
pub(crate) fn for_each<E: From<chomptb_reader::Error>>(
    view: View,
    want: Want,
    filter: &Filter,
    advance: Advance,
    mut visit: impl FnMut(&[u32]) -> Result<(), E>,
) -> Result<(), E> {
    let (mut cursor, end, mut count) = (Cursor::new(view, want), view.end(), 0u64);
    while let Some(rank) = cursor.advance()? {
        if filter.passes(cursor.rows()) {
            visit(cursor.rows())?;
        } else if let Some(next) = filter.skip_to(cursor.rows()) {
            cursor.seek(if next[0] > view.size.cols() {
                end
            } else {
                view.table.index().ranker().expect("a box").rank(next)
            });
        }
        count += 1;
        if count.is_multiple_of(1 << 16) {
            advance(rank, end);
        }
    }
    Ok(())
}
