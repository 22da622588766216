//! `list`: the positions that a query keeps.

use std::io::Write;

use anyhow::Result;

use super::query::QueryFlags;
use super::with_bar;
use crate::cli::output::{self, SequenceFormat};
use crate::cli::{Dir, note};
use crate::research::{check_row, list};

/// The P-positions of a box in rank order, or the positions that filters keep
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb list 3x10 --tail 3
  chomptb list 10x10 --max length
  chomptb list 8x8 --grundy 1 --self-conjugate --format csv

It gives P-positions, unless it has --outcome or names grundy, length, score or winning-moves.
JSON and CSV also have the fields that it names. cells:N goes by cells and then rows.")]
pub(in crate::cli) struct List {
    /// The row whose lengths a b-file has, numbered from 0 as they are listed
    #[arg(long, default_value_t = 1)]
    row: u32,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
    #[command(flatten)]
    pub query: QueryFlags,
}

impl List {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let region = &self.query.region;
        check_row(region, self.row)?;
        let (solver, query) = self.query.open(dir)?;
        let list = with_bar(output::bar("searching", 1), |monitor| {
            list::List::new(&solver, region.clone(), &query, monitor)
        })?;
        for (word, field) in [("greatest", query.max), ("least", query.min)] {
            if let Some(field) = field
                && let Some(value) = list.only_value(field)
            {
                note(format_args!("the {word} {field} is {value}"));
            }
        }

        let mut out = output::stdout();
        let (height, width) = region.extent();
        let columns = list.columns();
        if self.format == SequenceFormat::Csv {
            let rows = (1..=height).map(|row| format!("r{row}"));
            writeln!(out, "{}", Vec::from_iter(rows.chain(columns[1..].to_vec())).join(","))?;
        }
        // Serializing each record would take several times as long as finding it.
        let json_start = format!("{{\"{}\":[", columns[0]);
        let mut joiner = RowJoiner::new(height, width);
        let mut index = 0u64;
        let print = |rows: &[u32], values: &[i64]| -> Result<()> {
            let trimmed = || rows.iter().copied().take_while(|&len| len > 0);
            match self.format {
                SequenceFormat::Text => out.write_all(joiner.join(trimmed()).unwrap_or(b"0"))?,
                SequenceFormat::Csv => {
                    out.write_all(joiner.join(rows.iter().copied()).unwrap_or_default())?;
                    values.iter().try_for_each(|value| write!(out, ",{value}"))?;
                }
                SequenceFormat::Json => {
                    out.write_all(json_start.as_bytes())?;
                    out.write_all(joiner.join(trimmed()).unwrap_or_default())?;
                    out.write_all(b"]")?;
                    for (field, value) in columns[1..].iter().zip(values) {
                        write!(out, ",\"{field}\":{value}")?;
                    }
                    out.write_all(b"}")?;
                }
                SequenceFormat::Bfile => write!(out, "{index} {}", rows[self.row as usize - 1])?,
            }
            index += 1;
            Ok(out.write_all(b"\n")?)
        };
        with_bar(output::bar_beside_output("listing", 1), |monitor| list.for_each(monitor, print))?;
        Ok(out.flush()?)
    }
}

/// Joins row lengths with commas. Formatting each number would take most of a list's time.
struct RowJoiner {
    /// For each length: its digits and a comma, padded to a word, and how many bytes they take.
    words: Vec<([u8; 8], usize)>,
    line: Vec<u8>,
}

impl RowJoiner {
    fn new(height: u32, width: u32) -> Self {
        let word = |len: u32| {
            let text = format!("{len},");
            let mut bytes = [0; 8];
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            (bytes, text.len())
        };
        Self { words: (0..=width).map(word).collect(), line: vec![0; 8 * height as usize] }
    }

    /// The text, unless there are no rows.
    #[inline]
    fn join(&mut self, rows: impl Iterator<Item = u32>) -> Option<&[u8]> {
        let mut end = 0;
        for len in rows {
            let (bytes, used) = self.words[len as usize];
            self.line[end..end + 8].copy_from_slice(&bytes);
            end += used;
        }
        Some(&self.line[..end.checked_sub(1)?])
    }
}
