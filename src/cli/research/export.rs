//! `export`: ground truth for learning agents.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use chomptb_reader::raw::View;
use chomptb_reader::{Domain, Kind, Rules};
use rayon::prelude::*;

use super::moving;
use crate::cli::{Dir, bad_argument, output};
use crate::research::export::{self, Examples, MAX_SAMPLE};

/// Write positions, values and masks of winning bites, as NumPy or CSV
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb export 6x8 --output all.npy
  chomptb export 10x10 --sample 4000 --balanced --seed 7 --output train.csv")]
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
    /// The seed of the sample
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Npy,
    Csv,
}

impl Export {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let ending =
            self.output.as_ref().map(|file| file.extension().unwrap_or_default().to_string_lossy());
        let named =
            ending.map_or(Ok(Format::Csv), |ending| clap::ValueEnum::from_str(&ending, true));
        let format = self
            .format
            .or(named.ok())
            .ok_or_else(|| bad_argument("end --output in .npy or .csv, or give --format"))?;
        if format == Format::Npy && self.output.is_none() {
            return Err(bad_argument("a NumPy array needs --output FILE"));
        }
        let tables = dir.open(Rules::Standard)?;
        let view = &View::upright(&tables, self.region.clone(), Kind::Outcome)?;
        let sample = |count| {
            export::sample(
                view,
                count,
                self.balanced,
                self.seed,
                &moving(output::bar("sampling", 1)),
            )
        };
        let (sample, examples) =
            (self.sample.map(sample).transpose()?, Examples::new(&tables, view));
        let count = self.sample.unwrap_or(view.order().places() - 1);

        let write = |out: &mut dyn Write, bar: indicatif::ProgressBar| {
            if format == Format::Npy {
                examples.npy_header(count, out)?
            } else {
                examples.csv_header(out)?
            }
            let encoded = |index: usize, first: u64| {
                let index = first + index as u64;
                let example = examples
                    .example(sample.as_ref().map_or(index + 1, |ranks| ranks[index as usize]));
                example.map(
                    |example| if format == Format::Npy { example.npy() } else { example.csv() },
                )
            };
            let step = ((1 << 22) / (examples.cells() + 100)).max(1);
            for first in (0..count).step_by(step as usize) {
                let indices = (0..step.min(count - first) as usize).into_par_iter();
                let lines =
                    indices.map(|index| encoded(index, first)).collect::<Result<Vec<_>, _>>()?;
                lines.iter().try_for_each(|line| out.write_all(line))?;
                bar.inc(lines.len() as u64);
            }
            Ok(out.flush()?)
        };
        match &self.output {
            Some(file) => {
                output::write_file(file, |out| write(out, output::bar("exporting", count)))
            }
            None => write(&mut output::stdout(), output::bar_beside_output("exporting", count)),
        }
    }
}
