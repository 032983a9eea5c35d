//! Steps of a parser whose place is the `rest` of its text.

/// Takes `prefix`, if it comes next.
pub(crate) fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

pub(crate) fn take_char(rest: &mut &str) -> Option<char> {
    let next = rest.chars().next()?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}

/// Takes the ASCII digits that come next, which may be none.
pub(crate) fn take_digits<'t>(rest: &mut &'t str) -> &'t str {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    digits
}

/// The part of `start` that lies before `rest`.
pub(crate) fn consumed<'t>(start: &'t str, rest: &str) -> &'t str {
    &start[..start.len() - rest.len()]
}
