//! `helm template` with the default values (`Render` in Helm's pkg/engine).

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use crdvet_document::{Node, Tree};
use crdvet_golang::strconv::format_float;
use crdvet_schema::{Crd, DocumentKind};

use super::ChartFile;
use super::charts::Chart;
use super::exec::{Definition, Engine};
use super::rendition::{Rendition, TemplateFault, TemplateFaultKind};
use super::template::{self, Node as TemplateNode, crd_kind_lines};
use super::text::{ChartSpan, Text, Unknowable};
use super::value::{Map, Value};
use crate::built_in_apis;

/// What `helm template` calls a release that has no name, and where `--render` puts it.
const RELEASE_NAME: &str = "release-name";
pub const NAMESPACE: &str = "default";

/// A chart under its default values, on one release of Kubernetes.
pub struct RenderedChart {
    pub name: String,
    pub files: Arc<[ChartFile]>,
    /// By the position of each template among the files. A file of `files/` has one if it is a CRD with actions.
    renditions: BTreeMap<usize, Arc<Rendition>>,
    /// The positions of the files that Helm installs as they are, from each `crds/`.
    pub crd_files: Vec<usize>,
    /// The folders of the subcharts that are switched on, and the empty one of the chart itself.
    pub(super) enabled_folders: Vec<String>,
    /// The names of the subcharts that are switched on and not at hand. They may hold anything.
    pub absent_subcharts: Vec<String>,
    /// Helm refuses the default values, with `required` or `fail`.
    pub needs_values: bool,
    /// The numbers of values files that a template prints as they are, in Go's form for a float.
    printed_numbers: Vec<ChartSpan>,
}

/// One template of one chart or alias.
struct Job {
    file: usize,
    /// Such as `shop/charts/db/templates/a.yaml`.
    name: String,
    dot: Map,
    is_enabled: bool,
}

/// The version that a cluster of this minor release is taken to have. A chart may ask for a later patch than 0.
pub fn kube_version(minor: u8) -> String {
    format!("v1.{minor}.99")
}

impl RenderedChart {
    /// `None` for a chart with no name.
    pub fn new(files: Arc<[ChartFile]>, kubernetes_minor: u8) -> Option<Self> {
        let chart = Chart::load(&files)?;
        let mut planner = Planner {
            files: &files,
            minor: kubernetes_minor,
            jobs: Vec::new(),
            enabled_folders: Vec::new(),
        };
        let all_values = chart.values(true);
        planner.add(&chart, &chart.name, (Some(chart.values(false)), all_values));
        let Planner { mut jobs, enabled_folders, .. } = planner;
        // The deepest come first, so that a chart's definition replaces its subchart's.
        jobs.sort_by_cached_key(|job| {
            (job.is_enabled, std::cmp::Reverse((job.name.matches('/').count(), job.name.clone())))
        });
        let is_crd_file = |file: &ChartFile| {
            file.is_crd_file()
                && enabled_folders.iter().any(|folder| folder == file.split_subchart().0)
        };
        let crd_files: Vec<_> =
            (0..files.len()).filter(|position| is_crd_file(&files[*position])).collect();

        let texts = vec![OnceCell::new(); files.len()];
        let file_text = |file: usize| {
            let read = || {
                let text = files[file].text();
                Rc::new(Text::verbatim(text.text(), ChartSpan { file, span: 0..text.text().len() }))
            };
            Rc::clone(texts[file].get_or_init(read))
        };
        let own_apis = OnceCell::new();
        let has_api = |api: &str| {
            let is_of_the_chart = || {
                own_apis
                    .get_or_init(|| apis_of(&files, &crd_files))
                    .iter()
                    .any(|known| known == api)
            };
            built_in_apis::is_served(api, kubernetes_minor)
                .or_else(|| is_of_the_chart().then_some(true))
        };
        let mut engine = Engine::new(&file_text, &has_api);
        let outputs = run(&mut engine, &files, &jobs);
        let Engine { faults, needs_values, printed_numbers, .. } = engine;
        let rendition = |(file, output): (usize, Output)| {
            let mut faults: Vec<_> =
                faults.iter().filter(|fault| fault.place.file == file).cloned().collect();
            faults.sort_by_key(|fault| fault.place.span.start);
            faults.dedup();
            (
                file,
                Arc::new(Rendition::new(
                    Arc::clone(&files),
                    file,
                    output.installed,
                    &output.switched_off,
                    faults,
                )),
            )
        };
        let renditions = outputs.into_iter().map(rendition).collect();
        let (name, absent_subcharts) = (chart.name.clone(), chart.absent_subcharts());
        Some(Self {
            name,
            files,
            renditions,
            crd_files,
            enabled_folders,
            absent_subcharts,
            needs_values,
            printed_numbers,
        })
    }

    /// `name` is from the chart's folder.
    pub fn rendition(&self, name: &str) -> Option<&Arc<Rendition>> {
        self.renditions.get(&self.files.iter().position(|file| file.name == name)?)
    }

    pub fn renditions(&self) -> impl Iterator<Item = &Arc<Rendition>> {
        self.renditions.values()
    }

    /// Whether a release has no object but those that are known.
    pub fn is_whole(&self) -> bool {
        self.absent_subcharts.is_empty()
            && !self.needs_values
            && !self.renditions().any(|rendition| rendition.may_yield_more())
    }

    /// Whether a template prints the number at a path of the chart's own values as it is, where that matters.
    pub fn prints_number_at(&self, path: &str) -> bool {
        let Some(file) = self.files.iter().position(|file| file.name == "values.yaml") else {
            return false;
        };
        let values = self.files[file].tree();
        let Some(top) = values.document(0) else { return false };
        let printed = self.printed_numbers.iter().filter(|number| number.file == file);
        let mut nodes = printed.map(|number| top.last_before(number.span.start));
        nodes.find(|node| node.path().to_string() == path).is_some_and(|node| {
            !node.as_f64().is_some_and(|number| self.yields_only_as_a_number(&format_float(number)))
        })
    }

    /// YAML reads a whole unquoted `1e+06` as the number that it was.
    fn yields_only_as_a_number(&self, printed: &str) -> bool {
        let is_harmless = |text: &str| {
            let tree = Tree::read(text.into());
            let nodes = tree.documents().flat_map(Node::descendants);
            let numbers =
                nodes.filter(|node| node.as_f64().is_some() && node.spelling() == printed);
            numbers.count() == text.matches(printed).count()
        };
        let texts = self.renditions().map(|rendition| rendition.text());
        let mut texts = texts.filter(|text| text.contains(printed)).peekable();
        texts.peek().is_some() && texts.all(is_harmless)
    }

    /// What an install adds to `.Capabilities.APIVersions`, since it creates the CRDs of `crds/` first.
    pub fn own_apis(&self) -> Vec<String> {
        apis_of(&self.files, &self.crd_files)
    }
}

fn apis_of(files: &[ChartFile], crd_files: &[usize]) -> Vec<String> {
    let mut apis = Vec::new();
    for tree in crd_files.iter().map(|file| files[*file].tree()) {
        for crd in tree
            .documents()
            .filter(|node| DocumentKind::of(*node) == DocumentKind::Crd)
            .map(Crd::new)
        {
            for version in crd.versions().filter(|version| version.is_served()) {
                let api_version = format!("{}/{}", crd.group(), version.name());
                apis.extend([format!("{api_version}/{}", crd.kind()), api_version]);
            }
        }
    }
    apis.sort();
    apis.dedup();
    apis
}

#[derive(Default)]
struct Output {
    installed: Text,
    switched_off: Vec<Text>,
}

/// By file.
fn run(engine: &mut Engine<'_>, files: &[ChartFile], jobs: &[Job]) -> BTreeMap<usize, Output> {
    let mut outputs = BTreeMap::<_, Output>::new();
    let bodies: Vec<_> =
        jobs.iter().map(|job| define(engine, job, files[job.file].is_template())).collect();
    for (job, body) in jobs.iter().zip(bodies) {
        let (file, output) = (&files[job.file], outputs.entry(job.file).or_default());
        let Some(body) =
            body.filter(|body| !file.is_partial() && (job.is_enabled || body.body.has_crd))
        else {
            continue;
        };
        let base_path =
            job.name.rfind("/templates/").map_or("", |at| &job.name[..at + "/templates".len()]);
        job.dot.set(
            "Template",
            Map::from_iter([("Name", job.name.as_str().into()), ("BasePath", base_path.into())]),
        );
        engine.is_switched_off = !job.is_enabled;
        let text = engine.render(&body, job.dot.clone().into());
        if !job.is_enabled {
            output.switched_off.push(text);
        } else if !file.name.ends_with("NOTES.txt") {
            // A subchart's template is run once for each alias.
            output.installed.push_plain(if output.installed.string.is_empty() {
                ""
            } else {
                "\n---\n"
            });
            output.installed.append(&text);
        }
        output.switched_off.append(&mut engine.switched_off);
    }
    outputs
}

/// Parses a template, and makes known what it defines.
fn define(engine: &mut Engine<'_>, job: &Job, is_template: bool) -> Option<Definition> {
    let source = (engine.file_text)(job.file);
    let parsed = template::parse(&source.string).map_err(|error| {
        let kind = if error.is_limit || !is_template {
            TemplateFaultKind::Unread
        } else {
            TemplateFaultKind::Syntax
        };
        engine.faults.push(TemplateFault {
            place: ChartSpan { file: job.file, span: error.span },
            message: error.message,
            kind,
        });
    });
    let parsed = parsed.ok()?;
    let body = Rc::new(parsed.body);
    for (name, body) in parsed.definitions.into_iter().chain([(job.name.clone(), Rc::clone(&body))])
    {
        let is_blank = |node: &TemplateNode| matches!(node, TemplateNode::Text(span) if source.string[span.clone()].trim().is_empty());
        // An empty definition replaces none.
        if !body.nodes.iter().all(is_blank) || !engine.definitions.contains_key(&name) {
            engine.definitions.insert(name, Definition { source: Rc::clone(&source), body });
        }
    }
    Some(Definition { source, body })
}

struct Planner<'f> {
    files: &'f [ChartFile],
    minor: u8,
    jobs: Vec<Job>,
    enabled_folders: Vec<String>,
}

impl Planner<'_> {
    /// `recAllTpls`. It takes the chart's values, which it lacks if it is switched off, and those that it
    /// would then have. Returns the dot of its templates.
    fn add(&mut self, chart: &Chart, path: &str, (values, if_enabled): (Option<Map>, Map)) -> Map {
        let is_enabled = values.is_some();
        self.enabled_folders.extend(is_enabled.then(|| chart.folder.clone()));
        let subcharts = Map::default();
        for subchart in &chart.subcharts {
            let inner = |values: &Map| {
                values
                    .get(&subchart.name)
                    .and_then(|inner| inner.as_map().cloned())
                    .unwrap_or_default()
            };
            let values =
                (values.as_ref().filter(|_| subchart.is_enabled).map(inner), inner(&if_enabled));
            let dot = self.add(subchart, &format!("{path}/charts/{}", subchart.name), values);
            if subchart.is_enabled {
                subcharts.set(&*subchart.name, dot);
            }
        }
        let members = self.files.iter().enumerate().filter_map(|(position, file)| {
            let (folder, inside) = file.split_subchart();
            (folder == chart.folder).then_some((position, file, inside))
        });
        let is_for_helm = |inside: &str| {
            ["Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json"].contains(&inside)
                || inside.starts_with("charts/")
        };
        let others =
            members.clone().filter(|(_, file, inside)| !file.is_template() && !is_for_helm(inside));
        let dot = Map::from_iter([
            ("Values", values.unwrap_or(if_enabled).into()),
            ("Chart", metadata_of(chart).into()),
            (
                "Files",
                Value::Files(Rc::new(
                    others.map(|(position, _, inside)| (inside.to_owned(), position)).collect(),
                )),
            ),
            ("Release", release().into()),
            ("Capabilities", capabilities(self.minor).into()),
            ("Subcharts", subcharts.into()),
        ]);
        dot.0.borrow_mut().is_top = true;
        for (position, file, inside) in members {
            // Such a file is taken to be given to `tpl`.
            let has_templated_crd = || {
                inside.starts_with("files/")
                    && file.mentions("{{")
                    && crd_kind_lines(file.text().text()).next().is_some()
            };
            if file.is_template() && (file.is_partial() || !chart.is_library())
                || has_templated_crd()
            {
                let is_enabled = is_enabled && file.is_template();
                self.jobs.push(Job {
                    file: position,
                    name: format!("{path}/{inside}"),
                    dot: dot.clone(),
                    is_enabled,
                });
            }
        }
        dot
    }
}

/// The fields of `chart.Metadata` have the keys of Chart.yaml, with a capital.
fn metadata_of(chart: &Chart) -> Map {
    const TEXTS: [&str; 9] = [
        "apiVersion",
        "appVersion",
        "version",
        "description",
        "home",
        "icon",
        "type",
        "kubeVersion",
        "condition",
    ];
    let metadata: &Tree = &chart.metadata;
    let written =
        |key| metadata.document(0).and_then(|chart| chart.get(key)).filter(|node| !node.is_null());
    let text = |node: Node<'_>| match node.as_str() {
        Some(text) => text.into(),
        // A number is made a string after YAML has read it.
        None => Value::Text(Value::of_node(node, None).display()),
    };
    let field = |key: &str| {
        if key == "apiVersion" {
            "APIVersion".to_owned()
        } else {
            key[..1].to_uppercase() + &key[1..]
        }
    };
    let fields =
        Map::from_iter(TEXTS.map(|key| (field(key), written(key).map_or("".into(), text))));
    fields.set("Name", chart.name.as_str());
    fields.set("IsRoot", chart.folder.is_empty());
    fields.set(
        "Annotations",
        written("annotations").map_or(Map::default().into(), |node| Value::of_node(node, None)),
    );
    fields.0.borrow_mut().others = Some(Unknowable::Unmodelled);
    fields
}

fn release() -> Map {
    Map::from_iter([
        ("Name", RELEASE_NAME.into()),
        ("Namespace", NAMESPACE.into()),
        ("Service", "Helm".into()),
        ("IsInstall", true.into()),
        ("IsUpgrade", false.into()),
        ("Revision", 1.into()),
    ])
}

fn capabilities(minor: u8) -> Map {
    let version = Value::from(kube_version(minor));
    let kube_version = Map::from_iter([
        ("Version", version.clone()),
        ("GitVersion", version),
        ("Major", "1".into()),
        ("Minor", minor.to_string().into()),
    ]);
    kube_version.0.borrow_mut().others = Some(Unknowable::Unmodelled);
    Map::from_iter([
        ("KubeVersion", kube_version.into()),
        ("APIVersions", Value::ApiVersions),
        ("HelmVersion", Value::unknown(Unknowable::Cluster)),
    ])
}
