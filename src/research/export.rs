//! Positions, values and masks of winning bites, as data for learning agents.

use std::collections::BTreeSet;
use std::io::{self, Write};

use chomptb_reader::raw::{Cursor, Limits, View, Want};
use chomptb_reader::{Error, Kind, Position, Result, Tablebase, Values};

use super::{Advance, census};

pub(crate) const MAX_SAMPLE: u64 = 10_000_000;

/// `count` different numbers below `end`, by Floyd's method.
fn distinct(count: u64, end: u64, random: &mut fastrand::Rng) -> BTreeSet<u64> {
    let mut chosen = BTreeSet::new();
    for top in end - count..end {
        if !chosen.insert(random.u64(..=top)) {
            chosen.insert(top);
        }
    }
    chosen
}

/// The rising ranks, in the view's region, of different positions. If `balanced`, half of them are P.
pub(crate) fn sample(
    view: &View,
    count: u64,
    balanced: bool,
    seed: u64,
    advance: Advance,
) -> Result<Vec<u64>> {
    let (region, diagrams) = (view.region(), view.order().places());
    let mut random = fastrand::Rng::with_seed(seed);
    let short = |wanted: u64, what: &str, held: u64| match wanted > held {
        true => Err(Error::argument(format!(
            "the sample needs {wanted} {what}, and {region} has {held}"
        ))),
        false => Ok(()),
    };
    short(count, "positions", diagrams - 1)?;
    if !balanced {
        return Ok(distinct(count, diagrams - 1, &mut random)
            .into_iter()
            .map(|index| index + 1)
            .collect());
    }
    let p_positions = census::p_positions(view, advance)?;
    short(count / 2, "P-positions", p_positions)?;
    short(count - count / 2, "N-positions", diagrams - 1 - p_positions)?;

    let (mut ranks, mut cursor, mut passed) =
        (BTreeSet::new(), Cursor::new(view, Want::P, &Limits::default()), 0);
    for index in distinct(count / 2, p_positions, &mut random) {
        (passed..=index).try_for_each(|_| cursor.advance().map(drop))?;
        passed = index + 1;
        ranks.insert(cursor.rank().0);
        let (done, total) = cursor.progress();
        advance(done, total);
    }
    while (ranks.len() as u64) < count {
        let rank = random.u64(1..diagrams);
        if !view.table().outcome(&position(view, rank)?)?.is_p() {
            ranks.insert(rank);
        }
    }
    Ok(ranks.into_iter().collect())
}

fn position(view: &View, rank: u64) -> Result<Position> {
    let mut rows = Vec::new();
    view.order().diagram(rank, &mut rows);
    Position::new(rows)
}

/// The layout of a file of examples. It has the kinds of value that tables give for the whole region.
pub(crate) struct Examples<'a> {
    tables: &'a Tablebase,
    view: &'a View,
    /// The sides of each example's arrays.
    rows: u32,
    cols: u32,
    kinds: Vec<Kind>,
}

/// One position, ready to write.
pub(crate) struct Example {
    rows: Vec<u32>,
    is_p: bool,
    numbers: Vec<u32>,
    /// 1 for each winning bite, row by row.
    mask: Vec<u8>,
}

impl<'a> Examples<'a> {
    pub fn new(tables: &'a Tablebase, view: &'a View) -> Self {
        let covered = |&kind: &Kind| View::either_way(tables, view.region().clone(), kind).is_ok();
        let kinds = [Kind::Grundy, Kind::Length].into_iter().filter(covered).collect();
        let (rows, cols) = view.region().extent();
        Self { tables, view, rows, cols, kinds }
    }

    /// The size of a mask.
    pub fn cells(&self) -> u64 {
        u64::from(self.rows) * u64::from(self.cols)
    }

    pub fn example(&self, rank: u64) -> Result<Example> {
        let position = position(self.view, rank)?;
        let Values { outcome, grundy, length, .. } = self.tables.values(&position)?;
        let number = |&kind: &Kind| {
            if kind == Kind::Grundy { grundy.map(|g| g.0) } else { length.map(|l| l.0) }
        };
        let (mut rows, mut mask) = (position.rows().to_vec(), vec![0; self.cells() as usize]);
        rows.resize(self.rows as usize, 0);
        for bite in self.tables.winning_bites(&position)? {
            mask[((bite.row - 1) * self.cols + bite.col - 1) as usize] = 1;
        }
        let is_p = outcome.is_some_and(|outcome| outcome.is_p());
        Ok(Example { rows, is_p, numbers: self.kinds.iter().filter_map(number).collect(), mask })
    }

    /// The header of a NumPy file, version 1.0, that holds one structured array.
    pub fn npy_header(&self, count: u64, out: &mut dyn Write) -> io::Result<()> {
        let (rows, cols) = (self.rows, self.cols);
        let numbers: String =
            self.kinds.iter().map(|kind| format!("('{kind}', '<u4'), ")).collect();
        let fields = format!(
            "('position', '<u4', ({rows},)), ('is_p', '|b1'), {numbers}('winning', '|b1', ({rows}, {cols}))"
        );
        let header =
            format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': ({count},)}}");
        let len = (10 + header.len() + 1).next_multiple_of(64) - 10;
        out.write_all(b"\x93NUMPY\x01\x00")?;
        out.write_all(&(len as u16).to_le_bytes())?;
        writeln!(out, "{header:0$}", len - 1)
    }

    pub fn csv_header(&self, out: &mut dyn Write) -> io::Result<()> {
        (1..=self.rows).try_for_each(|row| write!(out, "r{row},"))?;
        write!(out, "outcome")?;
        self.kinds.iter().try_for_each(|kind| write!(out, ",{kind}"))?;
        for row in 1..=self.rows {
            (1..=self.cols).try_for_each(|col| write!(out, ",w{row}_{col}"))?;
        }
        writeln!(out)
    }
}

impl Example {
    pub fn npy(&self) -> Vec<u8> {
        let rows = self.rows.iter().flat_map(|len| len.to_le_bytes());
        let numbers = self.numbers.iter().flat_map(|number| number.to_le_bytes());
        rows.chain([self.is_p.into()]).chain(numbers).chain(self.mask.iter().copied()).collect()
    }

    pub fn csv(&self) -> Vec<u8> {
        let mut line: String = self.rows.iter().map(|len| format!("{len},")).collect();
        line.push(if self.is_p { 'P' } else { 'N' });
        line.extend(self.numbers.iter().map(|number| format!(",{number}")));
        line.bytes()
            .chain(self.mask.iter().flat_map(|bit| [b',', b'0' + bit]))
            .chain([b'\n'])
            .collect()
    }
}
