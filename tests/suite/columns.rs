//! Batches with headers, labels and values, in CSV, JSON and lists.

use std::io::Read;

use chomptb::answer::batch::{Batch, Entry};
use serde_json::Value;

use crate::support::{Sandbox, parse};

/// Gives a byte a read, as a slow pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(&mut bytes[..1])
    }
}

/// A batch's positions, with `!` for a bad one and `stop` for an error; and all that it says.
fn entries(input: impl Read, columns: &str) -> (String, String) {
    let (mut found, mut said) = (Vec::new(), String::new());
    for entry in Batch::new(input, "f").with_columns(columns.split_terminator(',')) {
        let (word, text) = match entry {
            Ok(Entry::Position { position: Ok(position), .. }) => {
                (Some(position.to_string()), None)
            }
            Ok(Entry::Position { position: Err(error), line }) => {
                (Some("!".into()), Some(format!("line {line}: {error}")))
            }
            Ok(Entry::Note(note)) => (None, Some(note)),
            Err(error) => (Some("stop".into()), Some(error.to_string())),
        };
        found.extend(word);
        said.extend(text.map(|text| text + "\n"));
    }
    (found.join(" "), said)
}

/// Checks inputs, each with its positions and a part of what it says, however they are saved.
fn check(columns: &str, cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for &(text, positions, says) in cases {
        let found = entries(text.as_bytes(), columns);
        if found.0 != positions || !found.1.contains(says) {
            wrong.push(format!("{text:?} gives {found:?}"));
        }
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.as_bytes(), &wide, text.replace('\n', "\r").as_bytes()] {
            assert_eq!(entries(Trickle(bytes), columns), found, "{text:?}");
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_header_chooses_the_columns() {
    check(
        "",
        &[
            ("note,Position,r1\nfirst,\"6,4\",9\n", "6,4", "positions from the column Position"),
            ("position,note\n\"6,4\",\"a \"\"long\"\",\n# note\"\n2x2,\n", "6,4 2,2", ""),
            ("note, position\nsee #3, \"6,4\"\nx,3 # or 4, or 5\n", "6,4 3", ""),
            ("position;grundy\n6,4;1\n", "6,4", ""),
            ("ID,R2,R1,n\n9,4,6,1\n", "6,4", "line 1: reading rows from the columns R1, R2"),
            ("row_1\trow_2\tlength\n6\t4\t3\n6\t\t1\n", "6,4 6", ""),
            ("Rows,Cols,row,col\n2,3,1,1\n", "3,3", "rectangles from the columns Rows, Cols"),
            ("cols rows\n2 3\n", "2,2,2", ""),
            ("a,b,c,Grundy\n6,4,2,1\n", "6,4,2", "rows from the columns a, b, c"),
            ("a b c grundy\n6 4 2 1\n", "6,4,2", ""),
            ("# a b grundy\n6.0e+00 4.0e+00 1.0e+00\n", "6,4", ""),
            ("a,b,\n6,4,1\n", "6,4", ""),
            ("#,a,b\n9,6,4\n", "6,4", ""),
            ("Unnamed: 0,X,Y,Line number,game_id\n9,6,4,2,1\n", "6,4", ""),
            ("label,position\nalpha,\"6,4\"\nbeta,3\n", "6,4 3", ""),
            ("Results\n\nid;row 1;row 2\n9;6;4\n", "6,4", "line 1: skipped \"Results\""),
            ("id,a,b\n9,6,4\nid,a,b\n8,3,1\n", "6,4 3,1", ""),
        ],
    );
}

#[test]
fn what_is_no_header_changes_no_position() {
    check(
        "",
        &[
            ("position\n6,4\n(3, 1)\n2 x 2\ncols:2,1\n", "6,4 3,1 2,2 2,1", ""),
            ("r1,r2,r3\n6,4,2\n3x2\n\"5,1\"\n2 1 # hook\n", "6,4,2 2,2,2 5,1 2,1", ""),
            ("r1,r2,...\n6,4,2,1\n", "6,4,2,1", ""),
            ("Boards to check;;;\n6;4;2;\n", "6,4,2", "as a title"),
            ("Boards;second try;;\n6;4;2;\n", "6,4,2", "as a title"),
            (",My boards\n6,4\n", "6,4", "as a title"),
            ("Chomp, 2024\n6,4,2\n", "6,4,2", "as a title"),
            ("Sizes 3, 4, 5\n6,4,2,1\n", "6,4,2,1", "as a title"),
            ("```csv\nid,a,b\n9,6,4\n```\n", "6,4", ""),
            ("Position list\n6 4 2\n", "6,4,2", "as a title"),
            ("Boards to note\n6 4\n", "6,4", "as a title"),
            ("Notes\n6\n", "6", "as a title"),
            ("# my notes\n6 4\n", "6,4", ""),
            ("# position, grundy\n6,4\n", "6,4", ""),
            ("\t6,4\n\t3 1\n  2\t1\n", "6,4 3,1 2,1", ""),
            ("[6, 4],\n{3,1}\n[(2, 1)]\n", "6,4 3,1 2,1", ""),
        ],
    );
}

#[test]
fn what_is_wrong_or_in_doubt_is_never_answered() {
    check(
        "",
        &[
            ("r1,r2\nNaN,3\n6,4\n", "! 6,4", "line 2: bad position: \"NaN\""),
            ("a,b\nx,y\n6,4\n", "! 6,4", ""),
            ("position\nnonsense\n6,4\n", "! 6,4", ""),
            ("None,3\n6,4\n", "! 6,4", ""),
            ("five 3 2\n6 4\n", "! 6,4", ""),
            ("r1\tr2\n\t3\n6\t4\n", "! 6,4", "row 1 is missing"),
            ("id,a,b\n9,,3\n9,,\n", "! !", "row 1 is missing"),
            ("r1,r2\n9,6,4\n", "!", "3 cells, and the header 2"),
            ("position,note\n6,4,why\n", "!", "quote a cell"),
            ("id;a;b\n9;6,0;4,0\n", "!", "\"6,0\" is not a whole number"),
            ("rows,cols\n3,\n", "!", "a side is missing"),
            ("a,b\n6,4\n6,4,2\n", "6,4 !", "3 cells, and the header 2"),
            ("id,a,b\n1,6,4\nTotal,6,4\n", "6,4 !", "\"Total\" labels a summary"),
            ("a,b,name\n6,4,first\n6,4,sum:\n", "6,4 !", "labels a summary"),
            (",0,1\n9,6,4\n", "stop", "`--columns 0,1`"),
            ("0,1,2\n6,4,2\n", "stop", "`--columns 0,1,2`"),
            ("m,n\n6,4\n", "stop", "rows,cols"),
            ("n,grundy\n6,5\n", "stop", "`--columns n`"),
            ("id,grundy\n6,5\n", "stop", "`--columns id`"),
            ("Sizes 3, 4, 5\n6,4,2\n", "stop", "if this is a title"),
            ("label,shape\nalpha,\"6,4\"\n", "stop", "`--columns shape`"),
            ("id;first row;second row\n9;6;4\n", "stop", "`--columns 2,3`"),
            ("height width\n4 3\n", "stop", "if this is a title, start it with #"),
            ("Position list\n6 4\n", "stop", "if this is a title"),
            ("id,r1,r2,...\n9,6,4,2\n", "stop", "how many columns"),
            ("a=6, b=4\n6,4\n", "! 6,4", ""),
            ("    1 2 3\n  1 X # #\n  2 # # *\n", "! stop", "a picture"),
            ("r1,r3\n6,4\n", "stop", "leave out a row"),
            ("position,Position\n6,4\n", "stop", "several columns"),
            ("position,note\n6,\"open\n4,\n", "stop", "line 2: a quote is never closed"),
            ("Board: (6, 4)\nBoard: (3, 1)\n", "stop", "no position; write one a line"),
            ("r1,r2\n", "stop", "no position"),
            ("###\n#\n", "", "only comments"),
            ("\n,,\n", "", ""),
        ],
    );
}

#[test]
fn lists_and_json_are_batches() {
    check(
        "",
        &[
            ("[(6, 4), (3,), [2, 1]]\n", "6,4 3 2,1", ""),
            ("{{6,4},{3,1}}", "6,4 3,1", ""),
            ("[[6. 4.]\n [3. 0.]]\n", "6,4 3", ""),
            ("boards = [  # two\n  (6, 4),  # first\n  (3, 1),\n];\n2\n", "6,4 3,1 2", ""),
            ("[\n  [\n    6,\n    4\n  ]\n]\n", "6,4", ""),
            ("[[6, 4],\n ...,\n [3, 4], 7]\n", "6,4 ! ! !", "line 2: bad position: \"...\""),
            ("[[6, 4],\n [3, 1],\n", "6,4 3,1 !", "line 1: bad position: the list"),
            ("['6,4', \"2\\u00d72\",\n '3']\n", "6,4 2,2 3", ""),
            ("[\"1\", \"2\", \"1,1\", \"z\"]", "1 2 1,1 !", ""),
            ("[\"6\", \"4\"]\n['3', '1']\n", "6,4 3,1", ""),
            ("{\"1\":\"P\",\"2,1\":{\"a\":[1,\"]\"]},\"3,1\":2}\n", "1 2,1 3,1", ""),
            ("memo = {(6, 4): True,\n (3,): ('a', 1)}\n", "6,4 3", ""),
            ("{\"1\":[6,4],\"2\":\"3,1\"}\n", "!", "has no position"),
            ("[6, 4\n3,1\n", "! 3,1", ""),
            ("{\"n\":\"#1\",\"position\":[6,4]}\n{\"Position\": \"2x2\"}\n", "6,4 2,2", ""),
            ("{\"r2\":4,\"r1\":6.0,\"r3\":null}\n{\"rows\":2,\"cols\":1}\n", "6,4 1,1", ""),
            ("[{\"a\":\"]\\\"\",\"position\":[6,4]},\n{\"position\":[]}]", "6,4 0", ""),
            ("{\n  \"position\": [6, 4]\n}\n{\n  \"position\": [3]\n}\n", "6,4 3", ""),
            ("{\"position\":[6,4]\n{\"a\":6}\n{\"position\":[3]}\n", "! ! 3", "has no position"),
        ],
    );
    let long = format!("[{}]", "(6, 4), ".repeat(150_000));
    assert_eq!(entries(long.as_bytes(), "").0, ["6,4"; 150_000].join(" "));
    let moves = format!("\"moves\":[{}1]", "1,".repeat(600_000));
    let long = format!("{{\"position\":[6,4],{moves}}}\n{{\"r1\":6,{moves},\"r2\":4}}\n2");
    assert_eq!(entries(long.as_bytes(), "").0, "6,4 ! 2");
}

#[test]
fn the_caller_can_choose_the_columns() {
    check(
        "B,a",
        &[
            ("Title\na,position,b\n4,9,6\n", "6,4", "rows from the columns b, a"),
            ("a b c\n4 6 1\n", "6,4", ""),
            ("{\"a\":4,\"b\":6}\n", "6,4", ""),
            ("a,c\n4,6\n", "stop", "names B, a; line 1 has a, c"),
            ("4,6\n", "stop", "give their numbers"),
            ("[(4, 6)]\n", "stop", "no columns"),
        ],
    );
    check("2,3", &[("2,3,1\n9,6,4\n", "3,1 6,4", ""), ("id a b\n9 6 4\n", "6,4", "")]);
    check(
        "2,3",
        &[("2\n9;6;4\n8;3\n7;3;\n", "! 6,4 ! 3", "line 3: bad position: the line has 2 of")],
    );
    check("2,3", &[("id;first row;second row\n9;6;4\nTotal;6;4\n", "6,4 !", "")]);
    check("0,1", &[(",0,1\n9,6,4\n", "6,4", "")]);
    check("my board", &[("my board\n6,4\n", "6,4", ""), ("n,My Board\n1,2x2\n", "2,2", "")]);

    let (sandbox, csv) = (Sandbox::new(), "a,b,c,n\n2,1,0,3\n2,2,1,5\n");
    let ran = sandbox.feed("probe --batch -", csv);
    assert!(ran.code == 2 && ran.out.is_empty() && ran.err.contains("--columns a,"), "{ran:?}");
    let ran = sandbox.feed("probe --batch - --columns a,b,c", csv);
    assert!(ran.code == 0 && ran.out.contains("line 3: 2,2,1: P"), "{ran:?}");
    for (input, code) in [("Dear reader\n", 2), ("##\n#\n", 0), ("r1,r3\n2,1", 2)] {
        assert_eq!(sandbox.feed("probe --batch -", input).code, code, "{input}");
    }
}

#[test]
fn every_printed_position_is_read_back() {
    let sandbox = Sandbox::new();
    sandbox.write("w.csv", "1,2,3\n4,5,6\n");
    sandbox.write("batch", "3x4\n1\n5,3,2\n");
    sandbox.ok("generate 2x3 --rules weighted:w.csv");
    sandbox.ok("generate 3x3 --rules crosses");
    let positions = |records: Vec<Value>| -> Vec<Value> {
        records.iter().map(|record| record["position"].clone()).collect()
    };
    for (command, rules) in [
        ("probe 5,3,2 --line", "standard"),
        ("probe --batch batch", "standard"),
        ("solve 4,1", "standard"),
        ("probe 3,2,1", "crosses"),
        ("list 4x5", "standard"),
        ("list 1x5", "standard"),
        ("list cells:8 --grundy 2", "standard"),
        ("family n,m,1 --for n=1..4 --for m=1..4", "standard"),
        ("family r,c --for r=1..4 --for c=0..4 --first P", "standard"),
        ("family n,n --for n=0..3", "weighted:w.csv"),
        ("probe 0", "weighted:w.csv"),
    ] {
        let printed = positions(sandbox.json(&format!("{command} --rules {rules}")));
        assert!(printed[0].is_array(), "{command}");
        for format in ["csv", "json"] {
            sandbox
                .write("out", sandbox.ok(&format!("{command} --rules {rules} --format {format}")));
            let read = sandbox.json(&format!("probe --batch out --rules {rules}"));
            assert_eq!(positions(read), printed, "{command} as {format}");
        }
    }
    sandbox.write("out", sandbox.ok("export 2x3"));
    assert_eq!(positions(sandbox.json("probe --batch out"))[8], parse::<Value>("[3,3]"));
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_a_batch() {
    use std::io::{BufRead, BufReader, Write};

    let sandbox = Sandbox::new();
    for (start, record) in [("id,a,b\n", "7,2,1\n"), ("[", "[2,1],"), ("", "{\"position\":[1]}\n")]
    {
        let mut command = sandbox.command("probe --batch -");
        let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut input = child.stdin.take().unwrap();
        input.write_all(start.as_bytes()).unwrap();
        let mut peak_after = |rounds: usize| {
            for _ in 0..rounds {
                input.write_all(record.repeat(200).as_bytes()).unwrap();
                assert!(answers.nth(199).unwrap().unwrap().contains(": P"));
            }
            crate::support::peak_memory(&child)
        };
        let (early, late) = (peak_after(10), peak_after(250));
        assert!(late < early + 250, "{record}: {early} KiB, then {late}");
        child.kill().and_then(|()| child.wait()).unwrap();
    }
}
