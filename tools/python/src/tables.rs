//! Lookups. Records cross as JSON text, so that they are the command line's own.

use std::path::PathBuf;

use chomptb::internal::{action_record, has_other_moves, probe, sum};
use chomptb::reader::internal::MAX_SIDE;
use chomptb::reader::raw::{Cursor, Limits, View, Want};
use chomptb::reader::sum::{Part, solve};
use chomptb::reader::{
    self, BoxSize, Error, Grundy, Kind, Length, Outcome, Position, Rank, Rules, Score, Tablebase,
};
use chomptb::research::info::Info;
use numpy::{
    Element, IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use serde_json::Value;

use crate::Result;

/// The positions that are looked up together; few enough to stay in the cache.
const CHUNK: usize = 1 << 12;

/// A batch, as the wrapper passes it: a row of lengths for each position, or a box and ranks.
#[derive(FromPyObject)]
enum Arrays<'py> {
    Rows(PyReadonlyArray2<'py, u32>),
    Ranks(String, PyReadonlyArray1<'py, u64>),
}

enum Batch<'a> {
    Rows(std::slice::ChunksExact<'a, u32>),
    Ranks(BoxSize, &'a [u64]),
}

impl Arrays<'_> {
    fn batch(&self) -> Result<Batch<'_>> {
        Ok(match self {
            Self::Rows(rows) => Batch::Rows(
                rows.as_slice().map_err(PyErr::from)?.chunks_exact(rows.shape()[1].max(1)),
            ),
            Self::Ranks(size, ranks) => {
                Batch::Ranks(size.parse()?, ranks.as_slice().map_err(PyErr::from)?)
            }
        })
    }
}

/// The position at an index of a batch.
fn position(index: usize, rows: &[u32]) -> reader::Result<Position> {
    Position::new(rows).map_err(|error| Error::argument(format!("at index {index}: {error}")))
}

/// Passes on rows that are a position's, without copying them.
fn checked((index, rows): (usize, &[u32])) -> reader::Result<&[u32]> {
    let in_order = rows.iter().zip(&rows[1..]).fold(true, |all, (a, b)| all & (a >= b));
    if !in_order || rows[0] > MAX_SIDE {
        position(index, rows)?;
    }
    Ok(rows)
}

#[pyclass(frozen, module = "chomptb._chomptb")]
pub(crate) struct Tables(Tablebase);

impl Tables {
    fn array<'py, V: reader::Value, T: Element>(
        &self,
        py: Python<'py>,
        batch: Batch,
        convert: fn(V) -> T,
    ) -> Result<Bound<'py, PyAny>> {
        let values = py.detach(|| {
            let mut rows = match batch {
                Batch::Rows(rows) => rows.enumerate(),
                Batch::Ranks(size, ranks) => {
                    let ranks: Vec<Rank> = ranks.iter().copied().map(Rank).collect();
                    return Ok(self
                        .0
                        .get_many_at(size, &ranks)?
                        .into_iter()
                        .map(convert)
                        .collect());
                }
            };
            let mut values = Vec::with_capacity(rows.len());
            while rows.len() > 0 {
                let chunk: Vec<_> =
                    rows.by_ref().take(CHUNK).map(checked).collect::<reader::Result<_>>()?;
                values.extend(self.0.get_many_rows(&chunk, |rows| rows)?.into_iter().map(convert));
            }
            Ok::<_, Error>(values)
        })?;
        Ok(values.into_pyarray(py).into_any())
    }
}

#[pymethods]
impl Tables {
    /// If `by_name`, the rules are named as `rules` gives them, and no file of weights is read.
    #[new]
    fn new(dir: Option<PathBuf>, rules: &str, by_name: bool) -> Result<Self> {
        let Some(dir) = dir else { return Ok(Self(Tablebase::builtin_for(Rules::load(rules)?))) };
        if by_name {
            // SAFETY: the class's docstring passes on the promise about the files.
            let all = unsafe { Tablebase::open_all(&dir) }?;
            if let Some(tables) = all.into_iter().find(|tables| tables.rules().to_string() == rules)
            {
                return Ok(Self(tables));
            }
        }
        // SAFETY: as above.
        Ok(Self(unsafe { Tablebase::open_rules(dir, Rules::load(rules)?) }?))
    }

    fn rules(&self) -> String {
        self.0.rules().to_string()
    }

    fn info(&self) -> String {
        serde_json::json!(self.0.tables().map(Info::new).collect::<Vec<_>>()).to_string()
    }

    fn probe(&self, py: Python<'_>, position: &str, moves: bool) -> Result<String> {
        Ok(Value::from(py.detach(|| probe(&self.0, &position.parse()?, moves))?).to_string())
    }

    /// One value; an outcome is 0 for P and 1 for N.
    fn value(&self, kind: &str, position: &str) -> Result<i64> {
        let position = position.parse()?;
        Ok(match kind.parse()? {
            Kind::Outcome => (!self.0.outcome(&position)?.is_p()).into(),
            Kind::Grundy => self.0.grundy(&position)?.0.into(),
            Kind::Length => self.0.length(&position)?.0.into(),
            _ => self.0.score(&position)?.0,
        })
    }

    fn best_move(&self, py: Python<'_>, position: &str) -> Result<String> {
        let (best, typed) =
            (py.detach(|| self.0.best_move(&position.parse()?))?, has_other_moves(self.0.rules()));
        Ok(Value::from(best.map(|(action, leaves)| action_record(action, &leaves, typed)))
            .to_string())
    }

    fn sum(&self, parts: Vec<String>, convention: &str) -> Result<String> {
        let parts = parts.iter().map(|part| part.parse()).collect::<reader::Result<Vec<Part>>>()?;
        Ok(Value::from(sum(&solve(&self.0, &parts, convention.parse()?)?)).to_string())
    }

    fn values<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        arrays: Arrays<'py>,
    ) -> Result<Bound<'py, PyAny>> {
        let batch = arrays.batch()?;
        match kind.parse()? {
            Kind::Outcome => self.array(py, batch, Outcome::is_p),
            Kind::Grundy => self.array(py, batch, |grundy: Grundy| grundy.0),
            Kind::Length => self.array(py, batch, |length: Length| length.0),
            _ => self.array(py, batch, |score: Score| score.0),
        }
    }

    /// Sets the winning bites in masks that NumPy has allocated, one of the box's size a position.
    fn fill_masks(
        &self,
        py: Python<'_>,
        arrays: Arrays<'_>,
        size: &str,
        mut masks: numpy::PyReadwriteArray1<'_, bool>,
    ) -> Result<()> {
        let (batch, size) = (arrays.batch()?, size.parse::<BoxSize>()?);
        let masks =
            masks.as_slice_mut().map_err(PyErr::from)?.chunks_exact_mut(size.cells() as usize);
        let fill = |(position, mask): (reader::Result<Position>, &mut [bool])| {
            let position = position?;
            if !size.contains(&position) {
                size.rank(&position)?;
            }
            for bite in self.0.winning_bites(&position)? {
                mask[((bite.row - 1) * size.cols() + bite.col - 1) as usize] = true;
            }
            Ok::<_, Error>(())
        };
        Ok(py.detach(|| match batch {
            Batch::Rows(rows) => rows
                .enumerate()
                .map(|(index, rows)| position(index, rows))
                .zip(masks)
                .try_for_each(fill),
            Batch::Ranks(size, ranks) => {
                ranks.iter().map(|&rank| size.unrank(Rank(rank))).zip(masks).try_for_each(fill)
            }
        })?)
    }

    fn p_positions(&self, size: &str) -> Result<PPositions> {
        let view = View::upright(&self.0, size.parse::<BoxSize>()?, Kind::Outcome)?;
        Ok(PPositions(Cursor::new(&view, Want::P, &Limits::default())))
    }
}

/// A walk through the P-positions of a box, in rank order.
#[pyclass(module = "chomptb._chomptb")]
pub(crate) struct PPositions(Cursor);

#[pymethods]
impl PPositions {
    /// The padded rows of up to `most` more of them.
    fn take<'py>(&mut self, py: Python<'py>, most: usize) -> Result<Bound<'py, PyArray1<u32>>> {
        let (mut rows, mut left) = (Vec::new(), most);
        py.detach(|| {
            while left > 0 && self.0.advance()? {
                rows.extend_from_slice(self.0.rows());
                left -= 1;
            }
            Ok::<_, Error>(())
        })?;
        Ok(rows.into_pyarray(py))
    }
}
