//! `generate --half`: its tables against the definition, and against full ones.

use chomptb::internal::{Method, SizeOverrides};
use chomptb::reader::{BoxSize, Codec, Domain, Kind, Rules, TableInfo};
use chomptb::{Options, Stage, generate_domain};
use proptest::prelude::*;

use crate::cases::Cases;
use crate::resume::{interrupt, squeezed};
use crate::support::{KINDS, Sandbox, diagrams, number, parse, solve, table};
use crate::twin::Twin;

fn half(size: BoxSize, kind: Kind, change: impl FnOnce(&mut Options)) -> Vec<u8> {
    let sandbox = Sandbox::new();
    let mut options = sandbox.options(kind, None);
    change(&mut options);
    std::fs::read(&generate_domain(&Domain::Half(size), &options).unwrap().tables[0].file).unwrap()
}

#[test]
fn every_kind_codec_and_method_agrees_with_the_definition() {
    let mut cases = Cases::new();
    for (rules, kind) in ["standard", "crosses", "bounded:3", "skew:2,1"]
        .into_iter()
        .flat_map(|rules| KINDS.map(|kind| (parse::<Rules>(rules), kind)))
    {
        let mut twin = Twin::new(&rules, kind);
        let smallest = if rules == Rules::Standard { &["1x1", "1x5", "2x2"][..] } else { &[] };
        let sizes = ["3x3", "2x140", "3x9", "7x5", "6x7", "7x7"].iter().chain(smallest);
        let mut checked = Vec::new();
        for (size, codec) in sizes.zip([Codec::Zstd, Codec::Packed].into_iter().cycle()) {
            let size: BoxSize = parse(size);
            let bytes = half(size, kind, |options| {
                options.rules = rules.clone();
                options.codec = Some(codec);
            });
            twin.check(&table(&bytes), size);
            table(&bytes).verify().unwrap();
            checked.push((size, codec, bytes));
        }
        // Only standard Chomp can be streamed.
        let streams = prop::bool::weighted(if rules == Rules::Standard { 0.5 } else { 0.0 });
        let runs = (0..checked.len(), streams, 1..99u64, 1..4usize, 1..60u64);
        let count = if rules == Rules::Standard { 18 } else { 9 };
        cases.check(count, runs, |(which, streams, block, threads, sections)| {
            let (size, codec, ref bytes) = checked[which];
            let section = size.count().div_ceil(sections);
            let forced = half(size, kind, |options| {
                options.rules = rules.clone();
                options.codec = Some(codec);
                options.method = Some(if streams { Method::Stream } else { Method::Blocks(block) });
                options.threads = Some(threads);
                options.overrides = Some(SizeOverrides { section, cache_bytes: 0 });
            });
            assert!(forced == *bytes, "{size} {rules} {kind}");
        });
    }
}

#[test]
fn larger_tables_equal_full_ones_at_every_position() {
    let packed = |options: &mut Options| options.codec = Some(Codec::Packed);
    let totals = |info: &TableInfo| (info.positions, info.p_positions, info.max_value);
    for size in ["12x12", "10x12"].map(parse) {
        let tables = KINDS.map(|kind| {
            let half = table(&half(size, kind, packed));
            let full = table(&solve(size, kind, packed));
            assert_eq!(totals(half.info()), totals(full.info()));
            let mut by_rank = Vec::new();
            for page in 0..full.pages().count() {
                full.pages().numbers(page, &mut by_rank).unwrap();
            }
            (half, by_rank)
        });
        for (rank, position) in diagrams(size).enumerate().skip(1) {
            for (half, by_rank) in &tables {
                assert_eq!(number(half, &position).unwrap(), by_rank[rank]);
            }
        }
    }
}

#[test]
fn a_damaged_table_is_folded_again_from_the_square() {
    for kind in ["outcome", "grundy"] {
        let sandbox = Sandbox::new();
        let (command, name) =
            (format!("generate 12x12 --half --kinds {kind}"), format!("12x12.half.{kind}.chomp"));
        let options = squeezed(&sandbox, parse(kind), None, 9000);
        interrupt(parse::<Domain>("half:12x12"), &options, Stage::Solving, 0.75);
        let file = format!("tables/{name}.journal/table");
        let mut bytes = sandbox.read(&file);
        let at = bytes.len() / 3;
        bytes[at] ^= 1;
        sandbox.write(&file, bytes);

        assert!(sandbox.run(&command).err.contains("resuming"));
        sandbox.ok(&format!("{command} --dir fresh"));
        assert!(sandbox.read(&format!("tables/{name}")) == sandbox.read(&format!("fresh/{name}")));
    }
}

#[test]
fn it_says_when_half_is_impossible_or_a_small_gain() {
    let sandbox = Sandbox::new();
    sandbox.fails("generate 4x4 --half --rules skew:2", 2, "leave out `--half`");
    assert!(sandbox.run("generate 6x12 --half").err.contains("--half saves about"));
    assert_eq!(sandbox.run("generate 8x8 --half").err, "");
    assert_eq!(sandbox.listing()[2], "8x8.half.grundy.chomp");
}
