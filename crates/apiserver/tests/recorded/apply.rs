use std::path::Path;

use crdvet_apiserver::{Apply, Refusal, ValidationDirective};
use crdvet_schema::Release;
use crdvet_testkit::{Tally, corpus_path, json_lines, needs_shared, shared_data};

use crate::objects::{parts, resource_for};
use crate::{same_items, text, with_crd};

/// The table cuts a message here.
const RECORDED_CHARACTERS: usize = 400;

fn same_refusal(refusal: &Refusal, server_message: &str) -> Result<(), String> {
    let is_typed = server_message.starts_with("failed to create");
    // The server names only some of a map's undeclared fields, in any order.
    let mut recorded = if is_typed {
        server_message
            .split(": errors:\n")
            .flat_map(|part| part.lines())
            .map(|line| line.trim().to_owned())
            .collect()
    } else {
        parts(server_message)
    };
    if server_message.chars().count() >= RECORDED_CHARACTERS {
        recorded.pop();
    } else if !is_typed {
        return same_items(parts(&refusal.message), recorded);
    }
    let is_in_refusal = |part: &String| {
        let part = part.trim_start_matches('[');
        refusal.message.contains(part)
            || refusal.violations.iter().any(|violation| violation.cause.message == part)
    };
    if recorded.iter().all(is_in_refusal) {
        Ok(())
    } else {
        Err(format!("\n   crdvet: {}\n   server: {server_message}", refusal.message))
    }
}

#[test]
fn conformance_apply() {
    replay("conformance/apply.jsonl", &corpus_path(""), "conformance/");
}

#[needs_shared]
#[test]
fn conformance_apply_to_public_crds() {
    replay("applies to public CRDs", &shared_data(""), "real/");
}

/// Replays the rows of the table below `top` whose CRD is in `crd_folder`.
fn replay(title: &str, top: &Path, crd_folder: &str) {
    let mut tally = Tally::new(title);
    let rows = json_lines(&top.join("conformance/apply.jsonl"));
    for row in rows.iter().filter(|row| text(&row["crd"]).starts_with(crd_folder)) {
        let bytes = std::fs::read(top.join(text(&row["crd"]))).expect("a CRD");
        let resource = with_crd(bytes, |crd| resource_for(crd, &row["apply"], Release::V1_34));
        let how = Apply::Server { manager: "gitops" };
        let verdict =
            resource.apply(row["apply"].clone(), row.get("live"), how, ValidationDirective::Strict);
        let outcome = match verdict.outcome {
            Ok(mut stored) => {
                stored.as_object_mut().expect("an object").remove("metadata");
                let recorded = row.get("stored").unwrap_or(&row["error"]);
                same_items(vec![stored.to_string()], vec![recorded.to_string()])
            }
            Err(refusal) if row["accepted"] == true => Err(refusal.message),
            Err(refusal) => same_refusal(&refusal, text(&row["error"])),
        };
        tally.record(&row["id"], outcome);
    }
    tally.assert_all();
}
