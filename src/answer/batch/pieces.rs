//! Cutting a stream into lines, and into the items of lists, without reading ahead.

use std::io::{self, BufRead, BufReader, Read};

use chomptb_reader::raw::MAX_TEXT;
use encoding_rs::{Decoder, UTF_8};

/// Past this, a piece is taken to have no end, and the input is given up.
const ENDLESS: usize = 256 * MAX_TEXT;

const OPENERS: [char; 3] = ['[', '(', '{'];
const CLOSERS: [char; 3] = [']', ')', '}'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Line,
    /// Something in brackets, which is in a list or runs over several lines.
    Item,
    /// Something in a list that has no brackets.
    Stray,
    /// The end of the input, inside the list that starts on this line.
    Unclosed,
    /// Too much to be worth reading to its end.
    Endless,
}

pub(super) struct Piece {
    pub shape: Shape,
    /// The line on which it starts.
    pub line: u64,
    /// Its start, if it is past the limit.
    pub text: String,
    /// Its whole length in bytes.
    len: usize,
}

impl Piece {
    pub fn new() -> Self {
        Self { shape: Shape::Line, line: 1, text: String::new(), len: 0 }
    }

    pub fn is_too_long(&self) -> bool {
        self.len > MAX_TEXT
    }

    fn start(&mut self, shape: Shape, line: u64) {
        self.text.clear();
        (self.shape, self.line, self.len) = (shape, line, 0);
    }

    /// Adds a character, and tells whether to go on.
    fn push(&mut self, c: char) -> bool {
        self.len += c.len_utf8();
        if !self.is_too_long() {
            self.text.push(c);
        } else if self.len > ENDLESS {
            self.shape = Shape::Endless;
        }
        self.shape != Shape::Endless
    }
}

pub(super) struct Pieces<R> {
    input: BufReader<R>,
    /// It follows a byte-order mark, and is gone once the input has ended.
    decoder: Option<Decoder>,
    decoded: String,
    /// The byte of `decoded` that is next, and its line.
    at: usize,
    line: u64,
    /// Whether the last character was a carriage return, which a line feed may follow.
    after_return: bool,
    /// The first line of the list that is open.
    list: Option<u64>,
}

impl<R: Read> Pieces<R> {
    pub fn new(input: R) -> Self {
        Self {
            input: BufReader::with_capacity(1 << 16, input),
            decoder: Some(UTF_8.new_decoder()),
            decoded: String::with_capacity(1 << 16),
            at: 0,
            line: 1,
            after_return: false,
            list: None,
        }
    }

    /// Reads the next piece, and tells whether there was one.
    pub fn read(&mut self, piece: &mut Piece) -> io::Result<bool> {
        if self.list.is_some() && self.read_item(piece)? {
            return Ok(true);
        }
        piece.start(Shape::Line, self.line);
        let mut has_opener = false;
        while let Some(c) = self.take()? {
            if c == '\n' {
                return Ok(true);
            }
            let is_first_opener = OPENERS.contains(&c) && !std::mem::replace(&mut has_opener, true);
            let may_open_list = is_first_opener && may_precede_list(&piece.text);
            if !piece.push(c) {
                return Ok(true);
            }
            if may_open_list {
                match self.skip(char::is_whitespace)? {
                    Some(next) if OPENERS.contains(&next) => {
                        self.list = Some(piece.line);
                        return self.read_item(piece);
                    }
                    _ if self.line > piece.line => {
                        piece.shape = Shape::Item;
                        return self.close_bracket(piece).map(|()| true);
                    }
                    _ => {}
                }
            }
        }
        Ok(piece.len > 0)
    }

    /// Goes on with a line that ended inside a quoted cell, to the end of its record. It tells
    /// whether the quote was closed.
    pub fn close_quote(&mut self, piece: &mut Piece) -> io::Result<bool> {
        let mut is_quoted = true;
        piece.push('\n');
        while let Some(c) = self.take()? {
            is_quoted ^= c == '"';
            if (c == '\n' && !is_quoted) || !piece.push(c) {
                break;
            }
        }
        Ok(!is_quoted)
    }

    /// Reads the next item of the open list, or else the list's closing bracket.
    fn read_item(&mut self, piece: &mut Piece) -> io::Result<bool> {
        let Some(first) = self.skip(|c| c.is_whitespace() || matches!(c, ',' | ';'))? else {
            piece.start(Shape::Unclosed, self.list.take().unwrap_or(self.line));
            return Ok(true);
        };
        self.take()?;
        if CLOSERS.contains(&first) {
            self.list = None;
            return Ok(false);
        }
        piece.start(if OPENERS.contains(&first) { Shape::Item } else { Shape::Stray }, self.line);
        piece.push(first);
        if piece.shape == Shape::Item {
            return self.close_bracket(piece).map(|()| true);
        }
        let is_inside = |c: &char| !matches!(c, ',' | '\n') && !CLOSERS.contains(c);
        while self.peek()?.filter(is_inside).is_some_and(|c| piece.push(c)) {
            self.take()?;
        }
        Ok(true)
    }

    /// Reads to the end of the one bracket that is open. Those in strings do not count.
    fn close_bracket(&mut self, piece: &mut Piece) -> io::Result<()> {
        let (mut depth, mut in_string, mut is_escaped) = (1u64, false, false);
        while let Some(c) = self.take()? {
            if in_string {
                in_string = is_escaped || c != '"';
                is_escaped = !is_escaped && c == '\\';
            } else {
                in_string = c == '"';
                depth = depth + u64::from(OPENERS.contains(&c)) - u64::from(CLOSERS.contains(&c));
            }
            if !piece.push(if c == '\n' { ' ' } else { c }) || depth == 0 {
                break;
            }
        }
        Ok(())
    }

    /// Passes over comments and some characters, and gives the one that is then next.
    fn skip(&mut self, is_skipped: impl Fn(char) -> bool) -> io::Result<Option<char>> {
        let mut in_comment = false;
        while let Some(c) = self.peek()? {
            in_comment = c == '#' || (in_comment && c != '\n');
            if !in_comment && !is_skipped(c) {
                return Ok(Some(c));
            }
            self.take()?;
        }
        Ok(None)
    }

    fn take(&mut self) -> io::Result<Option<char>> {
        let next = self.peek()?;
        if let Some(c) = next {
            self.after_return = self.decoded.as_bytes()[self.at] == b'\r';
            self.at += c.len_utf8();
            self.line += u64::from(c == '\n');
        }
        Ok(next)
    }

    /// The next character, with every end of a line as a line feed.
    fn peek(&mut self) -> io::Result<Option<char>> {
        loop {
            match self.decoded[self.at..].chars().next() {
                Some('\n') if self.after_return => {
                    (self.at, self.after_return) = (self.at + 1, false)
                }
                Some('\r') => return Ok(Some('\n')),
                Some(c) => return Ok(Some(c)),
                None if self.decode()? => {}
                None => return Ok(None),
            }
        }
    }

    /// Decodes what one read gives, and tells whether there was more to decode.
    #[cold]
    fn decode(&mut self) -> io::Result<bool> {
        let Some(decoder) = &mut self.decoder else { return Ok(false) };
        let bytes = match self.input.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(true),
            bytes => bytes?,
        };
        self.decoded.clear();
        let is_last = bytes.is_empty();
        let (_, used, _) = decoder.decode_to_string(bytes, &mut self.decoded, is_last);
        self.input.consume(used);
        self.at = 0;
        self.decoder.take_if(|_| is_last);
        Ok(true)
    }
}

/// Whether the start of a line is blank, or an assignment such as `boards = `.
fn may_precede_list(start: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let start = start.trim();
    let name = start.strip_suffix('=').map(|name| name.trim_end_matches([':', ' ']));
    start.is_empty() || name.is_some_and(is_name)
}
