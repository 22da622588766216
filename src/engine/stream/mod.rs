//! Streaming, for thin boxes: the recursion from the first row down, with no pulling.
//!
//! A **layer** is the diagrams with one length of first row, and fills one slot. The first row's
//! carry is cut into **slices** by the second row's length. Each thread takes a **band** of layers
//! through the slices, and the next band follows it a slice behind.

mod carry;
mod grundy;
mod length;
mod outcome;

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use carry::{Carry, Layout, Lines};
use chomptb_reader::Kind;
use rayon::prelude::*;

use super::{Crew, Job, Watch, vectorised};
use crate::error::Result;
use crate::journal::record::Draft;
use crate::journal::{Journal, Slots};

pub(super) fn solve(job: &Job, dir: &Path, seal: u32, crew: &Crew) -> Result<Journal> {
    let starts = (0..=job.cols()).map(|len| job.ranker.step(job.rows(), len)).collect();
    let mut journal = Journal::join(dir, seal, Slots::new(starts, job.size.count()), crew.team)?;
    let worked = match job.kind {
        // A carry lives in one process.
        _ if !crew.team.leads() => Ok(()),
        Kind::Outcome => Stream::new(job, outcome::Outcomes, &journal, crew.watch).run(crew),
        Kind::Grundy => {
            Stream::new(job, grundy::Grundies::new(job), &journal, crew.watch).run(crew)
        }
        _ => Stream::new(job, length::Lengths, &journal, crew.watch).run(crew),
    };
    journal.publish(crew.team, worked)?;
    Ok(journal)
}

/// The bytes of the first row's carry and of its largest slice.
pub(super) fn carry_bytes(job: &Job) -> (f64, f64) {
    match job.kind {
        Kind::Outcome => Layout::new(job, outcome::Outcomes).bytes(),
        Kind::Grundy => Layout::new(job, grundy::Grundies::new(job)).bytes(),
        _ => Layout::new(job, length::Lengths).bytes(),
    }
}

/// The layers in a band: as many as keep their second rows' carries in the cache.
pub(super) fn band_layers(slice_bytes: f64) -> usize {
    ((1 << 19) as f64 / slice_bytes).clamp(4.0, 64.0) as usize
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

struct Stream<'a, L: Lines> {
    job: &'a Job<'a>,
    layout: Layout<L>,
    journal: &'a Journal,
    watch: &'a Watch<'a>,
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

impl<'a, L: Lines> Stream<'a, L> {
    fn new(job: &'a Job<'a>, lines: L, journal: &'a Journal, watch: &'a Watch<'a>) -> Self {
        let slice = |_| Slice { units: Mutex::default(), next_layer: AtomicUsize::new(0) };
        let (layout, slices) = (Layout::new(job, lines), (0..=job.cols()).map(slice).collect());
        Self { job, layout, journal, watch, slices, broken: AtomicBool::new(false) }
    }

    fn run(&self, crew: &Crew) -> Result<()> {
        let layers = self.job.cols() + 1;
        let kept = (0..layers).take_while(|&layer| self.journal.has(layer)).count();
        self.watch.resume(self.job.ranker.step(self.job.rows(), kept));
        if kept == layers {
            return Ok(());
        }
        if self.job.rows() == 2 {
            return self.two_rows(kept);
        }
        *self.slices[0].lock() = self.layout.allocate(self.job.rows() - 2, 0);
        crew.pool.install(|| (0..kept).try_for_each(|layer| self.replay(layer)))?;
        self.slices[..=kept].iter().for_each(|slice| slice.next_layer.store(kept, Release));

        // Bands are taken in order, so the one that a thread waits for is always running.
        let (band, next) = (band_layers(self.layout.bytes().1), AtomicUsize::new(kept));
        let results = crew.pool.broadcast(|_| {
            let guard = BreakOnDrop(&self.broken);
            let (mut states, mut draft) = (Vec::new(), Draft::default());
            loop {
                let first = next.fetch_add(band, Relaxed);
                if first >= layers || self.broken.load(Relaxed) {
                    break;
                }
                states.resize_with(band, || self.layout.layer());
                self.band(first..layers.min(first + band), &mut states, &mut draft)?;
            }
            std::mem::forget(guard);
            Ok(())
        });
        results.into_iter().collect()
    }

    fn band(
        &self,
        layers: Range<usize>,
        states: &mut [carry::Layer<L>],
        draft: &mut Draft,
    ) -> Result<()> {
        for (second, slice) in self.slices[..layers.end].iter().enumerate() {
            self.watch.check()?;
            let first = layers.start.max(second);
            if !self.wait_for(slice, first) {
                return Ok(());
            }
            let mut units = slice.lock();
            for layer in first..layers.end {
                let state = &mut states[layer - layers.start];
                self.layout.solve_slice(state, &mut units, layer, second);
                if layer == second {
                    self.begin_slice(second + 1, &units);
                }
            }
            drop(units);
            slice.next_layer.store(layers.end, Release);
        }
        layers
            .zip(states)
            .try_for_each(|(layer, state)| self.record(layer, &mut state.found, draft))
    }

    fn record(&self, layer: usize, found: &mut L::Found, draft: &mut Draft) -> Result<()> {
        self.journal.append(layer, L::record(found, draft))?;
        self.watch.advance(self.journal.slots.size(layer));
        Ok(())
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

    /// Brings the carry past a layer that an earlier run solved.
    fn replay(&self, layer: usize) -> Result<()> {
        self.watch.check()?;
        self.slices[..=layer].par_iter().enumerate().for_each(|(second, slice)| {
            let step = |len| self.job.ranker.step(self.job.rows() - 1, len);
            let mut rows = vec![0; self.job.rows() - 2];
            rows[0] = second as u32;
            self.layout.replay(
                self.journal,
                layer,
                step(second)..step(second + 1),
                rows,
                &mut slice.lock(),
            );
        });
        self.begin_slice(layer + 1, &self.slices[layer].lock());
        Ok(())
    }

    /// With two rows a layer is a single line, which leaves nothing to share among threads.
    fn two_rows(&self, kept: usize) -> Result<()> {
        let mut carry = [Carry { units: self.layout.allocate(1, self.job.cols() + 1), at: 0 }];
        let (mut found, mut draft) = (L::Found::default(), Draft::default());
        for layer in 0..=self.job.cols() {
            self.watch.check()?;
            if layer < kept {
                let (offsets, rows) = (0..layer as u64 + 1, vec![layer as u32]);
                self.layout.replay(self.journal, layer, offsets, rows, &mut carry[0].units);
            } else {
                vectorised(
                    #[inline(always)]
                    || match layer {
                        0 => L::skip_empty(&mut found),
                        _ => self.layout.lines.solve(&mut carry, layer, &mut found),
                    },
                );
                self.record(layer, &mut found, &mut draft)?;
            }
            self.layout.lines.extend(&mut carry[0].units, layer);
        }
        Ok(())
    }
}
