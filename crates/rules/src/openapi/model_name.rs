//! `openapi/model-name`.

use crdvet_schema::{OpenApi, dotted_name};

use super::NAME_THE_MODELS;
use super::generated::GeneratedFile;
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "openapi/model-name",
    level: Level::Error,
    page: include_str!("model_name.md"),
    check: Check::OpenApi(check),
};

const EFFECT: &str = "each `$ref` to it spells `/` as `~1`, which no Kubernetes client undoes, and \
    a kind by such a name loses its kind extension, which breaks server-side apply";
const ESCAPED_EFFECT: &str = "the server attaches the kind extension by the dotted name alone, so \
    server-side apply fails for a kind by such a name";

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    let go = GeneratedFile::of(document);
    let Some(level) = go.as_ref().map_or(Some(Level::Error), GeneratedFile::slash_level) else {
        return;
    };
    for definition in
        document.definitions().filter(|definition| definition.name.contains(['/', '~']))
    {
        let name = definition.name;
        let go_name = name.replace("~1", "/");
        if go.as_ref().is_some_and(|go| go.is_stale_library_key(&go_name)) {
            continue;
        }
        let effect = if name.contains("~1") { ESCAPED_EFFECT } else { EFFECT };
        let effect = match level {
            Level::Error => effect.to_owned(),
            _ => format!("from k8s.io/apiserver 0.35 on (no go.mod says which is used), {effect}"),
        };
        let shown = if go.is_some() { &go_name } else { name };
        let dotted = dotted_name(&go_name).replace('~', "");
        findings
            .add(definition.schema.node(), format!("`{shown}` is not a dotted model name"))
            .subject(Subject::model(shown))
            .level(level)
            .because(effect)
            .help(format!("name it `{dotted}`: {NAME_THE_MODELS}"));
    }
}
