//! `crdvet validate`: would the API server take these objects?

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::{
    self as rules, Command, KindSchema, KnownKinds, Submission, ValidatedObject, words,
};
use crdvet_schema::{DocumentKind, Gvk, Manifest, OpenApi};
use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::Value;

use crate::error::Result;
use crate::inputs::{Contents, Scan, Scanned, SchemaIndex, confined, scan};
use crate::report::{Details, ObjectReport, Outcome};
use crate::run::Run;
use crate::{Error, FieldValidation, Options, Report};

const OBJECTS: &[DocumentKind] = &[DocumentKind::Manifest, DocumentKind::Crd];

/// Gives the API server's verdict on each object, by the CRDs among the inputs and in [`Options::schemas`].
pub fn validate(options: &Options) -> Result<Report, Error> {
    Run::execute(Command::Validate, options, |run| {
        let scan = scan(run, &run.inputs(), OBJECTS, |tree, _| Loaded::of(tree))?;
        let mut report = Report::new(Command::Validate);
        report.take_in(&scan);
        report.require_input("Kubernetes object")?;

        let mut index = SchemaIndex::default();
        for file in &scan.files {
            index.add(&file.source, &file.read.value.contents, Some(&file.read.value.tree));
        }
        index.add_configured(run, &mut report)?;
        let judge = Judge {
            run,
            kinds: compile_kinds(run, &scan, &index),
            olds: read_olds(run, &mut report)?,
            known_kinds: KnownKinds::new(index.kinds()),
        };
        let results: Vec<_> = scan.files.par_iter().map(|file| judge.file(file)).collect();
        let mut objects = Vec::new();
        for (file, (findings, verdicts)) in scan.files.iter().zip(results) {
            report.add(&file.source.name, findings);
            objects.extend(verdicts);
        }
        require_a_verdict(&report, &objects)?;
        report.notices.extend(judge.notices(&scan));
        objects.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        report.details = Details::Objects(objects);
        Ok(report)
    })
}

struct Loaded {
    tree: Arc<Tree>,
    contents: Contents,
}

impl Loaded {
    fn of(tree: Tree) -> Self {
        Self { contents: Contents::of(&tree), tree: Arc::new(tree) }
    }
}

/// Files such as `kustomization.yaml` have a kind, but no server ever sees them.
fn objects_of(tree: &Tree) -> impl Iterator<Item = Manifest<'_>> {
    let objects = tree
        .documents()
        .filter(|node| OBJECTS.contains(&DocumentKind::of(*node)))
        .map(Manifest::new);
    objects.filter(|object| object.group() != "kustomize.config.k8s.io")
}

fn all_objects(scan: &Scan<Loaded>) -> impl Iterator<Item = Manifest<'_>> {
    scan.files.iter().flat_map(|file| objects_of(&file.read.value.tree))
}

type Kinds<'t> = HashMap<(&'t str, &'t str), KindSchema>;

/// Compiles only the schemas that some object needs.
fn compile_kinds<'t>(run: &Run<'_>, scan: &'t Scan<Loaded>, index: &SchemaIndex) -> Kinds<'t> {
    let examples: HashMap<_, _> =
        all_objects(scan).map(|object| ((object.api_version(), object.kind()), object)).collect();
    let compile = |(key, object): (_, Manifest<'_>)| (key, compile_kind(run, index, &object.gvk()));
    examples.into_par_iter().map(compile).collect()
}

fn compile_kind(run: &Run<'_>, index: &SchemaIndex, gvk: &Gvk) -> KindSchema {
    let mut not_served = None;
    for (_, crd) in index.crds(&gvk.group, &gvk.kind) {
        if let Some(version) = crd.version(&gvk.version).filter(|version| version.is_served()) {
            return KindSchema::of_crd(version, run.releases);
        }
        not_served.get_or_insert_with(|| KindSchema::not_served(&crd));
    }
    for document in index.openapi(gvk).map(OpenApi::new) {
        if let Some(definition) =
            document.definitions().find(|definition| definition.kinds().any(|own| own == *gvk))
        {
            return KindSchema::of_openapi(definition, gvk, run.releases);
        }
    }
    not_served.unwrap_or(KindSchema::Unknown)
}

/// Group, kind, namespace and name.
type Identity = [String; 4];

fn identity(object: Manifest<'_>) -> Identity {
    let namespace =
        Some(object.namespace()).filter(|namespace| *namespace != "default").unwrap_or_default();
    [object.group(), object.kind(), namespace, object.name()].map(str::to_owned)
}

fn read_olds(run: &Run<'_>, report: &mut Report) -> Result<HashMap<Identity, Value>> {
    if run.options.old.is_empty() {
        return Ok(HashMap::default());
    }
    let named = |tree: Tree, _| -> Vec<_> {
        objects_of(&tree)
            .filter(|old| !old.name().is_empty())
            .map(|old| (identity(old), old.node().to_value()))
            .collect()
    };
    let scan = scan(run, &run.options.old, OBJECTS, named)?;
    report.take_in_faults(&scan, "Kubernetes object in --old")?;
    Ok(scan.files.iter().flat_map(|file| file.read.value.iter().cloned()).collect())
}

struct Judge<'a> {
    run: &'a Run<'a>,
    known_kinds: KnownKinds,
    kinds: Kinds<'a>,
    olds: HashMap<Identity, Value>,
}

impl Judge<'_> {
    fn file(&self, file: &Scanned<Loaded>) -> (Vec<rules::Finding>, Vec<ObjectReport>) {
        let (tree, engine) = (&*file.read.value.tree, &self.run.engine);
        let judge = |object: Manifest<'_>| {
            confined(|| engine.validate(object, self.submission(object))).unwrap_or_else(
                |failure| ValidatedObject::failed(object, Arc::unwrap_or_clone(failure)),
            )
        };
        let objects: Vec<_> = objects_of(tree).collect();
        let judged: Vec<_> = objects.into_par_iter().with_min_len(32).map(judge).collect();
        let mut findings =
            engine.validate_text(tree, file.source.role(), &judged, |object| self.schema(object));
        let mut reports = Vec::new();
        for validated in judged {
            findings.extend(validated.findings);
            reports.push(ObjectReport::new(&file.source.name, validated.object));
        }
        (findings, reports)
    }

    fn schema<'s>(&'s self, object: Manifest<'s>) -> &'s KindSchema {
        let kinds: &Kinds<'s> = &self.kinds;
        kinds.get(&(object.api_version(), object.kind())).unwrap_or(&KindSchema::Unknown)
    }

    fn submission<'s>(&'s self, object: Manifest<'s>) -> Submission<'s> {
        let options = self.run.options;
        Submission {
            schema: self.schema(object),
            old: (!self.olds.is_empty()).then(|| self.olds.get(&identity(object))).flatten(),
            known_kinds: &self.known_kinds,
            field_validation: match options.field_validation {
                FieldValidation::Strict => crdvet_apiserver::FieldValidation::Strict,
                FieldValidation::Warn => crdvet_apiserver::FieldValidation::Warn,
                FieldValidation::Ignore => crdvet_apiserver::FieldValidation::Ignore,
            },
            requires_schema: options.requires_schema,
            keeps_stored: options.shows_stored,
        }
    }

    fn notices(&self, scan: &Scan<Loaded>) -> Vec<String> {
        let mut kinds: Vec<_> = self
            .kinds
            .iter()
            .filter(|(_, kind)| kind.is_schema_only())
            .map(|((_, name), _)| name)
            .collect();
        kinds.sort();
        let mut notices = Vec::new();
        if !kinds.is_empty() {
            let kinds = words::listed(&kinds);
            notices.push(format!("schema checks only for {kinds}: an OpenAPI document does not hold what a server checks in code"));
        }
        if !self.olds.is_empty() {
            let updates = all_objects(scan)
                .filter(|object| self.olds.contains_key(&identity(*object)))
                .count();
            notices.push(format!(
                "{} found in --old, and judged as updates; any others as creates",
                words::count(updates, "object")
            ));
        }
        notices
    }
}

/// A run that judged nothing must not pass. One with a malformed file fails by that finding instead.
fn require_a_verdict(report: &Report, objects: &[ObjectReport]) -> Result<()> {
    let mut kinds = Vec::new();
    for object in objects {
        let Outcome::Unknown { api_version, kind } = &object.outcome else { return Ok(()) };
        kinds.push(format!("{kind} in {api_version}"));
    }
    kinds.sort();
    kinds.dedup();
    match &kinds[..] {
        [] if report.findings.iter().any(|finding| finding.facts.rule.is_about_reading()) => Ok(()),
        [] => Err(report.nothing_to_check("Kubernetes object")),
        kinds => Err(Error::new(format!(
            "nothing to check: every object is unknown, with no schema for {}",
            words::listed(kinds)
        ))
        .with_help("name the CRDs, or the cluster's OpenAPI document, with --schemas")),
    }
}
