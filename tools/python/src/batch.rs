//! Arrays of positions. The wrapper passes copies, so no other thread can change one while the GIL
//! is released.

use std::ops::Range;

use chomptb::answer::Solver;
use chomptb::reader::raw::Ranker;
use chomptb::reader::{self, BoxSize, Kind, MAX_SIDE, Position, Rank, Tablebase};
use chomptb::{Error, Monitor};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::interrupt::interruptible;

/// The positions that are looked up together. Among so many, those in one page share its reading.
const CHUNK: usize = 1 << 18;

/// A batch, as the wrapper passes it: a row of lengths for each position, or a box and ranks.
#[derive(FromPyObject)]
pub(crate) enum Arrays<'py> {
    Rows(PyReadonlyArray2<'py, u32>),
    Ranks(String, PyReadonlyArray1<'py, u64>),
}

/// The same, in a form that needs no GIL.
#[derive(Clone, Copy)]
pub(crate) enum Batch<'a> {
    Rows { lengths: &'a [u32], height: usize },
    Ranks(BoxSize, &'a [u64]),
}

impl Arrays<'_> {
    pub fn batch(&self) -> Result<Batch<'_>> {
        Ok(match self {
            Self::Rows(rows) => Batch::Rows {
                lengths: rows.as_slice().map_err(PyErr::from)?,
                height: rows.shape()[1].max(1),
            },
            Self::Ranks(size, ranks) => {
                Batch::Ranks(size.parse()?, ranks.as_slice().map_err(PyErr::from)?)
            }
        })
    }
}

impl Batch<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Rows { lengths, height } => lengths.len() / height,
            Self::Ranks(_, ranks) => ranks.len(),
        }
    }

    fn position(self, index: usize) -> reader::Result<Position> {
        match self {
            Self::Rows { lengths, height } => Position::new(&lengths[index * height..][..height]),
            Self::Ranks(size, ranks) => size.unrank(Rank(ranks[index])),
        }
    }

    /// Visits some positions, each with its index. An error names that index.
    pub fn for_each(
        self,
        mut indices: Range<usize>,
        monitor: &Monitor,
        visit: &mut dyn FnMut(usize, Position) -> std::result::Result<(), Error>,
    ) -> Result<()> {
        let mut step = |index| {
            monitor.check()?;
            visit(index, self.position(index)?)
        };
        indices.try_for_each(|index| step(index).map_err(|error| Failure::at(index, error)))
    }

    /// The value of each position.
    pub fn values(self, solver: &Solver, kind: Kind, monitor: &Monitor) -> Result<Vec<i64>> {
        let mut values = Vec::with_capacity(self.len());
        for start in (0..self.len()).step_by(CHUNK) {
            monitor.check().map_err(Error::from)?;
            let indices = start..self.len().min(start + CHUNK);
            if let Ok(found) = self.look_up_together(indices.clone(), solver.tables(), kind) {
                values.extend(found);
                continue;
            }
            // Lookups made together neither solve nor say which one failed.
            self.for_each(indices, monitor, &mut |_, position| {
                values.push(solver.cover(&position, &[kind])?.number(kind, &position)?);
                Ok(())
            })?;
        }
        Ok(values)
    }

    fn look_up_together(
        self,
        indices: Range<usize>,
        tables: &Tablebase,
        kind: Kind,
    ) -> reader::Result<Vec<i64>> {
        match self {
            Self::Ranks(size, ranks) => {
                let ranks: Vec<Rank> = ranks[indices].iter().copied().map(Rank).collect();
                tables.numbers_at(kind, size, &ranks)
            }
            Self::Rows { lengths, height } => {
                let rows = lengths[indices.start * height..indices.end * height].chunks(height);
                let rows: Vec<&[u32]> = rows.map(checked).collect::<reader::Result<_>>()?;
                tables.numbers(kind, &rows, |rows| rows)
            }
        }
    }

    /// Does work that needs no table, without the GIL. Ctrl-C stops it if the batch is large.
    fn run<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Monitor) -> Result<T> + Send,
    ) -> Result<T> {
        if self.len() <= 1 << 10 {
            return py.detach(|| work(&Monitor::default()));
        }
        interruptible(py, |stop| work(&Monitor::new(Some(&stop), &|_, _| ())))
    }
}

/// Passes on rows that are a position's, without copying them.
fn checked(rows: &[u32]) -> reader::Result<&[u32]> {
    let in_order = rows.iter().zip(&rows[1..]).fold(true, |all, (a, b)| all & (a >= b));
    if !in_order || rows[0] > MAX_SIDE {
        Position::new(rows)?;
    }
    Ok(rows)
}

/// Refuses a position that is outside a box.
pub(crate) fn check_inside(size: BoxSize, position: &Position) -> reader::Result<()> {
    if size.contains(position) { Ok(()) } else { size.rank(position).map(drop) }
}

/// The rank of each position in a box.
#[pyfunction]
pub(crate) fn ranks<'py>(
    py: Python<'py>,
    arrays: Arrays<'py>,
    size: &str,
) -> Result<Bound<'py, PyArray1<u64>>> {
    let batch = arrays.batch()?;
    let size: BoxSize = size.parse()?;
    let mut ranks = Vec::new();
    batch.run(py, |monitor| {
        batch.for_each(0..batch.len(), monitor, &mut |_, position| {
            ranks.push(size.rank(&position)?.0);
            Ok(())
        })
    })?;
    Ok(ranks.into_pyarray(py))
}

/// Writes each position into an array of zeros that has the box's number of rows for each.
#[pyfunction]
pub(crate) fn fill_rows(
    py: Python<'_>,
    arrays: Arrays<'_>,
    size: &str,
    mut rows: numpy::PyReadwriteArray1<'_, u32>,
) -> Result<()> {
    let batch = arrays.batch()?;
    let size: BoxSize = size.parse()?;
    let rows = rows.as_slice_mut().map_err(PyErr::from)?;
    let height = size.rows() as usize;
    batch.run(py, |monitor| match batch {
        Batch::Ranks(own, ranks)
            if own == size && ranks.iter().all(|&rank| rank < size.count()) =>
        {
            let ranker = Ranker::new(size);
            for (&rank, rows) in ranks.iter().zip(rows.chunks_exact_mut(height)) {
                monitor.check().map_err(Error::from)?;
                ranker.unrank(rank, rows);
            }
            Ok(())
        }
        _ => batch.for_each(0..batch.len(), monitor, &mut |index, position| {
            check_inside(size, &position)?;
            rows[index * height..][..position.rows().len()].copy_from_slice(position.rows());
            Ok(())
        }),
    })
}

/// Writes each position's conjugate into a row of an array of zeros that is wide enough for all.
#[pyfunction]
pub(crate) fn conjugates(
    py: Python<'_>,
    arrays: Arrays<'_>,
    mut out: numpy::PyReadwriteArray2<'_, u32>,
) -> Result<()> {
    let batch = arrays.batch()?;
    let width = out.shape()[1];
    let out = out.as_slice_mut().map_err(PyErr::from)?;
    batch.run(py, |monitor| {
        batch.for_each(0..batch.len(), monitor, &mut |index, position| {
            let conjugate = position.conjugate();
            out[index * width..][..conjugate.rows().len()].copy_from_slice(conjugate.rows());
            Ok(())
        })
    })
}
