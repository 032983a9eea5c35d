//! The first pass over a file. It splits the file into declarations, groups the comments as
//! go/parser does, and writes a skeleton for the parser: the declarations that matter, in ASCII,
//! with no comments and with empty literals.

use super::comments::{CommentGroup, CommentRole};
use super::literal::literal_end;
use super::{Span, SyntaxFault};

/// gosyn recurses on brackets and on operators, so both are bounded in the skeleton.
const MAX_BRACKET_DEPTH: usize = 24;
const MAX_OPERATORS_IN_A_ROW: usize = 200;

#[derive(Default)]
pub(super) struct Outline {
    pub skeleton: String,
    /// Offsets in the skeleton and in the source, at each place where their distance changes.
    anchors: Vec<(usize, usize)>,
    pub comments: Vec<CommentGroup>,
    /// The body of each method in the skeleton, in order.
    pub bodies: Vec<Span>,
    /// Where the first declaration starts.
    pub clause: usize,
}

impl Outline {
    pub fn source_offset(&self, in_skeleton: usize) -> usize {
        let after = self.anchors.partition_point(|&(start, _)| start <= in_skeleton);
        after.checked_sub(1).map_or(0, |at| self.anchors[at].1 + in_skeleton - self.anchors[at].0)
    }

    fn write(&mut self, source_offset: usize, text: &str) {
        let length = self.skeleton.len();
        if self.anchors.last().is_none_or(|&(from, to)| to + length - from != source_offset) {
            self.anchors.push((length, source_offset));
        }
        if text.is_ascii() {
            self.skeleton.push_str(text);
        } else {
            self.skeleton.extend(text.bytes().map(|b| if b.is_ascii() { b as char } else { 'x' }));
        }
    }
}

pub(super) fn outline(text: &str) -> Result<Outline, SyntaxFault> {
    // gosyn counts positions differently on its first line, so that line is left empty.
    let outline = Outline { skeleton: "\n".into(), ..Outline::default() };
    let mut pass = Outliner { text, at: 0, outline, previous: None };
    pass.gap(true)?;
    pass.outline.clause = pass.at;
    while pass.at < text.len() {
        match pass.word() {
            "func" => pass.function()?,
            "var" => _ = pass.skip_declaration()?,
            _ => pass.copy_declaration(text.len())?,
        }
        pass.outline.skeleton.push('\n');
        pass.gap(true)?;
    }
    Ok(pass.outline)
}

struct Outliner<'t> {
    text: &'t str,
    at: usize,
    outline: Outline,
    /// The last byte of the last token.
    previous: Option<u8>,
}

impl<'t> Outliner<'t> {
    fn word(&self) -> &'t str {
        let rest = &self.text[self.at..];
        &rest[..rest.bytes().take_while(|&byte| is_word(byte)).count()]
    }

    fn fault(&self, message: impl Into<String>) -> SyntaxFault {
        SyntaxFault { offset: self.at.min(self.text.trim_end().len()), message: message.into() }
    }

    /// The end of the comment that starts here, if one does.
    fn comment_end(&self) -> Result<Option<usize>, SyntaxFault> {
        let rest = &self.text.as_bytes()[self.at..];
        let length = match rest {
            [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', inside @ ..] => {
                let end = memchr::memmem::find(inside, b"*/");
                end.ok_or_else(|| self.fault("comment not terminated"))? + 4
            }
            _ => return Ok(None),
        };
        Ok(Some(self.at + length))
    }

    fn pass_literal(&mut self) -> Result<(), SyntaxFault> {
        let end = literal_end(self.text, self.at);
        self.at = end.ok_or_else(|| self.fault("literal not terminated"))?;
        Ok(())
    }

    /// Passes a string, and any that are added to it: generated constants join thousands.
    fn pass_strings(&mut self) -> Result<&'static str, SyntaxFault> {
        let mut stand_in = r#""""#;
        loop {
            self.pass_literal()?;
            let added = self.text[self.at..].trim_start_matches(' ').strip_prefix('+');
            match added.map(str::trim_ascii_start).filter(|rest| rest.starts_with(['"', '`'])) {
                Some(rest) => (self.at, stand_in) = (self.text.len() - rest.len(), r#"""+"""#),
                None => return Ok(stand_in),
            }
        }
    }

    /// Passes white space and comments, and says whether a line ended there.
    fn gap(&mut self, is_top_level: bool) -> Result<bool, SyntaxFault> {
        let first = self.outline.comments.len();
        let (mut line_ends, mut has_line_end, mut is_trailing) = (0, false, false);
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\t' | b'\r') => self.at += 1,
                Some(b'\n') => {
                    (self.at, line_ends, has_line_end) = (self.at + 1, line_ends + 1, true)
                }
                _ => {
                    let Some(end) = self.comment_end()? else { break };
                    let reach = if is_trailing { 0 } else { 1 };
                    match self.outline.comments[first..].last_mut() {
                        Some(group) if line_ends <= reach => group.span.end = end,
                        last => {
                            is_trailing =
                                last.is_none() && line_ends == 0 && self.previous.is_some();
                            // A comment after an opening bracket does not trail a field or
                            // specification.
                            let ends_a_line =
                                is_trailing && !matches!(self.previous, Some(b'{' | b'('));
                            let role =
                                if ends_a_line { CommentRole::Trailing } else { CommentRole::Far };
                            let span = self.at..end;
                            self.outline.comments.push(CommentGroup {
                                span,
                                next: 0,
                                role,
                                is_top_level,
                            });
                        }
                    }
                    has_line_end |= self.text[self.at..end].starts_with("/*")
                        && self.text[self.at..end].contains('\n');
                    (self.at, line_ends) = (end, 0);
                }
            }
        }
        let groups = &mut self.outline.comments[first..];
        let has_doc = line_ends == 1 && !is_trailing && self.at < self.text.len();
        let mut roles =
            [CommentRole::Doc, CommentRole::Closest].into_iter().skip(usize::from(!has_doc));
        for group in groups.iter_mut().rev() {
            group.next = self.at;
            if group.role == CommentRole::Far {
                group.role = roles.next().unwrap_or(CommentRole::Far);
            }
        }
        Ok(has_line_end)
    }

    /// Writes tokens to the skeleton, up to the end of the declaration or to `limit`.
    fn copy_declaration(&mut self, limit: usize) -> Result<(), SyntaxFault> {
        let (mut depth, mut operators) = (0usize, 0);
        while self.at < limit {
            let (start, byte) = (self.at, self.text.as_bytes()[self.at]);
            if byte.is_ascii_whitespace() && byte != 0x0c || self.comment_end()?.is_some() {
                let (comments, ends_statement) =
                    (self.outline.comments.len(), self.ends_statement());
                let has_line_end = self.gap(false)?;
                if has_line_end && ends_statement {
                    operators = 0;
                    if depth == 0 {
                        // These comments are between declarations, so the caller reads them again
                        // as top-level ones.
                        self.outline.comments.truncate(comments);
                        self.at = start;
                        return Ok(());
                    }
                }
                self.outline.write(start, if has_line_end { "\n" } else { " " });
                continue;
            }
            let token = match byte {
                b'"' | b'`' => self.pass_strings()?,
                b'\'' => self.pass_literal().map(|()| "'x'")?,
                _ => {
                    self.at += self.word().len().max(1);
                    &self.text[start..self.at]
                }
            };
            self.outline.write(start, token);
            self.previous = token.bytes().last();
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                b';' if depth == 0 => return Ok(()),
                b',' | b';' => operators = 0,
                _ => {}
            }
            operators += usize::from(byte.is_ascii_punctuation() && !b"_\"`')]}".contains(&byte));
            if depth > MAX_BRACKET_DEPTH || operators > MAX_OPERATORS_IN_A_ROW {
                return Err(self.fault("this declaration is nested more deeply than crdvet reads"));
            }
        }
        Ok(())
    }

    /// Whether Go puts a semicolon at a line end here.
    fn ends_statement(&self) -> bool {
        self.previous.is_some_and(|byte| is_word(byte) || b"\"`')]}".contains(&byte))
    }

    /// Passes a declaration, checking only that its brackets match. Gives its last outer braces.
    fn skip_declaration(&mut self) -> Result<Span, SyntaxFault> {
        let bytes = self.text.as_bytes();
        let (mut closers, mut braces) = (Vec::new(), self.at..self.at);
        self.at += self.word().len();
        self.previous = Some(b' ');
        while let Some(&byte) = bytes.get(self.at) {
            match byte {
                b'"' | b'`' | b'\'' => {
                    self.pass_literal()?;
                    self.previous = Some(byte);
                    continue;
                }
                b'/' if let Some(end) = self.comment_end()? => {
                    self.at = end;
                    continue;
                }
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => {
                    braces.start = if closers.is_empty() { self.at } else { braces.start };
                    closers.push(b'}');
                }
                b')' | b']' | b'}' => {
                    if closers.pop() != Some(byte) {
                        return Err(self.fault(format!("unexpected {}", byte as char)));
                    }
                    braces.end = if byte == b'}' { self.at + 1 } else { braces.end };
                }
                b'\n' if closers.is_empty() && self.ends_statement() => return Ok(braces),
                b';' if closers.is_empty() => {
                    self.at += 1;
                    return Ok(braces);
                }
                _ => {}
            }
            self.at += 1;
            if !byte.is_ascii_whitespace() {
                self.previous = Some(byte);
            }
            if !closers.is_empty() {
                self.at += bytes[self.at..]
                    .iter()
                    .take_while(|&&byte| !MATTERS_IN_A_BODY[byte as usize])
                    .count();
            }
        }
        match closers.last() {
            Some(&closer) => {
                Err(self.fault(format!("unexpected EOF, expected {}", closer as char)))
            }
            None => Ok(braces),
        }
    }

    /// Keeps the signature of a method that affects JSON or OpenAPI.
    fn function(&mut self) -> Result<(), SyntaxFault> {
        let start = self.at;
        let body = self.skip_declaration()?;
        let signature = self.text[start..body.start].trim_end();
        let receiver = signature
            .strip_prefix("func")
            .map(str::trim_start)
            .filter(|rest| rest.starts_with('('));
        let name =
            receiver.and_then(|rest| Some(rest.split_once(')')?.1.split_once('(')?.0.trim()));
        if name.is_some_and(affects_schemas) {
            let (end, previous, comments) = (self.at, self.previous, self.outline.comments.len());
            self.at = start;
            self.copy_declaration(start + signature.len())?;
            self.outline.comments.truncate(comments);
            self.outline.bodies.push(body);
            (self.at, self.previous) = (end, previous);
        }
        Ok(())
    }
}

fn affects_schemas(method: &str) -> bool {
    matches!(method, "MarshalJSON" | "UnmarshalJSON" | "MarshalText" | "UnmarshalText")
        || method.starts_with("OpenAPI")
}

/// Whether a byte may be part of a name, a keyword or a number.
pub(crate) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

static MATTERS_IN_A_BODY: [bool; 256] = {
    let (mut table, bytes, mut index) = ([false; 256], b"\"`'/()[]{}", 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};
