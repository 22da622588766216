//! Finding or solving the tables for all of a family, before any member is reported.

use std::borrow::Cow;

use chomptb_reader::{Kind, MAX_SIDE, Position, Rules, Tablebase};

use super::pattern::Run;
use super::{Family, Question, position};
use crate::answer::{Solver, outline};
use crate::error::{Error, Result};
use chomptb_engine::Monitor;

/// Where the members' values come from.
pub(super) struct Coverage<'a> {
    /// The number of choices of the variables that give a position.
    pub members: u64,
    pub has_grundy: bool,
    /// Tables that cover every member, unless each is left to the solver in its turn.
    whole: Option<Cow<'a, Tablebase>>,
    /// The kinds that the solver is then asked for.
    kinds: Vec<Kind>,
    solver: &'a Solver,
}

impl<'a> Coverage<'a> {
    /// `needed` is the kind that each member must have.
    pub fn new(
        family: &Family,
        solver: &'a Solver,
        question: Question,
        needed: Kind,
        monitor: &Monitor,
    ) -> Result<Self> {
        let tables = solver.tables();
        let members = Members { family, rules: tables.rules(), monitor };
        let survey = members.survey()?;
        let is_stored = |kind: Kind| -> Result<bool> {
            let has = |position: &Position| tables.table_for(position, kind).is_ok();
            Ok(has(&survey.outline) || !members.any(|runs| Ok(!has(&position(runs)?)))?)
        };
        let mut coverage = Self {
            members: survey.members,
            has_grundy: is_stored(Kind::Grundy)?,
            whole: Some(Cow::Borrowed(tables)),
            kinds: Vec::new(),
            solver,
        };
        if solver.options().is_none() {
            if !is_stored(needed)? {
                tables.table_for(&survey.outline, needed)?;
            }
            return Ok(coverage);
        }

        // A verdict or a law needs only outcomes. A listing also gets the kinds that are quick.
        let is_listing =
            question.expect.is_none() && !(question.first.is_some() && question.repeats);
        let kinds_for = |position: &Position| {
            let mut kinds = if is_listing { solver.wanted(position, &[]) } else { Vec::new() };
            if kinds.is_empty() || solver.cost(position, &kinds).is_err() {
                kinds = vec![tables.rules().kinds()[0]];
            }
            kinds.push(needed);
            kinds
        };
        coverage.kinds = kinds_for(&survey.outline);
        coverage.whole = None;
        // A search for first members may end far short of the outline.
        if question.first.is_none() {
            solver.cost(&survey.most_cells, &[needed])?;
            match members.hardest_if_apart(solver, &survey.outline, &coverage.kinds, needed)? {
                None => coverage.whole = Some(solver.cover(&survey.outline, &coverage.kinds)?),
                Some(hardest) => {
                    coverage.kinds = kinds_for(&hardest);
                    solver.cost(&hardest, &coverage.kinds)?;
                }
            }
        }
        coverage.has_grundy |= coverage.kinds.contains(&Kind::Grundy);
        Ok(coverage)
    }

    /// Tables that cover a member.
    pub fn tables(&self, member: &Position) -> Result<Cow<'_, Tablebase>> {
        match &self.whole {
            Some(tables) => Ok(Cow::Borrowed(tables)),
            None => self.solver.cover(member, &self.kinds),
        }
    }
}

/// What one look at every member's runs shows.
struct Survey {
    members: u64,
    /// The least diagram that holds each member, either way up if the rules allow.
    outline: Position,
    most_cells: Position,
}

/// The members of a family that are positions under some rules.
struct Members<'a> {
    family: &'a Family,
    rules: &'a Rules,
    monitor: &'a Monitor<'a>,
}

impl Members<'_> {
    /// Whether some member passes a test. It stops at the first that does.
    fn any(&self, mut test: impl FnMut(&[Run]) -> Result<bool>) -> Result<bool> {
        let last = self.family.variables.len() - 1;
        let mut runs = Vec::new();
        self.monitor.start(self.family.choices);
        let mut done = 0u64;
        // An error of `None` ends the search at a member that passes.
        let searched = self.family.for_each_range(last, &mut Vec::new(), &mut |values, range| {
            for value in range {
                self.monitor.check().map_err(Error::from)?;
                done += 1;
                if done.is_multiple_of(256) {
                    self.monitor.reach(done);
                }
                values.truncate(last);
                values.push(value);
                let is_member =
                    self.family.member(values, self.rules, &mut runs).map_err(Error::from)?;
                if is_member && test(&runs)? {
                    return Err(None);
                }
            }
            Ok(())
        });
        match searched {
            Ok(()) => Ok(false),
            Err(None) => Ok(true),
            Err(Some(error)) => Err(error),
        }
    }

    /// It never spells out a member's rows, as there can be 100,000 of them.
    fn survey(&self) -> Result<Survey> {
        let is_symmetric = self.rules.is_symmetric();
        let mut members = 0;
        // For each row from 0: the longest that it is where a run ends in it.
        let mut outline: Vec<u32> = Vec::new();
        let mut most_cells = (0, Vec::new());
        self.any(|runs| {
            let width = runs[0].0;
            let height: i64 = runs.iter().map(|&(_, times)| times).sum();
            if width.max(height) > MAX_SIDE.into() {
                position(runs)?;
            }
            members += 1;
            let mut end = 0;
            for &(len, times) in runs {
                end += times;
                let (row, len) =
                    if is_symmetric && height > width { (len, end) } else { (end, len) };
                outline.resize(outline.len().max(row as usize), 0);
                outline[row as usize - 1] = outline[row as usize - 1].max(len as u32);
            }
            let cells: i64 = runs.iter().map(|&(len, times)| len * times).sum();
            if cells > most_cells.0 {
                most_cells.0 = cells;
                runs.clone_into(&mut most_cells.1);
            }
            Ok(false)
        })?;
        if members == 0 {
            let reason = "no member is a position: rows must not grow downwards";
            return Err(chomptb_reader::Error::argument(reason).into());
        }
        for row in (1..outline.len()).rev() {
            outline[row - 1] = outline[row - 1].max(outline[row]);
        }
        Ok(Survey {
            members,
            outline: Position::new(outline)?,
            most_cells: position(&most_cells.1)?,
        })
    }

    /// The member that takes most work, unless solving the whole outline is cheaper than solving
    /// each in turn.
    fn hardest_if_apart(
        &self,
        solver: &Solver,
        outline: &Position,
        kinds: &[Kind],
        needed: Kind,
    ) -> Result<Option<Position>> {
        if solver.is_stored(outline, kinds) {
            return Ok(None);
        }
        let together = solver.cost(outline, kinds).ok().map(|_| outline::work(outline));
        let mut apart = 0u64;
        let mut hardest = (0u64, Position::default());
        let is_together_cheaper = self.any(|runs| {
            let position = position(runs)?;
            let work =
                if solver.is_stored(&position, kinds) { 1 } else { outline::work(&position) };
            apart = apart.saturating_add(work);
            // Trying a member each time that they double finds a hopeless one early.
            if work.ilog2() > hardest.0.max(1).ilog2() {
                solver.cost(&position, &[needed])?;
            }
            if work > hardest.0 {
                hardest = (work, position);
            }
            Ok(together.is_some_and(|together| apart >= together))
        })?;
        Ok((!is_together_cheaper).then_some(hardest.1))
    }
}
