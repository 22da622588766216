//! Guesses about a table that decide no bytes, and so may be refitted.

use chomptb_reader::raw::Header;
use chomptb_reader::{Kind, Rules, Table};

use super::frozen::standard_largest_value;
use crate::cost::{Method, Op, Plan};
use crate::job::Job;
use crate::values::{Form, Rule};

/// About a job's largest value.
pub fn largest_value(job: &Job) -> f64 {
    if let Rules::Weighted(grid) = job.rules {
        return 4.0 * grid.cells().map(|weight| weight.abs() as f64).fold(0.0, f64::max);
    }
    let limit = job.capabilities().bite_limit.filter(|_| job.kind == Kind::Grundy);
    standard_largest_value(job).min(limit.map_or(f64::MAX, |cells| 4.0 * cells as f64))
}

/// Whether copying a table is quicker than solving its places by the plan for a larger one.
pub fn is_quicker_to_copy(table: &Table, larger: &Header, plan: &Plan) -> bool {
    let places = table.index().places() as f64;
    // Each value is written once and decoded three times: to check it, to copy it and to use it.
    let copying = match Rule::of(table.info().kind).form {
        Form::Losses => {
            (Op::OutcomeFound * 1.0 + Op::ReadBack * (3.0 * 2.0)) * table.info().p_positions as f64
        }
        Form::Counts | Form::Scores => {
            (Op::LengthFound * 1.0 + Op::ReadBack * (3.0 * 1.5)) * places
        }
    };
    let spared = match plan.method {
        Method::Blocks(_) => plan.work,
        // Rebuilding a stream's carry takes as long as solving, but for searching sets of values.
        Method::Stream => Op::StreamGrundyWord * plan.work.0[Op::StreamGrundyWord as usize],
    };
    let share = places / larger.index.places() as f64;
    // The estimates mean little below a fiftieth of a second.
    copying.seconds() < share * spared.seconds() + 0.02
}
