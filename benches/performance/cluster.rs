//! MPI on one machine, and a projection to many.

use std::path::Path;

use chomptb::Options;
use chomptb::internal::{Estimate, RoundLoad, estimate, round_loads};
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
    mpirun.arg(program).args("20x20 --kinds outcome --threads 1 --force".split(' '));
    let [threads, processes] =
        Run::best([bench.generate("20x20", "outcome", 2, ""), mpirun]).map(|run| run.seconds);
    header("20x20 outcome | Time | Ratio");
    println!("| 1 process of 2 threads | {threads:.2} s | 1.00 |");
    println!("| 2 processes of 1 thread | {processes:.2} s | {:.2} |", processes / threads);
}

/// The cores of one machine, which has one process.
const NODE: usize = 32;
/// The heap of each process.
const MEMORY: u64 = 64_000_000_000;

fn estimate_of(size: BoxSize, machines: usize) -> Estimate {
    let mut options = Options::default();
    (options.kinds, options.threads, options.memory) =
        (vec![Kind::Outcome], Some(NODE), Some(MEMORY));
    estimate(&size.into(), &options, machines).unwrap().0.remove(0)
}

pub fn projection(bench: &Bench) {
    let square = |side| BoxSize::new(side, side).unwrap();
    let work = |rounds: &[RoundLoad]| rounds.iter().map(|round| round.seconds).sum::<f64>();
    // The model's seconds are scaled to this machine by a run of 20x20.
    let measured = 2.0 * Run::best([bench.generate("20x20", "outcome", 2, "")])[0].seconds;
    let scale = measured / work(&round_loads(square(20), 1, 2, MEMORY));
    println!("\n20x20 took {measured:.0} core-seconds.");

    header(
        "Box | Positions | Table | Core-hours | Machines | Rounds | Free file system | 3 GB/s, 10 ms | 1 GB/s, 50 ms",
    );
    for side in 23..=26 {
        for machines in [1, 2, 8] {
            let (e, rounds) = (
                estimate_of(square(side), machines),
                round_loads(square(side), machines, NODE, MEMORY),
            );
            let (positions, table) = (e.positions as f64, e.table_bytes as f64);
            let ideal = scale * work(&rounds) / (machines * NODE) as f64;
            // No reading or writing overlaps solving. What a process solves may be parked, read
            // and written again, and a round waits for six syncs.
            let efficiency = |(rate, sync): (f64, f64)| {
                let time = |round: &RoundLoad| {
                    let moved = round.read + round.solved * if machines > 1 { 3 } else { 1 };
                    scale * round.longest_seconds
                        + moved as f64 * table / positions / rate
                        + 6.0 * sync
                };
                format!("{:.0}%", 100.0 * ideal / rounds.iter().map(time).sum::<f64>())
            };
            let efficiencies = [(f64::INFINITY, 0.0), (3e9, 0.01), (1e9, 0.05)].map(efficiency);
            println!(
                "| {side}x{side} | {positions:.1e} | {:.0} GB | {:.1} | {machines} | {} | {} |",
                table / 1e9,
                scale * work(&rounds) / 3600.0,
                rounds.len(),
                efficiencies.join(" | ")
            );
        }
    }
}
