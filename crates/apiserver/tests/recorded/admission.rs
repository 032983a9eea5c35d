use crdvet_apiserver::admit;
use crdvet_schema::{Crd, Release};
use crdvet_testkit::{Tally, corpus_path, json_lines, needs_shared, shared_data};
use serde_json::Value;

use crate::{items, same_items, text, with_crd};

/// The table cuts messages at 400 characters, and the name of `self`'s type has random digits.
fn stable(field: &str, reason: &str, message: &str) -> String {
    let message = message.split("selfType").next().unwrap_or_default();
    format!("{field} {reason} {}", message.chars().take(380).collect::<String>())
}

pub fn compare(crd: &Crd<'_>, release: Release, recorded: &Value) -> Result<(), String> {
    let admission = admit(crd, release);
    let modelled = admission.objections.iter().map(|objection| &objection.cause);
    let modelled =
        modelled.map(|cause| stable(&cause.field, cause.reason.as_str(), &cause.message));
    let expected = items(&recorded["causes"]).map(|cause| {
        stable(text(&cause["field"]), text(&cause["reason"]), text(&cause["message"]))
    });
    same_items(modelled.collect(), expected.collect())?;
    let Some(warnings) = recorded.get("warnings") else { return Ok(()) };
    let modelled = admission.warnings.into_iter().map(|warning| warning.message);
    same_items(
        modelled.collect(),
        items(warnings).map(|warning| text(warning).to_owned()).collect(),
    )
}

#[test]
fn conformance_crd_admission() {
    let table = corpus_path("conformance/crd-admission.jsonl");
    let mut tally = Tally::new("conformance/crd-admission.jsonl");
    for row in json_lines(&table) {
        let outcome =
            with_crd(row["crd"].to_string().into(), |crd| compare(crd, Release::V1_34, &row));
        tally.record(&row["id"], outcome);
    }
    tally.assert_all();
}

#[needs_shared]
#[test]
fn conformance_catalog_verdicts() {
    let real = shared_data("real");
    let mut tally = Tally::new("real/catalog-verdicts.jsonl");
    for row in json_lines(&real.join("catalog-verdicts.jsonl")) {
        let bytes = std::fs::read(real.join(text(&row["file"]))).expect("a catalog file");
        let causes = serde_json::json!({ "causes": row["causes"] });
        // A file that the server refuses as YAML has no recorded verdict as a CRD.
        if row["server"] != "duplicate-keys" {
            tally
                .record(&row["file"], with_crd(bytes, |crd| compare(crd, Release::V1_34, &causes)));
        }
    }
    tally.assert_all();
}
