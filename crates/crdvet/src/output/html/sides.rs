//! The old and the new side of a comparison: their names, and their lines at each change.

use crdvet_rules::{Command, ComparedSide, Excerpt};
use serde_json::{Value, json};

use crate::output::printable;
use crate::{Finding, Report};

/// For `diff`, its two inputs without the folders that they share.
pub(super) fn names(report: &Report) -> Option<[String; 2]> {
    let ([old, new], Command::Diff) = (&report.inputs[..], report.command) else { return None };
    let [old, new] = [old, new].map(|name| name.trim_end_matches('/'));
    let shared = old
        .match_indices('/')
        .map(|(slash, _)| slash + 1)
        .take_while(|&end| new.starts_with(&old[..end]));
    let start = shared.last().unwrap_or(0);
    Some([old, new].map(|name| printable(&name[start..]).into_owned()))
}

/// For a change, the old side and the new as JSON. A side that has no place is null.
pub(super) fn of(finding: &Finding) -> String {
    let Some(change) = &finding.facts.change else { return String::new() };
    let here = Some(side(finding.file(), &finding.facts.place));
    let other =
        finding.facts.related.first().map(|related| side(finding.file_of(related), &related.place));
    match change.side {
        ComparedSide::Old => json!([here, other]),
        ComparedSide::New => json!([other, here]),
    }
    .to_string()
}

fn side(file: &str, place: &Excerpt) -> Value {
    let whole = match &place.whole {
        Some(whole) => whole.lines.clone(),
        None => vec![(place.line, place.text.clone())],
    };
    let start = whole.first().map_or(place.line, |(line, _)| *line);
    let above = (place.line - place.before.len() as u32..start).zip(place.before.iter().cloned());
    let shown = |(line, text): (u32, String)| json!([line, printable(&text)]);
    json!({
        "place": printable(&format!("{file}:{}", place.line)),
        "onlySurrounds": place.whole.as_ref().is_some_and(|whole| whole.only_surrounds),
        "above": Vec::from_iter(above.map(shown)),
        "lines": Vec::from_iter(whole.into_iter().map(shown)),
    })
}
