//! What to do about a position that no table covers. Each front end supplies its own words.

use std::path::{Path, PathBuf};

use chomptb_reader::{BoxSize, Domain, Kind, Position, Rules, Tablebase};

use super::cost::duration;
use super::{Cost, Excess, SolveOptions, Solver};
use crate::error::bytes;
use crate::generate::{Estimate, estimate};
use crate::{Error, Options};

/// A front end, as far as advice needs to know it.
pub struct Adviser<'a> {
    /// Where a new table would go.
    pub dir: &'a Path,
    /// Whether a command must name that directory.
    pub names_dir: bool,
    /// The rules as the user spelt them, if they did.
    pub rules: Option<&'a str>,
    /// How to ask for solving, and what that may use; `None` if the request has no such form.
    pub solve: Option<(String, SolveOptions)>,
    /// Whether the request is for a box's openings, which need less memory than its table.
    pub is_openings: bool,
    /// What must follow the command that writes a table, for it to be read.
    pub afterwards: &'a str,
}

impl Adviser<'_> {
    /// The error's message. If it is for lack of a table, the cheapest remedies that fit this
    /// machine follow, with their costs. That takes about a millisecond.
    pub fn explain(&self, error: &chomptb_reader::Error) -> String {
        use chomptb_reader::Error::{CellsNotCovered, NotCovered};
        let (domains, outline, kind, rules) = match error {
            NotCovered { outline, kind, rules, .. } => {
                (domains_around(outline, rules), Some(outline), *kind, rules)
            }
            CellsNotCovered { cells, kind, rules, .. } => {
                (vec![Domain::Cells(*cells)], None, *kind, rules)
            }
            _ => return error.to_string(),
        };
        let solving = self.solve.as_ref().zip(outline).map(|((words, options), outline)| {
            let (seconds, memory) = Cost::total(&self.costs(outline, kind, rules, options)?);
            let cost = format!("{}, {} of memory", duration(seconds), bytes(memory));
            Ok::<_, Error>((seconds, format!("{words} ({cost})")))
        });
        let table = self.cheapest_table(&domains, kind, rules).map(|(domain, estimate)| {
            let (time, size) = (duration(estimate.seconds), bytes(estimate.table_bytes));
            (estimate.seconds, format!("{} ({time}, {size} of disk)", self.generate(domain, kind)))
        });
        let remedy = match (solving, table) {
            // A table is worth naming beside solving only if it is not much dearer.
            (Some(Ok((quick, solve))), Ok((slow, table))) if slow < (10.0 * quick).max(60.0) => {
                match slow < quick && quick > 1.0 {
                    true => format!("{table}; or to keep nothing, {solve}"),
                    false => format!("{solve}; or to keep a table, {table}"),
                }
            }
            (Some(Ok((_, solve))), _) => solve,
            (_, Ok((_, table))) => table,
            (Some(Err(Error::Unsolvable { excess: Excess::SubPositions, .. })), _) => {
                format!("{}, too many for a table or to solve", Excess::SubPositions)
            }
            (Some(Err(Error::Unsolvable { excess, .. })), Err(why)) => {
                format!("this machine can neither make one ({why}) nor solve it ({excess})")
            }
            (_, Err(why)) => format!("this machine cannot make one ({why})"),
        };
        format!("{error}; {remedy}")
    }

    /// A table that was named in place of a directory gets its new neighbour beside it.
    fn target(&self) -> PathBuf {
        match self.dir.parent().filter(|_| self.dir.is_file()) {
            Some(parent) => Path::new(".").join(parent),
            None => self.dir.into(),
        }
    }

    fn generate(&self, domain: &Domain, kind: Kind) -> String {
        let mut command = match domain {
            Domain::Half(size) => format!("chomptb generate {size} --kinds {kind} --half"),
            _ => format!("chomptb generate {domain} --kinds {kind}"),
        };
        let flag = |name: &str, value: &str| {
            format!(" {name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value))
        };
        command.extend(self.rules.map(|rules| flag("--rules", rules)));
        command.extend(self.names_dir.then(|| flag("--dir", &self.target().to_string_lossy())));
        let afterwards =
            if self.dir.is_file() { " and then read that directory" } else { self.afterwards };
        format!("run `{command}`{afterwards}")
    }

    fn costs(
        &self,
        outline: &Position,
        kind: Kind,
        rules: &Rules,
        options: &SolveOptions,
    ) -> Result<Vec<Cost>, Error> {
        let solver = Solver::new(Tablebase::new(rules.clone()), options.clone());
        match BoxSize::new(outline.height(), outline.width()) {
            Ok(size) if self.is_openings && *rules == Rules::Standard => {
                Ok(solver.pass_cost(size)?.into_iter().collect())
            }
            _ if kind == Kind::Outcome && !self.is_openings => solver.cost(outline, &[]),
            _ => solver.cost(outline, &[kind]),
        }
    }

    /// The quickest table that fits, or else why none does.
    fn cheapest_table<'d>(
        &self,
        domains: &'d [Domain],
        kind: Kind,
        rules: &Rules,
    ) -> Result<(&'d Domain, Estimate), String> {
        let (dir, rules, kinds) = (self.target(), rules.clone(), vec![kind]);
        let options = Options { dir, rules, kinds, ..Options::default() };
        let (fitting, unfit): (Vec<_>, Vec<_>) = (domains.iter())
            .filter_map(|domain| {
                let (mut estimates, room) = estimate(domain, &options, 1).ok()?;
                Some((domain, estimates.pop()?, room.is_ok()))
            })
            .partition(|&(_, _, fits)| fits);
        // Among those that take no time to speak of, the first is the plainest.
        let time = |estimate: &Estimate| estimate.seconds.max(0.2);
        let best = fitting.into_iter().min_by(|a, b| time(&a.1).total_cmp(&time(&b.1)));
        best.map(|(domain, estimate, _)| (domain, estimate)).ok_or_else(|| {
            match unfit.iter().map(|(_, estimate, _)| estimate).min_by_key(|e| e.table_bytes) {
                Some(least) => format!(
                    "the smallest needs about {} of disk and {} of memory",
                    bytes(least.peak_bytes),
                    bytes(least.memory_bytes)
                ),
                None => "it is past the limits of every table".into(),
            }
        })
    }
}

/// The least domain of each sort that holds an outline. A rectangle's own box is always smaller
/// than all the diagrams of its cells.
fn domains_around(outline: &Position, rules: &Rules) -> Vec<Domain> {
    let size = BoxSize::new(outline.height().max(1), outline.width().max(1)).ok();
    let size = size.map(|size| rules.stored_box(size));
    let mut domains: Vec<_> =
        size.into_iter().flat_map(|s| [Domain::Box(s), Domain::Half(s)]).collect();
    if size.is_none_or(|size| size.cells() > outline.cells()) {
        domains.extend(u32::try_from(outline.cells()).map(Domain::Cells));
    }
    domains
}

/// A word for this system's shell.
pub(crate) fn quoted(word: &str) -> String {
    if cfg!(windows) { for_windows(word) } else { for_posix(word) }
}

fn is_plain(word: &str, marks: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

/// The usual crates would also quote commas, and split at each `^`.
fn for_posix(word: &str) -> String {
    match is_plain(word, "+,-./:=@_") {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// Only double quotes work in both `cmd` and PowerShell. Backslashes just before the closing quote
/// are doubled, or they would escape it.
fn for_windows(word: &str) -> String {
    let backslashes = &word[word.trim_end_matches('\\').len()..];
    match is_plain(word, r"+-./:=\_") {
        true => word.into(),
        false => format!("\"{}{backslashes}\"", word.replace('"', "\"\"")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_for_windows_are_in_double_quotes() {
        let words = [r"C:\tables", "5,2^2", r"my tables\", ""].map(for_windows);
        assert_eq!(words, [r"C:\tables", r#""5,2^2""#, r#""my tables\\""#, r#""""#]);
    }
}
