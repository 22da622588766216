//! What to solve.

use chomptb_reader::raw::{CellRanker, Ranker};
use chomptb_reader::{Capabilities, Domain, Error, Kind, Result, Rules};

use crate::values::{Kernel, Rule};

/// The values of one kind, under some rules, for all the diagrams that a ranker numbers.
///
/// Callers give a [`Space`]. Inside the engine, each method's job has the one ranker that it can
/// use.
pub struct Job<'a, R = Space> {
    pub rules: &'a Rules,
    pub kind: Kind,
    pub ranker: &'a R,
}

/// A set of diagrams that no move leaves, with their numbering.
pub enum Space {
    /// The diagrams inside a box, or inside any one diagram.
    Outline(Ranker),
    /// The diagrams of at most so many cells.
    Cells(CellRanker),
}

impl Space {
    /// The diagrams of a domain. Those of half a box are numbered as the whole box's are.
    pub fn of(domain: &Domain) -> Result<Self> {
        let Some(outline) = domain.outline() else {
            return Ok(Self::Cells(CellRanker::new(domain.cells() as u32)?));
        };
        let too_large = || Error::argument(format!("cannot solve {domain}"));
        Ranker::inside(&outline).map(Self::Outline).ok_or_else(too_large)
    }

    /// The number of diagrams, the empty one included.
    pub fn count(&self) -> u64 {
        match self {
            Self::Outline(ranker) => ranker.count(),
            Self::Cells(ranker) => ranker.count(),
        }
    }
}

impl<'a, R> Job<'a, R> {
    pub(crate) fn with_ranker<T>(&self, ranker: &'a T) -> Job<'a, T> {
        Job { rules: self.rules, kind: self.kind, ranker }
    }

    pub(crate) fn rule(&self) -> Rule {
        Rule::of(self.kind)
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        self.rules.with_game(|game| game.capabilities())
    }

    /// The kind's fast kernel if the game is standard Chomp, which every method can solve.
    pub(crate) fn standard_kernel(&self) -> Option<Kernel> {
        self.rule().kernel.filter(|_| *self.rules == Rules::Standard)
    }
}

impl Job<'_, Ranker> {
    pub(crate) fn rows(&self) -> usize {
        self.ranker.rows()
    }

    pub(crate) fn cols(&self) -> usize {
        self.ranker.cap(self.rows())
    }

    pub(crate) fn cells(&self) -> usize {
        (1..=self.rows()).map(|k| self.ranker.cap(k)).sum()
    }

    pub(crate) fn is_box(&self) -> bool {
        self.ranker.cap(1) == self.cols()
    }

    /// The outline's shorter side over its longer.
    pub(crate) fn aspect(&self) -> f64 {
        self.rows().min(self.cols()) as f64 / self.rows().max(self.cols()) as f64
    }
}
