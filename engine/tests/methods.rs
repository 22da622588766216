//! Every method against the definition, alone and in a team.

#[path = "support/team.rs"]
mod team;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, RwLock};

use chomptb_engine::*;
use chomptb_reader::raw::{CellRanker, FILLER, Ranker};
use chomptb_reader::{Kind, Position, Rules, Weights};
use rayon::ThreadPoolBuilder;

/// Numbers by place, which several threads can fill as the processes of a team do.
struct Shared {
    kind: Kind,
    numbers: RwLock<Vec<Option<i64>>>,
    /// Whether reading fails.
    broken: bool,
}

impl Source for &Shared {
    fn read(&self, cuts: &[u64]) -> Result<Vec<Run>> {
        if self.broken {
            return Err(Error::Storage("the disk failed".into()));
        }
        let numbers = self.numbers.read().unwrap();
        let run = |cut: &[u64]| {
            let part: Vec<i64> = (cut[0]..cut[1]).map(|at| numbers[at as usize].unwrap()).collect();
            Run::of_numbers(Rule::of(self.kind).form, cut[0], &part)
        };
        Ok(cuts.windows(2).map(run).collect())
    }
}

impl Sink for &Shared {
    fn missing(&self, places: Range<u64>) -> Vec<Range<u64>> {
        let numbers = self.numbers.read().unwrap();
        let lacking: Vec<u64> = places.filter(|&at| numbers[at as usize].is_none()).collect();
        lacking.chunk_by(|a, b| a + 1 == *b).map(|gap| gap[0]..gap[gap.len() - 1] + 1).collect()
    }

    fn write(&mut self, runs: &[&Run], cx: &Context) -> Result<()> {
        for run in runs {
            let mut numbers = self.numbers.write().unwrap();
            (0..run.len())
                .for_each(|at| numbers[(run.places.start + at) as usize] = Some(run.get(at)));
        }
        cx.team.agree(Ok(()))
    }

    fn source(&self) -> Result<&dyn Source> {
        Ok(self)
    }
}

/// Solves a job with tiny sections and no cache, and gives each process's result.
fn run(job: &Job, method: Method, processes: usize, sink: &Shared) -> Vec<Result<()>> {
    let overrides = Some(SizeOverrides { section: 150, cache_bytes: 0 });
    let (threads, memory, method) = (2, 1e9, Some(method));
    let resources =
        Resources { threads, processes, memory, writing: 0.0, resumable: true, method, overrides };
    let plan = Plan::new(job, resources);
    team::in_team(processes, |team| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        solve(
            job,
            &plan,
            &mut { sink },
            &Context { team, pool: &pool, monitor: &Monitor::default() },
        )
    })
}

fn empty_sink(job: &Job) -> Shared {
    let numbers = RwLock::new(vec![None; job.ranker.count() as usize]);
    Shared { kind: job.kind, numbers, broken: false }
}

/// The numbers in order of place, from the game's list of moves and the kind's rule alone.
fn by_definition(job: &Job) -> Vec<Option<i64>> {
    let mut known: BTreeMap<Position, i64> = BTreeMap::new();
    let weight = |position: &Position| job.rules.with_game(|game| game.weight(position.rows()));
    let number = |place| {
        let mut rows = Vec::new();
        match job.ranker {
            Space::Outline(ranker) => {
                rows.resize(ranker.rows(), 0);
                ranker.unrank(place, &mut rows);
            }
            Space::Cells(ranker) => ranker.unrank(place, &mut rows),
        }
        let position = Position::new(rows).unwrap();
        let Ok(moves) = job.rules.moves(&position) else { return Some(FILLER) };
        let followers: Vec<i64> =
            moves.iter().map(|(_, left)| known[left] + weight(left)).collect();
        let number = weight(&position) + (Rule::of(job.kind).value)(&followers);
        known.insert(position, number);
        Some(number)
    };
    (0..job.ranker.count()).map(number).collect()
}

fn outline(text: &str) -> Space {
    Space::Outline(Ranker::inside(&text.parse().unwrap()).unwrap())
}

#[test]
fn every_game_kind_and_method_gives_the_defined_values() {
    let weights: Vec<i64> = (0..90).map(|cell| cell * 37 % 23 - 11).collect();
    let mut games = vec![Rules::Weighted(Weights::from_grid(10, &weights).unwrap())];
    games.push(Rules::Skew(Position::default()));
    games.extend(
        ["standard", "bounded:3", "crosses", "skew:2,1", "skew:3,3,2,1,1"]
            .map(|name| name.parse::<Rules>().unwrap()),
    );
    let spaces =
        [outline("6x6"), outline("9,7,7,4,2,1,1,1"), Space::Cells(CellRanker::new(16).unwrap())];
    for (rules, ranker) in games.iter().flat_map(|rules| spaces.iter().map(move |s| (rules, s))) {
        for &kind in rules.kinds() {
            if kind == Kind::Score && matches!(ranker, Space::Cells(_)) {
                continue;
            }
            let job = Job { rules, kind, ranker };
            let expected = by_definition(&job);
            for (method, processes) in [
                (Method::Blocks(12), 1),
                (Method::Blocks(40), 3),
                (Method::Blocks(4000), 1),
                (Method::Stream, 2),
            ] {
                let sink = empty_sink(&job);
                run(&job, method, processes, &sink).into_iter().for_each(Result::unwrap);
                let found = sink.numbers.into_inner().unwrap();
                assert!(found == expected, "{rules} {kind} by {method:?} in {processes}");
            }
        }
    }
}

#[test]
fn a_team_resumes_from_any_place() {
    for (ranker, method) in [
        (outline("5x8"), Method::Blocks(20)),
        (outline("5x8"), Method::Stream),
        (Space::Cells(CellRanker::new(17).unwrap()), Method::Blocks(20)),
    ] {
        let job = Job { rules: &Rules::Standard, kind: Kind::Grundy, ranker: &ranker };
        let expected = by_definition(&job);
        for kept in [1, 77, 600, expected.len()] {
            let sink = empty_sink(&job);
            sink.numbers.write().unwrap()[..kept].copy_from_slice(&expected[..kept]);
            run(&job, method, 2, &sink).into_iter().for_each(Result::unwrap);
            assert!(sink.numbers.into_inner().unwrap() == expected, "{method:?} from {kept}");
        }
    }
}

#[test]
fn one_process_has_a_failure_and_all_stop() {
    let job = Job { rules: &Rules::Standard, kind: Kind::Length, ranker: &outline("7x7") };
    let results = run(&job, Method::Blocks(20), 3, &Shared { broken: true, ..empty_sink(&job) });
    let mut errors: Vec<String> = results.into_iter().map(|r| r.unwrap_err().to_string()).collect();
    errors.sort();
    assert_eq!(errors, ["another process failed", "another process failed", "the disk failed"]);
}

fn roomy(resumable: bool) -> Resources {
    Resources {
        threads: 2,
        processes: 1,
        memory: 8e9,
        writing: 0.8,
        resumable,
        method: None,
        overrides: None,
    }
}

#[test]
fn the_time_of_a_hook_has_no_cliff() {
    let seconds = |n: u32| {
        let ranker = outline(&format!("{n},1^{}", n - 1));
        Plan::new(
            &Job { rules: &Rules::Standard, kind: Kind::Outcome, ranker: &ranker },
            roomy(false),
        )
        .seconds
    };
    for n in [1000, 2048, 4090, 4100, 8190] {
        assert!(seconds(2 * n) < 5.0 * seconds(n), "{n}");
    }
}

#[test]
fn progress_rises_to_the_total_and_the_flag_stops_it() {
    let job = Job { rules: &Rules::Standard, kind: Kind::Grundy, ranker: &outline("8x8") };
    let plan = Plan::new(&job, roomy(true));
    let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for stops in [false, true] {
        let (stop, reports) = (AtomicBool::new(false), Mutex::new(Vec::new()));
        let report = |done, _| {
            reports.lock().unwrap().push(done);
            stop.store(stops && done > 0, Relaxed);
        };
        let monitor = Monitor::new(Some(&stop), &report);
        monitor.start(job.ranker.count());
        let cx = Context { team: &Alone, pool: &pool, monitor: &monitor };
        let solved = solve(&job, &plan, &mut &empty_sink(&job), &cx);
        let reports = reports.lock().unwrap();
        assert!(reports.is_sorted());
        assert_eq!(matches!(solved, Err(Error::Interrupted)), stops);
        assert_eq!(reports.last() == Some(&job.ranker.count()), !stops);
    }
}
