//! One pass over a table's places, stopping at the wanted diagrams that are within some bounds.

use std::ops::Range;

use super::bounds::Bounds;
use super::rows::Rows;
use super::{View, Want};
use crate::index::{Index, Location, Numbering, Ranker};
use crate::table::{Pages, uncovered};
use crate::{Domain, Result};

/// How a view's region is read from its table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// A box from a full table, in the order of the table.
    Ranks,
    /// A box from a half table, part by part. It meets only the stored one of each conjugate pair.
    Parts,
    /// A region whose places are the table's first ones.
    Prefix,
    /// Any other region, by a lookup for each of its places.
    Lookups,
}

impl Method {
    pub fn of(view: &View, want: Want) -> Self {
        let index = view.table.index();
        match (index.domain(), view.region()) {
            _ if want == Want::Unread => Self::Lookups,
            (Domain::Box(_), Domain::Box(_)) => Self::Ranks,
            (Domain::Half(_), Domain::Box(_)) if want == Want::P || !index.is_wide_only() => {
                Self::Parts
            }
            (Domain::Cells(_), Domain::Cells(_)) => Self::Prefix,
            (own, region) if own == region => Self::Prefix,
            _ => Self::Lookups,
        }
    }

    /// The index whose places a sweep goes through.
    #[inline]
    pub fn index(self, view: &View) -> &Index {
        if matches!(self, Self::Ranks | Self::Parts) { view.table.index() } else { &view.region }
    }
}

#[derive(Clone)]
pub(super) struct Sweep {
    pub view: View,
    pub method: Method,
    pub want: Want,
    /// `None` if all the places that are left are within the bounds.
    bounds: Option<Bounds>,
    telling_rows: Range<usize>,
    /// The places that are left, and the one last given.
    pub places: Range<u64>,
    pub place: u64,
    /// Every place that is left before this one is wanted, and needs no test.
    all_wanted_to: u64,
    /// The places of the box or part that `rows` is in.
    run: Range<u64>,
    /// The longer side of that part's diagrams, unless it is one that is its own conjugate.
    pub pair_side: Option<u32>,
    page: Page,
    rows: Rows,
    /// Rows that `rows` does not give, and their place.
    spare: Vec<u32>,
    spare_place: Option<u64>,
    looked_up: i64,
}

impl Sweep {
    /// A sweep before its first diagram. With no bounds, it has none.
    pub fn new(view: &View, want: Want, bounds: Option<Bounds>) -> Self {
        let method = Method::of(view, want);
        let index = method.index(view);
        let height = index.domain().extent().0 as usize;
        let bounds = bounds.and_then(|bounds| bounds.padded(height));
        let places = bounds.as_ref().map_or(0..0, |bounds| places_around(index, bounds));
        // `places` has just the right widths, or in the order by cells just the right cells.
        let unbounded = |bounds: &Bounds| {
            let is_rest_free = match index.numbering() {
                Numbering::Cells(_) => bounds.least[0] <= 1 && bounds.most[0] as usize == height,
                Numbering::Ranks(_) | Numbering::Half(_) => bounds.cells == (0..=u64::MAX),
            };
            is_rest_free && bounds.bounds_only_the_width()
        };
        Self {
            view: view.clone(),
            method,
            want,
            telling_rows: bounds.as_ref().map_or(0..0, Bounds::telling_rows),
            bounds: bounds.filter(|bounds| !unbounded(bounds)),
            place: places.start,
            places,
            all_wanted_to: 0,
            run: 0..if method == Method::Parts { 0 } else { index.places() },
            pair_side: None,
            page: Page::default(),
            rows: Rows::new(height),
            spare: Vec::new(),
            spare_place: None,
            looked_up: 0,
        }
    }

    /// Moves to the next wanted diagram, unless its place would be `end` or later.
    #[inline(always)]
    pub fn advance_before(&mut self, end: u64) -> Result<bool> {
        let end = end.min(self.places.end);
        if self.places.start < end.min(self.all_wanted_to) {
            self.place = self.places.start;
            self.places.start += 1;
            return Ok(true);
        }
        // Most other calls are settled by the page's next wanted place, which is worth inlining alone.
        match self.page.wanted.get(self.page.at) {
            Some(&place) if place < self.places.start || self.bounds.is_some() => {}
            Some(&place) if place < end.min(self.run.end) => {
                self.place = place;
                self.places.start = place + 1;
                self.page.at += 1;
                return Ok(true);
            }
            Some(&place) if place >= end => return Ok(false),
            _ => {}
        }
        self.search_before(end)
    }

    fn search_before(&mut self, end: u64) -> Result<bool> {
        while self.places.start < end {
            if self.places.start >= self.run.end {
                self.enter_part();
                continue;
            }
            let places = self.places.start..end.min(self.run.end);
            let found = match self.method {
                Method::Lookups => Some(places.start),
                _ => self.page.next(self.view.table.pages(), self.want, places.clone())?,
            };
            let Some(place) = found else {
                self.places.start = places.end;
                continue;
            };
            self.place = place;
            self.places.start = place + 1;
            if self.bounds.is_none() && matches!(self.want, Want::All | Want::Unread) {
                let read_to = if self.want == Want::All { self.page.places.end } else { u64::MAX };
                self.all_wanted_to = read_to.min(self.run.end);
            }
            if (self.bounds.is_none() || self.is_within_or_skip())
                && (self.method != Method::Lookups || self.look_up()?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Splits off a sweep of at most `count` of the next places. It first jumps over some that are
    /// out of bounds, so that narrow bounds do not make many empty sweeps.
    pub fn split_off(&mut self, count: u64) -> Option<Self> {
        const MOST_JUMPS: usize = 64;
        for _ in 0..MOST_JUMPS {
            if self.places.is_empty() {
                break;
            }
            if self.places.start >= self.run.end {
                self.enter_part();
                continue;
            }
            self.place = self.places.start;
            if self.bounds.is_none() || self.is_within_or_skip() {
                break;
            }
        }
        let places = self.places.start..self.places.end.min(self.places.start + count);
        if places.is_empty() {
            return None;
        }
        self.places.start = places.end;
        Some(Self { places, ..self.clone() })
    }

    /// The diagram's rows, padded to the height of the index that is swept.
    #[inline]
    pub fn rows(&mut self) -> &[u32] {
        if let Some(ranker) = tails(&self.view, self.method) {
            return self.rows.of(ranker, self.place - self.run.start);
        }
        if self.spare_place.replace(self.place) != Some(self.place) {
            self.view.region.diagram(self.place, &mut self.spare);
            self.spare.resize(self.view.height(), 0);
        }
        &self.spare
    }

    /// The number of rows that `rows` gives.
    #[inline]
    pub fn height(&self) -> usize {
        self.rows.height()
    }

    /// The diagram's rank in a region that is a box.
    pub fn rank_in_region(&mut self) -> u64 {
        let tails = tails(&self.view, self.method).expect("other sweeps go by the region's places");
        let rows = self.rows.of(tails, self.place - self.run.start);
        self.view.region.locate(rows).and_then(Location::place).expect("it is in the region")
    }

    /// The diagram's stored number. It is 0 if only P-positions are wanted, or nothing is read.
    #[inline]
    pub fn stored(&self) -> i64 {
        match (self.want, self.method) {
            (Want::P, _) => 0,
            (_, Method::Lookups) => self.looked_up,
            _ => self.page.numbers[(self.place - self.page.places.start) as usize],
        }
    }

    /// Whether the diagram is within the bounds. If not, it skips those that cannot be either.
    #[inline]
    fn is_within_or_skip(&mut self) -> bool {
        let Some(ranker) = tails(&self.view, self.method) else {
            self.rows();
            return self.bounds.as_ref().is_none_or(|bounds| bounds.hold(&self.spare));
        };
        let rows = self.rows.of(ranker, self.place - self.run.start);
        let broken = |bounds: &&Bounds| !bounds.hold_by(rows, self.telling_rows.clone());
        let Some(bounds) = self.bounds.as_ref().filter(broken) else {
            return true;
        };
        rows.clone_into(&mut self.spare);
        self.places.start = match bounds.skip(&mut self.spare, self.rows.free()) {
            true => self.run.start + self.rows.rank_of(ranker, &self.spare),
            false => self.run.end,
        };
        false
    }

    /// Looks the diagram up, and says whether it is wanted.
    fn look_up(&mut self) -> Result<bool> {
        if self.want == Want::Unread {
            return Ok(true);
        }
        self.rows();
        let rows = match tails(&self.view, self.method) {
            Some(ranker) => self.rows.of(ranker, self.place),
            None => &self.spare,
        };
        let table = &self.view.table;
        let info = table.info();
        let location = table.index().locate(rows);
        let location = location.ok_or_else(|| uncovered(rows, info.kind, &info.rules))?;
        self.looked_up = table.pages().get(location)?;
        Ok(match self.want {
            Want::P => info.kind.is_p(self.looked_up),
            Want::Between(least, most) => (least..=most).contains(&self.looked_up),
            Want::All | Want::Unread => true,
        })
    }

    /// Enters the part of the next place, or passes over it if none of it is within the bounds.
    fn enter_part(&mut self) {
        let Numbering::Half(half) = self.view.table.index().numbering() else {
            unreachable!("any other layout is a single run");
        };
        let part = half.part_at(self.places.start);
        let side = part.frame().next().unwrap_or(part.width);
        self.rows.enter(&part);
        self.run = part.places.clone();
        self.pair_side = (part.width > 0).then_some(side);
        let Some(bounds) = &self.bounds else { return };
        let free = self.rows.free();
        let rows = self.rows.of(half.ranker(), 0);
        let height = side as usize;
        let is_too_tall_or_short =
            || bounds.most[height - 1] == 0 || bounds.least.get(height).is_some_and(|&len| len > 0);
        if part.depth() > 0 && is_too_tall_or_short() {
            // The rest of this side's diagrams have the same outer hook.
            self.places.start = half.first_place(side + 1);
        } else if !bounds.allow(rows, 0..free.start) || !bounds.allow(rows, free.end..rows.len()) {
            self.places.start = self.run.end;
        }
    }
}

/// The coefficients that rank the free rows of a run, if the sweep has runs.
#[inline]
fn tails(view: &View, method: Method) -> Option<&Ranker> {
    match (method, view.table.index().numbering()) {
        (Method::Ranks, Numbering::Ranks(ranker)) => Some(ranker),
        (Method::Parts, Numbering::Half(half)) => Some(half.ranker()),
        (Method::Lookups, _) if matches!(view.region(), Domain::Box(_)) => view.region.ranker(),
        _ => None,
    }
}

/// A run of places that has every diagram within the bounds, and no other width if they go by width.
fn places_around(index: &Index, bounds: &Bounds) -> Range<u64> {
    let least = bounds.least[0];
    let most = bounds.most[0];
    match index.numbering() {
        Numbering::Ranks(ranker) => {
            let first = |width: u32| {
                ranker.step(ranker.rows(), (width as usize).min(ranker.cap(ranker.rows()) + 1))
            };
            first(least)..first(most + 1)
        }
        Numbering::Half(half) => half.first_place(least)..half.first_place(most + 1),
        Numbering::Cells(by_cells) => {
            let fewest = (*bounds.cells.start()).max(least.into());
            let most = (*bounds.cells.end()).min(by_cells.cells().into());
            if fewest > most {
                return 0..0;
            }
            by_cells.layer(fewest as usize).start..by_cells.layer(most as usize).end
        }
    }
}

/// The page that a sweep is in.
#[derive(Clone, Default)]
struct Page {
    places: Range<u64>,
    /// Its wanted places, and the next of them.
    wanted: Vec<u64>,
    at: usize,
    /// Its numbers, unless only P-positions are wanted.
    numbers: Vec<i64>,
}

impl Page {
    /// The first wanted place in a range, which starts no earlier than the last one did.
    #[inline]
    fn next(&mut self, pages: &Pages, want: Want, mut range: Range<u64>) -> Result<Option<u64>> {
        while !range.is_empty() {
            if range.start >= self.places.end {
                self.load(pages, want, pages.page_of(range.start))?;
            }
            if want == Want::All {
                return Ok(Some(range.start));
            }
            while let Some(&place) = self.wanted.get(self.at) {
                if place >= range.end {
                    return Ok(None);
                }
                self.at += 1;
                if place >= range.start {
                    return Ok(Some(place));
                }
            }
            range.start = self.places.end;
        }
        Ok(None)
    }

    fn load(&mut self, pages: &Pages, want: Want, page: u64) -> Result<()> {
        self.wanted.clear();
        self.numbers.clear();
        match want {
            Want::P => pages.p_places(page, &mut self.wanted)?,
            _ => pages.numbers(page, &mut self.numbers)?,
        }
        self.places = pages.places(page);
        self.at = 0;
        if let Want::Between(least, most) = want {
            let numbered = self.places.clone().zip(&self.numbers);
            let wanted = numbered.filter(|&(_, number)| (least..=most).contains(number));
            self.wanted.extend(wanted.map(|(place, _)| place));
        }
        Ok(())
    }
}
