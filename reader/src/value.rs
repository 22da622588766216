//! The kinds of table and the values that they hold.

use std::fmt;
use std::str::FromStr;

use crate::error::quoted;
use crate::position::cells;
use crate::{Error, Result};

/// The most cells of a box whose Grundy values or lengths are stored: they then fit 16 bits.
pub const MAX_VALUE_CELLS: u64 = 65_535;

/// What a table holds for each position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// An [`Outcome`].
    Outcome,
    /// A [`Grundy`] value.
    Grundy,
    /// A [`Length`].
    Length,
    /// A [`Score`], under weighted rules.
    Score,
}

/// Whether a move loses, and then what it costs. Less is better for the player who makes it.
pub(crate) type Merit = (bool, i128);

impl Kind {
    /// Every kind. A kind's number, in a header and in C, is its place here from 1.
    pub const ALL: [Self; 4] = [Self::Outcome, Self::Grundy, Self::Length, Self::Score];

    /// The kinds of a game that has a winner, and of one that has scores.
    pub(crate) const WITH_WINNERS: &[Self] = &[Self::Outcome, Self::Grundy, Self::Length];
    pub(crate) const WITH_SCORES: &[Self] = &[Self::Score];

    /// Its name in commands, records and file names.
    pub fn name(self) -> &'static str {
        match self {
            Self::Outcome => "outcome",
            Self::Grundy => "grundy",
            Self::Length => "length",
            Self::Score => "score",
        }
    }

    /// Whether its values are scores, which may be negative and name no winner.
    #[inline]
    pub(crate) fn is_signed(self) -> bool {
        match self {
            Self::Outcome | Self::Grundy | Self::Length => false,
            Self::Score => true,
        }
    }

    /// Whether its values are counts, which are solved in 16 bits and so limited to 65,535 cells.
    pub fn is_count(self) -> bool {
        self != Self::Outcome && !self.is_signed()
    }

    /// Whether a table of this kind gives values of the kind `wanted`.
    #[inline]
    pub fn answers(self, wanted: Self) -> bool {
        self == wanted || (wanted == Self::Outcome && !self.is_signed())
    }

    /// Whether a number stored in a table of this kind marks a P-position.
    #[inline]
    pub fn is_p(self, stored: i64) -> bool {
        match self {
            Self::Outcome | Self::Grundy => stored == 0,
            Self::Length => stored % 2 == 0,
            Self::Score => false,
        }
    }

    /// The merit of a move, given the rows that it leaves, their number in a table of this kind,
    /// and their total weight.
    #[inline]
    pub(crate) fn merit(self, leaves: &[u32], stored: i64, weight: i64) -> Merit {
        let loses = !self.is_p(stored);
        let stored = i128::from(stored);
        match self {
            // The loser eats as little as possible.
            Self::Outcome | Self::Grundy => {
                (loses, if loses { -i128::from(cells(leaves)) } else { 0 })
            }
            // The winner hurries, and the loser delays.
            Self::Length => (loses, if loses { -stored } else { stored }),
            Self::Score => (false, -i128::from(weight) - stored),
        }
    }

    /// The number of the kind `wanted` that follows from one stored in a table of this kind.
    #[inline]
    pub(crate) fn convert(self, stored: i64, wanted: Self) -> i64 {
        if wanted == Self::Outcome { (!self.is_p(stored)).into() } else { stored }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = |kind: &Self| kind.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            let [others @ .., last] = Self::ALL.map(Self::name);
            let others = others.join(", ");
            Error::argument(format!("{} is no kind; choose {others} or {last}", quoted(text)))
        })
    }
}

/// Who wins with best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// The player to move loses.
    P,
    /// The player to move wins.
    N,
}

impl Outcome {
    /// Whether the player to move loses.
    pub fn is_p(self) -> bool {
        self == Self::P
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_p() { "P" } else { "N" })
    }
}

/// The least number that no follower has. It is 0 exactly on P-positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Grundy(pub u32);

/// The moves left if the winner hurries and the loser delays. It is even exactly on P-positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Length(pub u32);

/// Under weighted rules, the mover's total less the opponent's, when each minimises their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Score(pub i64);

/// All that the tables know of one position. A field is `None` where no table gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Values {
    /// Who wins; `None` only under weighted rules.
    pub outcome: Option<Outcome>,
    /// The Grundy value.
    pub grundy: Option<Grundy>,
    /// The length of the game.
    pub length: Option<Length>,
    /// The score, under weighted rules.
    pub score: Option<Score>,
}

impl Values {
    /// The value of one kind as a number. An outcome is 0 for P and 1 for N.
    pub fn number(&self, kind: Kind) -> Option<i64> {
        match kind {
            Kind::Outcome => self.outcome.map(|outcome| (!outcome.is_p()).into()),
            Kind::Grundy => self.grundy.map(|grundy| grundy.0.into()),
            Kind::Length => self.length.map(|length| length.0.into()),
            Kind::Score => self.score.map(|score| score.0),
        }
    }

    pub(crate) fn set(&mut self, kind: Kind, number: i64) {
        match kind {
            Kind::Outcome => self.outcome = Some(Value::from_number(number)),
            Kind::Grundy => self.grundy = Some(Value::from_number(number)),
            Kind::Length => self.length = Some(Value::from_number(number)),
            Kind::Score => self.score = Some(Value::from_number(number)),
        }
    }
}

/// A type that lookups return: [`Outcome`], [`Grundy`], [`Length`] or [`Score`].
pub trait Value: Copy {
    /// The kind of table that holds it.
    const KIND: Kind;

    /// The value that a number stands for. An outcome is 0 for P and 1 for N.
    fn from_number(number: i64) -> Self;
}

impl Value for Outcome {
    const KIND: Kind = Kind::Outcome;

    #[inline]
    fn from_number(number: i64) -> Self {
        if number == 0 { Self::P } else { Self::N }
    }
}

macro_rules! number_value {
    ($($name:ident),*) => {$(
        impl Value for $name {
            const KIND: Kind = Kind::$name;

            #[inline]
            fn from_number(number: i64) -> Self {
                Self(number as _)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

number_value!(Grundy, Length, Score);

/// The values that some numbers stand for.
pub(crate) fn typed<V: Value>(numbers: Vec<i64>) -> Vec<V> {
    numbers.into_iter().map(V::from_number).collect()
}

/// Gives a type that has `get` a method for each kind of value.
macro_rules! typed_lookups {
    () => {
        typed_lookups!(outcome: Outcome, grundy: Grundy, length: Length, score: Score);
    };
    ($($method:ident: $value:ident),*) => {$(
        #[doc = concat!("[`Self::get`] for the [`", stringify!($value), "`](crate::", stringify!($value), ").")]
        pub fn $method(&self, position: &Position) -> Result<$crate::$value> {
            self.get(position)
        }
    )*};
}

pub(crate) use typed_lookups;
