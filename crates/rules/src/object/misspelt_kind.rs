//! `object/misspelt-kind`.

use crdvet_schema::Manifest;

use super::{Misspelling, Unsent, no_matches};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "object/misspelt-kind",
    level: Level::Error,
    page: include_str!("misspelt_kind.md"),
    check: Check::Unsent(check),
};

fn check(findings: &mut Findings<'_>, object: Manifest<'_>, unsent: Unsent<'_>) {
    let Unsent::Misspelt(misspelling) = unsent else { return };
    let key = match misspelling {
        Misspelling::Kind(_) => "kind",
        Misspelling::Group(_) | Misspelling::NoVersion(_) => "apiVersion",
    };
    findings
        .add(object.node().get(key).unwrap_or(object.node()), no_matches(object))
        .field(key)
        .because("kubectl does not recognise the object's kind, and it was not checked")
        .help(format!(
            "{} If this is another kind, add its CRD with --schemas",
            misspelling.question()
        ));
}
