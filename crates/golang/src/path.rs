//! Shell patterns for paths.
//!
//! Upstream: Go's `path/match.go` (`Match`).

/// Whether the whole name fits the pattern, in which `*` and `?` stop at a `/`. A malformed pattern fits nothing.
pub fn is_match(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern, name);
    // What follows the last `*`, and the rest of the name that it has not yet taken.
    let mut star: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            (pattern, star) = (rest, Some((rest, name)));
        } else if pattern.is_empty() && name.is_empty() {
            return true;
        } else if let Some(rests) = step(pattern, name) {
            (pattern, name) = rests;
        } else if let Some((rest, untaken)) = star
            && let Some(untaken) = untaken.strip_prefix(|next| next != '/')
        {
            (pattern, name, star) = (rest, untaken, Some((rest, untaken)));
        } else {
            return false;
        }
    }
}

/// Fits the first character of the name, and gives what is left of both.
fn step<'p, 'n>(pattern: &'p str, name: &'n str) -> Option<(&'p str, &'n str)> {
    let (mut pattern, mut name) = (pattern.chars(), name.chars());
    let character = name.next()?;
    let fits = match pattern.next()? {
        '?' => character != '/',
        '[' => class(&mut pattern, character)?,
        '\\' => pattern.next()? == character,
        literal => literal == character,
    };
    fits.then_some((pattern.as_str(), name.as_str()))
}

/// Reads a class up to and including its `]`.
fn class(pattern: &mut std::str::Chars<'_>, character: char) -> Option<bool> {
    let take = |pattern: &mut std::str::Chars<'_>, sign| {
        pattern.as_str().starts_with(sign) && pattern.next().is_some()
    };
    let member = |pattern: &mut std::str::Chars<'_>| match pattern.next()? {
        '-' | ']' => None,
        '\\' => pattern.next(),
        other => Some(other),
    };
    let (is_negated, mut fits) = (take(pattern, '^'), false);
    loop {
        let low = member(pattern)?;
        let high = if take(pattern, '-') { member(pattern)? } else { low };
        fits |= (low..=high).contains(&character);
        if take(pattern, ']') {
            return Some(fits != is_negated);
        }
    }
}
