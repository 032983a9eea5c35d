//! `policy/refused`.

use crdvet_apiserver::policy::PolicyObjection;
use crdvet_apiserver::{CompileFault, Reason};
use crdvet_cel::IssueKind;
use crdvet_document::Node;

use crate::hooks::Check;
use crate::{Findings, Level, Rule, ServerCause};

pub(super) static RULE: Rule = Rule {
    id: "policy/refused",
    level: Level::Error,
    page: include_str!("refused.md"),
    check: Check::PolicyObjection(check),
};

fn check(findings: &mut Findings<'_>, object: Node<'_>, objection: &PolicyObjection) {
    let PolicyObjection { cause, path, compilation } = objection;
    let node = object.nearest(path);
    let finding = match compilation {
        // The excerpt shows the expression, which the server's message quotes twice.
        Some((_, offset)) => {
            let first_line = cause.detail().lines().next().unwrap_or_default();
            findings.add_at_word(
                node,
                offset.unwrap_or(0),
                format!("{}: {first_line}", cause.field),
            )
        }
        None => findings.add(node, cause.to_string()),
    };
    finding
        .field(path.to_string())
        .cause(ServerCause::from(cause))
        .because("the API server refuses it, so nothing is enforced")
        .help(advice(objection, node.as_str().unwrap_or_default()));
}

fn advice(objection: &PolicyObjection, text: &str) -> &'static str {
    match &objection.compilation {
        Some((CompileFault::Issues(issues), Some(offset)))
            if issues.first() == Some(&IssueKind::UndeclaredReference) =>
        {
            let name = text
                .get(*offset..)
                .unwrap_or_default()
                .split(|c: char| !c.is_alphanumeric())
                .next();
            for_undeclared(name.unwrap_or_default())
        }
        Some((CompileFault::ResultType, _)) => {
            "give the result that very type; a field of `object` is `dyn`, so compare it, or convert it as in `string(…)`"
        }
        Some(_) => "correct the expression",
        None => match objection.cause.reason {
            Reason::Required => "add the field",
            Reason::NotSupported => "use one of the supported values",
            Reason::BadRequest => "check the field's spelling, type and indentation",
            Reason::Duplicate => "remove the repeated item, or give it another name",
            _ => "correct the value",
        },
    }
}

fn for_undeclared(name: &str) -> &'static str {
    match name {
        "self" | "oldSelf" => "a policy calls them `object` and `oldObject`",
        "params" => "add a `paramKind`",
        "variables" => "define it in `variables`, which a match condition cannot read",
        "authorizer" => "a `messageExpression` has no `authorizer`",
        _ => {
            "check the spelling; a new expression can use only the CEL libraries of the release before the server's"
        }
    }
}
