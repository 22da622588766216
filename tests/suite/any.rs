//! Values for property tests. Each shrinks towards the smallest.

use std::ops::Range;

use chomptb::internal::SizeOverrides;
use chomptb::reader::{BoxSize, Codec, Position, Rank};
use proptest::prelude::*;
use proptest::sample::select;

/// A diagram of a box, other than the empty one.
pub fn position(size: BoxSize) -> impl Strategy<Value = Position> {
    (1..size.count()).prop_map(move |rank| size.unrank(Rank(rank)).unwrap())
}

/// A box of any shape with at most this many diagrams. One in four is turned on its side.
pub fn box_of_at_most(most: u64) -> impl Strategy<Value = BoxSize> {
    let all = (1..9).flat_map(|rows| (1..90).flat_map(move |cols| BoxSize::new(rows, cols)));
    let mut boxes: Vec<_> =
        all.filter(|size| (most / 200..=most).contains(&size.count())).collect();
    boxes.sort_by_key(|size| size.count());
    (select(boxes), prop::bool::weighted(0.25))
        .prop_map(|(size, turned)| if turned { size.transposed() } else { size })
}

pub fn codec() -> impl Strategy<Value = Codec> {
    select(vec![Codec::Zstd, Codec::Packed])
}

pub fn overrides(
    section: Range<u64>,
    cache_bytes: impl Strategy<Value = u64>,
) -> impl Strategy<Value = SizeOverrides> {
    (section, cache_bytes).prop_map(|(section, cache_bytes)| SizeOverrides { section, cache_bytes })
}
