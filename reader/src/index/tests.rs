//! The index against the definitions of its orders.

use super::*;
use crate::Rank;
use crate::cases::Cases;

fn index(domain: &str, kind: Kind) -> Index {
    Index::new(domain.parse().unwrap(), &Rules::Standard, kind).unwrap()
}

fn all_in(size: BoxSize) -> impl Iterator<Item = Position> {
    (0..size.count()).map(move |rank| size.unrank(Rank(rank)).unwrap())
}

/// The order of half a box, straight from its definition.
fn half_key(diagram: &Position) -> Vec<u32> {
    if diagram.height() > diagram.width() {
        return half_key(&diagram.conjugate());
    }
    if diagram.height() < diagram.width() || diagram.is_empty() {
        return [&[diagram.width(), 0], diagram.rows()].concat();
    }
    let inner: Vec<u32> = diagram.rows()[1..].iter().map(|len| len - 1).collect();
    [vec![diagram.width(), 1], half_key(&Position::new(inner).unwrap())].concat()
}

#[test]
fn half_a_box_is_dense_in_the_order_of_its_definition() {
    for size in ["1x1", "1x6", "2x2", "2x40", "3x3", "3x9", "5x6", "6x6", "6x9", "8x8"] {
        for kind in [Kind::Grundy, Kind::Outcome] {
            let index = index(&format!("half:{size}"), kind);
            let placed = |diagram: &Position| {
                kind == Kind::Grundy || diagram.is_empty() || diagram.height() != diagram.width()
            };
            let mut keys: Vec<_> =
                all_in(index.size()).filter(placed).map(|d| half_key(&d)).collect();
            keys.sort();
            let pairs: Vec<_> = keys.chunk_by(|a, b| a == b).collect();
            assert_eq!(index.places(), pairs.len() as u64, "{size}");
            let weights = index.weights(0..index.places());
            let weights = weights.flat_map(|(run, weight)| run.map(move |_| weight as usize));
            assert!(weights.eq(pairs.iter().map(|pair| pair.len())), "{size}");

            let mut rows = Vec::new();
            for (place, pair) in (0..).zip(pairs) {
                index.diagram(place, &mut rows);
                let diagram = Position::new(&rows[..]).unwrap();
                assert_eq!(half_key(&diagram), pair[0]);
                assert_eq!(index.locate(&rows), Some(Location(place)));
                assert_eq!(index.locate(diagram.conjugate().rows()), Some(Location(place)));
            }
            for square in all_in(index.size()).filter(|diagram| !placed(diagram)) {
                let is_hook = square.cells() + 1 == 2 * u64::from(square.width());
                assert_eq!(index.locate(square.rows()), Some(Location::implied(is_hook)));
            }
        }
    }
}

#[test]
fn the_first_places_are_those_that_the_format_lists() {
    for (kind, listed) in [
        (Kind::Grundy, "0 1 2 2,1 2,2 3 3,1 3,2 3,3 3,1,1 3,2,1 3,3,1 3,3,2 3,3,3"),
        (Kind::Outcome, "0 2 3 3,1 3,2 3,3 4 4,1 4,1,1 4,2 4,2,1 4,2,2 4,3 4,3,1"),
    ] {
        let index = index("half:3x4", kind);
        let mut rows = Vec::new();
        for (place, diagram) in (0..).zip(listed.split(' ')) {
            index.diagram(place, &mut rows);
            assert_eq!(Position::from_sorted(&rows).to_string(), diagram);
        }
    }
}

#[test]
fn the_largest_halves_invert() {
    let mut cases = Cases::new();
    let mut rows = Vec::new();
    for domain in ["half:32x32", "half:32x33", "half:4x100000", "half:10x300"] {
        for index in [index(domain, Kind::Outcome), index(domain, Kind::Length)] {
            cases.check(200, 0..index.places(), |place| {
                index.diagram(place, &mut rows);
                let conjugate: Vec<u32> = columns(&rows).collect();
                assert_eq!(index.locate(&rows), Some(Location(place)));
                assert_eq!(index.locate(&conjugate), Some(Location(place)));
            });
        }
    }
}

#[test]
fn every_domain_holds_what_it_says_and_finds_its_bites() {
    let inside = |a: &Position, b: &[u32]| {
        a.rows().len() <= b.len() && a.rows().iter().zip(b).all(|(a, b)| a <= b)
    };
    for domain in ["3x5", "half:3x5", "cells:7", "inside:7,3,3,1", "inside:2,2,1,1,1,1"] {
        let index = index(domain, Kind::Grundy);
        let mut rows = Vec::new();
        let mut held = Vec::new();
        let holds = |diagram: &Position| match index.domain() {
            Domain::Box(size) | Domain::Half(size) => size.contains(diagram),
            Domain::Cells(most) => diagram.cells() <= (*most).into(),
            Domain::Inside(outline) => inside(diagram, outline.rows()),
        };
        for diagram in all_in(BoxSize::new(8, 8).unwrap()) {
            let conjugate = diagram.conjugate();
            let location = index.locate(diagram.rows());
            assert_eq!(location.is_some(), holds(&diagram) || holds(&conjugate), "{diagram}");
            if diagram.cells() <= index.domain().complete_cells() {
                assert!(holds(&diagram), "{diagram}");
            }
            let Some(location) = location else { continue };
            index.diagram(location.0, &mut rows);
            assert!([diagram.rows(), conjugate.rows()].contains(&trimmed(&rows)));
            let mut bites = Vec::new();
            index.for_each_bite(diagram.rows(), |bite, left| {
                index.diagram(left.0, &mut rows);
                let left = diagram.without(bite);
                assert!([left.rows(), left.conjugate().rows()].contains(&trimmed(&rows)));
                bites.push(bite);
            });
            bites.sort();
            assert!(diagram.bites().eq(bites));
            held.extend(holds(&diagram).then_some(diagram));
        }
        assert_eq!(index.diagrams(), held.len() as u64);
        let one_more = Domain::Cells(index.domain().complete_cells() as u32 + 1);
        let small = held.iter().filter(|diagram| diagram.cells() <= one_more.cells());
        assert!((small.count() as u64) < one_more.diagrams().unwrap(), "{domain}");
        for absent in ["1", "2,1", "3,3", "1,1,1,1,1", "9"] {
            let absent: Position = absent.parse().unwrap();
            let count = held.iter().filter(|diagram| inside(&absent, diagram.rows())).count();
            assert_eq!(index.domain().positions(&Rules::Skew(absent)).unwrap(), count as u64);
        }
    }
}
