//! Guesses at a table's values that decide no bytes, for estimates of its size.

use chomptb_reader::{Kind, Rules};

use super::frozen::standard_largest_value;
use crate::job::Job;

/// About a job's largest value.
pub fn largest_value(job: &Job) -> f64 {
    if let Rules::Weighted(grid) = job.rules {
        return 4.0 * grid.cells().map(|weight| weight.abs() as f64).fold(0.0, f64::max);
    }
    let limit = job.capabilities().bite_limit.filter(|_| job.kind == Kind::Grundy);
    standard_largest_value(job).min(limit.map_or(f64::MAX, |cells| 4.0 * cells as f64))
}
