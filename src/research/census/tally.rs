//! Counting the selected positions by some of their fields.

use std::collections::{BTreeMap, HashMap};

use chomptb_reader::raw::CellRanker;
use chomptb_reader::{BoxSize, Domain, Rules};

use crate::error::{Error, Result};
use crate::research::query::{Field, Matches, Pass, Selection};
use chomptb_engine::Monitor;

/// The values that are counted by, and then zeros.
pub(super) type Key = [i64; 3];
pub(super) type Counts = BTreeMap<Key, u64>;

/// Counts keys. Neighbouring positions share few of them, so a small table with one slot for each
/// hash takes nearly all the work from the map behind it.
struct Tally {
    recent: Vec<(Key, u64)>,
    evicted: HashMap<Key, u64>,
}

impl Tally {
    const SLOTS: usize = 1 << 12;

    fn new() -> Self {
        Self { recent: vec![([0; 3], 0); Self::SLOTS], evicted: HashMap::new() }
    }

    #[inline(always)]
    fn add(&mut self, key: Key, count: u64) {
        let hash = key[0].wrapping_mul(139).wrapping_add(key[1]).wrapping_add(key[2] << 11);
        let slot = hash as usize % Self::SLOTS;
        let (held, held_count) = &mut self.recent[slot];
        if (held[0] ^ key[0]) | (held[1] ^ key[1]) | (held[2] ^ key[2]) == 0 {
            *held_count += count;
        } else {
            self.replace(slot, key[0], key[1], key[2], count);
        }
    }

    #[cold]
    fn replace(&mut self, slot: usize, a: i64, b: i64, c: i64, count: u64) {
        let (key, count) = std::mem::replace(&mut self.recent[slot], ([a, b, c], count));
        if count > 0 {
            *self.evicted.entry(key).or_default() += count;
        }
    }
}

/// Runs a pass. `add` counts the position that the walk stands at.
fn tally(
    pass: &Pass,
    add: impl Fn(&mut Matches, &mut Tally) -> Result<()> + Sync,
) -> Result<Counts> {
    let count_piece = |matches: &mut Matches| {
        let mut tally = Tally::new();
        while matches.advance()? {
            add(matches, &mut tally)?;
        }
        let held = tally.recent.into_iter().filter(|&(_, count)| count > 0);
        Ok(held.chain(tally.evicted).collect::<Vec<_>>())
    };
    let mut counts = Counts::new();
    pass.run(count_piece, |piece| {
        piece.into_iter().for_each(|(key, count)| *counts.entry(key).or_default() += count);
        Ok::<_, Error>(())
    })?;
    Ok(counts)
}

/// The counts by one field or two. It leaves out the keys that no position has.
pub(super) fn by_fields(
    selection: &Selection,
    fields: &[Field],
    monitor: &Monitor,
) -> Result<Counts> {
    if fields == [Field::Cells, Field::OUTCOME]
        && selection.has_only(fields)
        && let Some(totals) = positions_by_cells(&selection.region, selection.tables.rules())?
    {
        return outcomes_by_cells(selection, &totals, monitor);
    }
    walk_by_fields(selection, fields, monitor)
}

fn walk_by_fields(selection: &Selection, fields: &[Field], monitor: &Monitor) -> Result<Counts> {
    let has_second = fields.len() > 1;
    tally(
        &Pass::for_counts(selection, fields, monitor)?,
        #[inline(always)]
        |matches, tally| {
            let key = [matches.output(0)?, if has_second { matches.output(1)? } else { 0 }, 0];
            tally.add(key, 1 + u64::from(matches.scan.is_pair()));
            Ok(())
        },
    )
}

/// Walks only the P-positions, as the rest of each total is N.
fn outcomes_by_cells(selection: &Selection, totals: &[u64], monitor: &Monitor) -> Result<Counts> {
    let mut any_outcome = selection.clone();
    let outcomes = any_outcome.query.ranges.remove(&Field::OUTCOME).unwrap_or(0..=1);
    let mut counts = walk_by_fields(&any_outcome.with_outcome(0), &[Field::Cells], monitor)?;
    let allowed = selection.query.cells();
    for (cells, total) in (0..).zip(totals).filter(|(cells, _)| allowed.contains(cells)) {
        let p_positions = counts.get(&[cells as i64, 0, 0]).unwrap_or(&0);
        counts.insert([cells as i64, 1, 0], total - p_positions);
    }
    counts.retain(|key, count| outcomes.contains(&key[1]) && *count > 0);
    Ok(counts)
}

/// The number of positions with each number of cells from 0, if a formula gives it.
fn positions_by_cells(region: &Domain, rules: &Rules) -> Result<Option<Vec<u64>>> {
    let least = rules.with_game(|game| game.least().to_vec());
    if let Domain::Cells(cells) = *region {
        return Ok(Some(CellRanker::new(cells)?.containing(&least)));
    }
    let Some(size) = box_of(region).filter(|_| least == [1]) else { return Ok(None) };
    // The Gaussian binomial coefficient, a factor at a time. Only the steps between can wrap.
    let short = size.rows().min(size.cols()) as usize;
    let long = size.rows().max(size.cols()) as usize;
    let mut totals = vec![0u64; size.cells() as usize + 1];
    totals[0] = 1;
    for factor in 1..=short {
        for cells in (long + factor..totals.len()).rev() {
            totals[cells] = totals[cells].wrapping_sub(totals[cells - long - factor]);
        }
        for cells in factor..totals.len() {
            totals[cells] = totals[cells].wrapping_add(totals[cells - factor]);
        }
    }
    totals[0] = 0;
    Ok(Some(totals))
}

/// The box that a region is, however a file keeps it.
pub(super) fn box_of(region: &Domain) -> Option<BoxSize> {
    if let Domain::Box(size) | Domain::Half(size) = region { Some(*size) } else { None }
}

/// The counts of one box.
#[derive(Clone)]
pub(in crate::research) struct BoxCount {
    pub size: BoxSize,
    pub positions: u64,
    pub p_positions: u64,
}

impl BoxCount {
    pub fn density(&self) -> f64 {
        self.p_positions as f64 / self.positions.max(1) as f64
    }
}

/// The counts of every box inside `size`, which is the region, by rows and then columns.
pub(in crate::research) fn by_box(
    selection: &Selection,
    size: BoxSize,
    monitor: &Monitor,
) -> Result<Vec<BoxCount>> {
    // With no filter, a formula gives the positions and only the P-positions are walked.
    let keeps_all = selection.has_only(&[]);
    let walked = if keeps_all { &selection.with_outcome(0) } else { selection };
    let pass = Pass::for_counts(walked, &[Field::OUTCOME], monitor)?;
    let spans = tally(
        &pass,
        #[inline(always)]
        |matches, tally| {
            let outcome = matches.output(0)?;
            let rows = matches.scan.rows();
            let height = rows.partition_point(|&len| len > 0) as i64;
            let width = i64::from(rows[0]);
            tally.add([height, width, outcome], 1);
            if matches.scan.is_pair() {
                tally.add([width, height, outcome], 1);
            }
            Ok(())
        },
    )?;

    // Each entry first counts the positions that span exactly its box, and then those inside it.
    let stride = size.cols() as usize + 1;
    let mut kept = vec![0; (size.rows() as usize + 1) * stride];
    let mut lost = kept.clone();
    let is_transposed = pass.view().order().size() != size;
    for ([height, width, outcome], count) in spans {
        let (rows, cols) = if is_transposed { (width, height) } else { (height, width) };
        let at = rows as usize * stride + cols as usize;
        kept[at] += count;
        lost[at] += if outcome == 0 { count } else { 0 };
    }
    let mut boxes = Vec::new();
    for rows in 1..=size.rows() {
        for cols in 1..=size.cols() {
            let at = rows as usize * stride + cols as usize;
            for counts in [&mut kept, &mut lost] {
                counts[at] += counts[at - 1] + counts[at - stride] - counts[at - stride - 1];
            }
            let size = BoxSize::new(rows, cols)?;
            let all = || Domain::Box(size).positions(selection.tables.rules());
            let positions = if keeps_all { all()? } else { kept[at] };
            boxes.push(BoxCount { size, positions, p_positions: lost[at] });
        }
    }
    Ok(boxes)
}
