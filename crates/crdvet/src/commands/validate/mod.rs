//! `crdvet validate`: would the API server take these objects?

mod early;
mod judge;
mod olds;

use std::sync::Arc;

use crdvet_apiserver::Apply;
use crdvet_document::Tree;
use crdvet_rules::{
    self as rules, CrdCopies, FileId, JudgedObject, KindSchema, KnownKinds, LaterEdits, Outcome,
    words,
};
use crdvet_schema::{DocumentKind, Gvk};
use foldhash::{HashMap, HashSet};

use crate::checked::{Checked, Found, nothing_to_check};
use crate::error::{Error, Result};
use crate::options::{ApplyMode, Options};
use crate::ordering::{arranged, distinct};
use crate::parallel::InParallel;
use crate::report::Details;
use crate::settings::Settings;
use crate::workspace::{Scan, Scanned, Schemas, Workspace};
use early::{AcceptedFile, EarlyJudge};
use judge::{Judge, typed_objects};
use olds::Olds;

const OBJECTS: &[DocumentKind] = &[DocumentKind::Manifest, DocumentKind::Crd];

/// All that the scan keeps of a file.
enum KeptFile {
    Accepted(AcceptedFile),
    Pending(Arc<Tree>),
}

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    let apply = how_applied(&settings.options)?;
    let listing = workspace.render(workspace.list(&settings.inputs)?.require_present()?)?;
    let configured = workspace.scan_schemas()?;
    let early =
        EarlyJudge::new(settings, apply, Schemas::configured(workspace, configured.as_ref()));
    let scan = workspace.scan_listing(listing, OBJECTS, |tree, role| {
        early.accept(&tree, role).map_or(KeptFile::Pending(tree), KeptFile::Accepted)
    })?;
    let mut checked = Checked::of(workspace, &scan);
    checked.require_input(workspace, "Kubernetes object")?;
    let schemas = checked.schemas_with(workspace, configured, &scan)?;

    let replaced = early.replaced_kinds(&schemas);
    let (mut objects, mut kinds, mut pending) = (Vec::new(), HashSet::default(), Vec::new());
    for file in &scan.files {
        match &*file.value {
            KeptFile::Pending(tree) => pending.push((file, tree.clone())),
            KeptFile::Accepted(own) if own.kinds.iter().any(|kind| replaced.contains(kind)) => {
                match workspace.tree(file.id) {
                    Ok(tree) => pending.push((file, tree)),
                    Err(cause) => checked.add(file.id, [rules::input::unreadable(cause)]),
                }
            }
            KeptFile::Accepted(own) => {
                objects.extend(own.objects.iter().map(|object| (file.id, object.clone())));
                kinds.extend(&own.kinds);
            }
        }
    }
    let run = Run { workspace, settings, apply, scan: &scan, schemas: &schemas };
    objects.extend(run.judge(&pending, kinds, &mut checked)?);
    require_a_verdict(workspace, &checked, &objects)?;
    checked.details = Details::Objects(objects);
    Ok(checked)
}

/// What is known once all inputs have been read.
struct Run<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    apply: Option<Apply<'a>>,
    scan: &'a Scan<KeptFile>,
    schemas: &'a Schemas<'a>,
}

impl Run<'_> {
    /// Judges these files, and the CRDs behind their kinds and behind `earlier_kinds`.
    fn judge(
        &self,
        files: &[(&Scanned<KeptFile>, Arc<Tree>)],
        earlier_kinds: HashSet<&Gvk>,
        checked: &mut Checked,
    ) -> Result<Vec<(FileId, JudgedObject)>> {
        let Self { workspace, settings, apply, scan, schemas } = *self;
        let by_file: Vec<_> =
            files.iter().map_in_parallel(|(_, tree)| typed_objects(tree)).collect();
        let all: Vec<_> = by_file.iter().flatten().map(|(_, object)| *object).collect();
        let used: HashMap<_, _> = by_file.iter().flatten().copied().collect();
        let used = arranged(used.into_iter().map(|(name, object)| (name, object.gvk())));
        let compiled = schemas.look_up(used.iter().map(|(_, kind)| kind.clone()).collect());
        let flux = by_file.iter().flatten().filter(|((_, kind), _)| *kind == "Kustomization");
        let by_flux = LaterEdits::by_flux(flux.map(|(_, object)| *object));
        let judge = Judge {
            settings,
            apply,
            kinds: used.iter().map(|(name, kind)| (*name, &compiled[kind])).collect(),
            olds: &Olds::read(workspace, settings, &all, checked)?,
            known_kinds: &KnownKinds::new(schemas.all_kinds()),
        };
        let judge_file = |position: usize| {
            let ((file, tree), mut edits) = (&files[position], by_flux.clone());
            edits.patches.extend(scan.kustomizations.patches_for(workspace, file.id));
            (file.id, judge.file((tree, file.role), &by_file[position], &edits))
        };
        let kinds = distinct(used.iter().map(|(_, kind)| kind).chain(earlier_kinds));
        let (results, ()) = rayon::join(
            || (0..files.len()).map_in_parallel(judge_file),
            || check_schemas(settings, schemas, kinds, checked),
        );
        let mut objects = Vec::new();
        for (file, (findings, verdicts)) in results {
            checked.add(file, findings);
            objects.extend(verdicts.into_iter().map(|verdict| (file, verdict)));
        }
        checked.notices.extend(schema_only_notice(&compiled));
        checked.notices.extend(judge.olds.notices(&all, apply));
        Ok(objects)
    }
}

fn schema_only_notice(schemas: &HashMap<Gvk, KindSchema>) -> Option<String> {
    let kinds = schemas.iter().filter(|(_, schema)| schema.is_schema_only());
    let kinds = arranged(kinds.map(|(gvk, _)| &gvk.kind));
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
    let mut unread = checked.findings.iter().filter(|found| found.facts.rule.is_about_reading());
    match (&distinct(kinds)[..], unread.next()) {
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
