//! The sizes of tables, as curves fitted to boxes from 2x30 to 22x22, and to 20 to 140 cells.

use chomptb_reader::raw::{Header, Index};
use chomptb_reader::{Codec, Domain, Kind, Rules};

use chomptb_engine::table::{largest_value, p_share};
use chomptb_engine::{Job, Space};

/// About the size of the file that has this header.
pub(super) fn table_bytes(header: &Header) -> f64 {
    let info = &header.info;
    let whole = info.domain.box_size().map_or(info.domain.clone(), Domain::Box);
    let ranker = &Space::of(&whole).expect("every table that is written can be solved");
    let job = Job { rules: &info.rules, kind: info.kind, ranker };
    let bits = match ranker {
        Space::Outline(_) => bits_of_box(header, &job),
        Space::Cells(ranker) => {
            ranker.count() as f64 * bits_by_cells(&job, info.codec, ranker.cells())
        }
    };
    header.body_start as f64 + 32.0 + bits / 8.0
}

/// The bits of a whole or half table, given the job of its whole box.
fn bits_of_box(header: &Header, job: &Job) -> f64 {
    let info = &header.info;
    let size = header.index.size();
    let short = size.rows().min(size.cols());
    let long = size.rows().max(size.cols());
    let long = f64::from(long);
    let bits = (size.cells() as f64).log2();
    let aspect = f64::from(short) / long;
    let spread = (largest_value(job).max(1.0).log2() - 0.3).max(1.0);
    let mut places = header.index.places() as f64;
    let each = match (info.kind, info.codec, short) {
        (Kind::Outcome, ..) => {
            if header.index.is_wide_only() {
                // The diagrams that it leaves out are hardly ever P.
                let with_them = Index::new(info.domain.clone(), &info.rules, Kind::Grundy);
                places = with_them.map_or(places, |index| index.places() as f64) * 0.97;
            }
            outcome_bits(p_share(job))
        }
        (Kind::Grundy, Codec::Zstd, 1) => 1.3,
        (Kind::Length, Codec::Zstd, 1) => 0.14,
        (Kind::Length, _, 1) => 0.5,
        (Kind::Grundy, _, 1) => 6.5,
        (Kind::Length, Codec::Zstd, _) if matches!(info.rules, Rules::Bounded(_)) => 0.67 * bits,
        (Kind::Length, Codec::Zstd, _) if info.rules == Rules::Crosses => 0.43 * bits,
        (Kind::Length, Codec::Zstd, 2) => 1.0,
        (Kind::Length, Codec::Zstd, _) => bits * (0.245 + 0.31 * (1.0 - aspect).powf(2.5)),
        (Kind::Length, _, 2) => 7.8,
        (Kind::Length, ..) => bits * (0.9 - 0.19 * aspect),
        (Kind::Grundy, Codec::Zstd, 2) => spread.min(8.1 * (600.0 / long).powf(0.22)),
        (Kind::Grundy, Codec::Zstd, _) => (spread - 0.6).max(1.0),
        _ => spread,
    };
    // The lengths of wide diagrams vary less than those of all, so half a square codes better.
    let left_out = 1.0 - places / size.count() as f64;
    let is_smoother = info.kind == Kind::Length && info.rules == Rules::Standard;
    places * each * if is_smoother { 1.0 - 0.54 * left_out } else { 1.0 }
}

/// The bits for each place of a table in which this share of the places are P.
fn outcome_bits(share: f64) -> f64 {
    (share * (1.7 - share.log2())).min(1.0)
}

/// The bits for each place of a table of at most so many cells.
fn bits_by_cells(job: &Job, codec: Codec, most: u32) -> f64 {
    let spread = f64::from(most).log2();
    match (job.kind, codec, job.rules) {
        (Kind::Outcome, ..) => outcome_bits(p_share(job)),
        (Kind::Grundy, _, &Rules::Bounded(bite)) => spread.min((4.0 * bite as f64).log2()),
        (Kind::Grundy, Codec::Zstd, _) => (spread - 0.7).max(1.0),
        (Kind::Grundy, ..) => spread,
        (_, Codec::Zstd, Rules::Crosses) => 0.62 * spread,
        (_, Codec::Zstd, _) => 0.5 * spread,
        _ => 0.8 * spread,
    }
}
