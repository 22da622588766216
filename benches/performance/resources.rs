//! `generate` in little memory, and from a smaller table.

use crate::measure::{Bench, Run, header, number_after};

/// 21x21, once with all the memory and once with 650 MB of the machine left free.
pub fn little_memory(bench: &Bench) {
    let roomy = Run::of(&mut bench.generate("21x21", "outcome", 2, ""));
    let meminfo = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let Some(available) = number_after(&meminfo, "MemAvailable:") else {
        return println!("\nThis needs Linux.");
    };
    // Ones, because pages of zeros are not really taken until they are written.
    let ballast = std::hint::black_box(vec![1u8; 1024 * available as usize - (650 << 20)]);
    let tight = Run::of(&mut bench.generate("21x21", "outcome", 2, "--memory 350MB"));
    drop(ballast);
    let info = bench.table("21x21", "outcome", "elias-fano").info().clone();
    header(
        "21x21 outcome | Time, heap | Ratio | Read from disk, in tables | Peak disk | P-positions",
    );
    for (name, run) in [("All memory", roomy), ("`--memory 350MB`, 650 MB free", tight)] {
        let [read, peak] = [run.read, run.journal].map(|bytes| bytes / info.bytes as f64);
        let ratio = run.seconds / roomy.seconds;
        println!("| {name} | {run} | {ratio:.2} | {read:.1} | {peak:.2} | {} |", info.p_positions);
    }
}

pub fn growing(bench: &Bench) {
    Run::of(&mut bench.generate("10x48", "outcome", 2, "--dir grown"));
    let mut grow = bench.command("sh", "-c");
    grow.arg(
        "rm -f grown/10x50.*; exec \"$0\" generate 10x50 --kinds outcome --threads 2 --dir grown",
    );
    grow.arg(env!("CARGO_BIN_EXE_chomptb"));
    let [fresh, grown] = Run::best([bench.generate("10x50", "outcome", 2, ""), grow]);
    header("10x50 outcome | Time, heap | Ratio");
    println!(
        "| Fresh | {fresh} | 1.00 |\n| From 10x48 | {grown} | {:.2} |",
        grown.seconds / fresh.seconds
    );
}
