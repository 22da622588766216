//! Runs that are stopped, killed or starved, and then finished.

use std::fs;
use std::process::Child;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};
use std::time::Duration;

use chomptb::internal::Method;
use chomptb::reader::{BoxSize, Kind, Rules, Table};
use chomptb::{Error, Options, Stage, generate};
use fastrand::Rng;

use crate::support::{KINDS, Ran, Sandbox, parse, solve};

/// Runs until this share of a stage is done.
fn interrupt(size: BoxSize, options: &Options, stage: Stage, share: f64) -> Result<(), Error> {
    let (stop, mut options) = (Arc::new(AtomicBool::new(false)), options.clone());
    options.stop = Some(stop.clone());
    options.progress = Some(Arc::new(move |progress| {
        if progress.stage == stage && progress.done as f64 >= share * progress.total as f64 {
            stop.store(true, Relaxed);
        }
    }));
    generate(size, &options).map(drop)
}

/// Finishes a run, checks that it leaves only the right table, and gives the diagrams resumed.
#[track_caller]
fn finish(sandbox: &Sandbox, size: BoxSize, options: &Options) -> u64 {
    let made = generate(size, options).unwrap().tables.remove(0);
    let whole = solve(size, options.kinds[0], |plain| plain.rules = options.rules.clone());
    assert!(fs::read(made.file).unwrap() == whole, "{size} {options:?}");
    assert_eq!(sandbox.listing().len(), 1);
    made.resumed
}

#[test]
fn torn_and_damaged_records_are_solved_again() {
    let (mut random, mut resumed) = (Rng::with_seed(6), 0);
    for (size, rules, method) in [
        ("9x10", "standard", Method::Blocks(200)),
        ("7x8", "crosses", Method::Blocks(50)),
        ("2x500", "standard", Method::Stream),
        ("3x200", "standard", Method::Stream),
        ("5x24", "standard", Method::Stream),
    ] {
        for (kind, harm) in KINDS.into_iter().flat_map(|kind| (0..4).map(move |harm| (kind, harm)))
        {
            let (sandbox, size) = (Sandbox::new(), parse(size));
            let mut options = sandbox.options(kind, Some(method));
            (options.rules, options.threads) = (parse(rules), Some(random.usize(1..4)));
            let stopped = interrupt(size, &options, Stage::Solving, 0.2 + 0.7 * random.f64());
            assert!(matches!(stopped, Err(Error::Interrupted)));

            let part = format!("tables/{}/part-0", sandbox.listing()[0]);
            let mut bytes = sandbox.read(&part);
            let at = random.usize(bytes.len() / 2..bytes.len());
            match harm {
                0 => bytes.truncate(at),
                1 => bytes[at] ^= 1 << random.u8(..8),
                2 => bytes[at..].fill(0),
                _ => bytes.extend((0..101).map(|_| random.u8(..))),
            }
            sandbox.write(&part, bytes);
            // The method comes from the journal.
            (options.method, options.threads) = (None, Some(2));
            resumed += u32::from(finish(&sandbox, size, &options) > 0);
        }
    }
    // Threads race, so now and then the harm falls on a stream's first record.
    assert!(resumed > 50, "only {resumed} of 60 runs kept any work");
}

#[test]
fn a_run_stopped_while_writing_leaves_no_table_and_solves_nothing_again() {
    let (sandbox, size) = (Sandbox::new(), parse("12x12"));
    let mut options = sandbox.options(Kind::Grundy, None);
    options.threads = Some(1);
    assert!(matches!(interrupt(size, &options, Stage::Writing, 0.1), Err(Error::Interrupted)));
    assert_eq!(sandbox.listing(), ["12x12.grundy.chomp.journal"]);
    assert_eq!(finish(&sandbox, size, &options), size.count());
}

#[test]
fn a_journal_of_anything_else_is_never_trusted() {
    let (size, method) = (parse("8x9"), Some(Method::Blocks(100)));
    for (other, rules, kind, keep_plan) in [
        ("8x10", "standard", Kind::Grundy, false),
        ("8x9", "crosses", Kind::Grundy, false),
        ("8x9", "standard", Kind::Length, false),
        ("8x9", "crosses", Kind::Grundy, true),
    ] {
        let (ours, theirs) = (Sandbox::new(), Sandbox::new());
        let (options, mut foreign) =
            (ours.options(Kind::Grundy, method), theirs.options(kind, method));
        foreign.rules = parse::<Rules>(rules);
        interrupt(size, &options, Stage::Solving, 0.5).unwrap_err();
        interrupt(parse(other), &foreign, Stage::Solving, 0.5).unwrap_err();
        for file in &["part-0", "plan"][..if keep_plan { 1 } else { 2 }] {
            let bytes = theirs.read(&format!("tables/{}/{file}", theirs.listing()[0]));
            ours.write(&format!("tables/8x9.grundy.chomp.journal/{file}"), bytes);
        }
        assert_eq!(finish(&ours, size, &options), 0);
    }

    // A plan starts with the engine's version.
    let (sandbox, plan) = (Sandbox::new(), "tables/8x9.grundy.chomp.journal/plan");
    let options = sandbox.options(Kind::Grundy, method);
    interrupt(size, &options, Stage::Solving, 0.5).unwrap_err();
    sandbox.write(plan, [&[0xff], &sandbox.read(plan)[1..]].concat());
    assert_eq!(finish(&sandbox, size, &options), 0);
}

#[test]
fn a_second_run_is_refused_while_the_first_goes_on() {
    let (sandbox, turn) = (Sandbox::new(), Arc::new(Barrier::new(2)));
    let (mut options, held, once) =
        (sandbox.options(Kind::Outcome, None), turn.clone(), std::sync::Once::new());
    options.progress = Some(Arc::new(move |_| once.call_once(|| _ = (held.wait(), held.wait()))));
    std::thread::scope(|scope| {
        scope.spawn(|| finish(&sandbox, parse("9x9"), &options));
        turn.wait();
        let second = sandbox.run("generate 9x9 --kinds outcome");
        turn.wait();
        assert!(second.code == 1 && second.err.contains("holds the lock"), "{second:?}");
    });
}

#[cfg(unix)]
#[test]
fn readers_keep_the_old_table_while_force_replaces_it() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 11x11 --kinds grundy");
    // SAFETY: `--force` renames over the file, which is what this tests.
    let open = || unsafe { Table::open(sandbox.path("tables/11x11.grundy.chomp")) }.unwrap();
    let old = open();
    sandbox.ok("generate 11x11 --kinds grundy --codec packed --force");
    assert_eq!([old.info().codec, open().info().codec].map(|c| c.to_string()), ["zstd", "packed"]);
    old.verify().unwrap();
}

/// Waits until a file has this many bytes, or the run has ended.
fn wait_for(sandbox: &Sandbox, run: &mut Child, file: &str, bytes: u64) -> bool {
    while sandbox.path(file).metadata().map_or(0, |about| about.len()) < bytes {
        if run.try_wait().unwrap().is_some() {
            return false;
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    true
}

#[test]
fn killed_runs_end_with_the_same_bytes() {
    let (mut random, mut kills) = (Rng::with_seed(7), 0);
    for (size, kind, limit, journal_bytes) in [
        ("15x15", "outcome", 4096, 2_000_000),
        ("12x12", "grundy", 2048, 2_700_000),
        ("4x300", "outcome", 0, 1_800_000),
        ("3x250", "length", 0, 4_000_000),
        ("4x70", "grundy", 0, 1_100_000),
    ] {
        let (sandbox, file) = (Sandbox::new(), format!("tables/{size}.{kind}.chomp"));
        let command = format!("generate {size} --kinds {kind} --block-limit {limit}");
        let mut points: Vec<_> =
            (0..10).map(|_| ("part-0", random.u64(1..journal_bytes))).collect();
        points.sort_unstable();
        for (watched, bytes) in points.into_iter().chain([("table", 1)]) {
            let mut run = sandbox.command(&command).spawn().unwrap();
            kills += u32::from(wait_for(
                &sandbox,
                &mut run,
                &format!("{file}.journal/{watched}"),
                bytes,
            ));
            run.kill().unwrap();
            run.wait().unwrap();
        }
        sandbox.ok(&command);
        assert!(sandbox.read(&file) == solve(parse(size), parse(kind), |_| ()), "{command}");
        assert_eq!(sandbox.listing().len(), 1);
    }
    assert!(kills >= 5, "only {kills} runs were killed");
}

#[cfg(unix)]
#[test]
fn signals_exit_with_130_and_the_same_command_resumes() {
    for (name, size) in [("INT", "19x19"), ("TERM", "3x9000")] {
        let (sandbox, command) = (Sandbox::new(), format!("generate {size} --kinds outcome"));
        let part = format!("tables/{size}.outcome.chomp.journal/part-0");
        for resumes in [false, true] {
            let bytes = sandbox.path(&part).metadata().map_or(0, |about| about.len());
            let mut run = sandbox.command(&command).spawn().unwrap();
            assert!(wait_for(&sandbox, &mut run, &part, bytes + 100_000));
            crate::support::signal(&run, name);
            let ran = Ran::from(run.wait_with_output().unwrap());
            assert!(ran.code == 130 && ran.err.contains("the same command resumes"), "{ran:?}");
            assert_eq!(ran.err.contains("resuming outcome at"), resumes);
        }
    }
}

#[cfg(unix)]
#[test]
fn writes_that_fail_part_way_are_reported_and_then_resumed() {
    for (size, limit) in [("12x12", 4096), ("3x200", 0)] {
        let sandbox = Sandbox::new();
        let command = format!("generate {size} --kinds grundy --block-limit {limit}");
        // A limit on the size of files fails a write as a full disk does.
        let starve = |file: &str| {
            let script = format!("trap '' XFSZ; ulimit -f 601; exec chomptb {command}");
            let ran = Ran::of(sandbox.program("sh").args(["-c", &script]));
            let cause = format!("cannot write tables/{size}.grundy.chomp.journal/{file}");
            assert!(ran.code == 1 && ran.err.contains(&cause), "{ran:?}");
            assert_eq!(sandbox.listing(), [format!("{size}.grundy.chomp.journal")]);
        };
        starve("part-0");
        let options = sandbox.options(Kind::Grundy, None);
        interrupt(parse(size), &options, Stage::Solving, 1.0).unwrap_err();
        starve("table");
        assert_eq!(finish(&sandbox, parse(size), &options), parse::<BoxSize>(size).count());
    }
}
