//! What the server's owner can do about a missing table.

use std::path::{Path, PathBuf};

use chomptb_reader::{Error, Rules, Tablebase};

use crate::answer::SolveOptions;
use crate::answer::advice::Adviser;
use crate::serve::api::Games;

/// The estimated seconds of solving for one request, and the bytes for all, unless flags differ.
pub(crate) const SOLVE_SECONDS: f64 = 2.0;
pub(crate) const SOLVE_MEMORY: u64 = 512_000_000;

/// The games of a server whose tables are in `dirs`.
pub(crate) fn games(
    all: Vec<Tablebase>,
    dirs: Vec<PathBuf>,
    solving: Option<SolveOptions>,
) -> Games {
    let mut games = Games::new(all, solving);
    games.advice = Some(Box::new(move |error| advise(error, &dirs)));
    games
}

/// The error's message, with its remedies. It gives none of the owner's paths.
fn advise(error: &Error, dirs: &[PathBuf]) -> String {
    let rules = match error {
        Error::NotCovered { rules: Rules::Weighted(_), .. } => Some("weighted:FILE".into()),
        Error::NotCovered { rules, .. } if *rules != Rules::Standard => Some(rules.to_string()),
        _ => None,
    };
    let options =
        SolveOptions { memory: SOLVE_MEMORY, seconds: SOLVE_SECONDS, ..SolveOptions::default() };
    let adviser = Adviser {
        dirs,
        names_dir: false,
        rules: rules.as_deref(),
        solve: Some(("start the server with `--solve`".into(), options)),
        is_openings: false,
        own_cost: None,
        afterwards: " into the server's directory",
        read_subfolder,
    };
    adviser.explain(error)
}

fn read_subfolder(subfolder: &Path) -> String {
    let name = subfolder.file_name().unwrap_or_default().display();
    format!("start the server with another `--dir`, for the subfolder {name}")
}
