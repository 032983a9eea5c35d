//! What the servers before 1.30, which are not modelled, do not know of a CRD.
//!
//! Upstream: apiextensions' `v1/types.go` and `types_jsonschema.go` and the defaults of its feature gates, release
//! by release; k8s.io/apiserver's `cel/environment/base.go`.

use crdvet_cel::{Ast, Environment, Expr, ExprId, RuleAge, operator};
use crdvet_document::Node;
use crdvet_schema::{Crd, Keyword, Manifest, Release};

use super::needs::{Lack, Need};

/// A field, the release that brought it, and the first that does not drop it by default.
type NewField = (&'static str, u8, u8);

const VERSION_FIELDS: [NewField; 3] =
    [("deprecated", 19, 19), ("deprecationWarning", 19, 19), ("selectableFields", 30, 31)];
const VALIDATIONS: NewField = ("x-kubernetes-validations", 23, 25);
const RULE_FIELDS: [NewField; 4] = [
    ("messageExpression", 27, 27),
    ("reason", 28, 28),
    ("fieldPath", 28, 28),
    ("optionalOldSelf", 29, 30),
];

/// Has every library.
const ENVIRONMENT: Environment =
    Environment::kubernetes(Release::NEWEST.minor() as u32, RuleAge::Stored);

pub(super) fn needs_of<'a>(object: Manifest<'a>, crd: &Crd<'a>) -> Vec<Need<'a>> {
    let field = |owner: Node<'a>, (name, taken_from, works_from): NewField| {
        let node = owner.get(name).filter(|value| !value.is_null())?;
        let node = node.key().unwrap_or(node);
        Some(Need { object, node, lack: Lack::Field(name), taken_from, works_from })
    };
    let cel = |node: Node<'a>, (from, name): (u8, &'static str)| Need {
        object,
        node,
        lack: Lack::Cel(name),
        taken_from: from,
        works_from: from,
    };
    let mut needs = Vec::new();
    for version in object.node().at(&["spec", "versions"]).into_iter().flat_map(Node::items) {
        needs.extend(VERSION_FIELDS.into_iter().filter_map(|new| field(version, new)));
    }
    for owner in schemas_with_rules(object, crd) {
        needs.extend(field(owner, VALIDATIONS));
        for rule in owner.get(VALIDATIONS.0).into_iter().flat_map(Node::items) {
            needs.extend(RULE_FIELDS.into_iter().filter_map(|new| field(rule, new)));
            for node in ["rule", "messageExpression"].into_iter().filter_map(|key| rule.get(key)) {
                needs.extend(newest_library(node).map(|library| cel(node, library)));
            }
            // 1.29 knows the field but drops it, and then the rule does not compile.
            let optional = rule.get("optionalOldSelf").filter(|flag| flag.as_bool() == Some(true));
            needs.extend(optional.map(|flag| cel(flag, (30, "an optional `oldSelf`"))));
        }
    }
    needs
}

/// As nodes of the document, which outlive the model of the CRD.
fn schemas_with_rules<'a>(object: Manifest<'a>, crd: &Crd<'a>) -> Vec<Node<'a>> {
    let schemas = crd.versions().filter_map(|version| version.schema());
    let ids: foldhash::HashSet<_> = schemas
        .flat_map(|root| root.descendants())
        .filter(|schema| schema.has(Keyword::Validations))
        .map(|schema| schema.node().id())
        .collect();
    object.node().descendants().filter(|node| ids.contains(&node.id())).take(ids.len()).collect()
}

fn newest_library(expression: Node<'_>) -> Option<(u8, &'static str)> {
    let ast = ENVIRONMENT.parse(expression.as_str()?).ok()?;
    let (mut pending, mut newest) = (vec![ast.root()], None);
    while let Some(id) = pending.pop() {
        newest = newest.max(library_of(&ast, id));
        pending.extend(ast.written_children(id));
    }
    newest
}

/// With the first release in which a new rule may use it, which is the one after that which brought it. Each
/// value of these libraries' types comes from one of the functions here.
fn library_of(ast: &Ast, id: ExprId) -> Option<(u8, &'static str)> {
    let Expr::Call(call) = &ast[id] else { return None };
    let dotted = ast.dotted_function(call);
    match dotted.as_deref().unwrap_or(&call.function) {
        operator::OPTIONAL_SELECT | operator::OPTIONAL_INDEX => Some((29, "optional values")),
        name if name.starts_with("optional.") => Some((29, "optional values")),
        "quantity" | "isQuantity" => Some((29, "quantities")),
        name if name.starts_with("sets.") => Some((30, "`sets`")),
        "format" => Some((30, "`format`")),
        "strings.quote" => Some((30, "`strings.quote`")),
        _ => None,
    }
}
