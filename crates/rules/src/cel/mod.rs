//! CEL rules that the API server accepts, and that do not do what was meant.

mod removable_immutable;
mod unguarded_field;
mod zero_value;

use crdvet_cel::{Ast, Environment, RuleAge};
use crdvet_document::Node;
use crdvet_schema::{Keyword, Release, Schema};

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&removable_immutable::RULE, &unguarded_field::RULE];

/// Has every library. Whether a release takes the rule is for `apiserver/*` to say.
const ENVIRONMENT: Environment =
    Environment::kubernetes(Release::NEWEST.minor() as u32, RuleAge::Stored);

/// One item of `x-kubernetes-validations`.
#[derive(Clone, Copy)]
struct Validation<'a> {
    node: Node<'a>,
    text: &'a str,
    has_optional_old_self: bool,
}

impl<'a> Validation<'a> {
    fn all_of(schema: Schema<'a>) -> impl Iterator<Item = Self> {
        // Rules are compared with one another, so far more than any real schema has would take too long.
        const MOST: usize = 256;
        schema.list(Keyword::Validations).take(MOST).filter_map(|item| {
            let node = item.get("rule")?;
            let has_optional_old_self =
                item.get("optionalOldSelf").and_then(Node::as_bool) == Some(true);
            Some(Self { node, text: node.as_str()?, has_optional_old_self })
        })
    }

    fn parse(self) -> Option<Ast> {
        ENVIRONMENT.parse(self.text).ok()
    }

    fn is_transition(self) -> bool {
        self.text.contains("oldSelf")
    }
}
