//! The time, memory and file sizes of `generate`.

use chomptb::reader::BoxSize;

use crate::measure::{Bench, Run, has, header};

pub fn beside_peers(bench: &Bench) {
    header(
        "Table | `generate`, 1 thread | `generate`, 2 threads | Definition | Ratio | `igsolve` | Ratio",
    );
    for (size, kind) in
        [("14x14", "outcome"), ("13x13", "grundy"), ("14x14", "length"), ("3x300", "grundy")]
    {
        let own = std::env::current_exe().unwrap();
        let [one, two, baseline] = Run::best([
            bench.generate(size, kind, 1, ""),
            bench.generate(size, kind, 2, ""),
            bench.command(own, &format!("baseline {size} {kind}")),
        ]);
        let peer = match (size, has("igsolve")) {
            ("13x13", true) => {
                let peer = Run::of(&mut bench.command("igsolve", "chomp --rows 13 --cols 13"));
                format!("{peer} | {:.0}", peer.seconds / one.seconds)
            }
            ("13x13", false) => "`cargo install igsolve@0.1.2` adds this | ".into(),
            _ => " | ".into(),
        };
        let ratio = baseline.seconds / one.seconds;
        println!("| {size} {kind} | {one} | {two} | {baseline} | {ratio:.1} | {peer} |");
    }
}

pub fn scaling(bench: &Bench) {
    header("Table | Positions | Time, heap | Per position");
    let squares = (16..=20).step_by(2).map(|side| (format!("{side}x{side}"), "outcome"));
    let others = [
        ("4x1500", "outcome"),
        ("3x10000", "outcome"),
        ("8x75", "outcome"),
        ("16x16", "grundy"),
        ("3x1000", "grundy"),
        ("16x16", "length"),
    ];
    for (size, kind) in squares.chain(others.map(|(size, kind)| (size.into(), kind))) {
        let [run] = Run::best([bench.generate(&size, kind, 2, "")]);
        let positions = (size.parse::<BoxSize>().unwrap().count() - 1) as f64;
        let nanos = run.seconds * 1e9 / positions;
        println!("| {size} {kind} | {positions:.2e} | {run} | {nanos:.3} ns |");
    }
}

/// Each variant beside standard Chomp.
pub fn variants(bench: &Bench) {
    let row = |row: u32| (1..=14).map(|col| format!("{} ", (row * 31 + col * 17) % 99)).collect();
    let rows: Vec<String> = (1..=14).map(row).collect();
    std::fs::write(bench.path("weights.txt"), rows.join("\n")).unwrap();
    header("14x14 Grundy values or scores | Time, heap | Ratio");
    let games = ["standard", "skew:2,1", "weighted:weights.txt", "bounded:4", "crosses"];
    let runs = Run::best(games.map(|rules| {
        let kind = if rules.starts_with("weighted") { "score" } else { "grundy" };
        bench.generate("14x14", kind, 2, &format!("--rules {rules}"))
    }));
    for (rules, run) in games.iter().zip(runs) {
        println!("| `{rules}` | {run} | {:.1} |", run.seconds / runs[0].seconds);
    }
}

/// The time for each Grundy value, once most blocks have some past 127.
pub fn grundy(bench: &Bench) {
    header("Grundy table | Time, heap | Per position | Ratio");
    let sizes = ["16x16", "18x18"];
    let runs = Run::best(sizes.map(|size| bench.generate(size, "grundy", 2, "")));
    let nanos =
        |at: usize| runs[at].seconds * 1e9 / sizes[at].parse::<BoxSize>().unwrap().count() as f64;
    for at in 0..2 {
        println!(
            "| {} | {} | {:.1} ns | {:.2} |",
            sizes[at],
            runs[at],
            nanos(at),
            nanos(at) / nanos(0)
        );
    }
}

/// Doubles the threads up to the machine's cores.
pub fn threads(bench: &Bench) {
    let cores = std::thread::available_parallelism().unwrap().get();
    let counts: Vec<usize> = (0..=cores.ilog2()).map(|doublings| 1 << doublings).collect();
    let more: String = counts[1..].iter().map(|count| format!(" | {count} threads")).collect();
    header(&format!("Table | 1 thread{more}"));
    for (size, kind) in [
        ("19x19", "outcome"),
        ("4x1500", "outcome"),
        ("3x10000", "outcome"),
        ("16x16", "grundy"),
        ("16x16", "length"),
    ] {
        let runs = Run::best_of(counts.iter().map(|&count| bench.generate(size, kind, count, "")));
        let speed_up = |run: &Run| format!(" {:.2} |", runs[0].seconds / run.seconds);
        let speed_ups: String = runs[1..].iter().map(speed_up).collect();
        println!("| {size} {kind} | {:.2} s |{speed_ups}", runs[0].seconds);
    }
}

pub fn sizes(bench: &Bench) {
    header("Table | Codec | Size | Bits a position | Bits a P-position");
    for (size, kind, codec) in [
        ("18x18", "outcome", "elias-fano"),
        ("20x20", "outcome", "elias-fano"),
        ("20x20.half", "outcome", "elias-fano"),
        ("4x1500", "outcome", "elias-fano"),
        ("15x15", "grundy", "zstd"),
        ("15x15", "grundy", "packed"),
        ("16x16.half", "grundy", "zstd"),
        ("16x16.half", "grundy", "packed"),
        ("15x15", "length", "zstd"),
        ("15x15", "length", "packed"),
    ] {
        let info = bench.table(size, kind, codec).info().clone();
        let bits = |count: u64| 8.0 * info.bytes as f64 / count as f64;
        let each_p = if kind == "outcome" {
            format!("{:.2}", bits(info.p_positions))
        } else {
            String::new()
        };
        let (megabytes, each) = (info.bytes as f64 / 1e6, bits(info.positions));
        println!("| {size} {kind} | {codec} | {megabytes:.1} MB | {each:.3} | {each_p} |");
    }
}
