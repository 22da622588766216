//! What streaming costs, and how many layers it takes at once.

use chomptb_reader::raw::Ranker;

use crate::cost::{Method, Op, Plan, ROUND_SECONDS, Resources};
use crate::job::Job;
use crate::table::outline_p_share;
use crate::values::Kernel;

/// The bytes of values that a round aims at. They are never read back, so more would gain nothing.
const ROUND_BYTES: f64 = 32e6;

/// The layers in a band: as many as keep their second rows' carries in the cache.
fn cached_band(slice_bytes: f64) -> usize {
    ((1 << 19) as f64 / slice_bytes).clamp(1.0, 64.0) as usize
}

/// The layer after a round that starts at `first`, and the layers in each of its bands. Every
/// thread gets equally many bands, and at least one layer.
pub fn round(
    job: &Job<Ranker>,
    plan: &Plan,
    slice_bytes: f64,
    first: usize,
    threads: usize,
) -> (usize, usize) {
    let ranker = job.ranker;
    let layers = job.cols() + 1;
    let reach = ranker.step(job.rows(), first).saturating_add(plan.section_limit);
    let fitting =
        if reach < ranker.count() { ranker.length_at(job.rows(), reach, None) } else { layers };
    let each = (fitting - first).div_ceil(threads).max(1);
    let bands = each.div_ceil(cached_band(slice_bytes));
    let band = if fitting == layers { each.div_ceil(bands) } else { each / bands };
    (layers.min(first + threads * bands * band), band)
}

/// The plan, given the bytes of the first row's carry and of its largest slice.
pub fn plan(job: &Job<Ranker>, kernel: Kernel, resources: Resources, bytes: (f64, f64)) -> Plan {
    let (carry, slice) = bytes;
    let (rows, cols) = (job.rows(), job.cols());
    let count = job.ranker.count() as f64;
    // The box has as many lines as its last layer has diagrams.
    let layer = job.ranker.size(rows - 1, cols) as f64;
    let carries = (rows - 1) as f64;
    let (work, place_bytes) = match kernel {
        Kernel::Outcomes => {
            let leaves = if rows == 3 { layer } else { job.ranker.size(rows - 2, cols) as f64 };
            let words = (layer + count / 64.0) * carries;
            let share = outline_p_share(job);
            let work = Op::StreamLeaf * leaves + Op::StreamWord * words;
            (work + Op::StreamFound * (share * count), 2.0 * share + 1e-4)
        }
        Kernel::Grundy => {
            let words = job.cells() as f64 / 64.0;
            ((Op::StreamGrundy * 1.0 + Op::StreamGrundyWord * words) * (carries * count), 2.0)
        }
        Kernel::Lengths => (Op::StreamLength * (carries * count), 2.0),
    };
    let threads = if rows == 2 { 1.0 } else { resources.threads as f64 };
    let timely = ROUND_SECONDS * threads / work.seconds() * count;
    let usual = timely.min(ROUND_BYTES / place_bytes);
    let limit = resources.overrides.map_or(usual, |o| 4.0 * o.section as f64);
    // A round may pass its limit by a layer for each thread.
    let round = (limit + threads * layer).min(count);
    // The threads' lists grow by doubling, and are then copied into runs.
    let band = (cached_band(slice) as f64).min((limit / layer / threads).ceil());
    let in_bands = (threads * band * layer).min(count);
    let runs = place_bytes * (1.5 * in_bands + (1.0 + resources.writing) * round);
    let lower_carries = threads * cached_band(slice).min(cols) as f64 * 1.1 * slice;
    // A run counts its P-positions in 32 bits.
    let fits_a_run = place_bytes * layer < 8e9;
    Plan {
        method: Method::Stream,
        section_limit: limit as u64,
        round_seconds: ROUND_SECONDS.max(work.seconds() * layer / count),
        cache_bytes: 0,
        writing: resources.writing,
        work,
        seconds: work.seconds() / threads,
        memory: if fits_a_run {
            carry + lower_carries + runs + 100.0 * cols as f64
        } else {
            f64::MAX
        },
    }
}
