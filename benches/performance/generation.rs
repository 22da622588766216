//! The time, memory and file sizes of `generate`.

use chomptb::reader::BoxSize;

use crate::measure::{Bench, Run, has, header};

pub fn beside_peers(bench: &Bench) {
    header(
        "Table | `generate`, 1 thread | `generate`, 2 threads | Definition | Ratio | `igsolve` | Ratio",
    );
    for (size, kind, rules) in [
        ("14x14", "outcome", ""),
        ("13x13", "grundy", ""),
        ("14x14", "length", ""),
        ("3x300", "grundy", ""),
        ("13x13", "grundy", "bounded:4"),
    ] {
        let flags = if rules.is_empty() { String::new() } else { format!("--rules {rules}") };
        let own = std::env::current_exe().unwrap();
        let [one, two, baseline] = Run::best([
            bench.generate(size, kind, 1, &flags),
            bench.generate(size, kind, 2, &flags),
            bench.command(own, &format!("baseline {size} {kind}")),
        ]);
        let peer = match (size, rules, has("igsolve")) {
            ("13x13", "", true) => {
                let peer = Run::of(&mut bench.command("igsolve", "chomp --rows 13 --cols 13"));
                format!("{peer} | {:.0}", peer.seconds / one.seconds)
            }
            ("13x13", "", false) => "`cargo install igsolve@0.1.2` adds this | ".into(),
            _ => " | ".into(),
        };
        let (name, ratio) = (format!("{size} {kind} {rules}"), baseline.seconds / one.seconds);
        println!("| {} | {one} | {two} | {baseline} | {ratio:.1} | {peer} |", name.trim());
    }
}

pub fn scaling(bench: &Bench) {
    header("Table | Positions | 2 threads | Per position | 1 thread | Speed-up");
    let squares = (14..=20).map(|side| (format!("{side}x{side}"), "outcome", side == 19));
    let others = [
        ("4x1500", "outcome", true),
        ("3x10000", "outcome", true),
        ("16x16", "grundy", true),
        ("3x1000", "grundy", false),
        ("16x16", "length", false),
    ];
    for (size, kind, both) in
        squares.chain(others.map(|(size, kind, both)| (size.into(), kind, both)))
    {
        let generate = |threads| bench.generate(&size, kind, threads, "");
        let (two, alone) = if both {
            let [two, one] = Run::best([generate(2), generate(1)]);
            (two, format!("{:.2} s | {:.2}", one.seconds, one.seconds / two.seconds))
        } else {
            (Run::best([generate(2)])[0], " | ".into())
        };
        let positions = (size.parse::<BoxSize>().unwrap().count() - 1) as f64;
        let nanos = two.seconds * 1e9 / positions;
        println!("| {size} {kind} | {positions:.2e} | {two} | {nanos:.3} ns | {alone} |");
    }
}

pub fn sizes(bench: &Bench) {
    header("Table | Codec | Size | Bits a position | Bits a P-position");
    for (size, kind, codec) in [
        ("18x18", "outcome", "elias-fano"),
        ("20x20", "outcome", "elias-fano"),
        ("4x1500", "outcome", "elias-fano"),
        ("15x15", "grundy", "zstd"),
        ("15x15", "grundy", "packed"),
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
