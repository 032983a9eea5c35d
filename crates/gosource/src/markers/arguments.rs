//! The values of a marker, as pkg/markers/parse.go in controller-tools reads them.

use serde_json::{Map, Value};

use super::MarkerError;
use super::registry::{Argument, Signature, ValueType};
use super::scanner::{ArgumentScanner, Lexeme};
use crate::release::GeneratorRelease;
use crate::syntax::unquote;

const MAX_DEPTH: usize = 32;

type ArgumentResult<T = Value> = Result<T, MarkerError>;

/// `Definition.Parse`. Named arguments come back as an object.
pub fn parse(signature: Signature, marker: &str, release: GeneratorRelease) -> ArgumentResult {
    let (head, rest) = marker.split_once('=').unwrap_or((marker, ""));
    // In `a:b:c=1`, `c` is the name of the first argument, if the marker has such.
    let text = match (signature, head.rfind(':')) {
        (Signature::Named(_), Some(colon)) if head != marker => &marker[colon + 1..],
        _ => rest,
    };
    let is_lenient = release >= GeneratorRelease::NEXT;
    let mut parser = ArgumentParser { scanner: ArgumentScanner::new(text), is_lenient, depth: 0 };
    let value = match signature {
        Signature::Json if text.trim_start().starts_with("ref(") => return Ok(Value::Null),
        Signature::Json => return serde_json::from_str(text).map_err(|_| MarkerError::NotJson),
        Signature::Unchecked => return Ok(Value::Null),
        Signature::Flag => Value::Bool(true),
        Signature::OptionalText if text.is_empty() => "".into(),
        Signature::OptionalText => parser.string(false)?.into(),
        Signature::One(_) if text.is_empty() => return Err(MarkerError::MissingValue),
        Signature::One(wanted) => parser.typed(wanted)?,
        Signature::Named(arguments) => parser.named(arguments, release)?,
    };
    match parser.scanner.scan()? {
        Lexeme::End => Ok(value),
        _ => Err(MarkerError::Extra(text[parser.scanner.start..].into())),
    }
}

/// The type that `guessType` gives a value whose marker takes any.
enum Guess {
    Scalar(ValueType),
    List(Box<Guess>),
    Map,
}

#[derive(Clone, Copy)]
struct ArgumentParser<'t> {
    scanner: ArgumentScanner<'t>,
    /// After 0.21, a bare string may hold `:`, and may start with a digit.
    is_lenient: bool,
    depth: usize,
}

impl ArgumentParser<'_> {
    fn named(&mut self, arguments: &[Argument], release: GeneratorRelease) -> ArgumentResult {
        let mut values = Map::new();
        let mut has_more = self.scanner.peek().is_some();
        while has_more {
            self.scanner.expect(Lexeme::Identifier, "argument name")?;
            let name = self.scanner.token();
            self.scanner.expect(Lexeme::Char('='), "equals")?;
            let argument =
                arguments.iter().find(|known| known.name == name && known.since <= release);
            let argument = argument.ok_or_else(|| MarkerError::UnknownArgument(name.into()))?;
            values.insert(name.into(), self.typed(argument.value)?);
            has_more = self.scanner.peek().is_some();
            if has_more {
                self.scanner.expect(Lexeme::Char(','), "comma")?;
            }
        }
        match arguments.iter().find(|known| known.is_required && !values.contains_key(known.name)) {
            Some(missing) => Err(MarkerError::MissingArgument(missing.name)),
            None => Ok(values.into()),
        }
    }

    fn typed(&mut self, wanted: ValueType) -> ArgumentResult {
        match wanted {
            ValueType::Integer | ValueType::Number => self.number(wanted),
            ValueType::Text => self.string(false).map(Value::from),
            ValueType::Bool => match (self.scanner.scan()?, self.scanner.token()) {
                (Lexeme::Identifier, word @ ("true" | "false")) => Ok((word == "true").into()),
                _ => Err(self.scanner.unexpected("true or false")),
            },
            ValueType::Texts => self.list(&|parser| parser.typed(ValueType::Text)),
            ValueType::Values => self.list(&|parser| parser.guessed(&parser.guess()?)),
            ValueType::Any => {
                let item = self.guess()?;
                self.guessed(&if self.semicolon_follows()? {
                    Guess::List(item.into())
                } else {
                    item
                })
            }
        }
    }

    fn guessed(&mut self, guess: &Guess) -> ArgumentResult {
        self.depth += 1;
        let value = match guess {
            Guess::Scalar(scalar) => self.typed(*scalar),
            Guess::List(item) => self.list(&|parser| parser.guessed(item)),
            Guess::Map => self.map(),
        };
        self.depth -= 1;
        value
    }

    fn number(&mut self, wanted: ValueType) -> ArgumentResult {
        let is_negative = self.scanner.peek() == Some('-') && self.scanner.scan().is_ok();
        let lexeme = self.scanner.scan()?;
        let text = format!("{}{}", if is_negative { "-" } else { "" }, self.scanner.token());
        let value = match (wanted, lexeme) {
            (ValueType::Integer, Lexeme::Integer) => text.parse::<i64>().ok().map(Value::from),
            (ValueType::Integer, _) => return Err(self.scanner.unexpected("integer")),
            (_, Lexeme::Integer | Lexeme::Float) => {
                crdvet_golang::strconv::parse_float(&text).ok().map(float_value)
            }
            _ => return Err(self.scanner.unexpected("integer or float")),
        };
        value.ok_or(MarkerError::Number(text))
    }

    fn string(&mut self, is_key: bool) -> ArgumentResult<String> {
        if self.scanner.scan_without_numbers()? == Lexeme::Quoted {
            return unquote(self.scanner.token()).ok_or(MarkerError::Escape);
        }
        let (start, stops_at_colon) = (self.scanner.start, is_key || !self.is_lenient);
        let is_in_string = |c| !(matches!(c, ',' | ';' | '}') || c == ':' && stops_at_colon);
        while self.scanner.peek_past_spaces().is_some_and(is_in_string) {
            self.scanner.scan_without_numbers()?;
        }
        Ok(self.scanner.text[start..self.scanner.end].to_owned())
    }

    /// `{a, b}`, or `a;b`.
    fn list(&mut self, item: &dyn Fn(&mut Self) -> ArgumentResult) -> ArgumentResult {
        let mut items = Vec::new();
        if self.scanner.peek_past_spaces() == Some('{') {
            self.braced(|parser| item(parser).map(|value| items.push(value)))?;
            return Ok(items.into());
        }
        while !matches!(self.scanner.peek_past_spaces(), None | Some(',' | '}')) {
            items.push(item(self)?);
            if !matches!(self.scanner.peek_past_spaces(), None | Some(',' | '}')) {
                self.scanner.expect(Lexeme::Char(';'), "comma")?;
            }
        }
        Ok(items.into())
    }

    fn map(&mut self) -> ArgumentResult {
        let mut entries = Map::new();
        self.braced(|parser| {
            let key = parser.string(true)?;
            parser.scanner.expect(Lexeme::Char(':'), "colon")?;
            entries.insert(key, parser.typed(ValueType::Any)?);
            Ok(())
        })?;
        Ok(entries.into())
    }

    fn braced(
        &mut self,
        mut member: impl FnMut(&mut Self) -> ArgumentResult<()>,
    ) -> ArgumentResult<()> {
        self.scanner.expect(Lexeme::Char('{'), "open curly brace")?;
        while !matches!(self.scanner.peek_past_spaces(), None | Some('}')) {
            member(self)?;
            if self.scanner.peek_past_spaces() != Some('}') {
                self.scanner.expect(Lexeme::Char(','), "comma")?;
            }
        }
        self.scanner.expect(Lexeme::Char('}'), "close curly brace")
    }

    /// `guessType`. It works on a copy of the parser, so it consumes nothing.
    fn guess(mut self) -> ArgumentResult<Guess> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(MarkerError::TooDeep);
        }
        match self.scanner.peek_past_spaces() {
            Some('"' | '\'' | '`') => return Ok(Guess::Scalar(ValueType::Text)),
            Some('{') => return self.guess_braced(),
            _ => {}
        }
        let mut lexeme = self.scanner.scan();
        if matches!(self.scanner.token(), "true" | "false") {
            return Ok(Guess::Scalar(ValueType::Bool));
        }
        if lexeme == Ok(Lexeme::Char('-')) {
            lexeme = self.scanner.scan();
        }
        let stands_alone = matches!(self.scanner.peek_past_spaces(), None | Some(',' | ';' | '}'));
        Ok(Guess::Scalar(match lexeme {
            _ if self.is_lenient && (lexeme.is_err() || !stands_alone) => ValueType::Text,
            Ok(Lexeme::Integer) => ValueType::Integer,
            Ok(Lexeme::Float) => ValueType::Number,
            lexeme => lexeme.map(|_| ValueType::Text)?,
        }))
    }

    fn guess_braced(mut self) -> ArgumentResult<Guess> {
        self.scanner.scan()?;
        let is_empty = self.scanner.peek_past_spaces() == Some('}');
        let first = self.guess()?;
        if matches!(first, Guess::Scalar(ValueType::Text)) {
            self.string(true)?;
            if is_empty || self.scanner.scan()? == Lexeme::Char(':') {
                return Ok(Guess::Map);
            }
        }
        Ok(Guess::List(first.into()))
    }

    fn semicolon_follows(mut self) -> ArgumentResult<bool> {
        loop {
            match self.scanner.scan() {
                Ok(Lexeme::Char(';')) => return Ok(true),
                Ok(Lexeme::Char(',') | Lexeme::End) => return Ok(false),
                Err(error) if !self.is_lenient => return Err(error),
                _ => {}
            }
        }
    }
}

/// Go writes a whole float without a point.
fn float_value(number: f64) -> Value {
    let is_whole = number.fract() == 0.0 && number.abs() < i64::MAX as f64;
    if is_whole { (number as i64).into() } else { number.into() }
}
