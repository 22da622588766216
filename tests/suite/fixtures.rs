//! Tables that released versions wrote. They are never made again, and must always open whole.

use chomptb::reader::{BoxSize, Kind, Rules};

use crate::naive::holds;
use crate::support::{diagrams, in_project, number, parse, table};
use crate::twin::{Twin, is_position};

/// The names of those in format 2 start with their sort of domain.
pub fn fixture(name: &str) -> Vec<u8> {
    let version =
        1 + u8::from(["half", "cells", "inside"].iter().any(|sort| name.starts_with(sort)));
    std::fs::read(in_project(&format!("tests/fixtures/v{version}/{name}.chomp"))).unwrap()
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
        assert_eq!([table.index().size().to_string(), info.codec.to_string()], [size, codec]);
        table.verify().unwrap();
        Twin::new(&rules, kind).check(&table, table.index().size());
    }
}

#[test]
fn every_stored_table_of_format_2_still_has_its_values() {
    for (name, domain, rules, kind, codec) in [
        ("half-outcome", "half:7x8", "standard", Kind::Outcome, "elias-fano"),
        ("half-grundy-zstd", "half:6x6", "standard", Kind::Grundy, "zstd"),
        ("half-grundy-packed", "half:5x7", "standard", Kind::Grundy, "packed"),
        ("half-crosses", "half:6x6", "crosses", Kind::Outcome, "elias-fano"),
        ("half-skew", "half:4x5", "skew:2,1", Kind::Length, "packed"),
        ("cells-outcome", "cells:11", "standard", Kind::Outcome, "elias-fano"),
        ("cells-grundy", "cells:10", "standard", Kind::Grundy, "zstd"),
        ("inside-length", "inside:7,4,4,2,1", "standard", Kind::Length, "packed"),
    ] {
        let (table, rules): (_, Rules) = (table(&fixture(name)), parse(rules));
        let info = table.info();
        assert_eq!((info.format_version, &info.rules, info.kind), (2, &rules, kind));
        assert_eq!([info.domain.to_string(), info.codec.to_string()], [domain, codec]);
        table.verify().unwrap();
        let ((rows, cols), mut twin) = (info.domain.extent(), Twin::new(&rules, kind));
        let mut held = 0;
        for position in diagrams(BoxSize::new(rows, cols).unwrap()) {
            if is_position(&rules, position.rows()) && holds(&info.domain, &position) {
                assert_eq!(number(&table, &position).unwrap(), twin.value(position.rows()));
                held += 1;
            }
        }
        assert_eq!(info.positions, held, "{name}");
    }
}
