//! The research commands.

mod census;
mod export;
mod family;
mod filter;
mod list;
mod openings;
mod periods;
mod plot;

pub(super) use census::Census;
pub(super) use export::Export;
pub(super) use family::Family;
use indicatif::ProgressBar;
pub(super) use list::List;
pub(super) use openings::Openings;
pub(super) use periods::Periods;
pub(super) use plot::Plot;

/// Moves a bar as a job reports how much is done, and of how much.
pub(super) fn moving(bar: ProgressBar) -> impl Fn(u64, u64) + Sync {
    move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    }
}
