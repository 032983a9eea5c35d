//! `apiserver/composite-set`.

use crdvet_schema::{Keyword, Keywords, ListType, Schema, Type};

use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "apiserver/composite-set",
    level: Level::Warning,
    page: include_str!("composite_set.md"),
    check: Check::Field(Keywords::of(&[Keyword::ListType]), check),
};

fn check(findings: &mut Findings<'_>, schema: Schema<'_>) {
    let Some(items) = schema.items().filter(|_| schema.list_type() == Some(ListType::Set)) else {
        return;
    };
    // The server refuses a set whose items are not atomic, and `apiserver/list-type` says so.
    let what = match items.declared_type() {
        Some(Type::Object) if items.text(Keyword::MapType) == Some("atomic") => "objects",
        Some(Type::Array)
            if items.list_type().is_none_or(|list_type| list_type == ListType::Atomic) =>
        {
            "lists"
        }
        _ => return,
    };
    findings
        .add(schema.keyword_or_self(Keyword::ListType), format!("this is a set of {what}"))
        .field_of(schema)
        .because("a server-side apply of any object with an item here fails, and from Kubernetes 1.37 the server warns whoever applies the CRD")
        .help("make the list `atomic`, or a `map` with `x-kubernetes-list-map-keys`");
}
