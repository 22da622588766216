//! The research commands, against published results and against plain loops over the tables.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chomptb::reader::{BoxSize, Position, Rules, Tablebase};
use serde_json::{Value, json};

use crate::support::{Sandbox, box_of, diagrams, expected, parse, published};

fn cells(csv: &str) -> Vec<Vec<String>> {
    csv.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

#[test]
fn openings_are_the_published_ones() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 14x16 --kinds outcome");
    let mut found: HashMap<BoxSize, Vec<String>> = HashMap::new();
    for line in cells(&sandbox.ok("openings 14x16 --format csv")) {
        let size: BoxSize = parse(&line[..2].join("x"));
        let bite = chomptb::reader::Bite::new(parse(&line[2]), parse(&line[3]));
        assert_eq!(size.rectangle().bite(bite).unwrap(), parse(&line[4]));
        found.entry(size).or_default().push(line[2..4].join(","));
    }
    let mut known = expected("golden/openings.tsv");
    known.retain(|row| box_of(row).rows() <= 14 && box_of(row).cols() <= 16);
    assert_eq!(known.len(), 132);
    known.iter().for_each(|row| assert_eq!(found[&box_of(row)].join(" "), row["bites"]));

    let multiple = cells(&sandbox.ok("openings 9x10 --multiple --format csv"));
    assert!(multiple.iter().map(|line| line[..2].join("x")).eq(["8x10", "8x10", "9x10", "9x10"]));
    assert!(sandbox.ok("openings 8x10").trim_end().ends_with("6,7  4,9/5,6"));
}

#[test]
fn published_sequences_come_out_as_b_files() {
    let sandbox = Sandbox::new();
    for table in ["3x2500 --kinds outcome", "3x64 --kinds grundy", "13x13"] {
        sandbox.ok(&format!("generate {table}"));
    }
    for (source, command, terms) in [
        ("A029899", "census 3x56", 57),
        ("A029900", "family m,n,n --for n=0..64 --for m=1..200 --first P", 65),
        ("A029901", "list 3x147 --equal 1,2", 61),
        ("A029902", "list 3x157 --equal 1,2 --row 3", 65),
        ("A069001", "family n,n,n --for n=1..64", 64),
        ("A225366", "family n^n --for n=1..13", 13),
        ("A112470", "census 13x13 --by cells", 14),
        ("A147983", "periods 3x2500", 25),
    ] {
        let bfile = published(source)[..terms].concat();
        assert_eq!(sandbox.ok(&format!("{command} --format bfile")), bfile, "{source}");
    }
    assert_eq!(sandbox.json("generate 4x500 --kinds outcome")[0]["p_positions"], 4_316_097);
}

#[test]
fn list_filters_as_a_loop_over_the_box_does() {
    let (sandbox, tables) = (Sandbox::new(), Tablebase::builtin());
    type Keep = fn(&Position, u32) -> bool;
    let cases: [(&str, &str, Keep); 8] = [
        ("10x10", "", |_, g| g == 0),
        ("4x9", "", |_, g| g == 0),
        ("7x3", " --grundy 5", |_, g| g == 5),
        ("9x8", " --cells 23", |p, g| g == 0 && p.cells() == 23),
        ("5x10", " --tail 3,2", |p, g| g == 0 && p.rows().get(2..) == Some(&[3, 2])),
        ("5x10", " --tail 0 --grundy 2", |p, g| g == 2 && p.height() < 3),
        ("7x9", " --self-conjugate", |p, g| g == 0 && *p == p.conjugate()),
        ("6x6", " --grundy 1 --cells 8 --self-conjugate", |p, g| {
            g == 1 && p.cells() == 8 && *p == p.conjugate()
        }),
    ];
    for (size, flags, keep) in cases {
        let kept = diagrams(parse(size)).skip(1).filter(|p| keep(p, tables.grundy(p).unwrap().0));
        let listed: Vec<Position> =
            sandbox.ok(&format!("list {size}{flags}")).lines().map(parse).collect();
        assert!(!listed.is_empty(), "{size}{flags}");
        assert_eq!(listed, kept.collect::<Vec<_>>(), "{size}{flags}");
    }
    assert_eq!(sandbox.ok("list 3x2 --format csv"), "r1,r2,r3\n1,0,0\n2,1,0\n2,2,1\n");
    assert_eq!(sandbox.json("list 2x2"), [json!({"position": [1]}), json!({"position": [2, 1]})]);
}

#[test]
fn census_counts_as_a_loop_over_the_box_does() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 5x12 --kinds outcome,grundy,length");
    let tables = sandbox.open(Rules::Standard);
    for size in ["4x11", "12x5"] {
        let all: Vec<_> =
            diagrams(parse(size)).skip(1).map(|p| (tables.values(&p).unwrap(), p)).collect();
        let counts = |keep: &dyn Fn(&Position) -> bool| {
            let kept = || all.iter().filter(|(_, position)| keep(position));
            let p_positions = kept().filter(|(values, _)| values.outcome.unwrap().is_p());
            [kept().count(), p_positions.count()].map(|count| count.to_string())
        };
        let by = |flags: &str| cells(&sandbox.ok(&format!("census {size}{flags} --format csv")));
        let whole: BoxSize = parse(size);
        assert_eq!([by("").len(), by(" --by cells").len()], [whole.cells() as usize; 2]);
        for line in by("") {
            assert_eq!(line[2..], counts(&|p| parse::<BoxSize>(&line[..2].join("x")).contains(p)));
        }
        for line in by(" --by cells") {
            assert_eq!(line[1..3], counts(&|p| p.cells() == parse::<u64>(&line[0])));
            assert_eq!(
                parse::<bool>(&line[3]),
                parse::<u32>(&line[0]) <= whole.rows().min(whole.cols())
            );
        }
        for kind in ["grundy", "length"] {
            let mut tally = BTreeMap::new();
            for (values, _) in &all {
                let value = if kind == "grundy" {
                    values.grundy.unwrap().0
                } else {
                    values.length.unwrap().0
                };
                *tally.entry(value).or_insert(0) += 1;
            }
            let lines = tally.into_iter().map(|(value, count)| format!("{value},{count}"));
            assert!(by(&format!(" --by {kind}")).iter().map(|line| line.join(",")).eq(lines));
        }
    }
}

#[test]
fn family_finds_periods_and_counterexamples() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 3x100");
    assert!(sandbox.ok("family n+2,n,2 --for n=2..98 --expect P").ends_with("every member is P\n"));
    let wrong = sandbox.run("family n+3,n,3 --for n=3..90 --expect P");
    assert!(
        wrong.code == 1 && wrong.out.contains("counterexample: 8,5,3 at n=5 is not P"),
        "{wrong:?}"
    );
    // A rectangle of two rows has the Grundy value (3n - 1) / 2, rounded down.
    let repeat = json!({"kind": "grundy", "period": 2, "starts_at": 1, "step": 3, "repeats": 50, "passed_over": 0});
    assert_eq!(sandbox.json("family 2xn --for n=1..100 --repeats"), [repeat]);

    let hooks = sandbox.json("family n,1^(m-1) --for n=1..9 --for m=1..9");
    let xor = |hook: &Value| (hook["n"].as_u64().unwrap() - 1) ^ (hook["m"].as_u64().unwrap() - 1);
    assert_eq!(hooks.iter().filter(|hook| hook["grundy"] == xor(hook)).count(), 81);
    sandbox.fails("family n+2,n,2 --for n=2..500", 3, "generate 3x502");
    sandbox.fails("family n,k --for n=1..5", 2, "k");
    sandbox.fails("family n*n --for n=1..5", 2, "n*n");
}

#[test]
fn family_never_guesses_and_says_what_it_left_out() {
    let sandbox = Sandbox::new();
    sandbox.fails("family k+2+(-1)^k,2,1^k --for k=1..5 --expect P", 2, "put it in brackets");
    sandbox.fails("family n+1^2 --for n=1..5", 2, "put it in brackets");
    assert_eq!(sandbox.json("family (n+1)^2,2n^1 --for n=1")[0]["position"], json!([2, 2, 2]));
    assert!(sandbox.ok("family a,7,7 --for a=7..10").ends_with("grundy: no period seen\n"));

    let records = sandbox.json("family n,3 --for n=1..4");
    assert!(records.len() == 2 && records.iter().all(|record| record["passed_over"] == 2));
    let firsts = sandbox.json("family m,n,n --for n=3..4 --for m=1..7 --first P");
    assert_eq!(json!([firsts[0]["m"], firsts[1]["n"], firsts[1]["m"]]), json!([6, 4, null]));

    assert_eq!(sandbox.ok("family n+1,n --for n=1..9 --expect P"), "every member is P\n");
    assert!(sandbox.ok("family 9,1^n --for n=8").contains("9,1^8 "));
    let solved = sandbox.json("family n+1,1^n --for n=30 --expect P --solve");
    assert_eq!(json!([solved[0]["outcome"], solved[0]["grundy"]]), json!(["P", null]));
}

#[test]
fn a_bound_may_use_earlier_variables() {
    let sandbox = Sandbox::new();
    let command = "family a,b,c,d --for a=1..4 --for b=0..a --for c=0..b --for d=0..c";
    let members = sandbox.json(command).into_iter().map(|record| record["position"].clone());
    assert!(members.eq(diagrams(parse("4x4")).skip(1).map(|position| json!(position.rows()))));
    sandbox.fails("family a,b --for a=1..b --for b=1..3", 2, "needs a --for");
    sandbox.fails("family a,b --for a=1..9 --for b=1..1000000a", 2, "past the limit");
    sandbox.fails("family a,b,c --for a=1..9999,b=1..9999,c=1..9999", 2, "limit");
    sandbox.fails("family a,b,c,d,e --for a=1,b=1,c=1,d=1,e=1", 2, "1 to 4");
}

#[test]
fn laws_of_first_members_are_the_known_ones() {
    let sandbox = Sandbox::new();
    let flags = "--first P --repeats --solve";
    assert_eq!(
        sandbox.ok(&format!("family a,3,3,1^k --for k=0..80 --for a=3..120 {flags}")),
        "a = k + [1,5,5,1][k mod 4] from k=4 (observed over 19 repeats, not proved)\n\
         no a in range is P for k=1\n"
    );
    let laws = sandbox.json(&format!("family a,b,b,1^k --for b=2..6,k=0..70,a=k-9..k+20 {flags}"));
    let periods = laws.iter().map(|law| json!([law["b"], law["period"], law["starts_at"]]));
    assert_eq!(
        Value::from_iter(periods),
        json!([[2, 2, 2], [3, 4, 4], [4, 6, 6], [5, 2, 22], [6, 8, 31]])
    );
    assert!(laws.iter().all(|law| law["step"] == law["period"]));
    assert_eq!(
        sandbox.ok(&format!("family a,k --for k=0..11 --for a=1..10 {flags}")),
        "a = k + 1 from k=0 to k=9 (observed over 10 repeats, not proved)\n\
         no a in range is P for k=10 and 1 more\n"
    );
}

fn periods(sandbox: &Sandbox, size: &str) -> Vec<Value> {
    sandbox.ok(&format!("generate {size} --kinds outcome"));
    sandbox.json(&format!("periods {size}"))
}

#[test]
fn periods_of_three_rows_are_the_known_ones_and_short_tables_agree() {
    let sandbox = Sandbox::new();
    let [short, middle, long] = ["3x300", "3x1000", "3x2500"].map(|size| periods(&sandbox, size));
    let verdict = |tail: &Value| {
        json!([tail["kind"], tail["period"], tail["starts_at"], tail["differences"]])
    };
    assert_eq!(long[3]["positions"], json!([[6, 3, 3], [7, 4, 3], [5, 5, 3]]));
    assert_eq!(long[3]["kind"], "finite");
    assert_eq!(long[5]["positions"], json!([[10, 5, 5], [9, 6, 5]]));
    assert_eq!(verdict(&long[5]), json!(["periodic", 1, 7, [4]]));
    for (tail, period, starts_at) in [(120, 2, 170), (402, 4, 571)] {
        assert_eq!(
            json!([long[tail]["period"], long[tail]["starts_at"]]),
            json!([period, starts_at])
        );
    }
    assert_eq!(long[..=1000].iter().filter(|tail| tail["kind"] == "periodic").count(), 415);
    for (tails, first_undecided) in [(short, 151), (middle, 499)] {
        assert_eq!(
            tails.iter().position(|tail| tail["kind"] == "undecided"),
            Some(first_undecided)
        );
        for (tail, later) in tails.iter().zip(&long).filter(|(t, _)| t["kind"] != "undecided") {
            assert_eq!(verdict(tail), verdict(later), "{tail}");
        }
    }
}

#[test]
fn one_tail_gets_the_record_that_it_has_among_all() {
    let sandbox = Sandbox::new();
    for size in ["3x300", "4x30"] {
        for record in periods(&sandbox, size).iter().step_by(60) {
            let tail = record["tail"].to_string().replace(['[', ']'], "");
            assert_eq!(
                sandbox.json(&format!("periods {size} --tail {tail}")),
                std::slice::from_ref(record)
            );
        }
    }
    sandbox.fails("periods 3x10 --tail 2,1", 2, "at least 4x2");
    sandbox.fails("periods 3x10 --tail 2 --format bfile", 2, "leave out --tail");
}

#[test]
fn periods_of_four_rows_hold_far_past_the_table_that_proved_them() {
    let sandbox = Sandbox::new();
    let (short, long) = (periods(&sandbox, "4x100"), periods(&sandbox, "4x600"));
    let find = |tail: Value| long.iter().find(|record| record["tail"] == tail).unwrap();
    assert_eq!(find(json!([43, 43]))["kind"], "undecided");
    assert_eq!(
        json!([find(json!([3, 1]))["kind"], find(json!([3, 1]))["positions"]]),
        json!(["finite", []])
    );

    let (tables, mut checked) = (sandbox.open(Rules::Standard), 0);
    for record in short.iter().filter(|record| record["kind"] == "periodic") {
        let numbers =
            |name: &str| serde_json::from_value::<Vec<u32>>(record[name].clone()).unwrap();
        let seconds = record["starts_at"].as_u64().unwrap() as u32..500;
        for (q, difference) in seconds.zip(numbers("differences").into_iter().cycle()) {
            let position =
                Position::new([vec![q + difference, q], numbers("tail")].concat()).unwrap();
            assert!(tables.outcome(&position).unwrap().is_p(), "{position} from {record}");
            checked += 1;
        }
    }
    assert!(checked > 1000);
    sandbox.fails("periods 2x9", 2, "three rows or more");
}

#[test]
fn every_plot_is_written_in_both_formats() {
    let sandbox = Sandbox::new();
    for subject in [
        "sheet 4x10 --tail 2",
        "sheet 3x10 --row 1=8",
        "three-rows 3x10",
        "openings 8x10",
        "density 10x10",
        "grundy 6x9",
        "position 8x10",
        "openings 1x1",
        "density 1x1",
        "position 1",
        "family 2xn --for n=1..10",
        "family n+4 --for n=-3",
        "family axb --for a=1..5 --for b=1..9 --value length",
        "family a,b,1^k --for b=1..3 --for k=0..4 --for a=1..10 --first P",
        "family a,k --for k=5..6 --for a=1..5 --first P",
    ] {
        sandbox.ok(&format!("plot {subject} --output a.svg"));
        sandbox.ok(&format!("plot {subject} --output a.png"));
        let svg = String::from_utf8(sandbox.read("a.svg")).unwrap();
        assert!(
            svg.starts_with("<svg") && svg.ends_with("</svg>\n") && !svg.contains("NaN"),
            "{subject}"
        );
        assert!(sandbox.read("a.png").starts_with(b"\x89PNG"));
    }
    sandbox.ok("plot grundy 8x10 --output a.svg");
    assert!(String::from_utf8(sandbox.read("a.svg")).unwrap().contains(">51<"));
    sandbox.fails("plot openings 3x3 --output a.gif", 2, ".svg or .png");
}

#[test]
fn export_writes_true_values_and_seeded_balanced_samples() {
    let (sandbox, tables) = (Sandbox::new(), Tablebase::builtin());
    let whole = cells(&sandbox.ok("export 3x4"));
    assert_eq!(whole.len(), 34);
    assert_eq!(whole[33].join(""), "444N97000000100000");

    let sample =
        |seed| cells(&sandbox.ok(&format!("export 6x9 --sample 200 --balanced --seed {seed}")));
    assert!(sample(1) == sample(1) && sample(1) != sample(2));
    assert_eq!(sample(1).iter().collect::<BTreeSet<_>>().len(), 200);
    assert_eq!(sample(1).iter().filter(|line| line[6] == "P").count(), 100);
    for line in sample(1) {
        let position = parse(&line[..6].join(","));
        assert_eq!(line[7], tables.grundy(&position).unwrap().to_string());
        let marked = (0..54).filter(|&cell| line[9 + cell as usize] == "1");
        let winning = tables.winning_bites(&position).unwrap().into_iter();
        assert!(winning.map(|bite| (bite.row - 1) * 9 + bite.col - 1).eq(marked));
    }
    sandbox.fails("export 3x4 --sample 30 --balanced", 2, "needs 15 P-positions, and 3x4 has 7");
}

#[test]
fn each_command_says_which_table_it_needs() {
    let sandbox = Sandbox::new();
    for command in ["openings", "list", "census", "periods", "export", "plot -o a.svg density"] {
        sandbox.fails(&format!("{command} 4x11"), 3, "`chomptb generate 4x11 --kinds outcome`");
    }
    sandbox.fails("list 4x11 --grundy 2", 3, "generate 4x11 --kinds grundy");
}

#[test]
fn verifying_no_table_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.fails("verify", 3, "no table");
    sandbox.write("tables/3x3.outcome.chomp.part", "unfinished");
    sandbox.fails("verify tables", 3, "no table");
    sandbox.ok("generate 2x2");
    sandbox.fails("verify --rules crosses", 3, "no table for crosses");
}
