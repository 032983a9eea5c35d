//! `crdvet validate`: would the API server take these objects?

use std::sync::Arc;

use crdvet_apiserver::{Request, Resource};
use crdvet_document::{Node, Tree};
use crdvet_rules::{self as rules, Command, Findings, object, words};
use crdvet_schema::{Crd, DocumentKind, Gvk, Manifest, OpenApi, Release};
use foldhash::{HashMap, HashSet};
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
            index: &index,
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

/// What the schemas say of an `apiVersion` and a kind.
enum Kind {
    /// Compiled for each release of the run, oldest first.
    Served(Vec<Resource>),
    /// The versions that are served instead.
    NotServed(Vec<String>),
    Unknown,
}

type Kinds<'t> = HashMap<(&'t str, &'t str), Kind>;

/// Compiles only the schemas that some object needs.
fn compile_kinds<'t>(run: &Run<'_>, scan: &'t Scan<Loaded>, index: &SchemaIndex) -> Kinds<'t> {
    let examples: HashMap<_, _> =
        all_objects(scan).map(|object| ((object.api_version(), object.kind()), object)).collect();
    let compile = |(key, object): (_, Manifest<'_>)| (key, compile_kind(run, index, &object.gvk()));
    examples.into_par_iter().map(compile).collect()
}

fn compile_kind(run: &Run<'_>, index: &SchemaIndex, gvk: &Gvk) -> Kind {
    let for_each_release = |compile: &dyn Fn(Release) -> Resource| {
        Kind::Served(run.releases.iter().map(compile).collect())
    };
    let mut served_instead = None;
    for (_, crd) in index.crds(&gvk.group, &gvk.kind) {
        if let Some(version) = crd.version(&gvk.version).filter(|version| version.is_served()) {
            return for_each_release(&|release| Resource::from_crd(version, release));
        }
        served_instead.get_or_insert_with(|| object::served_versions(&crd));
    }
    for document in index.openapi(gvk).map(OpenApi::new) {
        if let Some(definition) =
            document.definitions().find(|definition| definition.kinds().any(|own| own == *gvk))
        {
            return for_each_release(&|release| {
                Resource::from_openapi(definition, gvk.clone(), release)
            });
        }
    }
    served_instead.map_or(Kind::Unknown, Kind::NotServed)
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
    index: &'a SchemaIndex,
    kinds: Kinds<'a>,
    olds: HashMap<Identity, Value>,
}

impl Judge<'_> {
    fn file(&self, file: &Scanned<Loaded>) -> (Vec<rules::Finding>, Vec<ObjectReport>) {
        let tree = &file.read.value.tree;
        let judge = |object: Manifest<'_>| {
            let mut findings = self.run.engine.findings(file.source.role());
            let outcome = confined(|| self.object(&mut findings, object));
            let mut findings = findings.finish();
            let outcome = outcome.unwrap_or_else(|failure| {
                findings.push(Arc::unwrap_or_clone(failure));
                unknown(object)
            });
            let line = tree.position(object.node().span().start).line;
            (
                findings,
                ObjectReport {
                    file: file.source.name.clone(),
                    line,
                    subject: object.subject(),
                    outcome,
                },
            )
        };
        let objects: Vec<_> = objects_of(tree).collect();
        let (findings, verdicts): (Vec<_>, _) =
            objects.into_par_iter().with_min_len(32).map(judge).unzip();
        let mut findings: Vec<_> = findings.into_iter().flatten().collect();
        findings.append(&mut self.check_text(file, &findings));
        (findings, verdicts)
    }

    /// The YAML rules, less their guesses about scalars of which the schema or a refusal says more.
    fn check_text(
        &self,
        file: &Scanned<Loaded>,
        refusals: &[rules::Finding],
    ) -> Vec<rules::Finding> {
        let tree = &file.read.value.tree;
        let mut findings = self.run.engine.findings(file.source.role());
        self.run.engine.check_text(&mut findings, tree);
        let mut findings = findings.finish();
        if findings.is_empty() {
            return findings;
        }
        let is_settled = |scalar: &Node<'_>| match self.kind(Manifest::new(scalar.document())) {
            Kind::Served(resources) => object::is_settled_by_schema(*scalar, &resources[0]),
            _ => false,
        };
        let settled = tree.ambiguous_scalars().filter(is_settled).map(|scalar| scalar.span().start);
        let refused = refusals.iter().flat_map(|finding| &finding.fixes).map(|fix| fix.quote.start);
        let places: HashSet<_> = settled
            .chain(refused)
            .map(|offset| tree.position(offset))
            .map(|p| (p.line, p.column))
            .collect();
        findings.retain(|finding| {
            !object::is_guess_at(finding, |place| places.contains(&(place.line, place.column)))
        });
        findings
    }

    fn kind<'s>(&'s self, object: Manifest<'s>) -> &'s Kind {
        let kinds: &Kinds<'s> = &self.kinds;
        kinds.get(&(object.api_version(), object.kind())).unwrap_or(&Kind::Unknown)
    }

    fn object(&self, findings: &mut Findings<'_>, object: Manifest<'_>) -> Outcome {
        if DocumentKind::of(object.node()) == DocumentKind::Crd {
            let is_admitted = self.run.engine.admit(findings, &Crd::new(object.node()));
            return if is_admitted { Outcome::Accepted { stored: None } } else { Outcome::Refused };
        }
        findings
            .about(&object.subject(), Some(object.version()).filter(|version| !version.is_empty()));
        match self.kind(object) {
            _ if object.kind().is_empty() || object.api_version().is_empty() => {
                object::report_untyped(findings, object)
            }
            Kind::Served(resources) => return self.submit(findings, object, resources),
            Kind::NotServed(served) => object::report_not_served(findings, object, served),
            Kind::Unknown => {
                if self.run.options.requires_schema {
                    object::report_no_schema(findings, object, self.index.kinds(object.group()));
                }
                return unknown(object);
            }
        }
        Outcome::Refused
    }

    /// In a range of releases, an object is accepted only if each of them takes it.
    fn submit(
        &self,
        findings: &mut Findings<'_>,
        object: Manifest<'_>,
        resources: &[Resource],
    ) -> Outcome {
        let mut old =
            (!self.olds.is_empty()).then(|| self.olds.get(&identity(object)).cloned()).flatten();
        if let Some(old) = &mut old {
            // With no webhook, this is all that conversion does.
            old["apiVersion"] = object.api_version().into();
        }
        let fields = match self.run.options.field_validation {
            FieldValidation::Strict => crdvet_apiserver::FieldValidation::Strict,
            FieldValidation::Warn => crdvet_apiserver::FieldValidation::Warn,
            FieldValidation::Ignore => crdvet_apiserver::FieldValidation::Ignore,
        };
        let mut outcome = None;
        findings.per_release(|findings, release| {
            let resource =
                &resources[usize::from(release.minor() - self.run.releases.oldest().minor())];
            let verdict = resource.judge(
                object.node().to_value(),
                old.as_ref().map_or(Request::Create, Request::Update),
                fields,
            );
            object::report_verdict(findings, object.node(), resource, &verdict);
            match verdict.outcome {
                Ok(stored) => drop(outcome.get_or_insert(Outcome::Accepted {
                    stored: self.run.options.shows_stored.then_some(stored),
                })),
                Err(_) => outcome = Some(Outcome::Refused),
            }
        });
        outcome.unwrap_or(Outcome::Refused)
    }

    fn notices(&self, scan: &Scan<Loaded>) -> Vec<String> {
        let is_schema_only =
            |kind: &Kind| matches!(kind, Kind::Served(resources) if resources[0].is_schema_only());
        let mut kinds: Vec<_> = self
            .kinds
            .iter()
            .filter(|(_, kind)| is_schema_only(kind))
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

fn unknown(object: Manifest<'_>) -> Outcome {
    Outcome::Unknown {
        api_version: object.api_version().to_owned(),
        kind: object.kind().to_owned(),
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
        [] if report.findings.iter().any(|finding| finding.facts.rule.group() == "input") => Ok(()),
        [] => Err(report.nothing_to_check("Kubernetes object")),
        kinds => Err(Error::new(format!(
            "nothing to check: every object is unknown, with no schema for {}",
            words::listed(kinds)
        ))
        .with_help("name the CRDs, or the cluster's OpenAPI document, with --schemas")),
    }
}
