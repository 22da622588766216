//! One walk over a selection, on all threads. It chooses which table to walk, and where each field
//! comes from.

use std::iter::from_fn;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use chomptb_engine::Run;
use chomptb_reader::raw::{CellRanker, Ranker};
use chomptb_reader::walk::{Scan, View, Want, Windows};
use chomptb_reader::{Domain, Kind, Rules};
use rayon::prelude::*;

use super::matches::{Matches, Source};
use super::winning::{PRanks, sections};
use super::{Column, Field, Query, Selection};
use crate::Monitor;
use crate::error::Result;

/// The most P-positions that are copied to memory, at 8 bytes each, to count winning bites.
const MOST_P_RANKS: usize = 1 << 25;

/// The number of listed ranks that a thread takes at a time.
const RANKS_PER_PIECE: usize = 1 << 12;

/// Makes something of one piece of a walk, on any thread.
type Work<'a, T> = &'a (dyn Fn(&mut Matches) -> Result<T> + Sync);

/// What was made of each piece, in the order of the walk. Stop at the first error.
type Results<'a, T> = Box<dyn Iterator<Item = Result<T>> + 'a>;

/// How winning moves are counted.
pub(super) enum Counting<'a> {
    /// By a lookup for each move.
    Lookups,
    /// A block of a box or an outline at a time.
    Blocks(PRanks<'a>),
    /// A section of a table by cells at a time.
    Sections(CellRanker),
}

/// A walk that gives some fields of each selected position.
pub(in crate::research) struct Pass<'a> {
    pub(super) selection: &'a Selection,
    pub(super) monitor: &'a Monitor<'a>,
    /// The region as it is walked.
    pub view: View,
    want: Want,
    /// Whether the caller only counts, so that a position may stand for its conjugate.
    allows_pairs: bool,
    /// The ranges that a position must be in, the cheapest first.
    pub(super) tests: Vec<(Source, RangeInclusive<i64>)>,
    pub(super) outputs: Vec<Source>,
    pub(super) columns: Vec<Column<'a>>,
    /// The region's numbering, if the walk follows it and it is lexicographic.
    pub(super) ranker: Option<Ranker>,
    pub(super) counting: Counting<'a>,
}

impl<'a> Pass<'a> {
    /// A pass that meets each position as it stands.
    pub fn new(selection: &'a Selection, outputs: &[Field], monitor: &'a Monitor) -> Result<Self> {
        Self::plan(selection, outputs, false, monitor)
    }

    /// A pass that is quicker if only counts are needed. It may walk the region transposed, and
    /// meet one position for a conjugate pair.
    pub fn for_counts(of: &'a Selection, outputs: &[Field], monitor: &'a Monitor) -> Result<Self> {
        Self::plan(of, outputs, of.listed.is_none() && !of.query.filters_rows(), monitor)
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
        let walked = view.table().info().kind;
        let has_stored = matches!(want, Want::All | Want::Between(..));
        let is_all_p = query.keeps_only_p(tables.rules());
        let counts_moves = fields.contains(&Field::WinningMoves) && !is_all_p;

        let mut columns = Vec::new();
        let mut source = |field: Field| -> Result<Source> {
            // Among P-positions these fields are all 0, so outcomes are enough.
            let is_outcome = is_all_p && field.is_zero_on_p(tables.rules());
            Ok(match if is_outcome { Field::OUTCOME } else { field } {
                Field::OUTCOME if want == Want::P => Source::Constant(0),
                Field::Cells => Source::Cells,
                Field::Corners => Source::Corners,
                Field::Durfee => Source::Durfee,
                Field::WinningMoves => Source::WinningMoves,
                Field::Value(kind) if has_stored && kind == walked => Source::Stored,
                Field::OUTCOME if has_stored => Source::OutcomeOfStored(walked),
                Field::OUTCOME if counts_moves => Source::OutcomeOfWinningMoves,
                Field::Value(kind) => {
                    columns.push(Column::new(selection.table(kind)?, kind));
                    Source::Column(columns.len() - 1)
                }
            })
        };
        let mut tests = Vec::new();
        for (&field, range) in &query.ranges {
            match source(field)? {
                Source::Constant(value) if range.contains(&value) => {}
                // A scan keeps to the query's limits, which have the cells.
                Source::Cells if selection.listed.is_none() => {}
                source => tests.push((source, range.clone())),
            }
        }
        let output = |&field: &Field| match query.only_value(field) {
            Some(value) => Ok(Source::Constant(value)),
            None => source(field),
        };
        let can_count = *tables.rules() == Rules::Standard && selection.listed.is_none();
        Ok(Self {
            outputs: outputs.iter().map(output).collect::<Result<_>>()?,
            ranker: view.order().ranker().filter(|_| view.scans_in_order(want)).cloned(),
            counting: match counts_moves && can_count {
                true => quickest_counting(selection, view.region(), monitor)?,
                false => Counting::Lookups,
            },
            selection,
            monitor,
            view,
            want,
            allows_pairs,
            tests,
            columns,
        })
    }

    /// Whether a position that the scan meets can still fail.
    pub(super) fn has_tests(&self) -> bool {
        !self.tests.is_empty() || self.selection.query.filters_rows()
    }

    /// A scan of the whole region. It starts the progress, which is counted in the region's places.
    fn start(&self) -> (Scan, Range<u64>) {
        self.monitor.start(self.view.order().places());
        let scan = Scan::new(&self.view, self.want, &self.selection.query.limits());
        (if self.allows_pairs { scan.in_pairs() } else { scan }, 0..self.view.order().places())
    }

    /// Cuts the walk into pieces, and has `work` make something of each.
    pub fn run<'p, T: Send + 'p>(&'p self, work: Work<'p, T>) -> Results<'p, T> {
        let (scan, places) = self.start();
        if let Some(listed) = &self.selection.listed {
            let piece = move |ranks: &'p [u64]| {
                (Matches::new(self, scan.clone(), None).among(ranks), ranks[ranks.len() - 1])
            };
            return self.run_pieces(Box::new(listed.chunks(RANKS_PER_PIECE).map(piece)), work);
        }
        let Counting::Sections(ranker) = &self.counting else {
            return self.run_scan(scan, None, places, work);
        };
        let run_section = move |section: Result<Vec<Run>>| match section {
            Ok(runs) => {
                let places = runs[0].places.start..runs[runs.len() - 1].places.end;
                self.run_scan(scan.clone().within(places.clone()), Some(runs.into()), places, work)
            }
            Err(error) => Box::new(std::iter::once(Err(error))),
        };
        Box::new(sections(self.selection, ranker, self.monitor).flat_map(run_section))
    }

    /// Runs one scan, which takes the progress through the range `progress`.
    fn run_scan<'p, T: Send + 'p>(
        &'p self,
        mut scan: Scan,
        section: Option<Arc<[Run]>>,
        progress: Range<u64>,
        work: Work<'p, T>,
    ) -> Results<'p, T> {
        // Even a short scan gets enough pieces to share among threads.
        let count = scan.short_run().min(1024 + scan.remaining() / 64);
        let scale = (progress.end - progress.start) as f64 / scan.remaining().max(1) as f64;
        let piece = move || {
            let matches = Matches::new(self, scan.split_off(count)?, section.clone());
            Some((matches, progress.end.saturating_sub((scale * scan.remaining() as f64) as u64)))
        };
        self.run_pieces(Box::new(from_fn(piece)), work)
    }

    /// Runs a few pieces for each thread at a time, which bounds the memory of their results. Each
    /// comes with the progress to report after it.
    fn run_pieces<'p, T: Send + 'p>(
        &'p self,
        mut pieces: Box<dyn Iterator<Item = (Matches<'p>, u64)> + 'p>,
        work: Work<'p, T>,
    ) -> Results<'p, T> {
        let run = move |(mut piece, done): (Matches, u64)| {
            let result = work(&mut piece)?;
            self.monitor.reach(done);
            self.monitor.check()?;
            Ok(result)
        };
        let run_some = move || {
            let some: Vec<_> = pieces.by_ref().take(4 * rayon::current_num_threads()).collect();
            (!some.is_empty()).then(|| some.into_par_iter().map(run).collect::<Vec<_>>())
        };
        Box::new(from_fn(run_some).flatten())
    }

    /// The selected positions in the region's order, some at a time.
    pub fn hits(&self) -> Results<'_, Hits> {
        if self.view.scans_in_order(self.want) {
            return self.run(&Hits::gather);
        }
        // The table's order is another, so each window of ranks is gathered whole and then sorted.
        let capacity = (1 << 23) / (1 + self.outputs.len());
        let limits = self.selection.query.limits();
        let mut windows = Windows::new(&self.view, self.want, &limits, capacity);
        self.monitor.start(self.view.order().places());
        let mut next_window = move || {
            while let Some((scan, ranks)) = windows.scan() {
                if let Some(hits) = self.sorted_hits(scan, ranks, capacity)? {
                    windows.advance(hits.ranks.len());
                    return Ok(Some(hits));
                }
                windows.halve();
            }
            Ok(None)
        };
        Box::new(from_fn(move || next_window().transpose()))
    }

    /// All that a scan of some ranks selects, by rank, unless there are more than `capacity`.
    fn sorted_hits(&self, scan: Scan, ranks: Range<u64>, capacity: usize) -> Result<Option<Hits>> {
        let mut all = Hits::default();
        for hits in self.run_scan(scan, None, ranks, &Hits::gather) {
            let hits = hits?;
            all.ranks.extend(hits.ranks);
            all.values.extend(hits.values);
            if all.ranks.len() > capacity {
                return Ok(None);
            }
        }
        Ok(Some(all.sorted()))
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

/// How to count the winning bites of standard Chomp in the region as it is walked.
fn quickest_counting<'a>(
    selection: &'a Selection,
    region: &Domain,
    monitor: &Monitor,
) -> Result<Counting<'a>> {
    let outcomes = selection.table(Kind::Outcome)?;
    let info = outcomes.info();
    let places_are_ranks = match (&info.domain, region) {
        (Domain::Cells(_), &Domain::Cells(cells)) => {
            return Ok(Counting::Sections(CellRanker::new(cells)?));
        }
        (_, Domain::Cells(_)) => return Ok(Counting::Lookups),
        (Domain::Box(own), Domain::Box(size)) => {
            own.rows() == size.rows() && own.cols() >= size.cols()
        }
        (own, region) => own == region,
    };
    if places_are_ranks && info.kind == Kind::Outcome {
        return Ok(Counting::Blocks(PRanks::Table(outcomes)));
    }
    let all = Selection { region: region.clone(), query: Query::default(), ..selection.clone() };
    let p_positions = all.with_outcome(0);
    let pass = Pass::new(&p_positions, &[], monitor)?;
    let (scan, ranks) = pass.start();
    let hits = pass.sorted_hits(scan, ranks, MOST_P_RANKS)?;
    Ok(hits.map_or(Counting::Lookups, |hits| Counting::Blocks(PRanks::Listed(hits.ranks))))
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
            for &source in &matches.pass.outputs {
                hits.values.push(matches.read(source)?);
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
