//! The kinds of table and the values that they hold.

use std::fmt;
use std::str::FromStr;

use crate::error::quoted;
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

impl Kind {
    pub(crate) const ALL: [Self; 4] = [Self::Outcome, Self::Grundy, Self::Length, Self::Score];

    /// Whether a table of this kind gives values of the kind `wanted`.
    pub fn answers(self, wanted: Self) -> bool {
        self == wanted || (wanted == Self::Outcome && self != Self::Score)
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
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Outcome => "outcome",
            Self::Grundy => "grundy",
            Self::Length => "length",
            Self::Score => "score",
        })
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = |kind: &Self| kind.to_string().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            let text = quoted(text);
            Error::argument(format!("{text} is no kind; choose outcome, grundy, length or score"))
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

    pub(crate) fn p_if(loses: bool) -> Self {
        if loses { Self::P } else { Self::N }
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

/// A type that lookups return: [`Outcome`], [`Grundy`], [`Length`] or [`Score`]. It is sealed.
pub trait Value: Copy + sealed::Stored {
    /// The kind of table that holds it.
    const KIND: Kind;
}

mod sealed {
    pub trait Stored {
        /// The value that a number stands for in a table of `kind`.
        fn from_stored(kind: super::Kind, stored: i64) -> Self;
    }
}

impl Value for Outcome {
    const KIND: Kind = Kind::Outcome;
}

impl sealed::Stored for Outcome {
    #[inline]
    fn from_stored(kind: Kind, stored: i64) -> Self {
        Self::p_if(kind.is_p(stored))
    }
}

macro_rules! number_value {
    ($($name:ident),*) => {$(
        impl Value for $name {
            const KIND: Kind = Kind::$name;
        }

        impl sealed::Stored for $name {
            #[inline]
            fn from_stored(_: Kind, stored: i64) -> Self {
                Self(stored as _)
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
