//! A query, with the region that it is asked of and the tables that answer it.

use std::borrow::Cow;

use chomptb_reader::raw::Location;
use chomptb_reader::walk::View;
use chomptb_reader::{Domain, Kind, Move, Position, Rules, Table, Tablebase};

use super::{Field, Matches, Pass, Query, check_row};
use crate::Monitor;
use crate::answer::Solver;
use crate::error::Result;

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
        if let Some(field) = query.max {
            selection.keep_greatest(field, |value| value, monitor)?;
        }
        if let Some(field) = query.min {
            // Unlike negation, the complement reverses the order of all numbers.
            selection.keep_greatest(field, |value| !value, monitor)?;
        }
        Ok(selection)
    }

    /// The table that gives a kind of value for all of the region.
    pub fn table(&self, kind: Kind) -> Result<&Table> {
        Ok(View::table_for(&self.tables, &self.region, kind)?)
    }

    /// The winning moves of a position in the region.
    pub fn winning_moves(&self, position: &Position) -> Result<Vec<Move>> {
        Ok(match *self.tables.rules() == Rules::Standard {
            // This spares building the positions that the moves leave.
            true => self.tables.winning_bites(position)?.into_iter().map(Move::Bite).collect(),
            false => self.tables.winning_moves(position)?.into_iter().map(|pair| pair.0).collect(),
        })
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
        Ok(Pass::for_counts(self, &[], monitor)?.count_by_outputs()?.values().sum())
    }

    /// Keeps the positions whose field has the greatest `key`, which must be its own inverse.
    fn keep_greatest(
        &mut self,
        field: Field,
        key: impl Fn(i64) -> i64 + Sync,
        monitor: &Monitor,
    ) -> Result<()> {
        let search = |matches: &mut Matches| {
            let mut greatest = Greatest::NONE;
            while matches.advance()? {
                greatest.add(key(matches.output(0)?), || matches.scan.rank());
            }
            Ok(greatest)
        };
        let mut greatest = Greatest::NONE;
        for piece in Pass::new(self, &[field], monitor)?.run(&search) {
            let Greatest { key, ranks } = piece?;
            ranks.into_iter().for_each(|rank| greatest.add(key, || rank));
        }
        if !greatest.ranks.is_empty() {
            self.query.ranges.insert(field, key(greatest.key)..=key(greatest.key));
        }
        if greatest.ranks.len() <= MOST_EXTREMES {
            greatest.ranks.sort_unstable();
            self.listed = Some(greatest.ranks);
        }
        Ok(())
    }

    /// So few diagrams are self-conjugate that building them is far quicker than a walk. Each is a
    /// nest of hooks as tall as wide.
    fn self_conjugate_ranks(&self, monitor: &Monitor) -> Result<Vec<u64>> {
        let rules = self.tables.rules();
        let view = View::upright(&self.tables, self.region.clone(), rules.kinds()[0])?;
        let (height, width) = self.region.extent();
        // Under weighted rules, the empty diagram is a position.
        let mut ranks = Vec::from_iter(rules.check(&[]).is_ok().then_some(0));
        // Each has a nest's rows, its number of hooks, and the longest side of a hook inside it.
        let mut nests = vec![(Vec::new(), 0, height.min(width))];
        while let Some((mut rows, depth, longest)) = nests.pop() {
            monitor.check()?;
            for side in 1..=longest {
                let end = (depth + side) as usize;
                rows.resize(rows.len().max(end), 0);
                rows[end - 1] = depth + 1;
                rows[depth as usize] = depth + side;
                let Some(rank) = view.order().locate(&rows).and_then(Location::place) else {
                    break;
                };
                if rows.iter().map(|&len| u64::from(len)).sum::<u64>() > *self.query.cells().end() {
                    break;
                }
                ranks.extend(rules.with_game(|game| game.is_position(&rows)).then_some(rank));
                nests.push((rows.clone(), depth + 1, side - 1));
            }
        }
        ranks.sort_unstable();
        Ok(ranks)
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

/// The greatest key so far, and the positions that have it.
struct Greatest {
    key: i64,
    /// If there are too many, it has one more than [`MOST_EXTREMES`].
    ranks: Vec<u64>,
}

impl Greatest {
    const NONE: Self = Self { key: i64::MIN, ranks: Vec::new() };

    #[inline(always)]
    fn add(&mut self, key: i64, rank: impl FnOnce() -> u64) {
        if key > self.key {
            self.key = key;
            self.ranks.clear();
        }
        if key == self.key && self.ranks.len() <= MOST_EXTREMES {
            self.ranks.push(rank());
        }
    }
}
