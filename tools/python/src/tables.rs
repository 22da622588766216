//! Lookups. Records cross as JSON text, so that they are the command line's own.

use std::path::{Path, PathBuf};

use chomptb::answer::Solver;
use chomptb::internal::{MoveRecord, PositionRecord, RecordOptions, SumRecord};
use chomptb::reader::raw::{Cursor, Limits, View, Want};
use chomptb::reader::sum::Part;
use chomptb::reader::{
    self, BoxSize, Catalog, Error, Grundy, Kind, Length, Outcome, Position, Rules, Score, Table,
    Tablebase,
};
use chomptb::research::info::Info;
use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::batch::{Arrays, Positions, check_inside};
use crate::{Result, json, solve};

#[pyclass(frozen, module = "chomptb._chomptb")]
pub(crate) struct Tables {
    pub solver: Solver,
    /// The directory and the rules, as the caller gave them.
    pub dir: Option<PathBuf>,
    pub rules: String,
}

fn open(dir: Option<&Path>, rules: &str, by_name: bool, mmap: bool) -> Result<Tablebase> {
    let catalog = Catalog::from_dirs_with(dir.as_slice(), |file| match mmap {
        // SAFETY: the class's docstring passes on the promise about the files.
        true => unsafe { Table::open(file) },
        false => Table::from_file(file),
    })?;
    let is_named = |tables: &Tablebase| by_name && tables.rules().to_string() == rules;
    match catalog.games().into_iter().find(is_named) {
        Some(tables) => Ok(tables),
        None => Ok(catalog.tablebase(Rules::load(rules)?)),
    }
}

impl Tables {
    pub fn stored(&self) -> &Tablebase {
        self.solver.tables()
    }

    /// Reads from tables that have these kinds of value for a position.
    fn read<T: Send>(
        &self,
        py: Python<'_>,
        position: &Position,
        kinds: &[Kind],
        read: impl FnOnce(&Tablebase) -> reader::Result<T> + Send,
    ) -> Result<T> {
        let work = |solver: &Solver| Ok(read(&*solver.cover(position, kinds)?)?);
        self.answer(py, self.solver.is_stored(position, kinds), work)
    }

    fn array<'py, V: reader::Value, T: Element>(
        &self,
        py: Python<'py>,
        batch: Positions,
        convert: fn(V) -> T,
    ) -> Result<Bound<'py, PyAny>> {
        Ok(self
            .answer(py, false, |solver| batch.values(solver, convert))?
            .into_pyarray(py)
            .into_any())
    }
}

#[pymethods]
impl Tables {
    /// If `by_name`, the rules are named as `rules` gives them, and no file of weights is read.
    #[new]
    fn new(
        dir: Option<PathBuf>,
        rules: String,
        by_name: bool,
        mmap: bool,
        solve: Option<solve::Limits>,
    ) -> Result<Self> {
        let tables = open(dir.as_deref(), &rules, by_name, mmap)?;
        let solver = match solve {
            Some(limits) => Solver::new(tables, solve::options(limits)),
            None => Solver::without_solving(tables),
        };
        Ok(Self { solver, dir, rules })
    }

    fn rules(&self) -> String {
        self.stored().rules().to_string()
    }

    /// For each file that was passed over, why, and whether it is damaged.
    fn passed_over(&self) -> Vec<(String, bool)> {
        let told =
            |error: &reader::Error| (error.to_string(), error.kind() == reader::ErrorKind::Damaged);
        self.stored().passed_over().iter().map(told).collect()
    }

    /// Whether any table is not built in.
    fn has_files(&self) -> bool {
        self.stored().added_tables().next().is_some()
    }

    fn info(&self, py: Python<'_>, sha256: bool) -> Result<String> {
        let record = |table| if sha256 { Info::with_sha256(table) } else { Ok(Info::new(table)) };
        let records = || self.stored().tables().map(record).collect::<reader::Result<Vec<_>>>();
        Ok(json(py.detach(records)?))
    }

    fn probe(
        &self,
        py: Python<'_>,
        position: &str,
        moves: bool,
        line: bool,
        kinds: Vec<String>,
    ) -> Result<String> {
        let kinds = kinds.iter().map(|kind| kind.parse()).collect::<reader::Result<Vec<Kind>>>()?;
        let position: Position = position.parse()?;
        let options = RecordOptions { moves, line, ..RecordOptions::default() };
        let record = |tables: &Tablebase| PositionRecord::new(tables, position.clone(), &options);
        Ok(json(self.read(py, &position, &kinds, record)?))
    }

    /// One value; an outcome is 0 for P and 1 for N.
    fn value(&self, py: Python<'_>, kind: &str, position: &str) -> Result<i64> {
        let (position, kind) = (position.parse()?, kind.parse()?);
        let value = |tables: &Tablebase| {
            Ok(match kind {
                Kind::Outcome => (!tables.outcome(&position)?.is_p()).into(),
                Kind::Grundy => tables.grundy(&position)?.0.into(),
                Kind::Length => tables.length(&position)?.0.into(),
                _ => tables.score(&position)?.0,
            })
        };
        // A lookup is over sooner than the GIL could be passed on.
        value(self.stored()).or_else(|_| self.read(py, &position, &[kind], value))
    }

    fn best_move(&self, py: Python<'_>, position: &str) -> Result<String> {
        let position = position.parse()?;
        let best = self.read(py, &position, &[], |tables| tables.best_move(&position))?;
        Ok(json(
            best.map(|(action, leaves)| MoveRecord::new(self.stored().rules(), action, leaves)),
        ))
    }

    fn sum(&self, py: Python<'_>, parts: Vec<String>, convention: &str) -> Result<String> {
        let parts = parts.iter().map(|part| part.parse()).collect::<reader::Result<Vec<Part>>>()?;
        let convention = convention.parse()?;
        self.answer(py, false, |solver| Ok(json(SumRecord::new(&solver.sum(&parts, convention)?))))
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
        self.answer(py, false, |solver| {
            batch.for_each(|index, position| {
                check_inside(size, &position)?;
                let mask = &mut masks[index * size.cells() as usize..];
                let tables = solver.cover(&position, &solver.tables().rules().kinds()[..1])?;
                for bite in tables.winning_bites(&position)? {
                    mask[((bite.row - 1) * size.cols() + bite.col - 1) as usize] = true;
                }
                Ok::<_, chomptb::Error>(())
            })
        })
    }

    fn p_positions(&self, size: &str) -> Result<PPositions> {
        let view = View::upright(self.stored(), size.parse::<BoxSize>()?, Kind::Outcome);
        let view = view.map_err(|error| self.advised(error, false))?;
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
