//! The results in `data`, and the script that makes them.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;

use chomptb::reader::BoxSize;

use crate::support::{box_of, expected, in_project, parse, published};

fn read(file: &str) -> String {
    fs::read_to_string(in_project("data").join(file)).unwrap()
}

/// The lines of a b-file or a CSV file that are not comments.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.starts_with('#'))
}

#[test]
fn the_files_agree_with_the_independent_results() {
    let columns = |file: &str, range: Range<usize>| {
        let text = read(file);
        let mut by_box = HashMap::<BoxSize, Vec<String>>::new();
        for cells in text.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
            let size = parse(&cells[..2].join("x"));
            by_box.entry(size).or_default().push(cells[range.clone()].join(","));
        }
        by_box
    };
    for (data, range, golden, column, shared) in [
        ("openings", 2..4, "openings", "bites", 220),
        ("p-positions", 3..4, "outcome", "p_positions", 24),
        ("grundy", 2..3, "grundy", "rectangle", 19),
    ] {
        let data = columns(&format!("{data}.csv"), range);
        let mut known = expected(&format!("golden/{golden}.tsv"));
        known.retain(|row| data.contains_key(&box_of(row)));
        known.iter().for_each(|row| assert_eq!(data[&box_of(row)].join(" "), row[column]));
        assert_eq!(known.len(), shared);
    }
}

#[test]
fn the_periods_have_the_published_counts() {
    let text = read("periods.csv");
    let rows: Vec<Vec<&str>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    for mut known in expected("golden/three-rows.tsv") {
        let last: u32 = parse(&known["last"]);
        known.retain(|name, count| name.parse::<u32>().is_ok() && count != "0");
        let mut counts = HashMap::new();
        for row in rows.iter().filter(|row| parse::<u32>(row[0]) <= last) {
            *counts.entry(row[1]).or_insert(0) += 1;
        }
        assert_eq!(
            counts,
            known.iter().map(|(period, count)| (&period[..], parse(count))).collect()
        );
    }
}

#[test]
fn each_b_file_starts_with_the_published_terms_and_goes_past_them() {
    let sources = expected("../data/oeis/sources.tsv");
    assert_eq!(sources.len(), 18);
    for source in sources {
        let sequence = &source["sequence"];
        let text = read(&format!("oeis/b{}.txt", &sequence[1..]));
        let known = published(sequence);
        let start: Vec<_> =
            lines(&text).take(known.len()).map(|line| format!("{line}\n")).collect();
        assert_eq!(start, known, "{sequence}");
        let indices: Vec<usize> =
            lines(&text).map(|line| parse(line.split_once(' ').unwrap().0)).collect();
        assert!(indices.windows(2).all(|pair| pair[1] == pair[0] + 1), "{sequence}");
        assert_eq!(indices[known.len() - 1], parse::<usize>(&source["compared_to"]), "{sequence}");
        assert!(indices[indices.len() - 1] > parse(&source["published_to"]), "{sequence}");
        assert!(text.contains(&source["by"]), "{sequence}");
    }
}

#[cfg(unix)]
#[test]
fn the_small_end_of_each_part_gives_the_committed_lines() {
    use std::collections::HashSet;

    use crate::support::{Ran, Sandbox};

    let sandbox = Sandbox::new();
    let mut script = sandbox.program("bash");
    let ran =
        Ran::of(script.arg(in_project("data/make.sh")).args(["--small", "--out", "out", "all"]));
    assert_eq!(ran.code, 0, "{}", ran.err);
    assert!(ran.out.contains("8x10 (5,6) leaves"), "{}", ran.out);

    let mut compared = 0;
    for folder in [".", "oeis"] {
        for entry in fs::read_dir(in_project("data").join(folder)).unwrap() {
            let file = format!("{folder}/{}", entry.unwrap().file_name().to_str().unwrap());
            if !file.ends_with(".csv") && !file.ends_with(".txt") {
                continue;
            }
            let made = String::from_utf8(sandbox.read(&format!("out/{file}"))).unwrap();
            let committed = read(&file);
            let committed: HashSet<_> = lines(&committed).collect();
            assert!(lines(&made).count() >= 5, "{file}");
            assert_eq!(lines(&made).find(|line| !committed.contains(line)), None, "{file}");
            compared += 1;
        }
    }
    assert_eq!(compared, 9 + 18);
}

#[cfg(unix)]
#[test]
fn a_part_whose_command_fails_midway_changes_no_file() {
    use crate::support::{Ran, Sandbox};

    let sandbox = Sandbox::new();
    sandbox.write("out/cells.csv", "old");
    // The function hides the program, and its `census` fails after one line.
    let script = r#"chomptb() { echo partial; [[ $1 != census ]]; }; export -f chomptb; bash "$@""#;
    let mut bash = sandbox.program("bash");
    bash.args(["-c", script, "bash"]).arg(in_project("data/make.sh"));
    assert_eq!(Ran::of(bash.args(["--small", "--out", "out", "cells"])).code, 1);
    assert_eq!(sandbox.read("out/cells.csv"), b"old");
    assert_eq!(sandbox.path("out").read_dir().unwrap().count(), 2, "only it and oeis");
}

#[cfg(unix)]
#[test]
fn the_picture_is_of_the_committed_openings() {
    let mut awk = std::process::Command::new("awk");
    awk.current_dir(in_project("data")).args(["-F,", "-f", "picture.awk", "openings.csv"]);
    assert_eq!(crate::support::Ran::of(&mut awk).out, read("openings.svg"));
}
