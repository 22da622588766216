//! What a message about an uncovered position advises, run as it is printed.
#![cfg(unix)]

use crate::support::{Ran, Sandbox};

fn shell(sandbox: &Sandbox, command: &str) -> Ran {
    Ran::of(sandbox.program("sh").args(["-c", command]))
}

/// Follows each piece of advice for a command that must lack a table, and gives the advice.
#[track_caller]
fn follow(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let refused = shell(sandbox, command);
    assert_eq!(refused.code, 3, "{refused:?}");
    let message = refused.err + &refused.out;
    let advice: Vec<String> = message.split('`').skip(1).step_by(2).map(Into::into).collect();
    for advised in &advice {
        let ran = shell(sandbox, advised);
        assert_eq!(ran.code, 0, "{advised}: {ran:?}");
        let is_table = advised.starts_with("chomptb generate");
        assert_eq!(shell(sandbox, command).code, if is_table { 0 } else { 3 }, "after {advised}");
    }
    advice
}

#[test]
fn a_hook_is_solved_or_tabled_by_cells() {
    let advice = follow(&Sandbox::new(), "chomptb probe 30,2,1^20");
    assert_eq!(
        advice,
        ["chomptb probe '30,2,1^20' --solve", "chomptb generate cells:52 --kinds outcome"]
    );
    assert_eq!(follow(&Sandbox::new(), "chomptb probe -- 200,1^199").len(), 1);
}

#[test]
fn the_directory_and_the_rules_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("it's $my ~dir/a grid.csv", "1,2,3\n4,5,6\n");
    sandbox.write("-x/batch.txt", "3x4\n3x13\n");
    let dir = r"'it'\''s $my ~dir'";
    for command in [
        format!("chomptb --dir {dir} probe 3,2 --rules weighted:{dir}/'a grid.csv'"),
        format!("chomptb sum 12,3 nim:2 --dir {dir}"),
        format!("chomptb family n,2 --for n=3..14 --rules skew:2,1 --dir {dir}"),
        format!("chomptb openings 13x3 --rules bounded:2 --dir {dir}"),
        format!("CHOMPTB_DIR={dir} chomptb play 4x12"),
        "chomptb probe --batch=-x/batch.txt --dir=-x".into(),
    ] {
        assert_eq!(follow(&sandbox, &command).len(), 2, "{command}");
    }
    assert_eq!(follow(&sandbox, &format!("chomptb list 5x12 --dir {dir}")).len(), 2);
    // By cells, only a table is offered.
    assert_eq!(follow(&sandbox, &format!("chomptb census cells:20 --dir {dir}")).len(), 1);
    assert!(sandbox.listing().is_empty());
}

#[test]
fn a_subfolder_with_tables_is_named() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x14 --kinds outcome --dir tables/thin");
    sandbox.fails("probe 14,3", 3, "a subfolder has one, so add `--dir tables/thin`");
    sandbox.ok("probe 14,3 --dir tables/thin");
    sandbox.fails("probe 15,3", 3, "the subfolder thin has other tables");
}

#[test]
fn several_directories_are_read_and_the_first_is_written() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 2x20 --kinds outcome --dir a");
    sandbox.ok("generate 3x14 --kinds outcome --dir tables --dir a");
    assert_eq!(sandbox.listing(), ["3x14.outcome.chomp"]);
    sandbox.write("batch.txt", "20,19\n14,3,3\n");
    for command in [
        "chomptb probe --batch batch.txt --dir a --dir tables",
        "chomptb --dir a probe --batch batch.txt --dir tables",
        "CHOMPTB_DIR=a::tables chomptb probe --batch batch.txt",
    ] {
        assert_eq!(shell(&sandbox, command).code, 0, "{command}");
    }
    assert_eq!(shell(&sandbox, "CHOMPTB_DIR=a chomptb probe 20,19 --dir tables").code, 3);
    assert_eq!(sandbox.json("info --dir a --dir tables").len(), 2);
    sandbox.fails("probe 3,2 --dir a --dir unmounted", 1, "unmounted");
}

#[test]
fn what_no_machine_can_do_is_not_advised() {
    let sandbox = Sandbox::new();
    for (command, cause) in [
        ("probe 30x30", "can neither make one (the smallest needs about"),
        ("probe 100000x100000", "more than 2^62 sub-positions"),
        ("list 30x30", "this machine can neither make one"),
        ("sum 40000,40000", "more than 65535 cells"),
    ] {
        let ran = sandbox.run(command);
        assert!(ran.code == 3 && ran.err.contains(cause) && !ran.err.contains('`'), "{ran:?}");
    }
}
