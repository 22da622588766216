//! Calls that may solve, and the advice for what no table covers.

use chomptb::answer::{SolveOptions, Solver};
use chomptb::internal::{Adviser, Record};
use chomptb::reader::{Error, Outcome};
use chomptb::research::family::{Family, Question};
use pyo3::prelude::*;

use crate::interrupt::interruptible;
use crate::tables::Tables;
use crate::{Failure, Result, json};

/// What solving may use: the threads and the bytes, where the caller chose them.
pub(crate) type Limits = (Option<usize>, Option<u64>);

pub(crate) fn options((threads, memory): Limits) -> SolveOptions {
    let mut options = SolveOptions::for_this_machine();
    (options.threads, options.memory) = (threads, memory.unwrap_or(options.memory));
    options
}

impl Tables {
    /// Does work without the GIL. Unless the tables are known to be enough, Ctrl-C stops it.
    pub(crate) fn answer<T: Send>(
        &self,
        py: Python<'_>,
        is_stored: bool,
        work: impl FnOnce(&Solver) -> Result<T> + Send,
    ) -> Result<T> {
        let answer = match self.solver.options().filter(|_| !is_stored) {
            None => py.detach(|| work(&self.solver)),
            Some(options) => interruptible(py, |stop| {
                let mut options = options.clone();
                options.stop = Some(stop);
                work(&self.solver.beside(self.stored().clone(), options))
            }),
        };
        answer.map_err(|failure| self.advised(failure, true))
    }

    /// Adds what to do about a missing table.
    pub(crate) fn advised(&self, failure: impl Into<Failure>, can_solve: bool) -> Failure {
        let failure = failure.into();
        let Some((place, error)) = failure.uncovered.as_deref() else { return failure };
        let solve = || ("open the tablebase with `solve=True`".into(), options((None, None)));
        let adviser = Adviser {
            dirs: &[self.dir.clone().unwrap_or_else(|| "tables".into())],
            names_dir: true,
            rules: Some(&self.rules[..]).filter(|&rules| rules != "standard"),
            solve: can_solve.then(solve),
            is_openings: false,
            afterwards: " and then open that directory",
            read_subfolder: |subfolder| format!("open {}", subfolder.display()),
        };
        crate::errors::NotCoveredError::new_err(format!("{place}{}", adviser.explain(error))).into()
    }
}

#[pyfunction]
pub(crate) fn openings(
    py: Python<'_>,
    tables: &Tables,
    size: &str,
    multiple: bool,
) -> Result<String> {
    let size = size.parse()?;
    tables.answer(py, false, |solver| {
        let mut records = Vec::new();
        for board in chomptb::research::openings(solver, size, &chomptb::Monitor::default())? {
            let board = board?;
            records.extend(board.records().filter(|_| board.moves.len() > usize::from(multiple)));
        }
        Ok(json(records))
    })
}

/// A [`Question`], as the dictionary that the wrapper passes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Asked {
    value: Option<String>,
    first: Option<String>,
    repeats: bool,
}

#[pyfunction]
pub(crate) fn family(
    py: Python<'_>,
    tables: &Tables,
    pattern: &str,
    variables: Vec<String>,
    asked: Asked,
) -> Result<String> {
    let family = Family::new(pattern, &variables)?;
    let mut question = Question::default();
    question.value = asked.value.map(|kind| kind.parse()).transpose()?;
    question.repeats = asked.repeats;
    question.first = match asked.first.map(|first| first.to_uppercase()).as_deref() {
        None => None,
        Some("P") => Some(Outcome::P),
        Some("N") => Some(Outcome::N),
        _ => return Err(Error::argument("first is \"P\" or \"N\"").into()),
    };
    tables.answer(py, false, |solver| {
        let monitor = chomptb::Monitor::default();
        let study = family.study(solver, question, &monitor)?;
        let mut records = Vec::<Record>::new();
        study.run(&monitor, |finding| {
            records.extend(study.record(&finding));
            Ok::<_, Failure>(())
        })?;
        Ok(json(records))
    })
}
