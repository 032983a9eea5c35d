//! One fault in several copies of a CRD.

use crdvet_project::{ReleasePath, Repository, group_by_key};
use crdvet_rules::FileId;
use foldhash::HashMap;

use super::{merge_by_key, next_ordinal};
use crate::Finding;

/// The finding in the file nearest to the original lists the places of the others, which are marked as repeats.
pub(crate) fn mark_copies(findings: &mut [Finding], repository: &Repository) {
    // The findings of one CRD mostly have the same copies.
    let mut orders = HashMap::default();
    let by_operator = |group: Vec<usize>| {
        let files: Vec<_> = group.iter().map(|&position| findings[position].file).collect();
        group_by_key(repository.separate_operators(&files).into_iter().zip(group)).into_values()
    };
    let has_copies = |group: &Vec<usize>| group.len() > 1;
    let groups = same_faults(findings).into_iter().filter(has_copies).flat_map(by_operator);
    for mut group in Vec::from_iter(groups.filter(has_copies)) {
        let files: Vec<_> = group.iter().map(|&position| findings[position].file).collect();
        let crd = findings[group[0]].subject().to_owned();
        let order = orders.entry((crd, files)).or_insert_with_key(|(crd, files)| {
            HashMap::from_iter(repository.by_likelihood(crd, files).into_iter().zip(0_usize..))
        });
        group.sort_by_key(|&position| order[&findings[position].file]);
        let (original, copies) = (group[0], &group[1..]);
        findings[original].copies =
            copies.iter().map(|&copy| (findings[copy].file, findings[copy].line())).collect();
        copies.iter().for_each(|&copy| findings[copy].is_repeat = true);
    }
}

/// The positions of the findings of each fault, at most one from each file.
fn same_faults(findings: &[Finding]) -> Vec<Vec<usize>> {
    let (mut ordinals, mut is_release) = (HashMap::default(), HashMap::<FileId, bool>::default());
    let identity = |group: &Vec<usize>| {
        let finding = &findings[group[0]];
        let facts = &*finding.facts;
        let is_released = || ReleasePath::of(finding.file()).is_some();
        if !facts.subject.is_definition()
            || facts.rule.compares_copies()
            || *is_release.entry(finding.file).or_insert_with(is_released)
        {
            return None;
        }
        let fault = (facts.rule.id, finding.level, super::schema_location(finding), &facts.digests);
        // Equal findings of one file are separate faults, so they pair up by their order.
        Some((fault, next_ordinal(&mut ordinals, (fault, finding.file))))
    };
    let groups = (0..findings.len()).map(|position| vec![position]);
    merge_by_key(groups, identity, |group, copy| group.extend(copy))
}
