use crdvet_apiserver::{Request, Resource, ValidationDirective};
use crdvet_schema::{Crd, Release};
use crdvet_testkit::{Tally, json_lines, needs_shared, shared_data};
use serde_json::Value;

use crate::{same_items, text, with_crd};

pub fn resource_for(crd: &Crd<'_>, object: &Value, release: Release) -> Resource {
    let name = text(&object["apiVersion"]).rsplit('/').next().unwrap_or_default();
    Resource::from_crd(crd.version(name).expect("the object's version"), release)
}

/// The parts of a message, since the order of its causes is not stable.
pub fn parts(message: &str) -> Vec<String> {
    let listed = message.replacen(" is invalid: [", " is invalid: ", 1);
    let causes =
        if listed == message { message } else { listed.strip_suffix(']').unwrap_or(&listed) };
    causes.split(" is invalid: ").flat_map(|part| part.split(", ")).map(str::to_owned).collect()
}

#[needs_shared]
#[test]
fn conformance_examples() {
    let real = shared_data("real");
    let mut tally = Tally::new("real/examples.jsonl");
    for row in json_lines(&real.join("examples.jsonl")) {
        let bytes = std::fs::read(real.join(text(&row["crd"]))).expect("a catalog file");
        let resource = with_crd(bytes, |crd| resource_for(crd, &row["object"], Release::V1_34));
        let outcome = match resource
            .judge(row["object"].clone(), Request::Create, ValidationDirective::Strict)
            .outcome
        {
            Ok(mut stored) => {
                stored.as_object_mut().expect("an object").remove("metadata");
                same_items(vec![stored.to_string()], vec![row["stored"].to_string()])
            }
            Err(refusal) => same_items(parts(&refusal.message), parts(text(&row["message"]))),
        };
        tally.record(&row["crd"], outcome);
    }
    tally.assert_all();
}
