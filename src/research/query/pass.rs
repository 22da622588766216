//! One walk over a selection, on all threads. It chooses which table to walk, and where each field
//! comes from.

use chomptb_reader::walk::{Limits, Scan, View, Want};
use chomptb_reader::{Domain, Kind, Rules};
use rayon::prelude::*;

use super::matches::{Matches, Reading, Source};
use super::winning::{BlockCounter, PRanks, for_each_section};
use super::{Column, Field, Query, Selection};
use crate::error::{Error, Result};
use chomptb_engine::{Monitor, Run};

/// The most P-positions that are copied to memory, at 8 bytes each, to count winning bites.
const MOST_P_RANKS: usize = 1 << 25;

/// The number of listed ranks that a thread takes at a time.
const RANKS_PER_PIECE: usize = 1 << 12;

/// How winning moves are counted.
enum Counting<'a> {
    /// By a lookup for each move.
    Lookups,
    /// A block of a box or an outline at a time.
    Blocks(PRanks<'a>),
    /// A section of a table by cells at a time.
    Sections,
}

/// A walk that gives some fields of each selected position.
pub(in crate::research) struct Pass<'a> {
    selection: &'a Selection,
    monitor: &'a Monitor<'a>,
    view: View,
    want: Want,
    /// Whether the caller only counts, so that a position may stand for its conjugate.
    allows_pairs: bool,
    reading: Reading<'a>,
    counting: Counting<'a>,
}

impl<'a> Pass<'a> {
    /// A pass that meets each position as it stands.
    pub fn new(selection: &'a Selection, outputs: &[Field], monitor: &'a Monitor) -> Result<Self> {
        Self::plan(selection, outputs, false, monitor)
    }

    /// A pass that is quicker if only counts are needed. It may walk the region transposed, and
    /// meet one position for a conjugate pair.
    pub fn for_counts(
        selection: &'a Selection,
        outputs: &[Field],
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let allows_pairs = selection.listed.is_none() && !selection.query.filters_rows();
        Self::plan(selection, outputs, allows_pairs, monitor)
    }

    fn plan(
        selection: &'a Selection,
        outputs: &[Field],
        allows_pairs: bool,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let Selection { tables, region, query, .. } = selection;
        let fields: Vec<Field> = query.ranges.keys().chain(outputs).copied().collect();
        let (kind, want) = what_to_walk(selection, &fields)?;
        let view = match allows_pairs {
            true => View::either_way(tables, region.clone(), kind)?,
            false => View::upright(tables, region.clone(), kind)?,
        };
        let ranker = view.order().ranker().filter(|_| view.scans_in_order(want)).cloned();
        let mut pass = Self {
            selection,
            monitor,
            view,
            want,
            allows_pairs,
            reading: Reading {
                selection,
                monitor,
                tests: Vec::new(),
                outputs: Vec::new(),
                columns: Vec::new(),
                ranker,
            },
            counting: Counting::Lookups,
        };
        let counts_moves =
            fields.contains(&Field::WinningMoves) && !query.keeps_only_p(tables.rules());
        for (&field, range) in &query.ranges {
            match pass.source(field, counts_moves)? {
                Source::Constant(value) if range.contains(&value) => {}
                source => pass.reading.tests.push((source, range.clone())),
            }
        }
        for &field in outputs {
            let source = match query.ranges.get(&field) {
                Some(range) if range.start() == range.end() => Source::Constant(*range.start()),
                _ => pass.source(field, counts_moves)?,
            };
            pass.reading.outputs.push(source);
        }
        if counts_moves && *tables.rules() == Rules::Standard && selection.listed.is_none() {
            pass.counting = pass.quickest_counting()?;
        }
        Ok(pass)
    }

    fn source(&mut self, field: Field, counts_moves: bool) -> Result<Source> {
        let walked = self.view.table().info().kind;
        let has_stored = matches!(self.want, Want::All | Want::Between(..));
        // Among P-positions these fields are all 0, so outcomes are enough.
        let rules = self.selection.tables.rules();
        let is_outcome = field.is_zero_on_p(rules) && self.selection.query.keeps_only_p(rules);
        Ok(match if is_outcome { Field::OUTCOME } else { field } {
            Field::OUTCOME if self.want == Want::P => Source::Constant(0),
            Field::Cells => Source::Cells,
            Field::Corners => Source::Corners,
            Field::Durfee => Source::Durfee,
            Field::WinningMoves => Source::WinningMoves,
            Field::Value(kind) if has_stored && kind == walked => Source::Stored,
            Field::OUTCOME if has_stored => Source::OutcomeOfStored(walked),
            Field::OUTCOME if counts_moves => Source::OutcomeOfWinningMoves,
            Field::Value(kind) => {
                self.reading.columns.push(Column::new(self.selection.table(kind)?, kind));
                Source::Column(self.reading.columns.len() - 1)
            }
        })
    }

    fn quickest_counting(&self) -> Result<Counting<'a>> {
        let region = self.view.region();
        let outcomes = self.selection.table(Kind::Outcome)?;
        let info = outcomes.info();
        let places_are_ranks = match (&info.domain, region) {
            (Domain::Cells(_), Domain::Cells(_)) => return Ok(Counting::Sections),
            (_, Domain::Cells(_)) => return Ok(Counting::Lookups),
            (Domain::Box(own), Domain::Box(size)) => {
                own.rows() == size.rows() && own.cols() >= size.cols()
            }
            (own, region) => own == region,
        };
        if places_are_ranks && info.kind == Kind::Outcome {
            return Ok(Counting::Blocks(PRanks::Table(outcomes)));
        }
        let mut query = Query::default();
        query.ranges.insert(Field::OUTCOME, 0..=0);
        let tables = self.selection.tables.clone();
        let p_positions = Selection { tables, region: region.clone(), query, listed: None };
        let pass = Pass::new(&p_positions, &[], self.monitor)?;
        let scan = pass.scan();
        self.monitor.start(scan.remaining());
        Ok(match pass.sorted_hits(scan, MOST_P_RANKS, |passed| passed)? {
            Some(hits) => Counting::Blocks(PRanks::Listed(hits.ranks)),
            None => Counting::Lookups,
        })
    }

    /// The region as it is walked.
    pub fn view(&self) -> &View {
        &self.view
    }

    fn limits(&self) -> Limits {
        self.selection.query.limits()
    }

    fn scan(&self) -> Scan {
        let scan = Scan::new(&self.view, self.want, &self.limits());
        if self.allows_pairs { scan.in_pairs() } else { scan }
    }

    fn matches<'p>(&'p self, scan: Scan, section: &'p [Run]) -> Matches<'p> {
        let blocks = match (&self.counting, self.view.order().ranker()) {
            (Counting::Blocks(p_ranks), Some(ranker)) => Some(BlockCounter::new(ranker, p_ranks)),
            _ => None,
        };
        Matches::new(&self.reading, scan, blocks, section)
    }

    /// Cuts the walk into pieces. `work` makes something of each on any thread, and `take` gets
    /// those results in the order of the walk.
    pub fn run<T: Send, E: From<Error>>(
        &self,
        work: impl Fn(&mut Matches) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let scan = self.scan();
        if let Some(listed) = &self.selection.listed {
            self.monitor.start(listed.len() as u64);
            let piece = |(index, ranks): (usize, &'a [u64])| {
                let matches = self.matches(scan.clone(), &[]).among(ranks);
                (matches, (index * RANKS_PER_PIECE + ranks.len()) as u64)
            };
            return self.run_pieces(
                listed.chunks(RANKS_PER_PIECE).enumerate().map(piece),
                &work,
                take,
            );
        }
        self.monitor.start(scan.remaining());
        self.run_scan(scan, &work, &mut take, |passed| passed)
    }

    /// Runs one scan. `progress` makes the count to report from the places that have been passed.
    fn run_scan<T: Send, E: From<Error>>(
        &self,
        scan: Scan,
        work: &(impl Fn(&mut Matches) -> Result<T> + Sync),
        take: &mut impl FnMut(T) -> Result<(), E>,
        progress: impl Fn(u64) -> u64,
    ) -> Result<(), E> {
        let mut passed = 0;
        let mut run = |mut scan: Scan, section: &[Run]| {
            let end = passed + scan.remaining();
            // Even a short scan gets enough pieces to share among threads.
            let count = scan.short_run().min(1024 + scan.remaining() / 64);
            let piece = || {
                let matches = self.matches(scan.split_off(count)?, section);
                Some((matches, progress(end - scan.remaining())))
            };
            passed = end;
            self.run_pieces(std::iter::from_fn(piece), work, &mut *take)
        };
        let Counting::Sections = self.counting else { return run(scan, &[]) };
        let table = self.selection.table(Kind::Outcome)?;
        let allowed = self.selection.query.cells();
        for cells in (1..=self.view.region().cells()).filter(|cells| allowed.contains(cells)) {
            for_each_section(table, cells as u32, self.monitor, |section| {
                let places = section[0].places.start..section[section.len() - 1].places.end;
                run(scan.clone().within(places), section)
            })?;
        }
        Ok(())
    }

    /// Runs a few pieces for each thread at a time, which bounds the memory of their results. Each
    /// comes with the progress to report after it.
    fn run_pieces<'p, T: Send, E: From<Error>>(
        &self,
        mut pieces: impl Iterator<Item = (Matches<'p>, u64)>,
        work: &(impl Fn(&mut Matches) -> Result<T> + Sync),
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        loop {
            self.monitor.check().map_err(Error::from)?;
            let wave: Vec<_> = pieces.by_ref().take(4 * rayon::current_num_threads()).collect();
            if wave.is_empty() {
                return Ok(());
            }
            let worked =
                wave.into_par_iter().map(|(mut piece, done)| Ok((work(&mut piece)?, done)));
            for (result, done) in worked.collect::<Result<Vec<_>>>()? {
                take(result)?;
                self.monitor.reach(done);
            }
        }
    }

    /// Visits the selected positions in the region's order, a run at a time.
    pub fn for_each_run<E: From<Error>>(
        &self,
        mut visit: impl FnMut(Hits) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.view.scans_in_order(self.want) {
            return self.run(Hits::gather, visit);
        }
        // The table's order is another, so each window of ranks is gathered whole and then sorted.
        let capacity = (1 << 23) / (1 + self.reading.outputs.len());
        let total = self.view.order().places();
        self.monitor.start(total);
        let mut start = 0;
        let mut span: u64 = 1 << 16;
        while start < total {
            let (scan, end) = Scan::window(&self.view, self.want, &self.limits(), start, span);
            let places = scan.remaining().max(1);
            let share = |passed: u64| ((end - start) as f64 * passed as f64 / places as f64) as u64;
            let Some(hits) = self.sorted_hits(scan, capacity, |passed| start + share(passed))?
            else {
                span = (end - start) / 2;
                continue;
            };
            // Each window costs a scan, so aim to fill most of the next one.
            let growth = 0.85 * capacity as f64 / (hits.ranks.len() + 1) as f64;
            span = (((end - start) as f64 * growth) as u64).clamp(1, span.saturating_mul(64));
            start = end;
            visit(hits)?;
        }
        Ok(())
    }

    /// All that a scan selects, by rank, unless there are more than `capacity`.
    fn sorted_hits(
        &self,
        scan: Scan,
        capacity: usize,
        progress: impl Fn(u64) -> u64,
    ) -> Result<Option<Hits>> {
        let mut all = Hits::default();
        let mut take = |hits: Hits| {
            all.ranks.extend(hits.ranks);
            all.values.extend(hits.values);
            if all.ranks.len() > capacity { Err(None) } else { Ok(()) }
        };
        match self.run_scan(scan, &Hits::gather, &mut take, progress) {
            Ok(()) => Ok(Some(all.sorted())),
            Err(None) => Ok(None),
            Err(Some(error)) => Err(error),
        }
    }
}

/// The kind of table that rules out most, and the positions to take from it.
fn what_to_walk(selection: &Selection, fields: &[Field]) -> Result<(Kind, Want)> {
    let main_kind = selection.tables.rules().kinds()[0];
    if selection.listed.is_some() {
        return Ok((main_kind, Want::Unread));
    }
    if selection.query.keeps_only_p(selection.tables.rules()) {
        return Ok((Kind::Outcome, Want::P));
    }
    let mut choices = Vec::new();
    for &field in fields.iter().filter(|&&field| field != Field::OUTCOME) {
        let Field::Value(kind) = field else { continue };
        // Lookups in a half table are close together only if a half table is walked.
        let is_half = matches!(selection.table(kind)?.info().domain, Domain::Half(_));
        let range = selection.query.ranges.get(&field);
        let want = range.map_or(Want::All, |range| Want::Between(*range.start(), *range.end()));
        choices.push(((is_half, range.is_some()), (kind, want)));
    }
    let reads_outcomes = fields.contains(&Field::OUTCOME) && !fields.contains(&Field::WinningMoves);
    Ok(match choices.into_iter().max_by_key(|&(merit, _)| merit) {
        Some((_, choice)) => choice,
        None if reads_outcomes => (Kind::Outcome, Want::All),
        None => (main_kind, Want::Unread),
    })
}

/// Some selected positions.
#[derive(Default)]
pub(in crate::research) struct Hits {
    pub ranks: Vec<u64>,
    /// The outputs of each, end to end.
    pub values: Vec<i64>,
}

impl Hits {
    fn gather(matches: &mut Matches) -> Result<Self> {
        let mut hits = Self::default();
        while matches.advance()? {
            hits.ranks.push(matches.scan.rank());
            for output in 0..matches.outputs() {
                hits.values.push(matches.output(output)?);
            }
        }
        Ok(hits)
    }

    fn sorted(mut self) -> Self {
        if !self.values.is_empty() {
            let each = self.values.chunks(self.values.len() / self.ranks.len());
            let mut pairs: Vec<(&u64, &[i64])> = self.ranks.iter().zip(each).collect();
            pairs.par_sort_unstable_by_key(|&(&rank, _)| rank);
            self.values = pairs.into_iter().flat_map(|(_, values)| values).copied().collect();
        }
        self.ranks.par_sort_unstable();
        self
    }
}
