//! Totals of whole boxes, read back through the reader.

use chomptb::reader::{BoxSize, Grundy, Kind, Length, Outcome, Rank, Table, Value};

use crate::support::{Sandbox, box_of, expected, number, parse};

/// The rows of the files up to this many diagrams are checked by default.
const QUICK: u64 = 41_000_000;

/// Visits the value of each rank of `size`, which the table may hold transposed.
fn for_each<V: Value>(table: &Table, size: BoxSize, mut visit: impl FnMut(u64, V)) {
    for first in (1..size.count()).step_by(1 << 16) {
        let ranks: Vec<Rank> = (first..size.count().min(first + (1 << 16))).map(Rank).collect();
        let values = if table.index().size() == size {
            table.get_many_at(size, &ranks)
        } else {
            table.get_many(&ranks.iter().map(|&r| size.unrank(r).unwrap()).collect::<Vec<_>>())
        };
        (first..).zip(values.unwrap()).for_each(|(rank, value)| visit(rank, value));
    }
}

fn check(kind: Kind, wanted: impl Fn(u64) -> bool) -> usize {
    let mut rows = expected(&format!("golden/{kind}.tsv"));
    rows.retain(|row| wanted(box_of(row).count()));
    for row in &rows {
        let (size, sandbox) = (box_of(row), Sandbox::new());
        let report = chomptb::generate(size, &sandbox.options(kind, None)).unwrap();
        // SAFETY: nothing else knows of the file.
        let table = unsafe { Table::open(&report.tables[0].file) }.unwrap();
        assert_eq!(table.info().positions, parse::<u64>(&row["positions"]), "{size}");
        let (mut sum, mut count, mut max) = (0u64, 0, 0);
        let mut add = |rank: u64, value: u32| {
            (sum, count) = (sum.wrapping_add(rank * u64::from(value)), count + u64::from(value));
            max = max.max(value);
        };
        match kind {
            Kind::Outcome if size.count() > QUICK => {
                table.p_ranks(size).unwrap().for_each(|rank| add(rank.unwrap().0, 1));
            }
            Kind::Outcome => for_each(&table, size, |r, v: Outcome| add(r, v.is_p().into())),
            Kind::Grundy => for_each(&table, size, |rank, value: Grundy| add(rank, value.0)),
            _ => for_each(&table, size, |rank, value: Length| add(rank, value.0)),
        }
        if kind == Kind::Outcome {
            assert_eq!(count, table.info().p_positions, "{size}");
            assert_eq!((count, sum), (parse(&row["p_positions"]), parse(&row["p_rank_sum"])));
        } else {
            assert_eq!(i64::from(max), table.info().max_value, "{size}");
            assert_eq!((max, sum), (parse(&row["max_value"]), parse(&row["weighted_sum"])));
            assert_eq!(number(&table, &size.rectangle()).unwrap(), parse::<i64>(&row["rectangle"]));
        }
        println!("{size} {kind} agrees");
    }
    rows.len()
}

#[test]
fn outcomes() {
    assert_eq!(check(Kind::Outcome, |count| count <= QUICK), 23);
}

#[test]
fn grundy_values() {
    assert_eq!(check(Kind::Grundy, |count| count <= QUICK), 23);
}

#[test]
fn lengths() {
    assert_eq!(check(Kind::Length, |count| count <= QUICK), 23);
}

#[test]
#[ignore = "takes minutes and 6 GB of disk"]
fn large_boxes() {
    assert_eq!(check(Kind::Outcome, |count| count > QUICK), 14);
    assert_eq!(check(Kind::Grundy, |count| count > QUICK), 3);
}
