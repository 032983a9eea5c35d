//! Finds values by indentation alone, since much of a masked template is no YAML.

/// The lines of one document, each with its number.
pub(super) type Lines<'t> = Vec<(u32, &'t str)>;

pub(super) fn documents(text: &str) -> Vec<Lines<'_>> {
    let lines: Lines<'_> = (1..).zip(text.lines()).collect();
    lines.split(|(_, line)| line.starts_with("---")).map(<[_]>::to_vec).collect()
}

/// The lines below a key that stands at the least indentation of these.
pub(super) fn block<'l, 't>(
    lines: &'l [(u32, &'t str)],
    key: &str,
) -> Option<&'l [(u32, &'t str)]> {
    let (position, indent) = find_key(lines, key)?;
    let is_inside =
        |(_, line): &&(u32, &str)| indent_of(line).is_none_or(|line_indent| line_indent > indent);
    let below = &lines[position + 1..];
    Some(&below[..below.iter().take_while(is_inside).count()])
}

/// The number of the line, and the value without its quotes.
pub(super) fn value_at<'t>(lines: &[(u32, &'t str)], path: &[&str]) -> Option<(u32, &'t str)> {
    let unquoted = |text: &'t str| text.trim().trim_matches(['"', '\'']);
    let (key, below) = path.split_first()?;
    let (number, line) = lines[find_key(lines, key)?.0];
    let value = line.split_once(':')?.1.split(" #").next()?.trim();
    match (below.last(), value.starts_with('{')) {
        (None, _) => Some((number, unquoted(value))),
        (Some(_), false) => value_at(block(lines, key)?, below),
        (Some(last), true) => {
            let mut members =
                value.split(['{', ',', '}']).filter_map(|member| member.split_once(':'));
            members
                .find(|(name, _)| unquoted(name) == *last)
                .map(|(_, value)| (number, unquoted(value)))
        }
    }
}

/// The index of its line, and its indentation.
fn find_key(lines: &[(u32, &str)], key: &str) -> Option<(usize, usize)> {
    let indent = lines.iter().find_map(|(_, line)| indent_of(line))?;
    let is_key = |(_, line): &(u32, &str)| {
        indent_of(line) == Some(indent)
            && line
                .split_once(':')
                .is_some_and(|(name, _)| name.trim().trim_matches(['"', '\'']) == key)
    };
    Some((lines.iter().position(is_key)?, indent))
}

/// `None` for a blank line or a comment.
fn indent_of(line: &str) -> Option<usize> {
    line.find(|c| c != ' ').filter(|at| !line[*at..].starts_with(['#', '\r']))
}
