//! Printing the records of `probe` and `solve` as text, JSON or CSV.

use std::io::{self, Write};

use anyhow::Result;
use chomptb_reader::{Error, Kind, Position, Rules};
use serde_json::{Value, json};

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

/// The record of a position, from tables that have at least these kinds.
pub(super) fn look_up(
    solver: &Solver,
    position: Position,
    kinds: &[Kind],
    options: &RecordOptions,
) -> Result<PositionRecord, crate::Error> {
    // There is a move for each cell, and the main line is never longer than that.
    let lists_moves = options.moves || options.line;
    if lists_moves && position.cells() * u64::from(position.height()) > MAX_MOVE_ROWS {
        solver.cost(&position, kinds)?;
        let flag = if options.moves { "--moves would" } else { "--line could" };
        let reason = format!("{flag} print over 2^24 rows; probe the conjugate");
        return Err(Error::argument(reason).into());
    }
    Ok(PositionRecord::new(&*solver.cover(&position, kinds)?, position, options)?)
}

/// Prints the positions that were given as arguments; or nothing, if any of them fails.
pub(super) fn print_all(
    solver: &Solver,
    positions: Vec<Position>,
    kinds: &[Kind],
    options: &RecordOptions,
    format: Format,
) -> Result<()> {
    let records = positions.into_iter().map(|position| look_up(solver, position, kinds, options));
    let records = records.collect::<Result<Vec<_>, _>>()?;
    let mut printer = Printer::new(format, solver.tables().rules(), options)?;
    for (number, mut record) in (1..).zip(records) {
        // CSV always has the column `line`.
        record.line = (format == Format::Csv).then_some(number);
        printer.print(&record)?;
    }
    Ok(printer.flush()?)
}

/// A column of CSV.
#[derive(Clone, Copy)]
enum Column {
    Line,
    Position,
    Value(Kind),
    WinningBites,
    Error,
    WinningMoves,
    MainLine,
    BestPlay,
}

impl Column {
    /// The columns up to `error` are the same under all rules, so that their numbers stay fixed.
    fn all(rules: &Rules, options: &RecordOptions) -> Vec<Self> {
        let (usual, other): (Vec<Kind>, Vec<Kind>) = ValueFields::kinds(rules, &options.kinds)
            .partition(|kind| Rules::Standard.kinds().contains(kind));
        let mut columns = vec![Self::Line, Self::Position];
        columns.extend(usual.into_iter().map(Self::Value));
        columns.extend((!options.no_bites).then_some(Self::WinningBites));
        columns.push(Self::Error);
        columns.extend(other.into_iter().map(Self::Value));
        columns.extend((!options.no_bites && has_other_moves(rules)).then_some(Self::WinningMoves));
        if options.line {
            columns.extend([Self::MainLine, Self::BestPlay]);
        }
        columns
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Position => "position",
            Self::Value(kind) => kind.name(),
            Self::WinningBites => "winning_bites",
            Self::Error => "error",
            Self::WinningMoves => "winning_moves",
            Self::MainLine => "main_line",
            Self::BestPlay => "best_play",
        }
    }

    /// Writes a record's cell. None of these needs quotes, so a batch is spared a CSV writer.
    #[inline]
    fn write(self, out: &mut Out, record: &PositionRecord) -> io::Result<()> {
        match self {
            Self::Line => record.line.map_or(Ok(()), |line| write_number(out, line as i64)),
            Self::Position => {
                write_number(out, record.position.width().into())?;
                record.position.rows().iter().skip(1).try_for_each(|&len| {
                    out.write_all(b" ")?;
                    write_number(out, len.into())
                })
            }
            Self::Value(kind) => {
                let Some(number) = record.values.get(kind) else { return Ok(()) };
                match ValueFields::letter(kind, number) {
                    Some(letter) => out.write_all(letter.as_bytes()),
                    None => write_number(out, number),
                }
            }
            Self::WinningBites => write_moves(out, &record.winning_bites),
            Self::Error => Ok(()),
            Self::WinningMoves => write_moves(out, &record.winning_moves),
            Self::MainLine => write_moves(out, &record.main_line),
            Self::BestPlay => record.best_play.map_or(Ok(()), |is_best| write!(out, "{is_best}")),
        }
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
        let columns = Column::all(rules, options);
        let names: Vec<&str> = columns.iter().map(Column::name).collect();
        let sheet = Sheet::new(if format == Format::Csv { format } else { Format::Json }, &names)?;
        Ok(Self { format, rules: rules.clone(), columns, sheet })
    }

    pub fn print(&mut self, record: &PositionRecord) -> io::Result<()> {
        let out = &mut self.sheet.out;
        match self.format {
            Format::Text => write_text(out, &self.rules, record),
            Format::Json => json_line(out, record),
            Format::Csv => {
                for (index, column) in self.columns.iter().enumerate() {
                    if index > 0 {
                        out.write_all(b",")?;
                    }
                    column.write(out, record)?;
                }
                out.write_all(b"\n")
            }
        }
    }

    /// Prints the record of a bad line of a batch.
    pub fn print_error(&mut self, line: u64, error: &str) -> io::Result<()> {
        let record = json!({ "line": line, "error": error });
        let cell = |column: &Column| -> Value { record[column.name()].clone() };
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
        writeln!(
            out,
            "Moves, best first, with the values for the player who faces what they leave:"
        )?;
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
