//! The small JSONPath of a rule's `fieldPath` and of a selectable field: `.a['b.c']`.
//!
//! Upstream: apiextensions-apiserver's `apiserver/schema/cel/validation.go` (`ValidFieldPath`).

use crdvet_document::{FieldPath, Step};

use super::SchemaOutline;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Brackets {
    Allowed,
    Refused,
}

pub(crate) struct FieldPathTarget<S> {
    /// `None` for a member of a map whose values have no schema.
    pub schema: Option<S>,
    pub path: FieldPath,
    /// As the server prints it: `a[b.c]`.
    pub printed: String,
}

/// Follows a path through a schema. The error is the server's text.
pub(crate) fn resolve_field_path<'a, S: SchemaOutline<'a>>(
    text: &str,
    from: S,
    brackets: Brackets,
) -> Result<FieldPathTarget<S>, String> {
    let mut target =
        FieldPathTarget { schema: Some(from), path: FieldPath::default(), printed: String::new() };
    let mut tokens = tokens(text);
    while let Some(opener) = tokens.next() {
        let mut next = || tokens.next().ok_or("unexpected end of JSON path");
        let name = match opener {
            "." => next()?.to_owned(),
            "[" if brackets == Brackets::Refused => {
                return Err("array notation is not allowed".to_owned());
            }
            "[" => unquote(next()?)?,
            other => return Err(format!("expected [ or . but got: {other}")),
        };
        let no_such_field = "does not refer to a valid field";
        let parent = target
            .schema
            .filter(|schema| schema.has_properties() || schema.is_open())
            .ok_or(no_such_field)?;
        if parent.has_properties() {
            target.schema = Some(parent.member(&name).ok_or(no_such_field)?);
            target.printed += &format!("{}{name}", if target.path.is_empty() { "" } else { "." });
        } else {
            target.schema = parent.value_schema();
            target.printed += &format!("[{name}]");
        }
        target.path.push(Step::Field(name));
        if opener == "[" {
            match next()? {
                "]" => {}
                other => return Err(format!("expected ] but got {other}")),
            }
        }
    }
    Ok(target)
}

/// Delimiters, quoted strings, and the text between them.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match rest.as_bytes() {
            [] => return None,
            [b'.' | b'[' | b']', ..] => Some(1),
            bytes @ [b'\'', ..] => bytes
                .windows(2)
                .position(|pair| pair[1] == b'\'' && pair[0] != b'\\')
                .map(|at| at + 2),
            _ => rest.find(['.', '[', ']']),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        Some(token)
    })
}

fn unquote(token: &str) -> Result<String, String> {
    let inner = token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let mut chars =
        inner.ok_or_else(|| format!("expected single quoted string but got {token}"))?.chars();
    let mut name = String::new();
    while let Some(next) = chars.next() {
        let escaped = if next == '\\' { chars.next() } else { None };
        name.push(match escaped.map(|letter| "abfnrtv'\\".find(letter).ok_or(letter)) {
            None => next,
            Some(Ok(position)) => b"\x07\x08\x0c\n\r\t\x0b'\\"[position].into(),
            Some(Err(other)) => {
                return Err(format!("invalid string literal: invalid escape char \\{other}"));
            }
        });
    }
    Ok(name)
}
