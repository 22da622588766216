//! Pictures of boards and of boxes. This module needs the `plot` feature.
//!
//! Each function fails with [`Error::NotCovered`] if the tables lack what it draws, and with
//! [`Error::BadArgument`] if that makes no picture.
//!
//! ```
//! use chomptb::reader::Tablebase;
//!
//! let picture = chomptb::research::plot::grundy(&Tablebase::builtin(), "8x8".parse()?)?;
//! let mut svg = Vec::new();
//! picture.write_svg(&mut svg)?;
//! assert!(String::from_utf8(svg)?.contains("Grundy values"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod canvas;
mod chart;
mod family;
mod sheets;

pub use canvas::Picture;
use canvas::{GREY, INK};
use chart::{Axis, BLUE, Chart, ORANGE, SKY, ramp};
use chomptb_reader::{BoxSize, Error, Position, Tablebase};
pub use family::family;
pub use sheets::{fixed_row, fixed_tail, three_rows};

use super::census;
use super::query::{Field, Query, Selection};
use crate::answer::Solver;
use crate::error::Result;
use chomptb_engine::Monitor;

/// The most cells that a picture of a board draws.
const MAX_CELLS: u64 = 100_000;

fn check_cells(cells: u64) -> Result<()> {
    let refusal = || Error::argument(format!("a picture has a limit of {MAX_CELLS} cells"));
    if cells > MAX_CELLS { Err(refusal().into()) } else { Ok(()) }
}

/// The winning first bites of every rectangle in a box.
pub fn openings(tables: &Tablebase, size: BoxSize, monitor: &Monitor) -> Result<Picture> {
    check_cells(size.cells())?;
    let solver = Solver::without_solving(tables.clone());
    let title = format!("Winning first bites (row,column) of the boards in {size}");
    let mut chart = Chart::board(&title, (size.rows(), size.cols()), ["rows", "columns"], 42.0);
    let keys = [(GREY, "no winning bite"), (SKY, "one"), (ORANGE, "two"), (INK, "three or more")];
    for opening in super::openings(&solver, size, monitor)? {
        let opening = opening?;
        let bites = opening.moves.iter().filter_map(|(action, _)| action.as_bite());
        let lines: Vec<String> = bites.map(|bite| format!("{},{}", bite.row, bite.col)).collect();
        chart.cell(opening.rows, opening.cols, keys[lines.len().min(3)].0, &lines);
    }
    keys.into_iter().for_each(|(colour, text)| chart.key(Some(colour), text));
    Ok(chart.picture)
}

/// The Grundy value of every rectangle in a box.
pub fn grundy(tables: &Tablebase, size: BoxSize) -> Result<Picture> {
    check_cells(size.cells())?;
    tables.grundy(&size.rectangle())?;
    let mut values = Vec::new();
    for (rows, cols) in
        (1..=size.rows()).flat_map(|rows| (1..=size.cols()).map(move |cols| (rows, cols)))
    {
        values.push((rows, cols, tables.grundy(&BoxSize::new(rows, cols)?.rectangle())?.0));
    }
    let largest = values.iter().map(|&(.., value)| value).fold(1, u32::max);
    let colour = |value: u32| ramp(f64::from(value) / f64::from(largest));
    let title = format!("Grundy values of the rectangles in {size}");
    let mut chart = Chart::board(&title, (size.rows(), size.cols()), ["rows", "columns"], 34.0);
    values.into_iter().for_each(|(rows, cols, value)| {
        chart.cell(rows, cols, colour(value), &[value.to_string()])
    });
    chart.ramp_key("Grundy value", 0, largest.into());
    Ok(chart.picture)
}

/// The share of P-positions against the number of columns, for some numbers of rows.
pub fn density(tables: &Tablebase, size: BoxSize, monitor: &Monitor) -> Result<Picture> {
    let solver = Solver::without_solving(tables.clone());
    let all = Selection::new(&solver, size.into(), &Query::default(), &[Field::OUTCOME], monitor)?;
    let counts = census::by_box(&all, size, monitor)?;
    let least = counts.iter().map(|count| count.density()).fold(1.0, f64::min);
    let (x, y) = (
        Axis::whole("columns", 1, size.cols()),
        Axis::logarithmic("share of positions that are P", least),
    );
    let mut chart = Chart::new(
        &format!("Density of P-positions in the boxes inside {size}"),
        (620.0, 440.0),
        x,
        y,
    );
    let curves = size.rows().min(6);
    for curve in 0..curves {
        // Evenly spaced in the logarithm, as the curves are.
        let share = f64::from(curve) / f64::from(curves.max(2) - 1);
        let rows = (f64::from(size.rows()).powf(share).round() as u32).max(curve + 1);
        let points = counts
            .iter()
            .filter(|count| count.size.rows() == rows)
            .step_by(size.cols().div_ceil(1000) as usize);
        let points: Vec<_> = points
            .map(|count| chart.place((count.size.cols().into(), count.density().log10())))
            .collect();
        let colour = ramp(0.9 * (1.0 - share));
        points.windows(2).for_each(|pair| chart.picture.line(pair[0], pair[1], 2.0, colour));
        if size.cols() <= 60 {
            points
                .iter()
                .for_each(|(x, y)| chart.picture.rectangle((x - 2.5, y - 2.5), (5.0, 5.0), colour));
        }
        chart.key(Some(colour), if rows == 1 { "1 row".into() } else { format!("{rows} rows") });
    }
    Ok(chart.picture)
}

/// One position, with each bite coloured by what it leaves. Its title starts with `name`.
pub fn position(tables: &Tablebase, position: &Position, name: &str) -> Result<Picture> {
    check_cells(position.cells() * u64::from(position.height()).div_ceil(100))?;
    let values = tables.values(position)?;
    let fate = if values.outcome.is_some_and(|outcome| outcome.is_p()) { "loses" } else { "wins" };
    let title = format!("{name:.80}: the player to move {fate}");
    let mut chart =
        Chart::board(&title, (position.height(), position.width()), ["row", "column"], 44.0);
    chart.cell(1, 1, INK, &["X".into()]);
    for follower in tables.moves(position)? {
        if let (Some(bite), Some(outcome)) = (follower.action.as_bite(), follower.values.outcome) {
            let lines = [
                Some(outcome.to_string()),
                follower.values.grundy.map(|grundy| grundy.to_string()),
            ];
            let lines: Vec<String> = lines.into_iter().flatten().collect();
            chart.cell(bite.row, bite.col, if outcome.is_p() { BLUE } else { GREY }, &lines);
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
