//! MPI on one machine, and a projection to many.

use std::path::Path;

use chomptb::Options;
use chomptb::internal::{Method, WaveLoad, estimate, wave_loads};
use chomptb::reader::{BoxSize, Kind};

use crate::measure::{Bench, Run, has, header};

pub fn beside_threads(bench: &Bench) {
    let program = Path::new(env!("CARGO_BIN_EXE_chomptb")).with_file_name("chomptb-mpi");
    if !has("mpirun") || !program.exists() {
        return println!("\nThis needs Open MPI, and `cargo build --release -p chomptb-mpi`.");
    }
    let flags =
        "--allow-run-as-root --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo -n 2";
    let mut mpirun = bench.command("mpirun", flags);
    mpirun.arg(program).args("19x19 --kinds outcome --threads 1 --force".split(' '));
    let [threads, processes] =
        Run::best([bench.generate("19x19", "outcome", 2, ""), mpirun]).map(|run| run.seconds);
    header("19x19 outcome | Time | Ratio");
    println!("| 1 process of 2 threads | {threads:.2} s | 1.00 |");
    println!("| 2 processes of 1 thread | {processes:.2} s | {:.2} |", processes / threads);
}

/// The cores of one machine, which has one process.
const NODE: usize = 32;
/// The bytes that a network file system reads at least, for a run of ranks.
const READ: f64 = 4096.0;

/// An outcome run as the engine would plan it.
struct Plan {
    estimate: chomptb::internal::Estimate,
    waves: Vec<WaveLoad>,
}

impl Plan {
    fn new(side: u32, cores: usize) -> Self {
        let (size, mut options) = (BoxSize::new(side, side).unwrap(), Options::default());
        (options.kinds, options.threads, options.memory) =
            (vec![Kind::Outcome], Some(NODE), Some(u64::MAX));
        let estimate = estimate(size, &options, cores.div_ceil(NODE)).unwrap().0.remove(0);
        let Method::Blocks(limit) = estimate.method else {
            unreachable!("squares are not streamed")
        };
        Self { estimate, waves: wave_loads(size, limit, cores) }
    }

    fn total(&self, of: impl Fn(&WaveLoad) -> f64) -> f64 {
        self.waves.iter().map(of).sum()
    }

    /// The bytes that are pulled if nothing is cached, not even within a batch.
    fn pulled(&self) -> f64 {
        let per_rank = self.estimate.journal_bytes as f64 / self.estimate.positions as f64;
        self.total(|wave| wave.pulled_ranks * per_rank + wave.pulled_runs * READ)
    }
}

pub fn projection(bench: &Bench) {
    // The model's seconds are scaled to this machine by a run of 20x20.
    let measured = 2.0 * Run::best([bench.generate("20x20", "outcome", 2, "")])[0].seconds;
    let scale = measured / Plan::new(20, 2).total(|wave| wave.seconds);
    println!("\n20x20 took {measured:.0} core-seconds.");

    header("Box | Positions | Table | Peak disk | Heap a process | Read, uncached | Core-hours");
    for side in 23..=26 {
        let plan = Plan::new(side, NODE);
        let (e, hours) = (&plan.estimate, scale * plan.total(|wave| wave.seconds) / 3600.0);
        let [table, peak, heap] = [e.table_bytes, e.table_bytes + e.journal_bytes, e.memory_bytes]
            .map(|b| b as f64 / 1e9);
        let (positions, read) = (e.positions as f64, plan.pulled() / 1e12);
        println!(
            "| {side}x{side} | {positions:.1e} | {table:.0} GB | {peak:.0} GB | {heap:.1} GB | {read:.0} TB | {hours:.1} |"
        );
    }

    let runs = [64, 256].map(|cores| Projected::new(cores, scale));
    header(
        "24x24 on | Waves | Mean wave | Sync | Each machine's rate | Cached | Uncached | Cached, with the last pass",
    );
    for run in &runs {
        for (sync, rate) in [(0.0, f64::INFINITY), (0.005, 12e9), (0.05, 3e9), (0.05, 1e9)] {
            let [cached, uncached, whole] = [run.cached, run.uncached, run.cached + run.last_pass]
                .map(|bytes| 100.0 * run.ideal / (run.span + run.waves * sync + bytes / rate));
            let rate =
                if rate.is_finite() { format!("{} GB/s", rate / 1e9) } else { "free".into() };
            let (Projected { cores, waves, span, .. }, sync) = (run, 1e3 * sync);
            println!(
                "| {cores} cores | {waves} | {:.2} s | {sync} ms | {rate} | {cached:.0}% | {uncached:.0}% | {whole:.0}% |",
                span / waves,
            );
        }
    }

    header("For 70% on | Sync of 1 ms | 10 ms | 50 ms");
    for run in &runs {
        let needed =
            [0.001, 0.01, 0.05].map(|sync| match run.ideal / 0.7 - run.span - run.waves * sync {
                ..=0.0 => "out of reach".into(),
                spare => format!("{:.1} GB/s", run.cached / spare / 1e9),
            });
        println!("| {} cores | {} |", run.cores, needed.join(" | "));
    }
}

/// 24x24 on some cores. Reading never overlaps solving.
struct Projected {
    cores: usize,
    waves: f64,
    /// The seconds if the work were shared perfectly, and as the waves share it.
    ideal: f64,
    span: f64,
    /// The bytes that each machine reads if it keeps the journal in memory, and if it keeps none.
    cached: f64,
    uncached: f64,
    /// The bytes that the first process moves to write the table and read it back.
    last_pass: f64,
}

impl Projected {
    fn new(cores: usize, scale: f64) -> Self {
        let plan = Plan::new(24, cores);
        Self {
            cores,
            waves: plan.waves.len() as f64,
            ideal: scale * plan.total(|wave| wave.seconds) / cores as f64,
            span: scale * plan.total(|wave| wave.longest_seconds),
            cached: plan.estimate.journal_bytes as f64,
            uncached: plan.pulled() / (cores / NODE) as f64,
            last_pass: 2.0 * plan.estimate.table_bytes as f64,
        }
    }
}
