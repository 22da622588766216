//! A census as it is asked for, and its records.

use std::str::FromStr;

use chomptb_reader::{BoxSize, Domain, Error, Kind, Tablebase};
use serde::Serialize;

use super::cells::{ByCells, Sequence, complete_cells, sequence};
use super::{Measure, Selection, box_of, by_box, by_value};
use crate::error::Result;
use crate::research::Advance;

/// Something to count by. It parses from `box`, `cells`, `grundy`, `length`, `score` and
/// `winning-moves`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum By {
    /// Each box inside the region, which is a box itself.
    Box,
    /// The number of cells.
    Cells,
    /// A number that each position has.
    Measure(Measure),
}

impl FromStr for By {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(match text.trim().to_ascii_lowercase().as_str() {
            "box" => Self::Box,
            "cells" => Self::Cells,
            "grundy" => Self::Measure(Measure::Value(Kind::Grundy)),
            "length" => Self::Measure(Measure::Value(Kind::Length)),
            "score" => Self::Measure(Measure::Value(Kind::Score)),
            "winning-moves" | "winning_moves" => Self::Measure(Measure::WinningMoves),
            _ => {
                return Err(Error::argument(
                    "count by box, cells, grundy, length, score or winning-moves",
                ));
            }
        })
    }
}

/// A record of a census. `positions` counts those that are selected.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the command's columns")]
pub enum Count {
    /// The positions inside a box. `density` is the share of them that are P.
    #[non_exhaustive]
    Box { rows: u32, cols: u32, positions: u64, p_positions: u64, density: f64 },
    /// The positions of so many cells. It is `complete` if the region has them all.
    #[non_exhaustive]
    Cells { cells: u64, positions: u64, p_positions: u64, complete: bool },
    /// The positions with a value, and with so many cells if that was asked for.
    #[non_exhaustive]
    Value {
        #[serde(skip_serializing_if = "Option::is_none")]
        cells: Option<u64>,
        #[serde(flatten)]
        value: Measured,
        positions: u64,
    },
}

/// A value of a [`Measure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measured {
    /// 0 for P and 1 for N.
    Outcome(i64),
    /// A Grundy value.
    Grundy(i64),
    /// A length.
    Length(i64),
    /// A score.
    Score(i64),
    /// A number of winning moves.
    WinningMoves(i64),
}

impl Measured {
    fn new(measure: Measure, value: i64) -> Self {
        match measure {
            Measure::Value(Kind::Outcome) => Self::Outcome(value),
            Measure::Value(Kind::Grundy) => Self::Grundy(value),
            Measure::Value(Kind::Length) => Self::Length(value),
            Measure::Value(_) => Self::Score(value),
            Measure::WinningMoves => Self::WinningMoves(value),
        }
    }
}

/// The combinations of [`By`] that can be counted.
#[derive(Clone, Copy)]
enum Grouping {
    Boxes(BoxSize),
    Cells,
    Value(Measure),
    CellsAnd(Measure),
}

/// A count to take.
pub struct Census<'a> {
    tables: &'a Tablebase,
    region: Domain,
    grouping: Grouping,
    selection: Selection,
}

impl<'a> Census<'a> {
    /// `by` is one thing, or the cells and a measure. If it is empty, a box is counted by box,
    /// `cells:N` by cells, and either by score under weighted rules.
    ///
    /// # Errors
    /// [`Error::BadArgument`] for any other `by`, or a filter that names a row outside the region.
    pub fn new(
        tables: &'a Tablebase,
        region: Domain,
        by: &[By],
        selection: Selection,
    ) -> Result<Self, Error> {
        selection.shape.check(&region)?;
        let scored = tables.rules().kinds() == [Kind::Score];
        let grouping = match (by, box_of(&region)) {
            ([] | [By::Box], _) if scored => Grouping::Value(Measure::Value(Kind::Score)),
            ([] | [By::Box], Some(size)) => Grouping::Boxes(size),
            ([] | [By::Cells], _) => Grouping::Cells,
            ([By::Box], None) => {
                return Err(Error::argument(format!("{region} is no box; count it by cells")));
            }
            (&[By::Measure(measure)], _) => Grouping::Value(measure),
            (&[By::Cells, By::Measure(measure)] | &[By::Measure(measure), By::Cells], _) => {
                Grouping::CellsAnd(measure)
            }
            _ => {
                return Err(Error::argument(
                    "a census is by one thing, or cells and a value, as in cells,grundy",
                ));
            }
        };
        Ok(Self { tables, region, grouping, selection })
    }

    /// The names of the records' fields.
    pub fn columns(&self) -> Vec<String> {
        let names = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        match self.grouping {
            Grouping::Boxes(_) => names(&["rows", "cols", "positions", "p_positions", "density"]),
            Grouping::Cells => names(&["cells", "positions", "p_positions", "complete"]),
            Grouping::Value(measure) => names(&[&measure.to_string(), "positions"]),
            Grouping::CellsAnd(measure) => names(&["cells", &measure.to_string(), "positions"]),
        }
    }

    /// A sentence on how the region cuts the counts short, if it does.
    pub fn caveat(&self) -> Option<String> {
        let (region, complete) = (&self.region, complete_cells(&self.region));
        match (self.grouping, region) {
            (Grouping::Value(_), _) => {
                Some(format!("every count is of {region} alone; larger boxes may add to it"))
            }
            (Grouping::Boxes(_), _) | (_, Domain::Cells(_)) => None,
            _ => Some(format!(
                "only counts up to {complete} cells are complete; {region} cuts the rest short"
            )),
        }
    }

    /// Counts, on all threads.
    ///
    /// # Errors
    /// [`Error::NotCovered`] and [`Error::Damaged`], in [`Table`](crate::Error::Table); and
    /// [`NoRoom`](crate::Error::NoRoom) if counting winning moves would not fit the memory.
    pub fn records(&self, advance: Advance) -> Result<Vec<Count>> {
        let Self { tables, region, selection, .. } = self;
        let by_cells = |measure| ByCells::new(tables, region, measure, selection, advance);
        let valued = |measure, cells, value, positions| Count::Value {
            cells,
            value: Measured::new(measure, value),
            positions,
        };
        Ok(match self.grouping {
            Grouping::Boxes(size) => {
                let counts = by_box(tables, size, selection, advance)?.into_iter();
                let record = |count: super::BoxCount| Count::Box {
                    rows: count.size.rows(),
                    cols: count.size.cols(),
                    positions: count.positions,
                    p_positions: count.p_positions,
                    density: count.density(),
                };
                counts.map(record).collect()
            }
            Grouping::Cells => {
                let counted = by_cells(Measure::OUTCOME)?;
                let record = |cells| Count::Cells {
                    cells,
                    positions: counted.positions(cells),
                    p_positions: counted.get(cells, 0),
                    complete: cells <= counted.complete,
                };
                counted.cells.clone().map(record).collect()
            }
            Grouping::Value(measure) => {
                let counts = by_value(tables, region, measure, selection, advance)?.into_iter();
                counts.map(|(value, count)| valued(measure, None, value, count)).collect()
            }
            Grouping::CellsAnd(measure) => {
                let counts = by_cells(measure)?.counts.into_iter();
                counts
                    .map(|((cells, value), count)| valued(measure, Some(cells), value, count))
                    .collect()
            }
        })
    }

    /// The census as one sequence, each term after its index, as a b-file has it.
    ///
    /// | By | Terms |
    /// |---|---|
    /// | Box | The P-positions of the boxes with all the rows, by columns from 0 |
    /// | Cells | The P-positions, or the positions with the selected values |
    /// | A measure | The positions with each value |
    /// | Cells, and Grundy value or length | The triangle of counts, by rows |
    /// | Cells and winning moves | The total of winning moves |
    ///
    /// # Errors
    /// As [`Census::records`], and [`Error::BadArgument`] by cells and score.
    pub fn terms(&self, advance: Advance) -> Result<Vec<(i64, u64)>> {
        let Self { tables, region, selection, .. } = self;
        let by_cells = |measure| ByCells::new(tables, region, measure, selection, advance);
        let (first, terms): Sequence = match self.grouping {
            Grouping::Boxes(size) => {
                let counts = by_box(tables, size, selection, advance)?;
                let tallest = counts.iter().filter(|count| count.size.rows() == size.rows());
                let term = |count: &super::BoxCount| match selection.values {
                    Some(_) => count.positions,
                    None => count.p_positions,
                };
                (0, [0].into_iter().chain(tallest.map(term)).collect())
            }
            Grouping::Cells => sequence(tables, region, selection, advance)?,
            Grouping::Value(measure) => {
                return Ok(Vec::from_iter(by_value(tables, region, measure, selection, advance)?));
            }
            Grouping::CellsAnd(Measure::Value(Kind::Score)) => {
                let reason = "counts by cells and score are no sequence; ask for CSV or JSON";
                return Err(Error::argument(reason).into());
            }
            Grouping::CellsAnd(Measure::WinningMoves) => by_cells(Measure::WinningMoves)?.totals(),
            Grouping::CellsAnd(measure) => by_cells(measure)?.triangle(),
        };
        Ok((first as i64..).zip(terms).collect())
    }
}
