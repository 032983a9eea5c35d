//! Reads one JSON value, as Go's decoder does and with its words for a fault.
//!
//! Upstream: Go's `encoding/json/scanner.go`.

use crate::builder::{Builder, Scalar};
use crate::fault::Fault;
use crate::resolve::{ResolvedScalar, resolve};
use crate::slot::{Kind, Style};
use crate::unfold::Folded;
use crate::yaml::lines::{count_spaces, find_either_or_control};

/// Adds the value that starts at `start`, and gives the offset after it.
pub(crate) fn read(builder: &mut Builder<'_>, start: usize) -> Result<usize, Fault> {
    let mut reader = JsonReader { bytes: builder.source.as_bytes(), at: start, builder };
    reader.value()?;
    Ok(reader.at)
}

/// How the fault for a number that no float can hold starts. Such text is still JSON.
pub(crate) const NUMBER_TOO_LARGE: &str = "json: cannot unmarshal number";

struct JsonReader<'b, 's> {
    builder: &'b mut Builder<'s>,
    bytes: &'s [u8],
    at: usize,
}

impl JsonReader<'_, '_> {
    #[inline]
    fn value(&mut self) -> Result<(), Fault> {
        match self.skip_space() {
            b'"' => self.string().map(drop),
            b'{' => self.object(),
            b'[' => self.array(),
            b't' => self.word("true", Kind::Bool),
            b'f' => self.word("false", Kind::Bool),
            b'n' => self.word("null", Kind::Null),
            b'-' | b'0'..=b'9' => self.number(),
            _ => Err(self.unexpected("looking for beginning of value")),
        }
    }

    fn object(&mut self) -> Result<(), Fault> {
        let mut more = self.open(Kind::Map, b'}')?;
        while more {
            if self.skip_space() != b'"' {
                return Err(self.unexpected("looking for beginning of object key string"));
            }
            let key = self.string()?;
            self.builder.mark_key(key);
            if self.skip_space() != b':' {
                return Err(self.unexpected("after object key"));
            }
            self.at += 1;
            self.value()?;
            more = self.separator(b'}', "after object key:value pair")?;
        }
        self.close();
        Ok(())
    }

    fn array(&mut self) -> Result<(), Fault> {
        let mut more = self.open(Kind::List, b']')?;
        while more {
            self.value()?;
            more = self.separator(b']', "after array element")?;
        }
        self.close();
        Ok(())
    }

    /// Gives whether the collection has contents.
    #[inline]
    fn open(&mut self, kind: Kind, closer: u8) -> Result<bool, Fault> {
        self.builder.open(kind, Style::Flow, self.at)?;
        self.at += 1;
        Ok(self.skip_space() != closer)
    }

    #[inline]
    fn close(&mut self) {
        self.at += 1;
        self.builder.close(self.at);
    }

    /// Gives whether more contents follow.
    #[inline]
    fn separator(&mut self, closer: u8, context: &str) -> Result<bool, Fault> {
        self.builder.check_size(self.at)?;
        match self.skip_space() {
            b',' => {
                self.at += 1;
                Ok(true)
            }
            found if found == closer => Ok(false),
            _ => Err(self.unexpected(context)),
        }
    }

    #[inline]
    fn string(&mut self) -> Result<u32, Fault> {
        let (start, mut folded) = (self.at, None);
        self.at += 1;
        loop {
            self.at = find_either_or_control(self.bytes, self.at, b'"', b'\\');
            match self.peek() {
                b'"' => break,
                b'\\' => self.escape()?,
                _ => return Err(self.unexpected("in string literal")),
            }
            folded = Some(Folded::Json);
        }
        self.at += 1;
        let scalar = Scalar { span: start..self.at, style: Style::Quoted, folded };
        Ok(self.builder.scalar(Kind::String, scalar))
    }

    fn escape(&mut self) -> Result<(), Fault> {
        self.at += 1;
        if self.eat(b"\"\\/bfnrt") {
            return Ok(());
        }
        if !self.eat(b"u") {
            return Err(self.unexpected("in string escape code"));
        }
        match (0..4).all(|_| self.eat(b"0123456789abcdefABCDEF")) {
            true => Ok(()),
            false => Err(self.unexpected("in \\u hexadecimal character escape")),
        }
    }

    fn word(&mut self, word: &str, kind: Kind) -> Result<(), Fault> {
        let start = self.at;
        if let Some(missing) = word.chars().find(|&letter| !self.eat(&[letter as u8])) {
            return Err(self.unexpected(&format!("in literal {word} (expecting '{missing}')")));
        }
        self.builder.scalar(kind, Scalar::plain(start..self.at));
        Ok(())
    }

    fn number(&mut self) -> Result<(), Fault> {
        let start = self.at;
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits("in numeric literal")?;
        }
        if self.eat(b".") {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.eat(b"eE") {
            self.eat(b"+-");
            self.digits("in exponent of numeric literal")?;
        }
        let text = &self.builder.source[start..self.at];
        let resolved = resolve(text);
        if resolved == ResolvedScalar::String {
            let message = format!("{NUMBER_TOO_LARGE} {text:.40} into Go value of type float64");
            return Err(Fault::syntax(start, message));
        }
        self.builder.scalar(resolved.kind(), Scalar::plain(start..self.at));
        Ok(())
    }

    fn digits(&mut self, context: &str) -> Result<(), Fault> {
        let count = self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.unexpected(context)) } else { Ok(()) }
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = any_of.contains(&self.peek());
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    #[inline]
    fn skip_space(&mut self) -> u8 {
        loop {
            match self.peek() {
                b'\n' => self.at += 1 + count_spaces(self.bytes, self.at + 1),
                b' ' | b'\t' | b'\r' => self.at += 1,
                byte => return byte,
            }
        }
    }

    #[cold]
    fn unexpected(&self, context: &str) -> Fault {
        let source = self.builder.source;
        match source[self.at..].chars().next() {
            Some(found) => Fault::syntax(self.at, format!("invalid character {found:?} {context}")),
            None => Fault::syntax(source.trim_end().len(), "unexpected EOF"),
        }
    }
}
