//! Kubernetes' checks of names. Each gives apimachinery's complaints: none for a valid name.
//!
//! Upstream: apimachinery's `util/validation/validation.go`, `api/validation/path/name.go`.

const LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NAME: &str = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";
const ENDS: &str = "and must start and end with an alphanumeric character";

/// `IsDNS1123Label`.
pub fn dns1123_label(name: &str) -> Vec<String> {
    complaints(name, (63, "characters"), is_label(name), || {
        if name.split('.').all(is_label) {
            return "must not contain dots".to_owned();
        }
        let rule = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters";
        shape(&format!("{rule} or '-', {ENDS}"), &["my-name", "123-abc"], LABEL)
    })
}

/// `IsDNS1123Subdomain`.
pub fn dns1123_subdomain(name: &str) -> Vec<String> {
    subdomain(name, "characters")
}

fn subdomain(name: &str, unit: &str) -> Vec<String> {
    complaints(name, (253, unit), name.split('.').all(is_label), || {
        let rule = format!(
            "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, \
             '-' or '.', {ENDS}"
        );
        shape(&rule, &["example.com"], &format!(r"{LABEL}(\.{LABEL})*"))
    })
}

/// `IsDNS1035Label`.
pub fn dns1035_label(name: &str) -> Vec<String> {
    complaints(
        name,
        (63, "characters"),
        is_label(name) && !name.as_bytes()[0].is_ascii_digit(),
        || {
            let rule = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', \
                    start with an alphabetic character, and end with an alphanumeric character";
            shape(rule, &["my-name", "abc-123"], "[a-z]([-a-z0-9]*[a-z0-9])?")
        },
    )
}

/// `IsQualifiedName`: a label's or annotation's key, or a finalizer.
pub fn qualified_name(text: &str, wording: LabelWording) -> Vec<String> {
    let malformed = || {
        let rule = format!("must consist of alphanumeric characters, '-', '_' or '.', {ENDS}");
        shape(&rule, &["MyName", "my.name", "123-abc"], NAME)
    };
    let (of_prefix, name) = match text.split_once('/') {
        None => (Vec::new(), text),
        Some((_, name)) if name.contains('/') => {
            let subject = if wording == LabelWording::Content {
                "a valid label key"
            } else {
                "a qualified name"
            };
            return vec![format!(
                "{subject} {} with an optional DNS subdomain prefix and '/' \
                 (e.g. 'example.com/MyName')",
                malformed()
            )];
        }
        Some(("", name)) => (vec!["must be non-empty".to_owned()], name),
        Some((prefix, name)) => (subdomain(prefix, wording.unit()), name),
    };
    let empty = name.is_empty().then(|| "must be non-empty".to_owned());
    let of_name =
        empty.into_iter().chain(complaints(name, (63, wording.unit()), is_name(name), malformed));
    let of_prefix = of_prefix.into_iter().map(|text| format!("prefix part {text}"));
    of_prefix.chain(of_name.map(|text| format!("name part {text}"))).collect()
}

/// `IsValidLabelValue`.
pub fn label_value(value: &str, wording: LabelWording) -> Vec<String> {
    complaints(value, (63, wording.unit()), value.is_empty() || is_name(value), || {
        let rule = format!(
            "a valid label must be an empty string or consist of alphanumeric characters, \
             '-', '_' or '.', {ENDS}"
        );
        shape(&rule, &["MyValue", "my_value", "12345"], &format!("({NAME})?"))
    })
}

/// Which of apimachinery's packages words the complaints about a label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LabelWording {
    Validation,
    /// `api/validate/content`, from Kubernetes 1.35.
    Content,
}

impl LabelWording {
    fn unit(self) -> &'static str {
        if self == Self::Content { "bytes" } else { "characters" }
    }
}

/// `ValidatePathSegmentName`: what a name must be to stand in a URL. A prefix may be `.` or `..`.
pub fn path_segment(name: &str, is_prefix: bool) -> Vec<String> {
    if !is_prefix && matches!(name, "." | "..") {
        return vec![format!("may not be '{name}'")];
    }
    let illegal = ['/', '%'].into_iter().filter(|&c| name.contains(c));
    illegal.map(|c| format!("may not contain '{c}'")).collect()
}

/// Checks the start of a generated name, which may end in a dash.
pub fn as_prefix(check: fn(&str) -> Vec<String>, prefix: &str) -> Vec<String> {
    // apimachinery replaces the dash and also the byte before it.
    match prefix.strip_suffix('-').filter(|start| !start.is_empty()) {
        Some(start) => check(&format!("{}a", &start[..start.floor_char_boundary(start.len() - 1)])),
        None => check(prefix),
    }
}

fn is_label(text: &str) -> bool {
    has_form(text, |b| b.is_ascii_lowercase() || b.is_ascii_digit(), b"-")
}

fn is_name(text: &str) -> bool {
    has_form(text, u8::is_ascii_alphanumeric, b"-_.")
}

fn has_form(text: &str, anywhere: impl Fn(&u8) -> bool, inside: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(&anywhere)
        && bytes.last().is_some_and(&anywhere)
        && bytes.iter().all(|b| anywhere(b) || inside.contains(b))
}

fn complaints(
    text: &str,
    (limit, unit): (usize, &str),
    well_formed: bool,
    malformed: impl FnOnce() -> String,
) -> Vec<String> {
    let too_long = (text.len() > limit).then(|| format!("must be no more than {limit} {unit}"));
    too_long.into_iter().chain((!well_formed).then(malformed)).collect()
}

fn shape(rule: &str, examples: &[&str], regex: &str) -> String {
    let examples: Vec<_> = examples.iter().map(|example| format!("'{example}', ")).collect();
    format!("{rule} (e.g. {}regex used for validation is '{regex}')", examples.join(" or "))
}
