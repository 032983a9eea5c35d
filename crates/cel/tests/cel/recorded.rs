//! Model-written rules, with what kube-apiserver 1.30.3, 1.31.4, 1.32.3, 1.33.4 and 1.34.3 made of them.
//!
//! In a row, `since` gives from which release on the rule has which estimated cost or which refusal.
//! `result` and `cost` are those of 1.34.3 on the widget. The server reports neither cost outright:
//! both were read off by padding the rule until it just passed the limit.
//!
//! To refresh a row, or to add a release, ask a kube-apiserver of that release:
//!
//! 1. Put the rule on the schema in `recorded/widget.json`, and create the CRD as a dry run. A refusal
//!    goes into `since` as the compiler's text, where it differs from that of the release before.
//! 2. For the estimate, join the rule by `&&` to one of a known cost, and find the largest such cost
//!    that the server takes. The estimate is what is left of 10,000,000.
//! 3. For `result`, create the object in that file. For `cost`, pad the rule in the same way against the
//!    limit of 1,000,000 for one call.

use crdvet_cel::{Environment, RuleAge};
use crdvet_testkit::Tally;
use serde_json::{Value as Json, json};

use crate::widget::{self, Widget};

/// An estimate from here on was too large to be read off exactly.
const HUGE: u64 = 500_000;

fn rows() -> impl Iterator<Item = Json> {
    include_str!("recorded/rules.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn compiled(minor: u32, rule: &str) -> Json {
    let checked = match widget::compile(Environment::kubernetes(minor, RuleAge::New), rule) {
        Ok(checked) => checked,
        Err(issues) => return json!(issues.to_string()),
    };
    match (checked.program(), checked.max_cost(&Widget)) {
        (Err(error), _) => json!(error.to_string()),
        (_, HUGE..) => json!("huge"),
        (_, estimate) => json!(estimate),
    }
}

/// Of syntax errors, only the first is promised: the others depend on how ANTLR recovers.
fn promised(outcome: &Json) -> Json {
    match outcome.as_str() {
        Some(text) if text.contains("Syntax error") => json!(text.split("\nERROR").next()),
        _ => outcome.clone(),
    }
}

fn same(found: Json, wanted: Json) -> Result<(), String> {
    if found == wanted { Ok(()) } else { Err(format!("\n  found  {found}\n  wanted {wanted}")) }
}

#[test]
fn conformance_cel_estimates_and_refusals() {
    let mut tally = Tally::new("CEL estimates and refusals, 1.30 to 1.34");
    for row in rows() {
        let rule = row["rule"].as_str().unwrap();
        let mut wanted = &Json::Null;
        for minor in 30..=34 {
            wanted = row["since"].get(minor.to_string()).unwrap_or(wanted);
            tally.record(
                format!("1.{minor} {rule}"),
                same(promised(&compiled(minor, rule)), promised(wanted)),
            );
        }
    }
    tally.assert_all();
}

#[test]
fn conformance_cel_results_and_costs() {
    let mut tally = Tally::new("CEL results and runtime costs, 1.34");
    for row in rows().filter(|row| row.get("result").is_some()) {
        let rule = row["rule"].as_str().unwrap();
        let checked = widget::compile(Environment::kubernetes(34, RuleAge::Stored), rule).unwrap();
        let (result, cost) = widget::evaluate(&checked);
        let cost = row.get("cost").map(|_| cost);
        tally.record(rule, same(json!([result, cost]), json!([row["result"], row["cost"]])));
    }
    tally.assert_all();
}
