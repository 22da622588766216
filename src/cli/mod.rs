//! The command line. It is public only for the binaries, and outside the compatibility promise.

mod advice;
mod arguments;
mod batch;
mod board;
mod files;
pub mod generate;
mod output;
mod play;
mod printer;
mod probe;
mod research;
mod save;
mod serve;
mod solve;
mod source;
mod sum;
mod watch;

use std::io::{self, Write};
use std::process::ExitCode;

use chomptb_reader::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
pub use source::Dir;

use crate::error::{Error, Excess};
use crate::generate::machine;

/// Gives the message, with its remedies, for an error that is for lack of a table.
type Advise<'a> = &'a dyn Fn(&chomptb_reader::Error) -> String;

/// Solves the game of Chomp for every position in a box, and answers from the tables.
#[derive(Parser)]
#[command(
    name = "chomptb",
    version,
    mut_subcommands = Dir::add_flag,
    after_help = "\
Examples:
  chomptb generate 12x12
  chomptb probe 5,3,2
  chomptb solve 30,2,1^20

Exit codes: 0 done, 1 other failure, 2 bad arguments or position, 3 no table covers it,
4 damaged table, 5 table of a newer format, 130 interrupted."
)]
struct Cli {
    #[command(flatten)]
    dir: Dir,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Generate(generate::Generate),
    Probe(probe::Probe),
    Solve(solve::Solve),
    Info(files::Info),
    Verify(files::Verify),
    Openings(research::Openings),
    List(research::List),
    Census(research::Census),
    Family(research::Family),
    Periods(research::Periods),
    Plot(research::Plot),
    Export(research::Export),
    Sum(sum::Sum),
    Play(play::Play),
    Serve(serve::Serve),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  chomptb completions bash > ~/.local/share/bash-completion/completions/chomptb"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the `chomptb` program.
pub fn main() -> ExitCode {
    run(std::env::args_os()).into()
}

/// Runs the program with these arguments, of which the first is its name, and gives its exit code.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    let arguments: Vec<_> = arguments.into_iter().collect();
    let Cli { dir, command } = Cli::parse_from(&arguments);
    let advise = |error: &chomptb_reader::Error| advice::explain(error, &arguments, &dir);
    machine::share_one_heap_if_limited();
    let result = match command {
        Command::Generate(command) => command.run(&dir, &chomptb_engine::Alone),
        Command::Probe(command) => command.run(&dir, &advise),
        Command::Solve(command) => command.run(&dir),
        Command::Info(command) => command.run(&dir),
        Command::Verify(command) => on_threads(None, || command.run(&dir)),
        Command::Openings(command) => command.run(&dir),
        Command::List(command) => on_threads(command.query.threads(), || command.run(&dir)),
        Command::Census(command) => on_threads(command.query.threads(), || command.run(&dir)),
        Command::Family(command) => command.run(&dir),
        Command::Periods(command) => command.run(&dir),
        Command::Plot(command) => on_threads(None, || command.run(&dir)),
        Command::Export(command) => on_threads(command.query.threads(), || command.run(&dir)),
        Command::Sum(command) => command.run(&dir),
        Command::Play(command) => command.run(&dir),
        Command::Serve(command) => command.run(&dir),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "chomptb", &mut script);
            io::stdout().write_all(&script).map_err(Into::into)
        }
    };
    report(result, &advise)
}

/// Runs a command that reads tables in parallel. Rayon's own pool would know nothing of the
/// process's limits, and would panic if it could not start.
fn on_threads(
    threads: Option<usize>,
    command: impl FnOnce() -> anyhow::Result<()> + Send,
) -> anyhow::Result<()> {
    machine::thread_pool(machine::thread_count(threads)?)?.install(command)
}

/// The reader's error, if that is what a failure is.
fn table_error(error: &anyhow::Error) -> Option<&chomptb_reader::Error> {
    match error.downcast_ref() {
        Some(Error::Table(cause)) => Some(cause),
        _ => error.downcast_ref(),
    }
}

/// The reader's error, if a failure is for lack of a table.
fn uncovered(error: &anyhow::Error) -> Option<&chomptb_reader::Error> {
    table_error(error).filter(|cause| cause.kind() == ErrorKind::NotCovered)
}

/// A failure that has been reported already, with its exit code.
#[derive(Debug, thiserror::Error)]
#[error("exit code {0}")]
struct Reported(u8);

/// Whether a command stopped because nobody reads its output any more, as after `| head`.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// An error in the arguments.
fn bad_argument(reason: impl Into<String>) -> anyhow::Error {
    chomptb_reader::Error::argument(reason).into()
}

/// Writes a line to stderr, if that is still open.
fn note(text: impl std::fmt::Display) {
    writeln!(io::stderr(), "{text}").ok();
}

fn exit_code(error: &anyhow::Error) -> u8 {
    match (table_error(error).map(chomptb_reader::Error::kind), error.downcast_ref()) {
        (Some(ErrorKind::BadInput), _) => 2,
        (Some(ErrorKind::NotCovered), _) => 3,
        (Some(ErrorKind::Damaged), _) => 4,
        (Some(ErrorKind::NewerFormat), _) => 5,
        (_, Some(Error::Unsolvable { excess: Excess::SubPositions | Excess::Cells, .. })) => 2,
        (_, Some(Error::Interrupted)) => 130,
        _ => 1,
    }
}

/// Reports how a command ended, and gives its exit code.
pub fn finish(result: anyhow::Result<()>) -> ExitCode {
    report(result, &ToString::to_string).into()
}

fn report(result: anyhow::Result<()>, advise: Advise) -> u8 {
    let Err(error) = result else { return 0 };
    if let Some(&Reported(code)) = error.downcast_ref() {
        return code;
    }
    let message = match (error.downcast_ref(), uncovered(&error)) {
        _ if is_closed_pipe(&error) => return 0,
        // The process that failed gives the message and the code.
        (Some(Error::Peer), _) => return 0,
        (Some(Error::Interrupted), _) => format!("{error}; the same command resumes"),
        (_, Some(cause)) => advise(cause),
        (_, None) => format!("{error:#}"),
    };
    note(format_args!("error: {message}"));
    exit_code(&error)
}
