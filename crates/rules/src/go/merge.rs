//! An API that has one of these faults usually has dozens, so each API group gets one finding for them.

use std::sync::Arc;

use crdvet_gosource::syntax::GoFile;
use foldhash::HashMap;

use super::{null_collection, undecodable_value};
use crate::words::count;
use crate::{CrdName, Finding, Subject};

/// The merged finding points at the first field, and lists the others.
pub(crate) fn merge_by_group(
    findings: Vec<(Arc<GoFile>, Finding)>,
    file_name: &dyn Fn(&GoFile) -> String,
) -> Vec<(Arc<GoFile>, Finding)> {
    let (mut kept, mut groups) = (Vec::new(), HashMap::<_, (usize, Vec<String>)>::default());
    for (file, mut finding) in findings {
        if ![&null_collection::RULE, &undecodable_value::RULE].contains(&finding.rule) {
            kept.push((file, finding));
            continue;
        }
        let group = finding.subject.as_crd().map_or("", CrdName::group).to_owned();
        let crd = finding.subject.as_crd().cloned();
        let field = finding.field.clone().unwrap_or_default();
        let (position, others) = groups
            .entry((finding.rule.id, finding.level, finding.help.clone(), group.clone()))
            .or_insert((kept.len(), Vec::new()));
        if let Some((_, first)) = kept.get_mut(*position) {
            others.push(format!("{}:{}: {field}", file_name(&file), finding.place.line));
            first.fields.push(field);
            first.crds.extend(crd.filter(|crd| !first.crds.contains(crd)));
        } else {
            // The subject is the group, so that the fingerprint stays when the first field is fixed.
            (finding.subject, finding.api_version, finding.fields) =
                (Subject::Group(group), None, vec![field]);
            finding.crds.extend(crd);
            kept.push((file, finding));
        }
    }
    for (position, others) in groups.into_values().filter(|(_, others)| !others.is_empty()) {
        let finding = &mut kept[position].1;
        finding.headline += &format!(" (and likewise {})", count(others.len(), "more field"));
        finding.detail = Some(others.join("\n"));
    }
    kept
}
