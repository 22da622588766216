//! What must hold of any input to each parser. The fuzz targets call these, and so does the suite.
//!
//! Each panics at a fault, and gives `None` if the input is refused.

use std::fmt::{Debug, Display};
use std::io::Read;
use std::str::FromStr;

use chomptb::answer::Solver;
use chomptb::answer::batch::{Batch, Entry};
use chomptb::reader::raw::{CHUNK, Header, chunk_checksum};
use chomptb::reader::sum::{self, Convention, Part};
use chomptb::reader::{BoxSize, Codec, Domain, Kind, Outcome, Position};
use chomptb::reader::{Rank, Rules, Table, Tablebase, Weights};
use chomptb::research::family::{Family, Finding, Question};

/// Parses text, and checks that what it prints as means the same.
fn read<T: FromStr<Err: Debug> + Display + PartialEq + Debug>(text: &str) -> Option<T> {
    let value: T = text.parse().ok()?;
    assert_eq!(value.to_string().parse::<T>().unwrap(), value);
    Some(value)
}

/// A position, a box or a domain.
pub fn position(text: &str) -> Option<()> {
    read::<BoxSize>(text);
    read::<Domain>(text);
    let position: Position = read(text)?;
    assert!(position.rows().is_sorted_by(|a, b| a >= b) && !position.rows().contains(&0));
    assert_eq!(position.conjugate().conjugate(), position);
    Some(())
}

/// Rules, or a grid of weights.
pub fn rules(text: &str) -> Option<()> {
    if let Ok(weights) = text.parse::<Weights>() {
        let cells: Vec<String> = weights.cells().map(|cell| cell.to_string()).collect();
        let lines: Vec<String> =
            cells.chunks(weights.cols() as usize).map(|row| row.join(",")).collect();
        let header = vec!["w"; weights.cols() as usize].join(",");
        assert_eq!(format!("{header}\n{}", lines.join("\n")).parse::<Weights>().unwrap(), weights);
        return Some(());
    }
    read::<Rules>(text).map(drop)
}

/// The parts of a sum, with `+` between them. Each winning move must leave a P-position.
pub fn sum(text: &str) -> Option<()> {
    let parts: Vec<Part> = text.split('+').take(4).map(read).collect::<Option<_>>()?;
    let tables = Tablebase::builtin();
    for convention in [Convention::Poison, Convention::Edible, Convention::Misere] {
        let Ok(solution) = sum::solve(&tables, &parts, convention) else { continue };
        assert!(solution.winning_moves.is_empty() || !solution.outcome.is_p());
        for winning in solution.winning_moves.into_iter().take(2) {
            let mut after = parts.clone();
            after.splice(winning.part..=winning.part, winning.leaves);
            assert!(sum::solve(&tables, &after, convention).unwrap().outcome.is_p());
        }
    }
    Some(())
}

/// A family in `m` and `n`, or in `n`; or else a variable's range.
pub fn family(text: &str) -> Option<()> {
    let family = Family::new(text, &["m=-1..2", "n=0..3"])
        .or_else(|_| Family::new(text, &["n=0..3"]))
        .or_else(|_| Family::new("n", &[text]))
        .or_else(|_| Family::new("n,m", &["m=0..2", text]))
        .ok()?;
    let solver = Solver::without_solving(Tablebase::builtin());
    let monitor = chomptb::Monitor::default();
    let studied =
        family.study(&solver, Question::default(), &monitor).ok()?.run(&monitor, |finding| {
            if let Finding::Member(member) = finding {
                assert_eq!(member.values, solver.tables().values(&member.position)?);
            }
            Ok::<_, chomptb::Error>(())
        });
    studied.unwrap();
    Some(())
}

/// A batch. Where a pipe cuts it must change nothing, and its positions must read back as a batch.
pub fn batch(bytes: &[u8]) -> Option<()> {
    // A few bytes can spell 100,000 rows, so a long input would only be slow.
    let entries = |input: &mut dyn Read| Batch::new(input, "file").take(20).collect::<Vec<_>>();
    let positions = |entries: Vec<Result<Entry, _>>| -> Vec<Position> {
        let position = |entry| match entry {
            Ok(Entry::Position { position, .. }) => position.ok(),
            _ => None,
        };
        entries.into_iter().filter_map(position).collect()
    };
    let (whole, (front, back)) = (entries(&mut &bytes[..]), bytes.split_at(bytes.len() / 2));
    assert_eq!(format!("{:?}", entries(&mut front.chain(back))), format!("{whole:?}"));

    let found = positions(whole);
    let written: String = found.iter().map(|position| format!("{position}\n")).collect();
    assert_eq!(positions(entries(&mut written.as_bytes())), found);
    found.first().map(drop)
}

/// A page, after two bytes that choose its codec and size. What decodes must survive encoding.
pub fn page(bytes: &[u8]) -> Option<()> {
    let (&[sort, size], page) = bytes.split_first_chunk()?;
    let codec = [Codec::EliasFano, Codec::Packed, Codec::Zstd][usize::from(sort % 3)];
    let kind = if codec == Codec::EliasFano { Kind::Outcome } else { Kind::Score };
    let mut header =
        Header::new(BoxSize::new(9, 9).ok()?.into(), Rules::Standard, kind, codec).ok()?;
    (header.page_bits, header.value_bytes) = (6 + u32::from(size % 19), 1 << (sort / 3 % 4));
    let mut again = Vec::new();
    if kind == Kind::Outcome {
        let (mut ranks, mut same) = (Vec::new(), Vec::new());
        header.decode_outcomes(page, 0, &mut ranks)?;
        let offsets: Vec<u32> = ranks.iter().map(|&rank| rank as u32).collect();
        header.encode_outcomes(&offsets, &mut again);
        header.decode_outcomes(&again, 0, &mut same).unwrap();
        assert_eq!(same, ranks);
    } else {
        let (count, mut values, mut same) = (usize::from(size) + 1, Vec::new(), Vec::new());
        header.decode_values(page, count, &mut values)?;
        header.encode_values(&values, &mut again).unwrap();
        header.decode_values(&again, count, &mut same).unwrap();
        assert_eq!(same, values);
    }
    Some(())
}

/// Makes a file's checksums right, if its header says where they are.
pub fn seal(file: &mut [u8]) -> Option<()> {
    let body = u32::from_le_bytes(*file.get(12..)?.first_chunk()?) as usize;
    let end = u64::from_le_bytes(*file.get(88..)?.first_chunk()?) as usize;
    let (header, checksum) = file.get_mut(..body)?.split_last_chunk_mut()?;
    *checksum = crc32fast::hash(header).to_le_bytes();
    let (front, checksums) = file.split_at_mut_checked(end)?;
    let chunks = (0..).zip(front.get(body..)?.chunks(CHUNK));
    for ((index, chunk), checksum) in chunks.zip(checksums.as_chunks_mut().0) {
        *checksum = chunk_checksum(index, chunk).to_le_bytes();
    }
    Some(())
}

/// A table's file. Its checksums are made right first, so that its header and pages are reached.
pub fn table(bytes: &[u8]) -> Option<()> {
    let mut file = bytes.to_vec();
    seal(&mut file);
    let table = Table::from_bytes(file).ok()?;
    let is_sound = table.verify().is_ok();
    // Forged rules can make a stored P-position no position at all, which only a deep check sees.
    let listed = table.p_positions().take(200).map_while(Result::ok);
    for listed in listed.filter(|listed| table.info().rules.check(listed.rows()).is_ok()) {
        let found = table.get::<Outcome>(&listed);
        assert!(!is_sound || found.is_ok_and(Outcome::is_p), "{listed}");
    }
    look_up(table, is_sound);
    Some(())
}

/// A table that verifies must answer for all that it covers, and the same in a batch.
fn look_up(table: Table, is_sound: bool) {
    let kind = table.info().kind;
    let size = table.index().size();
    let ranks = (0..size.count()).rev().step_by(size.count().div_ceil(30) as usize);
    let diagrams = ranks.map(|rank| (Rank(rank), size.unrank(Rank(rank)).unwrap()));
    let (ranks, positions): (Vec<Rank>, Vec<Position>) =
        diagrams.filter(|(_, position)| table.covers(position)).unzip();
    let mut tables = Tablebase::new(table.info().rules.clone());
    tables.add(table).unwrap();
    let singly: Result<Vec<i64>, _> = positions.iter().map(|p| tables.number(kind, p)).collect();
    let by_rows = tables.numbers(kind, &positions, Position::rows);
    let by_ranks = tables.numbers_at(kind, size, &ranks);
    if is_sound {
        let singly = singly.unwrap();
        assert_eq!(by_rows.unwrap(), singly);
        assert_eq!(by_ranks.unwrap(), singly);
    }
}
