//! `corpora/go-types`: model-written types, with what the real generators made of them.

use std::collections::BTreeSet;

use crdvet_document::{Tree, to_yaml};
use crdvet_generate::{CrdParsers, Edits, Gap, GeneratorSettings, KindPair, compare_kinds};
use crdvet_gosource::{Dependencies, GeneratorRelease, MarkerTarget, Program, parse_marker};
use crdvet_testkit::{Tally, files_below, json_lines, repository};
use serde_json::{Value, json};

use crate::{Sources, kinds_below};

fn corpus(respell: fn(String) -> String) -> Sources {
    let root = repository().join("corpora/go-types");
    let read = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        (name, respell(std::fs::read_to_string(&path).unwrap()))
    };
    files_below(&root).into_iter().map(read).collect()
}

fn check_corpus(table: &str, sources: &Sources) {
    let mut tally = Tally::new(table);
    for case in sources.keys().filter_map(|path| path.strip_suffix("recorded.jsonl")) {
        for answer in
            json_lines(&repository().join(format!("corpora/go-types/{case}recorded.jsonl")))
        {
            for name in answer["releases"].as_array().unwrap() {
                let release = GeneratorRelease::parse(name.as_str().unwrap()).unwrap();
                tally.record(format!("{case} {release}"), check(sources, case, release, &answer));
            }
        }
    }
    tally.assert_all();
}

fn check(
    sources: &Sources,
    case: &str,
    release: GeneratorRelease,
    answer: &Value,
) -> Result<(), String> {
    let program = Program::new(sources, Dependencies::Unread);
    let recorded = answer["crds"].as_array().map_or(&[][..], Vec::as_slice);
    let trees: Vec<_> = recorded.iter().map(|crd| Tree::read(to_yaml(crd).into_bytes())).collect();
    let pairs = kinds_below(&program, sources, case).into_iter().map(|kind| {
        let index = recorded.iter().position(|crd| crd["spec"]["names"]["kind"] == *kind.name);
        KindPair {
            committed: index.and_then(|index| trees[index].documents().next()),
            kind,
            edits: Edits::default(),
            settings: GeneratorSettings { release: Some(release), ..GeneratorSettings::default() },
        }
    });
    let pairs: Vec<_> = pairs.collect();
    let mut parsers = CrdParsers::new(&program);
    let drifts = compare_kinds(&mut parsers, &pairs);
    let failures = parsers.of(release).failures(&program.loaded());
    // controller-gen names the line of the field, which is the one after these cases' markers.
    let lines = failures
        .iter()
        .map(|failure| failure.site.line() + usize::from(failure.site.text().starts_with('+')));
    if json!(lines.collect::<BTreeSet<_>>()) != *answer.get("fails_at").unwrap_or(&json!([])) {
        return Err(format!("fails so: {failures:?}"));
    }
    if recorded.is_empty() {
        return Ok(());
    }
    assert_eq!(drifts.len(), recorded.len(), "{case}");
    drifts.iter().try_for_each(|drift| match &drift.expected {
        Some(expected) => Err(format!("makes {expected}")),
        None if drift.unseen.edits.is_empty()
            && drift.unseen.gaps.keys().all(|gap| matches!(gap, Gap::Recursive(_))) =>
        {
            Ok(())
        }
        None => Err(format!("agrees only by borrowing {:?}", drift.unseen)),
    })
}

#[test]
fn conformance_crds_equal_those_of_each_generator_release() {
    check_corpus("controller-gen, by release", &corpus(|text| text));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    check_corpus(
        "controller-gen, with CRLF",
        &corpus(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))),
    );
}

#[test]
fn conformance_markers_parse_as_in_controller_gen() {
    let mut tally = Tally::new("controller-gen markers");
    for row in json_lines(&repository().join("corpora/go-types/markers.jsonl")) {
        let marker = row["marker"].as_str().unwrap();
        let parsed = [MarkerTarget::Field, MarkerTarget::Type]
            .into_iter()
            .find_map(|target| parse_marker(marker, target, GeneratorRelease::NEWEST));
        let agrees = match &parsed {
            None => row["unknown"] == true,
            Some((_, Err(_))) => row["refused"] == true,
            Some((_, Ok(value))) => row
                .get("value")
                .is_some_and(|recorded| without_zeros(value) == without_zeros(recorded)),
        };
        tally.record(
            &row,
            agrees.then_some(()).ok_or_else(|| format!("{:?}", parsed.map(|(_, value)| value))),
        );
    }
    tally.assert_all();
}

/// Go has a zero value for each argument that is not given, and nil for an empty list.
fn without_zeros(value: &Value) -> Value {
    match value {
        Value::Object(entries) => {
            let given = entries.iter().map(|(name, value)| (name.clone(), without_zeros(value)));
            given.filter(|(_, value)| !value.is_null() && value != "").collect()
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        other => other.clone(),
    }
}
