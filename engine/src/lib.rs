//! Solves every diagram of a [`Job`], and hands the values to a [`Sink`].
//!
//! Diagrams are numbered so that every move leads to a lower number, which is called a **place**.
//! [`Plan::new`] chooses one of three methods, which `docs/method.md` explains, and [`solve`] runs
//! it. Nothing here knows of a path, a clock or a file lock: those belong to the sink.

mod blocks;
mod cells;
mod cost;
mod drive;
mod error;
mod job;
mod monitor;
mod plan;
mod stream;
pub mod table;
mod team;
mod values;
mod vector;

pub use blocks::{RoundLoad, round_loads};
pub use cells::{MAX_VALUE_CELLS, winning_moves};
pub use cost::{Method, Plan, Resources, SizeOverrides, Work};
pub use drive::{Context, Sink, Source, copy};
pub use error::{Error, Result};
pub use job::{Job, Space};
pub use monitor::Monitor;
pub use plan::solve;
pub use team::{Alone, Team};
pub use values::{LossList, Rule, Run, RunBuilder, RunData, overlapping};
