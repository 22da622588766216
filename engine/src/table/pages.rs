//! Encoding runs as pages, and decoding them.

use std::io;
use std::ops::Range;

use chomptb_reader::Table;
use chomptb_reader::raw::Header;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::drive::Source;
use crate::error::Result;
use crate::values::{Form, Numbers, Rule, Run, RunBuilder, bounds, overlapping};
use crate::vector::vectorised;

/// What a header says of a table's values, for some of its pages. Journals hold these fields.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    min: i64,
    max: i64,
    p_positions: u64,
}

impl Totals {
    pub fn plus(self, other: Self) -> Self {
        let p_positions = self.p_positions + other.p_positions;
        Self { min: self.min.min(other.min), max: self.max.max(other.max), p_positions }
    }

    /// Completes a header, given that these are the totals of all its pages and where those end.
    pub fn complete(self, header: &mut Header, body_end: u64) -> Result<()> {
        let info = &mut header.info;
        info.positions = info.domain.positions(&info.rules)?;
        info.p_positions = self.p_positions + header.index.implied_p_positions();
        // If every position is P, only the filler was above 0.
        let max = if info.p_positions == info.positions { 0 } else { self.max };
        info.min_value = self.min;
        info.max_value = max;
        header.body_end = body_end;
        header.info.bytes = body_end + 4 * header.chunks();
        Ok(())
    }
}

/// Some pages in a row.
#[derive(Default)]
pub struct Encoded {
    pub bytes: Vec<u8>,
    /// Where each ends among the bytes.
    pub ends: Vec<u64>,
}

impl Encoded {
    pub fn pages(&self) -> impl Iterator<Item = &[u8]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.bytes[start as usize..end as usize])
    }
}

/// The pages that lie wholly within some places. It is empty, at the next page, if there is none.
pub fn whole_pages(header: &Header, places: Range<u64>) -> Range<u64> {
    let first = places.start.div_ceil(1 << header.page_bits);
    let is_last = places.end == header.index.places();
    first..first.max(if is_last { header.pages() } else { places.end >> header.page_bits })
}

/// Encodes pages from runs that cover them, on the current pool's threads.
pub fn encode(
    header: &Header,
    runs: &[&Run],
    pages: Range<u64>,
) -> io::Result<(Vec<Encoded>, Totals)> {
    // A task makes about 200 kB, and a page of outcomes is an eighth as long as others.
    let step = if Rule::of(header.info.kind).form == Form::Losses { 512 } else { 64 };
    let firsts: Vec<u64> = pages.clone().step_by(step as usize).collect();
    let task = |&first: &u64| encode_few(header, runs, first..pages.end.min(first + step));
    let tasks: Vec<_> = firsts.par_iter().with_max_len(4).map(task).collect::<io::Result<_>>()?;
    let totals = tasks.iter().fold(Totals::default(), |all, task| all.plus(task.1));
    Ok((tasks.into_iter().map(|task| task.0).collect(), totals))
}

/// As [`encode`], on this thread alone.
pub fn encode_few(
    header: &Header,
    runs: &[&Run],
    pages: Range<u64>,
) -> io::Result<(Encoded, Totals)> {
    vectorised(
        #[inline(always)]
        || encode_each(header, runs, pages),
    )
}

#[inline(always)]
fn encode_each(header: &Header, runs: &[&Run], pages: Range<u64>) -> io::Result<(Encoded, Totals)> {
    let kind = header.info.kind;
    let mut out = Encoded::default();
    let mut totals = Totals::default();
    // A page of outcomes is encoded from its P-positions' offsets, and any other from the builder.
    let mut offsets = Vec::new();
    let mut builder = RunBuilder::new(kind, 0);
    let all = header.places_of(pages.start).start..header.places_of(pages.end - 1).end;
    let runs: Vec<&Run> = overlapping(runs, all).map(|(run, _)| run).collect();
    for places in pages.map(|page| header.places_of(page)) {
        let first = places.start;
        offsets.clear();
        builder.restart(first);
        for (run, within) in overlapping(&runs, places.clone()) {
            if !matches!(builder.numbers, Numbers::Losses(_)) {
                builder.push_run(run, within);
                continue;
            }
            run.losses().for_each_segment(within, |base, lows| {
                // A segment can start before the page, though none of these offsets does.
                let base = (run.places.start + base).wrapping_sub(first) as u32;
                offsets.extend(lows.iter().map(|&low| base.wrapping_add(low.into())));
            });
        }
        for (places, weight) in header.index.weights(places) {
            let within = (places.start - first) as usize..(places.end - first) as usize;
            let p_places = match &builder.numbers {
                Numbers::Losses(_) => {
                    let before = |end: usize| offsets.partition_point(|&at| (at as usize) < end);
                    (before(within.end) - before(within.start)) as u64
                }
                Numbers::Counts(counts) => {
                    let is_p = |&count: &u16| u16::from(kind.is_p(count.into()));
                    counts[within].iter().map(is_p).sum::<u16>().into()
                }
                Numbers::Scores(scores) => {
                    scores[within].iter().filter(|&&score| kind.is_p(score)).count() as u64
                }
            };
            totals.p_positions += weight * p_places;
        }
        let (min, max) = match &builder.numbers {
            Numbers::Losses(_) => {
                header.encode_outcomes(&offsets, &mut out.bytes);
                (0, 1)
            }
            Numbers::Counts(counts) => {
                header.encode_unsigned(counts, &mut out.bytes)?;
                (0, counts.iter().copied().fold(0, u16::max).into())
            }
            Numbers::Scores(scores) => {
                header.encode_values(scores, &mut out.bytes)?;
                bounds(scores)
            }
        };
        totals = totals.plus(Totals { min, max, p_positions: 0 });
        out.ends.push(out.bytes.len() as u64);
    }
    out.bytes.shrink_to_fit();
    Ok((out, totals))
}

impl RunBuilder {
    /// Appends the pages that start where the builder ends, or gives `None` if one is malformed.
    pub fn push_pages<'a>(
        &mut self,
        header: &Header,
        pages: impl Iterator<Item = &'a [u8]>,
    ) -> Option<()> {
        vectorised(
            #[inline(always)]
            || {
                for bytes in pages {
                    let places = header.places_of(self.places.end >> header.page_bits);
                    let len = (places.end - places.start) as usize;
                    match &mut self.numbers {
                        Numbers::Losses(out) => header.decode_outcomes(bytes, places.start, out)?,
                        Numbers::Counts(out) => header.decode_unsigned(bytes, len, out)?,
                        Numbers::Scores(out) => header.decode_values(bytes, len, out)?,
                    }
                    self.places.end = places.end;
                }
                Some(())
            },
        )
    }
}

/// A finished table, by its own places.
impl Source for Table {
    fn read(&self, cuts: &[u64]) -> Result<Vec<Run>> {
        let pages = self.pages();
        let wanted = pages.page_of(cuts[0])..=pages.page_of(cuts[cuts.len() - 1] - 1);
        let mut builder = RunBuilder::new(self.info().kind, pages.places(*wanted.start()).start);
        let mut numbers = Vec::new();
        for page in wanted {
            match &mut builder.numbers {
                Numbers::Losses(out) => pages.p_places(page, out)?,
                Numbers::Scores(out) => pages.numbers(page, out)?,
                Numbers::Counts(out) => {
                    pages.numbers(page, &mut numbers)?;
                    out.extend(numbers.drain(..).map(|number| number as u16));
                }
            }
        }
        Ok(builder.runs(cuts))
    }
}
