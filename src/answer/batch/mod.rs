//! Reading many positions from a file or a pipe, as people and programs write them.
//!
//! A batch has a position a line in any notation, or is CSV under a header, JSON Lines, a list of
//! positions, or an object keyed by them. It is read in bounded memory, and never past the position
//! that is asked for, so another program can wait for each answer.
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
mod lines;
mod tokens;

use std::collections::VecDeque;
use std::io::Read;
use std::path::PathBuf;

use chomptb_reader::{Error, Position};
use columns::{Columns, listed, shown};
use header::Header;
use lines::{header_text, is_blank, is_data, is_picture, without_comment};
use tokens::{Token, TokenKind, Tokenizer};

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
    tokens: Tokenizer<R>,
    token: Token,
    file: PathBuf,
    asked: Vec<String>,
    ready: VecDeque<Result<Entry>>,
    header: Option<Header>,
    /// The last line of words, while it may yet turn out to be the header.
    above: Option<Header>,
    /// The last comment above the first position, without its `#`.
    comment: Option<(u64, String)>,
    titles: u64,
    /// Whether any line was meant as a position, even a bad one.
    has_begun: bool,
    /// Whether any was a good one.
    has_position: bool,
    has_ended: bool,
}

impl<R: Read> Batch<R> {
    /// A batch in UTF-8, or in UTF-16 with a byte-order mark. `file` names it in errors.
    pub fn new(input: R, file: impl Into<PathBuf>) -> Self {
        Self {
            tokens: Tokenizer::new(input),
            token: Token::default(),
            file: file.into(),
            asked: Vec::new(),
            ready: VecDeque::new(),
            header: None,
            above: None,
            comment: None,
            titles: 0,
            has_begun: false,
            has_position: false,
            has_ended: false,
        }
    }

    /// Reads the rows from these columns, or the position from this one, and not from those that
    /// the header suggests. Each is a name in any letter case, or else all are numbers from 1.
    pub fn with_columns(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { asked: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Reads one token of the input, and makes ready what follows from it.
    fn step(&mut self) -> Result<()> {
        if !self.tokens.read(&mut self.token).map_err(failed("read", &self.file))? {
            self.has_ended = true;
            return self.end();
        }
        let Token { kind, line, ref text, .. } = self.token;
        let is_cut = self.token.is_too_long();
        let position = match kind {
            TokenKind::Endless => {
                return Err(self.refuse(line, "it does not end; the limit is 1 MiB"));
            }
            TokenKind::Unclosed => {
                Err(Error::position("the list that starts here is never closed"))
            }
            TokenKind::Stray => {
                Err(Error::position(format!("{} in a list has no brackets or quotes", shown(text))))
            }
            _ if json::is_object(text) && self.header.is_none() => {
                json::position(text, is_cut, &self.asked)
            }
            _ if is_cut => Err(too_long()),
            TokenKind::Item | TokenKind::Quoted if !self.asked.is_empty() => {
                return Err(self.refuse(line, "a list has no columns to choose"));
            }
            TokenKind::Item => text.parse(),
            TokenKind::Quoted => serde_json::from_str(text).unwrap_or(text.clone()).parse(),
            TokenKind::Line if !self.holds_position()? => return Ok(()),
            TokenKind::Line => self.position_on_line()?,
        };
        if !self.has_begun {
            self.skip_titles();
        }
        self.has_begun = true;
        self.has_position |= position.is_ok();
        self.ready.push_back(Ok(Entry::Position { line, position }));
        Ok(())
    }

    /// Whether the line was meant as a position. If it is a title or a header, it is taken as such.
    fn holds_position(&mut self) -> Result<bool> {
        let Token { line, ref text, .. } = self.token;
        let bare = without_comment(text);
        let is_empty = is_blank(bare);
        if let Some(header) = &self.header {
            // Files that were joined have their header again.
            return Ok(!is_empty && header_text(text).trim_start_matches('\u{feff}') != header.text);
        }
        if self.has_position {
            return Ok(!is_empty);
        }
        if is_blank(header_text(text)) {
            if let Some(comment) = text[bare.len()..].strip_prefix('#') {
                self.comment = Some((line, comment.trim_start_matches('#').trim().into()));
            }
            return Ok(false);
        }
        if is_picture(text) {
            let why = "this is a picture of a board; type its row lengths instead, such as 5,3,2";
            return Err(self.refuse(line, why));
        }
        let names = Header::new(line, header_text(text), &self.asked);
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
        let Token { line, ref text, .. } = self.token;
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
        self.header = Some(Header::absent(columns));
        Ok(())
    }

    fn adopt(&mut self, header: Header) -> Result<()> {
        self.skip_titles();
        let Some(columns) = &header.columns else { return Ok(()) };
        if let Err(doubt) = header.check(columns) {
            let remedy = columns.remedy(&header.names);
            return Err(self.refuse(header.line, &format!("{doubt}; {remedy}")));
        }
        self.note(format!("line {}: reading {}", header.line, columns.describe(&header.names)));
        self.header = Some(header);
        Ok(())
    }

    fn position_on_line(&mut self) -> Result<Result<Position, Error>> {
        let Some(header) = &mut self.header else {
            return Ok(without_comment(&self.token.text).parse());
        };
        if header.is_unfinished(&self.token.text)
            && !self.tokens.close_quote(&mut self.token).map_err(failed("read", &self.file))?
        {
            let why = "a quote is never closed, so the lines below it cannot be read";
            return Err(self.refuse(self.token.line, why));
        }
        Ok(if self.token.is_too_long() {
            Err(too_long())
        } else {
            header.position(&self.token.text)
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
