//! The repository's examples of its own kinds.

use std::sync::OnceLock;

use crdvet_document::Tree;
use crdvet_rules::{KindSchema, KnownKinds, LaterEdits, Placeholders, Role, Submission};
use crdvet_schema::{DocumentKind, Manifest};
use foldhash::{HashMap, HashSet};

use super::copies::{CrdInFile, crd_named};
use super::{Audit, Audited};
use crate::workspace::{Purpose, Scanned};

/// What has one of these in its path is wrong on purpose, or shows an API that was only proposed.
#[rustfmt::skip]
const NO_EXAMPLES: &[&str] = &[
    "invalid", "bad", "broken", "wrong", "negative", "fail", "failing", "deprecated",
    "proposal", "proposals", "keps", "geps", "design", "enhancements",
];

/// More are the copies of one of them.
const MOST_VARIANTS: usize = 3;

/// One kind of the repository's own.
struct OwnKind<'a> {
    variants: Vec<CrdInFile<'a>>,
    /// For each variant, the schema of each version by its name, and then that of any other name.
    compiled: OnceLock<Vec<(HashMap<String, KindSchema>, KindSchema)>>,
}

impl<'a> Audit<'a> {
    pub(super) fn check_samples(&mut self, crds: &[(&str, Vec<CrdInFile<'a>>)]) {
        if !self.settings.engine.checks_samples() {
            return;
        }
        let mut groups = HashMap::<&str, HashMap<&str, OwnKind<'a>>>::default();
        for (_, holdings) in crds {
            let (crd, keeping) = (holdings[0].crd, holdings[0].keeping);
            let variants = holdings.iter().filter(|own| own.keeping == keeping).take(MOST_VARIANTS);
            let kind = OwnKind { variants: variants.copied().collect(), compiled: OnceLock::new() };
            groups.entry(&crd.group).or_default().insert(&crd.kind, kind);
        }
        let is_sample = |file: &Scanned<Audited>| {
            file.value.summary.object_groups.iter().any(|group| groups.contains_key(&**group))
                && file.role == Role::Plain
                && !matches!(
                    file.purpose,
                    Purpose::Patch | Purpose::ScaffoldedPatch | Purpose::Built
                )
                && self.is_current(file)
                && !self.workspace.walked_path(file).mentions(usize::MAX, NO_EXAMPLES)
        };
        let mutated: HashSet<_> =
            self.summaries().flat_map(|(_, own)| own.parts.mutated_crds()).collect();
        let known_kinds = KnownKinds::new([]);
        let findings = self.revisit(is_sample, |file, tree| {
            let patches = self.scan.kustomizations.patches_for(self.workspace, file.id);
            let check = |object: Manifest<'_>| {
                let kind = groups.get(object.group())?.get(object.kind())?;
                let edits = LaterEdits {
                    patches: patches.clone(),
                    placeholders: Placeholders::LeftToTheReader,
                    is_defaulted: mutated.contains(&kind.variants[0].crd.name),
                };
                let schemas = kind.compiled.get_or_init(|| self.compile(&kind.variants)).iter();
                let schemas =
                    schemas.map(|(served, other)| served.get(object.version()).unwrap_or(other));
                let variants: Vec<_> =
                    schemas.map(|schema| Submission::new(schema, &known_kinds, &edits)).collect();
                Some(self.settings.engine.check_sample(object, &variants))
            };
            named_objects(tree).filter_map(check).flatten().collect()
        });
        self.checked.add_each(findings);
    }

    /// A CRD that the server refuses has findings of its own, and says nothing of its objects.
    fn compile(
        &self,
        variants: &[CrdInFile<'_>],
    ) -> Vec<(HashMap<String, KindSchema>, KindSchema)> {
        let compile = |own: &CrdInFile<'_>| {
            let is_refused = |finding: &std::sync::Arc<crdvet_rules::Finding>| {
                finding.cause.is_some() && finding.subject.is_crd(&own.crd.name)
            };
            let tree = self
                .workspace
                .tree(own.file.id)
                .ok()
                .filter(|_| !own.file.value.findings.iter().any(is_refused))?;
            let patched = self.patched(own.file.id, &tree, &own.crd.name);
            let crd = crd_named(patched.as_ref().unwrap_or(&tree), &own.crd.name)?;
            let served = crd.versions().filter(|version| version.is_served());
            let served = served.map(|own| {
                (own.name().to_owned(), KindSchema::of_crd(own, self.settings.releases))
            });
            Some((served.collect(), KindSchema::not_served(&crd)))
        };
        variants.iter().filter_map(compile).collect()
    }
}

/// One with no name is a fragment that shows a field or two.
fn named_objects(tree: &Tree) -> impl Iterator<Item = Manifest<'_>> {
    let objects = tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Manifest);
    objects
        .filter(|node| {
            ["name", "generateName"].iter().any(|key| node.at(&["metadata", key]).is_some())
        })
        .map(Manifest::new)
}
