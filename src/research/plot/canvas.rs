//! A picture made of rectangles, lines and text, and its SVG and PNG forms.
//!
//! PNG text is Noto Sans Mono, which is built into the program. Its notice is in `NOTICE`.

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
    Rectangle { corner: Point, size: Point },
    Line { from: Point, to: Point, width: f64 },
    Text { middle_left: Point, text: String },
}

impl Mark {
    fn svg(&self, [r, g, b]: Colour) -> String {
        let colour = format!("#{r:02x}{g:02x}{b:02x}");
        match self {
            Self::Rectangle { corner: (x, y), size: (w, h) } => format!(
                r#"<rect x="{x:.1}" y="{y:.1}" width="{w:.1}" height="{h:.1}" fill="{colour}"/>"#
            ),
            Self::Line { from: (x, y), to: (u, v), width } => format!(
                r#"<path d="M{x:.1} {y:.1}L{u:.1} {v:.1}" stroke="{colour}" stroke-width="{width}"/>"#
            ),
            Self::Text { middle_left: (x, y), text } => {
                let text = text.replace('&', "&amp;").replace('<', "&lt;");
                format!(r#"<text x="{x:.1}" y="{:.1}" fill="{colour}">{text}</text>"#, y + 4.0)
            }
        }
    }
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

    pub(super) fn centred(&mut self, (x, y): Point, size: Point, colour: Colour) {
        self.rectangle((x - size.0 / 2.0, y - size.1 / 2.0), size, colour);
    }

    pub(super) fn line(&mut self, from: Point, to: Point, width: f64, colour: Colour) {
        self.marks.push((Mark::Line { from, to, width }, colour));
    }

    /// `align` is the share of the text that lies left of the point: 0, 0.5 or 1.
    pub(super) fn text(&mut self, (x, y): Point, align: f64, text: impl ToString, colour: Colour) {
        let text = text.to_string();
        let middle_left = (x - align * CHARACTER * text.len() as f64, y);
        self.marks.push((Mark::Text { middle_left, text }, colour));
    }

    /// The text of an SVG file.
    pub fn svg(&self) -> String {
        let Self { width, height, .. } = self;
        let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
        let font = r#"font-family="monospace" font-size="12""#;
        let marks: String = self.marks.iter().map(|(mark, rgb)| mark.svg(*rgb) + "\n").collect();
        format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {font}>\n{marks}</svg>\n")
    }

    /// The bytes of a PNG file.
    pub fn png(&self) -> Vec<u8> {
        let [width, height] = [self.width, self.height].map(|side| side * SCALE as u32);
        let colours = vec![WHITE; (width * height) as usize];
        let mut pixels = Pixels { width: width as usize, colours };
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
                Mark::Text { middle_left: (x, y), ref text } => {
                    for (index, character) in text.chars().enumerate() {
                        pixels.glyph((x + index as f64 * CHARACTER, y - 8.0), character, colour);
                    }
                }
            }
        }
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let image = pixels.colours.as_flattened();
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(image));
        written.expect("the image has the size in its header, and goes to memory");
        file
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
        for row in self.colours.chunks_exact_mut(self.width).take(pixel(y + h)).skip(pixel(y)) {
            row.iter_mut().take(pixel(x + w)).skip(pixel(x)).for_each(|old| *old = colour);
        }
    }

    fn glyph(&mut self, (x, y): Point, character: char, colour: Colour) {
        let Some(glyph) = get_raster(character, FONT.0, FONT.1) else { return };
        let rows = self.colours.chunks_exact_mut(self.width).skip(pixel(y));
        for (row, covers) in rows.zip(glyph.raster()) {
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
