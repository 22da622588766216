//! Prints each position's outcome, Grundy value, length and winning bites:
//! `cargo run -p chomptb-reader --example probe -- tables 3x4 5,3,2`.

use std::process::ExitCode;

use chomptb_reader::{Position, Result, Rules, Tablebase};

fn probe(dir: &str, positions: impl Iterator<Item = String>) -> Result<()> {
    let tables = Tablebase::from_dir(dir, Rules::Standard)?;
    for text in positions {
        let position: Position = text.parse()?;
        let values = tables.values(&position)?;
        print!("{}", tables.outcome(&position)?);
        for number in [values.grundy.map(|grundy| grundy.0), values.length.map(|length| length.0)] {
            print!(" {}", number.map_or("-".into(), |number| number.to_string()));
        }
        for bite in tables.winning_bites(&position)? {
            print!(" {}:{}", bite.row, bite.col);
        }
        println!();
    }
    Ok(())
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let dir = arguments.next().unwrap_or_else(|| "tables".into());
    let Err(error) = probe(&dir, arguments) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
