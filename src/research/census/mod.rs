//! Counting the positions of a box, or of `cells:N`, that a query keeps.
//!
//! ```
//! use chomptb::Monitor;
//! use chomptb::answer::Solver;
//! use chomptb::reader::Tablebase;
//! use chomptb::research::Query;
//! use chomptb::research::census::Census;
//!
//! let solver = Solver::without_solving(Tablebase::builtin());
//! let monitor = Monitor::default();
//! let by = ["cells".parse()?];
//! let census = Census::new(&solver, "cells:3".parse()?, &by, &Query::default(), &monitor)?;
//! let three_cells = &census.records(&monitor)?[2];
//! assert_eq!((three_cells.positions, three_cells.p_positions), (3, Some(1)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod tally;

use std::ops::RangeInclusive;
use std::str::FromStr;

use chomptb_reader::{BoxSize, Domain, Error, Kind, Rules};
use serde::Serialize;
pub(super) use tally::by_box;
use tally::{BoxCount, Counts, box_of, by_fields};

use super::periods::ThreeRows;
use super::query::{Field, Query, Selection};
use crate::answer::Solver;
use crate::answer::records::{Record, fields};
use crate::error::Result;
use chomptb_engine::Monitor;

/// Something to count by. It parses from `box`, or as a [`Field`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum By {
    /// Each box inside the region, which is a box itself.
    Box,
    /// A number that each position has.
    Field(Field),
}

impl FromStr for By {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().eq_ignore_ascii_case("box") {
            true => Ok(Self::Box),
            false => text.parse().map(Self::Field),
        }
    }
}

/// A record of a census.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// What the positions share: `rows` and `cols` of a box, or the values of fields.
    #[serde(flatten)]
    pub key: Record,
    /// How many positions the query keeps.
    pub positions: u64,
    /// How many of those are P, by box or by cells alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_positions: Option<u64>,
    /// The share of them that are P, by box.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub density: Option<f64>,
    /// By cells: whether the region has every diagram with so many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complete: Option<bool>,
}

enum Grouping {
    Boxes(BoxSize),
    /// Each number of cells, with its P-positions.
    Cells,
    /// One field or two. The cells go first.
    Fields(Vec<Field>),
}

/// A count to take.
pub struct Census {
    selection: Selection,
    grouping: Grouping,
    /// Whether the query names a field that depends on play, so that a sequence counts what it
    /// keeps, and not the P-positions.
    names_play: bool,
    /// The counts of a box of three rows, if they were found with no table.
    searched: Option<Vec<BoxCount>>,
}

impl Census {
    /// `by` is the box, or one field or two. If it is empty, a box is counted by box, `cells:N` by
    /// cells, and either by score under weighted rules.
    ///
    /// # Errors
    /// As [`Solver::cover`], and [`Error::BadArgument`] for any other `by`, or for a field or row
    /// that the region lacks.
    pub fn new(
        solver: &Solver,
        region: Domain,
        by: &[By],
        query: &Query,
        monitor: &Monitor,
    ) -> Result<Self> {
        let main_kind = solver.tables().rules().kinds()[0];
        let has_outcomes = main_kind == Kind::Outcome;
        let grouping = match (by, box_of(&region)) {
            ([], _) if !has_outcomes => Grouping::Fields(vec![Field::Value(main_kind)]),
            ([] | [By::Box], Some(size)) => Grouping::Boxes(size),
            ([] | [By::Field(Field::Cells)], _) if has_outcomes => Grouping::Cells,
            ([By::Box], None) => {
                return Err(
                    Error::argument(format!("{region} is no box; count it by cells")).into()
                );
            }
            (&[By::Field(field)], _) => Grouping::Fields(vec![field]),
            (&[By::Field(first), By::Field(second)], _) if first != second => {
                Grouping::Fields(if second == Field::Cells {
                    vec![second, first]
                } else {
                    vec![first, second]
                })
            }
            _ => {
                let reason =
                    "count by box, by one field, or by two different ones such as cells,grundy";
                return Err(Error::argument(reason).into());
            }
        };
        let counted: &[Field] = match &grouping {
            Grouping::Boxes(_) | Grouping::Cells => &[Field::OUTCOME],
            Grouping::Fields(fields) => fields,
        };
        let searched = match grouping {
            Grouping::Boxes(size) if *query == Query::default() => search(solver, size, monitor)?,
            _ => None,
        };
        // After a search nothing is left to solve, so only the poison is selected.
        let region = if searched.is_some() { BoxSize::new(1, 1)?.into() } else { region };
        let selection = Selection::new(solver, region, query, counted, monitor)?;
        Ok(Self { selection, grouping, names_play: query.names_play(), searched })
    }

    fn boxes(&self, size: BoxSize, monitor: &Monitor) -> Result<Vec<BoxCount>> {
        self.searched.clone().map_or_else(|| by_box(&self.selection, size, monitor), Ok)
    }

    /// The names of the records' fields.
    pub fn columns(&self) -> Vec<String> {
        let any = match &self.grouping {
            Grouping::Boxes(size) => {
                box_record(&BoxCount { size: *size, positions: 0, p_positions: 0 })
            }
            Grouping::Cells => self.cells_record(&Counts::new(), 0),
            Grouping::Fields(by) => self.fields_record(by, [0; 3], 0),
        };
        fields(&any).into_iter().map(|(name, _)| name).collect()
    }

    /// A sentence on how the region cuts the counts short, if it does.
    pub fn caveat(&self) -> Option<String> {
        let region = &self.selection.region;
        let complete = region.complete_cells();
        match &self.grouping {
            Grouping::Boxes(_) => None,
            Grouping::Fields(by) if by[0] != Field::Cells => {
                Some(format!("every count is of {region} alone; larger boxes may add to it"))
            }
            _ if complete >= region.cells() => None,
            _ => Some(format!(
                "only counts up to {complete} cells are complete; {region} cuts the rest short"
            )),
        }
    }

    /// Counts, on all threads.
    ///
    /// # Errors
    /// Those of a damaged table, and [`Interrupted`](crate::Error::Interrupted).
    pub fn records(&self, monitor: &Monitor) -> Result<Vec<Count>> {
        Ok(match &self.grouping {
            Grouping::Boxes(size) => self.boxes(*size, monitor)?.iter().map(box_record).collect(),
            Grouping::Cells => {
                let counts = by_fields(&self.selection, &[Field::Cells, Field::OUTCOME], monitor)?;
                let layers = self.layers(self.selection.region.cells());
                layers.map(|cells| self.cells_record(&counts, cells)).collect()
            }
            Grouping::Fields(by) => {
                let counts = by_fields(&self.selection, by, monitor)?.into_iter();
                counts.map(|(key, count)| self.fields_record(by, key, count)).collect()
            }
        })
    }

    /// The census as one sequence, each term after its index, as a b-file has it. By cells, it has
    /// only the counts that are complete.
    ///
    /// | By | Terms |
    /// |---|---|
    /// | Box | The boxes with all the rows, by columns from 0 |
    /// | One field | The positions with each value |
    /// | Cells, and Grundy value or length | The triangle of counts, by rows |
    /// | Cells and winning moves | The total of winning moves |
    ///
    /// By box or by cells, it counts P-positions unless the query names a value or winning moves.
    ///
    /// # Errors
    /// As [`Census::records`], and [`Error::BadArgument`] by any other two fields.
    pub fn terms(&self, monitor: &Monitor) -> Result<Vec<(i64, u64)>> {
        let selection = &self.selection;
        let layers = self.layers(selection.region.complete_cells());
        let term = |positions: u64, p_positions: u64| {
            if self.names_play { positions } else { p_positions }
        };
        let by = match &self.grouping {
            Grouping::Boxes(size) => {
                let boxes = self.boxes(*size, monitor)?;
                let tallest = boxes.iter().filter(|count| count.size.rows() == size.rows());
                let terms = tallest.map(|count| term(count.positions, count.p_positions));
                return Ok((0..).zip([0].into_iter().chain(terms)).collect());
            }
            Grouping::Cells => {
                let counts = by_fields(selection, &[Field::Cells, Field::OUTCOME], monitor)?;
                let terms = layers.map(|cells| {
                    let p_positions = count_of(&counts, cells, 0);
                    (cells, term(p_positions + count_of(&counts, cells, 1), p_positions))
                });
                return Ok(self.term_of_no_cells().into_iter().chain(terms).collect());
            }
            Grouping::Fields(by) => &by[..],
        };
        let count = || by_fields(selection, by, monitor);
        Ok(match by {
            [field] => {
                let terms = count()?.into_iter().map(|(key, count)| (key[0], count));
                terms
                    .filter(|&(value, _)| *field != Field::Cells || value <= *layers.end())
                    .collect()
            }
            [Field::Cells, Field::WinningMoves] => {
                let counts = count()?;
                let total = |cells: i64| {
                    let layer = counts.range([cells, 0, 0]..[cells + 1, 0, 0]);
                    layer.map(|(key, count)| key[1] as u64 * count).sum()
                };
                layers.map(|cells| (cells, total(cells))).collect()
            }
            [Field::Cells, Field::Value(Kind::Grundy | Kind::Length)] => {
                // Row `n` of the triangle has the values below `n`.
                let counts = &count()?;
                let before = layers.start() * (layers.start() - 1) / 2;
                let row = |cells| (0..cells).map(move |value| count_of(counts, cells, value));
                (before + 1..).zip(layers.flat_map(row)).collect()
            }
            _ => {
                let reason = format!(
                    "counts by {} and {} are no sequence; ask for CSV or JSON",
                    by[0], by[1]
                );
                return Err(Error::argument(reason).into());
            }
        })
    }

    /// The OEIS counts outcomes from 0 cells. The other player has then eaten the poison, and lost.
    fn term_of_no_cells(&self) -> Option<(i64, u64)> {
        let selection = &self.selection;
        let counts_n =
            selection.query.ranges.get(&Field::OUTCOME).is_some_and(|kept| kept.contains(&1));
        let has_poison = !matches!(selection.tables.rules(), Rules::Skew(_));
        selection.has_only(&[Field::OUTCOME]).then_some((0, u64::from(counts_n && has_poison)))
    }

    /// The numbers of cells that the query allows, from 1 up to `most`.
    fn layers(&self, most: u64) -> RangeInclusive<i64> {
        let allowed = self.selection.query.cells();
        (*allowed.start()).clamp(1, most + 1) as i64..=most.min(*allowed.end()) as i64
    }

    fn cells_record(&self, counts: &Counts, cells: i64) -> Count {
        let p_positions = count_of(counts, cells, 0);
        let positions = p_positions + count_of(counts, cells, 1);
        let record = self.fields_record(&[Field::Cells], [cells, 0, 0], positions);
        Count { p_positions: Some(p_positions), ..record }
    }

    fn fields_record(&self, by: &[Field], key: [i64; 3], positions: u64) -> Count {
        let is_complete = || key[0] as u64 <= self.selection.region.complete_cells();
        Count {
            key: by
                .iter()
                .zip(key)
                .map(|(field, value)| (field.to_string(), field.cell(value)))
                .collect(),
            positions,
            complete: (by[0] == Field::Cells).then(is_complete),
            ..Count::default()
        }
    }
}

/// The counts of every box inside `size`, if it has three rows and the solver would have to solve it.
fn search(solver: &Solver, size: BoxSize, monitor: &Monitor) -> Result<Option<Vec<BoxCount>>> {
    let Some(three_rows) = ThreeRows::instead_of_solving(solver, size) else { return Ok(None) };
    // One row is P only as the poison, and two when the first is one longer than the second.
    let cols = size.cols();
    let by_rows =
        [vec![1; cols as usize], (1..=cols.into()).collect(), three_rows.p_positions(monitor)?];
    let mut boxes = Vec::new();
    for (rows, counts) in (1..).zip(by_rows) {
        for (cols, p_positions) in (1..).zip(counts) {
            let size = BoxSize::new(rows, cols)?;
            boxes.push(BoxCount { size, positions: size.count() - 1, p_positions });
        }
    }
    Ok(Some(boxes))
}

fn box_record(count: &BoxCount) -> Count {
    let sides = [("rows", count.size.rows()), ("cols", count.size.cols())];
    Count {
        key: sides.into_iter().map(|(name, side)| (name.into(), side.into())).collect(),
        positions: count.positions,
        p_positions: Some(count.p_positions),
        density: Some(count.density()),
        complete: None,
    }
}

fn count_of(counts: &Counts, cells: i64, value: i64) -> u64 {
    counts.get(&[cells, value, 0]).copied().unwrap_or(0)
}
