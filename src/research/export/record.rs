//! The fields of an exported position, in NumPy's terms and in CSV's.

use std::io::Write;

use chomptb_reader::{Kind, Move, Position};

use super::Format;
use super::split::Split;
use crate::answer::records::has_other_moves;
use crate::error::Result;
use crate::research::query::{Column, Selection};

/// A type of NumPy: its name, and its size in bytes.
type Element = (&'static str, usize);

const BOOL: Element = ("|b1", 1);
const U8: Element = ("|u1", 1);
const U32: Element = ("<u4", 4);
const I64: Element = ("<i8", 8);

fn element_of(kind: Kind) -> Element {
    if kind == Kind::Score { I64 } else { U32 }
}

/// One field of a record: a number, or an array of them.
struct Array {
    name: String,
    /// What the names of its columns start with in CSV.
    csv_prefix: String,
    element: Element,
    shape: Vec<u32>,
}

impl Array {
    fn csv_names(&self) -> Vec<String> {
        let prefix = &self.csv_prefix;
        match self.shape[..] {
            [count] => (1..=count).map(|at| format!("{prefix}{at}")).collect(),
            [rows, cols] => {
                let row = |row| (1..=cols).map(move |col| format!("{prefix}{row}_{col}"));
                (1..=rows).flat_map(row).collect()
            }
            _ => vec![prefix.clone()],
        }
    }
}

/// The fields that each position of an export has: its rows, its values, masks of moves, and its split.
pub(super) struct RecordLayout {
    arrays: Vec<Array>,
    kinds: Vec<Kind>,
    best: bool,
    split: Option<Split>,
}

impl RecordLayout {
    /// It has each kind of value that the tables give for all of the region.
    pub fn new(selection: &Selection, best: bool, split: Option<Split>) -> Self {
        let rules = selection.tables.rules();
        let (rows, cols) = selection.region.extent();
        let mut kinds = rules.kinds().to_vec();
        kinds.retain(|&kind| selection.table(kind).is_ok());

        let mut arrays = Vec::new();
        let mut add = |name: &str, prefix: &str, element: Element, shape: &[u32]| {
            let shape = shape.into();
            arrays.push(Array { name: name.into(), csv_prefix: prefix.into(), element, shape });
        };
        add("position", "r", U32, &[rows]);
        for &kind in &kinds {
            match kind == Kind::Outcome {
                true => add("is_p", kind.name(), BOOL, &[]),
                false => add(kind.name(), kind.name(), element_of(kind), &[]),
            }
        }
        let masks = [("winning", "w", "delete"), ("best", "best", "best_delete")];
        for (name, bite, delete) in &masks[..1 + usize::from(best)] {
            add(name, bite, BOOL, &[rows, cols]);
            if has_other_moves(rules) {
                add(&format!("{name}_rows"), &format!("{delete}_row"), BOOL, &[rows]);
                add(&format!("{name}_cols"), &format!("{delete}_col"), BOOL, &[cols]);
            }
        }
        if split.is_some() {
            add("split", "split", U8, &[]);
        }
        Self { arrays, kinds, best, split }
    }

    /// The bytes of one position. In CSV it is the least, with numbers of one digit.
    pub fn least_bytes(&self, format: Format) -> u64 {
        let bytes = |array: &Array| {
            let each = if format == Format::Csv { 2 } else { array.element.1 as u64 };
            array.shape.iter().fold(each, |bytes, &side| bytes * u64::from(side))
        };
        self.arrays.iter().map(bytes).sum()
    }

    /// What comes before `count` positions.
    pub fn header(&self, format: Format, count: u64) -> Vec<u8> {
        if format == Format::Csv {
            let names: Vec<String> = self.arrays.iter().flat_map(Array::csv_names).collect();
            return format!("{}\n", names.join(",")).into();
        }
        let describe = |array: &Array| {
            let sides: String = array.shape.iter().map(|side| format!("{side},")).collect();
            format!("('{}', '{}', ({sides})), ", array.name, array.element.0)
        };
        let fields: String = self.arrays.iter().map(describe).collect();
        let text = format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': ({count},)}}");
        // Version 1 of the format: 10 bytes, and then a line that is padded so the data align to 64.
        let length = (10 + text.len() + 1).next_multiple_of(64) - 10;
        let line = format!("{text:0$}\n", length - 1);
        [b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..], line.as_bytes()].concat()
    }

    /// The records of some positions.
    pub fn encode(
        &self,
        selection: &Selection,
        format: Format,
        positions: impl Iterator<Item = Result<Position>>,
    ) -> Result<Vec<u8>> {
        let column = |kind: Kind| selection.table(kind).map(|table| Column::new(table, kind));
        let mut columns: Vec<_> = self.kinds.iter().copied().map(column).collect::<Result<_>>()?;
        let mut lengths = self.best.then(|| column(Kind::Length)).transpose()?;
        let mut out = Vec::new();
        for position in positions {
            let position = position?;
            let padded = position.rows().iter().chain(std::iter::repeat(&0));
            for &len in padded.take(selection.region.extent().0 as usize) {
                push_number(len.into(), U32, format, &mut out);
            }
            for (&kind, column) in self.kinds.iter().zip(&mut columns) {
                let number = column.get(position.rows())?;
                match (kind == Kind::Outcome, format) {
                    (true, Format::Npy) => out.push((number == 0).into()),
                    (true, Format::Csv) => out.extend(if number == 0 { b"P," } else { b"N," }),
                    (false, _) => push_number(number, element_of(kind), format, &mut out),
                }
            }
            push_masks(selection, &selection.winning_moves(&position)?, format, &mut out);
            if let Some(lengths) = &mut lengths {
                // Best play takes exactly one move off the length, whoever wins.
                let left = lengths.get(position.rows())? - 1;
                let mut best = Vec::new();
                for (action, leaves) in selection.tables.rules().moves(&position)? {
                    best.extend((lengths.get(leaves.rows())? == left).then_some(action));
                }
                push_masks(selection, &best, format, &mut out);
            }
            if let Some(split) = &self.split {
                push_number(split.part_of(&position).into(), U8, format, &mut out);
            }
            if format == Format::Csv {
                out.pop();
                out.push(b'\n');
            }
        }
        Ok(out)
    }
}

fn push_number(number: i64, (_, bytes): Element, format: Format, out: &mut Vec<u8>) {
    match format {
        Format::Npy => out.extend(&number.to_le_bytes()[..bytes]),
        Format::Csv => write!(out, "{number},").expect("writing to memory cannot fail"),
    }
}

/// Writes the mask of bites, and then those of deleted rows and columns if the game has such moves.
fn push_masks(selection: &Selection, moves: &[Move], format: Format, out: &mut Vec<u8>) {
    let [rows, cols] = <[u32; 2]>::from(selection.region.extent()).map(|side| side as usize);
    let deletions = if has_other_moves(selection.tables.rules()) { rows + cols } else { 0 };
    let zero: &[u8] = if format == Format::Csv { b"0," } else { &[0] };
    let start = out.len();
    out.extend(zero.repeat(rows * cols + deletions));
    for &action in moves {
        let entry = match action {
            Move::Bite(bite) => (bite.row as usize - 1) * cols + bite.col as usize,
            Move::DeleteRow(row) => rows * cols + row as usize,
            Move::DeleteColumn(col) => rows * cols + rows + col as usize,
            _ => continue,
        };
        out[start + (entry - 1) * zero.len()] += 1;
    }
}
