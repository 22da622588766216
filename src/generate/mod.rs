//! A run from start to end: check, solve into the journal, write the table.

mod estimate;
mod options;
mod rates;
mod request;
mod write;

use std::fs;
use std::time::Instant;

use chomptb_reader::internal::{Header, Ranker};
use chomptb_reader::{BoxSize, Kind, Table, TableInfo};
#[cfg(feature = "cli")]
pub(crate) use estimate::bytes;
pub use estimate::{Estimate, estimate};
pub use options::{Options, Progress, Report, Stage, TableReport};
use rayon::{ThreadPool, ThreadPoolBuilder};
use request::Request;
pub use request::file_name;

use crate::engine::{self, Crew, Method, Watch};
use crate::error::{Result, failed};
use crate::team::{Alone, Team};
use crate::verify;

/// Solves every position in a box, and writes a table of each kind.
///
/// A table is either whole or absent, and its bytes do not depend on threads or interruptions.
/// After any failure, the same call resumes from the journal that is left beside the table.
///
/// # Errors
/// Before any work: [`Error::Table`](crate::Error::Table) for a bad request or a damaged table in
/// the way, and [`Error::NoRoom`](crate::Error::NoRoom). Later, any other [`Error`](crate::Error).
pub fn generate(size: BoxSize, options: &Options) -> Result<Report> {
    generate_in_team(size, options, &Alone)
}

/// [`generate`], called with the same arguments by each process of a team. Only the leader's
/// report lists the tables.
pub fn generate_in_team(size: BoxSize, options: &Options, team: &dyn Team) -> Result<Report> {
    let request = team.agree(Request::new(size, options))?;
    let pool = ThreadPoolBuilder::new().num_threads(request.threads).build();
    let pool =
        pool.map_err(std::io::Error::other).map_err(failed("start threads for", &options.dir));
    let run = Run { pool: team.agree(pool)?, ranker: Ranker::new(request.size), request, team };

    // The leader looks at what is there, and tells the others what to solve and how.
    let (mut kept, mut methods) = (Vec::new(), Vec::new());
    let surveyed = if team.leads() { run.survey(&mut kept, &mut methods) } else { Ok(()) };
    let methods = team.gather(surveyed.map(|()| methods))?.swap_remove(0);

    let mut tables = kept;
    for pair in methods.chunks_exact(2) {
        tables.extend(run.make(run.request.kinds[pair[0] as usize], Method::decode(pair[1]))?);
    }
    tables.sort_by_key(|table| table.info.kind);
    Ok(Report { size: run.request.size, tables })
}

struct Run<'a> {
    request: Request<'a>,
    ranker: Ranker,
    pool: ThreadPool,
    team: &'a dyn Team,
}

impl Run<'_> {
    /// Checks the tables to keep and the room for the rest, and lists those as kind and method.
    fn survey(&self, kept: &mut Vec<TableReport>, methods: &mut Vec<u64>) -> Result<()> {
        let request = &self.request;
        let estimates = estimate::of(request, &self.ranker, self.team.size());
        estimate::check_room(request, &estimates, self.team.size())?;
        for (index, estimate) in (0..).zip(estimates) {
            let start = Instant::now();
            if estimate.kept {
                let (info, file) = (self.check_kept(estimate.kind)?, estimate.file);
                kept.push(TableReport {
                    file,
                    info,
                    kept: true,
                    resumed: 0,
                    elapsed: start.elapsed(),
                });
            } else {
                methods.extend([index, estimate.method.encode()]);
            }
        }
        let dir = &request.options.dir;
        fs::create_dir_all(dir).map_err(failed("create the directory", dir))
    }

    fn check_kept(&self, kind: Kind) -> Result<TableInfo> {
        let (request, file) = (&self.request, self.request.file(kind));
        // SAFETY: tables are replaced by renaming, and never changed in place.
        let table = unsafe { Table::open(&file) }?;
        let info = table.info();
        if (info.size, &info.rules, info.kind) != (request.size, &request.options.rules, kind) {
            let reason = format!("it holds {} {} for {} rules", info.size, info.kind, info.rules);
            return Err(chomptb_reader::Error::damaged(file, reason).into());
        }
        self.pool.install(|| verify::checksums(&table, &|_| ()))?;
        request.home(kind).remove_if_spent(&file);
        Ok(info.clone())
    }

    fn make(&self, kind: Kind, method: Method) -> Result<Option<TableReport>> {
        let (request, team, start) = (&self.request, self.team, Instant::now());
        let (options, home, file) = (request.options, request.home(kind), request.file(kind));
        let lock =
            team.leads().then(|| home.lock().and_then(|lock| home.prepare(method).map(|()| lock)));
        let lock = team.agree(lock.transpose())?;

        let total = request.size.count();
        let reporter = |stage| {
            move |done, resumed| {
                if let Some(callback) = &options.progress {
                    callback(&Progress { kind, stage, done, resumed, total });
                }
            }
        };
        let (solving, writing) = (reporter(Stage::Solving), reporter(Stage::Writing));
        let watch = Watch::new(options.stop.as_deref(), &solving);
        let (job, crew) =
            (request.job(kind, &self.ranker), Crew { team, pool: &self.pool, watch: &watch });
        let journal = engine::solve(&job, method, &home.dir, home.seal(method), &crew)?;

        // The others close their files first, so that the leader can delete them.
        let written = team.leads().then_some(journal).map(|journal| {
            let header =
                Header::new(request.size, options.rules.clone(), kind, request.codec(kind));
            let watch = Watch::new(options.stop.as_deref(), &writing);
            self.pool
                .install(|| write::table(header, &journal, &home.dir.join("table"), &file, &watch))
        });
        let (Some(info), Some(lock)) = (team.agree(written.transpose())?, lock) else {
            return Ok(None);
        };
        home.remove(lock);
        Ok(Some(TableReport {
            file,
            info,
            kept: false,
            resumed: watch.resumed(),
            elapsed: start.elapsed(),
        }))
    }
}
