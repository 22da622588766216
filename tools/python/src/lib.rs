//! The compiled half of the Python package. `python/chomptb` wraps it, and has the docstrings.
//!
//! Records cross as the JSON text of the library's own structs, so they are the command line's.

mod batch;
mod error;
mod generate;
mod interrupt;
mod plot;
mod research;
mod tables;

use std::str::FromStr;

use chomptb::reader::{self, Bite, BoxSize, Position, Rank};
use error::Result;
use pyo3::prelude::*;

fn json(records: impl serde::Serialize) -> String {
    serde_json::to_string(&records).expect("records are plain values")
}

fn parse_all<T: FromStr<Err = reader::Error>>(texts: &[String]) -> reader::Result<Vec<T>> {
    texts.iter().map(|text| text.parse()).collect()
}

/// One of the options that the wrapper passes in a dictionary.
fn item<'py, T: FromPyObjectOwned<'py>>(options: &Bound<'py, PyAny>, name: &str) -> PyResult<T> {
    options.get_item(name)?.extract().map_err(Into::into)
}

/// Runs the `chomptb` command, and gives its exit code.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| {
        let code = chomptb::cli::run(arguments);
        // Only a Rust program does this by itself as it ends.
        std::io::Write::flush(&mut std::io::stdout()).ok();
        code
    })
}

#[pyfunction]
fn bite(rows: Vec<u32>, row: u32, col: u32) -> Result<Vec<u32>> {
    Ok(Position::new(rows)?.bite(Bite::new(row, col))?.rows().to_vec())
}

#[pyfunction]
fn conjugate(rows: Vec<u32>) -> Result<Vec<u32>> {
    Ok(Position::new(rows)?.conjugate().rows().to_vec())
}

#[pyfunction]
fn parse(position: &str) -> Result<Vec<u32>> {
    Ok(position.parse::<Position>()?.rows().to_vec())
}

#[pyfunction]
fn sides(size: &str) -> Result<(u32, u32, u64)> {
    let size: BoxSize = size.parse()?;
    Ok((size.rows(), size.cols(), size.count()))
}

#[pyfunction]
fn rank(size: &str, position: &str) -> Result<u64> {
    Ok(size.parse::<BoxSize>()?.rank(&position.parse()?)?.0)
}

#[pyfunction]
fn unrank(size: &str, rank: u64) -> Result<Vec<u32>> {
    Ok(size.parse::<BoxSize>()?.unrank(Rank(rank))?.rows().to_vec())
}

#[pymodule]
mod _chomptb {
    use numpy::{PyArray1, PyArrayMethods};
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::batch::{conjugates, fill_rows, ranks};
    #[pymodule_export]
    use super::plot::{Picture, plot, plot_family};
    #[pymodule_export]
    use super::research::{
        census, export, family, openings, periods, positions, third_rows, verify,
    };
    #[pymodule_export]
    use super::tables::{PPositions, Tables};
    #[pymodule_export]
    use super::{bite, command, conjugate, generate::generate, parse, rank, sides, unrank};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // The first use of an array loads NumPy's C interface, and panics if Ctrl-C is pending.
        PyArray1::<u8>::zeros(module.py(), 0, false).try_readonly()?;
        Ok(())
    }
}
