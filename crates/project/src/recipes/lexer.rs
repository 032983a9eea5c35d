//! Splits shell text into commands whose words are not yet expanded (POSIX, "Token Recognition").

#[derive(Debug, PartialEq)]
pub(super) enum Step<'t> {
    Pipeline(RawPipeline<'t>),
    EnterSubshell,
    LeaveSubshell,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct RawPipeline<'t> {
    pub commands: Vec<Vec<&'t str>>,
    /// The file that `>` or `>>` sends standard output to.
    pub output: Option<&'t str>,
    /// The file that `<` gives as standard input.
    pub input: Option<&'t str>,
    /// Counted from 0.
    pub line: u32,
}

/// What the next word is for.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Argument,
    Output,
    Input,
    OtherFile,
    HereDocument,
}

pub(super) fn steps(text: &str) -> Vec<Step<'_>> {
    let (mut steps, mut pipeline, mut command) = (Vec::new(), RawPipeline::default(), Vec::new());
    let (mut rest, mut line, mut expected, mut delimiter) = (text, 0, Expected::Argument, None);
    loop {
        let length = match rest.as_bytes() {
            [b' ' | b'\t' | b'\r', ..] => 1,
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'#', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'|', next, ..] if *next != b'|' => {
                pipeline.commands.push(std::mem::take(&mut command));
                1
            }
            // A line that ends in `|` goes on.
            [b'\n', ..]
                if command.is_empty() && pipeline.commands.iter().any(|c| !c.is_empty()) =>
            {
                1
            }
            [b'>' | b'<', ..] | [b'1' | b'2' | b'&', b'>', ..] => {
                let length =
                    1 + rest[1..].bytes().take_while(|byte| b"<>&-".contains(byte)).count();
                expected = match &rest[..length] {
                    ">" | ">>" | "1>" | "&>" => Expected::Output,
                    "<" => Expected::Input,
                    "<<" | "<<-" => Expected::HereDocument,
                    _ => Expected::OtherFile,
                };
                length
            }
            [] | [b'\n' | b';' | b'&' | b'|' | b'(' | b')', ..] => {
                pipeline.commands.push(std::mem::take(&mut command));
                pipeline.commands.retain(|command| !command.is_empty());
                let finished = std::mem::take(&mut pipeline);
                steps.extend((!finished.commands.is_empty()).then_some(Step::Pipeline(finished)));
                expected = Expected::Argument;
                match rest.as_bytes() {
                    [] => return steps,
                    [b'(', ..] => steps.push(Step::EnterSubshell),
                    [b')', ..] => steps.push(Step::LeaveSubshell),
                    _ => {}
                }
                match delimiter.take_if(|_| rest.starts_with('\n')) {
                    Some(delimiter) => here_document_length(rest, delimiter),
                    None => 1 + usize::from(rest.starts_with("||")),
                }
            }
            _ => {
                let word = &rest[..word_length(rest)];
                if command.is_empty() && pipeline.commands.is_empty() {
                    pipeline.line = line;
                }
                match std::mem::replace(&mut expected, Expected::Argument) {
                    Expected::Argument => command.push(word),
                    Expected::Output => pipeline.output = Some(word),
                    Expected::Input => pipeline.input = Some(word),
                    Expected::HereDocument => {
                        delimiter = Some(word.trim_matches(['"', '\'', '\\']))
                    }
                    Expected::OtherFile => {}
                }
                word.len()
            }
        };
        line += rest[..length].matches('\n').count() as u32;
        rest = &rest[length..];
    }
}

fn here_document_length(text: &str, delimiter: &str) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        length += line.len();
        if line.trim() == delimiter {
            break;
        }
    }
    length
}

fn word_length(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(&byte) = bytes.get(at) {
        let opens_a_list = at > 0 && matches!(&bytes[at - 1..=at], b"$(" | b"${" | b"=(");
        at += match byte {
            b'\\' => 2,
            b'\'' | b'"' | b'`' => enclosed_length(&bytes[at..]),
            _ if opens_a_list => enclosed_length(&bytes[at..]),
            _ if b" \t\r\n;&|()<>".contains(&byte) => break,
            _ => 1,
        };
    }
    text.ceil_char_boundary(at.max(1))
}

/// From an opening quote or bracket through the one that closes it, or to the end.
pub(super) fn enclosed_length(bytes: &[u8]) -> usize {
    let closer = |opener| match opener {
        b'(' => b')',
        b'{' => b'}',
        quote => quote,
    };
    let (mut open, mut at) = (vec![closer(bytes[0])], 1);
    while let (Some(&innermost), Some(&byte)) = (open.last(), bytes.get(at)) {
        match byte {
            _ if byte == innermost => drop(open.pop()),
            _ if innermost == b'\'' => {}
            b'\\' => at += 1,
            b'(' | b'{' if innermost != b'"' || bytes[at - 1] == b'$' => open.push(closer(byte)),
            b'\'' | b'"' if innermost != b'"' => open.push(byte),
            _ => {}
        }
        at += 1;
    }
    at.min(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_comments_and_here_documents_hide_operators() {
        let text = "a 'x;y' \"$(b \")\")\" | c >out 2>&1 # d; e\ncat <<'END'\nrm f\nEND\ng \\\n h";
        let pipeline = |commands: &[&[&'static str]], output, line| {
            let commands = commands.iter().map(|words| words.to_vec()).collect();
            Step::Pipeline(RawPipeline { commands, output, input: None, line })
        };
        let expected = [
            pipeline(&[&["a", "'x;y'", "\"$(b \")\")\""], &["c"]], Some("out"), 0),
            pipeline(&[&["cat"]], None, 1),
            pipeline(&[&["g", "h"]], None, 4),
        ];
        assert_eq!(steps(text), expected);
    }
}
