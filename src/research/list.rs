//! The positions of a box, or of `cells:N`, that a query keeps.
//!
//! ```
//! use chomptb::answer::Solver;
//! use chomptb::reader::Tablebase;
//! use chomptb::research::Query;
//! use chomptb::research::list::List;
//! use chomptb::{Error, Monitor};
//!
//! let solver = Solver::without_solving(Tablebase::builtin());
//! let monitor = Monitor::default();
//! let mut query = Query::default();
//! query.set("tail", "3")?;
//! let mut found = Vec::new();
//! let list = List::new(&solver, "3x10".parse()?, &query, &monitor)?;
//! list.for_each(&monitor, |rows, _| Ok::<_, Error>(found.push(rows.to_vec())))?;
//! assert_eq!(found, [[5, 5, 3], [6, 3, 3], [7, 4, 3]]);
//! # Ok::<(), Error>(())
//! ```

use chomptb_reader::walk::{Limits, Scan, Want};
use chomptb_reader::{Domain, Kind};

use super::query::{Field, Pass, Query, Selection};
use crate::Monitor;
use crate::answer::Solver;
use crate::error::{Error, Result};

/// A list of positions, which is read from the tables as it is visited.
pub struct List {
    selection: Selection,
    fields: Vec<Field>,
}

impl List {
    /// The positions of a region that a query keeps. They are P-positions unless the query names
    /// the outcome, another value or the winning moves, or the rules have no outcome.
    ///
    /// # Errors
    /// As [`Solver::cover`], and `BadArgument` for a field or row that the region lacks.
    pub fn new(solver: &Solver, region: Domain, query: &Query, monitor: &Monitor) -> Result<Self> {
        let mut fields = query.fields();
        fields.retain(|&field| field != Field::OUTCOME);
        let mut query = query.clone();
        if !query.names_play() && solver.tables().rules().check_kind(Kind::Outcome).is_ok() {
            query.ranges.insert(Field::OUTCOME, 0..=0);
        }
        Ok(Self { selection: Selection::new(solver, region, &query, &[], monitor)?, fields })
    }

    /// The names in a position's record: `position`, and then each field that the query names, but
    /// for the outcome.
    pub fn columns(&self) -> Vec<String> {
        ["position".into()].into_iter().chain(self.fields.iter().map(Field::to_string)).collect()
    }

    /// The value of a field, if the query leaves it only one, as `max` and `min` do.
    pub fn only_value(&self, field: Field) -> Option<i64> {
        self.selection.query.only_value(field)
    }

    /// Visits each position's rows, padded with zeros to the region's height, and its other
    /// [`List::columns`]. The order is by rank in a box, and by cells and then rows in `cells:N`.
    ///
    /// # Errors
    /// Those of `visit` and of a damaged table, and [`Error::Interrupted`].
    pub fn for_each<E: From<Error>>(
        &self,
        monitor: &Monitor,
        mut visit: impl FnMut(&[u32], &[i64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let pass = Pass::new(&self.selection, &self.fields, monitor)?;
        let mut diagrams = Scan::new(&pass.view, Want::Unread, &Limits::default());
        let count = self.fields.len();
        for hits in pass.hits() {
            let hits = hits?;
            for (index, &rank) in hits.ranks.iter().enumerate() {
                monitor.check().map_err(Error::from)?;
                diagrams.move_to(rank);
                visit(diagrams.rows(), &hits.values[index * count..][..count])?;
            }
        }
        Ok(())
    }
}
