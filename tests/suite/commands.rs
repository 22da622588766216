//! What all commands share, and `probe` and `play`.

use serde_json::json;

use crate::support::{Ran, Sandbox};

#[test]
fn probe_prints_the_promised_fields() {
    let sandbox = Sandbox::new();
    let record = r#"{"position":[4,4,4],"outcome":"N","grundy":9,"length":7,"winning_bites":[{"row":2,"col":3,"leaves":[4,2,2]}]}"#;
    assert_eq!(sandbox.ok("probe 3x4 --format json").trim(), record);
    assert_eq!(
        sandbox.ok("probe 8x10 --format csv"),
        "line,position,outcome,grundy,length,winning_bites,error\n1,10 10 10 10 10 10 10 10,N,51,45,4:9 5:6,\n"
    );
    assert!(sandbox.ok("probe 4 4 4").contains("  1 X # # #\n  2 # # * #\n  3 # # # #\n"));
    let moves = &sandbox.json("probe 3x4 --moves")[0]["moves"];
    assert_eq!(moves.as_array().unwrap().len(), 11);
    assert_eq!(
        moves[0],
        json!({"row":2,"col":3,"leaves":[4,2,2],"outcome":"P","grundy":0,"length":6})
    );
}

#[test]
fn headers_identify_tables_and_transposed_boards_are_answered() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x20 --kinds grundy --dir made");
    sandbox.write("tables/9x9.length.chomp", sandbox.read("made/3x20.grundy.chomp"));
    sandbox.write("tables/notes.txt", "not a table");
    let probed = &sandbox.json("probe 20x3")[0];
    assert_eq!(
        json!([probed["outcome"], probed["grundy"], probed["length"]]),
        json!(["N", 41, null])
    );
    assert_eq!(
        json!([probed["winning_bites"][0]["row"], probed["winning_bites"][0]["col"]]),
        json!([12, 2])
    );
    assert_eq!(sandbox.ok("list 20x3").lines().count(), sandbox.ok("list 3x20").lines().count());
    sandbox.fails("probe 21x3", 3, "run `chomptb generate 3x21 --kinds outcome`");
}

#[test]
fn the_directory_comes_from_the_flag_and_then_the_environment() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 2x11 --dir deep/er");
    let code = |arguments, dir| Ran::of(sandbox.command(arguments).env("CHOMPTB_DIR", dir)).code;
    assert_eq!(code("probe 2x11", "deep/er"), 0);
    assert_eq!(code("probe 2x11 --dir deep/er", "missing"), 0);
    assert_eq!(code("probe 2x11", "missing"), 1);
    assert_eq!(code("probe 2x11", ""), 3);
}

#[test]
fn bad_input_gets_its_cause_and_its_exit_code() {
    let sandbox = Sandbox::new();
    sandbox.write("letter.txt", "Dear reader, this is no table at all.");
    sandbox.write("empty.chomp", "");
    for (arguments, code, cause) in [
        ("generate 0x5", 2, "has a side of 0"),
        ("generate 1000x1000", 2, "more than 2^62 diagrams"),
        ("generate 1x100001", 2, "limit of 100000 a side"),
        ("generate 12", 2, "is not ROWSxCOLS"),
        ("generate 2x40000", 2, "the limit for grundy is 65535"),
        ("generate 3x3 --kinds score", 2, "standard rules have no score"),
        ("generate 3x3 --threads 0", 2, "threads must be from 1"),
        ("generate 3x3 --codec elias-fano", 2, "choose zstd or packed"),
        (
            "generate 3x3 --dir letter.txt/tables",
            1,
            "cannot create the directory letter.txt/tables",
        ),
        (
            "probe 2,3,5",
            2,
            "row 2 (3) is longer than row 1 (2); rows go longest first, as in 5,3,2",
        ),
        ("probe 5,,3", 2, "row 2 is missing"),
        ("probe 5,0,3", 2, "row 2 is missing"),
        ("probe -1", 2, "\"-1\" is negative"),
        ("probe ", 2, "it is empty"),
        ("probe 0", 2, "the empty diagram is not a position"),
        ("probe 2^4000000000", 2, "past the limit"),
        ("probe 1000x1000", 3, "too many for a table"),
        ("probe 3x4 --dir missing", 1, "cannot read missing"),
        ("probe --batch missing", 1, "cannot read missing"),
        ("probe 3x4 --rules nim", 2, "choose standard, bounded:K"),
        ("info letter.txt", 4, "letter.txt: it is not a Chomp table"),
        ("verify empty.chomp", 4, "empty.chomp: it is empty"),
        ("verify missing.chomp", 1, "cannot read missing.chomp"),
    ] {
        sandbox.fails(arguments, code, cause);
    }
    assert!(!sandbox.path("tables").exists());
}

#[test]
fn every_command_has_an_example_and_completions() {
    let sandbox = Sandbox::new();
    let (help, script) = (sandbox.ok("--help"), sandbox.ok("completions bash"));
    let listed = help.split("Commands:\n").nth(1).unwrap().lines();
    let names: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(names.len() > 14);
    for name in names.into_iter().filter(|&name| name != "help") {
        let help = sandbox.ok(&format!("{name} --help"));
        assert!(help.split("Example").nth(1).unwrap().contains(&format!("chomptb {name}")));
        assert!(script.contains(name));
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("batch", "3x4\n".repeat(5000));
    for arguments in
        ["list 10x10", "export 10x10", "probe --batch batch --format json", "census 9x9"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(sandbox.command(arguments).stdout(writer));
        assert_eq!((ran.code, &ran.err[..]), (0, ""), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_turns_no_failure_into_success() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 2x3000 --kinds outcome");
    sandbox.write("bad/z.chomp", "");
    sandbox.write("bad/a.chomp", sandbox.read("tables/2x3000.outcome.chomp"));
    sandbox.write("batch", format!("2,3\n{}", "3x4\n".repeat(5000)));
    // The second family's only counterexample is its last member, after many buffers of output.
    for (arguments, code) in [
        ("family n,n --for n=2..3000 --expect P", 1),
        ("family 3000,n --for n=1..2999 --expect N --format json", 1),
        ("family n+1,n --for n=1..2999 --expect P --format csv", 0),
        ("verify bad", 4),
        ("verify bad --format json", 4),
        ("info bad", 4),
        ("info bad --format csv", 4),
        ("generate 30x30 --dry-run", 1),
        ("generate 30x30 --dry-run --format json", 1),
        ("probe --batch batch", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Ran::of(sandbox.command(arguments).stdout(writer)).code, code, "{arguments}");
    }
}

#[test]
fn the_main_line_is_the_same_in_every_format() {
    let sandbox = Sandbox::new();
    let line = sandbox.json("probe 3x4 --line")[0]["main_line"].clone();
    let plies = line.as_array().unwrap();
    let lengths: Vec<_> = plies.iter().map(|ply| &ply["length"]).collect();
    assert_eq!((json!(lengths), &plies[6]["leaves"]), (json!([6, 5, 4, 3, 2, 1, 0]), &json!([1])));
    let bites: Vec<_> = plies.iter().map(|ply| format!("{}:{}", ply["row"], ply["col"])).collect();
    assert_eq!(
        sandbox.feed("probe --batch - --line --format csv", "3x4\n1\n-1").out,
        format!(
            "line,position,outcome,grundy,length,winning_bites,error,main_line,best_play\n\
             1,4 4 4,N,9,7,2:3,,{},true\n2,1,P,0,0,,,,true\n3,,,,,,\"bad position: \"\"-1\"\" is negative\",,\n",
            bites.join(" ")
        )
    );
    assert!(sandbox.ok("probe 3x4 --line").ends_with(" leaves 1: P, grundy 0, length 0\n"));
    let solved = &sandbox.json("solve 2x12 --line")[0];
    assert_eq!(solved["main_line"].as_array().unwrap().len(), solved["length"]);

    let without_lengths = "solve 2x12 --line --kinds outcome";
    assert_eq!(sandbox.json(without_lengths)[0]["best_play"], false);
    assert!(sandbox.ok(without_lengths).contains("not be best play"));
    assert!(sandbox.ok(&format!("{without_lengths} --format csv")).ends_with(",false\n"));
}

#[test]
fn a_file_name_stays_text_in_a_spreadsheet() {
    let sandbox = Sandbox::new();
    sandbox.write("=1+1,x.chomp", crate::fixtures::fixture("outcome"));
    assert!(sandbox.ok("info =1+1,x.chomp --format csv").contains("\n\"'=1+1,x.chomp\",7,8,"));
}

#[test]
fn play_takes_moves_hints_and_undo_and_names_the_slip() {
    let sandbox = Sandbox::new();
    let won = sandbox.feed("play 2x2", "hint\n1 1\nwhat\n(2,2)\n2 1\n1 2\n").out;
    for text in ["Try bite (2,2), which leaves 2,1.", "You cannot bite (1,1) here.", "You win."] {
        assert!(won.contains(text), "{won}");
    }
    let lost = sandbox.feed("play 2x3", "2 3\nundo\n1 2\n").out;
    assert!(
        lost.ends_with(
            "I win.\nThe slip was bite (1,2) from 3,3: bite (2,3) would have left 3,2.\n"
        )
    );

    let opening = |flags: &str| sandbox.feed(&format!("play 8x10 --second {flags}"), "quit\n").out;
    assert!(opening("--level perfect").contains("I bite (5,6)"), "{}", opening("--level perfect"));
    assert_eq!(opening("--level random --seed 1"), opening("--level random --seed 1"));
    assert_ne!(opening("--level random --seed 1"), opening("--level random --seed 2"));
    sandbox.fails("play 11x11", 3, "generate 11x11");
}
