//! `census`: counts of positions.

use std::io::Write;

use anyhow::Result;

use super::query::QueryFlags;
use super::with_bar;
use crate::answer::records::fields;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::{Dir, note};
use crate::research::census;

/// Count the P-positions of every box inside a box, or the positions by one field or two
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb census 10x10
  chomptb census cells:10 --by cells,grundy
  chomptb census 8x8 --by durfee,winning-moves --distinct
  chomptb census cells:10 --grundy 1 --self-conjugate --format bfile

What a b-file has depends on --by:
  box                   The P-positions of the boxes with all the rows, by columns from 0
  cells                 The P-positions, or those that a filter on values or winning moves keeps
  cells,grundy          The triangle of counts, by rows; so has cells,length
  cells,winning-moves   The total of winning moves")]
pub(in crate::cli) struct Census {
    /// What to count by: box, or one or two of grundy, length, score, winning-moves, cells, corners
    /// and durfee [default: box, or for cells:N cells]
    #[arg(long, value_name = "FIELDS")]
    by: Vec<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
    #[command(flatten)]
    pub query: QueryFlags,
}

impl Census {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let (solver, query) = self.query.open(dir)?;
        let by = self.by.join(",");
        let census = census::Census::new(&solver, self.query.region.clone(), &by, &query)?;
        let note_caveat =
            || census.caveat().into_iter().for_each(|text| note(format_args!("note: {text}")));
        let Some(format) = self.format.records() else {
            let terms = with_bar(output::bar("counting", 1), |monitor| census.terms(monitor))?;
            note_caveat();
            let mut out = output::stdout();
            terms.iter().try_for_each(|(index, term)| writeln!(out, "{index} {term}"))?;
            return Ok(out.flush()?);
        };
        let counts = with_bar(output::bar("counting", 1), |monitor| census.records(monitor))?;
        note_caveat();
        let columns = census.columns();
        // The density is the last column, and a spreadsheet can work it out.
        let shown = columns.iter().filter(|&name| format != Format::Csv || name != "density");
        let mut sheet = Sheet::new(format, &shown.map(String::as_str).collect::<Vec<_>>())?;
        for count in counts {
            let mut cells = fields(&count);
            if let (Format::Text, Some(density)) = (format, count.density) {
                cells["density"] = format!("{density:.6}").into();
            }
            sheet.row(cells.into_values())?;
        }
        sheet.finish()
    }
}
