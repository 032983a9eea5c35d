//! What the text that is not read into parts may add to an installation: patches, values and helper templates.
//!
//! Much of it is not YAML until it is rendered, so it is read line by line. Comments and the schemas of
//! CRDs install nothing, and are left out.

use super::{Installation, ManifestForm};

impl Installation<'_> {
    /// Whether it may yield an object of this kind. A reference to one, such as a `backendRef`, yields none.
    pub(crate) fn unread_may_define(&self, kind: &str) -> bool {
        may_define(&self.unread, kind)
    }

    /// Whether a patch or a transformer may change objects whose kind ends in this.
    pub(crate) fn unread_may_patch(&self, kind: &str) -> bool {
        let targets = |line: &str| value_of(line, "kind").is_some_and(|value| value.contains(kind));
        self.form == ManifestForm::Unbuilt
            && effective_texts(&self.unread, kind).any(|text| text.lines().any(targets))
    }

    /// Whether it has this as a value, such as an item of `resources`, and not only as a key or in a longer word.
    pub(crate) fn unread_has_value(&self, value: &str) -> bool {
        has_value(&self.unread, value)
    }

    /// For a flag or a field, which values may spell as a key or as a part of one.
    pub(crate) fn unread_contains(&self, part: &str) -> bool {
        effective_texts(&self.unread, part).any(|text| text.contains(part))
    }
}

fn may_define(texts: &[&[u8]], kind: &str) -> bool {
    let defines = |text: String| {
        let lines: Vec<_> = text.lines().collect();
        (0..lines.len()).any(|index| {
            value_of(lines[index], "kind").is_some_and(|value| first_word(value) == kind)
                && !is_reference(&lines, index)
        })
    };
    let computes_kind = |line: &str| {
        value_of(line, "kind")
            .is_some_and(|value| value.split(',').next().unwrap_or(value).contains("{{"))
    };
    effective_texts(texts, kind).any(defines)
        || (has_value(texts, kind)
            && effective_texts(texts, "kind").any(|text| text.lines().any(computes_kind)))
}

fn has_value(texts: &[&[u8]], value: &str) -> bool {
    effective_texts(texts, value).any(|text| {
        text.match_indices(value).any(|(start, _)| {
            let (before, after) = (&text[..start], &text[start + value.len()..]);
            // A dot makes it a field of a template, as in `.Release.Service`.
            let continues_word = value.starts_with(is_name_character)
                && before.ends_with(|c| is_name_character(c) || c == '.');
            let is_key = after.trim_start_matches(QUOTES).starts_with(':');
            !continues_word && !after.starts_with(is_name_character) && !is_key
        })
    })
}

/// How often a resource is an item of a list, in block style or after `resources:`.
pub(super) fn count_resource(texts: &[&[u8]], resource: &str) -> usize {
    let in_line = |line: &str| {
        let items = value_of(line, "resources").or_else(|| line.trim_start().strip_prefix("- "));
        let items = items.unwrap_or(line).split([',', '[', ']']);
        items.filter(|item| item.trim().trim_matches(QUOTES) == resource).count()
    };
    effective_texts(texts, resource).map(|text| text.lines().map(in_line).sum::<usize>()).sum()
}

/// An object has its name under `metadata`. A reference has it beside the `kind`.
fn is_reference(lines: &[&str], kind_index: usize) -> bool {
    let column = key_column(lines[kind_index]);
    let is_content = |line: &&&str| !line.trim().is_empty() && !line.trim_start().starts_with("{{");
    let is_inside = |line: &&&str| indentation(line) >= column && !line.starts_with("---");
    // The map's first line may start with the dash of a list item.
    let first = (0..=kind_index)
        .rev()
        .find(|&index| is_content(&&lines[index]) && !is_inside(&&lines[index]));
    let start = first.map_or(0, |index| index + usize::from(key_column(lines[index]) != column));
    let below = lines[kind_index + 1..].iter().filter(is_content).take_while(is_inside);
    let siblings = lines[start..=kind_index].iter().chain(below);
    let siblings: Vec<_> = siblings.filter(|line| key_column(line) == column).collect();
    let has = |key| siblings.iter().any(|line| value_of(line, key).is_some());
    has("name") && !has("metadata")
}

const QUOTES: [char; 2] = ['"', '\''];

/// The rest of the line after `key:`, in block style, flow style or JSON.
fn value_of<'t>(line: &'t str, key: &str) -> Option<&'t str> {
    line.match_indices(key).find_map(|(start, _)| {
        let before = line[..start].trim_end_matches(QUOTES).trim_end();
        let starts_entry = before.is_empty() || before.ends_with(['-', '{', ',', '}']);
        let after = line[start + key.len()..].trim_start_matches(QUOTES).trim_start();
        after.strip_prefix(':').filter(|_| starts_entry).map(str::trim)
    })
}

fn first_word(value: &str) -> &str {
    value.trim_start_matches(QUOTES).split(|c| !is_name_character(c)).next().unwrap_or_default()
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The indentation, with the dash of a list item.
fn key_column(line: &str) -> usize {
    line.len() - line.trim_start().trim_start_matches("- ").trim_start().len()
}

/// The texts that hold `needle` anywhere, without their comments and schemas.
fn effective_texts(texts: &[&[u8]], needle: &str) -> impl Iterator<Item = String> {
    let texts = texts.iter().filter(|text| memchr::memmem::find(text, needle.as_bytes()).is_some());
    texts.map(|bytes| {
        let text = without_template_comments(&String::from_utf8_lossy(bytes));
        let (mut kept, mut schema_column) = (String::new(), None);
        for line in text.trim_start_matches('\u{feff}').lines().map(without_yaml_comment) {
            let is_blank = line.trim().is_empty() || line.trim_start().starts_with("{{");
            if schema_column.is_some_and(|column| is_blank || indentation(line) > column) {
                continue;
            }
            schema_column =
                (value_of(line, "openAPIV3Schema") == Some("")).then(|| key_column(line));
            kept.extend([line, "\n"]);
        }
        kept
    })
}

/// Drops each `{{/* … */}}`, but for its braces.
fn without_template_comments(text: &str) -> String {
    let mut pieces = text.split("/*");
    let (mut kept, mut is_in_comment) = (pieces.next().unwrap_or_default().to_owned(), false);
    for piece in pieces {
        is_in_comment |= kept.ends_with("{{") || kept.ends_with("{{- ");
        if !is_in_comment {
            kept.extend(["/*", piece]);
        } else if let Some((_, rest)) = piece.split_once("*/") {
            kept.push_str(rest);
            is_in_comment = false;
        }
    }
    kept
}

fn without_yaml_comment(line: &str) -> &str {
    let (mut is_quoted, mut previous) = (false, ' ');
    for (offset, c) in line.char_indices() {
        match c {
            '"' if previous != '\\' => is_quoted = !is_quoted,
            '#' if !is_quoted && previous.is_whitespace() => return &line[..offset],
            _ => {}
        }
        previous = c;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defines_a_service(text: &str) -> bool {
        let answer = may_define(&[text.as_bytes()], "Service");
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(may_define(&[windows.as_bytes()], "Service"), answer, "{text}");
        answer
    }

    #[test]
    fn a_definition_is_seen_however_it_is_written() {
        for text in [
            "kind: Service",
            "kind: \"Service\"\n",
            "kind:  Service # ours",
            "{\"note\":\"a #b\",\"kind\":\"Service\",\"metadata\":{\"name\":\"a\"}}",
            "{{- define \"a\" }}\nkind: Service\n{{ include \"meta\" . }}\nspec:\n  name: a\n{{ end }}",
            "name: a\n---\nkind: Service\n---\nname: b",
            "extra:\n- name: a\n- kind: Service\n  metadata:\n    name: b\n- name: c",
            "extra:\n- |\n  kind: Service\n  metadata: {name: b}",
            "type: Service\n---\nkind: {{ .Values.type }}",
            "kind: {{ if .a }}Service{{ else }}Route{{ end }}",
            "files: a/*\n{{/* b */}}\nkind: Service",
            "  openAPIV3Schema:\n    type: object\n---\nkind: Service",
        ] {
            assert!(defines_a_service(text), "{text}");
        }
    }

    #[test]
    fn a_mention_defines_nothing() {
        for text in [
            "kind: ServiceAccount",
            "kind: APIService",
            "type: Service",
            "# kind: Service",
            "port: 443 # of the kind Service",
            "{{- /* paths: a/*\nkind: Service\n*/ -}}",
            "note: an object of this kind: Service",
            "backendRefs:\n- kind: Service\n  name: a",
            "backendRefs:\n- name: a\n  {{- if .b }}\n  kind: Service\n  {{- end }}",
            "target: {kind: Service, name: a}",
            "kind: {{ .Values.kind }}\nby: {{ .Release.Service }}",
            "  openAPIV3Schema:\n    description: |\n\n      kind: Service",
        ] {
            assert!(!defines_a_service(text), "{text}");
        }
    }

    #[test]
    fn a_value_is_no_key_comment_or_part_of_a_word() {
        let has = |text: &str| has_value(&[text.as_bytes()], "namespaces");
        for text in ["resources: [namespaces]", "- \"namespaces\"", "- namespaces # all"] {
            assert!(has(text), "{text}");
        }
        for text in ["namespaces: []", "# namespaces", "- --all-namespaces", "{{ .namespaces }}"] {
            assert!(!has(text), "{text}");
        }
        assert!(has_value(&[b"- {{ .plural }}/status"], "}}/status"));
    }
}
