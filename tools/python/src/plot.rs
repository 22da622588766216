//! Pictures.

use chomptb::reader::{BoxSize, Error, Kind, Position, Rules};
use chomptb::research::plot as draw;
use pyo3::prelude::*;

use crate::error::Result;
use crate::research::{FamilyRequest, run_in_pool};
use crate::tables::Tables;

#[pyclass(frozen, module = "chomptb._chomptb")]
pub(crate) struct Picture(draw::Picture);

#[pymethods]
impl Picture {
    /// The bytes of a PNG file, or else of an SVG file.
    fn encode(&self, py: Python<'_>, png: bool) -> PyResult<Vec<u8>> {
        let mut file = Vec::new();
        py.detach(|| if png { self.0.write_png(&mut file) } else { self.0.write_svg(&mut file) })?;
        Ok(file)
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
    let picture = run_in_pool(py, tables, |solver, monitor| {
        if subject == "position" {
            let position: Position = of.parse()?;
            let tables = solver.cover(&position, &[])?;
            return Ok(draw::position(&tables, &position, &format!("{position:#}"))?);
        }
        let size: BoxSize = of.parse()?;
        let kind = if subject == "grundy" { Kind::Grundy } else { Kind::Outcome };
        let tables = solver.cover(&size.rectangle(), &[kind])?;
        Ok(match (subject, tail, row) {
            ("sheet", Some(tail), None) => draw::fixed_tail(&tables, size, tail.parse()?, monitor),
            ("sheet", None, Some((row, len))) => draw::fixed_row(&tables, size, row, len, monitor),
            ("sheet", ..) => Err(Error::argument("a sheet needs either `tail` or `row`").into()),
            ("three-rows", ..) => draw::three_rows(&tables, size, third, monitor),
            ("openings", ..) => draw::openings(&tables, size, monitor),
            ("density", ..) => draw::density(&tables, size, monitor),
            ("grundy", ..) => draw::grundy(&tables, size),
            _ => Err(Error::argument(format!("there is no plot of {subject}")).into()),
        }?)
    })?;
    Ok(Picture(picture))
}

#[pyfunction]
pub(crate) fn plot_family(
    py: Python<'_>,
    tables: &Tables,
    request: FamilyRequest,
) -> Result<Picture> {
    let family = request.family()?;
    tables.run(py, |solver, monitor| {
        let study = family.study(solver, request.question()?, monitor)?;
        Ok(Picture(draw::family(&study, &request.pattern, monitor)?))
    })
}
