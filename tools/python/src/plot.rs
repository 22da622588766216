//! Pictures.

use chomptb::reader::{Error, Rules};
use chomptb::research::plot as draw;
use pyo3::prelude::*;

use crate::error::Result;
use crate::item;
use crate::research::{family_request, run_in_pool};
use crate::tables::Tables;

#[pyclass(frozen, module = "chomptb._chomptb")]
pub(crate) struct Picture(draw::Picture);

#[pymethods]
impl Picture {
    fn svg(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.svg())
    }

    fn png(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.png())
    }
}

/// `of` is a box, or a position if that is the subject. The wrapper has checked that the other
/// arguments suit the subject.
#[pyfunction]
pub(crate) fn plot(
    py: Python<'_>,
    tables: &Tables,
    subject: &str,
    of: &str,
    tail: Option<&str>,
    row: Option<(u32, u32)>,
    third: Option<u32>,
) -> Result<Picture> {
    if *tables.stored().rules() != Rules::Standard {
        return Err(Error::argument("only a family can be plotted under other rules").into());
    }
    run_in_pool(py, tables, |solver, monitor| {
        let picture = match (subject, tail, row) {
            ("sheet", Some(tail), None) => {
                draw::fixed_tail(solver, of.parse()?, tail.parse()?, monitor)
            }
            ("sheet", None, Some(row)) => draw::fixed_row(solver, of.parse()?, row, monitor),
            ("sheet", ..) => Err(Error::argument("a sheet needs either `tail` or `row`").into()),
            ("three-rows", ..) => draw::three_rows(solver, of.parse()?, third, monitor),
            ("openings", ..) => draw::openings(solver, of.parse()?, monitor),
            ("density", ..) => draw::density(solver, of.parse()?, monitor),
            ("grundy", ..) => draw::grundy(solver, of.parse()?),
            ("position", ..) => draw::position(solver, &of.parse()?),
            _ => Err(Error::argument(format!("there is no plot of {subject}")).into()),
        };
        Ok(Picture(picture?))
    })
}

#[pyfunction]
pub(crate) fn plot_family(tables: &Tables, request: &Bound<PyAny>) -> Result<Picture> {
    let (family, question) = family_request(request)?;
    let name: String = item(request, "pattern")?;
    tables.run(request.py(), |solver, monitor| {
        Ok(Picture(draw::family(&family.study(solver, question, monitor)?, &name, monitor)?))
    })
}
