//! What a chart's release holds under its default values, as far as its templates show without Helm.

use std::ops::Range;

use crdvet_document::template::{Branch, Dialect, Masked, mask};
use crdvet_document::{Node, Position, Tree};
use crdvet_schema::{DocumentKind, Manifest};

use super::chart_file::{dependencies, tree_of};
use super::template_lines::{Lines, block, documents, value_at};
use super::values::Values;
use crate::{ChartFile, FileId, Place};

/// A chart with its subcharts.
pub struct ChartRelease {
    pub(super) name: String,
    /// `Chart.yaml`, and its name there.
    pub(super) place: (FileId, Place),
    pub(super) templates: Vec<Template>,
    /// The CRDs under `crds/`.
    pub(super) unmanaged: Vec<ReleaseObject>,
    /// The dependencies in `Chart.yaml` that are not in `charts/`, and so may hold anything.
    pub(super) absent_subcharts: Vec<String>,
    /// Values or helpers may give objects a `helm.sh/resource-policy`.
    may_add_policy: bool,
}

pub(super) struct Template {
    pub file: FileId,
    pub written: Tree,
    /// `None` where an action is never closed.
    pub masked: Option<Masked>,
    pub objects: Vec<ReleaseObject>,
}

pub(super) struct ReleaseObject {
    pub file: FileId,
    /// Its `kind`.
    pub place: Place,
    /// From its first line to the one after its last.
    pub lines: Range<u32>,
    pub group: String,
    pub kind: String,
    /// Empty where an action has a part in it.
    pub name: String,
    /// For a CRD: the group and the kind that it defines.
    pub defines: Option<(String, String)>,
    pub is_rendered: Certainty,
    /// Helm leaves it behind when it drops out of the release.
    pub is_kept: Certainty,
    /// The events of `helm.sh/hook`.
    pub hooks: Option<String>,
    /// That annotation is surely rendered.
    pub is_hook: bool,
}

/// The steps of `helm install`, in order. Each asks the cluster for the kinds of its own objects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum InstallStep {
    /// The objects that are no hooks get their kinds before anything is applied.
    Mapping,
    PreInstall,
    Applying,
    PostInstall,
}

impl ReleaseObject {
    /// When an install first needs its kind, and when it creates it. `None` if it may not do so at all.
    pub fn install_steps(&self) -> Option<(InstallStep, InstallStep)> {
        let has = |events: &str, event| events.split(',').any(|listed| listed.trim() == event);
        match self.hooks.as_deref() {
            _ if self.is_rendered != Certainty::Yes => None,
            None => Some((InstallStep::Mapping, InstallStep::Applying)),
            Some(_) if !self.is_hook => None,
            Some(events) if has(events, "pre-install") => {
                Some((InstallStep::PreInstall, InstallStep::PreInstall))
            }
            Some(events) if has(events, "post-install") => {
                Some((InstallStep::PostInstall, InstallStep::PostInstall))
            }
            Some(_) => None,
        }
    }
}

/// In the order that makes `min` an "and", and `max` an "or".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    No,
    Unknown,
    Yes,
}

impl From<bool> for Certainty {
    fn from(is_true: bool) -> Self {
        if is_true { Self::Yes } else { Self::No }
    }
}

const POLICY: &str = "helm.sh/resource-policy";

impl ChartRelease {
    /// Without one, only the rules on upgrades apply to the release.
    pub fn has_templated_crd(files: &[ChartFile]) -> bool {
        files.iter().any(|file| file.is_template() && file.mentions("CustomResourceDefinition"))
    }

    /// `None` for a chart with no name. `file_of` gives the id of a file by its name in the chart.
    pub fn read(files: &[ChartFile], file_of: impl Fn(&str) -> FileId) -> Option<Self> {
        let metadata = tree_of(files, "Chart.yaml")?;
        let name = metadata.document(0)?.get("name")?;
        let sets_policy = |file: &ChartFile| {
            let is_shared = file.name.ends_with("values.yaml") || file.name.ends_with(".tpl");
            let is_set = |line: &str| line.contains(POLICY) && !line.trim_start().starts_with('#');
            is_shared && String::from_utf8_lossy(&file.bytes).lines().any(is_set)
        };
        let is_absent = |name: &&str| {
            let folder = format!("charts/{name}/");
            !files.iter().any(|file| file.name.starts_with(&folder))
        };
        let declared = dependencies(&metadata).into_iter().map(|(name, _)| name);
        let mut release = Self {
            absent_subcharts: declared.filter(is_absent).map(str::to_owned).collect(),
            name: name.as_str()?.to_owned(),
            place: (file_of("Chart.yaml"), Place::of(name)),
            templates: Vec::new(),
            unmanaged: Vec::new(),
            may_add_policy: files.iter().any(sets_policy),
        };
        let mut values_by_chart = foldhash::HashMap::default();
        for file in files {
            let (chart, inside) = file.split_subchart();
            if inside.starts_with("crds/") {
                release.unmanaged.extend(crds_in(&file.tree(), file_of(&file.name)));
            } else if file.is_template() && !file.is_partial() && !inside.ends_with("/NOTES.txt") {
                let values =
                    values_by_chart.entry(chart).or_insert_with(|| Values::of(files, chart));
                release.templates.push(release.template(file_of(&file.name), &file.bytes, values));
            }
        }
        Some(release)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &ReleaseObject> {
        self.templates.iter().flat_map(|template| &template.objects)
    }

    fn template(&self, file: FileId, bytes: &[u8], values: &Values) -> Template {
        let written = Tree::of_go_text(bytes.to_vec());
        let masked = mask(written.text(), Dialect::Go).ok();
        let mut objects = Vec::new();
        if let Some(masked) = &masked {
            let may_add_policy = self.may_add_policy;
            let reader = ObjectReader { file, written: &written, masked, values, may_add_policy };
            objects.extend(documents(&masked.text).iter().filter_map(|lines| reader.object(lines)));
        }
        Template { file, written, masked, objects }
    }
}

fn crds_in(tree: &Tree, file: FileId) -> Vec<ReleaseObject> {
    let object = |node: Node<'_>| {
        let text = |path| node.at(path).and_then(Node::as_str).unwrap_or_default().to_owned();
        let crd = Manifest::new(node);
        ReleaseObject {
            file,
            place: Place::of(node.get("kind").unwrap_or(node)),
            lines: 0..0,
            group: crd.group().to_owned(),
            kind: crd.kind().to_owned(),
            name: crd.name().to_owned(),
            defines: Some((text(&["spec", "group"]), text(&["spec", "names", "kind"]))),
            is_rendered: Certainty::No,
            is_kept: Certainty::Yes,
            hooks: None,
            is_hook: false,
        }
    };
    tree.documents()
        .filter(|node| DocumentKind::of(*node) == DocumentKind::Crd)
        .map(object)
        .collect()
}

/// Reads the objects of one template.
struct ObjectReader<'a> {
    file: FileId,
    written: &'a Tree,
    masked: &'a Masked,
    values: &'a Values,
    may_add_policy: bool,
}

impl ObjectReader<'_> {
    fn object(&self, lines: &Lines<'_>) -> Option<ReleaseObject> {
        let text = |path: &[&str]| {
            value_at(lines, path).map(|(_, text)| text).filter(|text| !self.is_computed(text))
        };
        let (kind_line, kind) = value_at(lines, &["kind"])?;
        let group = text(&["apiVersion"])
            .and_then(|api_version| api_version.split_once('/'))
            .map_or("", |(group, _)| group);
        let is_crd = kind == "CustomResourceDefinition";
        let defined = |path| text(path).unwrap_or_default().to_owned();
        let annotation = |name| value_at(lines, &["metadata", "annotations", name]);
        let hook = annotation("helm.sh/hook");
        let metadata = block(lines, "metadata").unwrap_or_default();
        let metadata =
            metadata.first().zip(metadata.last()).map_or(0..=0, |(first, last)| first.0..=last.0);
        let has_hole = self.masked.holes.iter().any(|hole| metadata.contains(&hole.line));
        let start = self.written.offset(Position { line: kind_line, column: 1 });
        Some(ReleaseObject {
            file: self.file,
            place: Place::span(self.written.line_span(start)),
            lines: lines[0].0..lines[lines.len() - 1].0 + 1,
            group: group.to_owned(),
            kind: kind.to_owned(),
            name: defined(&["metadata", "name"]),
            defines: is_crd
                .then(|| (defined(&["spec", "group"]), defined(&["spec", "names", "kind"]))),
            is_rendered: self.is_rendered(kind_line),
            is_kept: match annotation(POLICY) {
                Some((line, "keep")) => self.is_rendered(line),
                Some((_, policy)) if self.is_computed(policy) => Certainty::Unknown,
                Some(_) => Certainty::No,
                None if has_hole && self.may_add_policy => Certainty::Unknown,
                None => Certainty::No,
            },
            hooks: hook.map(|(_, events)| events.to_owned()),
            is_hook: hook.is_some_and(|(line, _)| self.is_rendered(line) == Certainty::Yes),
        })
    }

    /// `value` is a slice of the masked text.
    fn is_computed(&self, value: &str) -> bool {
        let start = value.as_ptr().addr() - self.masked.text.as_ptr().addr();
        self.masked.has_hole_in(start..start + value.len())
    }

    fn is_rendered(&self, line: u32) -> Certainty {
        let around = self.masked.branches.iter().filter(|branch| branch.lines.contains(&line));
        around.map(|branch| self.is_taken(branch)).fold(self.values.is_enabled, Certainty::min)
    }

    /// Only an `if` that has a line to itself is worked out.
    fn is_taken(&self, branch: &Branch) -> Certainty {
        let start = self.written.offset(Position { line: branch.lines.start, column: 1 });
        let line = self.written.text()[self.written.line_span(start)].trim();
        let action = line.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        let Some(condition) =
            action.and_then(|action| action.trim_matches(['-', ' ']).strip_prefix("if "))
        else {
            return Certainty::Unknown;
        };
        match self.values.holds(condition) {
            Certainty::No if branch.has_alternative => Certainty::Unknown,
            answer => answer,
        }
    }
}
