//! The fields of an exported position, in NumPy's terms and in CSV's.

use std::io::Write;

use chomptb_reader::{Kind, Move, Position, Rules};

use super::Format;
use super::split::Split;
use crate::answer::records::has_other_moves;
use crate::error::Result;
use crate::research::query::{Column, Selection};

/// The moves that a mask marks.
#[derive(Clone, Copy)]
enum Marked {
    Winning,
    /// The fastest wins, or the slowest losses.
    Best,
}

/// What a mask has an entry for.
#[derive(Clone, Copy)]
enum Entries {
    /// Biting each cell, row by row.
    Bites,
    DeletedRows,
    DeletedCols,
}

#[derive(Clone, Copy)]
enum Part {
    /// The row lengths, padded with zeros.
    Rows,
    Value(Kind),
    Mask(Marked, Entries),
    Split,
}

/// The types of NumPy that are used.
#[derive(Clone, Copy)]
enum Element {
    Bool,
    U8,
    U32,
    I64,
}

impl Element {
    fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::U8 => 1,
            Self::U32 => 4,
            Self::I64 => 8,
        }
    }

    fn npy_name(self) -> &'static str {
        match self {
            Self::Bool => "|b1",
            Self::U8 => "|u1",
            Self::U32 => "<u4",
            Self::I64 => "<i8",
        }
    }
}

/// One field of a record: a number, or an array of them.
struct Array {
    part: Part,
    name: String,
    element: Element,
    shape: Vec<u32>,
    /// What the names of its columns start with in CSV.
    csv_prefix: String,
}

impl Array {
    fn new(part: Part, (rows, cols): (u32, u32)) -> Self {
        let array = |name: &str, element, shape: &[u32], csv_prefix: &str| Self {
            part,
            name: name.into(),
            element,
            shape: shape.into(),
            csv_prefix: csv_prefix.into(),
        };
        match part {
            Part::Rows => array("position", Element::U32, &[rows], "r"),
            Part::Value(Kind::Outcome) => array("is_p", Element::Bool, &[], "outcome"),
            Part::Value(kind) => {
                let element = if kind == Kind::Score { Element::I64 } else { Element::U32 };
                array(&kind.to_string(), element, &[], &kind.to_string())
            }
            Part::Split => array("split", Element::U8, &[], "split"),
            Part::Mask(marked, entries) => {
                let (name, bite, delete) = match marked {
                    Marked::Winning => ("winning", "w", "delete"),
                    Marked::Best => ("best", "best", "best_delete"),
                };
                let lines = |line: &str, count: u32| {
                    array(
                        &format!("{name}_{line}s"),
                        Element::Bool,
                        &[count],
                        &format!("{delete}_{line}"),
                    )
                };
                match entries {
                    Entries::Bites => array(name, Element::Bool, &[rows, cols], bite),
                    Entries::DeletedRows => lines("row", rows),
                    Entries::DeletedCols => lines("col", cols),
                }
            }
        }
    }

    fn len(&self) -> usize {
        self.shape.iter().map(|&side| side as usize).product()
    }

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

    fn push(&self, number: i64, format: Format, out: &mut Vec<u8>) {
        let is_outcome = matches!(self.part, Part::Value(Kind::Outcome));
        match format {
            Format::Npy if is_outcome => out.push((number == 0).into()),
            Format::Npy => out.extend(&number.to_le_bytes()[..self.element.bytes()]),
            Format::Csv if is_outcome => out.extend(if number == 0 { b"P," } else { b"N," }),
            Format::Csv => write!(out, "{number},").expect("writing to memory cannot fail"),
        }
    }
}

/// The fields that each position of an export has.
pub(super) struct RecordLayout {
    arrays: Vec<Array>,
    split: Option<Split>,
}

impl RecordLayout {
    /// It has each kind of value that the tables give for all of the region.
    pub fn new(selection: &Selection, best: bool, split: Option<Split>) -> Self {
        let rules = selection.tables.rules();
        let covered = rules.kinds().iter().filter(|&&kind| selection.table(kind).is_ok());
        let mut parts = vec![Part::Rows];
        parts.extend(covered.copied().map(Part::Value));
        for marked in [Marked::Winning].into_iter().chain(best.then_some(Marked::Best)) {
            parts.push(Part::Mask(marked, Entries::Bites));
            if has_other_moves(rules) {
                parts.push(Part::Mask(marked, Entries::DeletedRows));
                parts.push(Part::Mask(marked, Entries::DeletedCols));
            }
        }
        parts.extend(split.as_ref().map(|_| Part::Split));
        let extent = selection.region.extent();
        Self { arrays: parts.into_iter().map(|part| Array::new(part, extent)).collect(), split }
    }

    /// The bytes of one position. In CSV it is the least, with numbers of one digit.
    pub fn least_bytes(&self, format: Format) -> u64 {
        let bytes = |array: &Array| match format {
            Format::Npy => array.len() * array.element.bytes(),
            Format::Csv => array.len() * 2,
        };
        self.arrays.iter().map(bytes).sum::<usize>() as u64
    }

    /// What comes before `count` positions.
    pub fn header(&self, format: Format, count: u64) -> Vec<u8> {
        if format == Format::Csv {
            let names: Vec<String> = self.arrays.iter().flat_map(Array::csv_names).collect();
            return format!("{}\n", names.join(",")).into();
        }
        let describe = |array: &Array| {
            let sides: String = array.shape.iter().map(|side| format!("{side},")).collect();
            format!("('{}', '{}', ({sides})), ", array.name, array.element.npy_name())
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
        let mut columns = Vec::new();
        for array in &self.arrays {
            let kind = match array.part {
                Part::Value(kind) => Some(kind),
                Part::Mask(Marked::Best, Entries::Bites) => Some(Kind::Length),
                _ => None,
            };
            columns.push(
                kind.map(|kind| selection.table(kind).map(|table| Column::new(table, kind)))
                    .transpose()?,
            );
        }
        let mut out = Vec::new();
        // The masks of deletions follow the mask of bites, and mark the same moves.
        let mut moves = Vec::new();
        for position in positions {
            let position = position?;
            for (array, column) in self.arrays.iter().zip(&mut columns) {
                match (array.part, column) {
                    (Part::Mask(_, entries), lengths) => {
                        if let Entries::Bites = entries {
                            moves = marked_moves(selection, &position, lengths.as_mut())?;
                        }
                        push_mask(array, entries, &moves, format, &mut out);
                    }
                    (_, Some(column)) => array.push(column.get(position.rows())?, format, &mut out),
                    (Part::Rows, _) => {
                        let padded = position.rows().iter().chain(std::iter::repeat(&0));
                        padded
                            .take(array.len())
                            .for_each(|&len| array.push(len.into(), format, &mut out));
                    }
                    _ => self.split.iter().for_each(|split| {
                        array.push(split.part_of(&position).into(), format, &mut out)
                    }),
                }
            }
            if format == Format::Csv {
                out.pop();
                out.push(b'\n');
            }
        }
        Ok(out)
    }
}

/// The winning moves, or if `lengths` are given the best ones.
fn marked_moves(
    selection: &Selection,
    position: &Position,
    lengths: Option<&mut Column>,
) -> Result<Vec<Move>> {
    let tables = &selection.tables;
    if let Some(lengths) = lengths {
        // Best play takes exactly one move off the length, whoever wins.
        let left = lengths.get(position.rows())? - 1;
        let mut best = Vec::new();
        for (action, leaves) in tables.rules().moves(position)? {
            best.extend((lengths.get(leaves.rows())? == left).then_some(action));
        }
        return Ok(best);
    }
    Ok(match *tables.rules() == Rules::Standard {
        // This spares building the positions that the moves leave.
        true => tables.winning_bites(position)?.into_iter().map(Move::Bite).collect(),
        false => tables.winning_moves(position)?.into_iter().map(|(action, _)| action).collect(),
    })
}

fn push_mask(array: &Array, entries: Entries, moves: &[Move], format: Format, out: &mut Vec<u8>) {
    let zero: &[u8] = if format == Format::Csv { b"0," } else { &[0] };
    let start = out.len();
    out.extend(zero.repeat(array.len()));
    for &action in moves {
        let entry = match (entries, action) {
            (Entries::Bites, Move::Bite(bite)) => (bite.row - 1) * array.shape[1] + bite.col,
            (Entries::DeletedRows, Move::DeleteRow(row)) => row,
            (Entries::DeletedCols, Move::DeleteColumn(col)) => col,
            _ => continue,
        };
        out[start + (entry as usize - 1) * zero.len()] += 1;
    }
}
