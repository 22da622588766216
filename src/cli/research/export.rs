//! `export`: ground truth for learning agents.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::query::QueryFlags;
use super::{moving, with_bar};
use crate::Monitor;
use crate::cli::{Dir, bad_argument, note, output, save};
use crate::error::bytes;
use crate::research::export::{self, ExportOptions, Format, MAX_SAMPLE};

/// An export of this many bytes gives its size first.
const LARGE: u64 = 1_000_000_000;

/// Write positions, values and masks of winning bites, as NumPy or CSV
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb export 6x8 --output all.npy
  chomptb export 10x10 --sample 4000 --balanced --split 80,20 --seed 7 --output data.csv
  chomptb export 10x10 --cells 1..20 --best --output endgames.npy

The arrays of cells:N are N by N.")]
pub(in crate::cli) struct Export {
    /// The file, ending in .npy or .csv [default: CSV on stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, if not the file's ending
    #[arg(long, value_parser = ["npy", "csv"])]
    format: Option<String>,
    /// Write this many different positions at random, not all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_SAMPLE))]
    sample: Option<u64>,
    /// Make half of the sample P and half N
    #[arg(long, requires = "sample")]
    balanced: bool,
    /// Write the positions in random order, as a sample always is
    #[arg(long)]
    shuffle: bool,
    /// Add the field `split`, from 0, in these two or three shares; conjugates get the same
    #[arg(long, value_name = "80,20", value_delimiter = ',')]
    split: Vec<u32>,
    /// Add the mask `best`: the fastest wins, or the slowest losses; it needs lengths
    #[arg(long)]
    best: bool,
    /// The seed of the sample, the order and the split
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    pub query: QueryFlags,
}

impl Export {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let format = self.format()?;
        let (solver, query) = self.query.open(dir)?;
        let Self { sample, balanced, shuffle, best, seed, .. } = *self;
        let options =
            ExportOptions { sample, balanced, shuffle, split: self.split.clone(), best, seed };
        let export = with_bar(output::bar("choosing", 1), |monitor| {
            export::Export::new(&solver, self.query.region.clone(), &query, &options, monitor)
        })?;
        self.check_room(&export, format)?;
        if let Some(file) = &self.output {
            let report = moving(output::bar("exporting", 1));
            return save::write_file(file, |out, stop| {
                export.write(format, &Monitor::new(stop, &report), out)
            });
        }
        let mut out = output::stdout();
        with_bar(output::bar_beside_output("exporting", 1), |monitor| {
            export.write(format, monitor, |bytes| anyhow::Ok(out.write_all(bytes)?))
        })?;
        Ok(out.flush()?)
    }

    /// Refuses what the disk cannot hold, and gives the size of what is large.
    fn check_room(&self, export: &export::Export, format: Format) -> Result<()> {
        let needed = export.least_bytes(format);
        let stdout = Some(Path::new("/dev/stdout")).filter(|out| out.is_file());
        let free = self.output.as_deref().or(stdout).and_then(save::room_for);
        let size = format!("the export of {} needs {} or more", self.query.region, bytes(needed));
        if let Some(free) = free
            && let Some(count) = export.sample_within(format, free)
        {
            let remedy = match count {
                0 => "make room, or write to another disk".into(),
                count => format!("`--sample {count}` would fit"),
            };
            bail!("{size}, and the disk has {} free; {remedy}", bytes(free));
        }
        if needed >= LARGE && self.sample.is_none() {
            note(format_args!("note: {size}; `--sample N` writes only some positions"));
        }
        Ok(())
    }

    fn format(&self) -> Result<Format> {
        let ending = |file: &PathBuf| file.extension().unwrap_or_default().to_ascii_lowercase();
        let ending = self.output.as_ref().map_or("csv".into(), ending);
        match self.format.as_deref().or(ending.to_str()) {
            Some("csv") => Ok(Format::Csv),
            Some("npy") if self.output.is_some() => Ok(Format::Npy),
            Some("npy") => Err(bad_argument("a NumPy array needs --output FILE")),
            _ => Err(bad_argument("end --output in .npy or .csv, or give --format")),
        }
    }
}
