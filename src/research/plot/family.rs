//! A family's values, or its first members.

use std::collections::BTreeMap;

use chomptb_reader::Kind;

use super::canvas::Picture;
use super::chart::{Points, heat_map, scatter};
use super::check_cells;
use crate::Monitor;
use crate::error::Result;
use crate::research::family::{Finding, Study};
use crate::research::refuse;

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
    let first = study.question.first;
    // Each point is the variables, and then the value unless first members are drawn.
    let mut labels: Vec<String> = study.family.names().into_iter().map(String::from).collect();
    let title = match first {
        Some(outcome) if labels.len() >= 2 => {
            format!("{name:.60}: the first {} that is {outcome}", labels[labels.len() - 1])
        }
        None if labels.len() <= 2 => {
            let legend = if study.kind == Kind::Outcome { ": 0 is P" } else { "" };
            labels.push(format!("{}{legend}", study.kind));
            format!("{name:.60}: {}", study.kind)
        }
        _ => return refuse("values need one variable or two, and first members two or more"),
    };
    let mut points: Vec<Vec<i64>> = Vec::new();
    study.run(monitor, |finding| {
        if let Finding::Member(mut member) = finding {
            member.variables.extend(first.is_none().then_some(member.number));
            points.push(member.variables);
        }
        check_cells(points.len() as u64)
    })?;
    if let (None, [y, x, value]) = (first, &labels[..]) {
        let cells = points.iter().map(|point| ((point[1], point[0]), point[2])).collect();
        return Ok(heat_map(&title, [x, y], value, &cells));
    }

    let fixed = labels.len() - 2;
    let mut series = BTreeMap::<&[i64], Points>::new();
    for point in &points {
        series.entry(&point[..fixed]).or_default().insert((point[fixed], point[fixed + 1]));
    }
    if series.len() > MOST_SERIES {
        return refuse(format!("a picture has at most {MOST_SERIES} choices of other variables"));
    }
    let series = series.into_iter().map(|(fixed, points)| (study.family.label(fixed), points));
    Ok(scatter(&title, [&labels[fixed], &labels[fixed + 1]], &Vec::from_iter(series)))
}
