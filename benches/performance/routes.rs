//! The research commands, Python and HTTP.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use chomptb::reader::{BoxSize, Outcome, Position, Rank};

use crate::measure::{Bench, Run, has, header, heap, number_after, rounds, seconds};

pub fn research(bench: &Bench) {
    let [generate, census, list] = Run::best([
        bench.generate("18x18", "outcome", 2, ""),
        bench.chomptb("census 18x18"),
        bench.chomptb("list 18x18 --format csv"),
    ]);
    let listed = bench.table("18x18", "outcome", "elias-fano").info().p_positions as f64;
    header("Command | Time, heap | Rate");
    println!("| `generate 18x18 --kinds outcome` | {generate} | |");
    println!(
        "| `census 18x18` | {census} | {:.2} of the time to generate |",
        census.seconds / generate.seconds
    );
    println!(
        "| `list 18x18` | {list} | {:.1} million positions a second |",
        listed / list.seconds / 1e6
    );

    Run::best([bench.generate("16x16", "outcome", 2, "")]);
    header("Question | Time, heap | Beside | Ratio");
    let beside_table = |question: &str, kind: &str| {
        let [table, run] =
            Run::best([bench.generate("16x16", kind, 2, ""), bench.chomptb(question)]);
        println!(
            "| `{question}` | {run} | Generating {kind} | {:.2} |",
            run.seconds / table.seconds
        );
    };
    beside_table("census 16x16 --by winning-moves", "grundy");
    beside_table("list 16x16 --max winning-moves", "grundy");
    beside_table("census 16x16 --by durfee,grundy", "grundy");
    beside_table("list 16x16 --max length", "length");
    let [census, list] = Run::best(
        ["census", "list"].map(|name| bench.chomptb(&format!("{name} 18x18 --self-conjugate"))),
    );
    println!(
        "| `list 18x18 --self-conjugate` | {list} | `census` | {:.2} |",
        list.seconds / census.seconds
    );
}

/// `probe --batch` on CSV with an id and a value beside the rows of 6x6 positions.
pub fn batch(bench: &Bench) {
    let (size, mut random) = (BoxSize::new(6, 6).unwrap(), fastrand::Rng::with_seed(1));
    header("`probe --batch` | Time, heap | Lines a second");
    for lines in [100_000, 10_000_000] {
        let mut csv = csv::Writer::from_path(bench.path("batch.csv")).unwrap();
        csv.write_record(["id", "a", "b", "c", "d", "e", "f", "grundy"]).unwrap();
        for id in 0..lines {
            let position = size.unrank(Rank(random.u64(1..size.count()))).unwrap();
            let rows = position.rows().iter().chain(&[0; 6]).take(6);
            csv.serialize((id, rows.collect::<Vec<_>>(), 0)).unwrap();
        }
        csv.flush().unwrap();
        let [run] = Run::best([bench.chomptb("probe --batch batch.csv --format csv")]);
        println!("| {lines} lines | {run} | {:.0} |", f64::from(lines) / run.seconds);
    }
}

const NUMPY: &str = "
import chomptb, numpy, timeit
tables = chomptb.Tablebase('tables')
ranks, rows = numpy.fromfile('ranks', 'u8'), numpy.fromfile('rows', 'u4').reshape(-1, 18)
for name, batch in ('ranks', (ranks, '18x18')), ('rows', (rows,)):
    print(name, min(timeit.repeat(lambda: tables.is_p_batch(*batch), number=1, repeat=4)))
";

pub fn python(bench: &Bench) {
    let (table, mut random) =
        (bench.table("18x18", "outcome", "elias-fano"), fastrand::Rng::with_seed(1));
    let size = table.index().size();
    let ranks: Vec<Rank> = (0..1_000_000).map(|_| Rank(random.u64(1..size.count()))).collect();
    let positions: Vec<Position> = ranks.iter().map(|&rank| size.unrank(rank).unwrap()).collect();
    let rows = positions.iter().flat_map(|p| p.rows().iter().chain(&[0; 18]).take(18));
    std::fs::write(bench.path("rows"), rows.flat_map(|len| len.to_ne_bytes()).collect::<Vec<_>>())
        .unwrap();
    std::fs::write(
        bench.path("ranks"),
        ranks.iter().flat_map(|rank| rank.0.to_ne_bytes()).collect::<Vec<_>>(),
    )
    .unwrap();

    let output = bench.command("python3", "-c").arg(NUMPY).output();
    let printed =
        output.map(|output| String::from_utf8(output.stdout).unwrap()).unwrap_or_default();
    header("A million 18x18 outcomes | Rust | NumPy | Ratio");
    for (name, rust) in [
        ("ranks", seconds(|| table.get_many_at::<Outcome>(size, &ranks).unwrap())),
        ("rows", seconds(|| table.get_many::<Outcome>(&positions).unwrap())),
    ] {
        let numpy = number_after(&printed, name)
            .map_or("`pip install ./tools/python` adds this | ".into(), |numpy| {
                format!("{:.0} ms | {:.2}", 1e3 * numpy, numpy / rust)
            });
        println!("| from {name} | {:.0} ms | {numpy} |", 1e3 * rust);
    }
}

pub fn http(bench: &Bench) {
    if !has("wrk") {
        return println!("\nThis needs `wrk`.");
    }
    bench.chomptb("generate 12x12 --dir served").output().unwrap();
    let mut server =
        bench.chomptb("serve --port 0 --dir served").stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(server.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let (origin, mut rates, mut heaps) = (line.rsplit(' ').next().unwrap(), [0f64; 3], Vec::new());
    let routes =
        ["/healthz", "/v1/probe?position=12,11,9,9,7,6,6,4,3,3,1", "/v1/probe?position=12x12"];
    for _ in 0..rounds() {
        for (route, rate) in routes.iter().zip(&mut rates) {
            let load = bench.command("wrk", &format!("-t1 -c64 -d3s {origin}{route}")).output();
            let report = String::from_utf8(load.unwrap().stdout).unwrap();
            assert!(!report.contains("errors") && !report.contains("Non-2xx"), "{report}");
            *rate = rate.max(number_after(&report, "Requests/sec:").unwrap());
        }
        heaps.push(format!("{:.1}", heap(server.id())));
    }
    server.kill().and_then(|()| server.wait()).unwrap();
    header("Route, at 64 connections | Requests a second | Ratio");
    for (route, rate) in routes.iter().zip(rates) {
        println!("| `{route}` | {rate:.0} | {:.2} |", rate / rates[0]);
    }
    println!("\nNo request failed. The heap after each round was {} MB.", heaps.join(", "));
}
