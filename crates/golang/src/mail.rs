//! Whether Go's `mail.ParseAddress` takes a text: RFC 5322, with UTF-8.
//!
//! Upstream: Go's `net/mail/message.go` (`addrParser`).

use crate::net::parse_ip;

pub(crate) fn is_address(text: &str) -> bool {
    let mut reader = AddressParser(text);
    reader.address(true).is_some() && reader.blanks_and_comments().is_some() && reader.0.is_empty()
}

#[derive(Clone, Copy)]
struct AddressParser<'t>(&'t str);

impl<'t> AddressParser<'t> {
    /// `a@b`, `Name <a@b>`, or a group that has exactly one member.
    fn address(&mut self, may_be_group: bool) -> Option<()> {
        self.blanks();
        let mut bare = *self;
        if bare.mailbox().is_some() {
            *self = bare;
            return Some(());
        }
        if !self.0.starts_with('<') {
            self.phrase()?;
        }
        self.blanks();
        if may_be_group && self.eat(':').is_some() {
            self.address(false)?;
            self.blanks_and_comments()?;
            return self.eat(';');
        }
        self.eat('<')?;
        self.mailbox()?;
        self.eat('>')
    }

    fn mailbox(&mut self) -> Option<()> {
        self.blanks();
        if self.0.starts_with('"') {
            self.quoted().filter(|&length| length > 0)?;
        } else {
            self.dot_atom()?;
        }
        self.eat('@')?;
        self.blanks();
        if self.eat('[').is_none() {
            return self.dot_atom();
        }
        let (literal, rest) = self.0.split_once(']')?;
        self.0 = rest;
        parse_ip(literal).map(drop)
    }

    fn phrase(&mut self) -> Option<()> {
        let mut words = 0;
        loop {
            if words > 0 {
                self.blanks_and_comments()?;
            }
            let word =
                if self.0.starts_with('"') { self.quoted() } else { self.atom().map(str::len) };
            if word.is_none() {
                return (words > 0).then_some(());
            }
            words += 1;
        }
    }

    fn atom(&mut self) -> Option<&'t str> {
        let ends = |c: char| !is_visible(c) || "()<>[]:;@\\,\"".contains(c);
        let (atom, rest) = self.0.split_at(self.0.find(ends).unwrap_or(self.0.len()));
        self.0 = rest;
        Some(atom).filter(|atom| !atom.is_empty())
    }

    fn dot_atom(&mut self) -> Option<()> {
        self.atom()?.split('.').all(|part| !part.is_empty()).then_some(())
    }

    /// Reads a quoted string and gives the length of its contents.
    fn quoted(&mut self) -> Option<usize> {
        let mut chars = self.0[1..].chars();
        for length in 0.. {
            let next = match chars.next()? {
                '"' => {
                    self.0 = chars.as_str();
                    return Some(length);
                }
                '\\' => chars.next()?,
                other => other,
            };
            if !is_visible(next) && !matches!(next, ' ' | '\t') {
                break;
            }
        }
        None
    }

    fn blanks_and_comments(&mut self) -> Option<()> {
        self.blanks();
        while self.eat('(').is_some() {
            let (mut chars, mut depth) = (self.0.chars(), 1usize);
            while depth > 0 {
                match chars.next()? {
                    '\\' => _ = chars.next(),
                    '(' => depth += 1,
                    ')' => depth -= 1,
                    _ => {}
                }
            }
            self.0 = chars.as_str();
            self.blanks();
        }
        Some(())
    }

    fn blanks(&mut self) {
        self.0 = self.0.trim_start_matches([' ', '\t']);
    }

    fn eat(&mut self, expected: char) -> Option<()> {
        self.0.strip_prefix(expected).map(|rest| self.0 = rest)
    }
}

fn is_visible(c: char) -> bool {
    c.is_ascii_graphic() || !c.is_ascii()
}
