//! The cheapest way to solve a position, and why there may be none.

use chomptb_reader::{BoxSize, Domain, Kind, MAX_VALUE_CELLS, Position, Rules};

use super::{SolveOptions, outline};
use crate::error::{Error, Excess, Result};
use chomptb_engine::table::{largest_value, p_share};
use chomptb_engine::{Job, Method, Plan, Resources, Space};

/// Below this many diagrams, comparing ways or sharing among threads takes longer than it saves.
const TINY: u64 = 20_000;

/// What solving one kind of value takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cost {
    /// The kind.
    pub kind: Kind,
    /// What is solved: the inside of the position or of its conjugate, or a box around it.
    pub domain: Domain,
    /// The number of diagrams in that.
    pub diagrams: u64,
    /// The most heap while solving, `kept_bytes` included.
    pub memory_bytes: u64,
    /// The heap that the values take afterwards.
    pub kept_bytes: u64,
    /// The time, very roughly.
    pub seconds: f64,
    pub(super) plan: Plan,
    pub(super) threads: usize,
}

impl Cost {
    /// The seconds and the most bytes of solving these in turn, and keeping each.
    pub fn total(costs: &[Self]) -> (f64, u64) {
        let mut kept = 0;
        let mut peak = 0;
        for cost in costs {
            peak = peak.max(kept + cost.memory_bytes);
            kept += cost.kept_bytes;
        }
        (costs.iter().fold(0.0, |sum, cost| sum + cost.seconds), peak)
    }

    /// Whether each layer of the box can be dropped once it is solved.
    pub(crate) fn streams(&self) -> bool {
        self.plan.method == Method::Stream
    }
}

/// A rough time in words.
pub(crate) fn duration(seconds: f64) -> String {
    let units = [("years", 31_557_600.0), ("days", 86_400.0), ("hours", 3_600.0), ("min", 60.0)];
    match units.into_iter().find(|&(_, length)| seconds >= 2.0 * length) {
        Some((unit, length)) => format!("about {:.0} {unit}", seconds / length),
        None if seconds < 1.0 => "under a second".into(),
        None => format!("about {seconds:.0} s"),
    }
}

/// A way of solving, or else the bytes that it would need beyond those that are left.
type Attempt = Result<Cost, u64>;

/// What is left for the next thing to solve.
#[derive(Clone, Copy)]
pub(super) struct Budget<'a> {
    pub options: &'a SolveOptions,
    pub rules: &'a Rules,
    pub memory: u64,
    pub seconds: f64,
}

impl Budget<'_> {
    pub fn spend(&mut self, cost: &Cost) {
        self.memory = self.memory.saturating_sub(cost.kept_bytes);
        self.seconds -= cost.seconds;
    }

    /// The quickest way that fits, of solving an outline and keeping its values.
    pub fn cheapest(&self, outline: &Position, kind: Kind) -> Result<Cost> {
        let diagrams = outline::diagrams(outline);
        let can_count = |cells| cells <= MAX_VALUE_CELLS || !kind.is_count();
        let unsolvable = |excess| Error::Unsolvable { position: outline.clone(), kind, excess };
        if diagrams == u64::MAX {
            return Err(unsolvable(Excess::SubPositions));
        }
        if !can_count(outline.cells()) {
            return Err(unsolvable(Excess::Cells));
        }
        // Weighted rules have an empty position, and a domain must have a cell.
        let size = BoxSize::new(outline.height().max(1), outline.width().max(1)).ok();
        let mut domains = Vec::new();
        if size.is_none_or(|size| size.count() > diagrams && !outline.is_empty()) {
            let wide = outline::around(&Position::default(), outline, self.rules);
            // A vast outline of very many rows takes seconds just to plan.
            let is_slow_to_plan = wide.width() > 2_000 && diagrams > 1 << 36;
            let tries_both = diagrams > TINY && self.rules.is_symmetric() && !is_slow_to_plan;
            let tall = tries_both.then(|| wide.conjugate()).filter(|tall| *tall != wide);
            domains.extend([wide].into_iter().chain(tall).map(Domain::Inside));
        }
        // Only a box can be streamed, which is quicker by up to a hundred times a diagram.
        let may_win = |size: &BoxSize| {
            let streams = *self.rules == Rules::Standard && diagrams > TINY;
            domains.is_empty() || (streams && size.count() / 1000 < diagrams)
        };
        let size = size.filter(|size| may_win(size) && can_count(size.cells()));
        domains.extend(size.map(|size| Domain::Box(self.rules.stored_box(size))));
        let costs = domains.into_iter().map(|domain| self.of(domain, kind, true));
        self.choose(costs.collect::<Result<_>>()?).map_err(unsolvable)
    }

    /// The quickest way that fits, of seeing each outcome of a standard box once.
    pub fn cheapest_pass(&self, size: BoxSize) -> Result<Cost> {
        let domain = || Domain::Box(self.rules.stored_box(size));
        let kind = Kind::Outcome;
        let can_stream = size.rows().min(size.cols()) > 1
            && !matches!(self.options.method, Some(Method::Blocks(_)));
        let mut attempts = vec![self.of(domain(), kind, true)?];
        if can_stream {
            // Of two equally quick, the first is chosen.
            attempts.insert(0, self.of(domain(), kind, false)?);
        }
        let unsolvable = |excess| Error::Unsolvable { position: size.rectangle(), kind, excess };
        self.choose(attempts).map_err(unsolvable)
    }

    /// The cost of all diagrams of at most so many cells, if it fits.
    pub fn by_cells(&self, cells: u32, kind: Kind) -> Result<Cost> {
        self.choose(vec![self.of(Domain::Cells(cells), kind, true)?]).map_err(|excess| {
            Error::NoRoom { reason: format!("cannot solve the {kind} of cells:{cells}: {excess}") }
        })
    }

    /// The quickest of the attempts that fit the memory, if it also fits the time.
    fn choose(&self, attempts: Vec<Attempt>) -> Result<Cost, Excess> {
        let lacking = attempts.iter().filter_map(|attempt| attempt.as_ref().err()).min();
        let allowed = self.options.memory;
        let needed = allowed.saturating_add(*lacking.unwrap_or(&0));
        match attempts.into_iter().flatten().min_by(|a, b| a.seconds.total_cmp(&b.seconds)) {
            Some(best) if best.seconds <= self.seconds => Ok(best),
            Some(best) => {
                Err(Excess::Time { needed: best.seconds, allowed: self.seconds.max(0.0) })
            }
            None => Err(Excess::Memory { needed, allowed }),
        }
    }

    /// The cost of one domain. Unless its values are kept, it is streamed.
    fn of(&self, domain: Domain, kind: Kind, keeps: bool) -> Result<Attempt> {
        let options = self.options;
        let job = Job { rules: self.rules, kind, ranker: &Space::of(&domain)? };
        let diagrams = job.ranker.count();
        let is_tiny = diagrams <= TINY && options.overrides.is_none();
        let threads = options.thread_count().map(|threads| if is_tiny { 1 } else { threads })?;
        let bytes_each = match (keeps, kind == Kind::Outcome) {
            (false, _) => 0.0,
            (true, true) => 1.2 * p_share(&job) + 1e-4,
            (true, false) => ((largest_value(&job) + 2.0).log2() / 8.0 + 0.1).max(0.9),
        };
        // The index has a number for each cell, and so has the engine.
        let index = 8.0 * domain.cells() as f64;
        let kept = bytes_each * diagrams as f64 + index;
        let plan = |memory: f64| {
            let resources = Resources {
                threads,
                processes: 1,
                memory,
                writing: if keeps { 0.8 } else { 0.0 },
                resumable: false,
                method: if keeps { options.method } else { Some(Method::Stream) },
                overrides: options.overrides,
            };
            Plan::new(&job, resources)
        };
        let room = self.memory as f64 - kept - index;
        if room <= 0.0 {
            // Planning takes long for a wide outline, and no plan would make the values fit.
            return Ok(Err(-room as u64));
        }
        // A plan fills what it is given with a cache, so it gets half unless it needs more.
        let plan = Some(plan(room / 2.0))
            .filter(|plan| plan.memory <= room / 2.0)
            .unwrap_or_else(|| plan(room));
        let memory_bytes = (kept + index + plan.memory) as u64;
        if memory_bytes > self.memory {
            return Ok(Err(memory_bytes - self.memory));
        }
        let kept_bytes = kept as u64;
        let seconds = plan.seconds + 1e-4;
        Ok(Ok(Cost { kind, domain, diagrams, memory_bytes, kept_bytes, seconds, plan, threads }))
    }
}
