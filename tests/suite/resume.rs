//! Runs that are stopped, killed or starved, and then finished.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Child;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier, Mutex, Once};
use std::time::Duration;

use chomptb::internal::{Method, SizeOverrides, generate_in_team};
use chomptb::reader::{BoxSize, Codec, Domain, ErrorKind, Kind, Rules, Table};
use chomptb::{Error, Options, Stage, generate, generate_domain};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::cases::Cases;
use crate::support::{KINDS, Ran, Sandbox, in_project, parse, solve};
use crate::team::in_team;

/// Options for a run that stops once this share of a stage is done.
fn stopping(options: &Options, stage: Stage, share: f64) -> Options {
    let stop = Arc::new(AtomicBool::new(false));
    let mut options = options.clone();
    options.stop = Some(stop.clone());
    options.progress = Some(Arc::new(move |progress| {
        if progress.stage == stage && progress.done as f64 >= share * progress.total as f64 {
            stop.store(true, Relaxed);
        }
    }));
    options
}

/// Runs until this share of a stage is done, which must interrupt it.
#[track_caller]
pub fn interrupt(domain: impl Into<Domain>, options: &Options, stage: Stage, share: f64) {
    let stopped = generate_domain(&domain.into(), &stopping(options, stage, share));
    assert!(matches!(stopped, Err(Error::Interrupted)), "{stopped:?}");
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

/// Options with tiny sections and no cache, so that a small box crosses many and reads them back.
pub fn squeezed(sandbox: &Sandbox, kind: Kind, method: Option<Method>, section: u64) -> Options {
    let mut options = sandbox.options(kind, method);
    options.overrides = Some(SizeOverrides { section, cache_bytes: 0 });
    options
}

/// Damages the second half of a file, in one of four ways.
fn harm(bytes: &mut Vec<u8>, how: u8, at: Index, noise: &[u8]) {
    let at = bytes.len() - 1 - at.index(bytes.len().div_ceil(2));
    match how {
        0 => bytes.truncate(at),
        1 => bytes[at] ^= 1 << (noise[0] % 8),
        2 => bytes[at..].fill(0),
        _ => bytes.extend(noise),
    }
}

#[test]
fn torn_and_damaged_sections_are_solved_again() {
    let (mut cases, mut resumed) = (Cases::new(), 0);
    // Outcomes need a larger box than numbers do, to fill some pages.
    for (sizes, rules, method) in [
        (["10x11", "9x9"], "standard", Method::Blocks(200)),
        (["8x9", "7x9"], "crosses", Method::Blocks(50)),
        (["2x900", "2x400"], "standard", Method::Stream),
        (["3x250", "3x80"], "standard", Method::Stream),
        (["5x34", "5x22"], "standard", Method::Stream),
    ] {
        for kind in KINDS {
            let size: BoxSize = parse(sizes[usize::from(kind != Kind::Outcome)]);
            let file = select(vec!["table", "table", "log"]);
            let damage = (file, 0..4u8, any::<Index>(), vec(0..=255u8, 1..200));
            let runs = (1..4usize, 0.6..0.9, damage, any::<[bool; 2]>());
            cases.check(4, runs, |(threads, share, damage, [same_method, same_sections])| {
                let sandbox = Sandbox::new();
                let mut options = squeezed(&sandbox, kind, Some(method), size.count() / 100);
                options.rules = parse(rules);
                options.threads = Some(threads);
                interrupt(size, &options, Stage::Solving, share);

                let (file, how, at, noise) = damage;
                let file = format!("tables/{}/{file}", sandbox.listing()[0]);
                let mut bytes = sandbox.read(&file);
                harm(&mut bytes, how, at, &noise);
                sandbox.write(&file, bytes);
                // Any method, and any size of section, can go on from any other.
                options.method = Some(method).filter(|_| same_method);
                options.overrides = options.overrides.filter(|_| same_sections);
                resumed += u32::from(finish(&sandbox, size, &options) > 0);
            });
        }
    }
    assert!(resumed > 50, "only {resumed} of 60 runs kept any work");
}

/// Whether every member of a team of this size succeeds.
fn succeeds_in_team(domain: &Domain, options: &Options, size: usize) -> bool {
    in_team(size, |team| generate_in_team(domain, options, team).is_ok()).into_iter().all(|ok| ok)
}

#[test]
fn a_team_is_resumed_by_one_of_another_size() {
    let mut cases = Cases::new();
    for domain in ["8x9", "half:8x9", "2x200", "cells:28"].map(parse::<Domain>) {
        cases.check(3, (select(&KINDS[..]), 2..4usize, 1..4usize), |(kind, first, second)| {
            let sandbox = Sandbox::new();
            let mut options = squeezed(&sandbox, kind, Some(Method::Blocks(100)), 700);
            options.threads = Some(1);
            assert!(!succeeds_in_team(&domain, &stopping(&options, Stage::Solving, 0.6), first));
            assert!(succeeds_in_team(&domain, &options, second));
            let alone = Sandbox::new();
            let made = generate_domain(&domain, &alone.options(kind, None)).unwrap();
            assert_eq!(sandbox.listing(), alone.listing());
            let file = format!("tables/{}", sandbox.listing()[0]);
            assert!(sandbox.read(&file) == fs::read(&made.tables[0].file).unwrap(), "{domain}");
        });
    }
}

#[test]
fn a_value_that_outgrows_its_width_has_nothing_solved_twice() {
    for (size, kind, method) in [
        ("2x171", Kind::Grundy, Method::Stream),
        ("2x200", Kind::Grundy, Method::Blocks(300)),
        ("2x200", Kind::Length, Method::Blocks(300)),
    ] {
        let size: BoxSize = parse(size);
        let reports = Arc::new(Mutex::new(Vec::new()));
        let sandbox = Sandbox::new();
        let mut options = squeezed(&sandbox, kind, Some(method), 300);
        options.threads = Some(1);
        let seen = reports.clone();
        options.progress = Some(Arc::new(move |progress| seen.lock().unwrap().push(progress.done)));
        let made = generate(size, &options).unwrap().tables.remove(0);
        assert!(made.info.max_value > 255, "{size} {kind} fits a byte");
        // Solving anything twice would reach the total early.
        let reports = reports.lock().unwrap();
        assert!(
            reports.is_sorted() && reports.iter().filter(|&&done| done == size.count()).count() < 4
        );

        // Stop it before the values widen, and again after they have.
        let sandbox = Sandbox::new();
        let options = squeezed(&sandbox, kind, Some(method), 300);
        interrupt(size, &options, Stage::Solving, 0.3);
        interrupt(size, &options, Stage::Writing, 1.0);
        let journal = sandbox.path("tables").join(&sandbox.listing()[0]);
        assert!(journal.join("wide-2/table").exists() && !journal.join("table").exists());
        assert_eq!(finish(&sandbox, size, &options), size.count());
    }
}

#[test]
fn a_section_damaged_during_a_run_is_never_pulled_from() {
    for (kind, rules) in KINDS.into_iter().zip(["standard", "standard", "crosses"]) {
        let (sandbox, size) = (Sandbox::new(), parse::<BoxSize>("9x11"));
        let mut options = squeezed(&sandbox, kind, Some(Method::Blocks(100)), 1000);
        options.rules = parse(rules);
        let (mut harmed, dir, once) = (options.clone(), options.dir.clone(), Once::new());
        harmed.progress = Some(Arc::new(move |progress| {
            if progress.done > progress.total / 2 {
                once.call_once(|| {
                    let table =
                        dir.read_dir().unwrap().next().unwrap().unwrap().path().join("table");
                    let mut bytes = fs::read(&table).unwrap();
                    let at = bytes.len() * 3 / 4;
                    bytes[at] ^= 4;
                    fs::File::options().write(true).open(table).unwrap().write_all(&bytes).unwrap();
                });
            }
        }));
        match generate(size, &harmed) {
            Err(Error::Table(error)) => assert_eq!(error.kind(), ErrorKind::Damaged),
            other => panic!("{kind}: {other:?}"),
        }
        assert!(finish(&sandbox, size, &options) > 0);
    }
}

#[test]
fn a_table_grows_from_a_sound_one_with_fewer_columns() {
    for (smaller, larger, flags) in [
        ("8x10", "8x13", "--section-limit 2000"),
        ("8x10", "8x13", "--half"),
        ("9x9", "9x10", "--half --section-limit 500"),
        ("4x40", "4x90", "--block-limit 0"),
        ("3x70", "3x200", "--block-limit 0 --codec packed"),
        ("2x100", "2x300", "--block-limit 0"),
        ("5x6", "5x9", "--rules crosses"),
    ] {
        let sandbox = Sandbox::new();
        let command = |size| format!("generate {size} --kinds outcome,grundy,length {flags}");
        sandbox.ok(&command(smaller).replace("packed", "zstd"));
        let (before, grown) = (sandbox.listing(), sandbox.run(&command(larger)));
        assert_eq!(
            grown.err.matches(&format!("starting from tables/{smaller}")).count(),
            3,
            "{grown:?}"
        );
        sandbox.ok(&format!("{} --dir fresh", command(larger)));
        let made: Vec<_> =
            sandbox.listing().into_iter().filter(|name| !before.contains(name)).collect();
        assert_eq!((made.len(), sandbox.listing().len()), (3, 6));
        for name in made {
            assert!(
                sandbox.read(&format!("tables/{name}")) == sandbox.read(&format!("fresh/{name}"))
            );
        }
    }

    // A stream of lengths takes as long to rebuild its carry as to solve.
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x260 --kinds length --block-limit 0");
    assert_eq!(sandbox.run("generate 3x261 --kinds length --block-limit 0").err, "");

    // The largest that is sound, of the same rows, rules and kind.
    let sandbox = Sandbox::new();
    for other in ["6x8", "6x9", "6x10 --rules crosses", "5x10", "7x10", "6x10 --half"] {
        sandbox.ok(&format!("generate {other} --kinds grundy"));
    }
    let mut bytes = sandbox.read("tables/6x9.grundy.chomp");
    bytes[1000] ^= 1;
    sandbox.write("tables/6x9.grundy.chomp", bytes);
    let notes = sandbox.run("generate 6x11").err;
    let notes: Vec<_> = notes.lines().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(
        notes,
        ["not starting from tables/6x9.grundy.chomp", "starting from tables/6x8.grundy.chomp"]
    );
    sandbox.write("tables/6x10.grundy.chomp", "cut short");
    sandbox.write("tables/5x9.grundy.chomp", "cut short, but of no use anyway");
    let notes = sandbox.run("generate 6x13 --kinds grundy").err;
    assert!(
        notes.starts_with("not starting from tables/6x10.grundy.chomp") && !notes.contains("5x9")
    );
    assert!(sandbox.read("tables/6x11.grundy.chomp") == solve(parse("6x11"), Kind::Grundy, |_| ()));
    assert_eq!(sandbox.run("generate 6x12 --force").err, "");
    let elsewhere = sandbox.run("generate 7x11 --dir new --dir tables").err;
    assert!(elsewhere.starts_with("starting from tables/7x10.grundy.chomp"), "{elsewhere}");
}

#[test]
fn a_run_stopped_while_writing_leaves_no_table_and_solves_nothing_again() {
    let (sandbox, size) = (Sandbox::new(), parse("12x12"));
    let mut options = sandbox.options(Kind::Grundy, None);
    options.threads = Some(1);
    interrupt(size, &options, Stage::Writing, 0.1);
    assert_eq!(sandbox.listing(), ["12x12.grundy.chomp.journal"]);
    assert_eq!(finish(&sandbox, size, &options), size.count());
}

/// A directory stands in for a file that Windows will not replace.
#[test]
fn a_table_whose_name_is_taken_is_kept_for_the_next_run() {
    let (sandbox, size) = (Sandbox::new(), parse("9x9"));
    let (mut options, name) =
        (sandbox.options(Kind::Grundy, None), sandbox.path("tables/9x9.grundy.chomp"));
    options.force = true;
    fs::create_dir_all(&name).unwrap();
    let refused = generate(size, &options).unwrap_err().to_string();
    assert!(refused.ends_with("run the same command again"), "{refused}");
    fs::remove_dir(name).unwrap();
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
        let (mut options, mut foreign) =
            (squeezed(&ours, Kind::Grundy, method, 500), squeezed(&theirs, kind, method, 500));
        foreign.rules = parse::<Rules>(rules);
        interrupt(size, &options, Stage::Solving, 0.5);
        interrupt(parse::<BoxSize>(other), &foreign, Stage::Solving, 0.5);
        for file in &["table", "log", "plan"][..if keep_plan { 2 } else { 3 }] {
            let bytes = theirs.read(&format!("tables/{}/{file}", theirs.listing()[0]));
            ours.write(&format!("tables/8x9.grundy.chomp.journal/{file}"), bytes);
        }
        if !keep_plan {
            assert!(matches!(generate(size, &options), Err(Error::OtherJournal { .. })));
            options.force = true;
        }
        assert_eq!(finish(&ours, size, &options), 0);
    }
}

/// The fixture is of version 2, in zstd, and was stopped by a full disk. It is never made again.
#[test]
fn a_stored_journal_resumes_in_its_own_codec() {
    let sandbox = Sandbox::new();
    for file in ["plan", "log", "table", "square/log", "square/table"] {
        let bytes = fs::read(in_project("tests/fixtures/v2/journal").join(file)).unwrap();
        sandbox.write(&format!("tables/9x9.half.grundy.chomp.journal/{file}"), bytes);
    }
    let command = "generate 9x9 --half --kinds grundy";
    let notes = sandbox.run(command).err;
    assert!(notes.contains("resuming grundy at") && !notes.contains("damaged"), "{notes}");
    sandbox.ok(&format!("{command} --codec zstd --dir fresh"));
    assert_eq!(sandbox.listing(), ["9x9.half.grundy.chomp"]);
    let [resumed, fresh] =
        ["tables", "fresh"].map(|dir| sandbox.read(&format!("{dir}/9x9.half.grundy.chomp")));
    assert!(resumed == fresh);
}

const JOURNAL: &str = "tables/8x9.grundy.chomp.journal";

/// A directory in which Grundy values of 8x9 were stopped half way.
fn half_done(codec: Option<Codec>) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut options = squeezed(&sandbox, Kind::Grundy, Some(Method::Blocks(100)), 500);
    options.codec = codec;
    interrupt(parse::<BoxSize>("8x9"), &options, Stage::Solving, 0.5);
    sandbox
}

/// The names and contents of the files in that journal.
fn journal_files(sandbox: &Sandbox) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = sandbox.path(JOURNAL).read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[cfg(unix)]
#[test]
fn another_codec_is_refused_with_commands_that_resume_and_start_over() {
    for (advice, codec, resumes) in [(0, "zstd", true), (1, "packed", false)] {
        let sandbox = half_done(Some(Codec::Zstd));
        let before = journal_files(&sandbox);
        let refused = sandbox.run("generate 8x9 --codec packed --kinds grundy");
        assert_eq!(refused.code, 2, "{refused:?}");
        assert!(journal_files(&sandbox) == before);

        let command = refused.err.split('`').nth(1 + 2 * advice).unwrap();
        let ran = Ran::of(sandbox.program("sh").args(["-c", command]));
        assert_eq!(ran.err.contains("resuming grundy at"), resumes, "{ran:?}");
        let fresh = solve(parse("8x9"), Kind::Grundy, |options| options.codec = Some(parse(codec)));
        assert!(sandbox.read("tables/8x9.grundy.chomp") == fresh);
        assert_eq!(sandbox.listing(), ["8x9.grundy.chomp"]);
    }
}

#[test]
fn a_journal_of_another_version_stays_until_force_deletes_it() {
    let sandbox = half_done(None);
    let mut plan = sandbox.read(&format!("{JOURNAL}/plan"));
    plan[0] += 1;
    sandbox.write(&format!("{JOURNAL}/plan"), plan);
    let before = journal_files(&sandbox);
    sandbox.fails("generate 8x9 --kinds grundy", 2, "from another version of chomptb");
    assert!(journal_files(&sandbox) == before);
    let mut options = sandbox.options(Kind::Grundy, None);
    options.force = true;
    assert_eq!(finish(&sandbox, parse("8x9"), &options), 0);
}

/// A link to itself cannot be read by anyone, whereas permissions do not stop the superuser.
#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_read_stops_the_run_and_changes_nothing() {
    for name in ["plan", "log", "table", "piece-24000-24310"] {
        let sandbox = half_done(None);
        let file = sandbox.path(&format!("{JOURNAL}/{name}"));
        let was_there = fs::rename(&file, sandbox.path("aside")).is_ok();
        std::os::unix::fs::symlink(name, &file).unwrap();
        let before = journal_files(&sandbox);
        for flag in ["", " --force"] {
            let cause = format!("cannot read {JOURNAL}/{name}");
            sandbox.fails(&format!("generate 8x9 --kinds grundy{flag}"), 1, &cause);
            assert!(journal_files(&sandbox) == before, "{name}");
        }
        fs::remove_file(&file).unwrap();
        if was_there {
            fs::rename(sandbox.path("aside"), &file).unwrap();
        }
        assert!(finish(&sandbox, parse("8x9"), &sandbox.options(Kind::Grundy, None)) > 10_000);
    }
}

#[cfg(unix)]
#[test]
fn only_a_journals_own_files_are_deleted() {
    let sandbox = half_done(Some(Codec::Zstd));
    fs::rename(sandbox.path(JOURNAL), sandbox.path("mine")).unwrap();
    std::os::unix::fs::symlink("../mine", sandbox.path(JOURNAL)).unwrap();
    let names = ["mine/notes.txt", "mine/piece-of-cake", "mine/square/one", "mine/old/table"];
    names.iter().for_each(|name| sandbox.write(name, name));
    sandbox.ok("generate 8x9 --kinds grundy --codec packed --force");
    assert_eq!(sandbox.path("mine").read_dir().unwrap().count(), names.len());
    names.iter().for_each(|name| assert_eq!(sandbox.read(name), name.as_bytes()));

    // Without a plan, nothing says that a file of this name is a journal's.
    sandbox.write("mine/log", "my diary");
    fs::remove_file(sandbox.path("tables/8x9.grundy.chomp")).unwrap();
    sandbox.fails("generate 8x9 --kinds grundy", 2, "--force");
    assert_eq!(sandbox.read("mine/log"), b"my diary");
}

#[test]
fn journals_are_named_and_outlast_a_table_that_is_kept() {
    let sandbox = half_done(None);
    sandbox.write("tables/8x9.grundy.chomp", solve(parse("8x9"), Kind::Grundy, |_| ()));
    let size = ["table", "log"].map(|name| sandbox.read(&format!("{JOURNAL}/{name}")).len());
    let size = format!("journal holds {:.1} kB", size.iter().sum::<usize>() as f64 / 1e3);
    for command in ["generate 8x9 --kinds grundy", "generate 3x3 --dry-run", "info"] {
        let ran = sandbox.run(command);
        assert!(ran.code == 0 && ran.err.contains(&size), "{size}: {ran:?}");
    }
    // This is what a kill leaves if it comes just after the table is renamed.
    fs::remove_file(sandbox.path(&format!("{JOURNAL}/table"))).unwrap();
    sandbox.ok("generate 8x9 --kinds grundy");
    assert_eq!(sandbox.listing(), ["8x9.grundy.chomp"]);
    // And this, if it comes just after the plan is deleted.
    fs::create_dir(sandbox.path(JOURNAL)).unwrap();
    sandbox.write(&format!("{JOURNAL}/lock"), "");
    sandbox.ok("generate 8x9 --kinds grundy");
    assert_eq!(sandbox.listing(), ["8x9.grundy.chomp"]);
}

#[test]
fn a_table_that_is_damaged_where_no_one_reads_does_not_get_its_name() {
    let sandbox = Sandbox::new();
    let mut options = sandbox.options(Kind::Grundy, None);
    let table = sandbox.path("tables/cells-50.grundy.chomp.journal/table");
    options.progress = Some(Arc::new(move |progress| {
        if progress.stage == Stage::Writing {
            let mut bytes = fs::read(&table).unwrap();
            bytes[400_000] ^= 1;
            fs::write(&table, bytes).unwrap();
        }
    }));
    match generate_domain(&parse("cells:50"), &options) {
        Err(Error::Table(error)) => assert_eq!(error.kind(), ErrorKind::Damaged),
        other => panic!("{other:?}"),
    }
    assert_eq!(sandbox.listing(), ["cells-50.grundy.chomp.journal"]);
    let again = sandbox.run("generate cells:50 --kinds grundy");
    assert!(again.code == 0 && again.err.contains("is damaged, and is done again"), "{again:?}");
    sandbox.ok("verify");
}

/// A library that is loaded first makes the calls fail as they do on some network shares.
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
#[test]
fn a_file_system_without_locks_or_syncs_gets_its_table_and_a_note() {
    let sandbox = Sandbox::new();
    let source = "#include <errno.h>\n#include <stdlib.h>\n\
        static int fail(void) { errno = atoi(getenv(\"FAULT\")); return -1; }\n\
        int fsync(int file) { return fail(); }\n\
        int flock(int file, int how) { return fail(); }\n";
    sandbox.write("share.c", source);
    let built = Ran::of(sandbox.program("cc").args("-shared -fPIC -o share.so share.c".split(' ')));
    assert_eq!(built.code, 0, "{built:?}");
    let run = |fault: i32| {
        let mut command = sandbox.command("generate 8x9 --kinds grundy --force");
        Ran::of(command.env("LD_PRELOAD", "./share.so").env("FAULT", fault.to_string()))
    };
    for fault in [libc::ENOTSUP, libc::ENOTTY, libc::EINVAL, libc::ENOSYS] {
        let ran = run(fault);
        let is_told = ran.err.contains("cannot be locked") && ran.err.contains("cannot be synced");
        assert!(ran.code == 0 && is_told, "{ran:?}");
        assert_eq!(sandbox.listing(), ["8x9.grundy.chomp"]);
    }
    assert_eq!(run(libc::EIO).code, 1);
}

#[test]
fn a_second_run_is_refused_while_the_first_goes_on() {
    let (sandbox, turn) = (Sandbox::new(), Arc::new(Barrier::new(2)));
    let (mut options, held, once) =
        (sandbox.options(Kind::Outcome, None), turn.clone(), Once::new());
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
    sandbox.ok("generate 11x11 --kinds grundy --codec zstd");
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
    let (mut cases, mut kills) = (Cases::new(), 0);
    for (name, size, kind, limit) in [
        ("14x14", "14x14", "outcome", 2048),
        ("11x11", "11x11", "grundy", 1024),
        ("14x14.half", "14x14 --half", "outcome", 2048),
        ("11x11.half", "11x11 --half", "length", 1024),
        ("4x300", "4x300", "outcome", 0),
        ("3x170", "3x170", "length", 0),
        ("4x55", "4x55", "grundy", 0),
    ] {
        let (unhurt, file) = (Sandbox::new(), format!("{name}.{kind}.chomp"));
        let plain = format!("generate {size} --kinds {kind}");
        let positions = unhurt.json(&plain)[0]["positions"].as_u64().unwrap();
        let whole = unhurt.read(&format!("tables/{file}"));
        cases.check(2, vec((1..whole.len() as u64, 100..400u64), 10), |mut points| {
            let sandbox = Sandbox::new();
            points.sort_unstable();
            for (bytes, sections) in points {
                let section = positions / sections;
                let command = format!("{plain} --block-limit {limit} --section-limit {section}");
                let mut run = sandbox.command(&command).spawn().unwrap();
                kills += u32::from(wait_for(
                    &sandbox,
                    &mut run,
                    &format!("tables/{file}.journal/table"),
                    bytes,
                ));
                run.kill().unwrap();
                run.wait().unwrap();
            }
            sandbox.ok(&plain);
            assert!(sandbox.read(&format!("tables/{file}")) == whole, "{plain}");
            assert_eq!(sandbox.listing().len(), 1);
        });
    }
    assert!(kills >= 70, "only {kills} runs were killed");
}

#[cfg(unix)]
#[test]
fn signals_exit_with_130_and_the_same_command_resumes() {
    for (name, size) in [("INT", "19x19"), ("TERM", "3x9000")] {
        let sandbox = Sandbox::new();
        let command = format!("generate {size} --kinds outcome --section-limit 20000000");
        let table = format!("tables/{size}.outcome.chomp.journal/table");
        for resumes in [false, true] {
            let bytes = sandbox.path(&table).metadata().map_or(0, |about| about.len());
            let mut run = sandbox.command(&command).spawn().unwrap();
            assert!(wait_for(&sandbox, &mut run, &table, bytes + 100_000));
            crate::support::signal(&run, name);
            let ran = Ran::from(run.wait_with_output().unwrap());
            assert!(ran.code == 130 && ran.err.contains("the same command resumes"), "{ran:?}");
            assert_eq!(ran.err.contains("resuming outcome at"), resumes);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_run_without_a_terminal_prints_progress_outlives_a_hang_up_and_stops_inside_a_block() {
    // This is one block, of billions of moves.
    let (sandbox, script) = (
        Sandbox::new(),
        "trap '' HUP; exec chomptb generate 1x100000 --rules bounded:99999 --kinds outcome",
    );
    let mut run = sandbox.program("sh").args(["-c", script]).spawn().unwrap();
    let mut line = String::new();
    let mut stderr = std::io::BufReader::new(run.stderr.take().unwrap());
    assert!(wait_for(
        &sandbox,
        &mut run,
        "tables/1x100000.bounded-99999.outcome.chomp.journal/log",
        1
    ));
    crate::support::signal(&run, "HUP");
    std::io::BufRead::read_line(&mut stderr, &mut line).unwrap();
    assert!(line.starts_with("solving outcome: ") && line.ends_with(" left\n"), "{line}");
    crate::support::signal(&run, "TERM");
    assert_eq!(run.wait().unwrap().code(), Some(130));
}

#[cfg(unix)]
#[test]
fn writes_that_fail_part_way_are_reported_and_then_resumed() {
    for (size, limit) in [("12x12", 4096), ("3x200", 0)] {
        let sandbox = Sandbox::new();
        let command =
            format!("generate {size} --kinds grundy --block-limit {limit} --section-limit 20000");
        for blocks in [601, 1202] {
            // A limit on the size of files fails a write as a full disk does.
            let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec chomptb {command}");
            let ran = Ran::of(sandbox.program("sh").args(["-c", &script]));
            let cause = format!("cannot write tables/{size}.grundy.chomp.journal/table");
            assert!(ran.code == 1 && ran.err.contains(&cause), "{ran:?}");
            assert_eq!(sandbox.listing(), [format!("{size}.grundy.chomp.journal")]);
        }
        assert!(finish(&sandbox, parse(size), &sandbox.options(Kind::Grundy, None)) > 0);
    }
}
