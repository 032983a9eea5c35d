//! Finds where quoted and block scalars end, without decoding them. Both YAML readers use it.
//!
//! Upstream: go-yaml v2's `scannerc.go` (`yaml_parser_scan_flow_scalar`,
//! `yaml_parser_scan_block_scalar`).

use super::lines::{Breaks, break_len, count_spaces, is_marker};
use crate::builder::Scalar;
use crate::fault::Fault;
use crate::slot::Style;
use crate::unfold::{Folded, yaml_escape};

/// The quoted scalar that starts at `start`, and the start of its last line if it has several.
pub(super) fn quoted(
    bytes: &[u8],
    start: usize,
    breaks: Breaks,
) -> Result<(Scalar, Option<usize>), Fault> {
    let quote = bytes[start];
    let escape = if quote == b'"' { b'\\' } else { quote };
    let (mut at, mut folded, mut last_line) = (start + 1, None, None);
    loop {
        let found = match breaks {
            Breaks::Usual => memchr::memchr3(quote, escape, b'\n', &bytes[at..]).map(|n| at + n),
            Breaks::Any => (at..bytes.len())
                .find(|&at| bytes[at] == quote || bytes[at] == escape || break_len(bytes, at) > 0),
        };
        at = found.ok_or_else(|| unclosed(start))?;
        at += match (bytes[at], bytes.get(at + 1)) {
            (b'\'', Some(b'\'')) => 2,
            (b'\'' | b'"', _) => {
                let scalar = Scalar { span: start..at + 1, style: Style::Quoted, folded };
                return Ok((scalar, last_line));
            }
            (b'\\', None) => return Err(unclosed(start)),
            (b'\\', _) if break_len(bytes, at + 1) > 0 => 1,
            (b'\\', _) => yaml_escape(&bytes[at..]).map_err(|cause| Fault::syntax(at, cause))?.1,
            _ => {
                let line = at + break_len(bytes, at);
                if is_marker(bytes, line) {
                    return Err(Fault::syntax(line, "found unexpected document indicator"));
                }
                last_line = Some(line);
                line - at
            }
        };
        folded = Some(Folded::Flow(breaks));
    }
}

fn unclosed(start: usize) -> Fault {
    Fault::syntax(start, "found unexpected end of stream: this quote is never closed")
}

/// The `|` or `>` scalar that starts at `start` in a collection whose column is `outer` (-1 at the
/// top level), and the start of the line after it.
pub(super) fn block(
    bytes: &[u8],
    start: usize,
    outer: isize,
    breaks: Breaks,
) -> Result<(Scalar, usize), Fault> {
    let header = BlockHeader::read(bytes, start, breaks)?;
    let mut indent = header.extra_indent.map(|extra| outer.max(0) as usize + extra);
    let mut least = (outer + 1).max(1) as usize;
    let (mut end, mut line) = (header.end, header.next_line);
    while line < bytes.len() {
        let spaces = count_spaces(bytes, line);
        let at = line + spaces;
        let indented = indent.is_some_and(|indent| spaces > indent);
        if !indented && (at == bytes.len() || break_len(bytes, at) > 0) {
            least = least.max(spaces);
            end = if header.keeps { at } else { end };
            line = at + break_len(bytes, at);
            continue;
        }
        if indent.is_none_or(|indent| spaces < indent) && bytes[at] == b'\t' {
            let cause = "found a tab character where an indentation space is expected";
            return Err(Fault::syntax(at, cause));
        }
        if spaces < *indent.get_or_insert(least.max(spaces)) {
            break;
        }
        end = breaks.line_end(bytes, at);
        line = end + break_len(bytes, end);
    }
    // The decoder adds a final LF itself, but a Unicode separator must be part of the span.
    if !header.keeps && end > header.end && break_len(bytes, end) == 3 {
        end += 3;
    }
    let folded = Some(Folded::Block(breaks, indent.unwrap_or(least) as u32));
    Ok((Scalar { span: start..end, style: Style::Block, folded }, line))
}

struct BlockHeader {
    keeps: bool,
    extra_indent: Option<usize>,
    end: usize,
    next_line: usize,
}

impl BlockHeader {
    #[inline]
    fn read(bytes: &[u8], start: usize, breaks: Breaks) -> Result<Self, Fault> {
        let (mut end, mut chomping, mut extra_indent) = (start + 1, None, None);
        loop {
            match bytes.get(end) {
                Some(&sign @ (b'+' | b'-')) if chomping.is_none() => chomping = Some(sign),
                Some(b'0') if extra_indent.is_none() => {
                    return Err(Fault::syntax(end, "found an indentation indicator equal to 0"));
                }
                Some(digit @ b'1'..=b'9') if extra_indent.is_none() => {
                    extra_indent = Some(usize::from(digit - b'0'));
                }
                _ => break,
            }
            end += 1;
        }
        let mut at = end + bytes[end..].iter().take_while(|b| matches!(b, b' ' | b'\t')).count();
        if bytes.get(at) == Some(&b'#') {
            at = breaks.line_end(bytes, at);
        }
        if at < bytes.len() && break_len(bytes, at) == 0 {
            return Err(Fault::syntax(at, "did not find expected comment or line break"));
        }
        let next_line = at + break_len(bytes, at);
        Ok(Self { keeps: chomping == Some(b'+'), extra_indent, end, next_line })
    }
}
