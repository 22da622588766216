//! Passing all third rows over longer and longer second rows, and proving each in turn.

use std::collections::VecDeque;
use std::f64::consts::SQRT_2;
use std::sync::mpsc;
use std::{io, thread};

use super::super::cycle::{Cycle, lcm};
use super::search::{Batch, Row, WIDTH};

/// The batches between two rounds of proofs. It is fixed, so that records do not depend on the
/// number of threads.
const BATCHES: usize = 4;
/// The third rows that a thread hands to the next at a time.
const CHUNK: usize = 256;

/// The search, between two second rows.
pub(super) struct Sweep {
    /// Every second row below this has been searched.
    pub second: u32,
    /// The third rows from the first that is not yet decided.
    pub rows: VecDeque<Row>,
    pub last_third: u32,
    /// How long before a row is expected to settle its first rows are kept.
    pub margin: u32,
    decided: Decided,
    batches: [Batch; BATCHES],
}

/// What the third rows that are decided take from all later ones.
#[derive(Default)]
struct Decided {
    /// For each `p`, whether one of them has it on the diagonal.
    on_diagonal: Vec<bool>,
    diagonal_top: u32,
    /// For each difference, whether it is that of a row with period 1.
    constant: Vec<bool>,
    /// The cycles with longer periods.
    cycles: Vec<Cycle>,
    /// The second row from which all have ended or repeat.
    settled: u32,
    /// The least common multiple of their periods.
    stride: u32,
}

impl Sweep {
    pub fn new(last_third: u32, margin: u32) -> Self {
        Self {
            second: 0,
            rows: VecDeque::new(),
            last_third,
            margin,
            decided: Decided { stride: 1, ..Decided::default() },
            batches: Default::default(),
        }
    }

    /// Searches the next few hundred second rows, and gives about how many P-positions it found.
    ///
    /// It fails only if it cannot start a thread.
    pub fn advance(&mut self, threads: usize) -> io::Result<u64> {
        let start = self.second;
        self.second += WIDTH * BATCHES as u32;
        let thirds = self.second.min(self.last_third + 1);
        self.rows.extend((start..thirds).map(|third| {
            // Rows end, or start to repeat, close to this second row.
            let settles_at = (f64::from(third) * SQRT_2) as u32;
            let kept_from = settles_at.saturating_sub(self.margin).max(third);
            Row { third, kept_from, ..Row::default() }
        }));
        // By induction `p <= q + r + 1`, as all that could take it have a lower bound.
        let values = (self.second + thirds + 2) as usize;
        self.decided.on_diagonal.resize(values, false);
        self.decided.constant.resize(values, false);

        let searched = self.rows.len() as u64 * u64::from(self.second - start);

        // Each thread has some of the batches, and the third rows flow from one to the next.
        let (front, back) = self.rows.as_mut_slices();
        let (sender, mut incoming) = mpsc::channel();
        for chunk in front.chunks_mut(CHUNK).chain(back.chunks_mut(CHUNK)) {
            sender.send(chunk).expect("the receiver is alive");
        }
        drop(sender);
        let decided = &self.decided;
        let share = BATCHES.div_ceil(threads);
        thread::scope(|scope| {
            for (at, batches) in (0..).step_by(share).zip(self.batches.chunks_mut(share)) {
                let (outgoing, next) = mpsc::channel();
                let chunks = std::mem::replace(&mut incoming, next);
                let work = move || {
                    for (index, batch) in (at as u32..).zip(&mut *batches) {
                        decided.prepare(batch, start + index * WIDTH);
                    }
                    for chunk in chunks {
                        for batch in &mut *batches {
                            chunk.iter_mut().for_each(|row| batch.visit(row));
                        }
                        outgoing.send(chunk).ok();
                    }
                };
                if at + share < BATCHES {
                    thread::Builder::new().spawn_scoped(scope, work)?;
                } else {
                    work();
                }
            }
            Ok(searched)
        })
    }

    /// Takes the next third row if it is now decided, with its cycle unless it is finite.
    pub fn next_decided(&mut self) -> Option<(Row, Option<Cycle>)> {
        let row = self.rows.front()?;
        let cycle = match row.end {
            Some(_) => None,
            None => Some(self.prove(row)?),
        };
        let row = self.rows.pop_front()?;
        self.decided.add(&row, cycle.as_ref());
        Some((row, cycle))
    }

    /// The row's cycle, if its state has recurred while all shorter third rows were repeating.
    ///
    /// The state at a second row is the set of free first rows, less that second row.
    fn prove(&self, row: &Row) -> Option<Cycle> {
        let Decided { settled, stride, ref on_diagonal, .. } = self.decided;
        let span = self.second.checked_sub(settled.max(row.kept_from))?;
        let free_from = |from: u32| {
            let below = (from..row.bottom).filter(|&p| !on_diagonal[p as usize]);
            below.chain(row.holes.iter().copied().filter(move |&p| p >= from))
        };
        let recurs = |&steps: &u32| {
            let taken_since = &row.first_rows[row.first_rows.len() - steps as usize..];
            let mut then: Vec<u32> = free_from(self.second - steps).collect();
            then.extend(taken_since);
            then.sort_unstable();
            let now = free_from(self.second).chain(row.top..row.top + steps);
            then.into_iter().map(|p| p + steps).eq(now)
        };
        let steps = (stride..=span).step_by(stride as usize).find(recurs)?;
        Some(Cycle::new(row.kept_from, &row.first_rows, steps as usize))
    }
}

impl Decided {
    fn add(&mut self, row: &Row, cycle: Option<&Cycle>) {
        self.on_diagonal[row.diagonal as usize] = true;
        self.diagonal_top = self.diagonal_top.max(row.diagonal + 1);
        if let Some(end) = row.end {
            self.settled = self.settled.max(end + 1);
        }
        if let Some(cycle) = cycle {
            self.settled = self.settled.max(cycle.starts_at);
            self.stride = lcm(self.stride, cycle.period());
            match cycle.differences[..] {
                [difference] => self.constant[difference as usize] = true,
                _ => self.cycles.push(cycle.clone()),
            }
        }
    }

    /// Sets up a batch as if these rows had visited it.
    fn prepare(&self, batch: &mut Batch, start: u32) {
        let from = start as usize;
        batch.start = start;
        // The empty diagram is no position.
        batch.lowest = start.max(1);
        batch.diagonal_top = self.diagonal_top;
        batch.on_diagonal.clone_from(&self.on_diagonal);
        batch.scratch.resize(self.on_diagonal.len(), 0);
        batch.free.resize(self.on_diagonal.len(), 0);
        let previous = from.saturating_sub(BATCHES * WIDTH as usize);
        batch.free[previous..from].fill(0);
        // With each step in `p`, every difference moves on to the next second row.
        let mut window = 0;
        let taken = self.constant.iter().zip(&self.on_diagonal[from..]);
        for (free, (&constant, &on_diagonal)) in batch.free[from..].iter_mut().zip(taken) {
            window = window << 1 | u64::from(!constant);
            *free = window * u64::from(!on_diagonal);
        }
        for cycle in &self.cycles {
            for (bit, p) in (0..WIDTH).zip(cycle.first_rows(start)) {
                batch.free[p as usize] &= !(1 << bit);
            }
        }
    }
}
