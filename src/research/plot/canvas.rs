//! A picture made of rectangles, lines and text, and its SVG and PNG forms.
//!
//! PNG text is Noto Sans Mono, which is built into the program. Its notice is in `NOTICE`.

use std::io::{self, Write};

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

pub(super) type Colour = [u8; 3];
pub(super) type Point = (f64, f64);

pub(super) const WHITE: Colour = [255; 3];
pub(super) const INK: Colour = [34; 3];
pub(super) const GREY: Colour = [214; 3];

/// PNG pixels to a unit of the picture.
const SCALE: f64 = 2.0;
const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size32);
/// The width of a character.
pub(super) const CHARACTER: f64 = get_raster_width(FONT.0, FONT.1) as f64 / SCALE;

enum Mark {
    Rectangle {
        corner: Point,
        size: Point,
    },
    Line {
        from: Point,
        to: Point,
        width: f64,
    },
    /// Starts at the middle of its left edge.
    Text {
        start: Point,
        text: String,
    },
}

/// A finished picture.
pub struct Picture {
    width: u32,
    height: u32,
    marks: Vec<(Mark, Colour)>,
}

impl Picture {
    pub(super) fn new(width: f64, height: f64) -> Self {
        let mut picture = Self { width: width as u32, height: height as u32, marks: Vec::new() };
        picture.rectangle((0.0, 0.0), (width, height), WHITE);
        picture
    }

    pub(super) fn rectangle(&mut self, corner: Point, size: Point, colour: Colour) {
        self.marks.push((Mark::Rectangle { corner, size }, colour));
    }

    pub(super) fn line(&mut self, from: Point, to: Point, width: f64, colour: Colour) {
        self.marks.push((Mark::Line { from, to, width }, colour));
    }

    /// `align` is the share of the text that lies left of the point: 0, 0.5 or 1.
    pub(super) fn text(&mut self, (x, y): Point, align: f64, text: impl ToString, colour: Colour) {
        let text = text.to_string();
        let start = (x - align * CHARACTER * text.len() as f64, y);
        self.marks.push((Mark::Text { start, text }, colour));
    }

    /// Writes it as SVG.
    pub fn write_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { width, height, .. } = self;
        write!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#
        )?;
        writeln!(out, r#"viewBox="0 0 {width} {height}" font-family="monospace" font-size="12">"#)?;
        for (mark, [r, g, b]) in &self.marks {
            let colour = format!("#{r:02x}{g:02x}{b:02x}");
            match mark {
                Mark::Rectangle { corner: (x, y), size: (w, h) } => writeln!(
                    out,
                    r#"<rect x="{x:.1}" y="{y:.1}" width="{w:.1}" height="{h:.1}" fill="{colour}"/>"#
                ),
                Mark::Line { from: (x, y), to: (u, v), width } => writeln!(
                    out,
                    r#"<path d="M{x:.1} {y:.1}L{u:.1} {v:.1}" stroke="{colour}" stroke-width="{width}"/>"#
                ),
                Mark::Text { start: (x, y), text } => {
                    let text = text.replace('&', "&amp;").replace('<', "&lt;");
                    writeln!(
                        out,
                        r#"<text x="{x:.1}" y="{:.1}" fill="{colour}">{text}</text>"#,
                        y + 4.0
                    )
                }
            }?;
        }
        writeln!(out, "</svg>")
    }

    /// Writes it as PNG.
    pub fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        let (width, height) = (self.width * SCALE as u32, self.height * SCALE as u32);
        let mut pixels =
            Pixels { width: width as usize, colours: vec![WHITE; (width * height) as usize] };
        for &(ref mark, colour) in &self.marks {
            match *mark {
                Mark::Rectangle { corner, size } => pixels.fill(corner, size, colour),
                Mark::Line { from: (x, y), to: (u, v), width } => {
                    let steps = (SCALE * (u - x).hypot(v - y)).ceil().max(1.0);
                    for along in (0..=steps as u32).map(|step| f64::from(step) / steps) {
                        let corner =
                            (x + (u - x) * along - width / 2.0, y + (v - y) * along - width / 2.0);
                        pixels.fill(corner, (width, width), colour);
                    }
                }
                Mark::Text { start: (x, y), ref text } => {
                    for (index, character) in text.chars().enumerate() {
                        pixels.glyph((x + index as f64 * CHARACTER, y - 8.0), character, colour);
                    }
                }
            }
        }
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.colours.as_flattened())?;
        Ok(writer.finish()?)
    }
}

struct Pixels {
    width: usize,
    colours: Vec<Colour>,
}

fn pixel(at: f64) -> usize {
    (at * SCALE).round() as usize
}

impl Pixels {
    fn fill(&mut self, (x, y): Point, (w, h): Point, colour: Colour) {
        let rows = self.colours.chunks_exact_mut(self.width).take(pixel(y + h)).skip(pixel(y));
        rows.for_each(|row| {
            row.iter_mut().take(pixel(x + w)).skip(pixel(x)).for_each(|old| *old = colour)
        });
    }

    fn glyph(&mut self, (x, y): Point, character: char, colour: Colour) {
        let Some(glyph) = get_raster(character, FONT.0, FONT.1) else { return };
        for (row, covers) in
            self.colours.chunks_exact_mut(self.width).skip(pixel(y)).zip(glyph.raster())
        {
            for (old, &cover) in row.iter_mut().skip(pixel(x)).zip(*covers) {
                *old = mix(*old, colour, f64::from(cover) / 255.0);
            }
        }
    }
}

/// The colour that is `share` of the way from one to another.
pub(super) fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    std::array::from_fn(|at| {
        (f64::from(from[at]) * (1.0 - share) + f64::from(to[at]) * share).round() as u8
    })
}
