//! Checking stored values against the definition: each must follow from its followers'.

use chomptb_reader::raw::{FILLER, Location};
use chomptb_reader::{Error, Game, Kind, Position, Result, Rules, Table};
use rayon::prelude::*;

use chomptb_engine::Monitor;

/// The most numbers that a full check decodes ahead, rather than a page for each lookup.
const DECODED: u64 = 1 << 28;

/// Checks every position.
pub(super) fn all(table: &Table, monitor: &Monitor) -> Result<(), crate::Error> {
    let info = table.info();
    let places = table.index().places();
    monitor.start(places);
    let mut decoded = Vec::new();
    if info.kind != Kind::Score && places <= DECODED {
        let mut page_values = Vec::new();
        for page in 0..table.pages().count() {
            monitor.check()?;
            page_values.clear();
            table.pages().numbers(page, &mut page_values)?;
            // A number too large for this is wrong, and is caught as the wrong value that it becomes.
            decoded.extend(page_values.iter().map(|&value| value.min(u16::MAX.into()) as u16));
        }
    }
    const PLACES: u64 = 1 << 12;
    let check = |task: u64| -> Result<_, crate::Error> {
        let mut checker = Checker::new(table, &decoded);
        let mut range = (0, 0);
        let own = task * PLACES..places.min((task + 1) * PLACES);
        for place in own.clone() {
            monitor.check()?;
            let value = checker.check(place)?.unwrap_or_default();
            range = widened(range, (value, value));
        }
        monitor.advance(own.end - own.start);
        Ok(range)
    };
    let tasks = (0..places.div_ceil(PLACES)).into_par_iter();
    let (min, max) = tasks.map(check).try_reduce(|| (0, 0), |a, b| Ok(widened(a, b)))?;
    let positions = info.domain.positions(&info.rules)?;
    if (min, max, positions) != (info.min_value, info.max_value, info.positions) {
        let found = format!("{positions} positions with values from {min} to {max}");
        return Err(
            Error::damaged(table.file(), format!("it has {found}, unlike its header")).into()
        );
    }
    Ok(())
}

fn widened(a: (i64, i64), b: (i64, i64)) -> (i64, i64) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// Checks `count` positions: half at random, and half stored P-positions with their conjugates.
/// Those are rare, and a wrong table is most often wrong about them.
pub(super) fn sample(
    table: &Table,
    count: u64,
    seed: u64,
    monitor: &Monitor,
) -> Result<(), crate::Error> {
    monitor.start(count);
    let info = table.info();
    let start = || (Checker::new(table, &[]), Vec::new());
    (0..count).into_par_iter().try_for_each_init(start, |(checker, p_places), index| {
        let mut random = fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ index);
        let mut place = random.u64(..table.index().places());
        p_places.clear();
        if index % 2 == 1 && info.p_positions > table.index().implied_p_positions() {
            // Long stretches have no P-position, so pages are tried at random before in turn.
            let count = table.pages().count();
            let mut chooser = random.fork();
            let mut pages = (0..count).map(|_| chooser.u64(..count)).chain(0..count);
            while let Some(page) = pages.next().filter(|_| p_places.is_empty()) {
                table.pages().p_places(page, p_places)?;
            }
            place = random.choice(&*p_places).copied().unwrap_or(place);
        }
        let value = checker.check(place)?;
        // A half table has one place for both, so there only the followers can tell.
        let position = Position::new(&checker.rows[..])?;
        let mirrored = table.index().locate(position.conjugate().rows()).and_then(Location::place);
        if let Some(mirrored) = mirrored.filter(|&mirrored| mirrored != place)
            && !p_places.is_empty()
            && info.rules.is_symmetric()
            && checker.check(mirrored)? != value
        {
            let reason = format!("{position} differs from its conjugate");
            return Err(Error::damaged(table.file(), reason).into());
        }
        monitor.advance(1);
        Ok(monitor.check()?)
    })
}

struct Checker<'a> {
    table: &'a Table,
    decoded: &'a [u16],
    /// The diagram to check.
    rows: Vec<u32>,
    /// Where each follower is, and the weight of the move to it.
    moves: Vec<(Location, i64)>,
    values: Vec<i128>,
}

impl<'a> Checker<'a> {
    fn new(table: &'a Table, decoded: &'a [u16]) -> Self {
        Self { table, decoded, rows: Vec::new(), moves: Vec::new(), values: Vec::new() }
    }

    #[inline]
    fn stored(&self, location: Location) -> Result<i64> {
        match location.place().and_then(|place| self.decoded.get(place as usize)) {
            Some(&value) => Ok(value.into()),
            None => self.table.pages().get(location),
        }
    }

    /// Checks the diagram at a place, and gives its value if it is a position.
    fn check(&mut self, place: u64) -> Result<Option<i64>> {
        let info = self.table.info();
        self.table.index().diagram(place, &mut self.rows);
        let is_position = info.rules.with_game(|game| self.list_moves(game));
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
        let stored = self.stored(Location::at(place))?;
        if i128::from(stored) == expected {
            return Ok(is_position.then_some(stored));
        }
        let shown = |value: i128| match info.kind {
            Kind::Outcome => if value == 0 { "P" } else { "N" }.to_string(),
            _ => value.to_string(),
        };
        let position = Position::new(&self.rows[..])?;
        let stored = shown(stored.into());
        let expected = shown(expected);
        let reason =
            format!("{position} has {} {stored}, but its followers give {expected}", info.kind);
        Err(Error::damaged(self.table.file(), reason))
    }

    /// Lists the moves, and says whether the diagram is a position.
    fn list_moves(&mut self, game: &dyn Game) -> bool {
        let index = self.table.index();
        let rows = &self.rows;
        let moves = &mut self.moves;
        moves.clear();
        if !game.is_position(rows) {
            return false;
        }
        if self.table.info().rules == Rules::Standard {
            index.for_each_bite(rows, |_, left| moves.push((left, 0)));
        } else {
            game.moves(rows, &mut Vec::new(), &mut |_, leaves| {
                let left = index.locate(leaves).expect("a move stays inside the domain");
                moves.push((left, game.weight(rows) - game.weight(leaves)));
            });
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
        Kind::Score => all().min().unwrap_or(0),
        other => unimplemented!("the kind {other} needs its rule here"),
    }
}
