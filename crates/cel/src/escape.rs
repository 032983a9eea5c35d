//! How the name of a property is spelled in an expression.
//!
//! Upstream: k8s.io/apiserver's `cel/escaping.go`.

use std::borrow::Cow;

const ESCAPES: [(&str, &str); 4] =
    [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

/// How a rule spells a property's name; `None` if no rule can reach it.
pub fn escape(name: &str) -> Option<Cow<'_, str>> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-/".contains(&byte);
    if name.bytes().next()?.is_ascii_digit() || !name.bytes().all(allowed) {
        return None;
    }
    if is_reserved(name) {
        return Some(format!("__{name}__").into());
    }
    Some(ESCAPES.iter().fold(Cow::Borrowed(name), |name, (raw, escaped)| {
        if name.contains(raw) { name.replace(raw, escaped).into() } else { name }
    }))
}

/// The property that a rule means by this name; `None` if it holds an unknown escape.
pub fn unescape(name: &str) -> Option<Cow<'_, str>> {
    if !name.contains("__") {
        return Some(name.into());
    }
    let mut raw = String::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let Some(word) = leading_escape(rest) else {
            raw.push(first);
            rest = &rest[first.len_utf8()..];
            continue;
        };
        let (escaped, after) = rest.split_at(word.len() + 4);
        match ESCAPES.iter().find(|(_, known)| *known == escaped) {
            Some((meaning, _)) => raw.push_str(meaning),
            None if escaped == name && is_reserved(word) => raw.push_str(word),
            None => return None,
        }
        rest = after;
    }
    Some(raw.into())
}

/// The `word` of a text that starts with `__word__`.
fn leading_escape(text: &str) -> Option<&str> {
    let inner = text.strip_prefix("__")?;
    let (word, after) = inner.split_at(inner.find('_')?);
    (!word.is_empty() && after.starts_with("__")).then_some(word)
}

pub fn is_reserved(word: &str) -> bool {
    const RESERVED: [&str; 21] = [
        "as",
        "break",
        "const",
        "continue",
        "else",
        "false",
        "for",
        "function",
        "if",
        "import",
        "in",
        "let",
        "loop",
        "namespace",
        "null",
        "package",
        "return",
        "true",
        "var",
        "void",
        "while",
    ];
    RESERVED.contains(&word)
}
