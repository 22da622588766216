//! Counting any selection from any table, a position at a time.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use chomptb_reader::raw::{Scan, View, Want};
use chomptb_reader::{Domain, Kind, Result, Tablebase};
use rayon::prelude::*;

use super::selection::{Counts, Measure, Selection, merge};
use crate::research::Advance;

/// Counts the selected positions of a region by a key of their rows, and by a measure.
pub(super) fn sift<K: Ord + Send>(
    tables: &Tablebase,
    region: &Domain,
    measure: Measure,
    selection: &Selection,
    advance: Advance,
    key: impl Fn(&[u32]) -> K + Sync,
) -> Result<Counts<K>> {
    // The walk reads the table that can rule out most, and the other measure is looked up.
    let (kind, want) = match &selection.values {
        _ if selection.keeps_only_p() => (measure.kind(), Want::P),
        Some((Measure::Value(Kind::Grundy), kept)) if kept.start() == kept.end() => {
            (Kind::Grundy, Want::Stored(*kept.start()))
        }
        _ => (measure.kind(), Want::All),
    };
    let view = View::upright(tables, region.clone(), kind)?;
    let stored_kind = view.table().info().kind;
    let count = |counts: &mut Counts<K>, rows: &[u32], stored: Option<i64>| {
        let value = |measure: Measure| match stored {
            Some(_) if want == Want::P && measure.is_zero_on_p() => Ok(0),
            Some(stored) if want != Want::P && measure == Measure::Value(stored_kind) => Ok(stored),
            _ => measure.look_up(tables, rows),
        };
        let mut known = None;
        if let Some((own, kept)) = &selection.values {
            let found = value(*own)?;
            if !kept.contains(&found) {
                return Ok(());
            }
            known = (*own == measure).then_some(found);
        }
        *counts.entry((key(rows), known.map_or_else(|| value(measure), Ok)?)).or_default() += 1;
        Ok(())
    };

    let filter = &selection.shape;
    if filter.self_conjugate {
        let mut counts = Counts::new();
        let (height, width) = region.extent();
        let most = filter.cells.unwrap_or(u64::MAX).min(region.cells());
        for_each_self_conjugate(&mut Vec::new(), 0, height.min(width), most, &mut |rows| {
            let inside = view.order().fit(rows).is_some() && tables.rules().check(rows).is_ok();
            if inside && filter.holds(rows) { count(&mut counts, rows, None) } else { Ok(()) }
        })?;
        return Ok(counts);
    }

    let (shares, done) = (view.table().pages().count().min(1024), AtomicU64::new(0));
    let scan_share = |mut counts: Counts<K>, share: u64| {
        let mut scan = Scan::new(&view, want, &filter.limits()).share(share, shares);
        while scan.advance()? {
            let (stored, rows) = (scan.stored(), scan.rows());
            if filter.passes(rows) {
                count(&mut counts, rows, Some(stored))?;
            }
        }
        advance(done.fetch_add(1, Relaxed), shares);
        Ok(counts)
    };
    let counted = (0..shares).into_par_iter().try_fold(Counts::new, scan_share);
    counted.try_reduce(Counts::new, |all, more| Ok(merge(all, more)))
}

/// Visits the self-conjugate diagrams that add hooks inside `rows`, which has `hooks` of them. The
/// new ones have arms of at most `longest`, and at most `cells` cells in all.
///
/// So few diagrams are self-conjugate that building them is far quicker than a walk.
fn for_each_self_conjugate(
    rows: &mut Vec<u32>,
    hooks: usize,
    longest: u32,
    cells: u64,
    visit: &mut dyn FnMut(&[u32]) -> Result<()>,
) -> Result<()> {
    let outer = rows.clone();
    for arm in (1..=longest).take_while(|&arm| 2 * u64::from(arm) - 1 <= cells) {
        rows.clone_from(&outer);
        rows.resize(outer.len().max(arm as usize), 0);
        rows[hooks..][..arm as usize].fill(hooks as u32 + 1);
        rows[hooks] = hooks as u32 + arm;
        visit(rows)?;
        for_each_self_conjugate(rows, hooks + 1, arm - 1, cells + 1 - 2 * u64::from(arm), visit)?;
    }
    Ok(())
}
