//! Timing commands and watching their memory.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use chomptb::reader::Table;

/// Each figure is the least of this many runs, which take turns with those that it is beside.
pub fn rounds() -> usize {
    std::env::var("CHOMPTB_ROUNDS").map_or(3, |count| count.parse().unwrap())
}

/// A scratch directory, on the disk of the build.
pub struct Bench(tempfile::TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A program, with arguments that are separated by spaces.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_remove("CHOMPTB_DIR");
        command
    }

    pub fn chomptb(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_chomptb"), arguments)
    }

    pub fn generate(&self, size: &str, kind: &str, threads: usize, flags: &str) -> Command {
        self.chomptb(&format!("generate {size} --kinds {kind} --threads {threads} --force {flags}"))
    }

    /// A table, which is made unless it is there. The size is as in its file's name.
    pub fn table(&self, size: &str, kind: &str, codec: &str) -> Table {
        let dir = if codec == "packed" { "packed" } else { "tables" };
        let file = self.path(&format!("{dir}/{size}.{kind}.chomp"));
        if !file.exists() {
            let codec = if codec == "packed" { "--codec packed" } else { "--codec zstd" };
            let size = size.replace(".half", " --half");
            Run::of(&mut self.generate(&size, kind, 2, &format!("--dir {dir} {codec}")));
        }
        // SAFETY: only `generate` writes here, and it replaces tables by renaming.
        unsafe { Table::open(file) }.unwrap()
    }
}

/// What a command took.
#[derive(Clone, Copy)]
pub struct Run {
    pub seconds: f64,
    /// The peak of its heap, in megabytes.
    pub heap: f64,
    /// The peak of its journal, and what it read from the disk, in bytes.
    pub journal: f64,
    pub read: f64,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let (start, ended) = (Instant::now(), AtomicBool::new(false));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (process, tables) = (child.id(), command.get_current_dir().unwrap().join("tables"));
        std::thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let mut peaks = Self::NONE;
                while !ended.load(Relaxed) {
                    let io =
                        std::fs::read_to_string(format!("/proc/{process}/io")).unwrap_or_default();
                    let read = number_after(&io, "\nread_bytes:").unwrap_or(0.0);
                    let journal = bytes_under(&tables, false);
                    peaks = peaks.better(Self { heap: heap(process), journal, read, ..peaks });
                    std::thread::sleep(Duration::from_millis(10));
                }
                peaks
            });
            let notes = std::io::read_to_string(child.stderr.take().unwrap());
            let (status, seconds) = (child.wait(), start.elapsed().as_secs_f64());
            ended.store(true, Relaxed);
            assert!(status.unwrap().success(), "{command:?} failed: {notes:?}");
            Self { seconds, ..watcher.join().unwrap() }
        })
    }

    const NONE: Self = Self { seconds: f64::INFINITY, heap: 0.0, journal: 0.0, read: 0.0 };

    /// The lesser time, and the greater of each peak.
    fn better(self, other: Self) -> Self {
        Self {
            seconds: self.seconds.min(other.seconds),
            heap: self.heap.max(other.heap),
            journal: self.journal.max(other.journal),
            read: self.read.max(other.read),
        }
    }

    /// The least time and the greatest heap of each command.
    pub fn best_of(commands: impl IntoIterator<Item = Command>) -> Vec<Self> {
        let mut commands: Vec<Command> = commands.into_iter().collect();
        let mut best = vec![Self::NONE; commands.len()];
        for _ in 0..rounds() {
            for (best, run) in best.iter_mut().zip(commands.iter_mut().map(Self::of)) {
                *best = best.better(run);
            }
        }
        best
    }

    pub fn best<const N: usize>(commands: [Command; N]) -> [Self; N] {
        let best = Self::best_of(commands);
        std::array::from_fn(|index| best[index])
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.2} s, {:.0} MB", self.seconds, self.heap)
    }
}

/// The bytes of the files in the directories under `dir`, and of its own if they are `counted`.
fn bytes_under(dir: &Path, counted: bool) -> f64 {
    let size = |entry: std::fs::DirEntry| match entry.metadata() {
        Ok(about) if about.is_dir() => bytes_under(&entry.path(), true),
        Ok(about) if counted => about.len() as f64,
        _ => 0.0,
    };
    dir.read_dir().into_iter().flatten().flatten().map(size).sum()
}

/// A process's resident memory that no file backs, in megabytes. Only Linux tells it.
pub fn heap(process: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    number_after(&status, "RssAnon:").map_or(0.0, |kibibytes| kibibytes * 1024e-6)
}

pub fn number_after(text: &str, label: &str) -> Option<f64> {
    text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}

/// The least time of some work, in seconds.
pub fn seconds<R>(mut work: impl FnMut() -> R) -> f64 {
    let once = |_| {
        let start = Instant::now();
        std::hint::black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..rounds()).map(once).fold(f64::INFINITY, f64::min)
}

/// Whether a program can be started.
pub fn has(program: impl AsRef<Path>) -> bool {
    Command::new(program.as_ref()).arg("--version").output().is_ok()
}

/// Starts a Markdown table, given its header's cells.
pub fn header(cells: &str) {
    println!("\n| {cells} |\n{}|", "|---".repeat(cells.split('|').count()));
}
