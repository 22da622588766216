//! `census`: counts of positions.

use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::Result;
use chomptb_reader::{Domain, Kind};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::filter::FilterFlags;
use super::moving;
use crate::answer::records::fields;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::source::RulesFlag;
use crate::cli::{Dir, note};
use crate::research::census::{self, By, Count, Measure, Selection};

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
    #[arg(long, value_parser = by(), value_delimiter = ',')]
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

fn by() -> impl TypedValueParser<Value = By> {
    let names = ["box", "cells", "grundy", "length", "score", "winning-moves"];
    PossibleValuesParser::new(names).try_map(|name| name.parse::<By>())
}

fn range(text: &str) -> Result<RangeInclusive<i64>, &'static str> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let number = |text: &str| text.trim().parse::<u32>().map(i64::from);
    match (number(least), if most.trim().is_empty() { Ok(i64::MAX) } else { number(most) }) {
        (Ok(least), Ok(most)) if least <= most => Ok(least..=most),
        _ => Err("give a number, a rising range such as 1..3, or a least number such as 2.."),
    }
}

impl Census {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let tables = self.rules.open(dir)?;
        let census = census::Census::new(&tables, self.region.clone(), &self.by, self.selection())?;
        let note_caveat =
            || census.caveat().into_iter().for_each(|text| note(format_args!("note: {text}")));
        let Some(format) = self.format.records() else {
            let terms = census.terms(&moving(output::bar("counting", 1)))?;
            note_caveat();
            let mut out = output::stdout();
            terms.iter().try_for_each(|(index, term)| writeln!(out, "{index} {term}"))?;
            return Ok(out.flush()?);
        };
        let counts = census.records(&moving(output::bar("counting", 1)))?;
        note_caveat();
        let columns = census.columns();
        // The density is the last column, and a spreadsheet can work it out.
        let shown = columns.iter().filter(|&name| format != Format::Csv || name != "density");
        let mut sheet = Sheet::new(format, &shown.map(String::as_str).collect::<Vec<_>>())?;
        for count in counts {
            let mut cells = fields(&count);
            if let (Format::Text, Count::Box { density, .. }) = (format, count) {
                cells["density"] = format!("{density:.6}").into();
            }
            sheet.row(cells.into_values())?;
        }
        sheet.finish()
    }

    fn selection(&self) -> Selection {
        let only = |measure, value: i64| (measure, value..=value);
        let is_n = self.outcome.as_ref().map(|outcome| outcome.eq_ignore_ascii_case("N"));
        let values = (is_n.map(|is_n| only(Measure::OUTCOME, is_n.into())))
            .or(self.grundy.map(|grundy| only(Measure::Value(Kind::Grundy), grundy.into())))
            .or(self.winning_moves.clone().map(|kept| (Measure::WinningMoves, kept)));
        Selection { shape: self.filter.filter(), values }
    }
}
