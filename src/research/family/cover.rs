//! Finding or solving the tables for all of a family, before any member is reported.

use std::borrow::Cow;

use chomptb_reader::{Kind, MAX_SIDE, Position};

use super::pattern::Run;
use super::{Study, position};
use crate::Monitor;
use crate::answer::outline;
use crate::error::Result;
use crate::research::refuse;

impl Study<'_> {
    /// Counts the members and settles where their values come from. Each must have the study's
    /// kind. It says whether each also has a Grundy value.
    pub(super) fn cover(&mut self, monitor: &Monitor) -> Result<bool> {
        let Self { solver, question, kind: needed, .. } = *self;
        let tables = solver.tables();
        let (outline, most_cells) = self.survey(monitor)?;
        let is_stored = |kind: Kind| -> Result<bool> {
            let has = |position: &Position| tables.table_for(position, kind).is_ok();
            Ok(has(&outline) || !self.any_member(monitor, |runs| Ok(!has(&position(runs)?)))?)
        };
        let has_grundy = is_stored(Kind::Grundy)?;
        if solver.options().is_none() {
            if !is_stored(needed)? {
                tables.table_for(&outline, needed)?;
            }
            self.whole = Some(Cow::Borrowed(tables));
            return Ok(has_grundy);
        }

        // A verdict or a law needs only outcomes. A listing also gets the kinds that are quick.
        let is_listing = question.expect.is_none() && !question.is_law();
        let kinds_for = |position: &Position| {
            let mut kinds = if is_listing { solver.wanted(position, &[]) } else { Vec::new() };
            if kinds.is_empty() || solver.cost(position, &kinds).is_err() {
                kinds = vec![tables.rules().kinds()[0]];
            }
            kinds.push(needed);
            kinds
        };
        self.solved_kinds = kinds_for(&outline);
        // A search for first members may end far short of the outline.
        if question.first.is_none() {
            solver.cost(&most_cells, &[needed])?;
            match self.hardest_if_apart(&outline, monitor)? {
                None => self.whole = Some(solver.cover(&outline, &self.solved_kinds)?),
                Some(hardest) => {
                    self.solved_kinds = kinds_for(&hardest);
                    solver.cost(&hardest, &self.solved_kinds)?;
                }
            }
        }
        Ok(has_grundy || self.solved_kinds.contains(&Kind::Grundy))
    }

    /// Whether some member passes a test. It stops at the first that does.
    fn any_member(
        &self,
        monitor: &Monitor,
        mut test: impl FnMut(&[Run]) -> Result<bool>,
    ) -> Result<bool> {
        let family = self.family;
        let mut runs = Vec::new();
        monitor.start(family.choices);
        for (done, choice) in (1u64..).zip(family.choices_of(family.variables.len())) {
            monitor.check()?;
            if done.is_multiple_of(256) {
                monitor.reach(done);
            }
            if family.member(&choice, self.solver.tables().rules(), &mut runs)? && test(&runs)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Counts the members. It gives the least diagram that holds each, either way up if the rules
    /// allow, and the member with most cells. It spells out no other, as each can have 100,000 rows.
    fn survey(&mut self, monitor: &Monitor) -> Result<(Position, Position)> {
        let is_symmetric = self.solver.tables().rules().is_symmetric();
        let mut members = 0;
        // For each row from 0: the longest that it is where a run ends in it.
        let mut outline: Vec<u32> = Vec::new();
        let mut most_cells = (0, Vec::new());
        self.any_member(monitor, |runs| {
            let width = runs[0].0;
            let height: i64 = runs.iter().map(|&(_, times)| times).sum();
            if width.max(height) > MAX_SIDE.into() {
                position(runs)?;
            }
            members += 1;
            let is_turned = is_symmetric && height > width;
            let mut end = 0;
            for &(len, times) in runs {
                end += times;
                let (row, len) = if is_turned { (len, end) } else { (end, len) };
                outline.resize(outline.len().max(row as usize), 0);
                outline[row as usize - 1] = outline[row as usize - 1].max(len as u32);
            }
            let cells: i64 = runs.iter().map(|&(len, times)| len * times).sum();
            if cells > most_cells.0 {
                most_cells = (cells, runs.to_vec());
            }
            Ok(false)
        })?;
        if members == 0 {
            return refuse("no member is a position: rows must not grow downwards");
        }
        self.members = members;
        for row in (1..outline.len()).rev() {
            outline[row - 1] = outline[row - 1].max(outline[row]);
        }
        Ok((Position::new(outline)?, position(&most_cells.1)?))
    }

    /// The member that takes most work, unless solving the whole outline is cheaper than solving
    /// each in turn.
    fn hardest_if_apart(&self, outline: &Position, monitor: &Monitor) -> Result<Option<Position>> {
        let Self { solver, solved_kinds: kinds, .. } = self;
        if solver.is_stored(outline, kinds) {
            return Ok(None);
        }
        let together = solver.cost(outline, kinds).ok().map(|_| outline::work(outline));
        let mut apart = 0u64;
        let mut hardest = (0u64, Position::default());
        let is_together_cheaper = self.any_member(monitor, |runs| {
            let member = position(runs)?;
            let work = if solver.is_stored(&member, kinds) { 1 } else { outline::work(&member) };
            apart = apart.saturating_add(work);
            // Trying a member each time that the work doubles finds a hopeless one early.
            if work.ilog2() > hardest.0.max(1).ilog2() {
                solver.cost(&member, &[self.kind])?;
            }
            if work > hardest.0 {
                hardest = (work, member);
            }
            Ok(together.is_some_and(|together| apart >= together))
        })?;
        Ok((!is_together_cheaper).then_some(hardest.1))
    }
}
