//! Positions as people type them, and files of them as people save them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use chomptb::reader::{Bite, BoxSize, Kind, Position, Rank, Rules, Tablebase};
use serde_json::{Value, json};

use crate::support::{Sandbox, expected, in_project, parse, solve, table};

#[test]
fn every_notation_reads_as_documented() {
    let same = "5,3,2|5 3 2|5;3;2|(5,3,2)|[5, 3, 2]|{5,3,2}|\"5,3,2\"|5,3,2,0,0|5,3,2,,|5\t3\t2\
                |cols:3,3,2,1,1|counts:2,1,2|[5 3 2]|5.0,3.0,2.0|\"5\",\"3\",\"2\"";
    for text in same.split('|') {
        assert_eq!(parse::<Position>(text).rows(), [5, 3, 2], "{text}");
    }
    for text in ["3x4", "3X4", "3×4", "3 x 4", "4^3"] {
        assert_eq!(parse::<Position>(text).rows(), [4, 4, 4], "{text}");
    }
    assert_eq!(parse::<Position>("5,2^2,1").rows(), [5, 2, 2, 1]);
    assert_eq!(parse::<Position>("counts:3,1,2").rows(), [6, 4, 3]);
    assert_eq!(parse::<Position>("532").rows(), [532]);
}

#[test]
fn mathematics_and_floats_read_as_people_mean_them() {
    let same = r"5+2+2+1|5 + 2^2 + 1|5,2^{2},1|$(5,2^{2},1)$|\left(5,\,2^{ 2 },\,1\right)|\{5,2,2,1\}|5,2²,1|5 2²1|[5. 2. 2. 1.]|5.00,2.0000,2,1|5.000e+00 2e0 0.2E1 10e-1|5e+00+2+2+1|005,002,002,001,000";
    for text in same.split('|') {
        assert_eq!(parse::<Position>(text).rows(), [5, 2, 2, 1], "{text}");
    }
    assert_eq!(parse::<Position>(r"$3 \times 4$").rows(), [4, 4, 4]);
    assert_eq!(parse::<Position>("1.2e3").rows(), [1200]);
    for (text, cause) in [
        ("5+3,2", "not a whole number"),
        ("5,+3", "has a sign"),
        ("5+3+", "not a whole number"),
        ("5++3", "row 2 is missing"),
        ("5.5", "not a whole number"),
        ("5.000000000000000001e+00", "not a whole number"),
        ("5e-1", "not a whole number"),
        ("1e9999", "past the limit"),
        ("-5.0", "negative"),
        ("2.000", "may be 2 or 2000"),
        ("2,000", "without a separator"),
        ("\t3\t2", "row 1 is missing"),
        ("5,2^{2,1", "not a whole number"),
        ("5,4 3,2", "as two positions would"),
        ("5 4 3\t2", "as two positions would"),
        ("3*4", "such as 3x4"),
        ("3 by 4", "such as 3x4"),
        ("3x", "as in 3x4"),
        ("x4", "such as 3x4"),
    ] {
        let error = text.parse::<Position>().unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn saved_files_give_the_expected_answers() {
    let (sandbox, answers) = (Sandbox::new(), expected("inputs/expected.tsv"));
    let mut inputs = ["clean.txt", "python.txt", "quoted.csv", "spreadsheet.csv", "typed.txt"]
        .map(|name| std::fs::read_to_string(in_project("tests/inputs").join(name)).unwrap())
        .map(String::into_bytes)
        .to_vec();
    let clean = String::from_utf8(inputs[0].clone()).unwrap();
    inputs.push(clean.replace('\n', "\r").into());
    inputs.push(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect());
    for input in inputs {
        sandbox.write("input", input);
        let csv = sandbox.ok("probe --batch input --format csv");
        assert_eq!(csv.lines().count(), 1 + answers.len());
        for (line, answer) in csv.lines().skip(1).zip(&answers) {
            let cells: Vec<&str> = line.split(',').collect();
            let found =
                [&cells[1].replace(' ', ","), cells[2], cells[3], &cells[5].replace(':', ",")];
            assert_eq!(
                found,
                ["position", "outcome", "grundy", "winning_bites"].map(|c| &answer[c])
            );
        }
    }
}

/// The position of each record of JSON, with `!` for an error.
fn positions_in(out: &str) -> String {
    let position = |line| match parse::<Value>(line).get("position") {
        Some(rows) => rows.to_string().trim_matches(['[', ']']).to_owned(),
        None => "!".into(),
    };
    out.lines().map(position).collect::<Vec<_>>().join(" ")
}

#[test]
fn ambiguous_files_are_read_rightly_or_refused() {
    let sandbox = Sandbox::new();
    let read = |file: &str| std::fs::read(in_project("tests/inputs/ambiguous").join(file)).unwrap();
    for case in expected("inputs/ambiguous/expected.tsv") {
        let command = format!("probe --batch - --format json {}", case["flags"]);
        let ran = sandbox.feed(command.trim_end(), read(&case["file"]));
        assert_eq!(ran.code.to_string(), case["code"], "{ran:?}");
        assert_eq!(positions_in(&ran.out), case["answers"], "{ran:?}");
        assert!(ran.err.lines().count() <= 1, "{ran:?}");
        assert!(ran.out.contains(&case["says"]) || ran.err.contains(&case["says"]), "{ran:?}");
    }

    let weights = read("weights-from-pandas.csv");
    let solve = "solve 2x3 --rules weighted:w.csv";
    sandbox.write("w.csv", &weights);
    sandbox.fails(solve, 2, "line 1: this row counts from 0, so it may be a header");
    for (start, score) in [("a,b,c\n", 3), ("#", 5)] {
        sandbox.write("w.csv", [start.as_bytes(), &weights].concat());
        assert_eq!(sandbox.json(solve)[0]["score"], score);
    }
}

#[test]
fn arguments_are_one_position_or_one_each() {
    let sandbox = Sandbox::new();
    let answered = |words: &str| positions_in(&sandbox.ok(&format!("probe {words} --format json")));
    for words in ["5 3 2", "5, 3, 2", "5 , 3,2", "[5 3 2]", "(5, 3, 2)", "5 + 3 + 2", "5e+00 3 2"] {
        assert_eq!(answered(words), "5,3,2", "{words}");
    }
    assert_eq!(answered("2^2 1^{2}"), "2,2,1,1");
    assert_eq!(answered("cols:3 3 2 1 1"), "5,3,2");
    assert_eq!(answered("5,4 3,2"), "5,4 3,2");
    assert_eq!(answered("2 x 3 [2 1] 5,0 3+1"), "3,3 2,1 5 3,1");
    sandbox.fails("probe 5,4 3", 2, "may be a row of");
    sandbox.fails("probe 5 3x4", 2, "may be a row of");
    sandbox.fails("probe 3 by 4", 2, "such as 3x4");
    sandbox.fails("play 5,4 3,2", 2, "as two positions would");
}

#[test]
fn bad_lines_get_records_and_the_first_gives_the_exit_code() {
    let long = "1,".repeat(600_000);
    let input = format!("My boards\n\n2,1\n11x11\n2,3,5\nnonsense\n{long}\n1 # done");
    let ran = Sandbox::new().feed("probe --batch - --format json", input);
    assert!(ran.code == 3 && ran.err.contains("line 1: skipped \"My boards\""), "{ran:?}");
    let records: Vec<Value> = ran.out.lines().map(parse).collect();
    let lines: Vec<_> = records.iter().map(|r| json!([r["line"], r["outcome"]])).collect();
    assert_eq!(
        json!(lines),
        json!([[3, "P"], [4, null], [5, null], [6, null], [7, null], [8, "P"]])
    );
    for (record, cause) in records[1..].iter().zip(["generate 11x11", "5,3,2", "nonsense", "1 MiB"])
    {
        assert!(record["error"].as_str().unwrap().contains(cause), "{record}");
    }
}

#[test]
fn a_mistyped_first_line_is_no_title() {
    let ran = Sandbox::new().feed("probe --batch - --format csv", "5,3,z\n2,1\n");
    assert_eq!(ran.code, 2);
    assert!(ran.out.contains("\n1,,,,,,\"bad position: \"\"z\"\" is not a whole number; write"));
    assert!(ran.out.contains("\"\n2,2 1,P,"));
}

#[test]
fn a_spreadsheet_error_is_no_comment() {
    let input =
        "#DIV/0!;3\n5,3,#N/A\n\"#NAME?\",1\n#TODO\n# WHY?\n#really?\n#1/2\n3,1 #P/N unsure\n";
    let ran = Sandbox::new().feed("probe --batch - --format json", input);
    let records: Vec<Value> = ran.out.lines().map(parse).collect();
    assert_eq!((ran.code, records.len(), &records[3]["position"]), (2, 4, &json!([3, 1])));
    for (record, cell) in records.iter().zip(["#DIV/0!", "#N/A", "#NAME?"]) {
        assert!(record["error"].as_str().unwrap().contains(cell), "{record}");
    }
}

#[test]
fn another_program_can_converse_through_pipes() {
    let sandbox = Sandbox::new();
    let mut probe = sandbox.command("probe --batch - --format json");
    let mut probe = probe.stdin(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(probe.stdout.take().unwrap()).lines();
    for (position, grundy) in [("5", 4), ("3x4", 9), ("[(2,),", 1), ("(3,)]", 2)] {
        writeln!(probe.stdin.as_ref().unwrap(), "{position}").unwrap();
        assert_eq!(parse::<Value>(&answers.next().unwrap().unwrap())["grundy"], grundy);
    }
    assert!(probe.wait().unwrap().success());
}

#[test]
fn kinds_and_no_bites_choose_the_fields() {
    let sandbox = Sandbox::new();
    let probe = |flags: &str| sandbox.feed(&format!("probe --batch - {flags}"), "3x4\n").out;
    let only = "--kinds grundy --no-bites";
    assert_eq!(probe(only), "line 1: 4,4,4: grundy 9\n");
    assert_eq!(probe(&format!("{only} --format csv")), "line,position,grundy,error\n1,4 4 4,9,\n");
    let record: Value = parse(&probe(&format!("{only} --format json")));
    assert_eq!(record, json!({"line": 1, "position": [4, 4, 4], "grundy": 9}));
    assert!(probe("--kinds length,outcome --format csv").ends_with("\n1,4 4 4,N,7,2:3,\n"));

    sandbox.ok("generate 2x12 --kinds outcome");
    sandbox.fails("probe 2x12 --kinds grundy", 3, "no grundy table covers 2x12");
    let solved = sandbox.json("probe 12,11 --kinds grundy --no-bites --solve");
    assert_eq!(solved, [json!({"position": [12, 11], "grundy": 0})]);
    sandbox.fails("probe 2 --kinds score", 2, "have no score");
}

/// Winning bites use a table's first 2^18 outcomes as bits, and those past them by lookups.
#[test]
fn winning_bites_are_those_that_leave_p_on_both_sides_of_the_decoded_places() {
    let size: BoxSize = parse("3x120");
    let mut tables = Tablebase::new(Rules::Standard);
    tables.add(table(&solve(size, Kind::Outcome, |_| {}))).unwrap();
    let edge = (1 << 18) - 100..(1 << 18) + 100;
    for rank in (1..size.count()).step_by(1009).chain(edge) {
        let position = size.unrank(Rank(rank)).unwrap();
        let wins = |&bite: &Bite| tables.outcome(&position.bite(bite).unwrap()).unwrap().is_p();
        let expected: Vec<Bite> = position.bites().filter(wins).collect();
        assert_eq!(tables.winning_bites(&position).unwrap(), expected, "{position}");
    }
}
