//! Chomp on an irregular board, where a corner of the diagram is absent.

use super::game::{Capabilities, Game, Visit, bites};
use crate::Position;
use crate::position::columns;

pub(super) struct Skew<'a>(pub &'a Position);

impl Game for Skew<'_> {
    fn capabilities(&self) -> Capabilities {
        Capabilities { all_bites: true, ..Capabilities::default() }
    }

    fn moves(&self, rows: &[u32], scratch: &mut Vec<u32>, visit: &mut Visit<'_>) {
        bites(rows, u64::MAX, |row| self.0.rows().get(row).copied().unwrap_or(0), scratch, visit);
    }

    fn is_position(&self, rows: &[u32]) -> bool {
        let absent = self.0.rows();
        absent.len() <= rows.len() && absent.iter().zip(rows).all(|(absent, len)| absent <= len)
    }

    fn least(&self) -> &[u32] {
        self.0.rows()
    }

    fn requirement(&self) -> String {
        format!("under skew:{0} a position must contain {0}", self.0)
    }

    fn is_symmetric(&self) -> bool {
        columns(self.0.rows()).eq(self.0.rows().iter().copied())
    }
}
