//! Tables that released versions wrote. They are never made again, and must always open whole.

use chomptb::reader::{Kind, Rules};

use crate::support::{in_project, table};
use crate::twin::Twin;

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(in_project(&format!("tests/fixtures/v1/{name}.chomp"))).unwrap()
}

#[test]
fn every_stored_table_still_has_its_values() {
    let weights = Rules::Weighted("1,-2,300\n-40000,5,6\n7,8,9000000000".parse().unwrap());
    let rules = |name: &str| name.parse::<Rules>().unwrap();
    for (name, size, rules, kind, codec) in [
        ("outcome", "7x8", Rules::Standard, Kind::Outcome, "elias-fano"),
        ("grundy-zstd", "6x8", Rules::Standard, Kind::Grundy, "zstd"),
        ("grundy-packed", "6x8", Rules::Standard, Kind::Grundy, "packed"),
        ("length-wide-zstd", "2x130", Rules::Standard, Kind::Length, "zstd"),
        ("length-wide-packed", "2x130", Rules::Standard, Kind::Length, "packed"),
        ("bounded-bitmap", "5x6", rules("bounded:1"), Kind::Outcome, "elias-fano"),
        ("skew", "4x3", rules("skew:2"), Kind::Grundy, "zstd"),
        ("crosses", "3x4", rules("crosses"), Kind::Length, "packed"),
        ("weighted-zstd", "3x3", weights.clone(), Kind::Score, "zstd"),
        ("weighted-packed", "3x3", weights, Kind::Score, "packed"),
    ] {
        let table = table(&fixture(name));
        let info = table.info();
        assert_eq!((info.format_version, &info.rules, info.kind), (1, &rules, kind));
        assert_eq!([info.size.to_string(), info.codec.to_string()], [size, codec]);
        table.verify().unwrap();
        Twin::new(&rules, kind).check(&table, info.size);
    }
}
