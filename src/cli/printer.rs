//! Printing the records of `probe` and `solve` as text, JSON or CSV.

use std::io::{self, Write};

use anyhow::Result;
use chomptb_reader::{Kind, Position, Rules};
use serde_json::json;

use super::output::{Format, Out, Sheet, json_line};
use super::{bad_argument, board};
use crate::answer::Solver;
use crate::answer::records::{MoveRecord, PositionRecord, RecordOptions};
use crate::answer::records::{ValueFields, has_other_moves};

/// The most rows that `--moves` or `--line` prints for one position, in all.
const MAX_MOVE_ROWS: u64 = 1 << 24;

/// What to print of a position.
#[derive(clap::Args, Clone, Copy)]
pub(super) struct Extras {
    /// List every move with the values that it leaves, best first
    #[arg(long)]
    moves: bool,
    /// Give the main line: best play by both sides to the end of the game
    #[arg(long)]
    line: bool,
    /// Leave out the winning bites, which cost a lookup for each cell
    #[arg(long)]
    no_bites: bool,
}

impl Extras {
    pub fn options(self, format: Format) -> Result<RecordOptions> {
        let Self { moves, line, no_bites } = self;
        if moves && format == Format::Csv {
            return Err(bad_argument("--moves has no CSV form; use --format json"));
        }
        Ok(RecordOptions { kinds: Vec::new(), no_bites, moves, line })
    }
}

/// The record of a position, from tables or by solving.
pub(super) fn look_up(
    solver: &Solver,
    position: Position,
    options: &RecordOptions,
) -> Result<PositionRecord> {
    // There is a move for each cell, and the main line is never longer than that.
    let lists_moves = options.moves || options.line;
    if lists_moves && position.cells() * u64::from(position.height()) > MAX_MOVE_ROWS {
        solver.cost(&position, &options.kinds)?;
        let flag = if options.moves { "--moves would" } else { "--line could" };
        let reason = format!("{flag} print over 2^24 rows; probe the conjugate");
        return Err(bad_argument(reason));
    }
    Ok(PositionRecord::new(&*solver.cover(&position, &options.kinds)?, position, options)?)
}

/// Prints the positions that were given as arguments; or nothing, if any of them fails.
pub(super) fn print_all(
    solver: &Solver,
    positions: Vec<Position>,
    options: &RecordOptions,
    format: Format,
) -> Result<()> {
    let records = positions.into_iter().map(|position| look_up(solver, position, options));
    let records = records.collect::<Result<Vec<_>>>()?;
    let mut printer = Printer::new(format, solver.tables().rules(), options)?;
    for (number, mut record) in (1..).zip(records) {
        // CSV always has the column `line`.
        record.line = (format == Format::Csv).then_some(number);
        printer.print(&record)?;
    }
    Ok(printer.flush()?)
}

/// A column of CSV: its name, and what writes its cell. No such cell needs quotes, so a batch
/// writes them straight to its output.
type Column = (&'static str, Box<dyn Fn(&mut Out, &PositionRecord) -> io::Result<()>>);

/// The columns up to `error` are the same under all rules, so that their numbers stay fixed.
fn columns(rules: &Rules, options: &RecordOptions) -> Vec<Column> {
    let value = |kind: Kind| -> Column {
        (kind.name(), Box::new(move |out, record| write_value(out, kind, &record.values)))
    };
    let (usual, other): (Vec<Kind>, Vec<Kind>) = ValueFields::kinds(rules, &options.kinds)
        .partition(|kind| Rules::Standard.kinds().contains(kind));
    let mut all: Vec<Column> = vec![
        ("line", Box::new(|out, it| write_number(out, it.line.unwrap_or(0) as i64))),
        ("position", Box::new(|out, it| write_rows(out, &it.position))),
    ];
    all.extend(usual.into_iter().map(value));
    if !options.no_bites {
        all.push(("winning_bites", Box::new(|out, it| write_moves(out, &it.winning_bites))));
    }
    all.push(("error", Box::new(|_, _| Ok(()))));
    all.extend(other.into_iter().map(value));
    if !options.no_bites && has_other_moves(rules) {
        all.push(("winning_moves", Box::new(|out, it| write_moves(out, &it.winning_moves))));
    }
    if options.line {
        all.push(("main_line", Box::new(|out, it| write_moves(out, &it.main_line))));
        all.push(("best_play", Box::new(|out, it| write!(out, "{}", it.best_play == Some(true)))));
    }
    all
}

fn write_rows(out: &mut Out, position: &Position) -> io::Result<()> {
    write_number(out, position.width().into())?;
    position.rows().iter().skip(1).try_for_each(|&len| {
        out.write_all(b" ")?;
        write_number(out, len.into())
    })
}

fn write_value(out: &mut Out, kind: Kind, values: &ValueFields) -> io::Result<()> {
    let Some(number) = values.get(kind) else { return Ok(()) };
    match ValueFields::letter(kind, number) {
        Some(letter) => out.write_all(letter.as_bytes()),
        None => write_number(out, number),
    }
}

/// Writes a number several times as fast as `write!`. Most have one or two digits.
#[inline]
fn write_number(out: &mut Out, number: i64) -> io::Result<()> {
    match u8::try_from(number) {
        Ok(ones @ ..10) => out.write_all(&[b'0' + ones]),
        Ok(small @ ..100) => out.write_all(&[b'0' + small / 10, b'0' + small % 10]),
        _ => Ok(serde_json::to_writer(out, &number)?),
    }
}

/// Writes a bite as `2:3`, and the deletion of a row or column as `row:2` or `col:3`.
fn write_moves(out: &mut Out, moves: &Option<Vec<MoveRecord>>) -> io::Result<()> {
    for (index, action) in moves.iter().flatten().enumerate() {
        if index > 0 {
            out.write_all(b" ")?;
        }
        match (action.row, action.col) {
            (Some(row), Some(_)) => write_number(out, row.into())?,
            (Some(_), None) => out.write_all(b"row")?,
            (None, _) => out.write_all(b"col")?,
        }
        out.write_all(b":")?;
        write_number(out, action.col.or(action.row).unwrap_or(0).into())?;
    }
    Ok(())
}

pub(super) struct Printer {
    format: Format,
    rules: Rules,
    columns: Vec<Column>,
    sheet: Sheet,
}

impl Printer {
    /// Prints the header, if the format is CSV.
    pub fn new(format: Format, rules: &Rules, options: &RecordOptions) -> io::Result<Self> {
        let columns = columns(rules, options);
        let names: Vec<&str> = columns.iter().map(|(name, _)| *name).collect();
        let sheet = Sheet::new(if format == Format::Csv { format } else { Format::Json }, &names)?;
        Ok(Self { format, rules: rules.clone(), columns, sheet })
    }

    pub fn print(&mut self, record: &PositionRecord) -> io::Result<()> {
        let out = &mut self.sheet.out;
        match self.format {
            Format::Text => write_text(out, &self.rules, record),
            Format::Json => json_line(out, record),
            Format::Csv => {
                for (index, (_, write_cell)) in self.columns.iter().enumerate() {
                    if index > 0 {
                        out.write_all(b",")?;
                    }
                    write_cell(out, record)?;
                }
                out.write_all(b"\n")
            }
        }
    }

    /// Prints the record of a bad line of a batch.
    pub fn print_error(&mut self, line: u64, error: &str) -> io::Result<()> {
        let record = json!({ "line": line, "error": error });
        let cell = |(name, _): &Column| record[name].clone();
        match self.format {
            Format::Text => writeln!(self.sheet.out, "line {line}: error: {error}"),
            Format::Json => json_line(&mut self.sheet.out, &record),
            Format::Csv => self.sheet.row(self.columns.iter().map(cell)),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.sheet.out.flush()
    }
}

/// Writes a line for a position of a batch, and a picture too for one on its own.
fn write_text(out: &mut Out, rules: &Rules, record: &PositionRecord) -> io::Result<()> {
    let PositionRecord { position, values, .. } = record;
    let winning = record.winning_moves.as_ref().or(record.winning_bites.as_ref());
    let winning = winning.into_iter().flatten();
    let best = if rules.kinds().contains(&Kind::Outcome) { "winning" } else { "best" };
    if let Some(line) = record.line {
        write!(out, "line {line}: {position:#}: {values}")?;
        for action in winning {
            write!(out, "; {best} {action}")?;
        }
        writeln!(out)?;
    } else {
        let starred: Vec<_> = winning.clone().filter_map(|it| it.action.as_bite()).collect();
        writeln!(out, "{}{position:#}: {values}", board::draw(position, rules, &starred))?;
        if let Some(outcome) = values.get(Kind::Outcome) {
            writeln!(out, "The player to move {}.", if outcome == 0 { "loses" } else { "wins" })?;
        }
        for action in winning {
            writeln!(out, "* {best} {action}")?;
        }
    }
    if let Some(moves) = &record.moves {
        let title = "Moves, best first";
        writeln!(out, "{title}, with the values for the player who faces what they leave:")?;
        moves.iter().try_for_each(|action| writeln!(out, "  {action}"))?;
    }
    if let Some(line) = &record.main_line {
        let title = match record.best_play {
            Some(false) => "A line that may not be best play (no table has its length)",
            _ => "Main line",
        };
        writeln!(out, "{title}, with the values for the player who faces what each move leaves:")?;
        (1u64..)
            .zip(line)
            .try_for_each(|(number, action)| writeln!(out, "  {number}. {action}"))?;
    }
    Ok(())
}
