//! Compares two revisions of one CRD.

mod names;
mod storage;
mod version;

use crdvet_document::Node;
use crdvet_schema::{Crd, CrdApi};

use crate::change::{Change, ChangeClass, Loss, Topic};
use crate::log::Log;
use crate::pair::Pair;
use crate::unclaimed;

/// Every difference, before any search for witnesses.
pub fn compare_crds<'a>(old: &'a Crd<'a>, new: &'a Crd<'a>) -> Vec<Change<'a>> {
    compare_into(Log::default(), Pair { old, new })
}

/// As [`compare_crds`], less the descriptions of fields.
pub fn compare_crds_without_docs<'a>(old: &'a Crd<'a>, new: &'a Crd<'a>) -> Vec<Change<'a>> {
    compare_into(Log { omits_docs: true, ..Log::default() }, Pair { old, new })
}

fn compare_into<'a>(mut log: Log<'a>, crds: Pair<&'a Crd<'a>>) -> Vec<Change<'a>> {
    let Pair { old, new } = crds;
    log.subject = new.name();
    let roots = crds.map(Crd::node);
    if roots.old.written_alike(roots.new) && !crds.map(Crd::converts_by_webhook).differs() {
        return Vec::new();
    }
    if old.api() != new.api() {
        let (values, upgraded) = (roots.get("apiVersion"), new.api() == CrdApi::V1);
        let class = if upgraded { ChangeClass::Compatible } else { ChangeClass::Risky };
        let summary = format!("the CRD's `apiVersion` {}", values.describe());
        log.within("apiVersion", |log| _ = log.add(class, Topic::Other, values.or(roots), summary));
    }
    log.within("metadata", |log| metadata(log, roots.get("metadata").or(roots)));
    let specs = roots.get("spec").or(roots);
    log.within("spec", |log| {
        names::compare(log, crds, specs);
        pruning(log, crds, specs);
        conversion(log, crds, specs);
        unclaimed::members(log, specs, CLAIMED_IN_SPEC);
    });
    version::compare_all(&mut log, crds, specs.get("versions").or(specs));
    unclaimed::members(&mut log, roots, &["apiVersion", "kind", "metadata", "spec", "status"]);
    log.changes
}

/// After `versions` come the members that a `v1beta1` CRD shares among its versions.
const CLAIMED_IN_SPEC: &[&str] = &[
    "names",
    "scope",
    "group",
    "conversion",
    "preserveUnknownFields",
    "versions",
    "version",
    "validation",
    "subresources",
    "additionalPrinterColumns",
    "selectableFields",
];

pub fn crd_added<'a>(new: &Crd<'a>) -> Change<'a> {
    let places = Pair { old: None, new: Some(name_of(new)) };
    let mut log = Log { subject: new.name(), ..Log::default() };
    let summary = format!("the CRD of `{}` is added", new.kind());
    log.add_one_sided(ChangeClass::Compatible, Topic::ApiAdded, places, summary).clone()
}

pub fn crd_removed<'a>(old: &Crd<'a>) -> Change<'a> {
    let places = Pair { old: Some(name_of(old)), new: None };
    let mut log = Log { subject: old.name(), ..Log::default() };
    let summary =
        format!("the CRD of `{}` is removed, and deleting it deletes every object", old.kind());
    log.add_one_sided(ChangeClass::Breaking, Topic::ApiRemoved, places, summary).clone()
}

fn name_of<'a>(crd: &Crd<'a>) -> Node<'a> {
    crd.node().at(&["metadata", "name"]).unwrap_or(crd.node())
}

fn metadata<'a>(log: &mut Log<'a>, metadata: Pair<Node<'a>>) {
    const SET_BY_THE_SERVER: [&str; 6] =
        ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];
    for section in ["annotations", "labels"] {
        let maps = metadata.get(section);
        let entries = |map: Option<Node<'a>>| map.into_iter().flat_map(Node::entries);
        let lost = entries(maps.old)
            .filter(|entry| maps.new.and_then(|map| map.get(entry.name)).is_none());
        for name in entries(maps.new).chain(lost).map(|entry| entry.name) {
            let values = maps.map(|map| map?.get(name));
            if values.same_value() || name == "kubectl.kubernetes.io/last-applied-configuration" {
                continue;
            }
            let summary =
                format!("the {} `{name}` {}", section.trim_end_matches('s'), values.describe());
            let places = values.or(maps.or(metadata));
            log.within(&format!("{section}[{name}]"), |log| match records_origin(name) {
                true => log.docs(places, summary),
                false => _ = log.risky(Topic::Other, places, summary),
            });
        }
    }
    unclaimed::members(
        log,
        metadata,
        &[&SET_BY_THE_SERVER[..], &["annotations", "labels"]].concat(),
    );
}

/// Whether a label or annotation only says which generator, release or review made the file.
fn records_origin(name: &str) -> bool {
    name.to_lowercase().ends_with("version")
        || name.ends_with("description")
        || matches!(
            name,
            "helm.sh/chart" | "chart" | "api-approved.kubernetes.io" | "api-approved.openshift.io"
        )
}

fn pruning<'a>(log: &mut Log<'a>, crds: Pair<&'a Crd<'a>>, specs: Pair<Node<'a>>) {
    let places = specs.get("preserveUnknownFields").or(specs);
    log.within("preserveUnknownFields", |log| match (crds.old.prunes(), crds.new.prunes()) {
        (false, true) => {
            let keeps = |schema: crdvet_schema::Schema<'_>| schema.preserves_unknown_fields();
            let all_keep = crds.new.versions().all(|version| version.schema().is_some_and(keeps));
            let class = if all_keep { ChangeClass::Risky } else { ChangeClass::Breaking };
            let summary = "fields that the schema does not name are now dropped".into();
            log.add(class, Topic::PruningChanged, places, summary).loss =
                (!all_keep).then_some(Loss::Values);
        }
        (true, false) => {
            let summary = "`spec.preserveUnknownFields` cannot be turned on again".into();
            log.breaking(Topic::UpdateRefused, places, summary);
        }
        _ => {}
    });
}

fn conversion<'a>(log: &mut Log<'a>, crds: Pair<&'a Crd<'a>>, specs: Pair<Node<'a>>) {
    let (by_webhook, values) = (crds.map(Crd::converts_by_webhook), specs.get("conversion"));
    // An installer's webhook takes the place of whatever is written.
    let is_written = !crds.old.has_installed_conversion() && !crds.new.has_installed_conversion();
    if by_webhook.differs() {
        let now = if by_webhook.new { "now" } else { "no longer" };
        let summary = format!("versions are {now} converted by a webhook");
        log.within("conversion", |log| _ = log.risky(Topic::Other, values.or(specs), summary));
    } else if by_webhook.new && is_written {
        unclaimed::member(log, specs, "conversion");
    }
}
