//! Between the records that the engine works with and the pages of a table.

use std::io;
use std::ops::Range;

use chomptb_reader::raw::{Header, PageDecoder, PageEncoder, page_bits, value_bytes};
use chomptb_reader::{Kind, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::record::{Values, overlapping};
use super::{LossList, Record, vectorised};

/// The pages that one thread encodes at a time: up to about 200 kB.
const TASK_PAGES: [u64; 2] = [64, 512];

/// Sets a header's size of page from the share of P-positions that is expected, as the true one
/// is known only at the end.
pub fn choose_pages(header: &mut Header, p_share: f64) {
    let places = header.index.places();
    header.page_bits = page_bits(header.info.kind, places, (p_share * places as f64) as u64);
}

/// What a header says of a table's values, for some of its pages.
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

    /// The least width of number that holds these values.
    pub fn value_bytes(self, kind: Kind) -> usize {
        value_bytes(kind, self.min, self.max)
    }

    /// Completes a header, given that these are the totals of all its pages and where those end.
    pub fn complete(self, header: &mut Header, body_end: u64) -> Result<()> {
        let info = &mut header.info;
        info.positions = info.domain.positions(&info.rules)?;
        info.p_positions = self.p_positions + header.index.implied_p_positions();
        // If every position is P, only the filler was above 0.
        let max = if info.p_positions == info.positions { 0 } else { self.max };
        (info.min_value, info.max_value, header.body_end) = (self.min, max, body_end);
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

/// Encodes pages from records that cover them, on the current pool's threads.
pub fn encode(
    header: &Header,
    records: &[&Record],
    pages: Range<u64>,
) -> io::Result<(Vec<Encoded>, Totals)> {
    let step = TASK_PAGES[usize::from(header.info.kind == Kind::Outcome)];
    let firsts: Vec<u64> = pages.clone().step_by(step as usize).collect();
    let task = |&first: &u64| encode_few(header, records, first..pages.end.min(first + step));
    let tasks: Vec<_> = firsts.par_iter().with_max_len(4).map(task).collect::<io::Result<_>>()?;
    let totals = tasks.iter().fold(Totals::default(), |all, task| all.plus(task.1));
    Ok((tasks.into_iter().map(|task| task.0).collect(), totals))
}

/// As [`encode`], on this thread alone.
pub fn encode_few(
    header: &Header,
    records: &[&Record],
    pages: Range<u64>,
) -> io::Result<(Encoded, Totals)> {
    vectorised(
        #[inline(always)]
        || encode_each(header, records, pages),
    )
}

#[inline(always)]
fn encode_each(
    header: &Header,
    records: &[&Record],
    pages: Range<u64>,
) -> io::Result<(Encoded, Totals)> {
    let (kind, mut encoder) = (header.info.kind, PageEncoder::new(header));
    let (mut out, mut totals, mut offsets) = (Encoded::default(), Totals::default(), Vec::new());
    let mut run = Gathered::new(kind, 0);
    let all = header.places_of(pages.start).start..header.places_of(pages.end - 1).end;
    let records: Vec<&Record> = overlapping(records, all).map(|(record, _)| record).collect();
    for places in pages.map(|page| header.places_of(page)) {
        let first = places.start;
        offsets.clear();
        run.restart(first);
        for (record, within) in overlapping(&records, places.clone()) {
            if kind != Kind::Outcome {
                run.push_record(record, within);
                continue;
            }
            record.losses().for_each_segment(within, |base, lows| {
                // A segment can start before the page, though none of these offsets does.
                let base = (record.places.start + base).wrapping_sub(first) as u32;
                offsets.extend(lows.iter().map(|&low| base.wrapping_add(low.into())));
            });
        }
        for (places, weight) in header.index.weights(places) {
            let within = (places.start - first) as usize..(places.end - first) as usize;
            let p_places = match &run.values {
                Plain::Losses(_) => {
                    let before = |end: usize| offsets.partition_point(|&at| (at as usize) < end);
                    (before(within.end) - before(within.start)) as u64
                }
                Plain::Counts(counts) => {
                    // A length is even on P-positions, and a Grundy value 0.
                    let telling = if kind == Kind::Length { 1 } else { u16::MAX };
                    counts[within].iter().map(|n| u16::from(n & telling == 0)).sum::<u16>().into()
                }
                Plain::Scores(_) => 0,
            };
            totals.p_positions += weight * p_places;
        }
        let (min, max) = match &run.values {
            Plain::Losses(_) => {
                encoder.outcomes(&offsets, &mut out.bytes);
                (0, 1)
            }
            Plain::Counts(counts) => {
                encoder.counts(counts, &mut out.bytes)?;
                (0, counts.iter().copied().fold(0, u16::max).into())
            }
            Plain::Scores(scores) => {
                encoder.values(scores, &mut out.bytes)?;
                scores.iter().fold((0, 0), |(min, max), &score| (score.min(min), score.max(max)))
            }
        };
        totals = totals.plus(Totals { min, max, p_positions: 0 });
        out.ends.push(out.bytes.len() as u64);
    }
    out.bytes.shrink_to_fit();
    Ok((out, totals))
}

/// Values that are being gathered from pages and records, to be cut into other records.
pub struct Gathered {
    pub places: Range<u64>,
    values: Plain,
}

enum Plain {
    /// The places of the P-positions.
    Losses(Vec<u64>),
    Counts(Vec<u16>),
    Scores(Vec<i64>),
}

impl Gathered {
    /// An empty run that starts at a place.
    pub fn new(kind: Kind, first: u64) -> Self {
        let values = match kind {
            Kind::Outcome => Plain::Losses(Vec::new()),
            Kind::Score => Plain::Scores(Vec::new()),
            _ => Plain::Counts(Vec::new()),
        };
        Self { places: first..first, values }
    }

    /// One record of the places that some records have between them.
    pub fn copy(kind: Kind, records: &[&Record], places: Range<u64>) -> Record {
        let mut run = Self::new(kind, places.start);
        overlapping(records, places.clone()).for_each(|(record, at)| run.push_record(record, at));
        run.record(places)
    }

    fn restart(&mut self, first: u64) {
        self.places = first..first;
        match &mut self.values {
            Plain::Losses(places) => places.clear(),
            Plain::Counts(counts) => counts.clear(),
            Plain::Scores(scores) => scores.clear(),
        }
    }

    /// Appends a record's values at some offsets, which follow on from the run's.
    #[inline(always)]
    pub fn push_record(&mut self, record: &Record, offsets: Range<u64>) {
        self.places.end += offsets.end - offsets.start;
        let within = offsets.start as usize..offsets.end as usize;
        match (&mut self.values, &record.values) {
            (Plain::Losses(out), Values::Losses(_)) => {
                record.losses().for_each(offsets, |offset| out.push(record.places.start + offset));
            }
            (Plain::Counts(out), Values::Narrow(counts, _)) => {
                out.extend(counts[within].iter().map(|&count| u16::from(count)));
            }
            (Plain::Counts(out), Values::Wide(counts, _)) => out.extend_from_slice(&counts[within]),
            (Plain::Scores(out), Values::Scores(scores)) => out.extend_from_slice(&scores[within]),
            _ => unreachable!("a run has records of its own kind"),
        }
    }

    /// Appends the pages that start where the run ends, or gives `None` if one is malformed.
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
                    let (decoder, len) =
                        (PageDecoder(header), (places.end - places.start) as usize);
                    match &mut self.values {
                        Plain::Losses(out) => decoder.outcomes(bytes, places.start, out)?,
                        Plain::Counts(out) => decoder.counts(bytes, len, out)?,
                        Plain::Scores(out) => decoder.values(bytes, len, out)?,
                    }
                    self.places.end = places.end;
                }
                Some(())
            },
        )
    }

    /// Appends the page of a table that starts where the run ends.
    pub fn push_table_page(&mut self, table: &chomptb_reader::Table) -> Result<()> {
        let (page, mut numbers) = (table.pages().page_of(self.places.end), Vec::new());
        match &mut self.values {
            Plain::Losses(out) => table.pages().p_places(page, out)?,
            Plain::Scores(out) => table.pages().numbers(page, out)?,
            Plain::Counts(out) => {
                table.pages().numbers(page, &mut numbers)?;
                out.extend(numbers.iter().map(|&number| number as u16));
            }
        }
        self.places.end = table.pages().places(page).end;
        Ok(())
    }

    /// The record of some of its places.
    pub fn record(&self, places: Range<u64>) -> Record {
        let offset = |place: u64| (place - self.places.start) as usize;
        let (first, within) = (places.start, offset(places.start)..offset(places.end));
        vectorised(
            #[inline(always)]
            || match &self.values {
                Plain::Losses(all) => {
                    let before = |end: u64| all.partition_point(|&place| place < end);
                    let mut list = LossList::default();
                    list.extend(&all[before(first)..before(places.end)], first);
                    Record::of_losses(places, &mut list)
                }
                Plain::Counts(counts) => Record::of_counts(first, &counts[within]),
                Plain::Scores(scores) => Record::of_scores(first, &scores[within]),
            },
        )
    }

    /// A record for each two neighbours in `cuts`.
    pub fn records(&self, cuts: &[u64]) -> Vec<Record> {
        cuts.windows(2).map(|pair| self.record(pair[0]..pair[1])).collect()
    }
}
