//! Warm lookups of random positions, on one thread.

use std::hint::black_box;

use chomptb::reader::{Grundy, Outcome, Position, Rank, Table, Value};

use crate::measure::{Bench, Run, header, seconds};

const LOOKUPS: usize = 1_000_000;

pub fn beside_an_array(bench: &Bench) {
    header(
        "Table | Plain array | By rank | Ratio | By rank, batched | By position | By position, batched",
    );
    let outcomes = bench.table("18x18", "outcome", "elias-fano");
    // Written throughout, so that its pages are real.
    let mut bitmap = vec![u64::MAX; outcomes.index().size().count().div_ceil(64) as usize];
    outcomes
        .p_ranks(outcomes.index().size())
        .unwrap()
        .flatten()
        .for_each(|Rank(rank)| bitmap[rank as usize / 64] ^= 1 << (rank % 64));
    let plain = |rank: u64| bitmap[rank as usize / 64] >> (rank % 64) & 1;
    row(&outcomes, plain, |outcome: Outcome| (!outcome.is_p()).into());

    for codec in ["packed", "zstd"] {
        let (table, mut values, mut array) =
            (bench.table("15x15", "grundy", codec), Vec::new(), Vec::new());
        for page in 0..table.pages().count() {
            table.pages().numbers(page, &mut values).unwrap();
            array.extend(values.drain(..).map(|value| value as u8));
        }
        row(&table, |rank| array[rank as usize].into(), |grundy: Grundy| grundy.0.into());
    }
    read_beside_mapped(bench);
    half_beside_full(bench);
}

/// Tables that are read by position, as they are by default, over the same when they are mapped.
fn read_beside_mapped(bench: &Bench) {
    header("Table, read over mapped | First batch | Later batches | One at a time | Walk");
    read_row::<Outcome>(&bench.table("18x18", "outcome", "elias-fano"));
    read_row::<Grundy>(&bench.table("15x15", "grundy", "packed"));
}

fn read_row<V: Value>(mapped: &Table) {
    let size = mapped.index().size();
    let mut random = fastrand::Rng::with_seed(1);
    let ranks: Vec<Rank> = (0..LOOKUPS).map(|_| Rank(random.u64(1..size.count()))).collect();
    let batch = |table: &Table| table.get_many_at::<V>(size, &ranks).unwrap();
    let times = |open: &dyn Fn() -> Table| {
        let warm = open();
        batch(&warm);
        [
            seconds(|| batch(&open())),
            seconds(|| batch(&warm)),
            seconds(|| ranks.iter().filter(|&&rank| warm.get_at::<V>(size, rank).is_ok()).count()),
            seconds(|| open().p_ranks(size).unwrap().count()),
        ]
    };
    let read = times(&|| Table::from_file(mapped.file()).unwrap());
    // SAFETY: only `generate` writes here, and it replaces tables by renaming.
    let base = times(&|| unsafe { Table::open(mapped.file()) }.unwrap());
    let ratios: Vec<String> = read.iter().zip(base).map(|(a, b)| format!("{:.2}", a / b)).collect();
    println!("| {size} {} | {} |", V::KIND, ratios.join(" | "));
}

/// Lookups by position in half tables, beside the same in full ones.
fn half_beside_full(bench: &Bench) {
    header("Half table | By position | Of the full table's | Batched | Of the full table's");
    half_row::<Outcome>(bench, "18x18", "elias-fano");
    half_row::<Grundy>(bench, "15x15", "packed");
    half_row::<Grundy>(bench, "15x15", "zstd");
}

fn half_row<V: Value + PartialEq>(bench: &Bench, size: &str, codec: &str) {
    let kind = V::KIND.to_string();
    let flags = if codec == "packed" { "--codec packed" } else { "--codec zstd" };
    Run::of(&mut bench.generate(size, &kind, 2, &format!("--half --dir half {flags}")));
    // SAFETY: only `generate` writes here, and it replaces tables by renaming.
    let half = unsafe { Table::open(bench.path(&format!("half/{size}.half.{kind}.chomp"))) };
    let tables = [bench.table(size, &kind, codec), half.unwrap()];
    let size = tables[0].index().size();
    let mut random = fastrand::Rng::with_seed(1);
    let position = |_| size.unrank(Rank(random.u64(1..size.count()))).unwrap();
    let positions: Vec<Position> = (0..LOOKUPS).map(position).collect();
    let batch = |table: &Table| table.get_many::<V>(&positions).unwrap();
    assert!(batch(&tables[0]) == batch(&tables[1]));

    let each = |table: &Table| {
        positions.iter().for_each(|position| _ = black_box(table.get::<V>(position).unwrap()));
    };
    let single = tables.each_ref().map(|table| seconds(|| each(table)) * 1e9 / LOOKUPS as f64);
    let batched = tables.each_ref().map(|table| seconds(|| batch(table)) * 1e9 / LOOKUPS as f64);
    let cells = [single, batched].map(|[full, half]| format!("{half:.0} ns | {:.2}", half / full));
    println!("| {size} {kind}, {codec} | {} |", cells.join(" | "));
}

/// Makes each lookup depend on the last one's value, as in a search. It gives the last state.
fn chase(choices: u64, lookup: impl Fn(u64) -> u64) -> u64 {
    (0..LOOKUPS).fold(1, |state: u64, _| {
        let choice = (u128::from(state) * u128::from(choices)) >> 64;
        (state ^ lookup(choice as u64) << 32).wrapping_mul(6364136223846793005).wrapping_add(1)
    })
}

fn row<V: Value>(table: &Table, plain: impl Fn(u64) -> u64, number: impl Fn(V) -> u64) {
    let info = table.info();
    let size = table.index().size();
    let mut random = fastrand::Rng::with_seed(1);
    let ranks: Vec<Rank> = (0..LOOKUPS).map(|_| Rank(random.u64(1..size.count()))).collect();
    let positions: Vec<Position> = ranks.iter().map(|&rank| size.unrank(rank).unwrap()).collect();
    let in_array = || chase(size.count() - 1, |choice| plain(choice + 1));
    let by_rank =
        || chase(size.count() - 1, |choice| number(table.get_at(size, Rank(choice + 1)).unwrap()));
    assert_eq!(in_array(), by_rank());

    let [array, rank, ranks, position, positions] = [
        seconds(in_array),
        seconds(by_rank),
        seconds(|| table.get_many_at::<V>(size, &ranks).unwrap()),
        seconds(|| positions.iter().map(|p| number(table.get(p).unwrap())).sum::<u64>()),
        seconds(|| table.get_many::<V>(&positions).unwrap()),
    ]
    .map(|seconds| seconds * 1e9 / LOOKUPS as f64);
    println!(
        "| {size} {}, {} | {array:.0} ns | {rank:.0} ns | {:.2} | {ranks:.0} ns | {position:.0} ns | {positions:.0} ns |",
        info.kind,
        info.codec,
        rank / array
    );
}
