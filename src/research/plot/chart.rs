//! A picture with a title, two axes and a legend. Its colours differ in lightness as well as hue.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::canvas::{CHARACTER, Colour, GREY, INK, Picture, Point, WHITE, mix};

/// From Okabe and Ito's palette for colour-blind readers.
pub(super) const BLUE: Colour = [0, 114, 178];
pub(super) const SKY: Colour = [170, 214, 242];
pub(super) const ORANGE: Colour = [230, 159, 0];
pub(super) const VERMILION: Colour = [200, 70, 0];

const LEFT: f64 = 70.0;
const TOP: f64 = 62.0;
const LEGEND_LINE: f64 = 20.0;

/// Dark blue at 0, through grey, to yellow at 1.
pub(super) fn ramp(share: f64) -> Colour {
    let dark = [0, 34, 78];
    let middle = [124, 123, 120];
    let light = [254, 232, 56];
    if share < 0.5 { mix(dark, middle, 2.0 * share) } else { mix(middle, light, 2.0 * share - 1.0) }
}

/// Ink or white, whichever reads on this colour.
fn ink_on([red, green, _]: Colour) -> Colour {
    if u32::from(red) + 2 * u32::from(green) > 400 { INK } else { WHITE }
}

/// Whole numbers for `x` and `y`: in a grid, a column and a row.
pub(super) type Cell = (i64, i64);
pub(super) type Points = BTreeSet<Cell>;

pub(super) struct Axis {
    label: String,
    /// The values at the left or bottom, and at the other end.
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis with a cell for each whole number from `first` to `last`.
    pub fn whole(label: &str, first: impl Into<i64>, last: impl Into<i64>) -> Self {
        let [first, last]: [i64; 2] = [first.into(), last.into()];
        let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
        let most = if first > -10 && last < 100 { 22 } else { 10 };
        let step = steps.find(|step| last.saturating_sub(first) / step < most).unwrap_or(i64::MAX);
        let ticks =
            (first.saturating_add((step - first % step) % step)..=last).step_by(step as usize);
        let ticks = ticks.map(|tick| (tick as f64, tick.to_string())).collect();
        Self { label: label.into(), range: first as f64 - 0.5..last as f64 + 0.5, ticks }
    }

    /// An axis of base-10 logarithms, from `least` up to 1.
    pub fn logarithmic(label: &str, least: f64) -> Self {
        let floor = least.log10().floor().min(-1.0);
        let tick =
            |power: i32| (f64::from(-power), format!("{:.1$}", 10f64.powi(-power), power as usize));
        Self {
            label: label.into(),
            range: floor..0.1,
            ticks: (0..=-floor as i32).map(tick).collect(),
        }
    }

    fn reversed(self) -> Self {
        Self { range: self.range.end..self.range.start, ..self }
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.range.start) / (self.range.end - self.range.start)
    }
}

pub(super) struct Chart {
    pub picture: Picture,
    size: Point,
    x: Axis,
    y: Axis,
    legend_lines: f64,
}

impl Chart {
    /// `size` is that of the area between the axes.
    pub fn new(title: &str, size: Point, x: Axis, y: Axis) -> Self {
        let width = (LEFT + size.0 + 250.0).max(LEFT + 10.0 + CHARACTER * title.len() as f64);
        let mut picture = Picture::new(width, TOP + size.1.max(9.0 * LEGEND_LINE) + 56.0);
        picture.text((LEFT, 20.0), 0.0, title, INK);
        picture.text((12.0, TOP - 16.0), 0.0, &y.label, INK);
        let bottom = TOP + size.1;
        picture.text((LEFT + size.0 / 2.0, bottom + 38.0), 0.5, &x.label, INK);
        picture.line((LEFT - 1.0, TOP), (LEFT - 1.0, bottom + 1.0), 1.0, INK);
        picture.line((LEFT - 1.0, bottom + 1.0), (LEFT + size.0, bottom + 1.0), 1.0, INK);
        for (value, name) in &x.ticks {
            let at = LEFT + size.0 * x.share(*value);
            picture.line((at, bottom + 1.0), (at, bottom + 6.0), 1.0, INK);
            picture.text((at, bottom + 16.0), 0.5, name, INK);
        }
        for (value, name) in &y.ticks {
            let at = bottom - size.1 * y.share(*value);
            picture.line((LEFT - 6.0, at), (LEFT - 1.0, at), 1.0, INK);
            picture.text((LEFT - 9.0, at), 1.0, name, INK);
        }
        Self { picture, size, x, y, legend_lines: 0.0 }
    }

    /// A chart of square cells, from `first` at the top left to `last`. `labels` go across and down.
    pub fn grid(title: &str, labels: [&str; 2], [first, last]: [Cell; 2], cell: f64) -> Self {
        let side = |first: i64, last: i64| (cell * (last + 1 - first) as f64).min(1500.0);
        let x = Axis::whole(labels[0], first.0, last.0);
        let y = Axis::whole(labels[1], first.1, last.1).reversed();
        Self::new(title, (side(first.0, last.0), side(first.1, last.1)), x, y)
    }

    pub fn place(&self, (x, y): Point) -> Point {
        (LEFT + self.size.0 * self.x.share(x), TOP + self.size.1 * (1.0 - self.y.share(y)))
    }

    /// Fills the cells from `first` to `last`, and at least `least` units each way.
    pub fn fill(&mut self, first: (u32, u32), last: (u32, u32), least: f64, colour: Colour) {
        let a = self.place((f64::from(first.0) - 0.5, f64::from(first.1) - 0.5));
        let b = self.place((f64::from(last.0) + 0.5, f64::from(last.1) + 0.5));
        let size = ((a.0 - b.0).abs().max(least), (a.1 - b.1).abs().max(least));
        self.picture.centred(((a.0 + b.0) / 2.0, (a.1 + b.1) / 2.0), size, colour);
    }

    /// Fills a cell of a grid, and writes its lines of text if they fit.
    pub fn cell(&mut self, (col, row): Cell, colour: Colour, lines: &[String]) {
        let (x, y) = self.place((col as f64, row as f64));
        let next = self.place((col as f64 + 1.0, row as f64 + 1.0));
        let spaced = |side: f64| if side > 12.0 { side - 2.0 } else { side.max(0.5) };
        let (w, h) = (spaced(next.0 - x), spaced(next.1 - y));
        self.picture.centred((x, y), (w, h), colour);
        let step = (h / lines.len() as f64).min(13.0);
        if step >= 11.0 && lines.iter().all(|line| CHARACTER * line.len() as f64 <= w) {
            for (index, line) in lines.iter().enumerate() {
                let down = step * (index as f64 - (lines.len() - 1) as f64 / 2.0);
                self.picture.text((x, y + down), 0.5, line, ink_on(colour));
            }
        }
    }

    /// Adds a line to the legend, with a swatch if it has a colour.
    pub fn key(&mut self, colour: Option<Colour>, text: impl ToString) {
        let (x, y) = (LEFT + self.size.0 + 18.0, TOP + 8.0 + LEGEND_LINE * self.legend_lines);
        self.legend_lines += 1.0;
        if let Some(colour) = colour {
            self.picture.rectangle((x - 1.0, y - 8.0), (16.0, 16.0), GREY);
            self.picture.rectangle((x, y - 7.0), (14.0, 14.0), colour);
        }
        self.picture.text((x + if colour.is_some() { 22.0 } else { 0.0 }, y), 0.0, text, INK);
    }
}

/// The least and the greatest of some numbers.
fn bounds(numbers: impl Iterator<Item = i64> + Clone) -> (i64, i64) {
    (numbers.clone().min().unwrap_or(0), numbers.max().unwrap_or(0))
}

/// Draws some series of points, each in its own colour, with a line of the legend if it has a name.
pub(super) fn scatter(title: &str, labels: [&str; 2], all: &[(String, Points)]) -> Picture {
    let points = all.iter().flat_map(|(_, points)| points);
    let (left, right) = bounds(points.clone().map(|point| point.0));
    let (bottom, top) = bounds(points.clone().map(|point| point.1));
    let x = Axis::whole(labels[0], left, right);
    let mut chart = Chart::new(title, (620.0, 440.0), x, Axis::whole(labels[1], bottom, top));
    let count = points.count();
    let side = if count < 150 { 6.0 } else { 3.0 };
    for (index, (name, points)) in all.iter().enumerate() {
        let last = all.len() - 1;
        let colour = if last == 0 { BLUE } else { ramp(0.9 * index as f64 / last as f64) };
        // Drawing each pixel once keeps the file small, however many points there are.
        let places = points.iter().map(|&(x, y)| chart.place((x as f64, y as f64)));
        for (x, y) in Points::from_iter(places.map(|(x, y)| (x as i64, y as i64))) {
            chart.picture.centred((x as f64 + 0.5, y as f64 + 0.5), (side, side), colour);
        }
        if !name.is_empty() {
            chart.key(Some(colour), name);
        }
    }
    if count == 0 {
        chart.key(None, "there is none in range");
    }
    chart.picture
}

/// Draws a grid whose cells are coloured by their values, which `legend` names.
pub(super) fn heat_map(
    title: &str,
    labels: [&str; 2],
    legend: &str,
    values: &BTreeMap<Cell, i64>,
) -> Picture {
    let (left, right) = bounds(values.keys().map(|cell| cell.0));
    let (top, bottom) = bounds(values.keys().map(|cell| cell.1));
    let mut chart = Chart::grid(title, labels, [(left, top), (right, bottom)], 34.0);
    let (least, most) = bounds(values.values().copied());
    let span = (i128::from(most) - i128::from(least)).max(1);
    let colour = |value: i128| ramp((value - i128::from(least)) as f64 / span as f64);
    for (&cell, &value) in values {
        chart.cell(cell, colour(value.into()), &[value.to_string()]);
    }
    chart.key(None, legend);
    let steps = span.min(6);
    for value in (0..=steps).rev().map(|step| i128::from(least) + span * step / steps) {
        chart.key(Some(colour(value)), value);
    }
    chart.picture
}
