//! Properties of the comparison, on seeded mutations of the project's own CRDs and of real ones.

use std::path::PathBuf;

use crdvet_apiserver::construct::{Constructor, Hints, submit};
use crdvet_apiserver::{Resource, admit};
use crdvet_diff::{Change, ChangeClass, Witness};
use crdvet_document::{Tree, to_yaml};
use crdvet_schema::{Crd, CrdApi, DocumentKind, Release};
use crdvet_testkit::mutate::mutate;
use crdvet_testkit::{TALLY_PREFIX, Tally, files_below, needs_shared, repository, shared_data};
use serde_json::Value;

use crate::{changes, crd};

#[test]
fn mutations_of_our_own_crds_keep_the_properties() {
    let mut files = files_below(&repository().join("corpora/rules"));
    files.retain(|file| file.ends_with("good.yaml"));
    let counts = MutationCounts::of(files, 8, "mutations of the corpora");
    assert!(counts.breaks > 50 && counts.harmless > 50);
    counts.tally.assert_all();
}

#[needs_shared]
#[test]
fn conformance_mutations_of_the_catalog() {
    let catalog = shared_data("real/catalog");
    let counts = MutationCounts::of(
        files_below(&catalog),
        1,
        "mutations of real CRDs that keep diff's properties",
    );
    let (breaks, proved) = (counts.breaks, counts.breaks - counts.unproved.len());
    println!("\n{TALLY_PREFIX}breaking mutations with a witness: {proved} of {breaks}");
    println!("{}", counts.unproved.join("\n"));
    assert!(breaks > 300 && proved * 10 >= breaks * 9);
    counts.tally.assert_all();
}

struct MutationCounts {
    tally: Tally,

    breaks: usize,
    unproved: Vec<String>,
    harmless: usize,
}

impl MutationCounts {
    /// Only CRDs that the server takes are counted, before and after the mutation.
    fn of(files: Vec<PathBuf>, seeds: u64, table: &str) -> Self {
        let mut counts =
            Self { tally: Tally::new(table), breaks: 0, unproved: Vec::new(), harmless: 0 };
        let is_valid = |crd: &Crd<'_>| {
            crd.api() == CrdApi::V1 && admit(crd, Release::V1_34).objections.is_empty()
        };
        for (number, file) in (0..).zip(files) {
            let tree = Tree::read(std::fs::read(&file).unwrap());
            let node = tree.documents().find(|&node| DocumentKind::of(node) == DocumentKind::Crd);
            let Some(old) = node.map(Crd::new).filter(is_valid) else { continue };
            let original = old.node().to_value();
            let respelled = Tree::read(original.to_string().into());
            let unchanged = changes(&old, &crd(&respelled)).is_empty();
            counts.tally.record(
                file.display(),
                unchanged.then_some(()).ok_or("differs from itself".into()),
            );
            for seed in number * seeds..(number + 1) * seeds {
                let mut mutant = original.clone();
                let Some(mutation) = mutate(&mut mutant, seed) else { continue };
                let tree = Tree::read(mutant.to_string().into());
                let new = crd(&tree);
                if is_valid(&new) {
                    let outcome = counts.check(&old, &new);
                    counts
                        .tally
                        .record(format_args!("{} {mutation:?} {seed}", file.display()), outcome);
                }
            }
        }
        counts
    }

    fn check(&mut self, old: &Crd<'_>, new: &Crd<'_>) -> Result<(), String> {
        let changes = changes(old, new);
        let version = changes.first().and_then(|change| change.version).ok_or("no change")?;
        let resources =
            [old, new].map(|crd| Resource::from_crd(crd.version(version).unwrap(), Release::V1_34));
        for change in changes.iter().filter(|change| change.class == ChangeClass::Breaking) {
            self.breaks += 1;
            match &change.witness {
                Some(witness) => replays(witness, &resources)?,
                None => self.unproved.push(format!("{change:?}")),
            }
        }
        if changes.iter().all(|change| change.class <= ChangeClass::Compatible) {
            self.harmless += 1;
            return changes.iter().try_for_each(|change| still_passes(change, &resources));
        }
        Ok(())
    }
}

/// Replays the YAML that a user would see.
fn replays(witness: &Witness, resources: &[Resource; 2]) -> Result<(), String> {
    let printed = Tree::read(to_yaml(&witness.object).into());
    let object = printed.documents().next().ok_or("no object")?.to_value();
    let [old, new] = resources.each_ref().map(|resource| {
        let stored = witness.before.as_ref().and_then(|before| submit(resource, before, None).ok());
        submit(resource, &object, stored.as_ref()).ok()
    });
    if old.is_some() && old != new { Ok(()) } else { Err(format!("{object} proves nothing")) }
}

/// Objects of the old schema that vary the changed field, and each field around it.
fn still_passes(change: &Change<'_>, [old, new]: &[Resource; 2]) -> Result<(), String> {
    let constructor = Constructor::new(old);
    let steps = change.field.replace("[*]", ".[*]");
    let mut path = crdvet_document::FieldPath::default();
    let mut objects: Vec<Value> = constructor.minimal().cloned().into_iter().collect();
    for step in steps.split('.') {
        path = if step == "[*]" { path.index(0) } else { path.field(step) };
        let Some((spec, base)) = constructor.spec_at(path.steps()).zip(constructor.reaching(&path))
        else {
            break;
        };
        let hints = Hints::default().or_all_members(&old.schema()[spec]);
        objects.extend(constructor.variations(&base, &path, &hints).take(20));
        objects.push(base);
    }
    let is_broken =
        |object: &&Value| submit(old, object, None).is_ok() && submit(new, object, None).is_err();
    objects
        .iter()
        .find(is_broken)
        .map_or(Ok(()), |object| Err(format!("{change:?} refuses {object}")))
}
