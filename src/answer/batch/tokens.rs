//! Cutting a stream into **tokens**: lines, and the items of lists. It never waits for more input
//! than a token needs, so another program can wait for each answer.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, UTF_8};

use super::lines::starts_like_position;

/// The longest token that is kept whole, in bytes.
const MAX_TEXT: usize = 1 << 20;
/// Past this, a token is taken to have no end, and the input is given up.
const ENDLESS: usize = 256 * MAX_TEXT;

const OPENERS: [char; 3] = ['[', '(', '{'];
const CLOSERS: [char; 3] = [']', ')', '}'];
const QUOTES: [char; 2] = ['"', '\''];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum TokenKind {
    #[default]
    Line,
    /// Something in brackets, which is in a list or runs over several lines.
    Item,
    /// A string in a list, or a key of an object, with its quotes.
    Quoted,
    /// Something in a list that has no brackets or quotes.
    Stray,
    /// The end of the input, inside the list that starts on this line.
    Unclosed,
    /// Too much to be worth reading to its end.
    Endless,
}

#[derive(Default)]
pub(super) struct Token {
    pub kind: TokenKind,
    /// The line on which it starts.
    pub line: u64,
    /// Its start, if it is past the limit.
    pub text: String,
    /// Its whole length in bytes.
    len: usize,
}

impl Token {
    pub fn is_too_long(&self) -> bool {
        self.len > MAX_TEXT
    }

    fn start(&mut self, kind: TokenKind, line: u64) {
        self.text.clear();
        self.kind = kind;
        self.line = line;
        self.len = 0;
    }

    /// Adds a character, and tells whether to go on.
    fn push(&mut self, c: char) -> bool {
        self.len += c.len_utf8();
        if !self.is_too_long() {
            self.text.push(c);
        } else if self.len > ENDLESS {
            self.kind = TokenKind::Endless;
        }
        self.kind != TokenKind::Endless
    }
}

/// The brackets and the string that are open at some point of JSON or Python.
#[derive(Default)]
struct Nesting {
    depth: i64,
    quote: Option<char>,
    is_escaped: bool,
}

impl Nesting {
    fn pass(&mut self, c: char) {
        if self.quote.is_some() {
            // A string ends with its line, so that a stray apostrophe spoils no later item.
            self.quote.take_if(|quote| c == '\n' || (c == *quote && !self.is_escaped));
            self.is_escaped = !self.is_escaped && c == '\\';
        } else if QUOTES.contains(&c) {
            self.quote = Some(c);
        } else {
            self.depth += i64::from(OPENERS.contains(&c)) - i64::from(CLOSERS.contains(&c));
        }
    }
}

pub(super) struct Tokenizer<R> {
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

impl<R: Read> Tokenizer<R> {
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

    /// Reads the next token, and tells whether there was one.
    pub fn read(&mut self, token: &mut Token) -> io::Result<bool> {
        if self.list.is_some() && self.read_item(token)? {
            return Ok(true);
        }
        token.start(TokenKind::Line, self.line);
        if self.read_plain_line(token)? {
            return Ok(true);
        }
        let mut has_opener = false;
        while let Some(c) = self.take()? {
            if c == '\n' {
                return Ok(true);
            }
            let is_first_opener = OPENERS.contains(&c) && !std::mem::replace(&mut has_opener, true);
            let may_open_list = is_first_opener && may_precede_list(&token.text);
            if !token.push(c) {
                return Ok(true);
            }
            if may_open_list {
                let next = self.skip(char::is_whitespace)?.unwrap_or(' ');
                if OPENERS.contains(&next) || (QUOTES.contains(&next) && self.lists_strings(c)?) {
                    self.list = Some(token.line);
                    return self.read_item(token);
                }
                if self.line > token.line {
                    token.kind = TokenKind::Item;
                    return self.read_nested(token, 1).map(|()| true);
                }
            }
        }
        Ok(token.len > 0)
    }

    /// A fast path for a line that has no bracket, and whose end has been decoded already.
    fn read_plain_line(&mut self, token: &mut Token) -> io::Result<bool> {
        self.peek()?;
        let rest = &self.decoded.as_bytes()[self.at..];
        let end = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r' | b'[' | b'(' | b'{'));
        let Some(len) = end.filter(|&at| rest[at].is_ascii_control() && at <= MAX_TEXT) else {
            return Ok(false);
        };
        token.text.push_str(&self.decoded[self.at..self.at + len]);
        token.len = len;
        self.at += len;
        self.after_return = false;
        self.take().map(|_| true)
    }

    /// Whether the strings after this opening bracket are each a position, as in `["5,3","2"]` or
    /// `{"5,3":"N"}`. They are not if all are plain numbers, which are rows or ids, or if they are
    /// the names of an object's fields. It only looks ahead, and as little as it can.
    fn lists_strings(&mut self, opener: char) -> io::Result<bool> {
        let mut nesting = Nesting::default();
        let mut item = String::new();
        let mut is_value = false;
        let mut ahead = 0;
        while ahead < MAX_TEXT {
            let Some(c) = self.decoded[self.at + ahead..].chars().next() else {
                if self.decode()? { continue } else { break }
            };
            ahead += c.len_utf8();
            let was_in_string = nesting.quote.is_some();
            nesting.pass(c);
            match (nesting.depth, was_in_string, nesting.quote.is_some()) {
                (..0, ..) => break,
                (_, true, _) if matches!(c, '\n' | '\r') => break,
                (0, false, false) if matches!(c, ',' | ':') => is_value = c == ':',
                (0, true, true) if !is_value => item.push(c),
                (0, true, false) if item.trim().bytes().all(|b| b.is_ascii_digit()) => item.clear(),
                (0, true, false) => return Ok(opener != '{' || starts_like_position(&item)),
                _ => {}
            }
        }
        Ok(false)
    }

    /// Goes on with a line that ended inside a quoted cell, to the end of its record. It tells
    /// whether the quote was closed.
    pub fn close_quote(&mut self, token: &mut Token) -> io::Result<bool> {
        let mut is_quoted = true;
        token.push('\n');
        while let Some(c) = self.take()? {
            is_quoted ^= c == '"';
            if (c == '\n' && !is_quoted) || !token.push(c) {
                break;
            }
        }
        Ok(!is_quoted)
    }

    /// Reads the next item of the open list, or else the list's closing bracket.
    fn read_item(&mut self, token: &mut Token) -> io::Result<bool> {
        let is_between = |c: char| c.is_whitespace() || matches!(c, ',' | ';');
        // In an object, the last item was a key, and its value is not wanted.
        if self.skip(is_between)? == Some(':') {
            self.read_to_comma(token)?;
        }
        let Some(first) = self.skip(is_between)? else {
            token.start(TokenKind::Unclosed, self.list.take().unwrap_or(self.line));
            return Ok(true);
        };
        if CLOSERS.contains(&first) {
            self.list = None;
            return self.take().map(|_| false);
        }
        if OPENERS.contains(&first) || QUOTES.contains(&first) {
            let kind = if QUOTES.contains(&first) { TokenKind::Quoted } else { TokenKind::Item };
            token.start(kind, self.line);
            self.read_nested(token, 0)?;
        } else {
            self.read_to_comma(token)?;
        }
        Ok(true)
    }

    /// Reads the rest of an item: to a comma, a line's end or the list's, outside its own brackets.
    fn read_to_comma(&mut self, token: &mut Token) -> io::Result<()> {
        token.start(TokenKind::Stray, self.line);
        while let Some(c) = self.peek()? {
            if matches!(c, ',' | '\n') || CLOSERS.contains(&c) || token.kind == TokenKind::Endless {
                break;
            }
            self.read_nested(token, 0)?;
        }
        Ok(())
    }

    /// Reads one character, and then on until no bracket or string is open. At the start, `depth`
    /// brackets are.
    fn read_nested(&mut self, token: &mut Token, depth: i64) -> io::Result<()> {
        let mut nesting = Nesting { depth, ..Nesting::default() };
        while let Some(c) = self.take()? {
            nesting.pass(c);
            let is_closed = nesting.depth == 0 && nesting.quote.is_none();
            if !token.push(if c == '\n' { ' ' } else { c }) || is_closed {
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
                    self.at += 1;
                    self.after_return = false;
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
        self.decoded.drain(..self.at);
        self.decoded.reserve(bytes.len() + 16);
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
