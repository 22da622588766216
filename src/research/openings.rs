//! The winning first moves of every rectangle in a box.

use std::collections::BTreeSet;
use std::ops::Range;

use chomptb_reader::raw::Ranker;
use chomptb_reader::{Bite, BoxSize, Kind, Move, Outcome, Position, Rules};

use super::boxes_inside;
use super::periods::ThreeRows;
use crate::Monitor;
use crate::answer::Solver;
use crate::answer::records::{MoveRecord, Record, fields, record};
use crate::error::Result;
use chomptb_engine::{Context, Run, Sink};

/// A rectangle and its winning moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// The rectangle's rows.
    pub rows: u32,
    /// Its columns.
    pub cols: u32,
    /// Each winning move, with what it leaves.
    pub moves: Vec<(Move, Position)>,
}

impl Opening {
    /// Each winning bite, as `row,col`.
    pub fn bites(&self) -> Vec<String> {
        let bites = self.moves.iter().filter_map(|(action, _)| action.as_bite());
        bites.map(|bite| format!("{},{}", bite.row, bite.col)).collect()
    }

    /// A record for each move, with the fields `rows`, `cols`, `row`, `col` and `leaves`.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.moves.iter().map(|(action, leaves)| {
            let mut all = record([("rows", self.rows.into()), ("cols", self.cols.into())]);
            all.extend(fields(&MoveRecord::untyped(*action, leaves.clone())));
            all
        })
    }
}

/// The openings of every rectangle in a box that is a position, by rows and then columns.
///
/// If the solver must solve a thin box of standard Chomp, it streams it, and keeps no values.
/// Three rows take the quicker search of [`third_rows`](super::periods::third_rows).
///
/// ```
/// use chomptb::answer::{SolveOptions, Solver};
/// use chomptb::reader::Tablebase;
///
/// let solver = Solver::new(Tablebase::builtin(), SolveOptions::default());
/// let monitor = chomptb::Monitor::default();
/// let last = chomptb::research::openings(&solver, "6x13".parse()?, &monitor)?.last().unwrap()?;
/// assert_eq!((last.rows, last.cols, last.moves.len()), (6, 13, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As [`Solver::cover`]. Reading a damaged table can fail here, or in an item.
pub fn openings(
    solver: &Solver,
    size: BoxSize,
    monitor: &Monitor,
) -> Result<impl Iterator<Item = Result<Opening>>> {
    let rules = solver.tables().rules();
    let mut bites = BTreeSet::new();
    let mut tables = None;
    if *rules == Rules::Standard {
        let wide = rules.stored_box(size);
        let turn = |(rows, cols, bite): WinningBite| (cols, rows, Bite::new(bite.col, bite.row));
        let found = wide_bites(solver, size, monitor)?.into_iter();
        bites = found.map(|found| if wide == size { found } else { turn(found) }).collect();
    } else {
        tables = Some(solver.cover(&size.rectangle(), &rules.kinds()[..1])?);
    }
    monitor.start(size.cells());
    let opening = move |size: BoxSize| {
        monitor.check()?;
        monitor.advance(1);
        let (rows, cols) = (size.rows(), size.cols());
        let board = size.rectangle();
        let own = bites.range((rows, cols, Bite::new(1, 1))..=(rows, cols, Bite::new(rows, cols)));
        let moves = match &tables {
            Some(tables) => tables.winning_moves(&board),
            None => own.map(|&(.., bite)| Ok((Move::Bite(bite), board.bite(bite)?))).collect(),
        };
        Ok(Opening { rows, cols, moves: moves? })
    };
    Ok(boxes_inside(size).filter(|size| rules.check(size.rectangle().rows()).is_ok()).map(opening))
}

/// The rows and columns of a rectangle, and a bite that wins it.
type WinningBite = (u32, u32, Bite);

/// The winning bites of standard Chomp in a box that is turned to be no taller than wide.
fn wide_bites(solver: &Solver, size: BoxSize, monitor: &Monitor) -> Result<Vec<WinningBite>> {
    let wide = Rules::Standard.stored_box(size);
    if let Some(three_rows) = ThreeRows::instead_of_solving(solver, wide) {
        let bites = three_rows.openings(monitor)?;
        // One or two rows are P when the first is one longer than the second.
        let search = Search::new(BoxSize::new(2, wide.cols())?, monitor);
        let shorter = search.run(|rows| Ok(rows[0] == rows.get(1).unwrap_or(&0) + 1))?;
        return Ok(bites.into_iter().map(|(cols, bite)| (3, cols, bite)).chain(shorter).collect());
    }
    let search = Search::new(wide, monitor);
    if let Some(cost) = solver.pass_cost(size)?.filter(|cost| cost.streams()) {
        let open = |ranker: &Ranker| OpeningsSink { search, ranker: ranker.clone(), layers: 0 };
        return Ok(solver.pass(&cost, open)?.search.found);
    }
    let tables = solver.cover(&size.rectangle(), &[Kind::Outcome])?;
    search.run(|rows| Ok(tables.get_rows::<Outcome>(rows)?.is_p()))
}

/// Finds the P-positions among what one bite leaves of a rectangle: `i` rows of `a` cells, and
/// then `j` rows of `b`.
///
/// For one `i` and `j`, a bite can shorten `a` alone, or `b` alone, and no bite leads from a
/// P-position to another. So each `a` has at most one `b`, and a `b` that has been used need not be
/// tried again. With two rows that leaves a single `b` to try.
struct Search<'a> {
    monitor: &'a Monitor<'a>,
    size: BoxSize,
    /// For each `i` and `j` from 1: the values of `b` that no `a` has used.
    unused: Vec<(usize, usize, Vec<u32>)>,
    found: Vec<WinningBite>,
}

impl<'a> Search<'a> {
    fn new(size: BoxSize, monitor: &'a Monitor) -> Self {
        let rows = size.rows() as usize;
        let unused = (1..rows).flat_map(|i| (1..=rows - i).map(move |j| (i, j, Vec::new())));
        Self { monitor, size, unused: unused.collect(), found: Vec::new() }
    }

    fn run(mut self, is_p: impl Fn(&[u32]) -> Result<bool>) -> Result<Vec<WinningBite>> {
        self.monitor.start(self.size.cols().into());
        for width in 1..=self.size.cols() {
            self.layer(width, &is_p)?;
            self.monitor.advance(1);
        }
        Ok(self.found)
    }

    /// Searches the diagrams whose first row is `a`. It must be called for each `a` in turn.
    fn layer(&mut self, a: u32, is_p: impl Fn(&[u32]) -> Result<bool>) -> Result<()> {
        let height = self.size.rows();
        let width = self.size.cols();
        let mut rows = vec![a; height as usize];
        for i in 1..=height {
            // A whole rectangle is left by a bite in the first row or the first column.
            if is_p(&rows[..i as usize])? {
                self.found.extend((a + 1..=width).map(|cols| (i, cols, Bite::new(1, a + 1))));
                self.found.extend((i + 1..=height).map(|rows| (rows, a, Bite::new(i + 1, 1))));
            }
        }
        for &mut (i, j, ref mut unused) in &mut self.unused {
            self.monitor.check()?;
            unused.extend((a > 1).then_some(a - 1));
            rows[..i].fill(a);
            for (at, &b) in unused.iter().enumerate() {
                rows[i..i + j].fill(b);
                if is_p(&rows[..i + j])? {
                    self.found.push(((i + j) as u32, a, Bite::new(i as u32 + 1, b + 1)));
                    unused.remove(at);
                    break;
                }
            }
        }
        Ok(())
    }
}

/// A sink that searches each layer of a stream as it passes, and keeps nothing of it.
struct OpeningsSink<'a> {
    search: Search<'a>,
    ranker: Ranker,
    /// The number of layers that have passed, the empty diagram's included.
    layers: usize,
}

impl OpeningsSink<'_> {
    fn start(&self, layer: usize) -> u64 {
        self.ranker.step(self.ranker.rows(), layer)
    }
}

impl Sink for OpeningsSink<'_> {
    fn missing(&self, places: Range<u64>) -> Vec<Range<u64>> {
        let gap = places.start.max(self.start(self.layers))..places.end;
        Some(gap).into_iter().filter(|gap| !gap.is_empty()).collect()
    }

    fn write(&mut self, runs: &[&Run], _: &Context) -> chomptb_engine::Result<()> {
        for run in runs {
            let layer = self.layers;
            let first = run.places.start;
            assert_eq!(run.places, self.start(layer)..self.start(layer + 1), "it is a layer");
            if layer > 0 {
                self.search.layer(layer as u32, |rows| {
                    Ok(run.losses().contains(self.ranker.rank(rows.iter().copied()) - first))
                })?;
            }
            self.layers += 1;
        }
        Ok(())
    }
}
