//! Masks the actions of a template, so that the YAML around them can be read. Nothing is evaluated.
//!
//! Actions end where Go's `text/template/parse/lex.go` ends them. The masked text keeps the
//! template's lines: control actions become blank, a string literal becomes its text, and any other
//! value becomes a hole.

use std::ops::Range;

/// Fills the hole of an action. It is valid as a name, a label and a path, and so users write it too: only
/// [`Masked::has_hole_in`] tells the two apart.
const FILLER: &str = "unknown";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `{{ }}`, as Helm reads it.
    Go,
    /// Also the `{% %}` and `{# #}` of Jinja and similar languages, and a `{NAME}` that a script
    /// replaces.
    Any,
}

pub struct Masked {
    pub text: String,
    pub holes: Vec<Hole>,
}

impl Masked {
    /// Whether an action yields a part of these bytes of the masked text.
    pub fn has_hole_in(&self, span: Range<usize>) -> bool {
        self.filled_holes(span).next().is_some()
    }

    /// The text before, between and after the holes in these bytes.
    pub fn text_around_holes(&self, span: Range<usize>) -> Vec<&str> {
        let (mut parts, mut start) = (Vec::new(), span.start);
        for hole in self.filled_holes(span.clone()) {
            parts.extend(self.text.get(start..hole.offset));
            start = hole.offset + FILLER.len();
        }
        parts.extend(self.text.get(start..span.end));
        parts
    }

    fn filled_holes(&self, span: Range<usize>) -> impl Iterator<Item = &Hole> {
        let first = self.holes.partition_point(|hole| hole.offset < span.start);
        let within = self.holes[first..].iter().take_while(move |hole| hole.offset < span.end);
        within.filter(|hole| !hole.yields_lines)
    }
}

/// An action that yields something unknown.
pub struct Hole {
    /// From 1.
    pub line: u32,
    /// In the masked text.
    pub offset: usize,
    /// It yields whole lines, and is blank. Otherwise a plain word fills it.
    pub yields_lines: bool,
    /// Its span in the template, without the braces.
    pub action: Range<usize>,
}

/// An action is never closed, so Helm refuses the template.
#[derive(Debug)]
pub struct UnclosedAction;

pub fn mask(template: &str, dialect: Dialect) -> Result<Masked, UnclosedAction> {
    let masked = Masked { text: String::with_capacity(template.len()), holes: vec![] };
    let mut masker = Masker { template, masked, line: 1, open: Vec::new(), hiding: 0 };
    let mut at = 0;
    while let Some(action) = next_action(template, at, dialect)? {
        masker.copy(&template[at..action.whole.start]);
        masker.action(&action);
        at = action.whole.end;
        if action.trims_after && matches!(action.meaning, ActionMeaning::Text(_)) {
            at = template.len() - template[at..].trim_start_matches([' ', '\t']).len();
        }
    }
    masker.copy(&template[at..]);
    Ok(masker.masked)
}

struct Action<'t> {
    whole: Range<usize>,
    inner: Range<usize>,
    trims_before: bool,
    trims_after: bool,
    meaning: ActionMeaning<'t>,
}

enum ActionMeaning<'t> {
    Open,
    /// Opens text that is kept for an `include`, and not printed here.
    Define,
    Else,
    End,
    /// A comment, an assignment, or a check that can only stop the template.
    Nothing,
    Text(std::borrow::Cow<'t, str>),
    Value,
}

fn next_action(
    text: &str,
    from: usize,
    dialect: Dialect,
) -> Result<Option<Action<'_>>, UnclosedAction> {
    let bytes = text.as_bytes();
    let opens = |&at: &usize| match bytes.get(at + 1) {
        Some(b'{') => true,
        _ if dialect == Dialect::Go => false,
        Some(b'%' | b'#') => true,
        _ => placeholder_length(&text[at..]).is_some(),
    };
    let Some(start) = memchr::memchr_iter(b'{', &bytes[from..]).map(|at| from + at).find(opens)
    else {
        return Ok(None);
    };
    if let Some(length) = placeholder_length(&text[start..]) {
        return Ok(Some(Action {
            whole: start..start + length,
            inner: start + 1..start + length - 1,
            trims_before: false,
            trims_after: false,
            meaning: ActionMeaning::Value,
        }));
    }
    let after = &text[start + 2..];
    let length = match bytes[start + 1] {
        b'%' => after.find("%}"),
        b'#' => after.find("#}"),
        _ => go_action_length(after),
    };
    let body = &after[..length.ok_or(UnclosedAction)?];
    // A minus sign trims only with a blank beside it: `{{-3}}` is a number.
    let is_marker = |next: Option<char>| next.is_some_and(char::is_whitespace);
    let trims_before = body.strip_prefix('-').is_some_and(|rest| is_marker(rest.chars().next()));
    let trims_after =
        body.strip_suffix('-').is_some_and(|rest| is_marker(rest.chars().next_back()));
    let inner =
        start + 2 + usize::from(trims_before)..start + 2 + body.len() - usize::from(trims_after);
    let code = text[inner.clone()].trim();
    let meaning = match bytes[start + 1] {
        b'%' => jinja_meaning(code),
        b'#' => ActionMeaning::Nothing,
        _ => go_meaning(code),
    };
    Ok(Some(Action {
        whole: start..start + body.len() + 4,
        inner,
        trims_before,
        trims_after,
        meaning,
    }))
}

/// The length, with braces, of a `{NAME}` at the start of a text.
fn placeholder_length(text: &str) -> Option<usize> {
    let name =
        text[1..].bytes().take_while(|byte| byte.is_ascii_uppercase() || *byte == b'_').count();
    (name > 0 && text[1 + name..].starts_with('}')).then_some(name + 2)
}

/// The length up to the first `}}` outside quotes and comments.
fn go_action_length(body: &str) -> Option<usize> {
    let bytes = body.as_bytes();
    let mut at = 0;
    loop {
        at += match bytes.get(at..)? {
            [] => return None,
            [b'}', b'}', ..] => return Some(at),
            [b'/', b'*', ..] => body[at + 2..].find("*/")? + 4,
            [b'`', ..] => body[at + 1..].find('`')? + 2,
            [b'"' | b'\'', ..] => quoted_length(&bytes[at..])?,
            _ => 1,
        };
    }
}

/// The length of the quoted literal at the start of a text, with both quotes.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == text[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn go_meaning(code: &str) -> ActionMeaning<'_> {
    let (word, rest) = code.split_at(
        code.find(|c: char| !c.is_alphanumeric() && c != '$' && c != '_').unwrap_or(code.len()),
    );
    let rest = rest.trim_start();
    match word {
        "if" | "with" | "range" | "block" => ActionMeaning::Open,
        "define" => ActionMeaning::Define,
        "else" => ActionMeaning::Else,
        "end" => ActionMeaning::End,
        "fail" | "break" | "continue" => ActionMeaning::Nothing,
        "" if rest.starts_with("/*") => ActionMeaning::Nothing,
        _ if word.starts_with('$') && (rest.starts_with(":=") || rest.starts_with('=')) => {
            ActionMeaning::Nothing
        }
        // These are the ways to write braces as text.
        "" | "print" => literal(rest).map_or(ActionMeaning::Value, ActionMeaning::Text),
        "printf" if !rest.contains('%') => {
            literal(rest).map_or(ActionMeaning::Value, ActionMeaning::Text)
        }
        _ => ActionMeaning::Value,
    }
}

/// The text of code that is one string and nothing else, unless an escape in it would add a line.
fn literal(code: &str) -> Option<std::borrow::Cow<'_, str>> {
    if let Some(raw) = code.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        return (!raw.contains('`')).then_some(raw.into());
    }
    let text: String = serde_json::from_str(code).ok()?;
    (!text.contains(['\n', '\r'])).then_some(text.into())
}

fn jinja_meaning(code: &str) -> ActionMeaning<'static> {
    match code.trim_start_matches(['-', '+']).split_whitespace().next() {
        Some("if" | "for") => ActionMeaning::Open,
        Some("else" | "elif") => ActionMeaning::Else,
        Some("endif" | "endfor") => ActionMeaning::End,
        _ => ActionMeaning::Nothing,
    }
}

struct Masker<'t> {
    template: &'t str,
    masked: Masked,
    line: u32,
    open: Vec<BlockPart>,
    /// How many of the open blocks leave their text out.
    hiding: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum BlockPart {
    First,
    Alternative,
    Definition,
}

impl Masker<'_> {
    fn copy(&mut self, text: &str) {
        if self.hiding > 0 {
            return self.blank(text);
        }
        self.line += memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32;
        self.masked.text.push_str(text);
    }

    /// Keeps only the line breaks.
    fn blank(&mut self, text: &str) {
        for _ in memchr::memchr_iter(b'\n', text.as_bytes()) {
            self.masked.text.push('\n');
            self.line += 1;
        }
    }

    fn action(&mut self, action: &Action<'_>) {
        let mut spelled = &self.template[action.whole.clone()];
        match &action.meaning {
            ActionMeaning::Open | ActionMeaning::Define => {
                let is_definition = matches!(action.meaning, ActionMeaning::Define);
                let part = if is_definition { BlockPart::Definition } else { BlockPart::First };
                self.open.push(part);
                self.hiding += usize::from(is_definition);
            }
            ActionMeaning::Else => {
                if let Some(part @ BlockPart::First) = self.open.last_mut() {
                    *part = BlockPart::Alternative;
                    self.hiding += 1;
                }
            }
            ActionMeaning::End => {
                self.hiding -=
                    usize::from(self.open.pop().is_some_and(|part| part != BlockPart::First));
            }
            ActionMeaning::Text(text) if self.hiding == 0 => {
                if action.trims_before && !self.is_at_line_start() {
                    self.masked.text.truncate(self.masked.text.trim_end_matches([' ', '\t']).len());
                }
                self.copy(text);
                // The string's line breaks are copied now. Only the action's other line breaks
                // remain.
                let copied = text.matches('\n').count();
                spelled = spelled.splitn(copied + 1, '\n').last().unwrap_or_default();
            }
            ActionMeaning::Value if self.hiding == 0 => self.hole(action),
            ActionMeaning::Text(_) | ActionMeaning::Value | ActionMeaning::Nothing => {}
        }
        self.blank(spelled);
    }

    fn hole(&mut self, action: &Action<'_>) {
        let code = &self.template[action.inner.clone()];
        let after = self.template[action.whole.end..].trim_start_matches([' ', '\t']);
        let ends_line =
            after.is_empty() || after.starts_with(['\n', '\r']) || after.starts_with("{{");
        let is_indented = code
            .split_whitespace()
            .any(|word| word.trim_start_matches(['|', '(']).ends_with("indent"));
        let yields_lines = ends_line && (self.is_at_line_start() || is_indented);
        let offset = self.masked.text.len();
        if !yields_lines {
            self.masked.text.push_str(FILLER);
        }
        self.masked.holes.push(Hole {
            line: self.line,
            offset,
            yields_lines,
            action: action.inner.clone(),
        });
    }

    fn is_at_line_start(&self) -> bool {
        let text = self.masked.text.trim_end_matches([' ', '\t']);
        text.is_empty() || text.ends_with('\n')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(template: &str) -> String {
        let text = mask(template, Dialect::Go).unwrap().text;
        assert_eq!(text.matches('\n').count(), template.matches('\n').count());
        text
    }

    #[test]
    fn what_steers_is_blank_and_the_first_branch_stays() {
        let template =
            "{{- if .a }}\na: 1\n{{- else if .b }}\na: {{ .c }}\n{{- end }}\n{{/* x\n}} */}}b: 2";
        assert_eq!(masked(template), "\na: 1\n\n\n\n\nb: 2");
        assert_eq!(masked("{{ define \"x\" }}\na: 1\n{{ end }}{{ $v := 1 }}"), "\n\n");
    }

    #[test]
    fn a_value_is_a_hole() {
        let template = "a: {{ .a | default \"}}\" }}-x\nb: {{- toYaml .b | nindent 2 }}\n  {{ include \"c\" . }}\n";
        assert_eq!(masked(template), "a: unknown-x\nb: \n  \n");
        let holes = mask(template, Dialect::Go).unwrap().holes;
        let holes: Vec<_> = holes.iter().map(|hole| (hole.line, hole.yields_lines)).collect();
        assert_eq!(holes, [(1, false), (2, true), (3, true)]);
    }

    #[test]
    fn a_written_word_is_no_hole() {
        let masked = mask("[unknown, a-{{ .b }}-unknown]", Dialect::Go).unwrap();
        assert_eq!(masked.text, "[unknown, a-unknown-unknown]");
        assert!(!masked.has_hole_in(1..8) && masked.has_hole_in(10..27));
        assert_eq!(masked.text_around_holes(10..27), ["a-", "-unknown"]);
    }

    #[test]
    fn escaped_braces_are_text() {
        assert_eq!(masked("a: {{ \"{{\" }} x {{ printf \"}}\" }}"), "a: {{ x }}");
        assert_eq!(masked("a: {{`{{ .x }}\n  y`\n}}."), "a: {{ .x }}\n  y\n.");
    }

    #[test]
    fn an_action_that_is_never_closed_is_refused() {
        for template in ["a: {{ .b", "{{ \"a }}\n", "{{ `", "{{ '\\"] {
            assert!(mask(template, Dialect::Go).is_err(), "{template}");
        }
    }
}
