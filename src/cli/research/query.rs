//! The arguments that `list`, `census` and `export` share.

use anyhow::Result;
use chomptb_reader::Domain;

use crate::answer::Solver;
use crate::cli::Dir;
use crate::cli::solve::SolveFlag;
use crate::cli::source::RulesFlag;
use crate::research::{Field, Query};

#[derive(clap::Args)]
pub(in crate::cli) struct QueryFlags {
    /// The box, as ROWSxCOLS; or cells:N, for all diagrams of at most N cells
    #[arg(value_name = "BOX")]
    pub region: Domain,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    solve: SolveFlag,
    #[command(flatten)]
    filters: Filters,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters (a RANGE is 3, 3..5 or 3..)")]
struct Filters {
    /// Keep the positions with this outcome
    #[arg(long, value_parser = ["P", "N"], ignore_case = true)]
    outcome: Option<String>,
    /// Keep those with these Grundy values
    #[arg(long, value_name = "RANGE")]
    grundy: Option<String>,
    /// Keep those whose games last so many moves
    #[arg(long, value_name = "RANGE")]
    length: Option<String>,
    /// Keep those with these scores, under weighted rules
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    score: Option<String>,
    /// Keep those with so many winning moves
    #[arg(long, value_name = "RANGE")]
    winning_moves: Option<String>,
    /// Keep those with so many cells
    #[arg(long, value_name = "RANGE")]
    cells: Option<String>,
    /// Keep those with so many different row lengths
    #[arg(long, value_name = "RANGE")]
    corners: Option<String>,
    /// Keep those whose largest square has such a side
    #[arg(long, value_name = "RANGE")]
    durfee: Option<String>,
    /// Keep those with these rows below the first two; 0 for none
    #[arg(long, value_name = "ROWS")]
    tail: Option<String>,
    /// Keep those in which these rows, such as 1,2, are equally long
    #[arg(long, value_name = "ROWS", value_delimiter = ',')]
    equal: Vec<u32>,
    /// Keep those that are their own mirror image
    #[arg(long)]
    self_conjugate: bool,
    /// Keep those in which no two rows are equal
    #[arg(long)]
    distinct: bool,
    /// Of those, keep the ones with the greatest grundy, length, score, winning-moves, cells,
    /// corners or durfee
    #[arg(long, value_name = "FIELD")]
    max: Option<Field>,
    /// Of those, keep the ones with the least value of a field
    #[arg(long, value_name = "FIELD")]
    min: Option<Field>,
}

impl QueryFlags {
    pub fn threads(&self) -> Option<usize> {
        self.solve.limits.threads
    }

    pub fn open(&self, dir: &Dir) -> Result<(Solver, Query)> {
        let query = self.filters.query()?;
        Ok((self.solve.solver(self.rules.open(dir)?)?, query))
    }
}

impl Filters {
    fn query(&self) -> Result<Query> {
        let Self { self_conjugate, distinct, max, min, .. } = *self;
        let equal = self.equal.clone();
        let mut query = Query { equal, self_conjugate, distinct, max, min, ..Query::default() };
        for (name, text) in [
            ("outcome", &self.outcome),
            ("grundy", &self.grundy),
            ("length", &self.length),
            ("score", &self.score),
            ("winning-moves", &self.winning_moves),
            ("cells", &self.cells),
            ("corners", &self.corners),
            ("durfee", &self.durfee),
            ("tail", &self.tail),
        ] {
            text.iter().try_for_each(|text| query.set(name, text))?;
        }
        Ok(query)
    }
}
