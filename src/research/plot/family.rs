//! A family's values, or its first members.

use chomptb_reader::{Error, Kind};

use super::canvas::Picture;
use super::chart::{Axis, BLUE, Chart, ramp};
use super::check_cells;
use crate::error::Result;
use crate::research::family::{Finding, Study};
use chomptb_engine::Monitor;

/// The most series of first members, each of which has a line of the legend.
const MOST_SERIES: usize = 20;

/// Draws a study under a title that starts with `name`.
///
/// | Variables | Of values | Of first members |
/// |---|---|---|
/// | One | A point for each | |
/// | Two | A heat map | The last variable against the first |
/// | Three or four | | The same for the last two, in a colour for each choice of the others |
pub fn family(study: &Study, name: &str, monitor: &Monitor) -> Result<Picture> {
    let names: Vec<String> = study.family.names().into_iter().map(String::from).collect();
    let first = study.question.first;
    if if first.is_some() { names.len() < 2 } else { names.len() > 2 } {
        let reason =
            "a picture of values needs one variable or two, and of first members two or more";
        return Err(Error::argument(reason).into());
    }
    // Each point is the variables, and then the value unless first members are drawn.
    let mut points: Vec<Vec<i64>> = Vec::new();
    study.run(monitor, |finding| {
        if let Finding::Member(mut member) = finding {
            member.variables.extend(first.is_none().then_some(member.number));
            points.push(member.variables);
        }
        check_cells(points.len() as u64)
    })?;
    let value = match study.kind() {
        Kind::Outcome => "outcome: 0 is P".into(),
        kind => kind.to_string(),
    };
    match (first, &names[..]) {
        (Some(outcome), [.., x, y]) => {
            scatter(study, &format!("{name:.60}: the first {y} that is {outcome}"), [x, y], &points)
        }
        (_, [x]) => scatter(study, &format!("{name:.60}: {}", study.kind()), [x, &value], &points),
        _ => Ok(heat_map(
            &format!("{name:.60}: {}", study.kind()),
            [&names[0], &names[1], &value],
            &points,
        )),
    }
}

/// The least and greatest of one coordinate.
fn bounds(points: &[Vec<i64>], coordinate: usize) -> (i64, i64) {
    let all = points.iter().map(|point| point[coordinate]);
    (all.clone().min().unwrap_or(0), all.max().unwrap_or(0))
}

fn axis(label: &str, (least, most): (i64, i64)) -> Axis {
    Axis::whole(label, least, most)
}

/// Draws the last two coordinates, in a colour for each choice of the others.
fn scatter(study: &Study, title: &str, labels: [&str; 2], points: &[Vec<i64>]) -> Result<Picture> {
    let fixed = points.first().map_or(0, |point| point.len() - 2);
    let all_series: Vec<_> = points.chunk_by(|a, b| a[..fixed] == b[..fixed]).collect();
    if all_series.len() > MOST_SERIES {
        let reason =
            format!("a picture has a limit of {MOST_SERIES} choices of the other variables");
        return Err(Error::argument(reason).into());
    }
    let x = axis(labels[0], bounds(points, fixed));
    let y = axis(labels[1], bounds(points, fixed + 1));
    let mut chart = Chart::new(title, (620.0, 440.0), x, y);
    let side = if points.len() < 150 { 6.0 } else { 3.0 };
    for (index, series) in all_series.iter().enumerate() {
        let last = all_series.len() - 1;
        let colour = if last == 0 { BLUE } else { ramp(0.9 * index as f64 / last as f64) };
        for point in *series {
            let (x, y) = chart.place((point[fixed] as f64, point[fixed + 1] as f64));
            chart.picture.rectangle((x - side / 2.0, y - side / 2.0), (side, side), colour);
        }
        if fixed > 0 {
            chart.key(Some(colour), study.family.label(&series[0][..fixed]));
        }
    }
    if points.is_empty() {
        chart.key(None, "there is none in range");
    }
    Ok(chart.picture)
}

/// Draws the third coordinate as a colour, with the first going down and the second across.
fn heat_map(title: &str, labels: [&str; 3], points: &[Vec<i64>]) -> Picture {
    let [rows, cols, (least, most)] = [0, 1, 2].map(|coordinate| bounds(points, coordinate));
    let side = |(first, last): (i64, i64)| (34.0 * (last + 1 - first) as f64).min(900.0);
    let y = axis(labels[0], rows).reversed();
    let mut chart = Chart::new(title, (side(cols), side(rows)), axis(labels[1], cols), y);
    for point in points {
        let share = (point[2] as f64 - least as f64) / (most as f64 - least as f64).max(1.0);
        chart.cell(point[0] as f64, point[1] as f64, ramp(share), &[point[2].to_string()]);
    }
    chart.ramp_key(labels[2], least, most);
    chart.picture
}
