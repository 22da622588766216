//! Choosing different positions at random.

use std::collections::BTreeSet;

use chomptb_reader::Kind;
use chomptb_reader::raw::Index;
use fastrand::Rng;

use crate::Monitor;
use crate::error::Result;
use crate::research::query::{Column, Pass, Selection};
use crate::research::refuse;

/// The most positions in a sample.
pub const MAX_SAMPLE: u64 = 10_000_000;

/// Chooses among the positions of a selection.
pub(super) struct Sampler<'a> {
    pub selection: &'a Selection,
    pub order: &'a Index,
    /// How many positions the selection has.
    pub positions: u64,
    pub random: Rng,
    pub monitor: &'a Monitor<'a>,
}

impl Sampler<'_> {
    /// The ranks of `count` positions, in random order. If `balanced`, half of them are P.
    pub fn choose(mut self, count: u64, balanced: bool) -> Result<Vec<u64>> {
        if count > MAX_SAMPLE {
            return refuse(format!("only {MAX_SAMPLE} positions can be shuffled; take a sample"));
        }
        self.require(count, "positions", self.positions)?;
        let mut ranks = if balanced {
            self.balanced(count)?
        } else if self.can_guess() {
            let first = self.order.places() - self.positions;
            self.distinct(count, self.positions)?.iter().map(|index| first + index).collect()
        } else {
            self.walk(self.selection, count, self.positions)?
        };
        self.random.shuffle(&mut ranks);
        Ok(ranks)
    }

    /// Whether every diagram but perhaps the empty one is selected. If few are, they are found by
    /// walking, as guessing could take for ever.
    fn can_guess(&self) -> bool {
        self.selection.has_only(&[]) && self.order.places() - self.positions <= 1
    }

    fn balanced(&mut self, count: u64) -> Result<Vec<u64>> {
        let p_selection = self.selection.with_outcome(0);
        let p_positions = p_selection.count(self.monitor)?;
        let n_positions = self.positions - p_positions;
        let p_count = count / 2;
        self.require(p_count, "P-positions", p_positions)?;
        self.require(count - p_count, "N-positions", n_positions)?;

        let mut ranks = BTreeSet::from_iter(self.walk(&p_selection, p_count, p_positions)?);
        if !self.can_guess() {
            let n_selection = self.selection.with_outcome(1);
            ranks.extend(self.walk(&n_selection, count - p_count, n_positions)?);
        }
        let mut outcomes = Column::new(self.selection.table(Kind::Outcome)?, Kind::Outcome);
        let mut rows = Vec::new();
        while (ranks.len() as u64) < count {
            self.monitor.check()?;
            let rank = self.random.u64(1..self.order.places());
            self.order.diagram(rank, &mut rows);
            if outcomes.get(&rows)? == 1 {
                ranks.insert(rank);
            }
        }
        Ok(ranks.into_iter().collect())
    }

    fn require(&self, wanted: u64, what: &str, held: u64) -> Result<()> {
        if wanted <= held {
            return Ok(());
        }
        let region = &self.selection.region;
        let kept = if self.selection.has_only(&[]) { "" } else { " that pass the filters" };
        refuse(format!("the sample needs {wanted} {what}, and {region} has {held}{kept}"))
    }

    /// The rising ranks of `count` positions of a selection that has `among`.
    fn walk(&mut self, selection: &Selection, count: u64, among: u64) -> Result<Vec<u64>> {
        let mut indices = self.distinct(count, among)?.into_iter().peekable();
        let mut ranks = Vec::new();
        let mut passed = 0;
        for hits in Pass::new(selection, &[], self.monitor)?.hits() {
            let hits = hits?;
            let end = passed + hits.ranks.len() as u64;
            while let Some(index) = indices.next_if(|&index| index < end) {
                ranks.push(hits.ranks[(index - passed) as usize]);
            }
            passed = end;
        }
        Ok(ranks)
    }

    /// `count` different numbers below `end`, by Floyd's method.
    fn distinct(&mut self, count: u64, end: u64) -> Result<BTreeSet<u64>> {
        let mut chosen = BTreeSet::new();
        for top in end - count..end {
            self.monitor.check()?;
            if !chosen.insert(self.random.u64(..=top)) {
                chosen.insert(top);
            }
        }
        Ok(chosen)
    }
}
