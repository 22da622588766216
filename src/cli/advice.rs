//! Advice about an uncovered position, as commands that work as they are printed.

use std::ffi::OsString;

use chomptb_reader::{Kind, Rules};
use clap::{ArgMatches, CommandFactory};

use super::{Cli, Dir};
use crate::answer::SolveOptions;
use crate::answer::advice::{Adviser, flag, quoted};
use crate::research::periods::ThreeRows;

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
    let kinds = commands.iter().find_map(|(_, flags)| flags.try_get_many::<Kind>("kinds").ok()?);

    let solve = commands.iter().any(can_solve).then(|| {
        let mut options = SolveOptions::for_this_machine();
        options.memory = memory.copied().unwrap_or(options.memory);
        options.kinds = kinds.into_iter().flatten().copied().collect();
        (with_solve(arguments), options)
    });
    let is_openings = matches.subcommand_name() == Some("openings");
    let own_cost = match error {
        chomptb_reader::Error::NotCovered { outline, rules: Rules::Standard, .. }
            if is_openings =>
        {
            let rows = outline.height().min(outline.width());
            (rows == 3).then(|| ThreeRows::openings_cost(outline.height().max(outline.width())))
        }
        _ => None,
    };
    let adviser = Adviser {
        dirs: &dir.paths(),
        names_dir: dir.is_named(),
        rules: rules.map(String::as_str),
        solve,
        is_openings,
        own_cost,
        afterwards: "",
        read_subfolder: |subfolder| {
            format!("add `{}`", flag("--dir", &subfolder.to_string_lossy()))
        },
    };
    adviser.explain(error)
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
