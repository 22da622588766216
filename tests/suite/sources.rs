//! Tables whose bytes come from positioned reads, or from a function.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use chomptb::reader::{
    Codec, ErrorKind, Grundy, Kind, Outcome, Position, Rank, Result, Rules, Table, Tablebase,
};
use chomptb::research::info::Info;

use crate::support::{Sandbox, diagrams, in_project, number, parse, solve, table};

/// A table that reads from bytes which the test can change.
fn changing(bytes: &Arc<Mutex<Vec<u8>>>) -> Result<Table> {
    let (bytes, len) = (bytes.clone(), bytes.lock().unwrap().len() as u64);
    Table::from_source("changing", len, move |offset, buffer| {
        let bytes = bytes.lock().unwrap();
        io::Read::read_exact(&mut bytes.get(offset as usize..).unwrap_or_default(), buffer)
    })
}

fn fetched(bytes: &[u8]) -> Result<Table> {
    changing(&Arc::new(Mutex::new(bytes.to_vec())))
}

/// A host of one file, as a browser sees it: a range is there only a round after it was wanted.
#[derive(Default)]
pub struct Host {
    wanted: BTreeSet<(u64, usize)>,
    here: BTreeSet<(u64, usize)>,
}

impl Host {
    pub fn open(bytes: Vec<u8>) -> (Tablebase, Arc<Mutex<Self>>) {
        let (host, bytes) = (Arc::new(Mutex::new(Self::default())), Arc::new(bytes));
        let (table, rounds) = Self::retry(&host, || {
            let (host, bytes) = (host.clone(), bytes.clone());
            ready(Table::from_source("remote", bytes.len() as u64, move |offset, buffer| {
                let (mut host, range) = (host.lock().unwrap(), (offset, buffer.len()));
                if !host.here.contains(&range) {
                    host.wanted.insert(range);
                    return Err(io::ErrorKind::WouldBlock.into());
                }
                buffer.copy_from_slice(&bytes[offset as usize..][..buffer.len()]);
                Ok(())
            }))
        });
        assert_eq!(rounds, 2);
        let mut tables = Tablebase::new(table.info().rules.clone());
        tables.add(table).unwrap();
        (tables, host)
    }

    /// What a call gives in the end, and the rounds of fetching that it took.
    pub fn retry<T>(host: &Mutex<Self>, call: impl Fn() -> Option<T>) -> (T, u32) {
        let mut rounds = 0;
        loop {
            if let Some(answer) = call() {
                return (answer, rounds);
            }
            let Self { wanted, here } = &mut *host.lock().unwrap();
            assert!(!wanted.is_empty());
            here.append(wanted);
            rounds += 1;
        }
    }

    fn bytes(&self) -> usize {
        self.here.iter().map(|(_, len)| len).sum()
    }
}

fn ready<T>(result: Result<T>) -> Option<T> {
    (!result.as_ref().is_err_and(|error| error.is_pending())).then(|| result.unwrap())
}

#[test]
fn every_source_gives_the_same() {
    let files = ["v1", "v2"].map(|version| in_project("tests/fixtures").join(version));
    let files = files.iter().flat_map(|dir| chomptb::reader::Catalog::files(dir).unwrap());
    for file in files.chain([in_project("reader/tables/10x10.grundy.chomp")]) {
        let bytes = std::fs::read(&file).unwrap();
        let held = table(&bytes);
        for other in [fetched(&bytes).unwrap(), Table::from_file(&file).unwrap()] {
            assert_eq!(other.info(), held.info());
            other.verify().unwrap();
            for position in diagrams(held.index().size()).filter(|position| held.covers(position)) {
                assert_eq!(number(&other, &position).unwrap(), number(&held, &position).unwrap());
            }
            assert!(
                other.p_positions().map(Result::unwrap).eq(held.p_positions().map(Result::unwrap))
            );
            let [found, expected] =
                [&other, &held].map(|t| Info::with_sha256(t, &Default::default()).unwrap().sha256);
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn a_built_in_table_goes_before_only_a_larger_compressed_one() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 11x11 --kinds grundy,length");
    sandbox.ok("generate 3x3 --kinds length");
    let tables = sandbox.open(Rules::Standard);
    for (position, kind, file) in [
        ("6x6", Kind::Length, "built-in 10x10.length"),
        ("3x3", Kind::Length, "3x3.length.chomp"),
        ("11x2", Kind::Length, "11x11.length.chomp"),
        ("6x6", Kind::Grundy, "11x11.grundy.chomp"),
    ] {
        let table = tables.table_for(&position.parse().unwrap(), kind).unwrap();
        assert!(table.file().ends_with(file), "{position}: {:?}", table.file());
    }
    // A batch chooses in the same way, so only one that needs the large table meets its damage.
    let file = "tables/11x11.length.chomp";
    let mut bytes = sandbox.read(file);
    bytes[200] ^= 1;
    sandbox.write(file, bytes);
    let tables = sandbox.open(Rules::Standard);
    assert_eq!(tables.numbers(Kind::Length, &[[4, 4, 4]], |rows| rows).unwrap(), [7]);
    assert!(tables.numbers(Kind::Length, &[[1; 11]], |rows| rows).is_err());
}

#[test]
fn a_header_may_be_longer_than_a_chunk() {
    let weights: Vec<_> = (0..600).map(|cell| (cell % 7).to_string()).collect();
    let rules = Rules::Weighted(parse(&weights.join(",")));
    let bytes = solve(parse("1x600"), Kind::Score, |options| options.rules = rules);
    let [found, expected] = [fetched(&bytes).unwrap(), table(&bytes)];
    assert_eq!(found.score(&parse("600")).unwrap(), expected.score(&parse("600")).unwrap());
}

#[test]
fn damage_is_found_as_it_is_in_memory() {
    let bytes = crate::fixtures::fixture("length-wide-packed");
    let cut = (0..bytes.len()).step_by(13).map(|len| bytes[..len].to_vec());
    let flipped = (0..bytes.len()).map(|at| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 1 << (at % 8);
        bytes
    });
    for damaged in cut.chain(flipped) {
        let reason = |table: Result<Table>| match table.and_then(|table| table.verify()) {
            Err(chomptb::reader::Error::Damaged { reason, .. }) => reason,
            other => panic!("{other:?}"),
        };
        assert_eq!(reason(fetched(&damaged)), reason(Table::from_bytes(damaged)));
    }
}

#[test]
fn another_table_in_its_place_gives_errors_and_never_its_values() {
    // Both are all bitmaps, so each byte of one lies where it would in the other.
    let [first, second] = ["bounded:1", "bounded:2"]
        .map(|rules| solve(parse("10x10"), Kind::Outcome, |o| o.rules = parse(rules)));
    let (expected, bytes) = (table(&first), Arc::new(Mutex::new(first.clone())));
    let (opened, positions) = (changing(&bytes).unwrap(), diagrams(parse("10x10")).skip(1));
    let positions: Vec<Position> = positions.step_by(37).collect();
    let failures = || {
        let fails = |position: &&Position| match opened.outcome(position) {
            Ok(found) => {
                assert_eq!(found, expected.outcome(position).unwrap());
                false
            }
            Err(error) => error.kind() == ErrorKind::Damaged,
        };
        positions.iter().filter(fails).count()
    };
    opened.outcome(&positions[0]).unwrap();
    *bytes.lock().unwrap() = second;
    assert!((positions.len() / 2..positions.len()).contains(&failures()));
    *bytes.lock().unwrap() = first;
    assert_eq!(failures(), 0);
}

#[test]
fn a_table_that_changes_while_it_is_opened_is_refused() {
    let [first, second] = ["bounded:1", "bounded:2"]
        .map(|rules| solve(parse("5x5"), Kind::Outcome, |o| o.rules = parse(rules)));
    let (len, first) = (first.len() as u64, Mutex::new(Some(first)));
    let opened = Table::from_source("changing", len, move |offset, buffer| {
        let bytes = first.lock().unwrap().take().unwrap_or(second.clone());
        io::Read::read_exact(&mut &bytes[offset as usize..], buffer)
    });
    assert!(opened.unwrap_err().to_string().contains("changed while it was being opened"));
}

#[test]
fn a_table_larger_than_the_cache_is_read_rightly_until_it_is_cut_short() {
    let size = parse("13x14");
    let bytes = solve(size, Kind::Grundy, |options| options.codec = Some(Codec::Packed));
    assert!(bytes.len() > 10 << 20);
    let held = table(&bytes);
    let bytes = Arc::new(Mutex::new(bytes));
    let read = changing(&bytes).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let ranks: Vec<Rank> = (0..20_000).map(|_| Rank(random.u64(1..size.count()))).collect();
    let expected: Vec<Grundy> = held.get_many_at(size, &ranks).unwrap();
    assert_eq!(read.get_many_at::<Grundy>(size, &ranks).unwrap(), expected);
    let singly = ranks.iter().map(|&rank| read.get_at::<Grundy>(size, rank).unwrap());
    assert!(singly.eq(expected));

    bytes.lock().unwrap().clear();
    let error = read.get_many_at::<Grundy>(size, &ranks).unwrap_err();
    assert!(error.kind() == ErrorKind::Damaged && error.to_string().contains("cut short"));
}

#[test]
fn an_overwritten_file_gives_its_own_values_or_errors() {
    let size = parse("12x12");
    let own = solve(size, Kind::Grundy, |_| ());
    let mut other = own.clone();
    other[own.len() / 2..].reverse();
    let ranks: Vec<Rank> = (1..size.count()).step_by(499).map(Rank).collect();
    let expected: Vec<Grundy> = table(&own).get_many_at(size, &ranks).unwrap();
    let sandbox = Sandbox::new();
    let open = || {
        sandbox.write("table.chomp", &own);
        Table::from_file(sandbox.path("table.chomp")).unwrap()
    };
    for replacement in [&other[..], &own[..own.len() / 2]] {
        // One that has had many lookups is in memory, and no longer needs its file.
        let busy = open();
        assert_eq!(busy.get_many_at::<Grundy>(size, &ranks).unwrap(), expected);
        let idle = open();
        sandbox.write("table.chomp", replacement);
        assert_eq!(busy.get_many_at::<Grundy>(size, &ranks).unwrap(), expected);

        let mut failures = 0;
        for (&rank, &value) in ranks.iter().zip(&expected) {
            match idle.get_at::<Grundy>(size, rank) {
                Ok(found) => assert_eq!(found, value),
                Err(error) => failures += usize::from(error.kind() == ErrorKind::Damaged),
            }
        }
        assert!((ranks.len() / 3..ranks.len()).contains(&failures), "{failures}");
    }
}

#[test]
fn the_command_outlives_a_table_that_is_cut_short() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 12x12 --kinds grundy");
    let mut probe = sandbox.command("probe --batch - --format json");
    let mut probe = probe.stdin(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(probe.stdout.take().unwrap()).lines();
    let mut ask = |position: &str| {
        writeln!(probe.stdin.as_mut().unwrap(), "{position}").unwrap();
        answers.next().unwrap().unwrap()
    };
    assert!(ask("11,1").contains(r#""outcome":"N""#));
    sandbox.write("tables/12x12.grundy.chomp", "");
    assert!(ask("12x12").contains("cut short"));
    assert_eq!(probe.wait().unwrap().code(), Some(4));
}

#[test]
fn many_lookups_take_two_rounds_and_few_bytes() {
    let bytes = solve(parse("12x12"), Kind::Length, |_| ());
    let (mut held, position) = (Tablebase::new(Rules::Standard), parse("12,12,11,9,9,7,4,4,2"));
    held.add(table(&bytes)).unwrap();
    let followers: Vec<_> = held.moves(&position).unwrap().into_iter().map(|f| f.leaves).collect();
    type Call<'a> = &'a dyn Fn(&Tablebase) -> Result<String>;
    let calls: [Call; 4] = [
        &|tables| Ok(format!("{:?}", tables.moves(&position)?)),
        &|tables| Ok(format!("{:?}", tables.winning_moves(&position)?)),
        &|tables| Ok(format!("{:?}", tables.best_move(&position)?)),
        &|tables| Ok(format!("{:?}", tables.get_many::<Outcome>(&followers)?)),
    ];
    for call in calls {
        let (tables, host) = Host::open(bytes.clone());
        assert!(host.lock().unwrap().bytes() <= 4096 + bytes.len() / 1000);
        assert_eq!(Host::retry(&host, || ready(call(&tables))), (call(&held).unwrap(), 2));
        assert!(host.lock().unwrap().bytes() < 2 * 4096 * followers.len());
    }
}
