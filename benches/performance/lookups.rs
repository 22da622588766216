//! Warm lookups of random positions, on one thread.

use chomptb::reader::{Grundy, Outcome, Position, Rank, Table, Value};

use crate::measure::{Bench, header, seconds};

const LOOKUPS: usize = 1_000_000;

pub fn beside_an_array(bench: &Bench) {
    header(
        "Table | Plain array | By rank | Ratio | By rank, batched | By position | By position, batched",
    );
    let outcomes = bench.table("18x18", "outcome", "elias-fano");
    // Written throughout, so that its pages are real.
    let mut bitmap = vec![u64::MAX; outcomes.info().size.count().div_ceil(64) as usize];
    outcomes
        .p_ranks()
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
}

/// Makes each lookup depend on the last one's value, as in a search. It gives the last state.
fn chase(choices: u64, lookup: impl Fn(u64) -> u64) -> u64 {
    (0..LOOKUPS).fold(1, |state: u64, _| {
        let choice = (u128::from(state) * u128::from(choices)) >> 64;
        (state ^ lookup(choice as u64) << 32).wrapping_mul(6364136223846793005).wrapping_add(1)
    })
}

fn row<V: Value>(table: &Table, plain: impl Fn(u64) -> u64, number: impl Fn(V) -> u64) {
    let (info, size, mut random) = (table.info(), table.info().size, fastrand::Rng::with_seed(1));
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
