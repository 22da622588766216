//! Sheets: the P-positions that share a tail or a row, as points in a plane.

use std::collections::BTreeSet;

use chomptb_reader::{BoxSize, Error, Position, Tablebase};

use super::canvas::Picture;
use super::chart::{Axis, BLUE, Chart, SKY, VERMILION};
use crate::answer::Solver;
use crate::error::Result;
use crate::research::Query;
use crate::research::list::List;
use chomptb_engine::Monitor;

const SIDE: f64 = 600.0;

fn for_each_p(
    tables: &Tablebase,
    size: BoxSize,
    query: &Query,
    monitor: &Monitor,
    mut visit: impl FnMut(&[u32]),
) -> Result<()> {
    let solver = Solver::without_solving(tables.clone());
    List::new(&solver, size.into(), query, monitor)?.for_each(monitor, |rows, _| {
        visit(rows);
        Ok(())
    })
}

fn scatter(title: &str, labels: [&str; 2], points: &BTreeSet<(u32, u32)>) -> Picture {
    let axis = |label: &str, values: &mut dyn Iterator<Item = u32>| {
        let (first, last) =
            values.fold((u32::MAX, 0), |(first, last), v| (first.min(v), last.max(v)));
        Axis::whole(label, first.min(last).saturating_sub(1), last.max(first.min(last) + 8) + 1)
    };
    let (x, y) = (
        axis(labels[0], &mut points.iter().map(|p| p.0)),
        axis(labels[1], &mut points.iter().map(|p| p.1)),
    );
    let mut chart = Chart::new(title, (SIDE, SIDE * 0.75), x, y);
    let places: BTreeSet<(u32, u32)> = points
        .iter()
        .map(|&(x, y)| chart.place((x.into(), y.into())))
        .map(|(x, y)| (x as u32, y as u32))
        .collect();
    let side = if places.len() < 150 { 6.0 } else { 3.0 };
    for (x, y) in places {
        chart.picture.rectangle(
            (f64::from(x) + 0.5 - side / 2.0, f64::from(y) + 0.5 - side / 2.0),
            (side, side),
            BLUE,
        );
    }
    chart.key(Some(BLUE), if points.is_empty() { "P-position (none)" } else { "P-position" });
    chart.picture
}

/// The P-positions whose rows below the first two are `tail`.
pub fn fixed_tail(
    tables: &Tablebase,
    size: BoxSize,
    tail: Position,
    monitor: &Monitor,
) -> Result<Picture> {
    let title = format!("P-positions in {} with tail {:.60}", size, tail.to_string());
    let query = Query { tail: Some(tail), ..Query::default() };
    let mut points = BTreeSet::new();
    for_each_p(tables, size, &query, monitor, |rows| {
        let second = rows.get(1).copied().unwrap_or(0);
        points.insert((second, rows[0] - second));
    })?;
    Ok(scatter(&title, ["second row", "first row less second row"], &points))
}

/// The P-positions whose row number `row`, from 1, has length `len`, by their first two other rows.
pub fn fixed_row(
    tables: &Tablebase,
    size: BoxSize,
    row: u32,
    len: u32,
    monitor: &Monitor,
) -> Result<Picture> {
    if size.rows() < 3 || !(1..=size.rows()).contains(&row) || len > size.cols() {
        return Err(Error::argument(format!(
            "{size} needs three rows, and a row {row} that can be {len} long"
        ))
        .into());
    }
    let [upper, lower] = match row {
        1 => [2, 3],
        2 => [1, 3],
        _ => [1, 2],
    };
    let mut points = BTreeSet::new();
    for_each_p(tables, size, &Query::default(), monitor, |rows| {
        points
            .extend((rows[row as usize - 1] == len).then_some((rows[lower - 1], rows[upper - 1])));
    })?;
    let title = format!("P-positions in {} whose row {row} is {len} long", size);
    Ok(scatter(&title, [&format!("row {lower}"), &format!("row {upper}")], &points))
}

/// Friedman and Landsberg's picture of three rows: among the positions with `third` columns of
/// height 3, the P-positions, and the instant winners, which win by shortening the third row.
pub fn three_rows(
    tables: &Tablebase,
    size: BoxSize,
    third: Option<u32>,
    monitor: &Monitor,
) -> Result<Picture> {
    let cols = size.cols();
    let third = third.unwrap_or(cols / 3);
    if size.rows() != 3 || third >= cols {
        return Err(Error::argument(
            "this picture needs a box of 3 rows, wider than the third row",
        )
        .into());
    }
    // The largest square of columns of heights 2 and 1 that the box holds, in bins.
    let last = (cols - third) / 2;
    let bin = (last + 1).div_ceil(SIDE as u32);
    let bins = (last / bin + 1) as usize;
    let mut winners = vec![0u32; bins * bins];
    let mut losers = Vec::new();
    // A winner can bite to several P-positions, so each first row's are gathered before counting.
    let mut whole_rows = BTreeSet::new();
    let mut seconds = BTreeSet::new();
    let mut first = 0;
    let mut count = |first: u32, second: u32| {
        let (y, z) = (second - third, first - second);
        if y <= last && z <= last {
            winners[(z / bin) as usize * bins + (y / bin) as usize] += 1;
        }
    };
    for_each_p(tables, size, &Query::default(), monitor, |rows| {
        if rows[0] != first {
            let done = std::mem::take(&mut seconds).into_iter();
            done.filter(|_| !whole_rows.contains(&first)).for_each(|second| count(first, second));
            first = rows[0];
        }
        if rows[2] == third {
            losers.push((rows[1] - third, rows[0] - rows[1]));
        } else if rows[2] < third && rows[1] >= third {
            seconds.insert(rows[1]);
        } else if rows[2] < third && rows[1] == rows[2] {
            // Any second row can be bitten down to this one.
            whole_rows.insert(first);
        }
    })?;
    seconds
        .into_iter()
        .filter(|_| !whole_rows.contains(&first))
        .for_each(|second| count(first, second));
    whole_rows
        .into_iter()
        .for_each(|first| (third..=first).for_each(|second| count(first, second)));

    let title =
        format!("Three rows, with {third} columns of height 3 (after Friedman and Landsberg)");
    let (x, y) =
        (Axis::whole("columns of height 2", 0, last), Axis::whole("columns of height 1", 0, last));
    let mut chart = Chart::new(&title, (SIDE, SIDE), x, y);
    for (z, row) in (0..).zip(winners.chunks(bins)) {
        let mostly = |count: &u32| 2 * count > bin * bin;
        let mut y = 0;
        for run in row.chunk_by(|a, b| mostly(a) == mostly(b)) {
            let end = y + run.len() as u32;
            if mostly(&run[0]) {
                chart.fill(
                    (y * bin, z * bin),
                    ((end * bin - 1).min(last), (z * bin + bin - 1).min(last)),
                    0.0,
                    SKY,
                );
            }
            y = end;
        }
    }
    losers
        .into_iter()
        .filter(|&(y, z)| y.max(z) <= last)
        .for_each(|point| chart.fill(point, point, 2.5, VERMILION));
    chart.key(Some(VERMILION), "P-position");
    chart.key(Some(SKY), "wins by shortening row 3");
    chart.key(Some(super::canvas::WHITE), "wins otherwise");
    Ok(chart.picture)
}
