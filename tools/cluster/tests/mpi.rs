//! Real MPI runs, on this machine alone.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use chomptb::Options;
use chomptb::reader::Kind;
use tempfile::{TempDir, tempdir};

thread_local! {
    static SESSIONS: TempDir = tempdir().unwrap();
}

fn mpirun(processes: u32, dir: &Path, arguments: &str) -> Command {
    let mut command = Command::new("mpirun");
    for (name, value) in [
        ("btl", "self,tcp"),
        ("btl_tcp_if_include", "lo"),
        ("oob_tcp_if_include", "lo"),
        ("pml", "ob1"),
        ("plm_rsh_agent", ""),
        ("mpi_yield_when_idle", "1"),
    ] {
        command.args(["--mca", name, value]);
    }
    // Runs that share a folder for their sessions can delete it under each other.
    SESSIONS.with(|sessions| command.env("TMPDIR", sessions.path()));
    command
        .args(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--timeout", "120"])
        .args(["-n", &processes.to_string()])
        .args([env!("CARGO_BIN_EXE_chomptb-mpi"), "--threads", "1", "--dir"])
        .arg(dir)
        .args(arguments.split(' '))
        .stdin(Stdio::null());
    command
}

fn generate(size: &str, rules: &str, kinds: &[Kind], dir: &Path) -> chomptb::Report {
    let mut options = Options::default();
    (options.dir, options.kinds, options.rules) =
        (dir.into(), kinds.into(), rules.parse().unwrap());
    chomptb::generate_domain(&size.parse().unwrap(), &options).unwrap()
}

fn assert_same(report: &chomptb::Report, dir: &Path) {
    assert_eq!(dir.read_dir().unwrap().count(), report.tables.len());
    for table in &report.tables {
        let theirs = fs::read(dir.join(table.file.file_name().unwrap())).unwrap();
        assert!(fs::read(&table.file).unwrap() == theirs, "{:?} differs", table.file);
    }
}

#[test]
fn any_number_of_processes_writes_the_same_bytes() {
    for (domain, rules, flags) in [
        ("12x12", "standard", "12x12"),
        ("10x11", "standard", "10x11 --section-limit 900"),
        ("half:10x10", "standard", "10x10 --half --section-limit 900"),
        ("3x150", "standard", "3x150 --block-limit 0"),
        ("8x9", "crosses", "8x9 --section-limit 200"),
    ] {
        let plain = tempdir().unwrap();
        let report =
            generate(domain, rules, &[Kind::Outcome, Kind::Grundy, Kind::Length], plain.path());
        for processes in 1..=3 {
            let dir = tempdir().unwrap();
            let arguments = format!("{flags} --kinds outcome,grundy,length --rules {rules}");
            let output = mpirun(processes, dir.path(), &arguments).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            assert_eq!(String::from_utf8_lossy(&output.stdout).matches("openings").count(), 1);
            assert_same(&report, dir.path());
        }
    }
}

/// Starts three processes, and kills one once the table has grown past `bytes`.
fn kill_one(dir: &Path, bytes: u64) {
    let mut command = mpirun(3, dir, "17x17 --kinds outcome --section-limit 4000000");
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let part = dir.join("17x17.outcome.chomp.journal/table");
    while part.metadata().map_or(0, |about| about.len()) < bytes {
        assert!(run.try_wait().unwrap().is_none(), "it ended before it could be killed");
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(
        Command::new("pkill")
            .args(["-9", "-n", "-P", &run.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    assert!(!run.wait().unwrap().success());
    // The leader may outlive `mpirun` for a moment.
    fs::File::open(part.with_file_name("lock")).unwrap().lock().unwrap();
    assert!(!dir.join("17x17.outcome.chomp").exists());
}

#[test]
fn a_killed_run_resumes_with_another_count_or_with_none() {
    let (plain, again, alone) = (tempdir().unwrap(), tempdir().unwrap(), tempdir().unwrap());
    let report = generate("17x17", "standard", &[Kind::Outcome], plain.path());

    kill_one(again.path(), 2_000_000);
    let output = mpirun(2, again.path(), "17x17 --kinds outcome").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("resuming"), "{output:?}");
    assert_same(&report, again.path());

    kill_one(alone.path(), 4_000_000);
    assert!(generate("17x17", "standard", &[Kind::Outcome], alone.path()).tables[0].resumed > 0);
    assert_same(&report, alone.path());
}

#[test]
fn a_failure_in_one_process_ends_all_with_one_message() {
    let dir = tempdir().unwrap();
    fs::create_dir_all(dir.path().join("12x12.outcome.chomp.journal/lock")).unwrap();
    for (arguments, code, cause) in
        [("12x12", 1, "lock"), ("0x5", 2, "side of 0"), ("--nonsense", 2, "nonsense")]
    {
        let output = mpirun(3, dir.path(), arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(
            (output.status.code(), message.matches("error:").count()),
            (Some(code), 1),
            "{message}"
        );
        assert!(message.contains(cause), "{message}");
    }
}
