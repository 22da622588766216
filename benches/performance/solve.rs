//! Solving one position with no table.

use chomptb::answer::{self, SolveOptions};
use chomptb::reader::{BoxSize, Domain, Position, Rules};

use crate::measure::{Bench, Run, header, seconds};

fn sub_positions(position: &str) -> u64 {
    Domain::Inside(position.parse().unwrap()).diagrams().unwrap() - 1
}

pub fn positions(bench: &Bench) {
    header("Command | Sub-positions | Time | Answer");
    for position in ["30,2,1^20", "100,1^99", "30,25,10,4,4,2,1^6"] {
        let command = || bench.chomptb(&format!("solve {position} --threads 2 --format csv"));
        let [run] = Run::best([command()]);
        let printed = String::from_utf8(command().output().unwrap().stdout).unwrap();
        let cells: Vec<&str> = printed.lines().last().unwrap().split(',').collect();
        let (count, time) = (sub_positions(position), 1e3 * run.seconds);
        let answer = format!("{}, Grundy {}, bites {}", cells[2], cells[3], cells[5]);
        println!("| `solve {position}` | {count} | {time:.0} ms | {answer} |");
    }

    let stairs = Position::new((1..=19).rev().collect::<Vec<_>>()).unwrap().to_string();
    let solve = bench.chomptb(&format!("solve {stairs} --kinds outcome --threads 2 --dir ."));
    let [solved, generated] = Run::best([solve, bench.generate("18x18", "outcome", 2, "")]);
    let counts = [sub_positions(&stairs), "18x18".parse::<BoxSize>().unwrap().count() - 1];
    let nanos = [solved.seconds / counts[0] as f64, generated.seconds / counts[1] as f64];
    let nanos = nanos.map(|each| 1e9 * each);
    header("Outcomes | Positions | Time, heap | Per position | Ratio");
    let ratio = nanos[0] / nanos[1];
    println!("| `solve 19,18,…,1` | {} | {solved} | {:.2} ns | {ratio:.2} |", counts[0], nanos[0]);
    println!("| `generate 18x18` | {} | {generated} | {:.2} ns | 1 |", counts[1], nanos[1]);

    header("Work | Time, heap");
    let (tiny, options) = ("12,3,1".parse().unwrap(), SolveOptions::default());
    let once = |_| answer::solve(&tiny, &Rules::Standard, &[], &options).unwrap();
    let micros = 1e3 * seconds(|| (0..1000).map(once).for_each(drop));
    println!("| `answer::solve` of {tiny}, all kinds | {micros:.0} µs |");
    for command in ["openings 2x8000", "openings 4x1000", "family n+2,n,2 --for n=2..2000"] {
        let [run] = Run::best([bench.chomptb(&format!("{command} --solve --threads 2 --dir ."))]);
        println!("| `{command} --solve` | {run} |");
    }
}
