//! Walking through a family's members, with their values.

use std::borrow::Cow;

use chomptb_reader::{Error, ErrorKind, Kind, Outcome, Position, Tablebase, Values};
use serde_json::Value;

use super::{Family, Repeat, repeat};
use crate::answer::records::{Record, add_values};
use crate::answer::{Solver, outline};
use crate::error::Result;

/// What to ask of a family. Start from the default, and set what differs.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Query {
    /// The value to find repeats in. `None` means the Grundy value if it is known throughout, and
    /// otherwise the outcome, or the score under weighted rules.
    pub value: Option<Kind>,
    /// Look for the smallest member that has the other outcome.
    pub expect: Option<Outcome>,
    /// Keep only the first member of each series that has this outcome.
    pub first: Option<Outcome>,
}

/// A position of a family.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// The first variable's value, if there are two.
    pub series: Option<i64>,
    /// The last variable's value.
    pub at: i64,
    /// The position.
    pub position: Position,
    /// Its values.
    pub values: Values,
    /// Its value of the study's kind; an outcome is 0 for P and 1 for N.
    pub number: i64,
}

/// What a study finds, in order.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Found {
    /// A member. With [`Query::first`], there is at most one in a series.
    Member(Member),
    /// The end of a series that has members, and the `repeat` that was seen in those from the
    /// value `first` of the last variable. There is none with [`Query::first`].
    End { series: Option<i64>, first: i64, repeat: Option<Repeat> },
    /// With [`Query::first`], a series that has no member with that outcome.
    Nothing { series: Option<i64> },
}

/// A family whose members are all covered, or can be solved.
pub struct Study<'a> {
    family: &'a Family,
    solver: &'a Solver,
    query: Query,
    kind: Kind,
    skipped: usize,
    /// The kinds that each member is to have.
    kinds: Vec<Kind>,
    /// Tables that cover every member, unless each is left to the solver in its turn.
    whole: Option<Cow<'a, Tablebase>>,
}

impl<'a> Study<'a> {
    pub(super) fn new(family: &'a Family, solver: &'a Solver, query: Query) -> Result<Self> {
        let (tables, rules) = (solver.tables(), solver.tables().rules());
        let least = query.value.unwrap_or(rules.kinds()[0]);
        rules.check_kind(least)?;
        if query.expect.or(query.first).is_some() {
            rules.check_kind(Kind::Outcome)?;
        }
        // The outline holds each member that lacks a value which it is to have.
        let needed = if solver.options().is_some() { rules.kinds() } else { &[least] };
        let (mut members, mut all_grundy, mut outline) = (0, true, None::<Position>);
        for position in family.positions(rules) {
            let position = position?;
            members += 1;
            all_grundy = all_grundy && tables.table_for(&position, Kind::Grundy).is_ok();
            match needed.iter().find_map(|&kind| tables.table_for(&position, kind).err()) {
                None => {}
                Some(error)
                    if error.kind() == ErrorKind::NotCovered || solver.options().is_some() =>
                {
                    outline = Some(outline::around(&outline.unwrap_or_default(), &position, rules));
                }
                Some(error) => return Err(error.into()),
            }
        }
        if members == 0 {
            return Err(
                Error::argument("no member is a position: rows must not grow downwards").into()
            );
        }
        let (kinds, whole) = match outline {
            None => (Vec::new(), Some(Cow::Borrowed(tables))),
            Some(outline) if solver.options().is_none() => {
                return Err(Error::not_covered(outline, least, rules).into());
            }
            Some(outline) => prepare(family, solver, query, &outline)?,
        };
        let has_grundy = all_grundy || kinds.contains(&Kind::Grundy);
        let kind = query.value.unwrap_or(if has_grundy { Kind::Grundy } else { least });
        Ok(Self { family, solver, query, kind, skipped: family.len() - members, kinds, whole })
    }

    /// The kind of value in which it looks for repeats.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// How many values of the variables give no position, and are passed over.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// Visits what it finds. It gives the member with fewest cells that goes against
    /// [`Query::expect`], if there is one.
    ///
    /// # Errors
    /// As [`Solver::cover`], those of a damaged table, and those of `visit`.
    pub fn run<E: From<crate::Error>>(
        &self,
        mut visit: impl FnMut(Found) -> Result<(), E>,
    ) -> Result<Option<Member>, E> {
        let (Query { expect, first, .. }, mut smallest) = (self.query, None::<Member>);
        'series: for series in self.family.series() {
            // The numbers of the last unbroken run of members, and the variable just past it.
            let (mut numbers, mut next) = (Vec::new(), None);
            for member in self.family.members(series, self.solver.tables().rules()) {
                let member = self.valued(series, member.map_err(crate::Error::from)?)?;
                let is_smaller = |other: &Member| member.position.cells() < other.position.cells();
                if expect.is_some()
                    && expect != member.values.outcome
                    && smallest.as_ref().is_none_or(is_smaller)
                {
                    smallest = Some(member.clone());
                }
                if first.is_none() {
                    if next.replace(member.at + 1) != Some(member.at) {
                        numbers.clear();
                    }
                    numbers.push(member.number);
                    visit(Found::Member(member))?;
                } else if first == member.values.outcome {
                    visit(Found::Member(member))?;
                    continue 'series;
                }
            }
            if let Some(next) = next {
                let (first, repeat) = (next - numbers.len() as i64, repeat(&numbers));
                visit(Found::End { series, first, repeat })?;
            } else if first.is_some() {
                visit(Found::Nothing { series })?;
            }
        }
        Ok(smallest)
    }

    fn valued(&self, series: Option<i64>, (at, position): (i64, Position)) -> Result<Member> {
        let values = match &self.whole {
            Some(tables) => tables.values(&position)?,
            None => self.solver.cover(&position, &self.kinds)?.values(&position)?,
        };
        let number = match self.kind {
            Kind::Outcome => values.outcome.map(|outcome| (!outcome.is_p()).into()),
            Kind::Grundy => values.grundy.map(|grundy| grundy.0.into()),
            Kind::Length => values.length.map(|length| length.0.into()),
            _ => values.score.map(|score| score.0),
        };
        let number = number.expect("every member is covered for the study's kind");
        Ok(Member { series, at, position, values, number })
    }

    /// The fields of the records of members, or else of repeats.
    pub fn columns(&self, repeats: bool) -> Vec<String> {
        let variables =
            &self.family.variables[..self.family.variables.len() - usize::from(repeats)];
        let fields: &[&str] = match (repeats, self.kind) {
            (true, _) => &["kind", "period", "starts_at", "step"],
            (_, Kind::Score) => &["position", "outcome", "grundy", "length", "score"],
            _ => &["position", "outcome", "grundy", "length"],
        };
        let names = variables.iter().map(|variable| variable.name.into());
        names.chain(fields.iter().map(ToString::to_string)).collect()
    }

    /// The record of a member, or of how a series repeats.
    pub fn record(&self, found: &Found) -> Option<Record> {
        match *found {
            Found::Member(Member { series, at, ref position, values, .. }) => {
                let cells = series.into_iter().chain([at]).map(Value::from);
                let cells = cells.chain([position.rows().into()]);
                let mut record = self.columns(false).into_iter().zip(cells).collect();
                add_values(&mut record, values);
                Some(record)
            }
            Found::End { series, first, repeat } => {
                let numbers = repeat.map(|r| [r.period as i64, first + r.start as i64, r.step]);
                let numbers = numbers.map(|numbers| numbers.map(Value::from)).unwrap_or_default();
                let cells =
                    series.map(Value::from).into_iter().chain([self.kind.to_string().into()]);
                Some(self.columns(true).into_iter().zip(cells.chain(numbers)).collect())
            }
            Found::Nothing { .. } => None,
        }
    }
}

/// Chooses the kinds to solve, and solves the members' outline if that is cheaper than solving each.
fn prepare<'a>(
    family: &Family,
    solver: &'a Solver,
    query: Query,
    outline: &Position,
) -> Result<(Vec<Kind>, Option<Cow<'a, Tablebase>>)> {
    let rules = solver.tables().rules();
    // The kinds that a position gets by default, if they fit, and the one that was asked for.
    let kinds_for = |position: &Position| {
        let mut kinds = solver.wanted(position, &[]);
        if solver.cost(position, &kinds).is_err() {
            kinds = vec![rules.kinds()[0]];
        }
        kinds.extend(query.value);
        kinds
    };
    let kinds = kinds_for(outline);
    // A search for first members may end far short of the outline.
    if query.first.is_some() {
        return Ok((kinds, None));
    }
    let (together, fits) = (outline::work(outline), solver.cost(outline, &kinds).is_ok());
    let (mut apart, mut largest) = (0u64, (0u64, Position::default()));
    for position in family.positions(rules) {
        let position = position?;
        if solver.is_stored(&position, &[]) {
            continue;
        }
        let work = outline::work(&position);
        apart = apart.saturating_add(work);
        if fits && apart >= together {
            let tables = solver.cover(outline, &kinds)?;
            return Ok((kinds, Some(tables)));
        }
        // Trying a member each time that they double finds a hopeless one early.
        if work.ilog2() > largest.0.max(1).ilog2() {
            solver.cost(&position, &[query.value.unwrap_or(rules.kinds()[0])])?;
        }
        largest = largest.max((work, position));
    }
    let kinds = kinds_for(&largest.1);
    solver.cost(&largest.1, &kinds)?;
    Ok((kinds, None))
}
