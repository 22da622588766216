//! `export`: ground truth for learning agents.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use chomptb_reader::Domain;

use super::moving;
use crate::cli::source::RulesFlag;
use crate::cli::{Dir, bad_argument, note, output, save};
use crate::error::bytes;
use crate::research::export::{self, MAX_SAMPLE, Sample};

/// An export of this many bytes gives its size first.
const LARGE: u64 = 1_000_000_000;

/// Write positions, values and masks of winning bites, as NumPy or CSV
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb export 6x8 --output all.npy
  chomptb export 10x10 --sample 4000 --balanced --shuffle --seed 7 --output train.csv

Positions come in rank order, so the first of them are the narrowest. To split a sample into
training and test sets, add --shuffle.")]
pub(in crate::cli) struct Export {
    /// The box, as ROWSxCOLS; or cells:N, whose arrays are N by N
    #[arg(value_name = "BOX")]
    region: Domain,
    /// The file, ending in .npy or .csv [default: CSV on stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, if not the file's ending
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write this many different positions at random, not all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_SAMPLE))]
    sample: Option<u64>,
    /// Make half of the sample P and half N
    #[arg(long, requires = "sample")]
    balanced: bool,
    /// Write the sample in random order, not rank order
    #[arg(long, requires = "sample")]
    shuffle: bool,
    /// The seed of the sample
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    rules: RulesFlag,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Npy,
    Csv,
}

impl Export {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let (format, tables, region) = (self.format()?, self.rules.open(dir)?, self.region.clone());
        let export = match self.sample {
            None => export::Export::all(&tables, region),
            Some(count) => {
                let sample = Sample {
                    count,
                    balanced: self.balanced,
                    shuffled: self.shuffle,
                    seed: self.seed,
                };
                export::Export::sample(&tables, region, sample, &moving(output::bar("sampling", 1)))
            }
        }?;
        self.check_room(&export, format)?;
        if let Some(file) = &self.output {
            let advance = moving(output::bar("exporting", 1));
            return save::write_file(file, export.encode(format, &advance));
        }
        let (mut out, advance) =
            (output::stdout(), moving(output::bar_beside_output("exporting", 1)));
        for piece in export.encode(format, &advance) {
            out.write_all(&piece?)?;
        }
        Ok(out.flush()?)
    }

    /// Refuses what the disk cannot hold, and gives the size of what is large.
    fn check_room(&self, export: &export::Export<'_>, format: export::Format) -> Result<()> {
        let needed = export.least_bytes(format);
        let free = match &self.output {
            Some(file) => save::room_for(file),
            None => {
                Some(Path::new("/dev/stdout")).filter(|out| out.is_file()).and_then(save::room_for)
            }
        };
        let size = format!("the export of {} needs {} or more", self.region, bytes(needed));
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

    fn format(&self) -> Result<export::Format> {
        let ending =
            self.output.as_ref().map(|file| file.extension().unwrap_or_default().to_string_lossy());
        let named =
            ending.map_or(Ok(Format::Csv), |ending| clap::ValueEnum::from_str(&ending, true));
        match self.format.or(named.ok()) {
            None => Err(bad_argument("end --output in .npy or .csv, or give --format")),
            Some(Format::Npy) if self.output.is_none() => {
                Err(bad_argument("a NumPy array needs --output FILE"))
            }
            Some(Format::Npy) => Ok(export::Format::Npy),
            Some(Format::Csv) => Ok(export::Format::Csv),
        }
    }
}
