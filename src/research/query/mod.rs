//! Which positions `list`, `census` and `export` take: fields, filters and extremes.
//!
//! A [`Query`] says what to keep. A `Selection` pairs it with a region and the tables that answer
//! it, and a `Pass` walks that on all threads.

mod column;
mod field;
mod matches;
mod pass;
mod selection;
mod tally;
mod winning;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use chomptb_reader::walk::Limits;
use chomptb_reader::{Domain, Error, Kind, Position, Result, Rules};
pub(super) use column::Column;
pub use field::Field;
use matches::Matches;
pub(super) use pass::Pass;
pub(super) use selection::{Selection, cover};
pub(super) use tally::{Counts, Key};

/// The positions to keep. Every part must hold, and the default keeps them all.
///
/// ```
/// use chomptb::research::{Field, Query};
///
/// let mut query = Query::default();
/// query.set("winning-moves", "2..")?;
/// query.set("max", "length")?;
/// query.ranges.insert(Field::Cells, 1..=20);
/// query.distinct = true;
/// # Ok::<(), chomptb::reader::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The values that each of these fields may have.
    pub ranges: BTreeMap<Field, RangeInclusive<i64>>,
    /// The rows below the first two.
    pub tail: Option<Position>,
    /// Rows, counted from 1, that must all be equally long.
    pub equal: Vec<u32>,
    /// Whether a position must be its own mirror image.
    pub self_conjugate: bool,
    /// Whether no two rows may be equally long.
    pub distinct: bool,
    /// Of those that pass the filters, keep the ones with the greatest value of this field.
    pub max: Option<Field>,
    /// Of those that are then left, keep the ones with the least value of this field.
    pub min: Option<Field>,
}

impl Query {
    /// Sets one part, by the name and the text of its flag. A name may have `_` for `-`.
    ///
    /// | Name | Text |
    /// |---|---|
    /// | `outcome` | `P` or `N` |
    /// | Any other [`Field`] | `3`, `3..5`, `3..` or `..5` |
    /// | `tail`, `equal` | `3,1` |
    /// | `self-conjugate`, `distinct` | `true` or `false` |
    /// | `max`, `min` | A field's name |
    ///
    /// # Errors
    /// [`Error::BadArgument`] for an unknown name or bad text, and [`Error::BadPosition`] for a tail.
    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let text = text.trim();
        let refuse = |wanted: &str| Error::argument(format!("{name} takes {wanted}, not {text:?}"));
        let switch = || text.to_ascii_lowercase().parse().map_err(|_| refuse("true or false"));
        match name.replace('-', "_").as_str() {
            "tail" => self.tail = Some(text.parse()?),
            "equal" => {
                let rows: Result<_, _> = text.split(',').map(|row| row.trim().parse()).collect();
                self.equal = rows.map_err(|_| refuse("the numbers of rows, such as 1,2"))?;
            }
            "self_conjugate" => self.self_conjugate = switch()?,
            "distinct" => self.distinct = switch()?,
            "max" => self.max = Some(text.parse()?),
            "min" => self.min = Some(text.parse()?),
            "outcome" => {
                let number = ["P", "N"].iter().position(|name| name.eq_ignore_ascii_case(text));
                let number = number.ok_or_else(|| refuse("P or N"))? as i64;
                self.ranges.insert(Field::OUTCOME, number..=number);
            }
            _ => {
                let field: Field = name.parse()?;
                let is_signed = field == Field::Value(Kind::Score);
                let wanted = "a number, a rising range such as 1..3, or a least number such as 2..";
                let range = parse_range(text, is_signed).ok_or_else(|| refuse(wanted))?;
                self.ranges.insert(field, range);
            }
        }
        Ok(())
    }

    /// The fields that it names, in [`Field`]'s order.
    pub(super) fn fields(&self) -> Vec<Field> {
        let mut fields: Vec<Field> =
            self.ranges.keys().copied().chain(self.max).chain(self.min).collect();
        fields.sort_unstable();
        fields.dedup();
        fields
    }

    /// Whether it names a field that depends on play, and not only on the shape.
    pub(super) fn names_play(&self) -> bool {
        self.fields().iter().any(|field| field.depends_on_play())
    }

    /// The value of a field, if its range has only one.
    pub(super) fn only_value(&self, field: Field) -> Option<i64> {
        let range = self.ranges.get(&field)?;
        (range.start() == range.end()).then_some(*range.start())
    }

    /// Whether it has no part but ranges of these fields.
    pub(super) fn has_only(&self, fields: &[Field]) -> bool {
        let mut rest = self.clone();
        rest.ranges.retain(|field, _| !fields.contains(field));
        rest == Self::default()
    }

    /// Whether a filter keeps P-positions alone.
    pub(super) fn keeps_only_p(&self, rules: &Rules) -> bool {
        self.ranges.iter().any(|(field, range)| field.is_zero_on_p(rules) && *range.end() == 0)
    }

    /// The numbers of cells that it allows.
    pub(super) fn cells(&self) -> RangeInclusive<u64> {
        match self.ranges.get(&Field::Cells) {
            Some(range) if *range.end() < 0 => RangeInclusive::new(1, 0),
            Some(range) => *range.start().max(&0) as u64..=*range.end() as u64,
            None => 0..=u64::MAX,
        }
    }

    /// Those of them from 1 to `most`.
    pub(super) fn layers(&self, most: u64) -> RangeInclusive<i64> {
        let allowed = self.cells();
        (*allowed.start()).clamp(1, most + 1) as i64..=most.min(*allowed.end()) as i64
    }

    /// Whether it has a filter on rows, which may keep a position and drop its conjugate.
    fn filters_rows(&self) -> bool {
        self.tail.is_some() || !self.equal.is_empty() || self.distinct
    }

    /// Whether rows, which may end in zeros, pass the filters on rows.
    #[inline]
    fn allows_rows(&self, rows: &[u32]) -> bool {
        let len = |index: usize| rows.get(index).copied().unwrap_or(0);
        let is_tail = |tail: &Position| {
            let below = 2 + tail.rows().len();
            len(below) == 0 && (2..below).map(len).eq(tail.rows().iter().copied())
        };
        self.equal.windows(2).all(|pair| len(pair[0] as usize - 1) == len(pair[1] as usize - 1))
            && self.tail.as_ref().is_none_or(is_tail)
            && (!self.distinct || rows.windows(2).all(|pair| pair[0] > pair[1] || pair[1] == 0))
    }

    /// What a walk can jump over, because it would fail a filter.
    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.cells = Some(self.cells());
        if let Some(tail) = &self.tail {
            limits.least = [&[tail.width(); 2], tail.rows()].concat();
            limits.most = Some([&[u32::MAX; 2], tail.rows()].concat());
        }
        limits
    }
}

fn parse_range(text: &str, is_signed: bool) -> Option<RangeInclusive<i64>> {
    let end = |text: &str, if_open: i64| match text.trim() {
        "" => Some(if_open),
        digits => digits.parse().ok().filter(|&number: &i64| is_signed || number >= 0),
    };
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let range = end(least, if is_signed { i64::MIN } else { 0 })?..=end(most, i64::MAX)?;
    (!text.is_empty() && !range.is_empty()).then_some(range)
}

/// Refuses a row, counted from 1, that a region does not have.
pub(crate) fn check_row(region: &Domain, row: u32) -> Result<()> {
    match (1..=region.extent().0).contains(&row) {
        true => Ok(()),
        false => Err(Error::argument(format!("{region} has no row {row}"))),
    }
}
