//! Answering from tables first, solving the rest, and keeping what was solved.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use chomptb_reader::raw::Ranker;
use chomptb_reader::sum::{Convention, Part, Sum};
use chomptb_reader::walk::View;
use chomptb_reader::{BoxSize, Domain, ErrorKind, Kind, Position, Rules, Table, Tablebase};

use super::cost::Budget;
use super::outline::{self, MODEST};
use super::run::run;
use super::solutions::{Shared, Turn, check_stop, heap, lock, release_free_memory};
use super::{Cost, SolveOptions};
use crate::error::{Error, Result};
use chomptb_engine::table::MemoryTable;
use chomptb_engine::{Job, Sink, Space};

/// The estimated time that may go to kinds, or to larger outlines, that nobody asked for.
const UNASKED_SECONDS: f64 = 3.0;

/// Tables, with solving behind them for what they do not cover.
///
/// It keeps what it has solved within [`SolveOptions::memory`], and drops what was used longest
/// ago. When positions keep falling just outside, it solves further ahead, so a long run of them
/// costs a few times its largest. Threads may share a solver; they take turns to solve.
///
/// ```
/// use chomptb::answer::{SolveOptions, Solver};
/// use chomptb::reader::{Kind, Outcome, Position, Tablebase};
///
/// let solver = Solver::new(Tablebase::builtin(), SolveOptions::default());
/// for n in 2..200 {
///     let position = Position::new([n + 2, n, 2])?;
///     assert_eq!(solver.cover(&position, &[Kind::Outcome])?.outcome(&position)?, Outcome::P);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Solver {
    tables: Tablebase,
    /// `None` if it only looks up.
    options: Option<SolveOptions>,
    /// The estimated seconds of all that it has solved.
    spent: Mutex<f64>,
    shared: Arc<Shared>,
}

/// The tables that one call has gathered, and the memory of those among them that were solved.
struct Gathered<'a> {
    tables: Cow<'a, Tablebase>,
    bytes: u64,
}

impl Gathered<'_> {
    fn add(&mut self, table: Table) -> Result<()> {
        self.bytes += heap(&table);
        Ok(self.tables.to_mut().add(table)?)
    }

    fn lacks(&self, position: &Position, kind: Kind) -> bool {
        self.tables.table_for(position, kind).is_err()
    }
}

impl Solver {
    /// A solver for the rules of these tables.
    pub fn new(tables: Tablebase, options: SolveOptions) -> Self {
        Self { options: Some(options), ..Self::without_solving(tables) }
    }

    /// One that only looks up, and fails as the tables do where they cover nothing.
    pub fn without_solving(tables: Tablebase) -> Self {
        Self { tables, options: None, spent: Mutex::default(), shared: Arc::default() }
    }

    /// A solver with other tables or options, which shares this one's solutions and takes turns
    /// with it. So each request to a server can have its own time, and all have one memory.
    pub fn beside(&self, tables: Tablebase, options: SolveOptions) -> Self {
        Self { shared: self.shared.clone(), ..Self::new(tables, options) }
    }

    /// The tables that it was given.
    pub fn tables(&self) -> &Tablebase {
        &self.tables
    }

    /// How it solves, unless it only looks up.
    pub fn options(&self) -> Option<&SolveOptions> {
        self.options.as_ref()
    }

    /// Tables that have values of these kinds for the position, and so for all inside it.
    ///
    /// It adds [`SolveOptions::kinds`]. If neither names a kind, it gives the outcome, or the score
    /// under weighted rules; and also the other kinds, if they take a few seconds and fit the options.
    ///
    /// # Errors
    /// Before any work, [`Error::Unsolvable`], or [`Error::Table`] for a position or kind that the
    /// rules do not have. Later, [`Error::Interrupted`].
    pub fn cover(&self, position: &Position, kinds: &[Kind]) -> Result<Cow<'_, Tablebase>> {
        self.cover_all([position], kinds)
    }

    /// [`Solver::cover`] for positions that are needed at once, such as the boards of a sum.
    ///
    /// # Errors
    /// As [`Solver::cover`].
    pub fn cover_all<'p>(
        &self,
        positions: impl IntoIterator<Item = &'p Position>,
        kinds: &[Kind],
    ) -> Result<Cow<'_, Tablebase>> {
        let mut lacking = Vec::new();
        for position in positions {
            if self.must_solve(position, kinds)?.is_some() {
                lacking.push(position);
                let work = outline::work(position);
                for kind in self.candidates(position, kinds) {
                    lock(&self.shared.kept).trend(self.tables.rules(), kind).earn(work);
                }
            }
        }
        let Some(options) = self.options.as_ref().filter(|_| !lacking.is_empty()) else {
            return Ok(Cow::Borrowed(&self.tables));
        };
        // A thread that waits must hold no solution, or the one that is solving could not free it.
        let mut turn = None;
        loop {
            match self.gather(options, &lacking, kinds, turn)? {
                Some(tables) => return Ok(tables),
                None => turn = Some(self.shared.wait_for_turn(options)?),
            }
        }
    }

    /// Finds or solves each position. It gives `None` if it has to solve while another thread is.
    fn gather<'a>(
        &'a self,
        options: &SolveOptions,
        positions: &[&Position],
        kinds: &[Kind],
        mut turn: Option<Turn<'a>>,
    ) -> Result<Option<Cow<'a, Tablebase>>> {
        let mut gathered = self.gathered();
        for position in positions {
            // Planning comes before the wait for a turn, so that refusals come at once.
            let mut costs = self.plan(options, &mut gathered, position, kinds)?;
            if costs.is_empty() {
                continue;
            }
            turn = turn.or_else(|| self.shared.try_turn());
            if turn.is_none() {
                return Ok(None);
            }
            check_stop(options)?;
            // Another thread may have solved some of it since the plan was made.
            let planned: Vec<Kind> = costs.iter().map(|cost| cost.kind).collect();
            let lacking = self.recall(&mut gathered, position, &planned)?;
            costs.retain(|cost| lacking.contains(&cost.kind));
            self.look_ahead(self.budget(options, gathered.bytes), position, &mut costs);
            options.starting.iter().for_each(|callback| callback(&costs));
            for cost in &costs {
                gathered.add(self.solve(options, cost)?)?;
            }
        }
        Ok(Some(gathered.tables))
    }

    /// Tables that have these kinds, and the outcome, for all diagrams of at most so many cells.
    pub(crate) fn cover_cells(&self, cells: u32, kinds: &[Kind]) -> Result<Cow<'_, Tablebase>> {
        let rules = self.tables.rules();
        let mut gathered = self.gathered();
        for kind in self.named(kinds).chain([rules.kinds()[0]]) {
            let Err(error) = View::table_for(&gathered.tables, &Domain::Cells(cells), kind) else {
                continue;
            };
            let can_solve = error.kind() != ErrorKind::BadInput && kind != Kind::Score;
            let options = self.options.as_ref().filter(|_| can_solve).ok_or(error)?;
            let _turn = self.shared.wait_for_turn(options)?;
            let answers = |table: &&Table| {
                let info = table.info();
                let has_all = matches!(info.domain, Domain::Cells(most) if most >= cells);
                has_all && info.kind.answers(kind) && info.rules == *rules
            };
            let kept = lock(&self.shared.kept).tables.iter().find(answers).cloned();
            if let Some(table) = kept {
                gathered.add(table)?;
                continue;
            }
            let cost = self.budget(options, gathered.bytes).by_cells(cells, kind)?;
            options.starting.iter().for_each(|callback| callback(std::slice::from_ref(&cost)));
            gathered.add(self.solve(options, &cost)?)?;
        }
        Ok(gathered.tables)
    }

    /// Solves a sum of games, with the Grundy values of any boards that no table covers.
    ///
    /// # Errors
    /// As [`Sum::new`] and [`Solver::cover`].
    pub fn sum(&self, parts: &[Part], convention: Convention) -> Result<Sum> {
        match Sum::new(&self.tables, parts, convention) {
            // The lack of a table may be blamed on a file that was passed over.
            Err(error) if error.kind() != ErrorKind::BadInput => {}
            answer => return Ok(answer?),
        }
        let boards = parts.iter().filter_map(|part| match part {
            Part::Board(board) if !board.is_empty() => Some(board),
            _ => None,
        });
        Ok(Sum::new(&*self.cover_all(boards, &[Kind::Grundy])?, parts, convention)?)
    }

    /// What [`Solver::cover`] would take: a cost for each kind that it would have to solve.
    ///
    /// # Errors
    /// Those that [`Solver::cover`] gives before any work.
    pub fn cost(&self, position: &Position, kinds: &[Kind]) -> Result<Vec<Cost>> {
        match self.must_solve(position, kinds)? {
            Some(options) => self.plan(options, &mut self.gathered(), position, kinds),
            None => Ok(Vec::new()),
        }
    }

    /// Whether [`Solver::cover`] has nothing to add to the tables that the solver was given.
    pub fn is_stored(&self, position: &Position, kinds: &[Kind]) -> bool {
        matches!(self.must_solve(position, kinds), Ok(None))
    }

    fn gathered(&self) -> Gathered<'_> {
        Gathered { tables: Cow::Borrowed(&self.tables), bytes: 0 }
    }

    /// The kinds that a call and the options name.
    fn named<'a>(&'a self, kinds: &'a [Kind]) -> impl Iterator<Item = Kind> + 'a {
        kinds.iter().chain(self.options.iter().flat_map(|options| &options.kinds)).copied()
    }

    fn names_none(&self, kinds: &[Kind]) -> bool {
        self.named(kinds).next().is_none()
    }

    /// The options, if the stored tables lack a kind that solving might add.
    fn must_solve(&self, position: &Position, kinds: &[Kind]) -> Result<Option<&SolveOptions>> {
        let all = self.tables.rules().kinds();
        let by_default = if self.options.is_some() { all } else { &all[..1] };
        let mut lacking = None;
        for kind in self.named(if self.names_none(kinds) { by_default } else { kinds }) {
            match (self.tables.table_for(position, kind), &self.options) {
                (Ok(_), _) => {}
                (Err(error), Some(options)) if error.kind() != ErrorKind::BadInput => {
                    lacking = Some(options);
                }
                (Err(error), _) => return Err(error.into()),
            }
        }
        Ok(lacking)
    }

    /// The kinds that [`Solver::cover`] would give for a position. If it would fail, they are those
    /// that it must give.
    pub(crate) fn wanted(&self, position: &Position, kinds: &[Kind]) -> Vec<Kind> {
        let mut wanted = self.candidates(position, kinds);
        if self.names_none(kinds) {
            let mut gathered = self.gathered();
            let plan = |options| self.plan(options, &mut gathered, position, kinds).ok();
            let costs = self.options.as_ref().and_then(plan).unwrap_or_default();
            wanted.retain(|&kind| {
                kind == self.tables.rules().kinds()[0]
                    || !gathered.lacks(position, kind)
                    || costs.iter().any(|cost| cost.kind == kind)
            });
        }
        wanted
    }

    /// The kinds to try for. The outcome is last, as it follows from any of the others.
    fn candidates(&self, position: &Position, kinds: &[Kind]) -> Vec<Kind> {
        let mut wanted: Vec<Kind> = self.named(kinds).collect();
        if wanted.is_empty() {
            let all = self.tables.rules().kinds();
            let is_modest = outline::diagrams(position) - 1 <= MODEST;
            wanted.extend(if is_modest { all } else { &all[..1] });
        }
        wanted.sort_unstable_by_key(|&kind| (kind == Kind::Outcome, kind));
        wanted.dedup();
        wanted
    }

    /// Gathers the solutions that are kept, and gives the kinds that are still lacking.
    fn recall(&self, all: &mut Gathered, position: &Position, kinds: &[Kind]) -> Result<Vec<Kind>> {
        let mut lacking = Vec::new();
        for &kind in kinds {
            if all.lacks(position, kind) {
                match lock(&self.shared.kept).find(self.tables.rules(), position, kind) {
                    Some(table) => all.add(table)?,
                    None => lacking.push(kind),
                }
            }
        }
        Ok(lacking)
    }

    fn budget<'a>(&'a self, options: &'a SolveOptions, held: u64) -> Budget<'a> {
        let memory = options.memory.saturating_sub(held);
        let seconds = options.seconds - *lock(&self.spent);
        Budget { options, rules: self.tables.rules(), memory, seconds }
    }

    fn plan(
        &self,
        options: &SolveOptions,
        gathered: &mut Gathered,
        position: &Position,
        kinds: &[Kind],
    ) -> Result<Vec<Cost>> {
        let lacking = self.recall(gathered, position, &self.candidates(position, kinds))?;
        let mut budget = self.budget(options, gathered.bytes);
        let mut unasked_seconds = 0.0;
        let mut costs = Vec::<Cost>::new();
        for kind in lacking {
            if costs.iter().any(|cost| cost.kind.answers(kind)) {
                continue;
            }
            let is_unasked = self.names_none(kinds) && kind != self.tables.rules().kinds()[0];
            let cost = match budget.cheapest(position, kind) {
                Err(Error::Unsolvable { .. }) if is_unasked => continue,
                other => other?,
            };
            if is_unasked {
                if unasked_seconds + cost.seconds > UNASKED_SECONDS {
                    continue;
                }
                unasked_seconds += cost.seconds;
            }
            budget.spend(&cost);
            costs.push(cost);
        }
        Ok(costs)
    }

    /// Swaps costs for those of larger outlines that later positions are likely to fall in.
    fn look_ahead(&self, mut budget: Budget, position: &Position, costs: &mut [Cost]) {
        // A guess must not use up what the positions that do come will need.
        budget.memory /= 2;
        budget.seconds /= 4.0;
        let own = outline::diagrams(position);
        let mut guesses = Vec::new();
        for cost in &*costs {
            let is_dear = cost.kind != Kind::Outcome && own <= MODEST;
            let limit = if is_dear { MODEST } else { MODEST.max(own.saturating_mul(4)) };
            let mut kept = lock(&self.shared.kept);
            let guess = kept.trend(budget.rules, cost.kind).guess(position, budget.rules, limit);
            drop(kept);
            let guess = guess.and_then(|outline| budget.cheapest(&outline, cost.kind).ok());
            let guess =
                guess.filter(|guess| guess.seconds <= UNASKED_SECONDS.max(8.0 * cost.seconds));
            guesses.push(guess.unwrap_or_else(|| cost.clone()));
            budget.spend(&guesses[guesses.len() - 1]);
        }
        if budget.seconds >= 0.0 && Cost::total(&guesses).1 <= budget.options.memory / 2 {
            costs.clone_from_slice(&guesses);
        }
    }

    /// Makes room for a job, and counts its time.
    fn admit(&self, options: &SolveOptions, cost: &Cost) {
        lock(&self.shared.kept).shrink(options.memory.saturating_sub(cost.memory_bytes));
        // Far below the limit, the allocator is left as the program has set it.
        if cost.memory_bytes > options.memory / 16 {
            release_free_memory();
        }
        *lock(&self.spent) += cost.seconds;
    }

    fn solve(&self, options: &SolveOptions, cost: &Cost) -> Result<Table> {
        self.admit(options, cost);
        let open = |job: &Job| Ok(MemoryTable::new(cost.domain.clone(), job)?);
        let table = run(cost, self.tables.rules(), options, open)?.into_table()?;
        lock(&self.shared.kept).tables.push(table.clone());
        Ok(table)
    }

    /// The cost of seeing each outcome of a box of standard Chomp once, unless nothing need be
    /// solved for that.
    pub(crate) fn pass_cost(&self, size: BoxSize) -> Result<Option<Cost>> {
        let Some(options) = self.must_solve(&size.rectangle(), &[Kind::Outcome])? else {
            return Ok(None);
        };
        let kept = lock(&self.shared.kept).find(&Rules::Standard, &size.rectangle(), Kind::Outcome);
        kept.is_none().then(|| self.budget(options, 0).cheapest_pass(size)).transpose()
    }

    /// Streams the box of a [`pass_cost`](Self::pass_cost) through the caller's own sink.
    pub(crate) fn pass<S: Sink + Send>(
        &self,
        cost: &Cost,
        open: impl FnOnce(&Ranker) -> S,
    ) -> Result<S> {
        let options = self.options.as_ref().expect("only a solver that solves gives a cost");
        let _turn = self.shared.wait_for_turn(options)?;
        options.starting.iter().for_each(|callback| callback(std::slice::from_ref(cost)));
        self.admit(options, cost);
        run(cost, &Rules::Standard, options, |job| match job.ranker {
            Space::Outline(ranker) => Ok(open(ranker)),
            Space::Cells(_) => unreachable!("a pass is of a box"),
        })
    }
}
