//! Three rows with no table, in time `n^2` and memory `n`. A position is `(p, q, r)`.
//!
//! [`search`] finds the P-positions of one third row `r` for 64 second rows `q` at once, from a
//! state of a few numbers. [`sweep`] passes every undecided third row over each such batch, and
//! proves periods by the rule in `docs/method.md`. A row is decided near `q = r * sqrt(2)`, and is
//! never searched again: its cycle says which first rows it takes.

mod search;
mod sweep;

use chomptb_reader::{Bite, BoxSize, Kind, Rules};
use serde::Serialize;
use sweep::Sweep;

use super::{Tail, Verdict};
use crate::Monitor;
use crate::answer::{SolveOptions, Solver};
use crate::error::{Error, Excess, Result, bytes};
use crate::research::refuse;

/// The greatest third row that [`third_rows`] goes to.
pub const MAX_THIRD_ROW: u32 = 4_000_000;

/// A row's first rows are kept from this many second rows before it is expected to settle.
const MARGIN: u32 = 256;
/// The memory of a sweep for each third row, with some to spare.
const BYTES_PER_ROW: u64 = 200;
/// The time to find one P-position.
const SECONDS_EACH: f64 = 3e-9;

/// The record of one third row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ThirdRow {
    /// What is proved of the third row `r`. As no box cuts the search short, it is always decided
    /// and complete. `checked_to` is the greatest second row that was searched.
    #[serde(flatten)]
    pub proved: Tail,
    /// The first row that makes `p,r,r` P.
    pub diagonal: u32,
    /// For a finite row, the `q` that makes `q,q,r` P.
    pub equal_rows: Option<u32>,
}

/// The verdict for each third row from 0 to `last`, as soon as it is proved.
///
/// Of the options it takes the threads, of which it uses up to four, and the memory.
///
/// ```
/// use chomptb::{Monitor, answer::SolveOptions, research::periods};
///
/// let monitor = Monitor::default();
/// let row = periods::third_rows(120, &SolveOptions::default(), &monitor)?.last().unwrap()?;
/// assert_eq!((row.proved.period, row.proved.starts_at), (Some(2), Some(170)));
/// # Ok::<(), chomptb::Error>(())
/// ```
///
/// # Errors
/// A bad argument past [`MAX_THIRD_ROW`], and [`Error::NoRoom`]. An item can be
/// [`Error::Interrupted`].
pub fn third_rows<'a>(
    last: u32,
    options: &'a SolveOptions,
    monitor: &'a Monitor,
) -> Result<impl Iterator<Item = Result<ThirdRow>> + use<'a>> {
    if last > MAX_THIRD_ROW {
        return refuse(format!("third rows go up to {MAX_THIRD_ROW}, the limit; ask for fewer"));
    }
    let needed = u64::from(last) * BYTES_PER_ROW;
    if needed > options.memory {
        let (needed, allowed) = (bytes(needed), bytes(options.memory));
        let reason = format!(
            "third rows to {last} need about {needed} of memory, and {allowed} is allowed; \
             ask for fewer, or allow more"
        );
        return Err(Error::NoRoom { reason });
    }
    let mut run = MonitoredSweep::new(Sweep::new(last, MARGIN), work(last), options, monitor);
    Ok((0..=last).map(move |third| run.prove(third)))
}

/// A sweep that reports to a monitor.
struct MonitoredSweep<'a> {
    sweep: Sweep,
    options: &'a SolveOptions,
    monitor: &'a Monitor<'a>,
    /// The P-positions that it has found, which may pass the estimate that the monitor has.
    found: u64,
}

/// About how many P-positions must be found to decide the third rows up to `last`.
fn work(last: u32) -> u64 {
    // Row `r` is searched from `r` to `r * sqrt(2)`, and a little further for its proof.
    let last = f64::from(last) + 1.0;
    (last * (0.2072 * last + 300.0)) as u64
}

/// The same for a search that stops at the width of a box, where its longest rows are undecided.
fn work_in_box(cols: u32) -> u64 {
    work(cols) * 7 / 10
}

/// About how long [`third_rows`] takes on one thread.
pub fn third_rows_seconds(last: u32) -> f64 {
    work(last) as f64 * SECONDS_EACH
}

impl<'a> MonitoredSweep<'a> {
    fn new(sweep: Sweep, work: u64, options: &'a SolveOptions, monitor: &'a Monitor) -> Self {
        monitor.start(work);
        Self { sweep, options, monitor, found: 0 }
    }

    fn advance(&mut self) -> Result<()> {
        self.monitor.check()?;
        Monitor::new(self.options.stop.as_deref(), &|_, _| ()).check()?;
        self.found += self.sweep.advance(self.options.thread_count()?).map_err(|error| {
            Error::NoRoom { reason: format!("cannot start a thread: {error}; ask for one thread") }
        })?;
        self.monitor.reach(self.found.min(self.monitor.total()));
        Ok(())
    }

    /// Goes on until this third row is decided.
    fn prove(&mut self, third: u32) -> Result<ThirdRow> {
        loop {
            let Some((row, cycle)) = self.sweep.next_decided() else {
                self.advance()?;
                continue;
            };
            let starts_at = cycle.as_ref().map(|cycle| cycle.starts_at);
            if starts_at == Some(row.kept_from) && row.kept_from > row.third {
                // The period may start earlier than what was kept, so start again and keep more.
                let last = self.sweep.last_third;
                let sweep = Sweep::new(last, 2 * self.sweep.margin + 1);
                *self = Self::new(sweep, work(last), self.options, self.monitor);
            } else if row.third == third {
                let checked_to = row.end.unwrap_or(self.sweep.second - 1);
                let proved = Tail::new(vec![third], cycle, Verdict::Finite, checked_to);
                return Ok(ThirdRow { proved, diagonal: row.diagonal, equal_rows: row.end });
            }
        }
    }
}

/// Stands in for the outcome table of a box of three rows.
pub(crate) struct ThreeRows<'a> {
    size: BoxSize,
    options: &'a SolveOptions,
}

impl<'a> ThreeRows<'a> {
    /// `None` unless the box has three rows, and the solver of standard Chomp must solve it.
    pub fn instead_of_solving(solver: &'a Solver, size: BoxSize) -> Option<Self> {
        let options = solver.options()?;
        let applies = size.rows() == 3
            && *solver.tables().rules() == Rules::Standard
            && solver.tables().table_for(&size.rectangle(), Kind::Outcome).is_err();
        applies.then_some(Self { size, options })
    }

    fn start(
        &self,
        last: u32,
        margin: u32,
        memory: u64,
        monitor: &'a Monitor,
    ) -> Result<MonitoredSweep<'a>> {
        let work = work(last).min(work_in_box(self.size.cols()));
        let seconds = work as f64 * SECONDS_EACH;
        let excess = if memory > self.options.memory {
            Excess::Memory { needed: memory, allowed: self.options.memory }
        } else if seconds > self.options.seconds {
            Excess::Time { needed: seconds, allowed: self.options.seconds }
        } else {
            return Ok(MonitoredSweep::new(Sweep::new(last, margin), work, self.options, monitor));
        };
        Err(Error::Unsolvable { position: self.size.rectangle(), kind: Kind::Outcome, excess })
    }

    /// Visits each third row `r` up to `last`, with the first row that is P for each second row
    /// from `r` to the box's width, or 0 where the box has none.
    pub fn for_each<E: From<Error>>(
        &self,
        last: u32,
        monitor: &'a Monitor,
        visit: &mut dyn FnMut(&[u32]) -> Result<(), E>,
    ) -> Result<(), E> {
        let cols = self.size.cols();
        // Up to 0.3 of the rows are undecided at once, and they keep all their first rows.
        let memory = u64::from(last).pow(2) / 4 + u64::from(cols) * BYTES_PER_ROW;
        let mut run = self.start(last, u32::MAX, memory, monitor)?;
        for third in 0..=last {
            let (row, cycle) = loop {
                monitor.check().map_err(Error::from)?;
                if run.sweep.second > cols {
                    break (run.sweep.rows.pop_front().expect("every row has started"), None);
                }
                match run.sweep.next_decided() {
                    Some(decided) => break decided,
                    None => run.advance()?,
                }
            };
            let later = cycle.iter().flat_map(|cycle| cycle.first_rows(run.sweep.second));
            let all = row.first_rows.into_iter().chain(later).chain(std::iter::repeat(0));
            let in_box = all.map(|p| if p <= cols { p } else { 0 });
            visit(&in_box.take((cols + 1 - third) as usize).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// The seconds and bytes that [`Self::openings`] takes.
    pub fn openings_cost(cols: u32) -> (f64, u64) {
        // The list of openings takes more than the search.
        (work_in_box(cols) as f64 * SECONDS_EACH, u64::from(cols) * 3 * BYTES_PER_ROW)
    }

    /// The winning first bites of the boards with all three rows, each after its columns.
    pub fn openings(&self, monitor: &'a Monitor) -> Result<Vec<(u32, Bite)>> {
        let cols = self.size.cols();
        let mut run = self.start(cols, 0, Self::openings_cost(cols).1, monitor)?;
        // A bite in the first row leaves a rectangle, which is N. Any other leaves `p,r,r` or `q,q,r`.
        let mut bites = Vec::new();
        let mut note = |row: &search::Row| {
            bites.push((row.diagonal, Bite::new(2, row.third + 1)));
            bites.extend(row.end.map(|end| (end, Bite::new(3, row.third + 1))));
        };
        while run.sweep.second <= cols {
            run.advance()?;
            while let Some((row, _)) = run.sweep.next_decided() {
                note(&row);
            }
        }
        run.sweep.rows.iter().for_each(note);
        bites.retain(|&(width, _)| width <= cols);
        Ok(bites)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_that_starts_before_the_kept_rows_is_found_again() {
        let monitor = Monitor::default();
        let options = SolveOptions::default();
        let verdicts = |margin| {
            let mut run =
                MonitoredSweep::new(Sweep::new(700, margin), work(700), &options, &monitor);
            let rows = (0..=700).map(|third| run.prove(third).unwrap());
            let mut rows: Vec<_> = rows.collect();
            rows.iter_mut().for_each(|row| row.proved.checked_to = 0);
            (rows, run.sweep.margin)
        };
        let (rows, margin) = verdicts(0);
        assert!(margin > 0, "it started again");
        assert_eq!(rows, verdicts(u32::MAX).0);
    }
}
