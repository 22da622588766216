//! Streaming, for thin boxes: the recursion from the first row down, with no pulling.
//!
//! A **layer** is the diagrams with one length of first row. The first row's carry is cut into
//! **slices** by the second row's length. Each thread takes a **band** of layers through the slices,
//! and the next band follows it a slice behind. After each round of bands, their layers go to the
//! store.

mod carry;
mod cost;
mod numbers;
mod outcome;
mod triangles;

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use carry::{Carry, Layout, Leaf};
use chomptb_reader::Kind;
pub(super) use cost::plan;
use numbers::{Grundies, Lengths, Lines};
use rayon::prelude::*;

use super::{Job, Monitor, Plan, Record, Store, Workers, vectorised};
use crate::error::Result;

/// Evaluates `$work` with `$layout` as the layout of the job's carries, whose type depends on it.
macro_rules! with_layout {
    ($job:expr, |$layout:ident| $work:expr) => {
        match $job.kind {
            // A triangle of three rows would be a whole layer, and leave threads no slices to share.
            Kind::Outcome if $job.rows() > 3 => {
                let $layout = Layout::new($job, triangles::Triangles);
                $work
            }
            Kind::Outcome => {
                let $layout = Layout::new($job, outcome::Outcomes);
                $work
            }
            Kind::Grundy => {
                let $layout = Layout::new($job, Lines(Grundies::new($job)));
                $work
            }
            _ => {
                let $layout = Layout::new($job, Lines(Lengths));
                $work
            }
        }
    };
}

pub(super) fn solve(
    job: &Job,
    plan: &Plan,
    store: &mut dyn Store,
    workers: &Workers,
) -> Result<()> {
    with_layout!(job, |layout| Stream::new(job, layout, workers.watch).run(plan, store, workers))
}

/// The bytes of the first row's carry and of its largest slice.
fn carry_bytes(job: &Job) -> (f64, f64) {
    with_layout!(job, |layout| layout.bytes())
}

struct Slice<U> {
    units: Mutex<Vec<U>>,
    /// The layer that it is ready for; 0 until it exists.
    next_layer: AtomicUsize,
}

impl<U> Slice<U> {
    fn lock(&self) -> MutexGuard<'_, Vec<U>> {
        self.units.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Stream<'a, L: Leaf> {
    job: &'a Job<'a>,
    layout: Layout<L>,
    watch: &'a Monitor<'a>,
    /// With two rows there is one, which is a single line.
    slices: Vec<Slice<L::Unit>>,
    /// Set when a band stops early, so that those behind it do not wait for ever.
    broken: AtomicBool,
}

/// Sets the flag when a band ends by an error or a panic.
struct BreakOnDrop<'a>(&'a AtomicBool);

impl Drop for BreakOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl<'a, L: Leaf> Stream<'a, L> {
    fn new(job: &'a Job<'a>, layout: Layout<L>, watch: &'a Monitor<'a>) -> Self {
        let slice = |_| Slice { units: Mutex::default(), next_layer: AtomicUsize::new(0) };
        let slices = (0..if job.rows() == 2 { 1 } else { job.cols() + 1 }).map(slice).collect();
        Self { job, layout, watch, slices, broken: AtomicBool::new(false) }
    }

    /// The rank at which a layer starts.
    fn start(&self, layer: usize) -> u64 {
        self.job.ranker.step(self.job.rows(), layer)
    }

    fn run(&self, plan: &Plan, store: &mut dyn Store, workers: &Workers) -> Result<()> {
        let Workers { team, pool, watch } = *workers;
        let (layers, count) = (self.job.cols() + 1, self.job.ranker.count());
        let Some(gap) = store.missing(0..count).first().map(|gap| gap.start) else { return Ok(()) };
        let mut first = self.job.ranker.length_at(self.job.rows(), gap, None);
        // A carry lives in one process, and the others only join in writing.
        let held = &*store;
        team.follow(|| pool.install(|| self.rebuild(first, held)))?;

        let threads = team.exchange(pool.current_num_threads())?[0];
        let states: Vec<Mutex<Vec<carry::Layer<L>>>> =
            (0..threads).map(|_| Mutex::default()).collect();
        while first < layers {
            let (end, band) = cost::round(self.job, plan, self.layout.bytes().1, first, threads);
            let records = match self.job.rows() {
                _ if !team.leads() => Ok(Vec::new()),
                2 => self.two_rows(first..end),
                _ => self.round(first..end, band, &states, pool),
            };
            store.write(&team.agree(records)?.iter().collect::<Vec<_>>(), workers)?;
            watch.reach(store.held(count));
            first = end;
        }
        Ok(())
    }

    /// Solves some layers on all threads. Each keeps its lower carries in `states` between rounds.
    fn round(
        &self,
        layers: Range<usize>,
        band: usize,
        states: &[Mutex<Vec<carry::Layer<L>>>],
        pool: &rayon::ThreadPool,
    ) -> Result<Vec<Record>> {
        // Bands are taken in order, so the one that a thread waits for is always running.
        let next = AtomicUsize::new(layers.start);
        let solved = pool.broadcast(|thread| {
            let (guard, mut records) = (BreakOnDrop(&self.broken), Vec::new());
            let mut states = states[thread.index()].lock().unwrap_or_else(PoisonError::into_inner);
            loop {
                let first = next.fetch_add(band, Relaxed);
                if first >= layers.end || self.broken.load(Relaxed) {
                    break;
                }
                states.resize_with(band, || self.layout.layer());
                self.band(first..layers.end.min(first + band), &mut states, &mut records)?;
            }
            std::mem::forget(guard);
            Ok(records)
        });
        let solved = solved.into_iter().collect::<Result<Vec<_>>>()?;
        let mut records: Vec<Record> = solved.into_iter().flatten().collect();
        records.sort_unstable_by_key(|record| record.places.start);
        Ok(records)
    }

    fn band(
        &self,
        layers: Range<usize>,
        states: &mut [carry::Layer<L>],
        records: &mut Vec<Record>,
    ) -> Result<()> {
        for (second, slice) in self.slices[..layers.end].iter().enumerate() {
            let first = layers.start.max(second);
            if !self.wait_for(slice, first) {
                return Ok(());
            }
            let mut units = slice.lock();
            for layer in first..layers.end {
                self.watch.check()?;
                let state = &mut states[layer - layers.start];
                self.layout.solve_slice(state, &mut units, layer, second);
                if layer == second {
                    self.begin_slice(second + 1, &units);
                }
            }
            drop(units);
            slice.next_layer.store(layers.end, Release);
        }
        records
            .extend(layers.zip(states).map(|(layer, state)| self.record(layer, &mut state.found)));
        Ok(())
    }

    fn record(&self, layer: usize, found: &mut L::Found) -> Record {
        let record = L::record(found, self.start(layer));
        self.watch.advance(record.len());
        record
    }

    /// Waits until a slice is ready for `layer`, unless the run breaks.
    fn wait_for(&self, slice: &Slice<L::Unit>, layer: usize) -> bool {
        let mut tries = 0;
        while slice.next_layer.load(Acquire) != layer {
            if self.broken.load(Relaxed) {
                return false;
            }
            tries += 1;
            if tries < 200 {
                std::thread::yield_now()
            } else {
                std::thread::sleep(Duration::from_micros(50))
            }
        }
        true
    }

    /// Makes the slice for a second row of `len` by widening the one before it.
    fn begin_slice(&self, len: usize, before: &[L::Unit]) {
        if let Some(slice) = self.slices.get(len) {
            let mut units = self.layout.allocate(self.job.rows() - 2, len);
            units[..before.len()].copy_from_slice(before);
            self.layout.widen(&mut units, self.job.rows() - 2, len - 1);
            *slice.lock() = units;
            slice.next_layer.store(len, Release);
        }
    }

    /// Makes the carry, and brings it past the layers that an earlier run solved.
    fn rebuild(&self, layers: usize, store: &dyn Store) -> Result<()> {
        let (ranker, rows) = (self.job.ranker, self.job.rows());
        *self.slices[0].lock() = match rows {
            2 => self.layout.allocate(1, self.job.cols() + 1),
            _ => self.layout.allocate(rows - 2, 0),
        };
        for layer in 0..layers {
            self.watch.check()?;
            if rows == 2 {
                let line = store.read(&[self.start(layer), self.start(layer + 1)])?.swap_remove(0);
                let units = &mut self.slices[0].lock();
                self.layout.replay(ranker, (&line, 0..line.len()), vec![layer as u32], units);
                self.layout.leaf.extend(units, layer);
                continue;
            }
            // A slice of three rows is a single line, too little to read from the store alone.
            let together = if rows == 3 { 1024 } else { 8 };
            let groups = self.slices[..=layer].par_chunks(together).enumerate();
            groups.try_for_each(|(group, slices)| {
                self.watch.check()?;
                let seconds = group * together..group * together + slices.len();
                let step = |second| ranker.step(rows - 1, second);
                let cuts = [seconds.start, seconds.end].map(|at| self.start(layer) + step(at));
                let (record, before) = (store.read(&cuts)?.swap_remove(0), step(seconds.start));
                for (second, slice) in seconds.zip(slices) {
                    let mut above = vec![0; rows - 1 - L::ROWS];
                    above[0] = second as u32;
                    let offsets = step(second) - before..step(second + 1) - before;
                    self.layout.replay(ranker, (&record, offsets), above, &mut slice.lock());
                }
                Ok::<_, crate::Error>(())
            })?;
            self.begin_slice(layer + 1, &self.slices[layer].lock());
        }
        self.slices
            .iter()
            .take(layers + 1)
            .for_each(|slice| slice.next_layer.store(layers, Release));
        Ok(())
    }

    /// With two rows a layer is a single line, which leaves nothing to share among threads.
    fn two_rows(&self, layers: Range<usize>) -> Result<Vec<Record>> {
        let mut units = self.slices[0].lock();
        let mut carry = [Carry { units: std::mem::take(&mut *units), at: 0 }];
        let (mut found, mut records) = (L::Found::default(), Vec::new());
        for layer in layers {
            self.watch.check()?;
            vectorised(
                #[inline(always)]
                || match layer {
                    0 => L::skip_empty(&mut found),
                    _ => self.layout.leaf.solve(&mut carry, layer, &mut found),
                },
            );
            records.push(self.record(layer, &mut found));
            self.layout.leaf.extend(&mut carry[0].units, layer);
        }
        *units = std::mem::take(&mut carry[0].units);
        Ok(records)
    }
}
