//! Reading many positions from a file or a pipe, as people and programs write them.
//!
//! A batch has a position a line in any notation, or is CSV under a header, JSON Lines, or a list
//! of lists or tuples. It is read in bounded memory, and never past the position that is asked for,
//! so another program can wait for each answer.
//!
//! ```
//! use chomptb::answer::batch::{Batch, Entry};
//!
//! let csv = "id,a,b,c,grundy\n7,3,3,2,1\n";
//! let mut positions = Vec::new();
//! for entry in Batch::new(csv.as_bytes(), "boards.csv") {
//!     match entry? {
//!         Entry::Position { position, .. } => positions.push(position?.to_string()),
//!         Entry::Note(note) => assert_eq!(note, "line 1: reading rows from the columns a, b, c"),
//!     }
//! }
//! assert_eq!(positions, ["3,3,2"]);
//! # Ok::<(), chomptb::Error>(())
//! ```

mod cells;
mod columns;
mod header;
mod json;
mod pieces;

use std::collections::VecDeque;
use std::io::Read;
use std::path::PathBuf;

use chomptb_reader::raw::without_comment;
use chomptb_reader::{Error, Position};
use columns::{Columns, Reason, listed, shown};
use header::{Header, is_data, without_remark};
use pieces::{Piece, Pieces, Shape};

use crate::error::{Result, failed};

/// Only this many titles get a note each.
const MAX_NOTED: u64 = 10;

/// What a batch has, in order.
#[derive(Debug)]
pub enum Entry {
    /// Something that was meant as a position. A bad one does not end the batch.
    Position {
        /// The line on which it starts, counted from 1.
        line: u64,
        /// The position, or why it is none.
        position: Result<Position, Error>,
    },
    /// How the input was understood, to show to whoever gave it: a title that was skipped, or the
    /// columns that are read.
    Note(String),
}

/// The entries of a batch. An error ends it: the input cannot be read, has a header that leaves
/// its columns in doubt, or has text but no position.
pub struct Batch<R> {
    pieces: Pieces<R>,
    piece: Piece,
    file: PathBuf,
    asked: Vec<String>,
    ready: VecDeque<Result<Entry>>,
    header: Option<Header>,
    /// The last line of words, while it may yet turn out to be the header.
    above: Option<Header>,
    /// The last comment above the first position, without its `#`.
    comment: Option<(u64, String)>,
    titles: u64,
    /// Whether a line was meant as a position, and whether one was read as such.
    has_begun: bool,
    has_position: bool,
    is_in_doubt: bool,
    has_ended: bool,
}

impl<R: Read> Batch<R> {
    /// A batch in UTF-8, or in UTF-16 with a byte-order mark. `file` names it in errors.
    pub fn new(input: R, file: impl Into<PathBuf>) -> Self {
        Self {
            pieces: Pieces::new(input),
            piece: Piece::new(),
            file: file.into(),
            asked: Vec::new(),
            ready: VecDeque::new(),
            header: None,
            above: None,
            comment: None,
            titles: 0,
            has_begun: false,
            has_position: false,
            is_in_doubt: false,
            has_ended: false,
        }
    }

    /// Reads the rows from these columns, or the position from this one, and not from those that
    /// the header suggests. Each is a name in any letter case, or else all are numbers from 1.
    pub fn with_columns(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { asked: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Whether the header did not say which columns are rows, so that the remedy for an error may
    /// be [`Batch::with_columns`].
    pub fn is_in_doubt(&self) -> bool {
        self.is_in_doubt
    }

    /// Reads one piece of the input, and makes ready what follows from it.
    fn step(&mut self) -> Result<()> {
        if !self.pieces.read(&mut self.piece).map_err(failed("read", &self.file))? {
            self.has_ended = true;
            return self.end();
        }
        let Piece { shape, line, ref text, .. } = self.piece;
        let is_cut = self.piece.is_too_long();
        let position = match shape {
            Shape::Endless => return Err(self.refuse(line, "it does not end; the limit is 1 MiB")),
            Shape::Unclosed => Err(Error::position("the list that starts here is never closed")),
            Shape::Stray => {
                Err(Error::position(format!("{} in a list has no brackets", shown(text))))
            }
            _ if json::is_object(text) && self.header.is_none() => {
                json::position(text, is_cut, &self.asked)
            }
            _ if is_cut => Err(too_long()),
            Shape::Item if self.asked.is_empty() => text.parse(),
            Shape::Item => return Err(self.refuse(line, "a list has no columns to choose")),
            Shape::Line if !self.holds_position()? => return Ok(()),
            Shape::Line => self.position_on_line()?,
        };
        self.skip_titles();
        self.has_begun = true;
        self.has_position |= position.is_ok();
        self.ready.push_back(Ok(Entry::Position { line, position }));
        Ok(())
    }

    /// Whether the line was meant as a position. If it is a title or a header, it is taken as such.
    fn holds_position(&mut self) -> Result<bool> {
        let Piece { line, ref text, .. } = self.piece;
        let is_blank = |c: char| c.is_whitespace() || ",;\"\u{feff}".contains(c);
        let bare = without_comment(text);
        let is_empty = bare.chars().all(is_blank);
        if let Some(header) = &self.header {
            // Files that were joined have their header again.
            return Ok(
                !is_empty && without_remark(text).trim_start_matches('\u{feff}') != header.text
            );
        }
        if self.has_position {
            return Ok(!is_empty);
        }
        if without_remark(text).chars().all(is_blank) {
            if let Some(comment) = text[bare.len()..].strip_prefix('#') {
                self.comment = Some((line, comment.trim_start_matches('#').trim().into()));
            }
            return Ok(false);
        }
        let names = Header::new(line, without_remark(text), &self.asked);
        if names.is_certain() {
            return self.adopt(names).map(|()| false);
        }
        if is_empty || self.has_begun {
            return Ok(!is_empty);
        }
        if is_data(bare) || self.above.as_mut().is_some_and(|above| above.has_labelled(bare)) {
            return self.settle_header().map(|()| true);
        }
        self.skip_title();
        self.above = Some(names);
        Ok(false)
    }

    /// At the first position, decides whether what is above it was a header.
    fn settle_header(&mut self) -> Result<()> {
        let Piece { line, ref text, .. } = self.piece;
        let comment = self.comment.take().map(|(at, text)| Header::new(at, &text, &self.asked));
        let header = self
            .above
            .take_if(|above| above.heads(text))
            .or_else(|| { comment }.take_if(|comment| comment.heads_from_comment(text)));
        if let Some(header) = header {
            return self.adopt(header);
        }
        if self.asked.is_empty() {
            return Ok(());
        }
        let Some(columns) = Columns::by_number(&self.asked) else {
            let found = match &self.above {
                Some(above) => format!("line {} has {}", above.line, listed(above.names.iter())),
                None => "without one, give their numbers, such as 2,3,4".into(),
            };
            let asked = listed(self.asked.iter());
            return Err(self.refuse(line, &format!("no header above it names {asked}; {found}")));
        };
        self.header = Some(Header::absent(columns, text));
        Ok(())
    }

    fn adopt(&mut self, header: Header) -> Result<()> {
        self.skip_titles();
        let Some(columns) = &header.columns else { return Ok(()) };
        if let Err(doubt) = columns.check(&header.names) {
            self.is_in_doubt = true;
            return Err(self.refuse(header.line, doubt));
        }
        self.is_in_doubt = columns.reason == Reason::Remaining;
        self.note(format!("line {}: reading {}", header.line, columns.told(&header.names)));
        self.header = Some(header);
        Ok(())
    }

    fn position_on_line(&mut self) -> Result<Result<Position, Error>> {
        let Some(header) = &mut self.header else {
            return Ok(without_comment(&self.piece.text).parse());
        };
        if header.is_unfinished(&self.piece.text)
            && !self.pieces.close_quote(&mut self.piece).map_err(failed("read", &self.file))?
        {
            let why = "a quote is never closed, so the lines below it cannot be read";
            return Err(self.refuse(self.piece.line, why));
        }
        Ok(if self.piece.is_too_long() {
            Err(too_long())
        } else {
            header.position(&self.piece.text)
        })
    }

    /// Takes the last line of words as a title.
    fn skip_title(&mut self) {
        let Some(Header { line, text, .. }) = self.above.take() else { return };
        self.titles += 1;
        if self.titles <= MAX_NOTED {
            self.note(format!("line {line}: skipped {} as a title", shown(&text)));
        }
    }

    /// As [`Batch::skip_title`], where no more titles can follow.
    fn skip_titles(&mut self) {
        self.skip_title();
        if self.titles > MAX_NOTED {
            self.note(format!("skipped {} more lines as titles", self.titles - MAX_NOTED));
            self.titles = MAX_NOTED;
        }
    }

    fn end(&mut self) -> Result<()> {
        self.skip_titles();
        let file = self.file.display();
        if self.has_begun {
            return Ok(());
        }
        if self.titles > 0 || self.header.is_some() {
            self.is_in_doubt = false;
            let why =
                format!("{file} has no position; write one a line, as its rows, such as 5,3,2");
            return Err(Error::argument(why).into());
        }
        if self.comment.is_some() {
            self.note(format!("{file} has only comments, as # starts one; write rows as 5,3,2"));
        }
        Ok(())
    }

    fn note(&mut self, note: String) {
        self.ready.push_back(Ok(Entry::Note(note)));
    }

    fn refuse(&self, line: u64, why: &str) -> crate::Error {
        Error::argument(format!("{}, line {line}: {why}", self.file.display())).into()
    }
}

impl<R: Read> Iterator for Batch<R> {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Result<Entry>> {
        while self.ready.is_empty() && !self.has_ended {
            if let Err(error) = self.step() {
                self.ready.push_back(Err(error));
                self.has_ended = true;
            }
        }
        self.ready.pop_front()
    }
}

fn too_long() -> Error {
    Error::position("the line is longer than the limit of 1 MiB")
}
