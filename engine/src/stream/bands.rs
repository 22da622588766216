//! Sharing a stream's layers among threads.
//!
//! The first row's carry is cut into **slices** by the second row's length. Each thread takes a
//! **band** of layers through the slices in order, and the next band follows one slice behind.
//!
//! `L` says how one kind of value is packed into a carry, as a list of `L::Unit`. A **line** is the
//! diagrams that differ only in their last row.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use chomptb_reader::raw::Ranker;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::carry::{Carry, CarryLayout, LayerState, Leaf};
use crate::drive::Source;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::monitor::Monitor;
use crate::values::Run;
use crate::vector::vectorised;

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

pub struct Stream<'a, L: Leaf> {
    job: &'a Job<'a, Ranker>,
    pub layout: CarryLayout<L>,
    monitor: &'a Monitor<'a>,
    /// With two rows there is one, which is a single line.
    slices: Vec<Slice<L::Unit>>,
    /// For each thread: the carries of the rows below the first, for each layer of its band.
    states: Vec<Mutex<Vec<LayerState<L>>>>,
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
    pub fn new(
        job: &'a Job<Ranker>,
        layout: CarryLayout<L>,
        threads: usize,
        monitor: &'a Monitor<'a>,
    ) -> Self {
        let slice = |_| Slice { units: Mutex::default(), next_layer: AtomicUsize::new(0) };
        let count = if job.rows() == 2 { 1 } else { job.cols() + 1 };
        let slices: Vec<_> = (0..count).map(slice).collect();
        *slices[0].lock() = match job.rows() {
            2 => layout.allocate(1, job.cols() + 1),
            rows => layout.allocate(rows - 2, 0),
        };
        let states = (0..threads).map(|_| Mutex::default()).collect();
        Self { job, layout, monitor, slices, states, broken: AtomicBool::new(false) }
    }

    /// The rank at which a layer starts.
    fn start(&self, layer: usize) -> u64 {
        self.job.ranker.step(self.job.rows(), layer)
    }

    /// Solves the next layers on all threads, `band_size` at a time on each.
    pub fn solve(
        &self,
        layers: Range<usize>,
        band_size: usize,
        pool: &ThreadPool,
    ) -> Result<Vec<Run>> {
        if self.job.rows() == 2 {
            return self.two_rows(layers);
        }
        // Bands are taken in order, so the one that a thread waits for is always running.
        let next = AtomicUsize::new(layers.start);
        let solved = pool.broadcast(|thread| {
            let guard = BreakOnDrop(&self.broken);
            let mut runs = Vec::new();
            let mut states =
                self.states[thread.index()].lock().unwrap_or_else(PoisonError::into_inner);
            loop {
                let first = next.fetch_add(band_size, Relaxed);
                if first >= layers.end || self.broken.load(Relaxed) {
                    break;
                }
                states.resize_with(band_size, || self.layout.layer());
                self.solve_band(first..layers.end.min(first + band_size), &mut states, &mut runs)?;
            }
            std::mem::forget(guard);
            Ok(runs)
        });
        let solved = solved.into_iter().collect::<Result<Vec<_>>>()?;
        let mut runs: Vec<Run> = solved.into_iter().flatten().collect();
        runs.sort_unstable_by_key(|run| run.places.start);
        Ok(runs)
    }

    fn solve_band(
        &self,
        layers: Range<usize>,
        states: &mut [LayerState<L>],
        runs: &mut Vec<Run>,
    ) -> Result<()> {
        for (second, slice) in self.slices[..layers.end].iter().enumerate() {
            let first = layers.start.max(second);
            if !self.wait_for(slice, first) {
                return Ok(());
            }
            let mut units = slice.lock();
            for layer in first..layers.end {
                self.monitor.check()?;
                let state = &mut states[layer - layers.start];
                self.layout.solve_slice(state, &mut units, layer, second);
                if layer == second {
                    self.begin_slice(second + 1, &units);
                }
            }
            drop(units);
            slice.next_layer.store(layers.end, Release);
        }
        runs.extend(layers.zip(states).map(|(layer, state)| self.run(layer, &mut state.found)));
        Ok(())
    }

    fn run(&self, layer: usize, found: &mut L::Output) -> Run {
        let run = L::run(found, self.start(layer));
        self.monitor.advance(run.len());
        run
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

    /// Brings the carry past the layers that an earlier run solved.
    pub fn rebuild(&self, layers: usize, source: &dyn Source) -> Result<()> {
        let ranker = self.job.ranker;
        let rows = self.job.rows();
        for layer in 0..layers {
            self.monitor.check()?;
            if rows == 2 {
                let line = source.read_one(self.start(layer)..self.start(layer + 1))?;
                let units = &mut self.slices[0].lock();
                self.layout.join_saved(ranker, (&line, 0..line.len()), vec![layer as u32], units);
                self.layout.leaf.extend(units, layer);
                continue;
            }
            // A slice of three rows is a single line, too little to read back alone.
            let together = if rows == 3 { 1024 } else { 8 };
            let groups = self.slices[..=layer].par_chunks(together).enumerate();
            groups.try_for_each(|(group, slices)| {
                self.monitor.check()?;
                let second_rows = group * together..group * together + slices.len();
                let step = |second| ranker.step(rows - 1, second);
                let cuts =
                    [second_rows.start, second_rows.end].map(|at| self.start(layer) + step(at));
                let run = source.read_one(cuts[0]..cuts[1])?;
                let before = step(second_rows.start);
                for (second, slice) in second_rows.zip(slices) {
                    // The rows from the second down to the slice's first leaf.
                    let mut above = vec![0; rows - 1 - L::ROWS];
                    above[0] = second as u32;
                    let offsets = step(second) - before..step(second + 1) - before;
                    self.layout.join_saved(ranker, (&run, offsets), above, &mut slice.lock());
                }
                Ok::<_, Error>(())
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
    fn two_rows(&self, layers: Range<usize>) -> Result<Vec<Run>> {
        let mut units = self.slices[0].lock();
        let mut carry = [Carry { units: std::mem::take(&mut *units), at: 0 }];
        let mut found = L::Output::default();
        let mut runs = Vec::new();
        for layer in layers {
            self.monitor.check()?;
            vectorised(
                #[inline(always)]
                || match layer {
                    0 => L::skip_empty(&mut found),
                    _ => self.layout.leaf.solve(&mut carry, layer, &mut found),
                },
            );
            runs.push(self.run(layer, &mut found));
            self.layout.leaf.extend(&mut carry[0].units, layer);
        }
        *units = std::mem::take(&mut carry[0].units);
        Ok(runs)
    }
}
