//! The games, straight from their definitions. It uses nothing of the product but its types.

use std::collections::{BTreeSet, HashMap};

use chomptb::reader::{BoxSize, Kind, Position, Rules, Table};

use crate::support::{diagrams, number_if_position};

pub type Rows = Vec<u32>;

fn tidy(rows: impl Iterator<Item = u32>) -> Rows {
    rows.filter(|&len| len > 0).collect()
}

/// Each cell, from 1, with what biting it leaves.
pub fn bites(rows: &[u32]) -> Vec<(u32, u32, Rows)> {
    let cells = (1..).zip(rows).flat_map(|(row, &len)| (1..=len).map(move |col| (row, col)));
    let left = |row, col: u32| {
        tidy((1..).zip(rows).map(|(at, &len)| if at < row { len } else { len.min(col - 1) }))
    };
    cells.map(|(row, col)| (row, col, left(row, col))).collect()
}

pub fn followers(rules: &Rules, rows: &[u32]) -> BTreeSet<Rows> {
    let cells = |rows: &[u32]| u64::from(rows.iter().sum::<u32>());
    let allowed = |(row, col, left): &(u32, u32, Rows)| match rules {
        Rules::Skew(absent) => absent.rows().get(*row as usize - 1).is_none_or(|len| len < col),
        Rules::Weighted(_) => true,
        Rules::Bounded(most) => !left.is_empty() && cells(rows) - cells(left) <= *most,
        _ => !left.is_empty(),
    };
    let mut all: BTreeSet<Rows> = bites(rows).into_iter().filter(allowed).map(|b| b.2).collect();
    if *rules == Rules::Crosses {
        all.extend((1..rows.len()).map(|row| [&rows[..row], &rows[row + 1..]].concat()));
        all.extend((2..=rows[0]).map(|col| tidy(rows.iter().map(|&n| n - u32::from(n >= col)))));
    }
    all
}

pub fn is_position(rules: &Rules, rows: &[u32]) -> bool {
    match rules {
        Rules::Skew(absent) => {
            absent.rows().iter().enumerate().all(|(i, n)| rows.get(i) >= Some(n))
        }
        Rules::Weighted(_) => true,
        _ => !rows.is_empty(),
    }
}

fn weight(rules: &Rules, rows: &[u32]) -> i64 {
    let Rules::Weighted(grid) = rules else { return 0 };
    let inside = |at: u32| rows.get((at / grid.cols()) as usize) > Some(&(at % grid.cols()));
    (0..).zip(grid.cells()).filter(|&(at, _)| inside(at)).map(|(_, worth)| worth).sum()
}

pub fn mex(values: &[i64]) -> i64 {
    (0..).find(|value| !values.contains(value)).unwrap()
}

/// Values of one kind, remembered as they are found.
pub struct Twin {
    rules: Rules,
    kind: Kind,
    known: HashMap<Rows, i64>,
}

impl Twin {
    pub fn new(rules: &Rules, kind: Kind) -> Self {
        Self { rules: rules.clone(), kind, known: HashMap::new() }
    }

    /// An outcome is 0 for P and 1 for N.
    pub fn value(&mut self, rows: &[u32]) -> i64 {
        if let Some(&value) = self.known.get(rows) {
            return value;
        }
        let followers = followers(&self.rules, rows);
        let values: Vec<i64> = followers.iter().map(|left| self.value(left)).collect();
        let value = match self.kind {
            Kind::Outcome => values.contains(&0).into(),
            Kind::Grundy => mex(&values),
            Kind::Length => {
                let fastest_win = values.iter().filter(|&length| length % 2 == 0).min();
                fastest_win.or(values.iter().max()).map_or(0, |length| length + 1)
            }
            _ => {
                let eaten = |left: &Rows| weight(&self.rules, rows) - weight(&self.rules, left);
                followers.iter().zip(values).map(|(l, value)| eaten(l) - value).min().unwrap_or(0)
            }
        };
        self.known.insert(rows.to_vec(), value);
        value
    }

    /// Checks a table on every diagram of a box.
    #[track_caller]
    pub fn check(&mut self, table: &Table, size: BoxSize) {
        for position in diagrams(size) {
            let expected = self.expected(&position);
            let (rules, kind) = (&self.rules, self.kind);
            let found = number_if_position(table, &position);
            assert_eq!(found, expected, "{rules} {kind} of {position}");
        }
    }

    fn expected(&mut self, position: &Position) -> Option<i64> {
        is_position(&self.rules, position.rows()).then(|| self.value(position.rows()))
    }
}
