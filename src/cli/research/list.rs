//! `list`: the P-positions of a box, or the positions with one Grundy value.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::Domain;

use super::filter::FilterFlags;
use super::moving;
use crate::cli::Dir;
use crate::cli::output::{self, SequenceFormat};
use crate::cli::source::RulesFlag;
use crate::research::list;

/// The P-positions of a box, in rank order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb list 3x10 --tail 3
  chomptb list 8x8 --grundy 1 --self-conjugate --format csv")]
pub(in crate::cli) struct List {
    /// The box, as ROWSxCOLS; or cells:N, which lists by cells and then rows
    #[arg(value_name = "BOX")]
    region: Domain,
    /// List the positions with this Grundy value instead
    #[arg(long, value_name = "G")]
    grundy: Option<u32>,
    #[command(flatten)]
    filter: FilterFlags,
    /// The row whose lengths a b-file has, numbered from 0 as they are listed
    #[arg(long, default_value_t = 1)]
    row: u32,
    #[command(flatten)]
    rules: RulesFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

impl List {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let (height, width) = self.region.extent();
        list::check_row(&self.region, self.row)?;
        let (tables, row) = (self.rules.open(dir)?, self.row as usize - 1);
        let list =
            list::List::new(&tables, self.region.clone(), self.grundy, self.filter.filter())?;
        let mut out = output::stdout();
        if self.format == SequenceFormat::Csv {
            let names: Vec<String> = (1..=height).map(|row| format!("r{row}")).collect();
            writeln!(out, "{}", names.join(","))?;
        }
        // Each length with its comma, in a word, as formatting would take most of the time.
        let word = |len: u32| {
            let (text, mut bytes) = (format!("{len},"), [0; 8]);
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            (bytes, text.len())
        };
        let words: Vec<([u8; 8], usize)> = (0..=width).map(word).collect();
        let (mut line, mut index) = (vec![0; 8 * height as usize], 0u64..);
        let advance = moving(output::bar_beside_output("listing", 1));
        list.for_each::<anyhow::Error>(&advance, |rows| {
            let (before, after): (&[u8], &[u8]) = match self.format {
                SequenceFormat::Bfile => {
                    return Ok(writeln!(out, "{} {}", index.next().unwrap_or(0), rows[row])?);
                }
                SequenceFormat::Json => (b"{\"position\":[", b"]}\n"),
                _ => (b"", b"\n"),
            };
            let (mut end, padded) = (0, self.format == SequenceFormat::Csv);
            for &len in rows.iter().take_while(|&&len| padded || len > 0) {
                let (bytes, used) = words[len as usize];
                line[end..end + 8].copy_from_slice(&bytes);
                end += used;
            }
            Ok([before, &line[..end.saturating_sub(1)], after]
                .into_iter()
                .try_for_each(|part| out.write_all(part))?)
        })?;
        Ok(out.flush()?)
    }
}
