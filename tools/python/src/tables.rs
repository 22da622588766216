//! Lookups. Records cross as JSON text, so that they are the command line's own.

use std::path::PathBuf;

use chomptb::internal::{action_record, has_other_moves, probe, sum};
use chomptb::reader::raw::{Cursor, Limits, View, Want};
use chomptb::reader::sum::{Part, solve};
use chomptb::reader::{
    self, BoxSize, Error, Grundy, Kind, Length, Outcome, Position, Rules, Score, Tablebase,
};
use chomptb::research::info::Info;
use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;
use serde_json::Value;

use crate::Result;
use crate::batch::{Arrays, Positions, check_inside};

#[pyclass(frozen, module = "chomptb._chomptb")]
pub(crate) struct Tables(pub Tablebase);

impl Tables {
    fn array<'py, V: reader::Value, T: Element>(
        &self,
        py: Python<'py>,
        batch: Positions,
        convert: fn(V) -> T,
    ) -> Result<Bound<'py, PyAny>> {
        Ok(py.detach(|| batch.values(&self.0, convert))?.into_pyarray(py).into_any())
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

    fn info(&self, py: Python<'_>, sha256: bool) -> String {
        let record = if sha256 { Info::with_sha256 } else { Info::new };
        py.detach(|| crate::json(self.0.tables().map(record).collect::<Vec<_>>()))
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
        let batch = arrays.positions()?;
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
        let (batch, size) = (arrays.positions()?, size.parse::<BoxSize>()?);
        let masks = masks.as_slice_mut().map_err(PyErr::from)?;
        let fill = |index: usize, position: Position| {
            check_inside(size, &position)?;
            let mask = &mut masks[index * size.cells() as usize..];
            for bite in self.0.winning_bites(&position)? {
                mask[((bite.row - 1) * size.cols() + bite.col - 1) as usize] = true;
            }
            Ok(())
        };
        py.detach(|| batch.for_each(fill))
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
