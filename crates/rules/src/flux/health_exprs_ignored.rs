//! `flux/health-exprs-ignored`.

use crdvet_health::{CheckList, Idle};

use super::entry;
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-exprs-ignored",
    level: Level::Error,
    page: include_str!("health_exprs_ignored.md"),
    check: Check::HealthList(check),
};

fn check(findings: &mut Findings<'_>, list: CheckList<'_>) {
    for idle in list.idle().map_or_else(|| list.idle_entries(), |idle| vec![idle]) {
        report(findings, list, idle);
    }
}

fn report(findings: &mut Findings<'_>, list: CheckList<'_>, idle: Idle<'_>) {
    let (node, cause, help) = match idle {
        Idle::LegacyStrategy(node) => {
            (node, "under the wait strategy `legacy`".to_owned(), "set the strategy to `poller`")
        }
        Idle::WaitDisabled { flag, only } => {
            let action = only.map(|action| format!(" on {action}")).unwrap_or_default();
            (flag, format!("with `disableWait`{action}"), "remove `disableWait`")
        }
        Idle::Annotation(node) => {
            (node, "with `helm-install-disable-wait`".to_owned(), "remove the annotation")
        }
        Idle::NothingAwaited(node) => (
            node,
            "in a Kustomization with neither `wait` nor `healthChecks`".to_owned(),
            "set `wait: true`, or list the objects in `healthChecks`",
        ),
        Idle::NotListed(entry) => {
            let headline =
                "this entry never runs, since `wait` is off and `healthChecks` lists no object of its kind"
                    .to_owned();
            entry::add(findings, entry, "kind", headline)
                .level(Level::Warning)
                .because("without `wait`, Flux checks only those objects, and CRDs, Namespaces, ClusterRoles and kinds that end in `Class`")
                .help("list the objects in `healthChecks`, or set `wait: true`");
            return;
        }
        Idle::Job(entry) => {
            entry::add(
                findings,
                entry,
                "kind",
                "an entry for Jobs never runs in a Kustomization without `serviceAccountName` or `kubeConfig`".to_owned(),
            )
            .level(Level::Warning)
            .because("Flux's own rule for Jobs comes first, and waits until they are complete")
            .help("remove the entry");
            return;
        }
    };
    let mut finding = findings
        .add(node, format!("`healthCheckExprs` never run {cause}"))
        .field(list.node.path().to_string())
        .because("Flux reports Ready as soon as the objects are applied, and gives no warning")
        .help(help);
    if node.id() != list.node.id() {
        finding = finding.related(None, Place::of(list.node), "the expressions");
    }
    // A Kustomization with no source is a patch, and its base may well wait.
    let is_patch = list.node.parent().is_some_and(|spec| spec.get("sourceRef").is_none());
    if matches!(idle, Idle::WaitDisabled { only: Some(_), .. })
        || (is_patch && matches!(idle, Idle::NothingAwaited(_)))
    {
        finding.level(Level::Warning);
    }
}
