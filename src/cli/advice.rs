//! Advice about an uncovered position, as commands that work as they are printed.

use std::ffi::OsString;
use std::path::Path;

use chomptb_reader::{Domain, Kind};
use clap::{ArgMatches, CommandFactory};

use super::{Cli, Dir};
use crate::answer::SolveOptions;
use crate::answer::advice::{Adviser, generate_command};

/// An error's message, with what to run if it is for lack of a table.
pub(super) fn explain(error: &chomptb_reader::Error, arguments: &[OsString], dir: &Dir) -> String {
    // Reading the arguments again gives the flags of any command, as the user spelt them.
    let matches = Cli::command().try_get_matches_from(arguments).unwrap_or_default();
    let commands = std::iter::successors(matches.subcommand(), |(_, within)| within.subcommand());
    let commands: Vec<(&str, &ArgMatches)> = commands.collect();
    let rules = commands.iter().find_map(|(_, flags)| flags.try_get_one::<String>("rules").ok()?);
    let can_solve =
        |(_, flags): &(_, &ArgMatches)| flags.try_get_one("solve").ok() == Some(Some(&false));
    let memory = commands.iter().find_map(|(_, flags)| flags.try_get_one::<u64>("memory").ok()?);

    // A table that was named in place of a directory gets its new neighbour beside it.
    let named = dir.path();
    let beside = |dir: &Path| dir.parent().map(|parent| Path::new(".").join(parent));
    let parent = beside(&named).filter(|_| named.is_file());
    let target = parent.as_ref().unwrap_or(&named);
    let generate = |domain: &Domain, kind: Kind| {
        let mut command = generate_command(domain, kind);
        command.extend(rules.map(|rules| flag("--rules", rules)));
        command.extend(dir.named().map(|_| flag("--dir", &target.to_string_lossy())));
        let then = if parent.is_some() { ", and read that directory" } else { "" };
        format!("run `{command}`{then}")
    };
    let solve = commands.iter().any(can_solve).then(|| {
        let options = SolveOptions::for_this_machine();
        (with_solve(arguments), SolveOptions { memory: memory.map_or(options.memory, |&m| m), ..options })
    });
    let is_openings = matches.subcommand_name() == Some("openings");
    Adviser { dir: target, solve, is_openings, generate: &generate }.explain(error)
}

/// The user's own command, with `--solve`.
fn with_solve(arguments: &[OsString]) -> String {
    let words = arguments.iter().skip(1).map(|word| quoted(&word.to_string_lossy()));
    let mut words: Vec<String> = words.collect();
    let end_of_flags = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.insert(end_of_flags, "--solve".into());
    match words.join(" ") {
        command if command.len() > 300 => "add `--solve`".into(),
        command => format!("run `chomptb {command}`"),
    }
}

fn flag(name: &str, value: &str) -> String {
    format!(" {name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value))
}

/// A word for a POSIX shell. The usual crates would also quote commas, and split at each `^`.
fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "+,-./:=@_".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
