//! Checking stored values against the definition: each must follow from its followers'.

use chomptb_reader::internal::{FILLER, Game, next_diagram};
use chomptb_reader::{Error, Kind, Position, Result, Rules, Table};
use rayon::prelude::*;

/// The most numbers that a full check decodes ahead, rather than a page for each lookup.
const DECODED: u64 = 1 << 28;

/// Checks every position. `advance` takes the ranks just checked.
pub(crate) fn all(table: &Table, advance: &(dyn Fn(u64) + Sync)) -> Result<()> {
    let info = table.info();
    let mut decoded = Vec::new();
    if info.kind != Kind::Score && info.size.count() <= DECODED {
        let mut page_values = Vec::new();
        for page in 0..table.pages().count() {
            page_values.clear();
            table.pages().numbers(page, &mut page_values)?;
            // A number too large for this is wrong, and is caught as the wrong value that it becomes.
            decoded.extend(page_values.iter().map(|&value| value.min(u16::MAX.into()) as u16));
        }
    }
    const RANKS: u64 = 1 << 12;
    let check = |task: u64| {
        let (mut checker, mut range) = (Checker::new(table, &decoded), (0, 0));
        let ranks = task * RANKS..info.size.count().min((task + 1) * RANKS);
        table.index().ranker().expect("a box").unrank(ranks.start, &mut checker.rows);
        for rank in ranks.clone() {
            range = widened(
                range,
                checker.check(rank)?.map(|value| (value, value)).unwrap_or_default(),
            );
            next_diagram(&mut checker.rows);
        }
        advance(ranks.end - ranks.start);
        Ok(range)
    };
    let tasks = (0..info.size.count().div_ceil(RANKS)).into_par_iter();
    let (min, max) = tasks.map(check).try_reduce(|| (0, 0), |a, b| Ok(widened(a, b)))?;
    let positions = info.rules.with_game(|game| game.positions(info.size));
    if (min, max, positions) != (info.min_value, info.max_value, info.positions) {
        let found = format!("{positions} positions with values from {min} to {max}");
        return Err(Error::damaged(table.file(), format!("it has {found}, unlike its header")));
    }
    Ok(())
}

fn widened(a: (i64, i64), b: (i64, i64)) -> (i64, i64) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// Checks `count` positions: half at random, and half stored P-positions with their conjugates.
/// Those are rare, and a wrong table is most often wrong about them. `advance` takes 1 for each.
pub(crate) fn sample(
    table: &Table,
    count: u64,
    seed: u64,
    advance: &(dyn Fn(u64) + Sync),
) -> Result<()> {
    let info = table.info();
    let start = || (Checker::new(table, &[]), Vec::new());
    (0..count).into_par_iter().try_for_each_init(start, |(checker, p_ranks), index| {
        let mut random = fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ index);
        let mut rank = random.u64(..info.size.count());
        p_ranks.clear();
        if index % 2 == 1 && info.p_positions > 0 {
            // Long stretches have no P-position, so pages are tried at random before in turn.
            let (count, mut chooser) = (table.pages().count(), random.fork());
            let mut pages = (0..count).map(|_| chooser.u64(..count)).chain(0..count);
            while let Some(page) = pages.next().filter(|_| p_ranks.is_empty()) {
                table.pages().p_places(page, p_ranks)?;
            }
            rank = random.choice(&*p_ranks).copied().unwrap_or(rank);
        }
        table.index().ranker().expect("a box").unrank(rank, &mut checker.rows);
        let value = checker.check(rank)?;
        let position = Position::new(&checker.rows[..])?;
        if !p_ranks.is_empty()
            && info.rules.is_symmetric()
            && info.size.transposed().contains(&position)
        {
            let mirrored = info.size.rank(&position.conjugate())?.0;
            table.index().ranker().expect("a box").unrank(mirrored, &mut checker.rows);
            if checker.check(mirrored)? != value {
                return Err(Error::damaged(
                    table.file(),
                    format!("{position} differs from its conjugate"),
                ));
            }
        }
        advance(1);
        Ok(())
    })
}

struct Checker<'a> {
    table: &'a Table,
    decoded: &'a [u16],
    /// The diagram to check.
    rows: Vec<u32>,
    /// Each follower's rank, and the weight of the move to it.
    moves: Vec<(u64, i64)>,
    values: Vec<i128>,
}

impl<'a> Checker<'a> {
    fn new(table: &'a Table, decoded: &'a [u16]) -> Self {
        let rows = vec![0; table.info().size.rows() as usize];
        Self { table, decoded, rows, moves: Vec::new(), values: Vec::new() }
    }

    fn stored(&self, rank: u64) -> Result<i64> {
        self.decoded.get(rank as usize).map_or_else(
            || self.table.pages().get(chomptb_reader::raw::Location::at(rank)),
            |&value| Ok(value.into()),
        )
    }

    /// Checks the diagram in `rows`, and gives its value if it is a position.
    fn check(&mut self, rank: u64) -> Result<Option<i64>> {
        let info = self.table.info();
        let is_position = info.rules.with_game(|game| self.list_moves(game, rank));
        self.values.clear();
        for &(follower, weight) in &self.moves {
            let value = i128::from(self.stored(follower)?);
            self.values.push(if info.kind == Kind::Score {
                i128::from(weight) - value
            } else {
                value
            });
        }
        let expected =
            if is_position { follows(info.kind, &mut self.values) } else { FILLER.into() };
        let stored = self.stored(rank)?;
        if i128::from(stored) == expected {
            return Ok(is_position.then_some(stored));
        }
        let shown = |value: i128| match info.kind {
            Kind::Outcome => if value == 0 { "P" } else { "N" }.to_string(),
            _ => value.to_string(),
        };
        let (position, stored, expected) =
            (Position::new(&self.rows[..])?, shown(stored.into()), shown(expected));
        let reason =
            format!("{position} has {} {stored}, but its followers give {expected}", info.kind);
        Err(Error::damaged(self.table.file(), reason))
    }

    /// Lists the moves, and says whether the diagram is a position.
    fn list_moves(&mut self, game: &dyn Game, rank: u64) -> bool {
        let (ranker, rows, moves) =
            (self.table.index().ranker().expect("a box"), &self.rows, &mut self.moves);
        moves.clear();
        if !game.is_position(rows) {
            return false;
        }
        if self.table.info().rules != Rules::Standard {
            game.moves(rows, &mut Vec::new(), &mut |_, leaves| {
                moves.push((
                    ranker.rank(leaves.iter().copied()),
                    game.weight(rows) - game.weight(leaves),
                ));
            });
            return true;
        }
        for keep in 0..rows[0] {
            let mut left = rank;
            for (rows_from_here, &len) in
                (1..).zip(rows.iter().rev()).filter(|(_, len)| **len > keep)
            {
                left -= ranker.step(rows_from_here, len as usize)
                    - ranker.step(rows_from_here, keep as usize);
                moves.extend((left > 0).then_some((left, 0)));
            }
        }
        true
    }
}

/// The value of a position whose moves lead to these values.
fn follows(kind: Kind, values: &mut [i128]) -> i128 {
    let all = || values.iter().copied();
    match kind {
        Kind::Outcome => values.contains(&0).into(),
        Kind::Length => {
            all().filter(|length| length % 2 == 0).min().or(all().max()).map_or(0, |best| best + 1)
        }
        Kind::Grundy => {
            values.sort_unstable();
            values.iter().fold(0, |least, &value| least + i128::from(value == least))
        }
        _ => all().min().unwrap_or(0),
    }
}
