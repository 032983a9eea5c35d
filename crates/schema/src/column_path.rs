//! The JSONPath of a printer column, as client-go reads it.
//!
//! Upstream: client-go's `util/jsonpath/parser.go` (`parseField`, `parseArray`, `parseFilter`).

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnStep {
    Field(String),
    /// `[0]`, `[*]` or `[-1:]`.
    Items,
    /// `[?(@.type == "Ready")]`: the items whose field at this path passes a test.
    Filter(Vec<ColumnStep>),
    /// A wildcard, a recursive descent, a union or a function, past which a schema tells nothing.
    Anything,
}

/// Why a column shows nothing, whatever the object holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnPathError {
    UnclosedBracket,
    BadIndex,
    BadOperator,
}

/// Filters in filters are of no use, so they end a parse early.
const MAX_DEPTH: usize = 8;

pub fn parse_column_path(path: &str) -> Result<Vec<ColumnStep>, ColumnPathError> {
    parse(path, 0)
}

fn parse(mut rest: &str, depth: usize) -> Result<Vec<ColumnStep>, ColumnPathError> {
    let mut steps = Vec::new();
    loop {
        rest = rest.trim_start_matches([' ', '\t', '$', '@']);
        if rest.is_empty() {
            return Ok(steps);
        } else if depth > MAX_DEPTH || rest.starts_with("..") || !rest.starts_with(['.', '[']) {
            steps.push(ColumnStep::Anything);
            return Ok(steps);
        } else if let Some(field) = rest.strip_prefix('.') {
            rest = parse_field(field, &mut steps);
        } else if let Some(filter) = rest.strip_prefix("[?(") {
            let (test, after) = split_filter(filter)?;
            steps.push(ColumnStep::Filter(parse(tested_path(test)?, depth + 1)?));
            rest = after;
        } else {
            let (inside, after) =
                rest[1..].split_once(']').ok_or(ColumnPathError::UnclosedBracket)?;
            match inside.strip_prefix('\'').and_then(|key| key.strip_suffix('\'')) {
                _ if inside.contains(',') => steps.push(ColumnStep::Anything),
                Some(key) => steps.extend(parse(&format!(".{key}"), depth + 1)?),
                None if is_slice(inside) => steps.push(ColumnStep::Items),
                None => return Err(ColumnPathError::BadIndex),
            }
            rest = after;
        }
    }
}

/// Gives what follows the name. A backslash makes the next character part of it.
fn parse_field<'p>(text: &'p str, steps: &mut Vec<ColumnStep>) -> &'p str {
    let mut is_escaped = false;
    let ends_name = |c: char| {
        let ends = !is_escaped && " \t\r\n.,[]$@{}".contains(c);
        is_escaped = !is_escaped && c == '\\';
        ends
    };
    let (name, rest) = text.split_at(text.find(ends_name).unwrap_or(text.len()));
    match name {
        "" => {}
        "*" => steps.push(ColumnStep::Anything),
        name => steps.push(ColumnStep::Field(name.replace('\\', ""))),
    }
    rest
}

/// Splits at the first `)` outside quotes, which `]` must follow.
fn split_filter(text: &str) -> Result<(&str, &str), ColumnPathError> {
    let (mut quote, mut previous) = (None, ' ');
    let closes = |c: char| {
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if c == open && previous != '\\' => quote = None,
            _ => {}
        }
        previous = c;
        c == ')' && quote.is_none()
    };
    let (test, after) = text.split_at(text.find(closes).ok_or(ColumnPathError::UnclosedBracket)?);
    Ok((test, after.strip_prefix(")]").ok_or(ColumnPathError::UnclosedBracket)?))
}

fn tested_path(test: &str) -> Result<&str, ColumnPathError> {
    let is_operator = |c: char| "!<>=".contains(c);
    let Some(start) = test.find(is_operator) else { return Ok(test) };
    let operator = test[start..].split(|c| !is_operator(c)).next();
    match operator {
        Some("==" | "!=" | "<" | ">" | "<=" | ">=") => Ok(&test[..start]),
        _ => Err(ColumnPathError::BadOperator),
    }
}

fn is_slice(text: &str) -> bool {
    let is_bound = |bound: &str| bound.is_empty() || bound.parse::<i64>().is_ok();
    text == "*" || (text.split(':').count() <= 3 && text.split(':').all(is_bound))
}

#[cfg(test)]
mod tests {
    use super::ColumnStep::{Anything, Filter, Items};
    use super::*;

    fn field(name: &str) -> ColumnStep {
        ColumnStep::Field(name.to_owned())
    }

    #[test]
    fn reads_the_forms_that_columns_use() {
        let cases = [
            (".a.b", vec![field("a"), field("b")]),
            (r".labels.app\.io/name", vec![field("labels"), field("app.io/name")]),
            (".a['b'][-1:].c", vec![field("a"), field("b"), Items, field("c")]),
            (
                ".a[?(@.type == \")]\")].b",
                vec![field("a"), Filter(vec![field("type")]), field("b")],
            ),
            (".a..b", vec![field("a"), Anything]),
            (".a.*", vec![field("a"), Anything]),
        ];
        for (path, steps) in cases {
            assert_eq!(parse_column_path(path), Ok(steps), "{path}");
        }
    }

    #[test]
    fn refuses_what_client_go_cannot_use() {
        assert_eq!(parse_column_path(".a[0"), Err(ColumnPathError::UnclosedBracket));
        assert_eq!(parse_column_path(".a[\"b\"]"), Err(ColumnPathError::BadIndex));
        assert_eq!(parse_column_path(".a[?(@.b='c')]"), Err(ColumnPathError::BadOperator));
    }
}
