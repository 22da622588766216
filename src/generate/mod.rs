//! A run on disk: what it will take, its lock, and the table that it writes as it goes.

pub(crate) mod check;
pub(crate) mod disk;
mod estimate;
mod grow;
mod half;
mod journal;
pub(crate) mod machine;
mod options;
mod rates;
mod request;
mod store;
mod table;

use std::fs;

use chomptb_reader::{BoxSize, Domain, Rules};
pub use estimate::{Estimate, estimate};
pub(crate) use estimate::{Prospect, prospect};
pub use journal::Journal;
#[cfg(feature = "cli")]
pub(crate) use machine::disk_free;
pub use options::{Notice, Options, Progress, Report, Stage, TableReport};

use crate::error::{Result, failed};
use chomptb_engine::{Alone, Plan, Team};

/// Solves every position in a box, and writes a table of each kind.
///
/// A table is either whole or absent, and its bytes do not depend on threads, memory or
/// interruptions. After any failure, the same call resumes from the journal that is left beside the
/// table. If the directory has a table of the same rows and fewer columns, the run starts from that.
///
/// # Errors
/// Before any work: [`Error::Table`](crate::Error::Table) for a bad request or a damaged table in
/// the way, [`Error::OtherJournal`](crate::Error::OtherJournal) and
/// [`Error::NoRoom`](crate::Error::NoRoom). Later, any other [`Error`](crate::Error).
pub fn generate(size: BoxSize, options: &Options) -> Result<Report> {
    generate_domain(&size.into(), options)
}

/// [`generate`] for a box, half a box, or all diagrams of at most so many cells. The last starts
/// from a table of fewer cells, if the directory has one.
///
/// ```
/// use chomptb::reader::{Domain, Kind};
///
/// # let dir = tempfile::tempdir()?;
/// let mut options = chomptb::Options::default();
/// (options.dir, options.kinds) = (dir.path().into(), vec![Kind::Outcome]);
/// let report = chomptb::generate_domain(&Domain::Half("12x12".parse()?), &options)?;
/// assert_eq!(report.tables[0].info.p_positions, 26_838);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As [`generate`].
pub fn generate_domain(domain: &Domain, options: &Options) -> Result<Report> {
    generate_in_team(domain, options, &Alone)
}

/// [`generate_domain`], called with the same arguments by each process of a team. Only the
/// leader's report lists the tables.
pub fn generate_in_team(domain: &Domain, options: &Options, team: &dyn Team) -> Result<Report> {
    let targets = team.agree(request::targets(domain, options))?;
    let pool = team.agree(machine::thread_pool(targets[0].threads))?;
    let size = targets[0].header.index.size();

    // The leader looks at what is there, and tells the others what to solve and how.
    let mut tables = Vec::new();
    let plans: Vec<Option<Plan>> = team.follow(|| -> Result<_> {
        let (estimates, room) =
            estimate::assess(&targets, team.size(), machine::disk_free(&options.dir))?;
        room?;
        if let Rules::Weighted(grid) = &options.rules
            && (grid.rows(), grid.cols()) != (size.rows(), size.cols())
        {
            options.notify(Notice::SpareWeights { rows: grid.rows(), cols: grid.cols(), size });
        }
        for target in targets.iter().filter(|target| target.kept) {
            tables.push(pool.install(|| table::check_kept(target))?);
        }
        fs::create_dir_all(&options.dir).map_err(failed("create the directory", &options.dir))?;
        Ok(estimates.iter().map(|estimate| (!estimate.kept).then_some(estimate.plan)).collect())
    })?;
    for (target, plan) in targets.into_iter().zip(plans) {
        if let Some(plan) = plan {
            tables.extend(table::make(target, &plan, team, &pool)?);
        }
    }
    tables.sort_by_key(|table| table.info.kind);
    Ok(Report { size, tables })
}
