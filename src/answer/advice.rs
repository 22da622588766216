//! What to do about a position that no table covers. Each front end supplies its own words.

use std::path::{Path, PathBuf};

use chomptb_reader::raw::Header;
use chomptb_reader::{BoxSize, Catalog, Domain, Kind, Position, Rules, Tablebase};

use super::cost::duration;
use super::{Cost, Excess, SolveOptions, Solver};
use crate::error::bytes;
use crate::generate::{Estimate, Prospect, prospect};
use crate::{Error, Options};

/// Advice must be quick, so it looks in no more subfolders than this.
const MOST_SUBFOLDERS: usize = 200;

/// A front end, as far as advice needs to know it.
pub struct Adviser<'a> {
    /// The directories that are read. A new table would go in the first.
    pub dirs: &'a [PathBuf],
    /// Whether a command must name that first directory.
    pub names_dir: bool,
    /// The rules as the user spelt them, if they did.
    pub rules: Option<&'a str>,
    /// How to ask for solving, and what that may use; `None` if the request has no such form.
    pub solve: Option<(String, SolveOptions)>,
    /// Whether the request is for a box's openings, which need less memory than its table.
    pub is_openings: bool,
    /// The seconds and bytes of solving, if the request has a quicker way than the solver's.
    pub own_cost: Option<(f64, u64)>,
    /// What must follow the command that writes a table, for it to be read.
    pub afterwards: &'a str,
    /// Says how to have a subfolder's tables read too.
    pub read_subfolder: fn(&Path) -> String,
}

impl Adviser<'_> {
    /// The error's message. If it is for lack of a table, the cheapest remedies that fit this
    /// machine follow, with their costs. That usually takes about a millisecond.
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
        let covers = |file: &PathBuf| {
            Header::read(file).is_ok_and(|Header { info, index, .. }| {
                let has_cells = |cells| matches!(info.domain, Domain::Cells(most) if most >= cells);
                let holds = match error {
                    CellsNotCovered { cells, .. } => has_cells(*cells),
                    _ => outline.is_some_and(|outline| index.holds(outline.rows())),
                };
                holds && info.kind.answers(kind) && info.rules == *rules
            })
        };
        if let Some(file) = self.dirs.iter().flat_map(|dir| tables_in(dir)).find(covers) {
            let name = file.file_name().unwrap_or_default().display();
            return format!(
                "{error}; {name} has appeared since the tables were opened, so open them again"
            );
        }
        let subfolders = self.subfolders_with_tables();
        if let Some(subfolder) = subfolders.iter().find(|dir| tables_in(dir).iter().any(covers)) {
            return format!(
                "{error}; a subfolder has one, so {}",
                (self.read_subfolder)(subfolder)
            );
        }
        let unread = subfolders.first().and_then(|dir| dir.file_name()).map(|name| {
            format!("; the subfolder {} has other tables, which are not read", name.display())
        });
        let solving = self.solve.as_ref().zip(outline).map(|((words, options), outline)| {
            let (seconds, memory) =
                match self.own_cost.filter(|&(_, bytes)| bytes <= options.memory) {
                    Some(cost) => cost,
                    None => Cost::total(&self.costs(outline, kind, rules, options)?),
                };
            let cost = format!("{}, {} of memory", duration(seconds), bytes(memory));
            Ok::<_, Error>((seconds, format!("{words} ({cost})")))
        });
        let table = self.cheapest_table(&domains, kind, rules).map(|(domain, estimate)| {
            let time = duration(estimate.seconds);
            let size = bytes(estimate.table_bytes);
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
        format!("{error}; {remedy}{}", unread.unwrap_or_default())
    }

    /// The folders directly inside the directories that have tables, and are not read themselves.
    fn subfolders_with_tables(&self) -> Vec<PathBuf> {
        let entries = self.dirs.iter().flat_map(|dir| dir.read_dir()).flatten().flatten();
        let is_unread = |path: &PathBuf| {
            let is_journal = path.extension().is_some_and(|extension| extension == "journal");
            path.is_dir() && !is_journal && !self.dirs.contains(path)
        };
        let unread = entries.map(|entry| entry.path()).filter(is_unread).take(MOST_SUBFOLDERS);
        let mut found: Vec<PathBuf> = unread.filter(|dir| !tables_in(dir).is_empty()).collect();
        found.sort();
        found
    }

    /// A table that was named in place of a directory gets its new neighbour beside it.
    fn target(&self) -> PathBuf {
        let dir = &self.dirs[0];
        match dir.parent().filter(|_| dir.is_file()) {
            Some(parent) => Path::new(".").join(parent),
            None => dir.clone(),
        }
    }

    fn generate(&self, domain: &Domain, kind: Kind) -> String {
        let mut command = match domain {
            Domain::Half(size) => format!("chomptb generate {size} --kinds {kind} --half"),
            _ => format!("chomptb generate {domain} --kinds {kind}"),
        };
        let flag = |name: &str, value: &str| format!(" {}", flag(name, value));
        command.extend(self.rules.map(|rules| flag("--rules", rules)));
        command.extend(self.names_dir.then(|| flag("--dir", &self.target().to_string_lossy())));
        let afterwards =
            if self.dirs[0].is_file() { " and then read that directory" } else { self.afterwards };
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
        let options = Options {
            dir: self.target(),
            rules: rules.clone(),
            kinds: vec![kind],
            ..Options::default()
        };
        let mut fitting = Vec::new();
        let mut needs = Vec::new();
        for domain in domains {
            match prospect(domain, &options) {
                Ok(Prospect::Fits(estimate)) => fitting.push((domain, *estimate)),
                Ok(Prospect::Needs { disk, memory }) => needs.push((disk, memory)),
                Err(_) => {}
            }
        }
        // Among those that take no time to speak of, the first is the plainest.
        let time = |estimate: &Estimate| estimate.seconds.max(0.2);
        let best = fitting.into_iter().min_by(|a, b| time(&a.1).total_cmp(&time(&b.1)));
        best.ok_or_else(|| {
            let Some((disk, memory)) = needs.into_iter().min() else {
                return "it is past the limits of every table".into();
            };
            let memory = memory.map(|memory| format!(" and {} of memory", bytes(memory)));
            format!(
                "the smallest needs about {} of disk{}",
                bytes(disk),
                memory.unwrap_or_default()
            )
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

fn tables_in(dir: &Path) -> Vec<PathBuf> {
    Catalog::files(dir).unwrap_or_default()
}

/// A flag and its value, for this system's shell.
pub(crate) fn flag(name: &str, value: &str) -> String {
    format!("{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value))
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
