//! Timing commands and watching their memory.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use chomptb::reader::Table;

/// Each figure is the least of this many runs, which take turns with those that it is beside.
pub const ROUNDS: usize = 3;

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

    /// A table, which is made unless it is there.
    pub fn table(&self, size: &str, kind: &str, codec: &str) -> Table {
        let dir = if codec == "packed" { "packed" } else { "tables" };
        let file = self.path(&format!("{dir}/{size}.{kind}.chomp"));
        if !file.exists() {
            let codec = if codec == "packed" { "--codec packed" } else { "" };
            Run::of(&mut self.generate(size, kind, 2, &format!("--dir {dir} {codec}")));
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
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let (start, ended) = (Instant::now(), AtomicBool::new(false));
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        let process = child.id();
        std::thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let mut peak = 0.0;
                while !ended.load(Relaxed) {
                    peak = heap(process).max(peak);
                    std::thread::sleep(Duration::from_millis(10));
                }
                peak
            });
            let (status, seconds) = (child.wait(), start.elapsed().as_secs_f64());
            ended.store(true, Relaxed);
            assert!(status.unwrap().success(), "{command:?} failed");
            Self { seconds, heap: watcher.join().unwrap() }
        })
    }

    /// The least time and the greatest heap of each command.
    pub fn best_of(commands: impl IntoIterator<Item = Command>) -> Vec<Self> {
        let mut commands: Vec<Command> = commands.into_iter().collect();
        let mut best = vec![Self { seconds: f64::INFINITY, heap: 0.0 }; commands.len()];
        for _ in 0..ROUNDS {
            for (best, run) in best.iter_mut().zip(commands.iter_mut().map(Self::of)) {
                *best =
                    Self { seconds: best.seconds.min(run.seconds), heap: best.heap.max(run.heap) };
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
    (0..ROUNDS).map(once).fold(f64::INFINITY, f64::min)
}

/// Whether a program can be started.
pub fn has(program: impl AsRef<Path>) -> bool {
    Command::new(program.as_ref()).arg("--version").output().is_ok()
}

/// Starts a Markdown table, given its header's cells.
pub fn header(cells: &str) {
    println!("\n| {cells} |\n{}|", "|---".repeat(cells.split('|').count()));
}
