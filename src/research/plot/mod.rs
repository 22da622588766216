//! Pictures of boards and of boxes. This module needs the `plot` feature.
//!
//! Each function fails as [`Solver::cover`] does, and with `BadArgument` if there is no picture to make.
//!
//! ```
//! use chomptb::{answer::Solver, reader::Tablebase, research::plot};
//!
//! let picture = plot::grundy(&Solver::without_solving(Tablebase::builtin()), "8x8".parse()?)?;
//! assert!(picture.svg().contains("Grundy values"));
//! # Ok::<(), chomptb::Error>(())
//! ```

mod canvas;
mod chart;
mod family;
mod sheets;

use std::collections::BTreeMap;

pub use canvas::Picture;
use canvas::{GREY, INK};
use chart::{Axis, BLUE, Cell, Chart, ORANGE, SKY, heat_map, ramp};
use chomptb_reader::{BoxSize, Kind, Position};
pub use family::family;
pub use sheets::{fixed_row, fixed_tail, three_rows};

use super::census::{Census, Count};
use super::{Query, boxes_inside, refuse};
use crate::Monitor;
use crate::answer::Solver;
use crate::error::Result;

/// The most cells that a picture of a board draws.
const MAX_CELLS: u64 = 100_000;

fn check_cells(cells: u64) -> Result<()> {
    match cells > MAX_CELLS {
        true => refuse(format!("a picture has a limit of {MAX_CELLS} cells")),
        false => Ok(()),
    }
}

fn cell(row: u32, col: u32) -> Cell {
    (col.into(), row.into())
}

/// The winning first bites of every rectangle in a box.
pub fn openings(solver: &Solver, size: BoxSize, monitor: &Monitor) -> Result<Picture> {
    check_cells(size.cells())?;
    let title = format!("Winning first bites (row,column) of the boards in {size}");
    let corners = [cell(1, 1), cell(size.rows(), size.cols())];
    let mut chart = Chart::grid(&title, ["columns", "rows"], corners, 42.0);
    let keys = [(GREY, "no winning bite"), (SKY, "one"), (ORANGE, "two"), (INK, "three or more")];
    for opening in super::openings(solver, size, monitor)? {
        let opening = opening?;
        let bites = opening.bites();
        chart.cell(cell(opening.rows, opening.cols), keys[bites.len().min(3)].0, &bites);
    }
    keys.into_iter().for_each(|(colour, text)| chart.key(Some(colour), text));
    Ok(chart.picture)
}

/// The Grundy value of every rectangle in a box.
pub fn grundy(solver: &Solver, size: BoxSize) -> Result<Picture> {
    check_cells(size.cells())?;
    let tables = solver.cover(&size.rectangle(), &[Kind::Grundy])?;
    let mut values = BTreeMap::new();
    for board in boxes_inside(size) {
        let value = tables.number(Kind::Grundy, &board.rectangle())?;
        values.insert(cell(board.rows(), board.cols()), value);
    }
    let title = format!("Grundy values of the rectangles in {size}");
    Ok(heat_map(&title, ["columns", "rows"], "Grundy value", &values))
}

/// The share of P-positions against the number of columns, for some numbers of rows.
pub fn density(solver: &Solver, size: BoxSize, monitor: &Monitor) -> Result<Picture> {
    let boxes = Census::new(solver, size.into(), "box", &Query::default())?.records(monitor)?;
    let least = boxes.iter().filter_map(|count| count.density).fold(1.0, f64::min);
    let x = Axis::whole("columns", 1, size.cols());
    let y = Axis::logarithmic("share of positions that are P", least);
    let title = format!("Density of P-positions in the boxes inside {size}");
    let mut chart = Chart::new(&title, (620.0, 440.0), x, y);
    let curves = size.rows().min(6);
    for curve in 0..curves {
        // Evenly spaced in the logarithm, as the curves are.
        let share = f64::from(curve) / f64::from(curves.max(2) - 1);
        let rows = (f64::from(size.rows()).powf(share).round() as u32).max(curve + 1);
        let own = boxes.iter().filter(|count| count.numbers[0] == i64::from(rows));
        let place =
            |count: &Count| Some(chart.place((count.numbers[1] as f64, count.density?.log10())));
        let points =
            Vec::from_iter(own.step_by(size.cols().div_ceil(1000) as usize).filter_map(place));
        let colour = ramp(0.9 * (1.0 - share));
        points.windows(2).for_each(|pair| chart.picture.line(pair[0], pair[1], 2.0, colour));
        if size.cols() <= 60 {
            points.into_iter().for_each(|point| chart.picture.centred(point, (5.0, 5.0), colour));
        }
        chart.key(Some(colour), if rows == 1 { "1 row".into() } else { format!("{rows} rows") });
    }
    Ok(chart.picture)
}

/// One position, with each bite coloured by what it leaves.
pub fn position(solver: &Solver, position: &Position) -> Result<Picture> {
    check_cells(position.cells() * u64::from(position.height()).div_ceil(100))?;
    let tables = solver.cover(position, &[])?;
    let values = tables.values(position)?;
    let fate = if values.outcome.is_some_and(|outcome| outcome.is_p()) { "loses" } else { "wins" };
    let title = format!("{:.80}: the player to move {fate}", format!("{position:#}"));
    let corners = [cell(1, 1), cell(position.height(), position.width())];
    let mut chart = Chart::grid(&title, ["column", "row"], corners, 44.0);
    chart.cell(cell(1, 1), INK, &["X".into()]);
    for follower in tables.moves(position)? {
        if let (Some(bite), Some(outcome)) = (follower.action.as_bite(), follower.values.outcome) {
            let mut lines = vec![outcome.to_string()];
            lines.extend(follower.values.grundy.map(|grundy| grundy.to_string()));
            chart.cell(cell(bite.row, bite.col), if outcome.is_p() { BLUE } else { GREY }, &lines);
        }
    }
    chart.key(Some(BLUE), "winning bite: leaves P");
    chart.key(Some(GREY), "losing bite: leaves N");
    chart.key(Some(INK), "poison");
    if values.grundy.is_some() {
        chart.key(None, "numbers: Grundy value left");
    }
    Ok(chart.picture)
}
