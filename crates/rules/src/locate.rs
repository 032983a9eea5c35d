//! The one step that gives each [`Place`] of a finding its line and excerpt.
//!
//! A file's tree is dropped after its scan, so the engine runs this step on a file's findings before it
//! returns them. Only the findings of rules across files make it read a file again.

use std::sync::Arc;

use crdvet_document::Tree;
use foldhash::HashMap;

use crate::{Excerpt, FileId, Finding, Place, Related, SourceLine, UnlocatedFinding};

/// Reads the files of a run again.
pub trait Texts: Sync {
    /// The file as it is written, or what a template yields. It need not be parsed.
    fn text(&self, file: FileId) -> Option<Arc<Tree>>;
}

/// For findings whose places are all in `tree`.
pub(crate) fn in_tree(findings: Vec<UnlocatedFinding>, tree: &Tree) -> Vec<Finding> {
    in_trees(findings, Some(tree), &[])
}

/// For findings in `tree`, whose related places and sources may be in `other_files`.
pub(crate) fn in_trees(
    findings: Vec<UnlocatedFinding>,
    tree: Option<&Tree>,
    other_files: &[(FileId, &Tree)],
) -> Vec<Finding> {
    findings.into_iter().map(|finding| single(finding, tree, other_files)).collect()
}

/// Like [`in_trees`], for a single finding.
pub(crate) fn single(
    finding: UnlocatedFinding,
    tree: Option<&Tree>,
    other_files: &[(FileId, &Tree)],
) -> Finding {
    let other_tree = |file| other_files.iter().find(|(id, _)| *id == file).map(|(_, tree)| *tree);
    with_excerpts(finding, |file, place| excerpt(file.map_or(tree, other_tree), place))
}

/// For the findings of rules across files. Each file that they name is read once.
pub(crate) fn by_reading(
    findings: Vec<(FileId, UnlocatedFinding)>,
    texts: &dyn Texts,
) -> Vec<(FileId, Finding)> {
    let mut trees = HashMap::default();
    let locate = |(finding_file, finding)| {
        let located = with_excerpts(finding, |file, place| {
            let file = file.unwrap_or(finding_file);
            excerpt(trees.entry(file).or_insert_with(|| texts.text(file)).as_deref(), place)
        });
        (finding_file, located)
    };
    findings.into_iter().map(locate).collect()
}

fn excerpt(tree: Option<&Tree>, place: Place) -> Excerpt {
    tree.map_or_else(Excerpt::unread, |tree| Excerpt::of_place(tree, place))
}

/// `excerpt` gets `None` for the finding's own file.
fn with_excerpts(
    finding: UnlocatedFinding,
    mut excerpt: impl FnMut(Option<FileId>, Place) -> Excerpt,
) -> Finding {
    let related = finding.related.into_iter().map(|Related { file, place, label }| Related {
        file,
        place: excerpt(file, place),
        label,
    });
    Finding {
        related: related.collect(),
        source: finding.source.map(|source| {
            Box::new(SourceLine {
                file: source.file,
                place: excerpt(Some(source.file), source.place),
            })
        }),
        place: excerpt(None, finding.place),
        rule: finding.rule,
        level: finding.level,
        subject: finding.subject,
        crds: finding.crds,
        api_version: finding.api_version,
        field: finding.field,
        fields: finding.fields,
        headline: finding.headline,
        because: finding.because,
        help: finding.help,
        releases: finding.releases,
        is_on_every_release: finding.is_on_every_release,
        cause: finding.cause,
        change: finding.change,
        detail: finding.detail,
        fixes: finding.fixes,
        digests: finding.digests,
    }
}
