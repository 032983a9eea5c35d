//! `apiserver/unknown-format`.

use crdvet_apiserver::{CrdWarning, CrdWarningKind};
use crdvet_schema::{Crd, Keyword};

use super::{advice, version_name};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "apiserver/unknown-format",
    level: Level::Warning,
    page: include_str!("unknown_format.md"),
    check: Check::CrdWarning(check),
};

fn check<'a>(findings: &mut Findings<'_>, crd: &'a Crd<'a>, warning: &CrdWarning<'a>) {
    if warning.kind != CrdWarningKind::UnknownFormat {
        return;
    }
    let schema = warning.schema;
    findings
        .add(schema.keyword_or_self(Keyword::Format), "the API server does not know this format")
        .api_version(version_name(crd, Some(warning.version)))
        .field_of(schema)
        .because(format!(
            "it checks no value against it, and warns whoever applies the CRD: {}",
            warning.message
        ))
        .help(advice::format_help(schema));
}
