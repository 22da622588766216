//! A picture with a title, two axes and a legend. Its colours differ in lightness as well as hue.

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
pub(super) fn ink_on([red, green, _]: Colour) -> Colour {
    if u32::from(red) + 2 * u32::from(green) > 400 { INK } else { WHITE }
}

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

    pub fn reversed(self) -> Self {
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

    /// A chart with a cell for each row and column of a board, and row 1 at the top.
    pub fn board(title: &str, (rows, cols): (u32, u32), labels: [&str; 2], cell: f64) -> Self {
        let side = |cells: u32| (cell * f64::from(cells)).min(1500.0);
        let (x, y) = (Axis::whole(labels[1], 1, cols), Axis::whole(labels[0], 1, rows).reversed());
        Self::new(title, (side(cols), side(rows)), x, y)
    }

    pub fn place(&self, (x, y): Point) -> Point {
        (LEFT + self.size.0 * self.x.share(x), TOP + self.size.1 * (1.0 - self.y.share(y)))
    }

    /// Fills the cells from `first` to `last`, and at least `least` units each way.
    pub fn fill(&mut self, first: (u32, u32), last: (u32, u32), least: f64, colour: Colour) {
        let (a, b) = (
            self.place((f64::from(first.0) - 0.5, f64::from(first.1) - 0.5)),
            self.place((f64::from(last.0) + 0.5, f64::from(last.1) + 0.5)),
        );
        let size = ((a.0 - b.0).abs().max(least), (a.1 - b.1).abs().max(least));
        self.picture.rectangle(
            ((a.0 + b.0 - size.0) / 2.0, (a.1 + b.1 - size.1) / 2.0),
            size,
            colour,
        );
    }

    /// Fills a board's cell, and writes those of its lines of text that fit.
    pub fn cell(
        &mut self,
        row: impl Into<f64>,
        col: impl Into<f64>,
        colour: Colour,
        lines: &[String],
    ) {
        let [col, row]: [f64; 2] = [col.into(), row.into()];
        let (x, y) = self.place((col, row));
        let next = self.place((col + 1.0, row + 1.0));
        let spaced = |side: f64| if side > 12.0 { side - 2.0 } else { side.max(0.5) };
        let (w, h) = (spaced(next.0 - x), spaced(next.1 - y));
        self.picture.rectangle((x - w / 2.0, y - h / 2.0), (w, h), colour);
        let step = (h / lines.len() as f64).min(13.0);
        if step >= 11.0 && lines.iter().all(|line| CHARACTER * line.len() as f64 <= w) {
            for (index, line) in lines.iter().enumerate() {
                let down = step * (index as f64 - (lines.len() - 1) as f64 / 2.0);
                self.picture.text((x, y + down), 0.5, line, ink_on(colour));
            }
        }
    }

    /// Adds a legend for colours that go along [`ramp`] from one value to another.
    pub fn ramp_key(&mut self, title: &str, least: i64, most: i64) {
        self.key(None, title);
        let span = most.saturating_sub(least).max(1);
        let steps = span.min(6);
        for step in (0..=steps).rev() {
            let above_least = (i128::from(span) * i128::from(step) / i128::from(steps)) as i64;
            self.key(Some(ramp(above_least as f64 / span as f64)), least + above_least);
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
