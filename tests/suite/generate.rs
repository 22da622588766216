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
    for request in
        ["12x12", "13x13 --codec packed", "6x30", "4x80", "3x300 --codec packed", "2x2000"]
    {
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

#[test]
fn a_run_that_cannot_fit_is_refused_with_what_would() {
    let sandbox = Sandbox::new();
    sandbox.fails("generate 30x30", 1, "of disk");
    sandbox.fails(
        "generate 15x15 --threads 1 --memory 3MB",
        1,
        "of memory, and 3.00 MB is allowed",
    );
    sandbox.fails("generate 15x15 --threads 1 --memory 3MB --dry-run", 1, "would fit");
    assert!(!sandbox.path("tables").exists());
}

#[test]
fn less_memory_changes_the_method_and_not_the_bytes() {
    let (sandbox, command) = (Sandbox::new(), "generate 4x100 --kinds grundy --threads 1");
    let needs = |flag: &str| {
        sandbox.json(&format!("{command}{flag} --dry-run"))[0]["memory_bytes"].as_u64()
    };
    let less = needs("").unwrap() - 1;
    assert!(needs(&format!(" --memory {less}")).unwrap() <= less);
    sandbox.ok(command);
    sandbox.ok(&format!("{command} --memory {less} --dir less"));
    assert!(sandbox.read("tables/4x100.grundy.chomp") == sandbox.read("less/4x100.grundy.chomp"));
}
