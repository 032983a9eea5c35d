//! Rewrites a Go pattern so that JavaScript, Python, Rust and Go all read it alike.

const POSIX_CLASSES: &[(&str, &str)] = &[
    ("[:alnum:]", "0-9A-Za-z"),
    ("[:alpha:]", "A-Za-z"),
    ("[:ascii:]", r"\x00-\x7F"),
    ("[:blank:]", r"\t "),
    ("[:digit:]", "0-9"),
    ("[:graph:]", r"!-\x7E"),
    ("[:lower:]", "a-z"),
    ("[:print:]", r" -\x7E"),
    ("[:space:]", r"\t\n\x0B\f\r "),
    ("[:upper:]", "A-Z"),
    ("[:word:]", "0-9A-Za-z_"),
    ("[:xdigit:]", "0-9A-Fa-f"),
];
const SYNTAX: &str = r"^$\.*+?()[]{}|/";

/// `None` where Go refuses the pattern, or it needs what they do not share, such as flags or Unicode classes.
pub(super) fn portable(pattern: &str) -> Option<String> {
    crdvet_golang::regexp::Pattern::new(pattern).ok()?;
    let (mut out, mut rest) = (String::new(), pattern);
    while let Some(c) = take(&mut rest) {
        // Go lets an anchor be repeated, and the others do not.
        if "*+?".contains(c) && out.ends_with(['^', '$']) && !out[..out.len() - 1].ends_with('\\') {
            return None;
        }
        match c {
            '\\' => match take(&mut rest)? {
                'A' => out.push('^'),
                'z' => out.push('$'),
                boundary @ ('b' | 'B') => out.extend(['\\', boundary]),
                escaped => push_escape(escaped, &mut rest, &mut out)?,
            },
            '[' => push_class(&mut rest, &mut out)?,
            '(' if rest.starts_with("?P<") || rest.starts_with("?<") => {
                rest = rest.split_once('>')?.1;
                out.push('(');
            }
            '(' if rest.starts_with('?') && !rest.starts_with("?:") => return None,
            '{' => match rest.split_once('}').filter(|(counts, _)| is_repeat(counts)) {
                Some((counts, after)) => {
                    out.extend(["{", counts, "}"]);
                    rest = after;
                }
                None => out.push_str(r"\{"),
            },
            '}' | ']' => out.extend(['\\', c]),
            c => out.push(c),
        }
    }
    Some(out)
}

fn take(rest: &mut &str) -> Option<char> {
    let mut characters = rest.chars();
    let first = characters.next();
    *rest = characters.as_str();
    first
}

fn is_repeat(counts: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
    is_number(least) && (most.is_empty() || is_number(most))
}

fn push_escape(escaped: char, rest: &mut &str, out: &mut String) -> Option<()> {
    match escaped {
        'd' | 'D' | 'w' | 'W' | 's' | 'S' | 't' | 'n' | 'r' | 'f' => out.extend(['\\', escaped]),
        'x' if !rest.starts_with('{') => out.push_str(r"\x"),
        c if SYNTAX.contains(c) => out.extend(['\\', c]),
        c if c.is_ascii_alphanumeric() => return None,
        c => out.push(c),
    }
    Some(())
}

/// Reads up to and including the closing bracket.
fn push_class(rest: &mut &str, out: &mut String) -> Option<()> {
    out.push('[');
    if let Some(after) = rest.strip_prefix('^') {
        out.push('^');
        *rest = after;
    }
    let mut is_first = true;
    while !rest.starts_with(']') || is_first {
        is_first = false;
        if let Some((name, ranges)) = POSIX_CLASSES.iter().find(|(name, _)| rest.starts_with(name))
        {
            out.push_str(ranges);
            *rest = &rest[name.len()..];
        } else if rest.starts_with("[:") && rest.contains(":]") {
            return None;
        } else {
            let is_set = rest
                .strip_prefix('\\')
                .is_some_and(|after| after.starts_with(['d', 'D', 'w', 'W', 's', 'S']));
            push_member(rest, out)?;
            if let Some(after) =
                rest.strip_prefix('-').filter(|after| !is_set && !after.starts_with(']'))
            {
                out.push('-');
                *rest = after;
                push_member(rest, out)?;
            }
        }
    }
    out.extend(take(rest));
    Some(())
}

fn push_member(rest: &mut &str, out: &mut String) -> Option<()> {
    let (c, is_escaped) = match take(rest)? {
        '\\' => (take(rest)?, true),
        c => (c, false),
    };
    match c {
        'x' if is_escaped && !rest.starts_with('{') => {
            out.extend(['\\', 'x', take(rest)?, take(rest)?])
        }
        '-' | '[' | ']' | '^' => out.extend(['\\', c]),
        // Some regex engines read `&&`, `~~` and `||` as set operators.
        '&' | '~' | '|' if out.ends_with(c) => out.push_str(&format!(r"\x{:02X}", c as u8)),
        c if is_escaped => push_escape(c, rest, out)?,
        c => out.push(c),
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::portable;

    #[test]
    fn respells_what_only_go_reads() {
        let cases = [
            (r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", r"^[a-z0-9]([\-a-z0-9]*[a-z0-9])?$"),
            (r"\A[[:alnum:]_]{1,3}\z", "^[0-9A-Za-z_]{1,3}$"),
            (r"[\w-.][][a]\_\:", r"[\w\-.][\]\[a]_:"),
            (r"(?P<n>a{,5})}", r"(a\{,5\})\}"),
            (r"[a&&b][\x00-\x1f]", r"[a&\x26b][\x00-\x1f]"),
        ];
        for (go, shared) in cases {
            assert_eq!(portable(go).as_deref(), Some(shared), "{go}");
        }
    }

    #[test]
    fn gives_up_on_what_has_no_shared_spelling() {
        for go in ["(?i)a", r"\p{L}", r"\Qa.b\E", "[[:^alpha:]]", "^*a", "(?=a)"] {
            assert_eq!(portable(go), None, "{go}");
        }
    }
}
