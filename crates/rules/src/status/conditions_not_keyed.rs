//! `status/conditions-not-keyed`.

use crdvet_schema::{Keyword, ListType};

use super::shape::{conditions, is_crd};
use crate::facts::ResourceSchema;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "status/conditions-not-keyed",
    level: Level::Note,
    page: include_str!("conditions_not_keyed.md"),
    check: Check::Resource(check),
};

fn check(findings: &mut Findings<'_>, resource: ResourceSchema<'_>) {
    let Some((list, condition)) = conditions(resource).filter(|_| is_crd(resource)) else { return };
    let keys: Vec<_> = list.list(Keyword::ListMapKeys).filter_map(|key| key.as_str()).collect();
    if condition.property("type").is_none()
        || (list.list_type() == Some(ListType::Map) && keys == ["type"])
    {
        return;
    }
    findings
        .add(list.node(), "`status.conditions` is not a map keyed by `type`")
        .field("status.conditions")
        .because("the server stores several conditions of one type, and kstatus and `kubectl wait` read only the first")
        .help("set `x-kubernetes-list-type: map` and `x-kubernetes-list-map-keys: [type]` (`+listType=map`, `+listMapKey=type`)");
}
