//! One request's use of the games, and the count of what it costs.
//!
//! Costs are in **lookups**, and are counted before the work is done.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};

use chomptb_reader::{Codec, Position, Rules, Tablebase};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};

use super::{Games, Problem, Request};
use crate::answer::{Cost, SolveOptions, Solver};

/// The most lookups of one request.
const MAX_LOOKUPS: u64 = 10_000_000;
/// The most rows that the listed moves of one position may leave, which are all held at once.
const MAX_LISTED_ROWS: u64 = 4_000_000;
/// Going through this many rows, to rank or to write them, takes about as long as a lookup.
const ROWS_A_LOOKUP: u64 = 32;
/// A lookup that decompresses a page takes as long as this many others.
const ZSTD_LOOKUP: u64 = 20;
/// The effort of work that takes about a millisecond.
pub(super) const MILLISECOND: u64 = 5_000;
/// The effort that is counted for planning how to solve a position. It is too much for the light
/// lanes, as planning can take far longer than a lookup.
const PLANNING: u64 = 50 * MILLISECOND;

/// How much one attempt at a request may do.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the server has lanes"))]
pub(in crate::serve) enum Allowance {
    /// The effort of this many plain lookups, and no solving.
    Effort(u64),
    /// Any effort, and solving what no table covers.
    Solving,
    /// Also solving the kinds of value that a table lacks. It is for a caller who has the machine
    /// to themselves, as in a browser.
    Any,
}

/// What is wanted of a position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ask {
    /// Its values and winning moves.
    Winning,
    /// Its best move.
    Best,
    /// Every move, with its values.
    Moves,
}

pub(super) struct Call<'a> {
    pub games: &'a Games,
    pub request: &'a Request<'a>,
    /// The tables as they were when the request began.
    pub all: Arc<[Tablebase]>,
    allowance: Allowance,
    stop: Option<&'a Arc<AtomicBool>>,
    /// What counts towards the limit. It depends on the request, and hardly on the tables.
    lookups: Cell<u64>,
    /// What counts towards the allowance. It follows the time more closely.
    effort: Cell<u64>,
}

impl<'a> Call<'a> {
    pub fn new(
        games: &'a Games,
        request: &'a Request<'a>,
        allowance: Allowance,
        stop: Option<&'a Arc<AtomicBool>>,
    ) -> Self {
        let all = games.all.read().unwrap_or_else(PoisonError::into_inner).clone();
        Self { games, request, all, allowance, stop, lookups: 0.into(), effort: 0.into() }
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let pairs = form_urlencoded::parse(self.request.query.as_bytes());
        serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs))
            .map_err(|error| Problem::new(400, format!("bad query: {error}")))
    }

    /// The solver for some rules. A client names weights by their hash, and never by a file.
    pub fn solver(&self, rules: Option<&str>) -> Result<Solver, Problem> {
        let name = rules.unwrap_or("standard");
        let solving = self.games.solving.as_ref();
        let tables = if name.starts_with("weighted:") {
            self.all.iter().find(|tables| tables.rules().to_string() == name).cloned()
        } else {
            let rules = rules.map_or(Ok(Rules::Standard), str::parse)?;
            let stored = self.all.iter().find(|tables| *tables.rules() == rules).cloned();
            stored.or_else(|| solving.map(|_| Tablebase::new(rules)))
        };
        let tables = tables.ok_or_else(|| {
            let advice = "/v1/tables lists those that there are";
            Problem::new(404, format!("no table is for {name:.80} rules; {advice}"))
        })?;
        Ok(match solving {
            Some(options) => {
                let mut options = SolveOptions { stop: self.stop.cloned(), ..options.clone() };
                options.kinds.retain(|kind| tables.rules().kinds().contains(kind));
                self.games.solutions.beside(tables, options)
            }
            None => Solver::without_solving(tables),
        })
    }

    /// Counts what is asked of a position, and gives tables that answer it.
    pub fn cover<'s>(
        &self,
        solver: &'s Solver,
        position: &Position,
        ask: Ask,
    ) -> Result<Cow<'s, Tablebase>, Problem> {
        // Parsing the position took time for each row, even if nothing covers it.
        self.exert(position.height().into())?;
        if self.is_covered(solver, position) {
            self.count(solver.tables(), position, ask)?;
            return Ok(Cow::Borrowed(solver.tables()));
        }
        let costs = self.plan(solver, position)?;
        self.count(solver.tables(), position, ask)?;
        if !costs.is_empty() {
            self.allow_solving()?;
        }
        Ok(solver.cover(position, &[])?)
    }

    /// Whether the stored tables alone are to answer for the position.
    pub fn is_covered(&self, solver: &Solver, position: &Position) -> bool {
        let main_kind = &solver.tables().rules().kinds()[..1];
        solver.is_stored(position, if self.allowance == Allowance::Any { &[] } else { main_kind })
    }

    /// What must be solved for a position that is not covered: nothing, if an earlier request
    /// solved it. It fails if the position cannot be answered.
    pub fn plan(&self, solver: &Solver, position: &Position) -> Result<Vec<Cost>, Problem> {
        if solver.options().is_some() {
            self.exert(PLANNING)?;
        }
        Ok(solver.cost(position, &[])?)
    }

    /// Fails if the server solves, but this attempt may not.
    pub fn allow_solving(&self) -> Result<(), Problem> {
        match self.allowance {
            Allowance::Effort(_) if self.games.solving.is_some() => Err(Problem::PastAllowance),
            _ => Ok(()),
        }
    }

    /// Counts what is asked of a position, unless that passes a limit.
    pub fn count(&self, tables: &Tablebase, position: &Position, ask: Ask) -> Result<(), Problem> {
        let rules = tables.rules();
        let height = u64::from(position.height());
        let moves = most_moves(rules, position);
        // Under these rules every move may be a best one. Under the others, a row has at most one.
        let lists = match ask {
            Ask::Winning => matches!(rules, Rules::Weighted(_) | Rules::Bounded(_)),
            Ask::Best => false,
            Ask::Moves => true,
        };
        if lists {
            check_listed(moves.saturating_mul(height))?;
        }
        let table = tables.table_for(position, rules.kinds()[0]).ok();
        // A bite of standard Chomp is one subtraction from a rank. Any other is ranked row by row.
        let subtracts = ask == Ask::Winning
            && *rules == Rules::Standard
            && table.is_none_or(|table| table.index().ranker().is_some());
        let passes = if ask == Ask::Moves { rules.kinds().len() as u64 + 1 } else { 1 };
        let each = passes * if subtracts { 1 } else { 1 + height / ROWS_A_LOOKUP };
        let lookups = moves.saturating_mul(each);
        let total = self.lookups.get().saturating_add(lookups);
        if total > MAX_LOOKUPS {
            let limit = format!("{MAX_LOOKUPS} lookups; ask for fewer or smaller positions");
            return Err(Problem::too_large("the request", limit));
        }
        let is_zstd = |table: &chomptb_reader::Table| table.info().codec == Codec::Zstd;
        let decompresses = match ask {
            Ask::Winning => table.is_some_and(is_zstd),
            Ask::Best | Ask::Moves => tables.added_tables().any(is_zstd),
        };
        self.lookups.set(total);
        self.exert(if decompresses { lookups * ZSTD_LOOKUP } else { lookups })
    }

    /// Counts effort that is about to be made. It fails once nobody waits for the answer.
    pub fn exert(&self, effort: u64) -> Result<(), Problem> {
        self.effort.set(self.effort.get().saturating_add(effort));
        if self.stop.is_some_and(|stop| stop.load(Relaxed)) {
            return Err(crate::Error::Interrupted.into());
        }
        match self.allowance {
            Allowance::Effort(most) if self.effort.get() > most => Err(Problem::PastAllowance),
            _ => Ok(()),
        }
    }
}

/// Refuses a list of moves that leave too many rows in all.
pub(super) fn check_listed(rows: u64) -> Result<(), Problem> {
    if rows <= MAX_LISTED_ROWS {
        return Ok(());
    }
    let limit = format!("{MAX_LISTED_ROWS} rows; a wide position has fewer than a tall one");
    Err(Problem::too_large("what the listed moves leave", limit))
}

/// About as many moves as a position can have.
fn most_moves(rules: &Rules, position: &Position) -> u64 {
    let Rules::Bounded(most) = *rules else { return position.cells() };
    // A bite takes a corner, so it starts within that many rows and columns of one.
    let corners = position.rows().chunk_by(|a, b| a == b).count() as u64;
    position.cells().min(corners.saturating_mul(most.saturating_mul(most)))
}

/// Reads a flag in a query. Clients write it in any letter case, or as a digit.
pub(super) fn flag<'de, D: Deserializer<'de>>(query: D) -> Result<bool, D::Error> {
    match String::deserialize(query)?.to_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(D::Error::custom("write true or false")),
    }
}
