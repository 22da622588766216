//! Blocks in waves: each block pulls its head's bites from finished blocks, and then is solved alone.

mod batch;
mod general;
mod grundy;
mod leaf;
mod length;
mod outcome;
pub(super) mod plan;
mod pull;
mod recursion;

use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use batch::Batch;
pub use batch::{WaveLoad, wave_loads};
use chomptb_reader::{Kind, Rules};
use plan::Block;
use rayon::prelude::*;

use super::{Crew, Job};
use crate::error::Result;
use crate::journal::Journal;

/// Solves blocks of one kind. Each thread has its own.
trait Kernel: Send {
    /// Solves blocks with equally many tail rows, largest first, and appends their records.
    fn solve(&mut self, blocks: &[Block], journal: &Journal) -> Result<()>;
}

/// The most blocks that a kernel takes at once.
fn lanes(job: &Job) -> usize {
    if *job.rules == Rules::Standard && job.kind == Kind::Outcome { outcome::LANES } else { 1 }
}

pub(super) fn solve(job: &Job, limit: u64, dir: &Path, seal: u32, crew: &Crew) -> Result<Journal> {
    let (Crew { team, pool, watch }, (waves, slots)) = (*crew, plan::waves(job, limit));
    let mut journal = Journal::join(dir, seal, slots, team)?;
    let kept = (0..journal.slots.len()).filter(|&slot| journal.has(slot));
    watch.resume(kept.map(|slot| journal.slots.size(slot)).sum());

    let kernel = |_| -> Box<dyn Kernel> {
        match job.kind {
            _ if *job.rules != Rules::Standard => Box::new(general::General::new(job)),
            Kind::Outcome => Box::new(outcome::Outcomes::new(job)),
            Kind::Grundy => Box::new(grundy::Grundies::new(job)),
            _ => Box::new(length::Lengths::new(job)),
        }
    };
    let mut kernels: Vec<_> = (0..pool.current_num_threads()).map(kernel).collect();
    // Every process must cut a wave in the same way, whatever its own number of threads.
    let workers = team.share(&[kernels.len() as u64]).concat();

    for mut wave in waves {
        wave.retain(|block| !journal.has(block.slot as usize));
        if wave.is_empty() {
            continue;
        }
        let batches = batch::cut(job, &journal.slots, &mut wave, &workers);
        let (mine, theirs): (Vec<Batch>, Vec<Batch>) =
            batches.into_iter().partition(|batch| batch.process == team.index());
        let next = AtomicUsize::new(0);
        let work = |kernel: &mut Box<dyn Kernel>| {
            while let Some(batch) = mine.get(next.fetch_add(1, Relaxed)) {
                let solved = watch.check().and_then(|()| kernel.solve(batch.blocks, &journal));
                solved.inspect_err(|_| next.store(mine.len(), Relaxed))?;
                watch.advance(batch.ranks);
            }
            Ok(())
        };
        let worked = pool.install(|| kernels.par_iter_mut().with_max_len(1).try_for_each(work));
        journal.publish(team, worked)?;
        watch.advance(theirs.iter().map(|batch| batch.ranks).sum());
    }
    Ok(journal)
}
