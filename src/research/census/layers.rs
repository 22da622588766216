//! Counting in a table by cells. Each number of cells is one run of places there, so no diagram's
//! rows are needed.

use std::ops::Range;

use chomptb_reader::raw::{CellRanker, FILLER, containing_by_cells};
use chomptb_reader::{Kind, Table};
use rayon::prelude::*;

use super::selection::{Counts, Measure};
use super::sum;
use crate::engine::{LossList, Monitor, Record, cells};
use crate::error::Result;
use crate::research::Advance;

/// For each value from 0, how many positions have it.
type Histogram = Vec<u64>;

/// Counts the positions that have each of these numbers of cells, by a measure. Winning moves are
/// those of standard Chomp.
pub(super) fn count(
    table: &Table,
    layers: Range<usize>,
    measure: Measure,
    advance: Advance,
) -> Result<Counts<u64>> {
    let mut counts = Counts::new();
    if layers.is_empty() {
        return Ok(counts);
    }
    let ranker = CellRanker::new(layers.end as u32 - 1)?;
    let positions =
        table.info().rules.with_game(|game| containing_by_cells(game.least(), ranker.cells()))?;
    let total = ranker.count() - ranker.layer(layers.start).start;
    let report = |done, _| advance(done, total);
    let watch = Monitor::new(None, &report);
    let mut add = |cells: usize, histogram: Histogram| {
        for (value, count) in (0..).zip(histogram).filter(|&(_, count)| count > 0) {
            *counts.entry((cells as u64, value)).or_default() += count;
        }
    };

    if measure == Measure::WinningMoves {
        let read = |places| Ok(outcomes(table, places)?);
        cells::for_each_winning_moves(&ranker, layers, &read, &watch, |cells, records| {
            let of_record =
                |record: &Record| histogram((0..record.len()).map(|at| record.get(at) as usize));
            add(cells, records.par_iter().map(of_record).reduce(Vec::new, sum));
        })?;
        return Ok(counts);
    }
    for cells in layers {
        let (places, pages) = (ranker.layer(cells), table.pages());
        let of_page = |page: u64| -> Result<Histogram> {
            let own = pages.places(page);
            let wanted = own.start.max(places.start)..own.end.min(places.end);
            watch.advance(wanted.end - wanted.start);
            if measure.kind() == Kind::Outcome {
                let mut found = Vec::new();
                pages.p_places(page, &mut found)?;
                let lost = found.iter().filter(|place| wanted.contains(place)).count() as u64;
                return Ok(vec![lost, wanted.end - wanted.start - lost]);
            }
            let mut numbers = Vec::new();
            pages.numbers(page, &mut numbers)?;
            let offsets = (wanted.start - own.start) as usize..(wanted.end - own.start) as usize;
            Ok(histogram(
                numbers[offsets].iter().map(|&number| number.min(u16::MAX.into()) as usize),
            ))
        };
        let counted = pages_of(table, &places).into_par_iter().map(of_page);
        let mut counted = counted.try_reduce(Vec::new, |all, more| Ok(sum(all, more)))?;
        if let Some(fillers) = counted.get_mut(FILLER as usize) {
            *fillers = fillers.saturating_sub(places.end - places.start - positions[cells]);
        }
        add(cells, counted);
    }
    Ok(counts)
}

fn pages_of(table: &Table, places: &Range<u64>) -> Range<u64> {
    table.pages().page_of(places.start)..table.pages().page_of(places.end - 1) + 1
}

/// The outcomes at some places, from a table of any kind.
fn outcomes(table: &Table, places: Range<u64>) -> Result<Record> {
    let (mut found, mut list) = (Vec::new(), LossList::default());
    pages_of(table, &places).try_for_each(|page| table.pages().p_places(page, &mut found))?;
    found.retain(|place| places.contains(place));
    list.extend(&found, places.start);
    Ok(Record::of_losses(places, &mut list))
}

fn histogram(values: impl Iterator<Item = usize>) -> Histogram {
    let mut counts = Vec::new();
    for value in values {
        if counts.len() <= value {
            counts.resize(value + 1, 0);
        }
        counts[value] += 1;
    }
    counts
}
