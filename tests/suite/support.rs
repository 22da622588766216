//! A directory to work in, the program, and the files of expected values.

use std::collections::HashMap;
use std::fmt::Debug;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::str::FromStr;

use chomptb::Options;
use chomptb::internal::Method;
use chomptb::reader::{BoxSize, Grundy, Kind, Length, Outcome, Position, Rank, Rules, Score};
use chomptb::reader::{Table, Tablebase};
use serde_json::Value;

pub const KINDS: [Kind; 3] = [Kind::Outcome, Kind::Grundy, Kind::Length];

pub fn parse<T: FromStr<Err: Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The rows of a file of tab-separated values under `tests`, by the names of its columns.
pub fn expected(file: &str) -> Vec<HashMap<String, String>> {
    let text = fs::read_to_string(in_project("tests").join(file)).unwrap();
    let mut lines = text.lines().filter(|line| !line.starts_with('#'));
    let cells = |line: &str| line.split('\t').map(String::from).collect::<Vec<_>>();
    let names = cells(lines.next().unwrap());
    lines.map(|line| names.iter().cloned().zip(cells(line)).collect()).collect()
}

/// The published terms of an OEIS sequence, as the lines of a b-file, each with its line break.
pub fn published(sequence: &str) -> Vec<String> {
    let rows = expected("golden/published.tsv");
    let row = rows.iter().find(|row| row["source"] == sequence).unwrap();
    let terms = (parse::<u64>(&row["first_index"])..).zip(row["terms"].split(','));
    terms.map(|(index, term)| format!("{index} {term}\n")).collect()
}

pub fn box_of(row: &HashMap<String, String>) -> BoxSize {
    BoxSize::new(parse(&row["rows"]), parse(&row["cols"])).unwrap()
}

/// Every diagram of a box in rank order, from the empty one.
pub fn diagrams(size: BoxSize) -> impl Iterator<Item = Position> {
    (0..size.count()).map(move |rank| size.unrank(Rank(rank)).unwrap())
}

/// A value as a number; an outcome is 0 for P and 1 for N.
pub fn number(table: &Table, position: &Position) -> chomptb::reader::Result<i64> {
    Ok(match table.info().kind {
        Kind::Outcome => (table.get::<Outcome>(position)? == Outcome::N).into(),
        Kind::Grundy => table.get::<Grundy>(position)?.0.into(),
        Kind::Length => table.get::<Length>(position)?.0.into(),
        _ => table.get::<Score>(position)?.0,
    })
}

/// A diagram's number, or `None` if the rules refuse it as no position. Any other error is a fault.
#[track_caller]
pub fn number_if_position(table: &Table, position: &Position) -> Option<i64> {
    match number(table, position) {
        Ok(value) => Some(value),
        Err(chomptb::reader::Error::BadPosition { .. }) => None,
        Err(error) => panic!("{position}: {error}"),
    }
}

pub fn table(bytes: &[u8]) -> Table {
    Table::from_bytes(bytes.to_vec()).unwrap()
}

/// The bytes of one table, made in a directory of its own.
pub fn solve(size: BoxSize, kind: Kind, change: impl FnOnce(&mut Options)) -> Vec<u8> {
    let sandbox = Sandbox::new();
    let mut options = sandbox.options(kind, None);
    change(&mut options);
    fs::read(&chomptb::generate(size, &options).unwrap().tables[0].file).unwrap()
}

/// An empty working directory, whose tables go in `tables`.
pub struct Sandbox(tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The names in `tables`, sorted.
    pub fn listing(&self) -> Vec<String> {
        let entries = self.path("tables").read_dir().into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn options(&self, kind: Kind, method: Option<Method>) -> Options {
        let mut options = Options::default();
        (options.dir, options.kinds, options.method) = (self.path("tables"), vec![kind], method);
        options
    }

    pub fn open(&self, rules: Rules) -> Tablebase {
        Tablebase::from_dir(self.path("tables"), rules).unwrap()
    }

    /// Any program, in this directory, with `chomptb` first on its path.
    pub fn program(&self, name: &str) -> Command {
        let own = Path::new(env!("CARGO_BIN_EXE_chomptb")).parent().unwrap().to_owned();
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&path)));
        let mut command = Command::new(name);
        command.current_dir(self.0.path()).env("PATH", path.unwrap()).env_remove("CHOMPTB_DIR");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `chomptb` with arguments that are separated by single spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_chomptb"));
        command.args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    pub fn feed(&self, arguments: &str, input: impl AsRef<[u8]> + Sync) -> Ran {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap().into()
        })
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{arguments}: {}", ran.err);
        ran.out
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Vec<Value> {
        self.ok(&format!("{arguments} --format json")).lines().map(parse).collect()
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, code: i32, cause: &str) {
        let ran = self.run(arguments);
        assert!(ran.code == code && ran.err.contains(cause), "{arguments}: {ran:?}");
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap_or(-1);
        Self { code, out: text(output.stdout), err: text(output.stderr) }
    }
}

#[cfg(unix)]
pub fn signal(child: &std::process::Child, name: &str) {
    let script = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

/// The most memory that a running program has had, in KiB.
#[cfg(target_os = "linux")]
pub fn peak_memory(child: &std::process::Child) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    parse(status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap())
}
