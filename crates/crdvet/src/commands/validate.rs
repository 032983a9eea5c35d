//! `crdvet validate`: would the API server take these objects?

use std::sync::Arc;

use crdvet_apiserver::Apply;
use crdvet_document::Tree;
use crdvet_rules::{
    self as rules, CrdCopies, FileId, JudgedObject, KindSchema, KnownKinds, LaterEdits, Outcome,
    Submission, ValidatedObject, words,
};
use crdvet_schema::{DocumentKind, Gvk, Manifest};
use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::checked::{Checked, nothing_to_check};
use crate::error::{Error, Result};
use crate::options::{ApplyMode, FieldValidation, Options};
use crate::ordering::{Arrange, arranged, distinct};
use crate::parallel::InParallel;
use crate::report::Details;
use crate::settings::Settings;
use crate::workspace::{Scan, Scanned, Schemas, Workspace, confined};

const OBJECTS: &[DocumentKind] = &[DocumentKind::Manifest, DocumentKind::Crd];

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    let apply = how_applied(&settings.options)?;
    let scan = workspace.scan_rendered(&settings.inputs, OBJECTS, |tree, _| tree)?;
    let mut checked = Checked::of(workspace, &scan);
    checked.require_input(workspace, "Kubernetes object")?;
    let schemas = checked.schemas(workspace, &scan)?;
    let files: Vec<_> =
        scan.files.iter().map_in_parallel(|file| typed_objects(&file.value)).collect();
    let used: HashMap<_, _> = files.iter().flatten().copied().collect();
    let used = arranged(used.into_iter().map(|(key, object)| (key, object.gvk())));
    let compiled = schemas.look_up(used.iter().map(|(_, kind)| kind.clone()).collect());
    let kustomizations = files.iter().flatten().filter(|((_, kind), _)| *kind == "Kustomization");
    let by_flux = LaterEdits::by_flux(kustomizations.map(|(_, object)| *object));
    let judge_file =
        |judge: &Judge<'_>, (file, objects): (&Scanned<Arc<Tree>>, &Vec<Typed<'_>>)| {
            let mut edits = by_flux.clone();
            edits.patches.extend(scan.kustomizations.patches_for(workspace, file.id));
            judge.file(file, objects, &edits)
        };
    let judge = Judge {
        settings,
        apply,
        kinds: used.iter().map(|(key, kind)| (*key, &compiled[kind])).collect(),
        olds: read_olds(workspace, settings, &scan, &mut checked)?,
        known_kinds: KnownKinds::new(schemas.all_kinds()),
    };
    let (results, ()) = rayon::join(
        || {
            scan.files
                .iter()
                .zip(&files)
                .map_in_parallel(|file| judge_file(&judge, file))
                .collect::<Vec<_>>()
        },
        || {
            check_schemas(
                settings,
                &schemas,
                used.iter().map(|(_, kind)| kind).collect(),
                &mut checked,
            )
        },
    );
    let mut objects = Vec::new();
    for (file, (findings, verdicts)) in scan.files.iter().zip(results) {
        checked.add(file.id, findings);
        objects.extend(verdicts.into_iter().map(|verdict| (file.id, verdict)));
    }
    require_a_verdict(workspace, &checked, &objects)?;
    checked.notices.extend(judge.notices(&scan));
    checked.details = Details::Objects(objects);
    Ok(checked)
}

fn how_applied(options: &Options) -> Result<Option<Apply<'_>>> {
    match (options.apply, options.field_manager.as_deref()) {
        (Some(ApplyMode::Server), Some("")) => Err(Error::new("--field-manager is empty")),
        (Some(ApplyMode::Server), manager) => {
            Ok(Some(Apply::Server { manager: manager.unwrap_or("kubectl") }))
        }
        (_, Some(_)) => Err(Error::new("only a server-side apply has a field manager")
            .with_help("add `--apply server`")),
        (Some(ApplyMode::Client), None) => Ok(Some(Apply::Client)),
        (None, None) => Ok(None),
    }
}

/// A verdict is worth nothing if the server would refuse the CRD behind it, or may have another copy.
fn check_schemas(
    settings: &Settings,
    schemas: &Schemas<'_>,
    kinds: Vec<&Gvk>,
    checked: &mut Checked,
) {
    /// A catalog has a copy for each release, and one difference is enough to tell of them.
    const MOST_RIVALS: usize = 64;
    let engine = &settings.engine;
    // CRDs among the inputs are judged as objects.
    let inputs: HashSet<_> = checked.files.iter().copied().collect();
    let check = |kind: &Gvk| {
        let mut crds = schemas.serving(kind);
        let (original_file, original) = crds.next()?;
        let difference = crds.take(MOST_RIVALS).find_map(|(file, copy)| {
            let only_version = Some(&*kind.version);
            let copies =
                CrdCopies { copy: &copy, original: &original, original_file, only_version };
            Some((file, engine.check_copies(copies).pop()?))
        });
        let is_an_object = inputs.contains(&original_file) && !original.node().is_derived();
        let verdict = (!is_an_object).then(|| engine.admit(&original));
        Some(((original_file, original.name().to_owned()), verdict, difference))
    };
    let mut judged = HashSet::default();
    for (crd, verdict, difference) in kinds.map_in_parallel(check).flatten().collect::<Vec<_>>() {
        checked.add_each(difference);
        if let Some(verdict) = verdict.filter(|_| judged.insert(crd.clone())) {
            checked.crds += 1;
            checked.add(crd.0, verdict.findings.into_iter().filter(|_| !verdict.is_accepted));
        }
    }
}

/// Files such as `kustomization.yaml` have a kind, but no server ever sees them.
fn objects_of(tree: &Tree) -> impl Iterator<Item = Manifest<'_>> {
    let objects = tree
        .written_documents()
        .filter(|node| OBJECTS.contains(&DocumentKind::of(*node)))
        .map(Manifest::new);
    objects.filter(|object| object.group() != "kustomize.config.k8s.io")
}

/// An object with its `apiVersion` and kind.
type Typed<'t> = ((&'t str, &'t str), Manifest<'t>);

fn typed_objects(tree: &Tree) -> Vec<Typed<'_>> {
    objects_of(tree).map(|object| ((object.api_version(), object.kind()), object)).collect()
}

fn all_objects(scan: &Scan<Arc<Tree>>) -> impl Iterator<Item = Manifest<'_>> {
    scan.files.iter().flat_map(|file| objects_of(&file.value))
}

type Kinds<'t> = HashMap<(&'t str, &'t str), &'t KindSchema>;

/// Group, kind, namespace and name.
type Identity = [String; 4];

fn identity(object: Manifest<'_>) -> Identity {
    let namespace =
        Some(object.namespace()).filter(|namespace| *namespace != "default").unwrap_or_default();
    [object.group(), object.kind(), namespace, object.name()].map(str::to_owned)
}

/// Keeps only those that have a namesake among the inputs.
fn read_olds(
    workspace: &Workspace,
    settings: &Settings,
    inputs: &Scan<Arc<Tree>>,
    checked: &mut Checked,
) -> Result<HashMap<Identity, Value>> {
    let mut olds = HashMap::default();
    if settings.options.old.is_empty() {
        return Ok(olds);
    }
    let wanted: HashSet<_> =
        all_objects(inputs).filter(|own| !own.name().is_empty()).map(identity).collect();
    let read = |old: Manifest<'_>| {
        Some(Box::new((wanted.get(&identity(old))?.clone(), old.node().to_value())))
    };
    let keep = |_, _, old: &Option<Box<_>>| olds.extend(old.as_deref().cloned());
    checked.consult_dumps(
        workspace,
        workspace.read_dumps(&settings.options.old, read, keep)?,
        "--old",
    )?;
    Ok(olds)
}

struct Judge<'a> {
    settings: &'a Settings,
    apply: Option<Apply<'a>>,
    known_kinds: KnownKinds,
    kinds: Kinds<'a>,
    olds: HashMap<Identity, Value>,
}

impl Judge<'_> {
    fn file(
        &self,
        file: &Scanned<Arc<Tree>>,
        objects: &[Typed<'_>],
        edits: &LaterEdits,
    ) -> (Vec<rules::Finding>, Vec<JudgedObject>) {
        let (tree, engine) = (&*file.value, &self.settings.engine);
        let judge = |&(key, object): &Typed<'_>| {
            confined(|| engine.validate(object, self.submission((key, object), edits)))
                .unwrap_or_else(|failure| {
                    ValidatedObject::failed(object, Arc::unwrap_or_clone(failure))
                })
        };
        let judge_some = |some: &[Typed<'_>]| some.iter().map(judge).collect::<Vec<_>>();
        let judged: Vec<_> = objects.chunks(32).map_in_parallel(judge_some).flatten().collect();
        let mut findings = engine.validate_text(tree, file.role, &judged, |object| {
            self.schema((object.api_version(), object.kind()))
        });
        let mut reports = Vec::new();
        for validated in judged {
            findings.extend(validated.findings);
            reports.push(validated.object);
        }
        (findings, reports)
    }

    fn schema<'s>(&'s self, key: (&'s str, &'s str)) -> &'s KindSchema {
        let kinds: &Kinds<'s> = &self.kinds;
        kinds.get(&key).copied().unwrap_or(&KindSchema::Unknown)
    }

    fn submission<'s>(&'s self, (key, object): Typed<'s>, edits: &'s LaterEdits) -> Submission<'s> {
        let options = &self.settings.options;
        Submission {
            schema: self.schema(key),
            old: (!self.olds.is_empty()).then(|| self.olds.get(&identity(object))).flatten(),
            apply: self.apply,
            known_kinds: &self.known_kinds,
            field_validation: match options.field_validation {
                FieldValidation::Strict => crdvet_apiserver::FieldValidation::Strict,
                FieldValidation::Warn => crdvet_apiserver::FieldValidation::Warn,
                FieldValidation::Ignore => crdvet_apiserver::FieldValidation::Ignore,
            },
            requires_schema: options.requires_schema,
            keeps_stored: options.shows_stored,
            edits,
        }
    }

    fn notices(&self, scan: &Scan<Arc<Tree>>) -> Vec<String> {
        let mut kinds: Vec<_> = self
            .kinds
            .iter()
            .filter(|(_, kind)| kind.is_schema_only())
            .map(|((_, name), _)| name)
            .collect();
        kinds.arrange();
        let mut notices = Vec::new();
        if !kinds.is_empty() {
            let kinds = words::listed(&kinds);
            notices.push(format!("schema checks only for {kinds}: an OpenAPI document or a JSON Schema does not hold what a server checks in code"));
        }
        if !self.olds.is_empty() {
            let olds: Vec<_> =
                all_objects(scan).filter_map(|object| self.olds.get(&identity(object))).collect();
            notices.push(format!(
                "{} found in --old, and judged as updates; any others as creates",
                words::count(olds.len(), "object")
            ));
            notices.extend(self.apply.and_then(|how| without_record(how, &olds)));
        }
        notices
    }
}

/// An apply removes only what the live object records as applied before.
fn without_record(how: Apply<'_>, olds: &[&Value]) -> Option<String> {
    let count = olds.iter().filter(|old| !how.has_record_in(old)).count();
    let (record, hint) = match how {
        Apply::Server { manager } => (
            format!("an apply by `{manager}`"),
            "; name the manager with --field-manager, and get the objects with `--show-managed-fields`",
        ),
        Apply::Client => ("an earlier `kubectl apply`".to_owned(), ""),
    };
    (count > 0).then(|| {
        format!("no record of {record} in {count} of them, so no field was removed there{hint}")
    })
}

/// A run that judged nothing must not pass. One with a malformed file fails by that finding instead.
fn require_a_verdict(
    workspace: &Workspace,
    checked: &Checked,
    objects: &[(FileId, JudgedObject)],
) -> Result<()> {
    let mut kinds = Vec::new();
    for (_, object) in objects {
        let Outcome::Unknown { api_version, kind } = &object.outcome else { return Ok(()) };
        kinds.push(format!("{kind} in {api_version}"));
    }
    match &distinct(kinds)[..] {
        [] if checked.findings.iter().any(|finding| finding.facts.rule.is_about_reading()) => {
            Ok(())
        }
        [] => Err(nothing_to_check(workspace, &checked.skipped, "Kubernetes object")),
        kinds => Err(Error::new(format!(
            "nothing to check: every object is unknown, with no schema for {}",
            words::listed(kinds)
        ))
        .with_help("name the CRDs, or the cluster's OpenAPI document, with --schemas")),
    }
}
