//! An open tablebase: its lookups, and how any work on it is run.

use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use chomptb::Monitor;
use chomptb::answer::{SolveOptions, Solver};
use chomptb::internal::{Adviser, MoveRecord, PositionRecord, RecordOptions, SumRecord};
use chomptb::reader::sum::Part;
use chomptb::reader::walk::{Cursor, Limits, View, Want};
use chomptb::reader::{self, BoxSize, Catalog, Kind, Position, Rules, Table, Tablebase};
use chomptb::research::info::Info;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::batch::{Arrays, check_inside};
use crate::error::{Result, table_exception};
use crate::interrupt::interruptible;
use crate::{json, parse_all};

/// The arguments of Python's `Tablebase`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    dirs: Vec<PathBuf>,
    rules: String,
    mmap: bool,
    solve: bool,
    threads: Option<usize>,
    memory: Option<u64>,
}

#[pyclass(frozen, module = "chomptb._chomptb")]
pub(crate) struct Tables {
    solver: Solver,
    settings: Settings,
    /// The calls that are under way without the GIL.
    calls: AtomicUsize,
}

impl Settings {
    fn solve_options(&self) -> SolveOptions {
        let mut options = SolveOptions::for_this_machine();
        options.threads = self.threads;
        options.memory = self.memory.unwrap_or(options.memory);
        options
    }
}

impl Tables {
    pub fn stored(&self) -> &Tablebase {
        self.solver.tables()
    }

    /// The threads and the memory that a call may use, whether or not the tablebase solves.
    pub fn resources(&self) -> SolveOptions {
        self.settings.solve_options()
    }

    /// Does work without the GIL, on a thread of its own so that Ctrl-C stops it.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Solver, &Monitor) -> Result<T> + Send,
    ) -> Result<T> {
        self.call(|| {
            interruptible(py, |stop| {
                let monitor = Monitor::new(Some(&stop), &|_, _| ());
                let Some(mut options) = self.solver.options().cloned() else {
                    return work(&self.solver, &monitor);
                };
                options.stop = Some(stop.clone());
                work(&self.solver.beside(self.stored().clone(), options), &monitor)
            })
        })
    }

    /// [`Tables::run`], unless the work `is_brief`, and so would be over before a thread started.
    fn run_unless_brief<T: Send>(
        &self,
        py: Python<'_>,
        is_brief: bool,
        work: impl FnOnce(&Solver, &Monitor) -> Result<T> + Send,
    ) -> Result<T> {
        if !is_brief {
            return self.run(py, work);
        }
        self.call(|| py.detach(|| work(&self.solver, &Monitor::default())))
    }

    /// Counts a call while it lasts, and adds what to do if it fails for lack of a table.
    fn call<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        self.calls.fetch_add(1, SeqCst);
        let result = call();
        self.calls.fetch_sub(1, SeqCst);
        result.map_err(|failure| failure.with_advice(|error| self.explain(error)))
    }

    fn explain(&self, error: &reader::Error) -> String {
        let Settings { dirs, rules, solve, .. } = &self.settings;
        let default_dirs = ["tables".into()];
        let solving = || ("open the tablebase with `solve=True`".into(), self.resources());
        let adviser = Adviser {
            dirs: if dirs.is_empty() { &default_dirs } else { dirs },
            names_dir: true,
            rules: Some(&rules[..]).filter(|&rules| rules != "standard"),
            solve: (!solve).then(solving),
            is_openings: false,
            own_cost: None,
            afterwards: " and then open that directory",
            read_subfolder: |subfolder| format!("open {}", subfolder.display()),
        };
        adviser.explain(error)
    }

    /// Reads from tables that have these kinds of value for a position.
    fn read<T: Send>(
        &self,
        py: Python<'_>,
        position: &Position,
        kinds: &[Kind],
        read: impl FnOnce(&Tablebase) -> reader::Result<T> + Send,
    ) -> Result<T> {
        let is_stored = self.solver.is_stored(position, kinds);
        self.run_unless_brief(py, is_stored, |solver, _| {
            Ok(read(&*solver.cover(position, kinds)?)?)
        })
    }

    /// Whether a batch of so many lookups is sure to be over at once.
    fn is_brief(&self, lookups: u64) -> bool {
        lookups <= 1 << 12 && !self.settings.solve
    }
}

#[pymethods]
impl Tables {
    /// If a table's game has the `known_name`, its rules are taken, and no file of weights is read.
    #[new]
    fn new(settings: Settings, known_name: Option<&str>) -> Result<Self> {
        let catalog = Catalog::from_dirs_with(&settings.dirs, |file| match settings.mmap {
            // SAFETY: the class's docstring passes on the promise about the files.
            true => unsafe { Table::open(file) },
            false => Table::from_file(file),
        })?;
        let is_known = |tables: &Tablebase| known_name == Some(&tables.rules().to_string());
        let tables = match catalog.games().into_iter().find(is_known) {
            Some(tables) => tables,
            None => catalog.tablebase(Rules::load(&settings.rules)?),
        };
        let solver = match settings.solve {
            true => Solver::new(tables, settings.solve_options()),
            false => Solver::without_solving(tables),
        };
        Ok(Self { solver, settings, calls: AtomicUsize::new(0) })
    }

    fn rules(&self) -> String {
        self.stored().rules().to_string()
    }

    /// Whether some thread is in a call, and so may hold a lock.
    fn is_in_use(&self) -> bool {
        self.calls.load(SeqCst) > 0
    }

    /// The exception of each file that was passed over.
    fn passed_over(&self) -> Vec<PyErr> {
        let errors = self.stored().passed_over().iter();
        errors.map(|error| table_exception(error, error.to_string())).collect()
    }

    /// Whether any table is not built in.
    fn has_files(&self) -> bool {
        self.stored().added_tables().next().is_some()
    }

    fn info(&self, py: Python<'_>, sha256: bool) -> Result<String> {
        self.run_unless_brief(py, !sha256, |_, monitor| {
            let record = |table| match sha256 {
                true => Ok(Info::with_sha256(table, monitor)?),
                false => Ok(Info::new(table)),
            };
            Ok(json(self.stored().tables().map(record).collect::<Result<Vec<_>>>()?))
        })
    }

    fn probe(
        &self,
        py: Python<'_>,
        position: &str,
        kinds: Vec<String>,
        bites: bool,
        moves: bool,
        line: bool,
    ) -> Result<String> {
        let position: Position = position.parse()?;
        let options = RecordOptions { no_bites: !bites, moves, line, ..RecordOptions::default() };
        let record = |tables: &Tablebase| PositionRecord::new(tables, position.clone(), &options);
        Ok(json(self.read(py, &position, &parse_all(&kinds)?, record)?))
    }

    /// One value; an outcome is 0 for P and 1 for N.
    fn value(&self, py: Python<'_>, kind: &str, position: &str) -> Result<i64> {
        let position = position.parse()?;
        let kind = kind.parse()?;
        let value = |tables: &Tablebase| tables.number(kind, &position);
        // A lookup is over sooner than the GIL could be passed on.
        value(self.stored()).or_else(|_| self.read(py, &position, &[kind], value))
    }

    fn best_move(&self, py: Python<'_>, position: &str) -> Result<String> {
        let position = position.parse()?;
        let rules = self.stored().rules();
        let best = self.read(py, &position, &[], |tables| tables.best_move(&position))?;
        Ok(json(best.map(|(action, leaves)| MoveRecord::new(rules, action, leaves))))
    }

    fn sum(&self, py: Python<'_>, parts: Vec<String>, convention: &str) -> Result<String> {
        let parts: Vec<Part> = parse_all(&parts)?;
        let convention = convention.parse()?;
        self.run_unless_brief(py, self.is_brief(1), |solver, _| {
            Ok(json(SumRecord::new(&solver.sum(&parts, convention)?)))
        })
    }

    /// [`Tables::value`] for a batch.
    fn values<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        arrays: Arrays<'py>,
    ) -> Result<Bound<'py, PyArray1<i64>>> {
        let batch = arrays.batch()?;
        let kind = kind.parse()?;
        let work = |solver: &Solver, monitor: &Monitor| batch.values(solver, kind, monitor);
        Ok(self.run_unless_brief(py, self.is_brief(batch.len() as u64), work)?.into_pyarray(py))
    }

    /// Sets the winning bites in masks that NumPy has allocated, one of the box's size a position.
    fn fill_masks(
        &self,
        py: Python<'_>,
        arrays: Arrays<'_>,
        size: &str,
        mut masks: numpy::PyReadwriteArray1<'_, bool>,
    ) -> Result<()> {
        let batch = arrays.batch()?;
        let size: BoxSize = size.parse()?;
        let masks = masks.as_slice_mut().map_err(PyErr::from)?;
        let main_kind = self.stored().rules().kinds()[0];
        self.run_unless_brief(py, self.is_brief(masks.len() as u64), |solver, monitor| {
            batch.for_each(0..batch.len(), monitor, &mut |index, position| {
                check_inside(size, &position)?;
                let mask = &mut masks[index * size.cells() as usize..];
                for bite in solver.cover(&position, &[main_kind])?.winning_bites(&position)? {
                    mask[((bite.row - 1) * size.cols() + bite.col - 1) as usize] = true;
                }
                Ok(())
            })
        })
    }

    fn p_positions(this: Bound<'_, Self>, size: &str) -> Result<PPositions> {
        let size: BoxSize = size.parse()?;
        let view = this.get().run(this.py(), |solver, _| {
            let tables = solver.cover(&size.rectangle(), &[Kind::Outcome])?;
            Ok(View::upright(&tables, size, Kind::Outcome)?)
        })?;
        let cursor = Cursor::new(&view, Want::P, &Limits::default());
        Ok(PPositions { tables: this.unbind(), cursor })
    }
}

/// A walk through the P-positions of a box, in rank order.
#[pyclass(module = "chomptb._chomptb")]
pub(crate) struct PPositions {
    tables: Py<Tables>,
    cursor: Cursor,
}

#[pymethods]
impl PPositions {
    /// The padded rows of up to `most` more of them.
    fn take<'py>(&mut self, py: Python<'py>, most: usize) -> Result<Bound<'py, PyArray1<u32>>> {
        let mut rows = Vec::new();
        let tables = self.tables.get();
        tables.run_unless_brief(py, tables.is_brief(most as u64), |_, monitor| {
            for _ in 0..most {
                monitor.check().map_err(chomptb::Error::from)?;
                if !self.cursor.advance()? {
                    break;
                }
                rows.extend_from_slice(self.cursor.rows());
            }
            Ok(())
        })?;
        Ok(rows.into_pyarray(py))
    }
}
