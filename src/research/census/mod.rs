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
//! let census = Census::new(&solver, "cells:3".parse()?, "cells", &Query::default())?;
//! let three_cells = &census.records(&monitor)?[2];
//! assert_eq!((three_cells.positions, three_cells.p_positions), (3, Some(1)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod counts;

use chomptb_reader::{BoxSize, Domain, Kind, Rules};
use counts::{BoxCounts, by_fields};
use serde::Serialize;

use super::periods::ThreeRows;
use super::query::{Counts, Field, Key, Query, Selection};
use super::{boxes_inside, refuse};
use crate::Monitor;
use crate::answer::Solver;
use crate::answer::records::{Record, fields, record};
use crate::error::Result;

/// A record of a census.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// What the positions share: `rows` and `cols` of a box, or the values of fields.
    #[serde(flatten)]
    pub key: Record,
    /// The same, as numbers.
    #[serde(skip)]
    pub(super) numbers: Key,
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

impl Count {
    fn of_box(size: BoxSize, positions: u64, p_positions: u64) -> Self {
        Self {
            key: record([("rows", size.rows().into()), ("cols", size.cols().into())]),
            numbers: [size.rows().into(), size.cols().into()],
            positions,
            p_positions: Some(p_positions),
            density: Some(p_positions as f64 / positions.max(1) as f64),
            complete: None,
        }
    }
}

enum Grouping {
    Boxes(BoxSize),
    /// Each number of cells, with its P-positions.
    Cells,
    /// One field or two. The cells go first.
    Fields(Vec<Field>),
}

/// A count to take.
pub struct Census<'a> {
    solver: &'a Solver,
    region: Domain,
    query: Query,
    grouping: Grouping,
}

impl<'a> Census<'a> {
    /// `by` is `box`, or one [`Field`] or two, as in `cells,grundy`. If it is empty, a box is counted
    /// by box, `cells:N` by cells, and either by score under weighted rules.
    ///
    /// # Errors
    /// `BadArgument` for any other `by`.
    pub fn new(solver: &'a Solver, region: Domain, by: &str, query: &Query) -> Result<Self> {
        let main_kind = solver.tables().rules().kinds()[0];
        let has_outcomes = main_kind == Kind::Outcome;
        let is_by_box = by.trim().eq_ignore_ascii_case("box");
        let names = by.split(',').filter(|_| !is_by_box && !by.is_empty());
        let mut by: Vec<Field> = names.map(str::parse).collect::<Result<_, _>>()?;
        by.sort_by_key(|&field| field != Field::Cells);
        let grouping = match (&by[..], region.box_size()) {
            ([], None) if is_by_box => {
                return refuse(format!("{region} is no box; count it by cells"));
            }
            ([], _) if !has_outcomes && !is_by_box => {
                Grouping::Fields(vec![Field::Value(main_kind)])
            }
            ([], Some(size)) => Grouping::Boxes(size),
            ([] | [Field::Cells], _) if has_outcomes => Grouping::Cells,
            ([_], _) => Grouping::Fields(by),
            ([first, second], _) if first != second => Grouping::Fields(by),
            _ => return refuse("count by box, or by one field or two different ones"),
        };
        Ok(Self { solver, region, query: query.clone(), grouping })
    }

    /// The names of the records' fields.
    pub fn columns(&self) -> Vec<String> {
        let any = match &self.grouping {
            Grouping::Boxes(size) => Count::of_box(*size, 0, 0),
            Grouping::Cells => self.cells_record(&Counts::new(), 0),
            Grouping::Fields(by) => self.fields_record(by, [0; 2], 0),
        };
        fields(&any).into_iter().map(|(name, _)| name).collect()
    }

    /// A sentence on how the region cuts the counts short, if it does.
    pub fn caveat(&self) -> Option<String> {
        let region = &self.region;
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
    /// As [`Solver::cover`], those of a damaged table, and `BadArgument` for a field or row
    /// that the region lacks.
    pub fn records(&self, monitor: &Monitor) -> Result<Vec<Count>> {
        let count = |by: &[Field]| by_fields(&self.select(by, monitor)?, by, monitor);
        Ok(match &self.grouping {
            Grouping::Boxes(size) => self.box_records(*size, monitor)?,
            Grouping::Cells => {
                let counts = count(&[Field::Cells, Field::OUTCOME])?;
                let layers = self.query.layers(self.region.cells());
                layers.map(|cells| self.cells_record(&counts, cells)).collect()
            }
            Grouping::Fields(by) => {
                let counts = count(by)?.into_iter();
                counts.map(|(key, count)| self.fields_record(by, key, count)).collect()
            }
        })
    }

    fn select(&self, by: &[Field], monitor: &Monitor) -> Result<Selection> {
        Selection::new(self.solver, self.region.clone(), &self.query, by, monitor)
    }

    fn box_records(&self, size: BoxSize, monitor: &Monitor) -> Result<Vec<Count>> {
        let rules = self.solver.tables().rules();
        let keeps_all = self.query == Query::default();
        let mut kept = None;
        let lost = match ThreeRows::instead_of_solving(self.solver, size).filter(|_| keeps_all) {
            Some(three_rows) => BoxCounts::search(&three_rows, size, monitor)?,
            None => {
                let selection = self.select(&[Field::OUTCOME], monitor)?;
                let walk = |selection: &Selection| BoxCounts::walk(selection, size, monitor);
                kept = (!keeps_all).then(|| walk(&selection)).transpose()?;
                match kept.as_ref().filter(|_| self.query.keeps_only_p(rules)) {
                    Some(kept) => kept.clone(),
                    None => walk(&selection.with_outcome(0))?,
                }
            }
        };
        let record = |size: BoxSize| {
            let positions = match &kept {
                Some(kept) => kept.get(size),
                None => Domain::Box(size).positions(rules)?,
            };
            Ok(Count::of_box(size, positions, lost.get(size)))
        };
        boxes_inside(size).map(record).collect()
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
    /// As [`Census::records`], and `BadArgument` by any other two fields.
    pub fn terms(&self, monitor: &Monitor) -> Result<Vec<(i64, u64)>> {
        let counts = || -> Result<Counts> {
            let term = |count: Count| match count.p_positions {
                Some(p_positions) if !self.query.names_play() => (count.numbers, p_positions),
                _ => (count.numbers, count.positions),
            };
            let records = self.records(monitor)?.into_iter();
            Ok(records.filter(|count| count.complete != Some(false)).map(term).collect())
        };
        let by_first_key = || counts().map(|all| all.into_iter().map(|(key, term)| (key[0], term)));
        let layers = self.query.layers(self.region.complete_cells());
        Ok(match &self.grouping {
            Grouping::Boxes(size) => {
                let tallest = counts()?.split_off(&[size.rows().into(), 0]).into_values();
                (0..).zip([0].into_iter().chain(tallest)).collect()
            }
            Grouping::Cells => self.term_of_no_cells().into_iter().chain(by_first_key()?).collect(),
            Grouping::Fields(by) => match by[..] {
                [_] => by_first_key()?.collect(),
                [Field::Cells, Field::WinningMoves] => {
                    let counts = counts()?;
                    let total = |cells: i64| {
                        let layer = counts.range([cells, 0]..[cells + 1, 0]);
                        layer.map(|(key, count)| key[1] as u64 * count).sum()
                    };
                    layers.map(|cells| (cells, total(cells))).collect()
                }
                [Field::Cells, Field::Value(Kind::Grundy | Kind::Length)] => {
                    // Row `n` of the triangle has the values below `n`.
                    let counts = &counts()?;
                    let before = layers.start() * (layers.start() - 1) / 2;
                    let row = |cells| (0..cells).map(move |value| count_of(counts, cells, value));
                    (before + 1..).zip(layers.flat_map(row)).collect()
                }
                _ => {
                    let by = format!("{} and {}", by[0], by[1]);
                    return refuse(format!("counts by {by} are no sequence; ask for CSV or JSON"));
                }
            },
        })
    }

    /// The OEIS counts outcomes from 0 cells. The other player has then eaten the poison, and lost.
    fn term_of_no_cells(&self) -> Option<(i64, u64)> {
        let counts_n = self.query.ranges.get(&Field::OUTCOME).is_some_and(|kept| kept.contains(&1));
        let has_poison = !matches!(self.solver.tables().rules(), Rules::Skew(_));
        self.query.has_only(&[Field::OUTCOME]).then_some((0, u64::from(counts_n && has_poison)))
    }

    fn cells_record(&self, counts: &Counts, cells: i64) -> Count {
        let p_positions = count_of(counts, cells, 0);
        let positions = p_positions + count_of(counts, cells, 1);
        let record = self.fields_record(&[Field::Cells], [cells, 0], positions);
        Count { p_positions: Some(p_positions), ..record }
    }

    fn fields_record(&self, by: &[Field], numbers: Key, positions: u64) -> Count {
        let named = |(field, number): (&Field, i64)| (field.to_string(), field.cell(number));
        let key = by.iter().zip(numbers).map(named).collect();
        let is_complete = || numbers[0] as u64 <= self.region.complete_cells();
        let complete = (by[0] == Field::Cells).then(is_complete);
        Count { key, numbers, positions, complete, ..Count::default() }
    }
}

fn count_of(counts: &Counts, cells: i64, value: i64) -> u64 {
    counts.get(&[cells, value]).copied().unwrap_or(0)
}
