//! The research commands.

mod census;
mod export;
mod family;
mod list;
mod openings;
mod periods;
mod plot;
mod query;

pub(super) use census::Census;
pub(super) use export::Export;
pub(super) use family::Family;
pub(super) use list::List;
pub(super) use openings::Openings;
pub(super) use periods::Periods;
pub(super) use plot::Plot;

use super::watch::{moving, with_bar};
