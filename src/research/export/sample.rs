//! Choosing different positions at random.

use std::collections::BTreeSet;

use chomptb_reader::raw::{Cursor, Limits, View, Want};
use chomptb_reader::{Error, Kind, Result};
use fastrand::Rng;

use super::position;
use crate::research::{Advance, census};

/// The most positions in a sample.
pub const MAX_SAMPLE: u64 = 10_000_000;

/// Which positions to choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// How many, from 1 to [`MAX_SAMPLE`].
    pub count: u64,
    /// Whether half of them are P.
    pub balanced: bool,
    /// Whether they come in random order, and not the region's. They are the same ones either way.
    pub shuffled: bool,
    /// The seed of the choice and of the order.
    pub seed: u64,
}

impl Sample {
    /// So many positions, in the region's order, with seed 0.
    pub fn new(count: u64) -> Self {
        Self { count, balanced: false, shuffled: false, seed: 0 }
    }

    /// The sample's ranks in the view's region, which has `positions` positions.
    pub(super) fn ranks(self, view: &View, positions: u64, advance: Advance) -> Result<Vec<u64>> {
        if !(1..=MAX_SAMPLE).contains(&self.count) {
            return Err(Error::argument(format!("a sample has from 1 to {MAX_SAMPLE} positions")));
        }
        let mut chooser = Chooser { view, positions, random: Rng::with_seed(self.seed), advance };
        let mut ranks =
            if self.balanced { chooser.balanced(self.count) } else { chooser.any(self.count) }?;
        if self.shuffled {
            chooser.random.shuffle(&mut ranks);
        }
        Ok(ranks)
    }
}

/// Each of its choices is a list of rising ranks.
struct Chooser<'a> {
    view: &'a View,
    positions: u64,
    random: Rng,
    advance: Advance<'a>,
}

impl Chooser<'_> {
    /// Whether every diagram but perhaps the empty one is a position. Under skew rules few may be,
    /// and then they are found by walking, as guessing could take for ever.
    fn is_dense(&self) -> bool {
        self.view.order().places() - self.positions <= 1
    }

    fn any(&mut self, count: u64) -> Result<Vec<u64>> {
        self.require(count, "positions", self.positions)?;
        if !self.is_dense() {
            return self.walk(Want::All, count, self.positions, |_| Ok(true));
        }
        let first = self.view.order().places() - self.positions;
        Ok(self.distinct(count, self.positions).into_iter().map(|index| first + index).collect())
    }

    fn balanced(&mut self, count: u64) -> Result<Vec<u64>> {
        let view = self.view;
        if view.table().info().kind == Kind::Score {
            return Err(Error::argument(
                "weighted rules have no P-positions to balance a sample by",
            ));
        }
        self.require(count, "positions", self.positions)?;
        let p_positions = census::p_positions(view, self.advance)?;
        let (n_count, n_positions) = (count - count / 2, self.positions - p_positions);
        self.require(count / 2, "P-positions", p_positions)?;
        self.require(n_count, "N-positions", n_positions)?;

        let mut ranks =
            BTreeSet::from_iter(self.walk(Want::P, count / 2, p_positions, |_| Ok(true))?);
        let is_n = |rank| Ok(!view.table().outcome(&position(view, rank))?.is_p());
        if !self.is_dense() {
            ranks.extend(self.walk(Want::All, n_count, n_positions, is_n)?);
        }
        while (ranks.len() as u64) < count {
            let rank = self.random.u64(1..view.order().places());
            if is_n(rank)? {
                ranks.insert(rank);
            }
        }
        Ok(ranks.into_iter().collect())
    }

    fn require(&self, wanted: u64, what: &str, held: u64) -> Result<()> {
        let region = self.view.region();
        let short = || {
            Error::argument(format!("the sample needs {wanted} {what}, and {region} has {held}"))
        };
        if wanted > held { Err(short()) } else { Ok(()) }
    }

    /// `count` of the `among` wanted positions whose ranks `keep` accepts.
    fn walk(
        &mut self,
        want: Want,
        count: u64,
        among: u64,
        keep: impl Fn(u64) -> Result<bool>,
    ) -> Result<Vec<u64>> {
        let mut cursor = Cursor::new(self.view, want, &Limits::default());
        let (mut ranks, mut passed) = (Vec::new(), 0);
        for index in self.distinct(count, among) {
            while passed <= index && cursor.advance()? {
                passed += u64::from(want == Want::P || keep(cursor.rank().0)?);
            }
            ranks.push(cursor.rank().0);
            let (done, total) = cursor.progress();
            (self.advance)(done, total);
        }
        Ok(ranks)
    }

    /// `count` different numbers below `end`, by Floyd's method.
    fn distinct(&mut self, count: u64, end: u64) -> BTreeSet<u64> {
        let mut chosen = BTreeSet::new();
        for top in end - count..end {
            if !chosen.insert(self.random.u64(..=top)) {
                chosen.insert(top);
            }
        }
        chosen
    }
}
