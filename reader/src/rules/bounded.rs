//! Chomp with a limit on the size of a bite. With no limit, it is standard Chomp.

use super::game::{Capabilities, Game, Visit, bites};

pub(super) struct Bounded(pub u64);

impl Game for Bounded {
    fn capabilities(&self) -> Capabilities {
        let all_bites = self.0 == u64::MAX;
        Capabilities { all_bites, bite_limit: (!all_bites).then_some(self.0), deletions: false }
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn moves(&self, rows: &[u32], scratch: &mut Vec<u32>, visit: &mut Visit<'_>) {
        bites(rows, self.0, |row| u32::from(row == 0), scratch, visit);
    }
}
