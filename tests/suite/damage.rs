//! Damaged, hostile, wrong and newer files. The offsets are those of `docs/format.md`.

use chomptb::reader::{Codec, ErrorKind, Kind, Table};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::cases::Cases;
use crate::checks;
use crate::fixtures::fixture;
use crate::support::{Sandbox, diagrams, number, parse, solve, table};

const ONE_OF_EACH_CODEC: [&str; 4] = ["outcome", "bounded-bitmap", "grundy-zstd", "grundy-packed"];
const FORMAT_2: [&str; 6] = [
    "half-outcome",
    "half-grundy-zstd",
    "half-skew",
    "half-crosses",
    "cells-grundy",
    "inside-length",
];

fn field(bytes: &[u8], at: usize, width: usize) -> usize {
    bytes[at..at + width].iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

fn set(bytes: &mut [u8], at: usize, width: usize, value: u64) {
    bytes[at..at + width].copy_from_slice(&value.to_le_bytes()[..width]);
}

/// Changes a file, and makes its checksums right again.
fn forged(original: &[u8], change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut bytes = original.to_vec();
    change(&mut bytes);
    checks::seal(&mut bytes).unwrap();
    bytes
}

/// A table of standard Chomp with one more extension in its header.
fn extended(original: &[u8], required: bool) -> Vec<u8> {
    let extension = [0xe7, 0x03, required.into(), 0, 8, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8];
    let mut bytes = [&original[..104], &extension, &original[104..]].concat();
    let directory = (108..field(original, 108, 8)).step_by(8).map(|at| (at + 16, 8));
    for (at, width) in [(12, 4), (16, 8), (88, 8)].into_iter().chain(directory) {
        let moved = field(&bytes, at, width) + 16;
        set(&mut bytes, at, width, moved as u64);
    }
    forged(&bytes, |_| ())
}

fn truncations_and_flips(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flipped = |bit: usize| {
        let mut bytes = bytes.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    };
    (0..bytes.len()).map(|len| bytes[..len].to_vec()).chain((0..8 * bytes.len()).map(flipped))
}

#[test]
fn every_truncation_and_flipped_bit_is_an_error_or_the_right_answer() {
    // The last has several chunks, so that some lookups in it succeed.
    let mut answered = 0;
    for name in ONE_OF_EACH_CODEC.into_iter().chain(FORMAT_2).chain(["length-wide-packed"]) {
        let (bytes, sound) = (fixture(name), table(&fixture(name)));
        let size = sound.index().size();
        let spread =
            diagrams(size).filter(|p| sound.covers(p)).step_by((size.count() as usize / 12).max(1));
        let known: Vec<_> = spread.map(|p| (number(&sound, &p).unwrap(), p)).collect();
        for damaged in truncations_and_flips(&bytes) {
            let checked = Table::from_bytes(damaged).and_then(|table| {
                for (value, position) in &known {
                    match number(&table, position) {
                        Ok(found) => {
                            assert_eq!(found, *value, "{name}");
                            answered += 1;
                        }
                        Err(error) => assert_eq!(error.kind(), ErrorKind::Damaged),
                    }
                }
                table.verify()
            });
            assert_eq!(checked.unwrap_err().kind(), ErrorKind::Damaged, "{name}");
        }
    }
    assert!(answered > 0);
}

#[test]
fn verify_reports_every_truncation_and_flipped_bit() {
    let (sandbox, mut count) = (Sandbox::new(), 0);
    let codecs = [(Kind::Outcome, Codec::Zstd), (Kind::Grundy, Codec::Zstd)];
    for (kind, codec) in codecs.into_iter().chain([(Kind::Grundy, Codec::Packed)]) {
        for damaged in truncations_and_flips(&solve(parse("3x5"), kind, |o| o.codec = Some(codec)))
        {
            sandbox.write(&format!("tables/{count}.chomp"), damaged);
            count += 1;
        }
    }
    let ran = sandbox.run("verify");
    assert_eq!((ran.code, &ran.out[..], ran.err.lines().count()), (4, "", count));
    assert!(!ran.err.contains("newer"));
}

/// A change to a field in a file of this length, as its place, its width and its new value.
fn any_change(len: usize) -> impl Strategy<Value = (usize, usize, u64)> {
    let at = prop_oneof![8..len.min(160) - 8, 8..len - 8];
    let power = (0..64).prop_map(|bit| 1u64 << bit);
    let value = prop_oneof![Just(0), Just(1), Just(u64::MAX), power, 0..2 * len as u64];
    (at, 0..4, value).prop_map(|(at, log, value)| (at >> log << log, 1usize << log, value))
}

#[test]
fn hostile_fields_with_right_checksums_do_no_harm() {
    let (mut cases, mut opened) = (Cases::new(), 0);
    let variants = ["skew", "weighted-packed", "weighted-zstd"];
    for name in ONE_OF_EACH_CODEC.into_iter().chain(variants).chain(FORMAT_2) {
        let original = fixture(name);
        let changes = vec(any_change(original.len()), 1..3);
        cases.check(6000, changes, |changes| {
            let mut hostile = original.clone();
            changes.iter().for_each(|&(at, width, value)| set(&mut hostile, at, width, value));
            opened += u32::from(checks::table(&hostile).is_some());
        });
    }
    assert!(opened > 10_000, "only {opened} got past the header");
}

#[test]
fn a_header_that_lies_about_its_domain_is_damaged_and_an_unknown_index_is_newer() {
    let refusal = |name: &str, changes: &[(usize, usize, u64)]| {
        let change = |bytes: &mut [u8]| {
            changes.iter().for_each(|&(at, width, to)| set(bytes, at, width, to))
        };
        Table::from_bytes(forged(&fixture(name), change)).unwrap_err().kind()
    };
    // The domain's parameters start at 112.
    for (name, changes) in [
        ("half-outcome", &[(34, 1, 2)][..]),
        ("half-grundy-zstd", &[(34, 1, 3)]),
        ("half-grundy-zstd", &[(34, 1, 1)]),
        ("half-outcome", &[(112, 8, 7 + (1 << 32))]),
        ("half-outcome", &[(24, 4, 8), (28, 4, 7), (112, 8, 8), (120, 8, 7)]),
        ("half-outcome", &[(48, 8, 6435)]),
        ("half-skew", &[(112, 8, 3)]),
        ("cells-grundy", &[(112, 8, 0)]),
        ("cells-grundy", &[(112, 8, u32::MAX.into())]),
        ("cells-grundy", &[(24, 4, 10), (28, 4, 10)]),
        ("inside-length", &[(112, 8, 1)]),
        ("inside-length", &[112, 120, 128, 136, 144].map(|at| (at, 8, 100_000))),
    ] {
        assert_eq!(refusal(name, changes), ErrorKind::Damaged, "{name} {changes:?}");
    }
    for change in [(8, 4, 1), (8, 4, 3), (34, 1, 6), (104, 2, 3)] {
        assert_eq!(refusal("half-outcome", &[change]), ErrorKind::NewerFormat, "{change:?}");
    }
}

#[test]
fn deep_verification_finds_wrong_values_under_right_checksums() {
    let sandbox = Sandbox::new();
    // The values of another game, in a header that claims them for Chomp.
    for kind in ["outcome", "grundy", "length"] {
        let crosses = solve(parse("6x7"), parse(kind), |o| o.rules = parse("crosses"));
        sandbox.write("wrong.chomp", forged(&crosses, |bytes| set(bytes, 32, 2, 1)));
        sandbox.ok("verify wrong.chomp");
        sandbox.fails("verify wrong.chomp --deep", 4, "but its followers give");
        sandbox.fails("verify wrong.chomp --deep --sample 100 --seed 3", 4, "wrong.chomp");
    }
    // One wrong number, in the last page.
    let original = fixture("grundy-packed");
    let at = field(&original, 88, 8) - 8;
    sandbox.write("wrong.chomp", forged(&original, |bytes| bytes[at] ^= 1));
    sandbox.fails("verify wrong.chomp --deep", 4, "but its followers give");

    sandbox.ok("generate 9x10 --kinds outcome,grundy,length");
    for checked in [("--deep", 92_377), ("--deep --sample 500", 500)] {
        let records = sandbox.json(&format!("verify {}", checked.0));
        assert_eq!(records.iter().filter(|r| r["values_checked"] == checked.1).count(), 3);
    }
}

#[test]
fn newer_files_are_passed_over_and_reported_when_needed() {
    let original = solve(parse("3x20"), Kind::Outcome, |_| ());
    let changed = |at, width, value| forged(&original, |bytes| set(bytes, at, width, value));
    for newer in [
        changed(8, 4, 3),
        changed(32, 2, 99),
        changed(34, 1, 2),
        changed(35, 1, 99),
        changed(36, 1, 99),
        changed(48, 8, 100),
        extended(&original, true),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("tables/3x20.outcome.chomp", newer);
        sandbox.ok("probe 3x4");
        for command in ["probe 3x20", "info", "verify", "generate 3x20"] {
            sandbox.fails(command, 5, "needs a newer chomptb");
        }
    }
    let ignorable = table(&extended(&original, false));
    ignorable.verify().unwrap();
    assert_eq!(ignorable.p_positions().count(), 92);
}

#[test]
fn a_damaged_table_is_never_a_reason_to_guess() {
    let (sandbox, mut bytes) = (Sandbox::new(), fixture("grundy-zstd"));
    bytes[300] ^= 1;
    sandbox.write("tables/6x8.grundy.chomp", bytes);
    // The built-in tables cover it too.
    sandbox.fails("probe 3x4", 4, "6x8.grundy.chomp: the directory entry of page 0 fails");
    sandbox.fails("generate 6x8", 4, "fails its checksum");
    sandbox.ok("generate 6x8 --force");
    sandbox.ok("probe 3x4");
}
