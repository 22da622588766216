//! What streaming costs, and how many layers it takes at once.

use chomptb_reader::Kind;

use super::carry_bytes;
use crate::cost::p_share;
use crate::plan::ROUND_SECONDS;
use crate::{Job, Means, Method, Plan};

/// The records that a round aims at. Layers are never pulled from, so holding more gains nothing.
const ROUND_BYTES: f64 = 32e6;

/// The layers in a band: as many as keep their second rows' carries in the cache.
fn cached_band(slice_bytes: f64) -> usize {
    ((1 << 19) as f64 / slice_bytes).clamp(1.0, 64.0) as usize
}

/// The layer after a round that starts at `first`, and the layers in each of its bands. Every
/// thread gets equally many bands, and at least one layer.
pub(super) fn round(
    job: &Job,
    plan: &Plan,
    slice_bytes: f64,
    first: usize,
    threads: usize,
) -> (usize, usize) {
    let (ranker, layers) = (job.ranker, job.cols() + 1);
    let reach = ranker.step(job.rows(), first).saturating_add(plan.section_limit);
    let fitting =
        if reach < ranker.count() { ranker.length_at(job.rows(), reach, None) } else { layers };
    let each = (fitting - first).div_ceil(threads).max(1);
    let bands = each.div_ceil(cached_band(slice_bytes));
    let band = if fitting == layers { each.div_ceil(bands) } else { each / bands };
    (layers.min(first + threads * bands * band), band)
}

pub(crate) fn plan(job: &Job, means: Means) -> Plan {
    let (rows, cols, count) = (job.rows(), job.cols(), job.ranker.count() as f64);
    // The box has as many lines as its last layer has diagrams.
    let layer = job.ranker.size(rows - 1, cols) as f64;
    let carries = (rows - 1) as f64;
    let triangles = job.ranker.size(rows - 2, cols) as f64;
    let (nanos, bytes) = match job.kind {
        Kind::Outcome => {
            let losses = p_share(job) * count;
            let leaves = if rows == 3 { 20.0 * layer } else { 25.0 * triangles };
            let words = (layer + count / 64.0) * 0.2 * carries;
            (leaves + words + 18.0 * losses, 2.0 * p_share(job) + 1e-4)
        }
        Kind::Grundy => {
            (20.0 * layer + (4.0 + carries * (6.0 + job.cells() as f64 / 150.0)) * count, 2.0)
        }
        _ => (12.0 * carries * layer + 6.5 * count, 2.0),
    };
    let (carry, slice) = carry_bytes(job);
    let threads = if rows == 2 { 1.0 } else { means.threads as f64 };
    let timely = ROUND_SECONDS * threads * 1e9 / nanos * count;
    let limit = means.squeeze.map_or(timely.min(ROUND_BYTES / bytes), |s| 4.0 * s.section as f64);
    // A round may pass its limit by a layer for each thread.
    let round = (limit + threads * layer).min(count);
    // The threads' lists grow by doubling, and are then copied into records.
    let band = (cached_band(slice) as f64).min((limit / layer / threads).ceil());
    let in_bands = (threads * band * layer).min(count);
    let records = bytes * (1.5 * in_bands + (1.0 + means.writing) * round);
    let lower_carries = threads * cached_band(slice).min(cols) as f64 * 1.1 * slice;
    // A record counts its P-positions in 32 bits.
    let countable = bytes * layer < 8e9;
    Plan {
        method: Method::Stream,
        section_limit: limit as u64,
        round_seconds: ROUND_SECONDS,
        cache_bytes: 0,
        writing: means.writing,
        seconds: nanos / 1e9 / threads,
        memory: if countable {
            carry + lower_carries + records + 100.0 * cols as f64
        } else {
            f64::MAX
        },
    }
}
