//! Choosing columns by their names, and making a position of their cells.

use chomptb_reader::{Error, Kind, Position, Result};

/// The fields that chomptb prints beside the kinds, and other common names for values, as keys.
const VALUES: &str = "winningbites winningmoves winning moves mainline bestplay error isp rank cells \
                      leaves value result winner nimber nimvalue sg sgvalue grundyvalue grundynumber";

/// Names of columns that only tell lines apart, as keys.
const LABELS: &str = "id idx index ix key no nr num number rownumber rownum rowid line linenumber \
                      lineno linenum name label note notes comment comments remark remarks \
                      description";

/// Why some columns are the ones to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    Asked,
    Position,
    Numbered,
    Rectangle,
    /// They are all but those that are plainly not rows.
    Remaining,
}

pub(super) struct Columns {
    pub reason: Reason,
    /// Their places among the names, in the order of the rows.
    pub read: Vec<usize>,
}

impl Columns {
    /// The columns to read among these, unless one that was asked for is missing.
    pub fn choose(names: &[String], asked: &[String]) -> Option<Self> {
        let keys: Vec<String> = names.iter().map(|name| key(name)).collect();
        let all = |wanted: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..keys.len()).filter(|&at| wanted(&keys[at])).collect()
        };
        let sides = [all(&|key| key == "rows"), all(&|key| matches!(key, "cols" | "columns"))];
        let rectangle = sides.iter().all(|side| side.len() == 1).then(|| sides.concat());
        if !asked.is_empty() {
            let find = |wanted: &String| {
                let wanted = wanted.trim().to_lowercase();
                names.iter().position(|name| name.to_lowercase() == wanted)
            };
            let read: Vec<usize> = asked.iter().map(find).collect::<Option<_>>()?;
            let is_rectangle = rectangle.is_some_and(|sides| sides == read);
            return Some(Self {
                reason: if is_rectangle { Reason::Rectangle } else { Reason::Asked },
                read,
            });
        }
        let mut numbered = all(&|key| row_number(key).is_some());
        numbered.sort_by_key(|&at| row_number(&keys[at]));
        let choices = [
            (Reason::Position, all(&|key| key == "position")),
            (Reason::Numbered, numbered),
            (Reason::Rectangle, rectangle.unwrap_or_default()),
        ];
        let (reason, read) =
            choices.into_iter().find(|(_, read)| !read.is_empty()).unwrap_or_else(|| {
                (Reason::Remaining, (0..names.len()).filter(|&at| !is_no_row(&names[at])).collect())
            });
        Some(Self { reason, read })
    }

    /// The columns that were asked for by number, counted from 1, if all were.
    pub fn by_number(asked: &[String]) -> Option<Self> {
        let place = |number: &String| number.trim().parse::<usize>().ok()?.checked_sub(1);
        Some(Self { reason: Reason::Asked, read: asked.iter().map(place).collect::<Option<_>>()? })
    }

    /// Refuses a choice that names leave in doubt.
    pub fn check(&self, names: &[String]) -> Result<(), &'static str> {
        let numbers = self.read.iter().map(|&at| row_number(&key(&names[at])));
        let count_from = |first: u32| numbers.clone().zip(first..).all(|(a, b)| a == Some(b));
        match self.reason {
            Reason::Position if self.read.len() > 1 => Err("several columns are named position"),
            Reason::Numbered if !count_from(0) && !count_from(1) => {
                Err("the numbered columns leave out a row, or have one twice")
            }
            Reason::Remaining if !self.are_letters_in_a_run(names) => {
                Err("the names do not say which columns are rows")
            }
            _ => Ok(()),
        }
    }

    /// Whether the names are such as `a,b,c`. The pair `m,n` is more often a rectangle's sides.
    fn are_letters_in_a_run(&self, names: &[String]) -> bool {
        let letters: String = self.read.iter().map(|&at| key(&names[at])).collect();
        self.read.iter().all(|&at| key(&names[at]).len() == 1)
            && letters.len() > 1
            && letters != "mn"
            && "abcdefghijklmnopqrstuvwxyz".contains(&letters)
    }

    /// What to do about a header that is refused, with these columns as the place to start.
    pub fn remedy(&self, names: &[String]) -> String {
        let is_plain = |name: &str| !name.is_empty() && name.chars().all(char::is_alphanumeric);
        let is_unique = |name: &str| names.iter().filter(|it| key(it) == key(name)).count() == 1;
        let places = if self.read.is_empty() { &[0][..] } else { &self.read };
        let by_name = places.iter().all(|&at| is_plain(&names[at]) && is_unique(&names[at]));
        let word = |&at: &usize| if by_name { names[at].clone() } else { (at + 1).to_string() };
        let list = places.iter().map(word).collect::<Vec<_>>().join(",");
        let sides = match self.read.len() {
            2 => "; for a rectangle's sides, change their names to rows,cols",
            _ => "",
        };
        format!("name those that are, starting from `--columns {list:.300}`{sides}")
    }

    /// What is read from which columns, in words.
    pub fn describe(&self, names: &[String]) -> String {
        let read = listed(self.read.iter().map(|&at| &names[at]));
        match (self.reason, self.read.len()) {
            (Reason::Rectangle, _) => format!("rectangles from the columns {read}"),
            (_, 1) => format!("positions from the column {read}"),
            _ => format!("rows from the columns {read}"),
        }
    }

    /// The position in a record, given the cell at each place.
    pub fn position<'a>(&self, cell: impl Fn(usize) -> &'a str) -> Result<Position> {
        if let [only] = self.read[..] {
            return cell(only).parse();
        }
        if let Some(position) = self.plain_position(&cell) {
            return Ok(position);
        }
        let cells: Vec<&str> = self.read.iter().map(|&at| cell(at)).collect();
        // Joined to the others, `5,0` with a decimal comma or `1 000` would be two rows.
        let is_split = |c: char| c.is_whitespace() || matches!(c, ',' | ';');
        if let Some(cell) = cells.iter().find(|cell| cell.contains(is_split)) {
            return Err(Error::position(format!("{} is not a whole number", shown(cell))));
        }
        match self.reason {
            Reason::Rectangle if cells.contains(&"") => Err(Error::position("a side is missing")),
            Reason::Rectangle => cells.join("x").parse(),
            _ => cells.join(",").parse(),
        }
    }

    /// A fast path for rows that are each one or two digits, or an empty cell at the end.
    fn plain_position<'a>(&self, cell: &impl Fn(usize) -> &'a str) -> Option<Position> {
        let mut rows = Vec::with_capacity(self.read.len());
        for &at in &self.read {
            rows.push(match *cell(at).as_bytes() {
                [] => 0,
                [ones @ b'0'..=b'9'] => u32::from(ones - b'0'),
                [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
                    u32::from(10 * (tens - b'0') + (ones - b'0'))
                }
                _ => return None,
            });
        }
        Position::new(rows).ok().filter(|it| !it.is_empty() && self.reason != Reason::Rectangle)
    }
}

/// A name without its letter case, spaces and punctuation.
fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn row_number(key: &str) -> Option<u32> {
    key.strip_prefix("row").or(key.strip_prefix('r'))?.parse().ok()
}

/// Whether a column is plainly not a row.
pub(super) fn is_no_row(name: &str) -> bool {
    let key = key(name);
    let name = name.to_lowercase();
    let last_word = name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    matches!(last_word, None | Some("id" | "index" | "name" | "no"))
        || name.contains('#')
        // pandas and readr call a column that had no name `Unnamed: 0` and `...1`.
        || name.starts_with("unnamed")
        || name.starts_with("...")
        || Kind::ALL.iter().any(|kind| kind.name() == key)
        || LABELS.split_whitespace().chain(VALUES.split_whitespace()).any(|known| known == key)
}

/// Whether a name is plainly a column's, and no word of a title: `a`, `x1`, `rows` or `grundy`.
pub(super) fn is_column_name(name: &str) -> bool {
    let key = key(name);
    let stem = key.trim_end_matches(|c: char| c.is_ascii_digit());
    key.chars().count() == 1
        || (stem.len() < key.len() && key.len() - stem.len() <= 3 && !name.contains(' '))
        || matches!(&*key, "position" | "rows" | "cols" | "columns")
        || is_no_row(name)
}

/// Users' text for a message: quoted, escaped and cut short.
pub(super) fn shown(text: &str) -> String {
    format!("{:?}", text.chars().take(60).collect::<String>())
}

/// Names for a message, with the middle of a long list left out.
pub(super) fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let plain = |name: &String| match name.len() <= 60 && name.chars().all(char::is_alphanumeric) {
        true if !name.is_empty() => name.clone(),
        _ => shown(name),
    };
    let mut names: Vec<String> = names.map(plain).collect();
    if names.len() > 12 {
        names.splice(10..names.len() - 1, ["…".into()]);
    }
    names.join(", ")
}
