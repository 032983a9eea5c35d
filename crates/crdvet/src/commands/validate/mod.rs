//! `crdvet validate`: would the API server take these objects?

mod judge;
mod olds;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crdvet_apiserver::Apply;
use crdvet_apiserver::policy::Requester;
use crdvet_deploy::kustomize::{Kustomization, Source, SourceId};
use crdvet_document::{Tree, to_yaml};
use crdvet_project::parallel::InParallel;
use crdvet_project::{Repository, SkipReason};
use crdvet_rules::{
    self as rules, CrdCopies, FileId, FluxEdits, JudgedObject, KindSchema, KnownKinds, Outcome,
    words,
};
use crdvet_schema::{Crd, DocumentKind, Gvk};
use foldhash::{HashMap, HashSet};

use crate::checked::{Checked, Found, nothing_to_check};
use crate::error::{Error, Result};
use crate::options::{ApplyMode, Options};
use crate::report::Details;
use crate::settings::Settings;
use crate::workspace::kustomized::{self, Reconciled};
use crate::workspace::{GivenPolicies, ObjectFiles, Scanned, Schemas, Workspace};
use judge::{Judge, typed_objects};
use olds::{Identity, Olds, identity};

const OBJECTS: &[DocumentKind] = &[DocumentKind::Manifest, DocumentKind::Crd];

/// What must be known of every file before any object can be judged.
struct Summary {
    /// Each `apiVersion` and kind as it is written, and as it is meant.
    types: Vec<((String, String), Gvk)>,
    /// Empty without `--old`.
    identities: Vec<Identity>,
    /// Kept where reading the file again would give more documents, or where Flux edits other files by it.
    tree: Option<Arc<Tree>>,
}

impl Summary {
    fn of(tree: Arc<Tree>, settings: &Settings) -> Self {
        let objects = typed_objects(&tree);
        let types = BTreeMap::from_iter(objects.iter().copied()).into_iter();
        let types = types
            .map(|((api_version, kind), object)| ((api_version.into(), kind.into()), object.gvk()));
        let with_olds = objects.iter().filter(|_| !settings.options.old.is_empty());
        let has_flux = objects.iter().any(|(_, object)| Kustomization::of_flux(*object).is_some());
        Self {
            types: types.collect(),
            identities: with_olds.filter_map(|(_, object)| identity(*object)).collect(),
            tree: (has_flux || !tree.is_whole()).then(|| tree.clone()),
        }
    }

    /// A build may change an object's name and namespace, and even its type. `None` for a file in no build.
    fn of_built(
        file: &Scanned<Self>,
        workspace: &Workspace,
        repository: &Repository,
        settings: &Settings,
    ) -> Option<Self> {
        let builds = Some(repository.all_builds_of(file.id)).filter(|builds| !builds.is_empty())?;
        let (tree, mut headers) =
            (file.value.tree.clone().or_else(|| workspace.tree(file.id).ok())?, Vec::new());
        for document in tree.written_documents() {
            let editions = builds.editions(document);
            headers.extend(editions.iter().map(|edition| to_yaml(&edition.object.to_outline(2))));
        }
        Some(Self::of(Arc::new(Tree::read(headers.join("---\n").into_bytes())), settings))
    }
}

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    let apply = how_applied(&settings.options)?;
    let scan = workspace
        .scan_rendered(&settings.inputs, OBJECTS, |tree, _| Summary::of(tree, settings))?;
    let mut checked = Checked::of(workspace, &scan);
    checked.require_input(workspace, "Kubernetes object")?;
    let schemas = checked.schemas(workspace, &scan)?;

    let of_built = |file| Summary::of_built(file, workspace, &scan.repository, settings);
    let built: Vec<_> = scan.files.iter().map_in_parallel(of_built).collect();
    let summaries = || scan.files.iter().map(|file| &*file.value).chain(built.iter().flatten());
    let types: HashMap<_, _> =
        summaries().flat_map(|file| &file.types).map(|(written, kind)| (written, kind)).collect();
    let kinds = BTreeSet::from_iter(types.values().copied());
    let compiled = schemas.look_up(kinds.iter().copied().cloned().collect());
    let patched: HashMap<_, _> =
        kinds.iter().copied().map_in_parallel(|kind| (kind, schemas.patched(kind))).collect();
    let sent =
        scan.files.iter().zip(&built).map(|(file, built)| built.as_ref().unwrap_or(&file.value));
    let identities: Vec<_> = sent.flat_map(|file| &file.identities).collect();
    let mut flux = FluxEdits::default();
    for (id, tree) in scan.files.iter().filter_map(|file| Some((file.id, file.value.tree.clone()?)))
    {
        flux.add_all_in(&Source::new(SourceId(id.index()), tree));
    }
    let object_files = ObjectFiles::of(&scan);
    let policies =
        GivenPolicies::read(workspace, &[&schemas.configured_objects, &object_files], &schemas);
    checked.add_each(policies.refusals(settings, &checked.files));
    checked.notices.extend(policies.unbound_notice());
    // Nothing says who is going to send the objects.
    let requester = Requester::default();
    let judge = Judge {
        policies: policies.chain(&requester),
        workspace,
        flux,
        settings,
        apply,
        kinds: types
            .iter()
            .map(|((api_version, kind), gvk)| {
                ((&**api_version, &**kind), (&compiled[*gvk], &*patched[*gvk]))
            })
            .collect(),
        olds: &Olds::read(workspace, settings, &identities, &mut checked)?,
        known_kinds: &KnownKinds::new(schemas.all_kinds()),
    };
    let judge_file = |file: &Scanned<Summary>| {
        let tree = match file.value.tree.clone().map_or_else(|| workspace.tree(file.id), Ok) {
            Ok(tree) => tree,
            Err(cause) => return (vec![(file.id, rules::input::unreadable(cause))], Vec::new()),
        };
        judge.file((file.id, file.role), tree, &scan.repository.all_builds_of(file.id))
    };
    let (results, ()) = rayon::join(
        || scan.files.iter().map_in_parallel(judge_file),
        || check_schemas(workspace, settings, &schemas, kinds, &mut checked),
    );
    let mut objects = Vec::new();
    for (file, (findings, verdicts)) in scan.files.iter().zip(results) {
        checked.add_each(findings);
        objects.extend(verdicts.into_iter().map(|verdict| (file.id, verdict)));
    }
    checked.notices.extend(schema_only_notice(&compiled));
    checked.notices.extend(kustomized::failure_notices(workspace, &scan.repository));
    checked.notices.extend(unjudged_notice(workspace, &checked));
    checked.notices.extend(judge.olds.notices(&identities, apply));
    require_a_verdict(workspace, &checked, &objects)?;
    let unknown =
        objects.iter().filter(|(_, object)| matches!(object.outcome, Outcome::Unknown { .. }));
    // A CRD among the inputs is judged as an object too.
    (checked.counts.objects, checked.counts.objects_without_schema) =
        (objects.len(), unknown.count());
    checked.details = Details::Objects(objects);
    Ok(checked)
}

fn unjudged_notice(workspace: &Workspace, checked: &Checked) -> Option<String> {
    let skipped = checked
        .skipped
        .iter()
        .filter(|skipped| skipped.reason == SkipReason::Template)
        .map(|skipped| skipped.file);
    let renditions =
        checked.files.iter().copied().chain(skipped).filter_map(|file| workspace.rendition(file));
    let objects = renditions.map(|rendition| rendition.unjudged_objects()).sum();
    (objects > 0).then(|| {
        let objects = words::count(objects, "object");
        format!("did not judge {objects} of a chart, of which a part depends on a cluster, a certificate or a required value; --render does")
    })
}

fn schema_only_notice(schemas: &HashMap<Gvk, KindSchema>) -> Option<String> {
    let kinds = schemas.iter().filter(|(_, schema)| schema.is_schema_only());
    let kinds = Vec::from_iter(BTreeSet::from_iter(kinds.map(|(gvk, _)| &gvk.kind)));
    (!kinds.is_empty()).then(|| {
        let kinds = words::listed(&kinds);
        format!("schema checks only for {kinds}: an OpenAPI document or a JSON Schema does not hold what a server checks in code")
    })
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
    workspace: &Workspace,
    settings: &Settings,
    schemas: &Schemas<'_>,
    kinds: BTreeSet<&Gvk>,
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
            let templates = [file, original_file].map(|file| workspace.rendition(file));
            let templates = templates.each_ref().map(Option::as_deref);
            let copies = CrdCopies {
                copy: &copy,
                original: &original,
                original_file,
                templates,
                only_version,
            };
            Some((file, engine.check_copies(copies).pop()?))
        });
        let is_an_object = inputs.contains(&original_file) && !original.node().is_derived();
        let verdict = (!is_an_object)
            .then(|| refusals(workspace, settings, schemas, (original_file, &original)));
        Some(((original_file, original.name().to_owned()), verdict, difference))
    };
    let mut judged = HashSet::default();
    for (crd, verdict, difference) in kinds.map_in_parallel(check).flatten().collect::<Vec<_>>() {
        checked.add_each(difference);
        if let Some(verdict) = verdict.filter(|_| judged.insert(crd.clone())) {
            checked.crds += 1;
            checked.add_each(verdict);
        }
    }
}

/// Why the server refuses a CRD, as it is written or as some build leaves it.
fn refusals(
    workspace: &Workspace,
    settings: &Settings,
    schemas: &Schemas<'_>,
    (file, crd): (FileId, &Crd<'_>),
) -> Vec<(FileId, rules::Finding)> {
    let refusal = |crd: &Crd<'_>| {
        let verdict = settings.engine.admit(crd);
        if verdict.is_accepted { Vec::new() } else { verdict.findings }
    };
    let (written, editions) = (refusal(crd), schemas.builds_of(file).editions(crd.node()));
    let mut reconciled = Reconciled::new(workspace, file, written.iter());
    if editions.is_empty() {
        reconciled.leave_all();
    }
    for edition in &editions {
        reconciled.add_crd(edition, |built| {
            built.document(0).map_or(Vec::new(), |crd| refusal(&Crd::new(crd)))
        });
    }
    reconciled.into_findings()
}

/// A run that judged nothing must not pass. One with a malformed file fails by that finding instead.
fn require_a_verdict(
    workspace: &Workspace,
    checked: &Checked,
    objects: &[(FileId, JudgedObject)],
) -> Result<()> {
    let mut kinds = BTreeSet::new();
    for (_, object) in objects {
        let Outcome::Unknown { api_version, kind } = &object.outcome else { return Ok(()) };
        if object.is_seen_by_policy {
            return Ok(());
        }
        kinds.insert(format!("{kind} in {api_version}"));
    }
    let mut unread = checked.findings.iter().filter(|found| found.facts.rule.is_about_reading());
    match (&Vec::from_iter(kinds)[..], unread.next()) {
        ([], Some(_)) => Ok(()),
        ([], None) => Err(nothing_to_check(workspace, &checked.skipped, "Kubernetes object")),
        (kinds, fault) => {
            let kinds = words::listed(kinds);
            let help = match fault {
                Some(Found { file, facts, .. }) => format!(
                    "the schema may be in a file that cannot be read: {}:{}: {}",
                    workspace.name(*file),
                    facts.place.line,
                    facts.headline
                ),
                None => "name the CRDs, or the cluster's OpenAPI document, with --schemas".into(),
            };
            let cause = format!("every object is unknown, with no schema for {kinds}");
            Err(Error::new(format!("nothing to check: {cause}")).with_help(help))
        }
    }
}
