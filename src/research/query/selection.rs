//! A query, with the region that it is asked of and the tables that answer it.

use std::borrow::Cow;

use chomptb_reader::raw::{Index, Location};
use chomptb_reader::walk::View;
use chomptb_reader::{Domain, Kind, Rules, Table, Tablebase};

use super::{Field, Matches, Pass, Query, check_row};
use crate::answer::Solver;
use crate::error::{Error, Result};
use chomptb_engine::Monitor;

/// The most positions with an extreme value that are remembered. Others take a second walk.
const MOST_EXTREMES: usize = 1 << 16;

/// The positions of a region that a query keeps.
#[derive(Clone)]
pub(in crate::research) struct Selection {
    pub tables: Tablebase,
    pub region: Domain,
    /// Its extremes have been found, and are now ranges of one value.
    pub query: Query,
    /// Rising ranks that include every selected position, if there are few enough to list.
    pub(super) listed: Option<Vec<u64>>,
}

impl Selection {
    /// Finds or solves the tables for the query and for some `other` fields, and finds the extremes.
    pub fn new(
        solver: &Solver,
        region: Domain,
        query: &Query,
        other: &[Field],
        monitor: &Monitor,
    ) -> Result<Self> {
        query.equal.iter().try_for_each(|&row| check_row(&region, row))?;
        let rules = solver.tables().rules();
        let mut kinds = Vec::new();
        for field in query.fields().iter().chain(other) {
            rules.check_kind(field.kind(rules))?;
            let is_known = query.keeps_only_p(rules) && field.is_zero_on_p(rules);
            kinds.extend(Some(field.kind(rules)).filter(|_| !is_known));
        }
        // The main kind follows from any other, so advice should name it only if it is alone.
        kinds.sort_unstable_by(|a, b| b.cmp(a));
        kinds.push(rules.kinds()[0]);
        kinds.dedup();
        let tables = cover(solver, &region, &kinds)?.into_owned();

        let filters = Query { max: None, min: None, ..query.clone() };
        let mut selection = Self { tables, region, query: filters, listed: None };
        if query.self_conjugate {
            selection.listed = Some(selection.self_conjugate_ranks(monitor)?);
        }
        for (field, is_max) in [(query.max, true), (query.min, false)] {
            if let Some(field) = field {
                selection.keep_extreme(field, is_max, monitor)?;
            }
        }
        Ok(selection)
    }

    /// The table that gives a kind of value for all of the region.
    pub fn table(&self, kind: Kind) -> Result<&Table> {
        Ok(View::table_for(&self.tables, &self.region, kind)?)
    }

    /// Those of its positions that have this outcome: 0 for P, or 1 for N.
    pub fn with_outcome(&self, outcome: i64) -> Self {
        let mut narrower = self.clone();
        let range = narrower.query.ranges.entry(Field::OUTCOME).or_insert(outcome..=outcome);
        match range.contains(&outcome) {
            true => *range = outcome..=outcome,
            false => narrower.listed = Some(Vec::new()),
        }
        narrower
    }

    /// Whether it has no filter but ranges of these fields.
    pub fn has_only(&self, fields: &[Field]) -> bool {
        self.query.has_only(fields) && self.listed.is_none()
    }

    /// The number of its positions.
    pub fn count(&self, monitor: &Monitor) -> Result<u64> {
        if self.has_only(&[]) {
            return Ok(self.region.positions(self.tables.rules())?);
        }
        let count = |matches: &mut Matches| {
            let mut count = 0;
            while matches.advance()? {
                count += 1 + u64::from(matches.scan.is_pair());
            }
            Ok(count)
        };
        let mut total = 0;
        Pass::for_counts(self, &[], monitor)?.run(count, |count| {
            total += count;
            Ok::<_, Error>(())
        })?;
        Ok(total)
    }

    fn keep_extreme(&mut self, field: Field, is_max: bool, monitor: &Monitor) -> Result<()> {
        let search = |matches: &mut Matches| {
            let mut extreme = Extreme::new(is_max);
            while matches.advance()? {
                let value = matches.output(0)?;
                if extreme.reaches(value) {
                    extreme.add(value, [matches.scan.rank()]);
                }
            }
            Ok(extreme)
        };
        let mut extreme = Extreme::new(is_max);
        Pass::new(self, &[field], monitor)?.run(search, |piece: Extreme| {
            if extreme.reaches(piece.value) {
                extreme.add(piece.value, piece.ranks);
            }
            Ok::<_, Error>(())
        })?;
        if !extreme.ranks.is_empty() {
            self.query.ranges.insert(field, extreme.value..=extreme.value);
        }
        if extreme.ranks.len() <= MOST_EXTREMES {
            extreme.ranks.sort_unstable();
            self.listed = Some(extreme.ranks);
        }
        Ok(())
    }

    /// So few diagrams are self-conjugate that building them is far quicker than a walk.
    fn self_conjugate_ranks(&self, monitor: &Monitor) -> Result<Vec<u64>> {
        let view =
            View::upright(&self.tables, self.region.clone(), self.tables.rules().kinds()[0])?;
        let mut builder = HookBuilder {
            order: view.order(),
            rules: self.tables.rules(),
            monitor,
            ranks: Vec::new(),
        };
        // Under weighted rules, the empty diagram is a position.
        builder.ranks.extend(builder.rules.check(&[]).is_ok().then_some(0));
        let (height, width) = self.region.extent();
        builder.add_hooks(&[], 0, height.min(width), *self.query.cells().end())?;
        builder.ranks.sort_unstable();
        Ok(builder.ranks)
    }
}

/// Tables that have these kinds for all of a region, solved if they must be and may be. No kinds
/// means what it does for [`Solver::cover`].
pub(in crate::research) fn cover<'a>(
    solver: &'a Solver,
    region: &Domain,
    kinds: &[Kind],
) -> Result<Cow<'a, Tablebase>> {
    match region.outline() {
        Some(outline) => solver.cover(&outline, kinds),
        None => solver.cover_cells(region.cells() as u32, kinds),
    }
}

/// The greatest or least value so far, and the positions that have it.
struct Extreme {
    is_max: bool,
    value: i64,
    /// If there are too many, it has one more than [`MOST_EXTREMES`].
    ranks: Vec<u64>,
}

impl Extreme {
    fn new(is_max: bool) -> Self {
        Self { is_max, value: if is_max { i64::MIN } else { i64::MAX }, ranks: Vec::new() }
    }

    #[inline(always)]
    fn reaches(&self, value: i64) -> bool {
        if self.is_max { value >= self.value } else { value <= self.value }
    }

    /// Adds positions whose value reaches the extreme.
    fn add(&mut self, value: i64, ranks: impl IntoIterator<Item = u64>) {
        if value != self.value {
            self.value = value;
            self.ranks.clear();
        }
        let room = MOST_EXTREMES + 1 - self.ranks.len();
        self.ranks.extend(ranks.into_iter().take(room));
    }
}

/// Builds self-conjugate diagrams, each of which is a nest of hooks as tall as wide.
struct HookBuilder<'a> {
    order: &'a Index,
    rules: &'a Rules,
    monitor: &'a Monitor<'a>,
    ranks: Vec<u64>,
}

impl HookBuilder<'_> {
    /// Lists the positions that add hooks inside `outer`, which has `depth` of them. The new hooks
    /// have sides of at most `longest`, and at most `cells` cells in all.
    fn add_hooks(&mut self, outer: &[u32], depth: u32, longest: u32, cells: u64) -> Result<()> {
        self.monitor.check()?;
        let mut rows = outer.to_vec();
        for side in 1..=longest {
            let Some(cells_left) = cells.checked_sub(2 * u64::from(side) - 1) else { break };
            let end = (depth + side) as usize;
            rows.resize(rows.len().max(end), 0);
            rows[end - 1] = depth + 1;
            rows[depth as usize] = depth + side;
            let Some(rank) = self.order.locate(&rows).and_then(Location::place) else { break };
            if self.rules.with_game(|game| game.is_position(&rows)) {
                self.ranks.push(rank);
            }
            self.add_hooks(&rows, depth + 1, side - 1, cells_left)?;
        }
        Ok(())
    }
}
