//! Gathers the objects of a kustomization, after `api/internal/target/kusttarget.go`.

mod edits;

use std::sync::Arc;

use crdvet_document::{FieldPath, Kind};
use foldhash::HashSet;

use super::merge::ListSchema;
use super::object::Object;
use super::references::follow_renames;
use super::value::{HoleCause, Value};
use super::{Failure, Files, Site, Source, SourceId, generators};

/// Bases that each include the next one twice would take for ever.
const MOST_KUSTOMIZATIONS: usize = 2_000;
const MOST_LEVELS: usize = 100;

/// What a kustomization gives. A step that fails is left out, and the rest goes on.
#[derive(Default)]
pub struct Build {
    pub objects: Vec<Object>,
    pub gaps: Vec<Gap>,
    /// The kustomizations, and the files of their patches and transformers.
    pub edits: Vec<SourceId>,
}

/// An entry of a kustomization whose effect is not in the build.
pub struct Gap {
    pub cause: GapCause,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapCause {
    /// It is remote or missing, or does not parse.
    NotAtHand,
    HelmChart,
    /// A generator or a transformer that is not built in, or the name references that `crds` declares.
    Plugin,
    /// kustomize gives up here, unless another gap supplies what is missing.
    Failure(Failure),
}

pub fn build(kustomization: &Arc<Source>, files: &dyn Files) -> Build {
    let (gaps, edits, open) = Default::default();
    let mut builder = Builder { files, gaps, edits, open, count: 0, schema: ListSchema::Absent };
    let mut gathered = Gathered::default();
    builder.add_kustomization(kustomization, &mut gathered);
    let objects = builder.finish(gathered);
    Build { objects, gaps: builder.gaps, edits: builder.edits }
}

/// What passes from a base to its overlay.
#[derive(Default)]
struct Gathered {
    objects: Vec<Object>,
    /// The files of `configurations`.
    configurations: Vec<Value>,
    /// Each as `$(NAME)`.
    variables: Vec<String>,
}

struct Builder<'f> {
    files: &'f dyn Files,
    gaps: Vec<Gap>,
    edits: Vec<SourceId>,
    /// The kustomizations on the way to the one at hand.
    open: Vec<SourceId>,
    count: usize,
    schema: ListSchema,
}

impl Builder<'_> {
    fn gap(&mut self, cause: GapCause, entry: &Value) {
        self.gaps.push(Gap { cause, site: entry.site.clone() });
    }

    fn note(&mut self, outcome: Result<(), Failure>, entry: &Value) {
        if let Err(failure) = outcome {
            self.gap(GapCause::Failure(failure), entry);
        }
    }

    /// The kustomization at hand. Paths start there, also those in a transformer's own file.
    fn current(&self, entry: &Value) -> SourceId {
        self.open.last().copied().unwrap_or(entry.site.file())
    }

    /// The file that an entry names, or the YAML that it holds itself. `None` leaves a gap.
    fn read(&mut self, entry: &Value) -> Option<Arc<Source>> {
        let text = entry.text();
        let source = match text.contains('\n') || text.starts_with('{') {
            true => Some(Source::inline(&entry.site)),
            false => self.files.yaml(self.current(entry), &text),
        };
        if !source
            .as_ref()
            .is_some_and(|source| source.tree.faults().is_empty() && source.tree.is_whole())
        {
            self.gap(GapCause::NotAtHand, entry);
        }
        source
    }

    /// As [`Self::read`], for a file that says how to edit objects.
    fn read_edit(&mut self, entry: &Value) -> Option<Arc<Source>> {
        self.read(entry).inspect(|source| self.edits.push(source.id))
    }

    fn add_kustomization(&mut self, source: &Arc<Source>, gathered: &mut Gathered) {
        let Some(kustomization) = source.documents().next().map(Value::written) else { return };
        self.count += 1;
        if self.open.contains(&source.id)
            || self.open.len() > MOST_LEVELS
            || self.count > MOST_KUSTOMIZATIONS
        {
            return self.note(Err("the bases form a cycle, or are too many"), &kustomization);
        }
        self.open.push(source.id);
        self.edits.push(source.id);
        if kustomization.setting("openapi").is_some_and(|schema| schema.setting("path").is_some()) {
            self.schema = ListSchema::Custom;
        }
        for entry in ["resources", "bases"].iter().flat_map(|key| kustomization.list_setting(key)) {
            self.add_resource(&entry, gathered);
        }
        for entry in kustomization.list_setting("configurations") {
            let file = self.read(&entry);
            gathered
                .configurations
                .extend(file.iter().flat_map(Source::documents).map(Value::written));
        }
        self.run_generators(&kustomization, gathered);
        // A component edits all that its includer has so far.
        for entry in kustomization.list_setting("components") {
            match self.files.kustomization(source.id, &entry.text()) {
                Some(component) => self.add_kustomization(&component, gathered),
                None => self.run_unknown(GapCause::NotAtHand, &entry, gathered),
            }
        }
        self.run_transformers(&kustomization, gathered);
        let variables = kustomization.list_setting("vars").into_iter();
        gathered
            .variables
            .extend(variables.map(|variable| format!("$({})", variable.text_setting("name"))));
        self.open.pop();
    }

    fn add_resource(&mut self, entry: &Value, gathered: &mut Gathered) {
        if let Some(kustomization) = self.files.kustomization(entry.site.file(), &entry.text()) {
            let mut base = Gathered::default();
            self.add_kustomization(&kustomization, &mut base);
            gathered.objects.extend(base.objects);
            gathered.configurations.extend(base.configurations);
            gathered.variables.extend(base.variables);
        } else if let Some(file) = self.read(entry) {
            gathered.objects.extend(
                file.documents().filter(|site| site.node().kind() == Kind::Map).map(Object::new),
            );
        }
    }

    /// The configs that `generators` or `transformers` lists. `None` for one that is not at hand.
    fn plugin_configs(&mut self, entry: &Value) -> Option<Vec<Value>> {
        let (mut configs, gaps) = (Gathered::default(), self.gaps.len());
        self.add_resource(entry, &mut configs);
        self.edits.extend(configs.objects.iter().map(|config| config.origin().file()));
        (self.gaps.len() == gaps)
            .then(|| configs.objects.into_iter().map(|config| config.value).collect())
    }

    fn run_generators(&mut self, kustomization: &Value, gathered: &mut Gathered) {
        let common = kustomization.setting("generatorOptions");
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            for entry in kustomization.list_setting(key) {
                let outcome = generators::generate(
                    &mut gathered.objects,
                    kind,
                    (&entry, common.as_ref()),
                    self.files,
                );
                self.note(outcome, &entry);
            }
        }
        for (key, cause) in [
            ("helmCharts", GapCause::HelmChart),
            ("helmChartInflationGenerator", GapCause::HelmChart),
            ("generators", GapCause::Plugin),
            ("crds", GapCause::Plugin),
        ] {
            kustomization.list_setting(key).iter().for_each(|entry| self.gap(cause, entry));
        }
    }

    /// For a step that may change anything.
    fn run_unknown(&mut self, cause: GapCause, entry: &Value, gathered: &mut Gathered) {
        self.gap(cause, entry);
        gathered.objects.iter_mut().for_each(|object| object.value.hole = Some(HoleCause::Plugin));
    }

    /// The steps that only the outermost kustomization takes.
    fn finish(
        &mut self,
        Gathered { mut objects, configurations, variables }: Gathered,
    ) -> Vec<Object> {
        for object in objects.iter_mut().filter(|object| object.needs_hash) {
            object.store_id();
            if let Some(name) =
                object.value.at_path_mut(&FieldPath::default().field("metadata").field("name"))
            {
                name.hole = Some(HoleCause::NameHash);
            }
        }
        follow_renames(&mut objects, &configurations);
        objects.retain(|object| {
            let local =
                object.value.at(&["metadata", "annotations", "config.kubernetes.io/local-config"]);
            local.is_none_or(|local| local.text() == "false")
        });
        let mut ids = HashSet::default();
        for object in &mut objects {
            object.tidy_annotations();
            object.mark_shared_pairs();
            mark_variables(&mut object.value, &variables);
            let id = object.id();
            if !ids.insert((id.effective_namespace().to_owned(), id.name, id.gvk))
                && !object.needs_hash
            {
                self.note(Err("two objects have the same kind and name"), &object.value);
            }
        }
        objects
    }
}

fn mark_variables(object: &mut Value, variables: &[String]) {
    if variables.is_empty() {
        return;
    }
    let has_variable = |_: &FieldPath, value: &Value| {
        let text = value.text();
        variables.iter().any(|variable| text.contains(variable))
    };
    for (path, _) in object.find(&|value| value.may_mention("$("), &has_variable) {
        object
            .at_path_mut(&path)
            .into_iter()
            .for_each(|value| value.hole = Some(HoleCause::Variable));
    }
}
