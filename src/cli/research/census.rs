//! `census`: counts of positions.

use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::Result;
use chomptb_reader::{Domain, Kind, Tablebase};

use super::filter::FilterFlags;
use super::moving;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::source::RulesFlag;
use crate::cli::{Dir, bad_argument, note};
use crate::research::Advance;
use crate::research::census::{self, ByCells, Measure, Selection};

/// Count the P-positions of every box inside a box, or the positions by cells or value
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb census 10x10
  chomptb census cells:10 --by cells,grundy
  chomptb census cells:10 --grundy 1 --self-conjugate --format bfile

What a b-file has depends on --by:
  box                   The P-positions of the boxes with all the rows, by columns from 0
  cells                 The P-positions, or those that --outcome, --grundy or --winning-moves keeps
  cells,grundy          The triangle of counts, by rows; so has cells,length
  cells,winning-moves   The total of winning moves")]
pub(in crate::cli) struct Census {
    /// The box, as ROWSxCOLS; or cells:N
    #[arg(value_name = "BOX")]
    region: Domain,
    /// What to count by; cells can go with a value, as cells,grundy [default: box, or for cells:N cells]
    #[arg(long, value_enum, value_delimiter = ',')]
    by: Vec<By>,
    /// Keep the positions with this outcome
    #[arg(long, value_parser = ["P", "N"], ignore_case = true, group = "value")]
    outcome: Option<String>,
    /// Keep those with this Grundy value
    #[arg(long, value_name = "G", group = "value")]
    grundy: Option<u32>,
    /// Keep those with so many winning moves: 1, 1..3, or 2.. for at least 2
    #[arg(long, value_name = "K", value_parser = range, group = "value")]
    winning_moves: Option<RangeInclusive<i64>>,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    rules: RulesFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum By {
    Box,
    Cells,
    Grundy,
    Length,
    Score,
    WinningMoves,
}

impl By {
    fn measure(self) -> Option<Measure> {
        match self {
            Self::Box | Self::Cells => None,
            Self::Grundy => Some(Measure::Value(Kind::Grundy)),
            Self::Length => Some(Measure::Value(Kind::Length)),
            Self::Score => Some(Measure::Value(Kind::Score)),
            Self::WinningMoves => Some(Measure::WinningMoves),
        }
    }
}

fn range(text: &str) -> Result<RangeInclusive<i64>, &'static str> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let number = |text: &str| text.trim().parse::<u32>().map(i64::from);
    match (number(least), if most.trim().is_empty() { Ok(i64::MAX) } else { number(most) }) {
        (Ok(least), Ok(most)) if least <= most => Ok(least..=most),
        _ => Err("give a number, a rising range such as 1..3, or a least number such as 2.."),
    }
}

/// A census to take and print.
struct Question<'a> {
    tables: &'a Tablebase,
    region: &'a Domain,
    selection: &'a Selection,
    /// The format of records, or `None` for a b-file.
    format: Option<Format>,
}

impl Census {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let (tables, region, selection) =
            (&self.rules.open(dir)?, &self.region, &self.selection()?);
        let question = Question { tables, region, selection, format: self.format.records() };
        let scored = tables.rules().kinds() == [Kind::Score];
        let measures: Vec<Measure> = self.by.iter().filter_map(|by| by.measure()).collect();
        match (&self.by[..], &measures[..]) {
            ([] | [By::Box], _) if scored => question.by_value(Measure::Value(Kind::Score)),
            ([], _) if census::box_of(region).is_none() => question.by_cells(),
            ([] | [By::Box], _) => question.by_box(),
            ([By::Cells], _) => question.by_cells(),
            ([_], &[measure]) => question.by_value(measure),
            ([By::Cells, _] | [_, By::Cells], &[measure]) => question.by_cells_and(measure),
            _ => {
                Err(bad_argument("--by takes one thing, or cells and a value, as in cells,grundy"))
            }
        }
    }

    fn selection(&self) -> Result<Selection> {
        let only = |measure, value: i64| (measure, value..=value);
        let is_n = self.outcome.as_ref().map(|outcome| outcome.eq_ignore_ascii_case("N"));
        let values = (is_n.map(|is_n| only(Measure::OUTCOME, is_n.into())))
            .or(self.grundy.map(|grundy| only(Measure::Value(Kind::Grundy), grundy.into())))
            .or(self.winning_moves.clone().map(|kept| (Measure::WinningMoves, kept)));
        Ok(Selection { shape: self.filter.for_region(&self.region)?, values })
    }
}

/// Runs a count under a progress bar, which is gone before anything is printed.
fn counting<T>(count: impl FnOnce(Advance) -> T) -> T {
    count(&moving(output::bar("counting", 1)))
}

impl Question<'_> {
    fn by_box(&self) -> Result<()> {
        let Self { tables, region, selection, .. } = *self;
        let Some(size) = census::box_of(region) else {
            return Err(bad_argument(format!("{region} is no box; count it with `--by cells`")));
        };
        let counts = counting(|advance| census::by_box(tables, size, selection, advance))?;
        let Some(format) = self.format else {
            let tallest = counts.iter().filter(|count| count.size.rows() == size.rows());
            let term = |count: &census::BoxCount| match selection.values {
                Some(_) => count.positions,
                None => count.p_positions,
            };
            return output::bfile(0, [0].into_iter().chain(tallest.map(term)));
        };
        let columns = ["rows", "cols", "positions", "p_positions", "density"];
        let mut sheet = Sheet::new(format, &columns[..if format == Format::Csv { 4 } else { 5 }])?;
        for count in counts {
            let numbers = [
                count.size.rows().into(),
                count.size.cols().into(),
                count.positions,
                count.p_positions,
            ];
            let density = if format == Format::Text {
                format!("{:.6}", count.density()).into()
            } else {
                count.density().into()
            };
            sheet.row(numbers.map(Into::into).into_iter().chain([density]))?;
        }
        sheet.finish()
    }

    fn by_value(&self, measure: Measure) -> Result<()> {
        let Self { tables, region, selection, .. } = *self;
        let counts =
            counting(|advance| census::by_value(tables, region, measure, selection, advance))?;
        note(format_args!("note: every count is of {region} alone; larger boxes may add to it"));
        let Some(format) = self.format else {
            let mut out = output::stdout();
            counts.iter().try_for_each(|(value, count)| writeln!(out, "{value} {count}"))?;
            return Ok(out.flush()?);
        };
        let mut sheet = Sheet::new(format, &[&measure.to_string(), "positions"])?;
        counts
            .into_iter()
            .try_for_each(|(value, count)| sheet.row([value.into(), count.into()]))?;
        sheet.finish()
    }

    fn by_cells(&self) -> Result<()> {
        let Self { tables, region, selection, .. } = *self;
        let Some(format) = self.format else {
            let (first, terms) =
                counting(|advance| census::sequence(tables, region, selection, advance))?;
            self.note_incomplete();
            return output::bfile(first, terms);
        };
        let counted = self.count_by_cells(Measure::OUTCOME)?;
        let mut sheet = Sheet::new(format, &["cells", "positions", "p_positions", "complete"])?;
        for cells in counted.cells.clone() {
            sheet.row([
                cells.into(),
                counted.positions(cells).into(),
                counted.get(cells, 0).into(),
                (cells <= counted.complete).into(),
            ])?;
        }
        sheet.finish()
    }

    fn by_cells_and(&self, measure: Measure) -> Result<()> {
        if self.format.is_none() && measure == Measure::Value(Kind::Score) {
            return Err(bad_argument(
                "counts by cells and score are no sequence; use `--format csv`",
            ));
        }
        let counted = self.count_by_cells(measure)?;
        let Some(format) = self.format else {
            let (first, terms) = if measure == Measure::WinningMoves {
                counted.totals()
            } else {
                counted.triangle()
            };
            return output::bfile(first, terms);
        };
        let mut sheet = Sheet::new(format, &["cells", &measure.to_string(), "positions"])?;
        for ((cells, value), count) in counted.counts {
            sheet.row([cells.into(), value.into(), count.into()])?;
        }
        sheet.finish()
    }

    fn count_by_cells(&self, measure: Measure) -> Result<ByCells> {
        let Self { tables, region, selection, .. } = *self;
        let counted =
            counting(|advance| ByCells::new(tables, region, measure, selection, advance))?;
        self.note_incomplete();
        Ok(counted)
    }

    fn note_incomplete(&self) {
        let (region, complete) = (self.region, census::complete_cells(self.region));
        if !matches!(region, Domain::Cells(_)) {
            note(format_args!(
                "note: only counts up to {complete} cells are complete; {region} cuts the rest short"
            ));
        }
    }
}
