//! The formulas that decide a table's bytes. **Never refit them.**
//!
//! A header's size of page and width of number are chosen before any value is known, from the
//! guesses here. With other guesses the same command would write other bytes, and would not know
//! its own journals. They use only arithmetic that rounds alike on every processor.

use chomptb_reader::Rules;
use chomptb_reader::raw::{CellRanker, Header, Ranker};

use crate::job::{Job, Space};
use crate::values::Form;

/// Sets a header's size of page, and the width of number to start with, for the table of a job.
pub fn lay_out(header: &mut Header, job: &Job) {
    let places = header.index.places();
    header.choose_page_size((p_share(job) * places as f64) as u64);
    let is_surely_wide = *job.rules == Rules::Standard && standard_largest_value(job) > 320.0;
    header.value_bytes = match job.rule().form {
        Form::Losses => 0,
        Form::Counts | Form::Scores => 1 + usize::from(is_surely_wide),
    };
}

/// About the share of a job's diagrams that are P-positions.
pub fn p_share(job: &Job) -> f64 {
    match job.ranker {
        Space::Outline(ranker) => outline_p_share(&job.with_ranker(ranker)),
        Space::Cells(ranker) => cells_p_share(&job.with_ranker(ranker)),
    }
}

/// About the largest Grundy value or length of a job's diagrams, in standard Chomp.
pub fn standard_largest_value(job: &Job) -> f64 {
    match job.ranker {
        Space::Outline(ranker) => outline_largest_value(&job.with_ranker(ranker)),
        Space::Cells(ranker) => ranker.cells().into(),
    }
}

/// In standard Chomp the share is inverse to the number of cells, by a factor that depends on how
/// square the outline is.
pub fn outline_p_share(job: &Job<Ranker>) -> f64 {
    let aspect = job.aspect();
    let factor = match job.rows().min(job.cols()) {
        1 => 1.0,
        2 => 0.25,
        _ => 0.3 + 0.24 * aspect + 0.14 * (aspect * aspect) * (aspect * aspect),
    };
    for_game(job, 1.0 / (factor * job.cells() as f64).max(1.0), 1.9)
}

pub fn cells_p_share(job: &Job<CellRanker>) -> f64 {
    let cells = f64::from(job.ranker.cells());
    for_game(job, 1.0 / (3.4 * cells.sqrt() + 0.31 * cells), 1.5)
}

/// Adjusts standard Chomp's share for the job's game, in which deletions raise it by `factor`.
fn for_game<R>(job: &Job<R>, standard: f64, factor: f64) -> f64 {
    let game = job.capabilities();
    match game.bite_limit {
        Some(most) => standard.max(1.0 / (1.0 + most as f64)),
        None if game.deletions => (factor * standard).min(1.0),
        None => standard,
    }
}

pub fn outline_largest_value(job: &Job<Ranker>) -> f64 {
    job.cells() as f64 * if job.rows().min(job.cols()) > 5 { 0.58 } else { 0.72 }
}
