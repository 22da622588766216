//! The sizes of tables and journals for each diagram, as curves fitted to boxes from 2x30 to 22x22.

use chomptb_reader::{BoxSize, Codec, Kind, Rules};

use crate::engine::{largest_value, p_share};

pub(super) struct Rates {
    pub table_bits: f64,
    pub journal_bytes: f64,
    /// What each record adds to the journal, besides its diagrams.
    pub record_bytes: f64,
    pub write_nanos: f64,
}

impl Rates {
    pub fn new(size: BoxSize, rules: &Rules, kind: Kind, codec: Codec) -> Self {
        if kind == Kind::Outcome {
            let share = p_share(size, rules);
            let table_bits = (share * (1.7 - share.log2())).min(1.0);
            return Self {
                table_bits,
                journal_bytes: 2.0 * share + 6e-5,
                record_bytes: 22.0,
                write_nanos: 12.0 * share,
            };
        }
        let (short, long) = (size.rows().min(size.cols()), f64::from(size.rows().max(size.cols())));
        let (aspect, bits) = (f64::from(short) / long, (size.cells() as f64).log2());
        let largest = largest_value(size, rules, kind);
        let spread = (largest.max(1.0).log2() - 0.3).max(1.0);
        let table_bits = match (kind, codec, short) {
            (Kind::Length, Codec::Zstd, ..=2) => 1.0,
            (Kind::Length, Codec::Zstd, _) => bits * (0.245 + 0.31 * (1.0 - aspect).powf(2.5)),
            (Kind::Length, _, ..=2) => 7.8,
            (Kind::Length, ..) => bits * (0.9 - 0.19 * aspect),
            (Kind::Grundy, Codec::Zstd, 2) => spread.min(8.1 * (600.0 / long).powf(0.22)),
            (Kind::Grundy, Codec::Zstd, _) => (spread - 0.6).max(1.0),
            _ => spread,
        };
        let width = if kind == Kind::Score { 8.0 } else { (largest / 400.0).clamp(1.0, 2.0) };
        let write_nanos = if codec == Codec::Zstd { 8.0 * width.min(2.0) } else { 3.0 };
        Self { table_bits, journal_bytes: width, record_bytes: 116.0, write_nanos }
    }
}
