//! The marker that a misspelt one stands for.

use std::sync::LazyLock;

use crdvet_gosource::GeneratorRelease;
use crdvet_gosource::markers::registry::{self, Signature, ValueType};
use crdvet_gosource::markers::{MarkerDefinition, parse_marker};

const PREFIX: &str = "kubebuilder";
/// No name comes near this, so nothing longer is compared.
const MAX_NAME_BYTES: usize = 80;

static ALL_NAMES: LazyLock<Vec<&MarkerDefinition>> = LazyLock::new(|| {
    registry::all_names().filter(|known| !known.name.starts_with("k8s:")).collect()
});
static SHORT_NAMES: LazyLock<Vec<&MarkerDefinition>> =
    LazyLock::new(|| ALL_NAMES.iter().copied().filter(|known| !known.name.contains(':')).collect());

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MarkerRepair {
    /// The whole marker, from its `+` on.
    pub text: String,
    /// Nothing else can have been meant, and controller-gen takes it as it is.
    pub is_sure: bool,
    pub fit: RepairFit,
}

/// What becomes of a repaired marker where the dead one stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RepairFit {
    Works,
    /// controller-gen cannot read its arguments, or does not take it on that type.
    Refused,
    /// Only one of it and another marker there can have its way.
    Conflicts,
}

impl MarkerRepair {
    pub(super) fn unsure(text: String) -> Self {
        Self { text, is_sure: false, fit: RepairFit::Works }
    }
}

/// Whether a marker, less its `+`, starts with `kubebuilder` or a slip of it.
pub(super) fn has_our_prefix(marker: &str) -> bool {
    let first =
        marker.trim_start_matches(['+', ' ']).split([':', '=', ' ']).next().unwrap_or_default();
    first == PREFIX || edits_within(&first.to_lowercase(), PREFIX, 2).is_some()
}

/// Most pairs are told apart by their lengths or their letters, which costs far less.
fn edits_within(typed: &str, wanted: &str, limit: usize) -> Option<usize> {
    let letters = |text: &str| text.bytes().fold(0u64, |set, byte| set | 1 << (byte % 64));
    let may_be_near = typed.len().abs_diff(wanted.len()) <= limit
        && (letters(typed) ^ letters(wanted)).count_ones() as usize <= 2 * limit;
    may_be_near.then(|| strsim::osa_distance(typed, wanted)).filter(|&edits| edits <= limit)
}

/// The nearest markers, all equally near, with the shortest name first. `marker` has no `+`.
pub(super) fn repairs(marker: &str) -> Vec<(&'static MarkerDefinition, MarkerRepair)> {
    let is_ours = has_our_prefix(marker);
    // `+ optional` may be an item of a list in a description.
    let may_be_prose = !is_ours && marker.starts_with(['+', ' ']);
    let marker = marker.trim_start_matches(['+', ' ']);
    let head = &marker[..marker.find('=').unwrap_or(marker.len())];
    // Other tools have many markers, and few of ours lack the prefix.
    let names = if is_ours { &*ALL_NAMES } else { &*SHORT_NAMES };
    let cuts = head.match_indices([':', ' ', ',', ';']).map(|(at, _)| at).chain([head.len()]);
    let cuts = cuts.take(if is_ours { usize::MAX } else { 1 });
    let mut matches = Vec::new();
    for cut in cuts.take_while(|&cut| cut < MAX_NAME_BYTES) {
        let name = head[..cut].to_lowercase().replace(' ', "");
        let near =
            names.iter().filter_map(|&known| Some((distance(&name, known, is_ours)?, known)));
        // Only a name that nothing follows can be short for one with other parts before it.
        let near =
            near.filter(|&(distance, _)| distance < BEGINNING_OF_LAST_PART || cut == head.len());
        matches.extend(near.map(|(distance, known)| (distance, std::cmp::Reverse(cut), known)));
    }
    matches.sort_by_key(|&(distance, cut, known)| (distance, cut, known.name.len(), &known.name));
    let Some(&(nearness, cut, first)) = matches.first() else { return Vec::new() };
    let is_alone =
        matches.iter().all(|&(distance, _, rival)| distance > nearness || rival.name == first.name);
    let (name, rest) = marker.split_at(cut.0);
    let nearest = matches.iter().take_while(|found| (found.0, found.1) == (nearness, cut));
    let repair = |&(_, _, known): &(_, _, &'static MarkerDefinition)| {
        let (text, keeps_arguments) = rewritten(known, rest);
        let is_sure =
            is_alone && keeps_arguments && !may_be_prose && is_same_name(name, &known.name);
        let fit = if parses(known, &text) { RepairFit::Works } else { RepairFit::Refused };
        (known, MarkerRepair { text, is_sure, fit })
    };
    nearest.map(repair).collect()
}

/// Whether two names have the same parts, but for slips of the hand. Any other difference may be
/// meant, as in `not:Enum`, `InclusiveMaximum` or `servedversion`.
fn is_same_name(typed: &str, known: &str) -> bool {
    let [typed, known] = [typed, known].map(telling_parts);
    typed.len() == known.len()
        && typed.iter().zip(&known).all(|(typed, known)| is_slip_of(typed, known))
}

/// In lower case, and without a leading `kubebuilder` and `validation`, which only some markers have.
fn telling_parts(name: &str) -> Vec<String> {
    let mut parts = name.split(':').map(|part| part.trim().to_lowercase()).peekable();
    for namespace in [PREFIX, "validation"] {
        parts.next_if(|part| is_slip_of(part, namespace));
    }
    parts.collect()
}

/// The word itself, or the word with one letter left out, doubled, or swapped with the next.
fn is_slip_of(typed: &str, word: &str) -> bool {
    let (typed, word) = (typed.as_bytes(), word.as_bytes());
    let common = typed.iter().zip(word).take_while(|(a, b)| a == b).count();
    match (&typed[common..], &word[common..]) {
        ([], []) => true,
        (typed_rest, [_, word_rest @ ..]) if typed_rest == word_rest => true,
        ([extra, typed_rest @ ..], word_rest) if typed_rest == word_rest => {
            word[..common].last() == Some(extra)
        }
        ([a, b, typed_rest @ ..], [c, d, word_rest @ ..]) => {
            (a, b) == (d, c) && typed_rest == word_rest
        }
        _ => false,
    }
}

/// The distance of a name that is only the beginning of a known one.
const BEGINNING: usize = 4;
/// The same, where the parts before the last differ too: `kubebuilder:Min`.
const BEGINNING_OF_LAST_PART: usize = 5;

/// `name` is in lower case. A marker without our prefix may be another tool's, so it must be nearer.
fn distance(name: &str, known: &MarkerDefinition, is_ours: bool) -> Option<usize> {
    let wanted = known.name.to_lowercase();
    let last = |name: &str| name.rsplit(':').next().unwrap_or_default().to_owned();
    let edits = |limit| edits_within(name, &wanted, limit);
    if !is_ours {
        return edits(usize::from(wanted.len() > "default".len()));
    }
    // A part in the middle is missing, or is one too many.
    let is_for_same_place = known.is_for_items == name.contains(":items:");
    let has_same_end = last(name) == last(&wanted) && is_for_same_place;
    let begins_last_part =
        last(name).len() >= 3 && name.contains(':') && last(&wanted).starts_with(&last(name));
    let is_beginning =
        begins_last_part && wanted.strip_prefix(name).is_some_and(|rest| !rest.contains(':'));
    match edits(2) {
        Some(0) => Some(0),
        _ if has_same_end => Some(if wanted.starts_with(PREFIX) { 1 } else { 2 }),
        Some(edits) => Some(edits + 1),
        None if is_beginning => Some(BEGINNING),
        None => (begins_last_part && is_for_same_place).then_some(BEGINNING_OF_LAST_PART),
    }
}

/// The known marker with the arguments in `rest`, which is all that follows the typed name. Also
/// whether those are certainly its arguments, and are kept as they were written.
fn rewritten(known: &MarkerDefinition, rest: &str) -> (String, bool) {
    let name = &known.name;
    let parses = |text: &str| parses(known, text);
    // Only one separator goes, since a pattern or a default may itself start with `:` or `=`.
    let rest = rest.trim();
    let separator =
        [":=", "=", ":", ",", ";"].into_iter().find(|separator| rest.starts_with(separator));
    let arguments = rest[separator.map_or(0, str::len)..].trim_start();
    let text = match known.signature {
        Signature::Flag => {
            let is_set = matches!(rest, "" | ":" | "=" | ":=")
                || (matches!(separator, Some(":=" | "=" | ":")) && arguments == "true");
            return (format!("+{name}"), is_set);
        }
        Signature::Named(_) if arguments.is_empty() => format!("+{name}"),
        // The first argument has `:` for its `=`, as in `resource:scope:Cluster`.
        Signature::Named(_) if !arguments.contains('=') => {
            format!("+{name}:{}", arguments.replacen(':', "=", 1))
        }
        Signature::Named(_) => format!("+{name}:{arguments}"),
        Signature::Unchecked if arguments.contains('=') => format!("+{name}:{arguments}"),
        _ => format!("+{name}={arguments}"),
    };
    let is_unmistakable = match (known.signature, separator) {
        (Signature::Named(_), _) => true,
        // After a blank or a comma it may be a sentence: `default is 5`.
        (_, None | Some("," | ";")) => false,
        // After a colon the name may go on: `enum:not=root`.
        (_, Some(":")) if arguments.contains([':', '=']) => false,
        _ => !arguments.is_empty(),
    };
    match known.signature {
        Signature::One(ValueType::Values | ValueType::Texts) if !parses(&text) => {
            (text.replace(", ", ";").replace(',', ";"), false)
        }
        _ => (text.clone(), is_unmistakable && parses(&text)),
    }
}

fn parses(known: &MarkerDefinition, text: &str) -> bool {
    parse_marker(text, known.target, GeneratorRelease::NEXT).is_some_and(|(_, value)| value.is_ok())
}
