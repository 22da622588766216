//! Sheets: the P-positions that share a tail or a row, as points in a plane.

use chomptb_reader::{BoxSize, Position};

use super::canvas::{Picture, WHITE};
use super::chart::{Axis, Chart, Points, SKY, VERMILION, scatter};
use crate::Monitor;
use crate::answer::Solver;
use crate::error::Result;
use crate::research::list::List;
use crate::research::{Query, refuse};

/// The side of the picture of three rows, and the most bins along it.
const SIDE: u32 = 600;

fn for_each_p(
    solver: &Solver,
    size: BoxSize,
    tail: Option<Position>,
    monitor: &Monitor,
    visit: &mut dyn FnMut(&[u32]),
) -> Result<()> {
    let query = Query { tail, ..Query::default() };
    List::new(solver, size.into(), &query, monitor)?.for_each(monitor, |rows, _| {
        visit(rows);
        Ok(())
    })
}

/// The P-positions whose rows below the first two are `tail`.
pub fn fixed_tail(
    solver: &Solver,
    size: BoxSize,
    tail: Position,
    monitor: &Monitor,
) -> Result<Picture> {
    let title = format!("P-positions in {size} with tail {:.60}", tail.to_string());
    let mut points = Points::new();
    for_each_p(solver, size, Some(tail), monitor, &mut |rows| {
        let second = rows.get(1).copied().unwrap_or(0);
        points.insert((second.into(), (rows[0] - second).into()));
    })?;
    let labels = ["second row", "first row less second row"];
    Ok(scatter(&title, labels, &[("P-position".into(), points)]))
}

/// The P-positions whose row number `row`, from 1, has length `len`, by their first two other rows.
pub fn fixed_row(
    solver: &Solver,
    size: BoxSize,
    (row, len): (u32, u32),
    monitor: &Monitor,
) -> Result<Picture> {
    if size.rows() < 3 || !(1..=size.rows()).contains(&row) || len > size.cols() {
        return refuse(format!("{size} needs three rows, and a row {row} that can be {len} long"));
    }
    let upper = if row == 1 { 2 } else { 1 };
    let lower = if row <= 2 { 3 } else { 2 };
    let mut points = Points::new();
    for_each_p(solver, size, None, monitor, &mut |rows| {
        if rows[row as usize - 1] == len {
            points.insert((rows[lower - 1].into(), rows[upper - 1].into()));
        }
    })?;
    let title = format!("P-positions in {size} whose row {row} is {len} long");
    let [x, y] = [lower, upper].map(|row| format!("row {row}"));
    Ok(scatter(&title, [&x, &y], &[("P-position".into(), points)]))
}

/// Friedman and Landsberg's picture of three rows: among the positions with `third` columns of
/// height 3, the P-positions, and the instant winners, which win by shortening the third row.
pub fn three_rows(
    solver: &Solver,
    size: BoxSize,
    third: Option<u32>,
    monitor: &Monitor,
) -> Result<Picture> {
    let third = third.unwrap_or(size.cols() / 3);
    if size.rows() != 3 || third >= size.cols() {
        return refuse("this picture needs a box of 3 rows, wider than the third row");
    }
    // The largest square of columns of heights 2 and 1 that the box holds, in bins.
    let last = (size.cols() - third) / 2;
    let bin = (last + 1).div_ceil(SIDE);
    let bins = (last / bin + 1) as usize;
    let point = |p: u32, q: u32| Some((q - third, p - q)).filter(|&(x, y)| x.max(y) <= last);
    let mut winners = vec![0u32; bins * bins];
    let mut add_winner = |(x, y)| winners[(y / bin) as usize * bins + (x / bin) as usize] += 1;
    let mut losers = Vec::new();
    // The last first row with which every second row wins. Rank order meets that case first.
    let mut always_wins = 0;
    for_each_p(solver, size, None, monitor, &mut |rows| match *rows {
        [p, q, r] if r == third => losers.extend(point(p, q)),
        [p, q, r] if r < third && q == r => {
            always_wins = p;
            (third..=p).filter_map(|q| point(p, q)).for_each(&mut add_winner);
        }
        [p, q, r] if r < third && q >= third && p != always_wins => {
            point(p, q).into_iter().for_each(&mut add_winner);
        }
        _ => {}
    })?;

    let title =
        format!("Three rows, with {third} columns of height 3 (after Friedman and Landsberg)");
    let [x, y] = [2, 1].map(|height| Axis::whole(&format!("columns of height {height}"), 0, last));
    let mut chart = Chart::new(&title, (SIDE.into(), SIDE.into()), x, y);
    let mostly_wins = |count: &u32| 2 * count > bin * bin;
    for (y, row) in (0..).step_by(bin as usize).zip(winners.chunks(bins)) {
        let mut x = 0;
        for run in row.chunk_by(|a, b| mostly_wins(a) == mostly_wins(b)) {
            let end = x + run.len() as u32 * bin;
            if mostly_wins(&run[0]) {
                chart.fill((x, y), (last.min(end - 1), last.min(y + bin - 1)), 0.0, SKY);
            }
            x = end;
        }
    }
    losers.into_iter().for_each(|point| chart.fill(point, point, 2.5, VERMILION));
    chart.key(Some(VERMILION), "P-position");
    chart.key(Some(SKY), "wins by shortening row 3");
    chart.key(Some(WHITE), "wins otherwise");
    Ok(chart.picture)
}
