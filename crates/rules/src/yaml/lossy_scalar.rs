//! `yaml/lossy-scalar`.

use crdvet_document::{Kind, Node};
use crdvet_schema::{DocumentKind, Manifest, Xrd};

use super::scalar::{is_helm_value, key_above, locate, step_name};
use crate::hooks::Check;
use crate::{Findings, Level, Role, Rule};

pub(super) static RULE: Rule = Rule {
    id: "yaml/lossy-scalar",
    level: Level::Warning,
    page: include_str!("lossy_scalar.md"),
    check: Check::AmbiguousScalar(check),
};

fn check(findings: &mut Findings<'_>, scalar: Node<'_>) {
    if scalar.is_key() { check_key(findings, scalar) } else { check_value(findings, scalar) }
}

fn check_key(findings: &mut Findings<'_>, key: Node<'_>) {
    let (typed, sent) = (key.spelling(), key.name().unwrap_or_default());
    if typed == sent {
        return;
    }
    locate(findings, key, format!("the key `{typed}` arrives as `{sent}`"))
        .level(Level::Error)
        .because(format!("kubectl reads YAML 1.1, so nothing called `{typed}` reaches the server"))
        .help(format!("quote it: `\"{typed}\"`"))
        .fix_by_quoting(key);
}

fn check_value(findings: &mut Findings<'_>, node: Node<'_>) {
    let Some(sent) = changed_value(node) else { return };
    let typed = node.spelling();
    let expected = expected_type(node);
    let (level, wants_string) = match expected {
        ExpectedType::AsParsed => return,
        // Nobody typed it: it is how a template prints a large number of the values, which arrives unchanged.
        ExpectedType::Unknown if findings.role() == Role::ChartTemplate && typed.contains("e+") => {
            return;
        }
        ExpectedType::Unknown => (Level::Warning, false),
        ExpectedType::String | ExpectedType::LikelyString => (Level::Warning, true),
        ExpectedType::PropertyName => (Level::Error, true),
    };
    let kind = if node.kind() == Kind::Bool { "boolean" } else { "number" };
    let because = match wants_string {
        true => "a string is wanted here, and kubectl reads YAML 1.1",
        false => {
            "kubectl and Helm read YAML 1.1, so whatever uses this value never sees what was typed"
        }
    };
    let finding = locate(findings, node, format!("`{typed}` arrives as the {kind} `{sent}`"))
        .level(level)
        .because(because);
    let quote = format!("quote it: `\"{typed}\"`");
    match expected {
        ExpectedType::String | ExpectedType::PropertyName => {
            finding.help(quote).fix_by_quoting(node)
        }
        ExpectedType::LikelyString => finding.help(quote),
        ExpectedType::AsParsed | ExpectedType::Unknown => {
            finding.help(format!("write `\"{typed}\"` for the text, or `{sent}` for the {kind}"))
        }
    };
}

pub(crate) fn is_reported_as_lossy(node: Node<'_>) -> bool {
    changed_value(node).is_some() && !matches!(expected_type(node), ExpectedType::AsParsed)
}

/// What a boolean or a number arrives as, where that reads differently from what was typed.
pub(crate) fn changed_value(node: Node<'_>) -> Option<String> {
    let typed = node.spelling();
    if !matches!(node.kind(), Kind::Bool | Kind::Int | Kind::Float) || is_canonical_integer(typed) {
        return None;
    }
    Some(crdvet_golang::fmt::json(&node.to_value())).filter(|sent| sent != typed)
}

fn is_canonical_integer(text: &str) -> bool {
    text.len() < 19
        && (text == "0" || !text.starts_with('0'))
        && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// What a value's position says about its type.
enum ExpectedType {
    AsParsed,
    String,
    /// Only the names of the keys above suggest a string, which is too little for `--fix`.
    LikelyString,
    PropertyName,
    Unknown,
}

fn expected_type(node: Node<'_>) -> ExpectedType {
    let document = node.document();
    let path = node.path();
    let names: Vec<_> = path.steps().iter().map(step_name).collect();
    let kind = DocumentKind::of(document);
    // A custom resource or a chart's values may give a well-known name to a field of any type.
    let is_built_in =
        kind == DocumentKind::Manifest && !Manifest::new(document).group().contains('.');
    let by_name = if is_built_in { ExpectedType::String } else { ExpectedType::LikelyString };
    match (kind, &names[..]) {
        (
            DocumentKind::Manifest | DocumentKind::Crd,
            ["metadata", "name" | "namespace"] | ["metadata", "labels" | "annotations", _],
        ) => ExpectedType::String,
        (
            _,
            [.., "metadata", "name" | "namespace"] | [.., "metadata", "labels" | "annotations", _],
        ) => by_name,
        (DocumentKind::Chart, ["version" | "appVersion"]) => ExpectedType::String,
        (DocumentKind::OpenApi, ["swagger" | "openapi"]) => ExpectedType::AsParsed,
        (DocumentKind::Crd | DocumentKind::OpenApi | DocumentKind::JsonSchema, _) => {
            expected_type_in_schema(node)
        }
        _ if Xrd::of(document).is_some() => expected_type_in_schema(node),
        (DocumentKind::Manifest, ["data" | "stringData", _])
            if matches!(Manifest::new(document).kind(), "ConfigMap" | "Secret") =>
        {
            by_name
        }
        (DocumentKind::Manifest, [.., "containers" | "initContainers", "", "env", "", "value"])
        | (
            DocumentKind::Manifest,
            [.., "containers" | "initContainers", "", "args" | "command", ""],
        )
        | (DocumentKind::Manifest, [.., "matchLabels" | "nodeSelector", _]) => by_name,
        _ => expected_type_by_spelling(node),
    }
}

fn expected_type_by_spelling(node: Node<'_>) -> ExpectedType {
    if is_plainly_meant(node) { ExpectedType::AsParsed } else { ExpectedType::Unknown }
}

fn expected_type_in_schema(node: Node<'_>) -> ExpectedType {
    let Some(key) = key_above(node) else { return ExpectedType::Unknown };
    let declared = key.parent().and_then(|schema| schema.get("type")?.as_str());
    let expected = match (key.name().unwrap_or_default(), declared) {
        ("required" | "x-kubernetes-list-map-keys", _) if node.key().is_none() => {
            ExpectedType::PropertyName
        }
        ("enum" | "default" | "example", Some("string")) => ExpectedType::String,
        ("enum" | "default" | "example", Some("boolean" | "number")) => ExpectedType::AsParsed,
        (
            "description" | "title" | "pattern" | "message" | "name" | "shortNames" | "categories",
            _,
        ) => ExpectedType::String,
        (
            "minimum" | "maximum" | "multipleOf" | "served" | "storage" | "referenceable"
            | "nullable",
            _,
        ) => ExpectedType::AsParsed,
        (keyword, _) if keyword.starts_with("x-kubernetes-") => ExpectedType::AsParsed,
        _ => expected_type_by_spelling(node),
    };
    match expected {
        ExpectedType::String | ExpectedType::PropertyName if is_in_sample_data(key) => {
            ExpectedType::LikelyString
        }
        expected => expected,
    }
}

/// Whether a key is inside a schema's default or example, where `title` or `name` is no keyword.
fn is_in_sample_data(key: Node<'_>) -> bool {
    let name_of = |value: Node<'_>| value.key().and_then(Node::name).map(str::to_owned);
    std::iter::successors(key.parent(), |node| node.parent()).any(|value| {
        let is_property = value.parent().and_then(name_of).is_some_and(|name| name == "properties");
        let name = name_of(value).unwrap_or_default();
        !is_property && matches!(&*name, "default" | "example" | "examples" | "enum" | "const")
    })
}

/// Words in a key under which a value is a label and not an amount.
const LABEL_WORDS: &[&str] = &[
    "tag", "version", "release", "revision", "ref", "branch", "channel", "name", "id", "sha",
    "commit", "hash",
];
/// Words in a key under which a decimal is an amount, however many zeros end it.
const AMOUNT_WORDS: &[&str] = &[
    "cpu",
    "cpus",
    "memory",
    "ratio",
    "factor",
    "rate",
    "weight",
    "threshold",
    "percent",
    "percentage",
    "fraction",
    "multiplier",
    "probability",
    "qps",
    "seconds",
    "timeout",
    "interval",
    "limit",
    "limits",
    "temperature",
    "price",
    "min",
    "max",
    "scale",
    "target",
    "score",
    "objective",
];
/// Words in a key under which `yes` or `off` is a switch.
const SWITCH_WORDS: &[&str] =
    &["enabled", "enable", "disabled", "disable", "create", "required", "optional"];

/// Words in a key under which a leading zero is meant as octal.
const MODE_WORDS: &[&str] = &["mode", "umask", "perm", "permissions"];

/// A chart may print a value into a script, where `493` is no mode. The modes of a volume are safe anywhere.
fn reaches_a_mode(node: Node<'_>) -> bool {
    let is_of_volume = node.key().and_then(|key| key.name()) == Some("defaultMode")
        || node.parent().is_some_and(|item| item.get("path").is_some());
    let role = if DocumentKind::of(node.document()) == DocumentKind::Other {
        Role::ChartValues
    } else {
        Role::Plain
    };
    is_of_volume || !is_helm_value(node, role)
}

/// Whether the spelling, or the key above it, shows that the author meant the boolean or the number.
fn is_plainly_meant(node: Node<'_>) -> bool {
    let words = words_of(key_above(node).and_then(|key| key.name()).unwrap_or_default());
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let is_label =
        words.last().is_some_and(|last| LABEL_WORDS.contains(&last.trim_end_matches('s')));
    let typed = node.spelling().to_ascii_lowercase();
    let digits = typed.trim_start_matches(['-', '+']);
    if node.kind() == Kind::Bool {
        return matches!(&*typed, "true" | "false") || has(SWITCH_WORDS);
    }
    if is_label {
        return false;
    }
    match digits.as_bytes() {
        [b'0', b'x' | b'o' | b'b', ..] => true,
        [b'0', b'0'..=b'9', ..] => has(MODE_WORDS) && reaches_a_mode(node),
        // `1.0`, `.5` and `0.50` are how people write amounts; `1.20` and `1e3` may be a version or a hash.
        _ if digits.ends_with(".0") || (digits.starts_with('.') && !digits.ends_with('0')) => true,
        _ if digits.starts_with("0.") && !has(LABEL_WORDS) => true,
        _ if digits.contains('_') && node.kind() == Kind::Int => true,
        _ => has(AMOUNT_WORDS) && node.as_f64().is_some_and(|number| number.abs() < 1e15),
    }
}

/// Splits `imageTag`, `image_tag` and `image-tag` alike.
fn words_of(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, c) in std::iter::once(' ').chain(key.chars()).zip(key.chars()) {
        if c.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
