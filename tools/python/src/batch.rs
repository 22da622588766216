//! Arrays of positions. The wrapper passes copies, so no other thread can change one while the GIL
//! is released.

use chomptb::answer::Solver;
use chomptb::reader::raw::{MAX_SIDE, Ranker};
use chomptb::reader::{self, BoxSize, Position, Rank};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::{Failure, Result};

/// The positions that are looked up together; few enough to stay in the cache.
const CHUNK: usize = 1 << 12;

/// A batch, as the wrapper passes it: a row of lengths for each position, or a box and ranks.
#[derive(FromPyObject)]
pub(crate) enum Arrays<'py> {
    Rows(PyReadonlyArray2<'py, u32>),
    Ranks(String, PyReadonlyArray1<'py, u64>),
}

/// The same, in a form that needs no GIL.
#[derive(Clone, Copy)]
pub(crate) enum Positions<'a> {
    Rows { lengths: &'a [u32], height: usize },
    Ranks(BoxSize, &'a [u64]),
}

impl Arrays<'_> {
    pub fn positions(&self) -> Result<Positions<'_>> {
        Ok(match self {
            Self::Rows(rows) => Positions::Rows {
                lengths: rows.as_slice().map_err(PyErr::from)?,
                height: rows.shape()[1].max(1),
            },
            Self::Ranks(size, ranks) => {
                Positions::Ranks(size.parse()?, ranks.as_slice().map_err(PyErr::from)?)
            }
        })
    }
}

impl Positions<'_> {
    fn count(self) -> usize {
        match self {
            Self::Rows { lengths, height } => lengths.len() / height,
            Self::Ranks(_, ranks) => ranks.len(),
        }
    }

    /// Visits each position with its index. An error names that index.
    pub fn for_each<E: Into<chomptb::Error>>(
        self,
        mut visit: impl FnMut(usize, Position) -> std::result::Result<(), E>,
    ) -> Result<()> {
        (0..self.count()).try_for_each(|index| {
            let position = match self {
                Self::Rows { lengths, height } => {
                    Position::new(&lengths[index * height..][..height])
                }
                Self::Ranks(size, ranks) => size.unrank(Rank(ranks[index])),
            };
            let position = position.map_err(|error| Failure::at(index, error.into()))?;
            visit(index, position).map_err(|error| Failure::at(index, error.into()))
        })
    }

    /// The value of each position.
    pub fn values<V: reader::Value, T>(
        self,
        solver: &Solver,
        convert: fn(V) -> T,
    ) -> Result<Vec<T>> {
        let (tables, mut values) = (solver.tables(), Vec::with_capacity(self.count()));
        let together = match self {
            Self::Ranks(size, ranks) => {
                let ranks: Vec<Rank> = ranks.iter().copied().map(Rank).collect();
                tables
                    .get_many_at(size, &ranks)
                    .map(|found| values.extend(found.into_iter().map(convert)))
            }
            Self::Rows { lengths, height } => {
                lengths.chunks(CHUNK * height).try_for_each(|chunk| {
                    let chunk: Vec<_> =
                        chunk.chunks_exact(height).map(checked).collect::<reader::Result<_>>()?;
                    values.extend(
                        tables.get_many_rows(&chunk, |rows| rows)?.into_iter().map(convert),
                    );
                    Ok(())
                })
            }
        };
        if together.is_err() {
            // Lookups made together neither solve nor say which one failed, so they are repeated
            // one by one.
            values.clear();
            self.for_each(|_, position| {
                values.push(convert(solver.cover(&position, &[V::KIND])?.get(&position)?));
                Ok::<_, chomptb::Error>(())
            })?;
        }
        Ok(values)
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
    let (positions, size, mut ranks) = (arrays.positions()?, size.parse::<BoxSize>()?, Vec::new());
    py.detach(|| {
        positions.for_each(|_, position| size.rank(&position).map(|rank| ranks.push(rank.0)))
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
    let (positions, size) = (arrays.positions()?, size.parse::<BoxSize>()?);
    let (rows, height) = (rows.as_slice_mut().map_err(PyErr::from)?, size.rows() as usize);
    py.detach(|| match positions {
        Positions::Ranks(own, ranks)
            if own == size && ranks.iter().all(|&rank| rank < size.count()) =>
        {
            let ranker = Ranker::new(size);
            ranks
                .iter()
                .zip(rows.chunks_exact_mut(height))
                .for_each(|(&rank, rows)| ranker.unrank(rank, rows));
            Ok(())
        }
        _ => positions.for_each(|index, position| {
            check_inside(size, &position)?;
            rows[index * height..][..position.rows().len()].copy_from_slice(position.rows());
            Ok::<_, reader::Error>(())
        }),
    })
}
