//! The fields of an exported position, in NumPy's terms and in CSV's.

use chomptb_reader::raw::View;
use chomptb_reader::{Domain, Kind, Move, Position, Result, Rules, Tablebase};
use npyz::{DType, WriteOptions, WriterBuilder};

use super::Format;
use crate::answer::records::has_other_moves;

const IN_MEMORY: &str = "writing to memory cannot fail";

#[derive(Clone, Copy)]
enum Field {
    /// The row lengths, padded with zeros.
    Rows,
    Value(Kind),
    /// For each cell, row by row, whether biting it wins.
    Bites,
    /// For each row, whether deleting it wins.
    DeletedRows,
    /// For each column, whether deleting it wins.
    DeletedCols,
}

pub(super) struct Layout<'a> {
    tables: &'a Tablebase,
    /// The sides of each position's arrays.
    rows: u32,
    cols: u32,
    fields: Vec<Field>,
}

impl<'a> Layout<'a> {
    pub fn new(tables: &'a Tablebase, region: &Domain) -> Self {
        let covered = |&&kind: &&Kind| View::either_way(tables, region.clone(), kind).is_ok();
        let mut fields = vec![Field::Rows];
        fields.extend(tables.rules().kinds().iter().filter(covered).copied().map(Field::Value));
        fields.push(Field::Bites);
        if has_other_moves(tables.rules()) {
            fields.extend([Field::DeletedRows, Field::DeletedCols]);
        }
        let (rows, cols) = region.extent();
        Self { tables, rows, cols, fields }
    }

    /// The size of a mask of bites.
    pub fn cells(&self) -> u64 {
        u64::from(self.rows) * u64::from(self.cols)
    }

    /// The bytes of one position. In CSV it is the least, with numbers of one digit.
    pub fn least_bytes(&self, format: Format) -> u64 {
        let bytes = |&field: &Field| {
            let (count, each) = match field {
                Field::Rows => (self.rows.into(), 4),
                Field::Value(Kind::Outcome) => (1, 1),
                Field::Value(Kind::Score) => (1, 8),
                Field::Value(_) => (1, 4),
                Field::Bites => (self.cells(), 1),
                Field::DeletedRows => (self.rows.into(), 1),
                Field::DeletedCols => (self.cols.into(), 1),
            };
            count * if format == Format::Npy { each } else { 2 }
        };
        self.fields.iter().map(bytes).sum()
    }

    /// What comes before `count` positions.
    pub fn header(&self, format: Format, count: u64) -> Vec<u8> {
        if format == Format::Npy {
            let dtype =
                DType::Record(self.fields.iter().map(|&field| self.npy_field(field)).collect());
            let options = WriteOptions::new_header_only().dtype(dtype).shape(&[count]);
            return options.writer(Vec::new()).write_header_only().expect(IN_MEMORY);
        }
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(self.fields.iter().flat_map(|&field| self.csv_names(field)))
            .expect(IN_MEMORY);
        csv.into_inner().expect(IN_MEMORY)
    }

    fn npy_field(&self, field: Field) -> npyz::Field {
        let (name, element, shape): (String, &str, &[u32]) = match field {
            Field::Rows => ("position".into(), "<u4", &[self.rows]),
            Field::Value(Kind::Outcome) => ("is_p".into(), "|b1", &[]),
            Field::Value(Kind::Score) => ("score".into(), "<i8", &[]),
            Field::Value(kind) => (kind.to_string(), "<u4", &[]),
            Field::Bites => ("winning".into(), "|b1", &[self.rows, self.cols]),
            Field::DeletedRows => ("winning_rows".into(), "|b1", &[self.rows]),
            Field::DeletedCols => ("winning_cols".into(), "|b1", &[self.cols]),
        };
        let element = DType::Plain(element.parse().expect("these are NumPy's types"));
        let nest = |inner, &len: &u32| DType::Array(len.into(), Box::new(inner));
        npyz::Field { name, dtype: shape.iter().rfold(element, nest) }
    }

    fn csv_names(&self, field: Field) -> Vec<String> {
        let numbered = |name: &str, count: u32| {
            (1..=count).map(|at| format!("{name}{at}")).collect::<Vec<_>>()
        };
        match field {
            Field::Rows => numbered("r", self.rows),
            Field::Value(kind) => vec![kind.to_string()],
            Field::Bites => {
                (1..=self.rows).flat_map(|row| numbered(&format!("w{row}_"), self.cols)).collect()
            }
            Field::DeletedRows => numbered("delete_row", self.rows),
            Field::DeletedCols => numbered("delete_col", self.cols),
        }
    }

    /// The records of those diagrams that are positions.
    pub fn encode(
        &self,
        format: Format,
        diagrams: impl Iterator<Item = Position>,
    ) -> Result<Vec<u8>> {
        let rules = self.tables.rules();
        let positions = diagrams.filter(|diagram| rules.check(diagram.rows()).is_ok());
        if format == Format::Npy {
            // The lengths of a record's arrays are known only now, so npyz has no type for one.
            let mut bytes = Vec::new();
            for position in positions {
                self.for_each_cell(&position, |cell| match cell {
                    Cell::Count(count) => bytes.extend(count.to_le_bytes()),
                    Cell::Score(score) => bytes.extend(score.to_le_bytes()),
                    Cell::IsP(is_p) => bytes.push(is_p.into()),
                    Cell::Mask(mask) => bytes.extend_from_slice(mask),
                })?;
            }
            return Ok(bytes);
        }
        let (mut csv, mut line) = (csv::Writer::from_writer(Vec::new()), csv::ByteRecord::new());
        for position in positions {
            line.clear();
            self.for_each_cell(&position, |cell| match cell {
                Cell::Count(count) => line.push_field(count.to_string().as_bytes()),
                Cell::Score(score) => line.push_field(score.to_string().as_bytes()),
                Cell::IsP(is_p) => line.push_field(if is_p { b"P" } else { b"N" }),
                Cell::Mask(mask) => mask.iter().for_each(|bit| line.push_field(&[b'0' + bit])),
            })?;
            csv.write_byte_record(&line).expect(IN_MEMORY);
        }
        Ok(csv.into_inner().expect(IN_MEMORY))
    }

    fn for_each_cell(&self, position: &Position, mut visit: impl FnMut(Cell)) -> Result<()> {
        let (tables, moves) = (self.tables, self.winning_moves(position)?);
        let mask = |len: u64, place: &dyn Fn(Move) -> Option<u32>| {
            let mut mask = vec![0; len as usize];
            moves.iter().filter_map(|&action| place(action)).for_each(|at| mask[at as usize] = 1);
            mask
        };
        for &field in &self.fields {
            match field {
                Field::Rows => {
                    let padded = position.rows().iter().copied().chain(std::iter::repeat(0));
                    padded.take(self.rows as usize).for_each(|len| visit(Cell::Count(len)));
                }
                Field::Value(Kind::Outcome) => visit(Cell::IsP(tables.outcome(position)?.is_p())),
                Field::Value(Kind::Grundy) => visit(Cell::Count(tables.grundy(position)?.0)),
                Field::Value(Kind::Length) => visit(Cell::Count(tables.length(position)?.0)),
                Field::Value(_) => visit(Cell::Score(tables.score(position)?.0)),
                Field::Bites => visit(Cell::Mask(&mask(self.cells(), &|action| {
                    action.as_bite().map(|bite| (bite.row - 1) * self.cols + bite.col - 1)
                }))),
                Field::DeletedRows => visit(Cell::Mask(&mask(self.rows.into(), &|action| {
                    if let Move::DeleteRow(row) = action { Some(row - 1) } else { None }
                }))),
                Field::DeletedCols => visit(Cell::Mask(&mask(self.cols.into(), &|action| {
                    if let Move::DeleteColumn(col) = action { Some(col - 1) } else { None }
                }))),
            }
        }
        Ok(())
    }

    fn winning_moves(&self, position: &Position) -> Result<Vec<Move>> {
        Ok(match self.tables.rules() {
            // This spares building the positions that the moves leave.
            Rules::Standard => {
                self.tables.winning_bites(position)?.into_iter().map(Move::Bite).collect()
            }
            _ => {
                self.tables.winning_moves(position)?.into_iter().map(|(action, _)| action).collect()
            }
        })
    }
}

/// A piece of a position's record.
enum Cell<'a> {
    Count(u32),
    Score(i64),
    IsP(bool),
    /// Zeros and ones.
    Mask(&'a [u8]),
}
