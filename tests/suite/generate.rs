//! The `generate` command: its files, its report and its estimates.

use crate::support::{Sandbox, parse};

#[test]
fn it_writes_two_tables_and_keeps_those_that_are_there() {
    let sandbox = Sandbox::new();
    let report = sandbox.ok("generate 10x8");
    assert_eq!(sandbox.listing(), ["8x10.grundy.chomp", "8x10.outcome.chomp"]);
    assert!(report.contains("43,757 positions, 1,000 P-positions"), "{report}");
    assert!(report.contains("openings of 10x8:\n  bite (6,5) leaves 8^5,4^5\n  bite (9,4)"));

    let again = sandbox.run("generate 8x10 --kinds length,outcome");
    assert_eq!((again.code, again.err.matches("already there").count()), (0, 1));
    let info = &sandbox.json("info")[1];
    let expected = r#"{"file":"tables/8x10.length.chomp","rows":8,"cols":10,"rules":"standard",
        "kind":"length","codec":"zstd","format_version":1,"positions":43757,"p_positions":1000,
        "max_value":55}"#;
    for (name, value) in parse::<serde_json::Value>(expected).as_object().unwrap() {
        assert_eq!(info[name].to_string().replace("\\\\", "/"), value.to_string());
    }
    assert_eq!(info["bytes"], sandbox.read("tables/8x10.length.chomp").len());
}

#[test]
fn tables_have_the_permissions_of_any_new_file() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x3");
    sandbox.write("plain", "");
    let permissions = |name| sandbox.path(name).metadata().unwrap().permissions();
    assert_eq!(permissions("tables/3x3.grundy.chomp"), permissions("plain"));
}

#[test]
fn the_longest_boxes_work() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 100000x1 --kinds outcome");
    sandbox.ok("generate 1x65535 --kinds grundy,length");
    assert_eq!(sandbox.json("probe 65535")[0]["grundy"], 65_534);
    assert_eq!(sandbox.json("probe 1^100000")[0]["winning_bites"][0]["row"], 2);
}

#[test]
fn a_dry_run_writes_nothing_and_is_within_a_quarter_of_the_sizes() {
    for request in [
        "12x12 --codec zstd",
        "13x13 --codec packed",
        "6x30 --codec zstd",
        "4x80 --codec zstd",
        "3x300 --codec packed",
        "2x2000 --codec zstd",
        "1x20000 --codec zstd",
        "8x20",
        "5x60 --codec packed",
        "12x12 --half --codec packed",
        "9x9 --rules crosses --codec zstd",
    ] {
        let (sandbox, command) =
            (Sandbox::new(), format!("generate {request} --kinds outcome,grundy,length"));
        let estimates = sandbox.json(&format!("{command} --dry-run"));
        assert!(!sandbox.path("tables").exists());
        assert_eq!(estimates.len(), 3);
        for (estimate, made) in estimates.iter().zip(sandbox.json(&command)) {
            assert_eq!(estimate["positions"], made["positions"]);
            let ratio = estimate["bytes"].as_f64().unwrap() / made["bytes"].as_f64().unwrap();
            assert!((0.75..1.25).contains(&ratio), "{ratio}: {estimate} and {made}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn real_runs_stay_within_the_disk_and_memory_that_a_dry_run_gives() {
    fn bytes_under(dir: &std::path::Path) -> u64 {
        let size = |entry: std::fs::DirEntry| match entry.metadata() {
            Ok(about) if about.is_dir() => bytes_under(&entry.path()),
            about => about.map_or(0, |about| about.len()),
        };
        dir.read_dir().into_iter().flatten().flatten().map(size).sum()
    }
    /// A run's peak disk and heap, each over its estimate.
    fn ratios(request: &str) -> (f64, f64) {
        let (sandbox, command) = (Sandbox::new(), format!("generate {request} --threads 2"));
        let estimate = &sandbox.json(&format!("{command} --dry-run"))[0];
        let (mut run, mut disk, mut heap) = (sandbox.command(&command).spawn().unwrap(), 0, 0);
        while run.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", run.id())).unwrap();
            let anonymous =
                status.split_once("RssAnon:").and_then(|(_, rest)| rest.split_whitespace().next());
            heap = heap.max(anonymous.map_or(0, parse::<u64>) * 1024);
            disk = disk.max(bytes_under(&sandbox.path("tables")));
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        assert!(run.wait().unwrap().success());
        let ratio = |real: u64, field: &str| real as f64 / estimate[field].as_f64().unwrap();
        let disk = ratio(disk.max(bytes_under(&sandbox.path("tables"))), "peak_bytes");
        (disk, ratio(heap, "memory_bytes"))
    }
    for request in [
        "4x200 --kinds length",
        "14x14 --kinds grundy --memory 20MB",
        "14x14 --kinds grundy --half",
        "17x17 --kinds outcome",
        "5x200 --kinds outcome",
        "1x60000 --kinds grundy --memory 100MB",
    ] {
        // Sampling can miss a brief peak, but never sees too much. So only a low run is repeated.
        let is_near = (0..3).any(|_| {
            let (disk, heap) = ratios(request);
            assert!(disk < 1.15 && heap < 1.1, "{request}: {disk}, {heap}");
            disk >= 0.7 && heap >= 0.25
        });
        assert!(is_near, "{request} takes far less than its estimate");
    }
}

#[test]
fn a_dry_run_is_true_of_huge_boxes_and_of_damaged_tables() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("generate 29x29 --kinds outcome --memory 1TB --dry-run --format json");
    assert!(ran.code == 1 && ran.err.contains("of disk"), "{ran:?}");
    assert!(parse::<serde_json::Value>(&ran.out)["memory_bytes"].as_f64().unwrap() <= 1e12);

    sandbox.ok("generate 9x9 --kinds grundy");
    sandbox.write("tables/9x9.grundy.chomp", &sandbox.read("tables/9x9.grundy.chomp")[..500]);
    sandbox.fails("generate 9x9 --kinds grundy --dry-run", 4, "500 bytes long");
}

#[test]
fn a_run_that_cannot_fit_is_refused_with_what_would() {
    let sandbox = Sandbox::new();
    sandbox.fails("generate 30x30", 1, "of disk");
    // Boxes up to 15x15 hold no position.
    sandbox.fails("generate 30x30 --rules skew:16 --kinds outcome", 1, "; the box ");
    sandbox.fails(
        "generate 15x15 --threads 1 --memory 3MB",
        1,
        "of memory, and 3.00 MB is allowed",
    );
    sandbox.fails("generate 15x15 --threads 1 --memory 3MB --dry-run", 1, "would fit");
    assert!(!sandbox.path("tables").exists());
}

#[test]
fn a_tenth_of_the_memory_changes_the_plan_and_not_the_bytes() {
    let sandbox = Sandbox::new();
    let command = |memory: u64| {
        format!("generate 4x70 --kinds grundy --threads 1 --memory {memory} --dir {memory}")
    };
    let needs = |memory| {
        sandbox.json(&(command(memory) + " --dry-run"))[0]["memory_bytes"].as_u64().unwrap()
    };
    let table = |memory| {
        sandbox.ok(&command(memory));
        sandbox.read(&format!("{memory}/4x70.grundy.chomp"))
    };
    let ample = 1 << 30;
    let tight = needs(ample) / 10;
    assert!(needs(tight) <= tight);
    assert!(table(tight) == table(ample));
}

#[test]
fn each_kind_has_its_default_codec_and_a_kept_table_of_another_gets_a_note() {
    let sandbox = Sandbox::new();
    let command = "generate 5x5 --kinds outcome,grundy,length";
    let codecs: Vec<_> = sandbox.json(command).iter().map(|made| made["codec"].clone()).collect();
    assert_eq!(codecs, ["elias-fano", "packed", "zstd"]);
    assert!(!sandbox.run(command).err.contains("codec"));
    let notes = sandbox.run(&format!("{command} --codec packed")).err;
    assert_eq!(notes.matches("codec").count(), 1);
    assert!(notes.contains("5x5.length.chomp has the codec zstd, not packed"), "{notes}");
}

#[cfg(target_os = "linux")]
#[test]
fn runs_keep_within_a_limit_on_the_address_space() {
    let sandbox = Sandbox::new();
    let limited = |command: &str| {
        let script = format!("ulimit -v 150000; exec chomptb {command}");
        crate::support::Ran::of(sandbox.program("sh").args(["-c", &script]))
    };
    // Its quickest plan takes 230 MB.
    let made = limited("generate 4x100 --kinds grundy --threads 4");
    assert!(made.code == 0 && made.out.contains("openings of 4x100"), "{made:?}");
    let refused = limited("solve 16x16 --kinds grundy --dir .");
    assert!(refused.code == 1 && refused.err.contains("of memory"), "{refused:?}");

    // A heap for each of these threads would take 64 MiB.
    for command in ["generate 6x6", "solve 11x11 --dir .", "census 10x10", "list 4x10"] {
        let ran = limited(&format!("{command} --threads 24"));
        assert_eq!(ran.code, 0, "{ran:?}");
        let refused = limited(&format!("{command} --threads 500"));
        assert!(refused.code == 1 && refused.err.contains("ask for fewer"), "{refused:?}");
    }
}
