//! Walking some of a box's positions in rank order, from the pages of a table.

use std::ops::Range;
use std::sync::OnceLock;

use chomptb_reader::internal::{Ranker, next_diagram};
use chomptb_reader::raw::Orientation;
use chomptb_reader::{BoxSize, Error, Kind, Result, Table, Tablebase};

/// A box, and a table that holds it as it stands.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) table: &'a Table,
    pub(crate) size: BoxSize,
}

impl<'a> View<'a> {
    /// The box or its transpose, whichever a table holds.
    pub fn either_way(tables: &'a Tablebase, size: BoxSize, kind: Kind) -> Result<Self> {
        let table = tables.table_for(&size.rectangle(), kind)?;
        let transposed =
            table.index().fit_rectangle(size.rows(), size.cols()) == Some(Orientation::Transposed);
        Ok(Self { table, size: if transposed { size.transposed() } else { size } })
    }

    /// The box itself, for work in its rank order.
    pub fn upright(tables: &'a Tablebase, size: BoxSize, kind: Kind) -> Result<Self> {
        let found = Self::either_way(tables, size, kind)?;
        let gives = |own: Kind| own == kind || (kind == Kind::Outcome && own != Kind::Score);
        let holds = |table: &&Table| {
            gives(table.info().kind)
                && table.index().fit_rectangle(size.rows(), size.cols())
                    == Some(Orientation::Upright)
        };
        let table = tables.tables().find(holds).ok_or_else(|| {
            let (file, other) = (found.table.file().display(), found.size);
            Error::argument(format!(
                "{size} fits {file} only transposed, which changes the order; ask for {other}"
            ))
        })?;
        Ok(Self { table, size })
    }

    /// The table's rank just past the box's last diagram.
    pub fn end(self) -> u64 {
        self.table
            .index()
            .ranker()
            .expect("a box")
            .rank((0..self.size.rows()).map(|_| self.size.cols()))
            + 1
    }
}

/// Which diagrams a cursor stops at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    /// The P-positions. An outcome table stores nothing else, so no other rank is visited.
    P,
    /// Those that have this number stored.
    Stored(i64),
    /// Every position.
    All,
}

/// A place among the wanted diagrams of a box.
pub struct Cursor<'a> {
    view: View<'a>,
    want: Want,
    /// The table's ranks that are left.
    ranks: Range<u64>,
    /// The wanted ranks of one page, the next of them, and the ranks that the page covers.
    found: Vec<u64>,
    at: usize,
    page: Range<u64>,
    stored: Vec<i64>,
    rows: Rows<'a>,
    /// The rank last given.
    rank: u64,
}

impl<'a> Cursor<'a> {
    /// A cursor before the box's first diagram.
    pub fn new(view: View<'a>, want: Want) -> Self {
        Self::within(view, want, 0..view.end())
    }

    /// A cursor over some of the table's ranks.
    pub fn within(view: View<'a>, want: Want, ranks: Range<u64>) -> Self {
        let rows = Rows::new(
            view.table.index().ranker().expect("a box"),
            view.table.info().size.rows() as usize,
        );
        Self {
            view,
            want,
            ranks,
            found: Vec::new(),
            at: 0,
            page: 0..0,
            stored: Vec::new(),
            rows,
            rank: 0,
        }
    }

    /// Passes over the table's ranks below `rank`.
    #[inline]
    pub fn seek(&mut self, rank: u64) {
        self.ranks.start = self.ranks.start.max(rank);
    }

    /// Moves to the next wanted diagram of the box, and gives its rank in the table.
    #[inline]
    pub fn advance(&mut self) -> Result<Option<u64>> {
        self.advance_before(u64::MAX)
    }

    /// As [`Cursor::advance`], but stays where it is rather than reach `end`.
    #[inline]
    pub fn advance_before(&mut self, end: u64) -> Result<Option<u64>> {
        let (end, height) = (end.min(self.ranks.end), self.view.size.rows() as usize);
        while self.ranks.start < end {
            if self.ranks.start >= self.page.end {
                self.load()?;
            }
            while self.found.get(self.at).is_some_and(|&rank| rank < self.ranks.start) {
                self.at += 1;
            }
            let Some(&rank) = self.found.get(self.at) else {
                self.ranks.start = self.page.end;
                continue;
            };
            if rank >= end {
                break;
            }
            (self.rank, self.ranks.start) = (rank, rank + 1);
            if self.rows.lens.len() > height && self.rows.of(rank)[height] > 0 {
                // It is too tall, as is every diagram until one of the box's rows grows.
                let mut next = self.rows.lens[..height].to_vec();
                next_diagram(&mut next);
                self.seek(self.rows.ranker.rank(next));
            } else if self.want == Want::P || self.is_position() {
                return Ok(Some(rank));
            }
        }
        Ok(None)
    }

    fn is_position(&mut self) -> bool {
        let rules = &self.view.table.info().rules;
        rules.with_game(|game| game.is_position(self.rows.of(self.rank)))
    }

    /// The diagram's rows, padded to the box's.
    #[inline]
    pub fn rows(&mut self) -> &[u32] {
        &self.rows.of(self.rank)[..self.view.size.rows() as usize]
    }

    /// The diagram's stored number, unless only P-positions are wanted.
    #[inline]
    pub fn stored(&self) -> i64 {
        self.stored[(self.rank - self.page.start) as usize]
    }

    fn load(&mut self) -> Result<()> {
        let table = self.view.table;
        let page = table.pages().page_of(self.ranks.start);
        (self.page, self.at) = (table.pages().places(page), 0);
        self.found.clear();
        self.stored.clear();
        if self.want == Want::P {
            return table.pages().p_places(page, &mut self.found);
        }
        table.pages().numbers(page, &mut self.stored)?;
        let wanted =
            |(_, stored): &(u64, &i64)| [Want::All, Want::Stored(**stored)].contains(&self.want);
        self.found.extend(self.page.clone().zip(&self.stored).filter(wanted).map(|(rank, _)| rank));
        Ok(())
    }
}

/// Unranks rising ranks, redoing only the rows that changed.
struct Rows<'a> {
    ranker: &'a Ranker,
    lens: Vec<u32>,
    /// For each row as far as `head`: the ranks that share the rows above it.
    runs: Vec<Range<u64>>,
    /// The rows above those that were copied from a small tail.
    head: usize,
    rank: u64,
}

impl<'a> Rows<'a> {
    fn new(ranker: &'a Ranker, height: usize) -> Self {
        let mut runs = vec![0..0; height + 1];
        runs[0].end = u64::MAX;
        Self { ranker, lens: vec![0; height], runs, head: 0, rank: 0 }
    }

    #[inline]
    fn of(&mut self, rank: u64) -> &[u32] {
        if rank != self.rank {
            self.rank = rank;
            let changed =
                self.runs[..=self.head].iter().rposition(|run| rank < run.end).unwrap_or(0);
            let (height, mut first) = (self.lens.len(), self.runs[changed].start);
            for row in changed..height {
                self.head = row;
                if let Some(tail) = small_tail(height - row, rank - first) {
                    self.lens[row..].iter_mut().zip(tail).for_each(|(len, &own)| *len = own.into());
                    break;
                }
                let longest = row.checked_sub(1).map(|above| self.lens[above]);
                let len = self.ranker.length_at(height - row, rank - first, longest);
                self.runs[row + 1] = first + self.ranker.step(height - row, len)
                    ..first + self.ranker.size(height - row, len);
                (self.lens[row], first) = (len as u32, self.runs[row + 1].start);
            }
        }
        &self.lens
    }
}

/// The tail of `k` rows with this rank, if both are small. It is the same in every box.
#[inline]
fn small_tail(k: usize, rank: u64) -> Option<&'static [u16]> {
    const RANKS: usize = 1 << 12;
    static TAILS: [OnceLock<Vec<u16>>; 25] = [const { OnceLock::new() }; 25];
    let list = || {
        let (mut rows, mut tails) = (vec![0; k], Vec::with_capacity(k * RANKS));
        for _ in 0..RANKS {
            tails.extend(rows.iter().map(|&len| len as u16));
            next_diagram(&mut rows);
        }
        tails
    };
    let tails = TAILS.get(k).filter(|_| rank < RANKS as u64)?.get_or_init(list);
    Some(&tails[k * rank as usize..][..k])
}
