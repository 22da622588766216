//! One pass over a table's places, stopping at the wanted diagrams that are within some bounds.

use std::ops::Range;

use super::bounds::Bounds;
use super::rows::Rows;
use super::{View, Want};
use crate::index::{Index, Numbering};
use crate::table::Pages;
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
        let is_box = view.region().box_size().is_some();
        match index.domain() {
            _ if want == Want::Unread => Self::Lookups,
            Domain::Box(_) if is_box => Self::Ranks,
            Domain::Half(_) if is_box && (want == Want::P || !index.is_wide_only()) => Self::Parts,
            Domain::Cells(_) if matches!(view.region(), Domain::Cells(_)) => Self::Prefix,
            own @ Domain::Inside(_) if own == view.region() => Self::Prefix,
            Domain::Box(_) | Domain::Half(_) | Domain::Cells(_) | Domain::Inside(_) => {
                Self::Lookups
            }
        }
    }

    /// The index whose places a sweep goes through.
    #[inline]
    fn index(self, view: &View) -> &Index {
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
    /// The rows whose lengths must be tested against the bounds.
    telling_rows: Range<usize>,
    /// The places that are left, and the one last given.
    pub places: Range<u64>,
    pub place: u64,
    /// Every place that is left before this one is wanted, and needs no test.
    all_wanted_to: u64,
    /// In a half table: the longer side of the diagram, unless it is its own conjugate.
    pub pair_side: Option<u32>,
    page: Page,
    rows: Rows,
    scratch: Vec<u32>,
    /// The diagram's number, if the method is lookups.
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
        // Where places go by width, `places` has settled the first row.
        let telling_rows = match index.numbering() {
            Numbering::Cells(_) => 0..height,
            Numbering::Ranks(_) | Numbering::Half(_) => {
                bounds.as_ref().map_or(0..0, Bounds::telling_rows)
            }
        };
        Self {
            view: view.clone(),
            method,
            want,
            telling_rows,
            bounds: bounds.filter(|bounds| !unbounded(bounds)),
            place: places.start,
            places,
            all_wanted_to: 0,
            pair_side: None,
            page: Page::default(),
            rows: Rows::new(height, 0..if method == Method::Parts { 0 } else { index.places() }),
            scratch: Vec::new(),
            looked_up: 0,
        }
    }

    /// Moves to the next wanted diagram, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool> {
        if self.places.start < self.places.end.min(self.all_wanted_to) {
            self.stop_at(self.places.start);
            return Ok(true);
        }
        // Most other calls are settled by the page's next wanted place, which is worth inlining alone.
        if let Some(&place) = self.page.wanted.get(self.page.at)
            && self.bounds.is_none()
            && self.places_in_part().contains(&place)
        {
            self.stop_at(place);
            self.page.at += 1;
            return Ok(true);
        }
        self.search()
    }

    #[inline(always)]
    fn stop_at(&mut self, place: u64) {
        self.place = place;
        self.places.start = place + 1;
    }

    /// The places that are left of the current part. Only a half table has more than one part.
    #[inline(always)]
    fn places_in_part(&self) -> Range<u64> {
        self.places.start..self.places.end.min(self.rows.places.end)
    }

    fn search(&mut self) -> Result<bool> {
        while !self.places.is_empty() {
            let places = self.places_in_part();
            if places.is_empty() {
                self.enter_part();
                continue;
            }
            let found = match self.method == Method::Lookups {
                true => Some(places.start),
                false => self.page.next(self.view.table.pages(), self.want, places.clone())?,
            };
            let Some(place) = found else {
                self.places.start = places.end;
                continue;
            };
            self.stop_at(place);
            if self.bounds.is_none() && matches!(self.want, Want::All | Want::Unread) {
                let read_to = if self.want == Want::All { self.page.places.end } else { u64::MAX };
                self.all_wanted_to = read_to.min(places.end);
            }
            if self.is_within_or_skip() && (self.method != Method::Lookups || self.look_up()?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives up at most `count` of the next places, for a copy to sweep. It first jumps over some
    /// that are out of bounds, so that narrow bounds do not make many empty sweeps.
    pub fn take_places(&mut self, count: u64) -> Range<u64> {
        const MOST_JUMPS: usize = 64;
        for _ in 0..MOST_JUMPS {
            if self.places.is_empty() {
                break;
            }
            if self.places_in_part().is_empty() {
                self.enter_part();
                continue;
            }
            self.place = self.places.start;
            if self.is_within_or_skip() {
                break;
            }
        }
        let taken = self.places.start..self.places.end.min(self.places.start + count);
        self.places.start = taken.end;
        taken
    }

    /// The diagram's rows, padded to the height of the index that is swept.
    #[inline]
    pub fn rows(&mut self) -> &[u32] {
        self.rows.at(self.method.index(&self.view), self.place)
    }

    /// The number of rows that `rows` gives.
    #[inline]
    pub fn height(&self) -> usize {
        self.rows.height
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

    /// Passes over the next places before `end`, as far as they are all wanted and already decoded,
    /// and gives their stored numbers.
    pub fn take_stored(&mut self, end: u64) -> &[i64] {
        let Range { start: first, end: page_end } = self.page.places;
        let start = self.places.start;
        let end = end.min(self.places.end).min(self.all_wanted_to).min(page_end);
        if start >= end {
            return &[];
        }
        self.places.start = end;
        &self.page.numbers[(start - first) as usize..(end - first) as usize]
    }

    /// Whether the diagram is within the bounds. If not, it skips those that cannot be either.
    #[inline]
    fn is_within_or_skip(&mut self) -> bool {
        let Some(bounds) = &self.bounds else { return true };
        let index = self.method.index(&self.view);
        let is_within = bounds.hold(self.rows.at(index, self.place), self.telling_rows.clone());
        if !is_within {
            self.places.start = self.rows.skip(index, bounds, &mut self.scratch);
        }
        is_within
    }

    /// Looks the diagram up, and says whether it is wanted.
    fn look_up(&mut self) -> Result<bool> {
        if self.want == Want::Unread {
            return Ok(true);
        }
        let rows = self.rows.at(&self.view.region, self.place);
        let table = &self.view.table;
        let location = table.index().locate(rows).expect("the table holds the region");
        self.looked_up = table.pages().get(location)?;
        Ok(match self.want {
            Want::P => table.info().kind.is_p(self.looked_up),
            Want::Between(least, most) => (least..=most).contains(&self.looked_up),
            Want::All | Want::Unread => true,
        })
    }

    /// Enters the part of the next place, or passes over it if none of it is within the bounds.
    fn enter_part(&mut self) {
        let index = self.view.table.index();
        let Numbering::Half(half) = index.numbering() else {
            unreachable!("only a half table has more than one part");
        };
        let part = half.part_at(self.places.start);
        let side = part.frame().next().unwrap_or(part.width);
        self.rows.enter(&part);
        self.pair_side = (part.width > 0).then_some(side);
        let Some(bounds) = &self.bounds else { return };
        let free = self.rows.free.clone();
        let rows = self.rows.at(index, part.places.start);
        let height = side as usize;
        let is_too_tall_or_short =
            || bounds.most[height - 1] == 0 || bounds.least.get(height).is_some_and(|&len| len > 0);
        if part.depth() > 0 && is_too_tall_or_short() {
            // The rest of this side's diagrams have the same outer hook.
            self.places.start = half.first_place(side + 1);
        } else if !bounds.allow(rows, 0..free.start) || !bounds.allow(rows, free.end..rows.len()) {
            self.places.start = part.places.end;
        }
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
