//! A chart with its subcharts, and the values that each gets.
//!
//! Upstream: Helm's `pkg/chart/v2/loader/load.go`, `pkg/chart/v2/util/dependencies.go` and `pkg/chart/common/util/coalesce.go`.

use std::rc::Rc;

use crdvet_document::{Node, Tree};

use super::ChartFile;
use super::text::Unknowable;
use super::value::{Map, Value};

/// Subcharts nest two or three deep. A link can make them endless, and aliases multiply them.
const MAX_DEPTH: usize = 8;
const MAX_CHARTS: usize = 500;

pub(super) struct Chart {
    /// Its alias, if it has one.
    pub name: String,
    /// Empty, or the folder of a subchart such as `charts/a/`.
    pub folder: String,
    pub metadata: Rc<Tree>,
    defaults: Map,
    /// Its entry in its parent's `dependencies`.
    entry: Value,
    pub subcharts: Vec<Self>,
    /// The entries of its `dependencies` that are not in `charts/`.
    absent: Vec<Value>,
    pub is_enabled: bool,
}

fn text_at(entry: &Value, key: &str) -> Option<String> {
    match entry.as_map()?.get(key)? {
        Value::Text(text) => Some(text.string.clone()),
        _ => None,
    }
}

fn items_at(entry: &Value, key: &str) -> Vec<Value> {
    match entry.as_map().and_then(|entry| entry.get(key)) {
        Some(Value::List(items)) => items.to_vec(),
        _ => Vec::new(),
    }
}

fn at_path(values: &Map, path: &str) -> Option<Value> {
    path.split('.').try_fold(Value::from(values.clone()), |outer, key| outer.as_map()?.get(key))
}

fn name_in_parent(entry: &Value) -> Option<String> {
    text_at(entry, "alias").or_else(|| text_at(entry, "name"))
}

fn copy_of(map: &Map) -> Map {
    Value::from(map.clone()).deep_copy().as_map().cloned().unwrap_or_default()
}

impl Chart {
    /// `None` for a chart with no name. The subcharts that its values switch off are marked.
    pub fn load(files: &[ChartFile]) -> Option<Self> {
        let mut chart = Self::read(files, String::new(), &mut 0)?;
        let values = chart.values(true);
        chart.switch_subcharts(&values, &values);
        chart.import_values();
        Some(chart)
    }

    fn read(files: &[ChartFile], folder: String, count: &mut usize) -> Option<Self> {
        let tree_of = |name: &str| {
            let position =
                files.iter().position(|file| file.name.strip_prefix(&folder) == Some(name))?;
            Some((position, files[position].tree()))
        };
        *count += 1;
        let (_, metadata) = tree_of("Chart.yaml")?;
        let name = metadata.document(0)?.get("name")?.as_str()?.to_owned();
        let values = tree_of("values.yaml")
            .and_then(|(position, tree)| Some(Value::of_node(tree.document(0)?, Some(position))));
        let requirements = tree_of("requirements.yaml").map(|(_, tree)| tree);
        let lists = [requirements.as_ref(), Some(&metadata)].into_iter().flatten();
        let list = lists.filter_map(|tree| tree.document(0)?.get("dependencies")).next();
        let mut absent: Vec<_> = list
            .into_iter()
            .flat_map(Node::items)
            .map(|entry| Value::of_node(entry, None))
            .collect();

        let inner = files.iter().filter_map(|file| {
            file.name.strip_prefix(&folder)?.strip_prefix("charts/")?.strip_suffix("/Chart.yaml")
        });
        let inner = inner.filter(|name| !name.contains('/') && !name.starts_with(['_', '.']));
        let mut subcharts = Vec::new();
        for inner in inner.filter(|_| folder.matches("charts/").count() < MAX_DEPTH) {
            let mut read = || {
                (*count < MAX_CHARTS)
                    .then(|| Self::read(files, format!("{folder}charts/{inner}/"), count))?
            };
            let Some(first) = read() else { continue };
            // Helm knows it by the name in its Chart.yaml, and takes it once for each alias.
            let entries: Vec<_> = absent
                .extract_if(.., |entry| text_at(entry, "name").as_ref() == Some(&first.name))
                .collect();
            let copies =
                std::iter::once(first).chain(std::iter::from_fn(read)).take(entries.len().max(1));
            for (subchart, entry) in copies.zip(entries.into_iter().chain([Value::Nil])) {
                subcharts.push(Self {
                    name: name_in_parent(&entry).unwrap_or(subchart.name),
                    entry,
                    ..subchart
                });
            }
        }
        let defaults = values.as_ref().and_then(Value::as_map).cloned().unwrap_or_default();
        Some(Self {
            name,
            folder,
            metadata: Rc::new(metadata),
            defaults,
            entry: Value::Nil,
            subcharts,
            absent,
            is_enabled: true,
        })
    }

    pub fn is_library(&self) -> bool {
        self.metadata.document(0).and_then(|chart| chart.get("type")?.as_str()) == Some("library")
    }

    /// The names of the subcharts that are switched on and not at hand.
    pub fn absent_subcharts(&self) -> Vec<String> {
        let inner = self
            .subcharts
            .iter()
            .filter(|subchart| subchart.is_enabled)
            .flat_map(Self::absent_subcharts);
        self.absent.iter().filter_map(name_in_parent).chain(inner).collect()
    }

    /// `processDependencyEnabled`. Tags are looked up in the values of the outermost chart.
    fn switch_subcharts(&mut self, values: &Map, outermost: &Map) {
        let is_on = |entry: &Value| {
            let flag = |values, path: &str| match at_path(values, path)? {
                Value::Bool(flag) => Some(flag),
                _ => None,
            };
            let tags = items_at(entry, "tags");
            let by_tags = tags
                .iter()
                .filter_map(|tag| flag(outermost, &format!("tags.{}", tag.display().string)))
                .max();
            let conditions = text_at(entry, "condition").unwrap_or_default();
            conditions
                .trim()
                .split(',')
                .find_map(|path| flag(values, path))
                .or(by_tags)
                .unwrap_or(true)
        };
        self.absent.retain(is_on);
        for subchart in &mut self.subcharts {
            subchart.is_enabled = is_on(&subchart.entry);
            let inner = values.get(&subchart.name).and_then(|inner| inner.as_map().cloned());
            subchart.switch_subcharts(&inner.unwrap_or_default(), outermost);
        }
    }

    /// `processDependencyImportValues`. The parent's own values win.
    fn import_values(&mut self) {
        self.subcharts.iter_mut().for_each(Self::import_values);
        let enabled = self.subcharts.iter().filter(|subchart| subchart.is_enabled);
        for (name, import) in enabled.flat_map(|subchart| {
            items_at(&subchart.entry, "import-values")
                .into_iter()
                .map(|import| (&subchart.name, import))
        }) {
            let child = text_at(&import, "child")
                .unwrap_or_else(|| format!("exports.{}", import.display().string));
            let Some(table @ Value::Map(_)) =
                at_path(&self.values(false), &format!("{name}.{child}"))
            else {
                continue;
            };
            let parent = text_at(&import, "parent").unwrap_or_default();
            let keys = parent.rsplit('.').filter(|key| !key.is_empty());
            let imported = keys.fold(table, |inner, key| Map::from_iter([(key, inner)]).into());
            imported.as_map().into_iter().for_each(|imported| fill_in(&self.defaults, imported));
        }
    }

    /// `CoalesceValues`, with no values from a user.
    pub fn values(&self, with_disabled: bool) -> Map {
        let values = Map::default();
        self.coalesce(&values, with_disabled);
        drop_nulls(&values);
        values
    }

    fn coalesce(&self, values: &Map, with_disabled: bool) {
        fill_in(values, &copy_of(&self.defaults));
        for subchart in
            self.subcharts.iter().filter(|subchart| with_disabled || subchart.is_enabled)
        {
            let inner = table_at(values, &subchart.name);
            let globals = values
                .get("global")
                .and_then(|globals| globals.as_map().map(copy_of))
                .unwrap_or_default();
            fill_in(&globals, &table_at(&inner, "global"));
            inner.set("global", globals);
            subchart.coalesce(&inner, with_disabled);
        }
        for name in self.absent.iter().filter_map(name_in_parent) {
            leave_open(&table_at(values, &name));
        }
    }
}

/// It is made if there is none.
fn table_at(values: &Map, key: &str) -> Map {
    let table = values.get(key).and_then(|table| table.as_map().cloned()).unwrap_or_default();
    values.set(key, table.clone());
    table
}

fn inner_tables(table: &Map) -> Vec<Map> {
    table.0.borrow().known.values().filter_map(Value::as_map).cloned().collect()
}

/// `coalesceTablesFullKey`: adds what `target` lacks.
fn fill_in(target: &Map, defaults: &Map) {
    for (key, default) in defaults.0.borrow().known.clone() {
        match (target.get(&key), &default) {
            (None, _) => target.set(key, default),
            (Some(Value::Map(inner)), Value::Map(defaults)) => fill_in(&inner, defaults),
            _ => {}
        }
    }
}

/// `cleanNilValues`. A null also takes out a subchart's default.
fn drop_nulls(table: &Map) {
    table.0.borrow_mut().known.retain(|_, value| !matches!(value, Value::Nil));
    inner_tables(table).iter().for_each(drop_nulls);
}

/// The defaults of a subchart that is not at hand may add to any table of its values.
fn leave_open(table: &Map) {
    table.0.borrow_mut().others = Some(Unknowable::Absent);
    inner_tables(table).iter().for_each(leave_open);
}
