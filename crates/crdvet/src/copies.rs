//! Shows a fault once where a repository has its CRD in several places.

use crdvet_rules::FileId;
use foldhash::HashMap;

use crate::Finding;
use crate::ordering::Arrange;
use crate::workspace::{ReleasePath, Workspace};

/// Marks each finding that repeats one in a file nearer to the original, which then lists its place.
pub(crate) fn mark_repeats(findings: &mut [Finding], workspace: &Workspace) {
    // The findings of one file are told apart by their order, should nothing else do.
    let (mut alike, mut earlier) =
        (HashMap::<_, Vec<usize>>::default(), HashMap::<_, usize>::default());
    let mut in_a_release = HashMap::<FileId, bool>::default();
    for (position, finding) in findings.iter().enumerate() {
        let facts = &*finding.facts;
        // An object's subject is `Kind/name`, and its namesake in another file is another object.
        let is_of_a_definition = !facts.subject.is_empty() && !facts.subject.contains('/');
        let is_released = || ReleasePath::of(finding.file()).is_some();
        if !is_of_a_definition
            || facts.rule.compares_copies()
            || *in_a_release.entry(finding.file).or_insert_with(is_released)
        {
            continue;
        }
        let fault = (
            facts.rule.id,
            &facts.subject,
            &facts.api_version,
            &facts.field,
            &facts.particulars,
            finding.level,
        );
        let ordinal =
            earlier.entry((fault, finding.file)).and_modify(|count| *count += 1).or_default();
        alike.entry((fault, *ordinal)).or_default().push(position);
    }
    let groups: Vec<_> = alike.into_values().filter(|group| group.len() > 1).collect();
    let mut keeping = HashMap::default();
    for mut group in groups {
        group.arrange_by_key(|&own| {
            *keeping
                .entry(findings[own].file)
                .or_insert_with(|| workspace.keeping(findings[own].file))
        });
        findings[group[0]].copies =
            group[1..].iter().map(|&own| (findings[own].file, findings[own].line())).collect();
        group[1..].iter().for_each(|&own| findings[own].is_repeat = true);
    }
}
