//! A chart's default values, and the simple conditions on them that guard its templates.

use crdvet_document::{Kind, Node, Tree};

use super::chart_file::{dependencies, tree_of};
use super::release::Certainty;
use crate::ChartFile;

/// The default values that the templates of one chart or subchart see.
pub(super) struct Values {
    /// Each `values.yaml`, the outermost first, with the keys that lead from it to this chart.
    layers: Vec<(Tree, Vec<String>)>,
    pub is_enabled: Certainty,
}

impl Values {
    /// `chart` is empty, or the folder of a subchart such as `charts/a/`.
    pub fn of(files: &[ChartFile], chart: &str) -> Self {
        let chart_values =
            tree_of(files, &format!("{chart}values.yaml")).map(|tree| (tree, Vec::new()));
        let Some((parent, name)) =
            chart.strip_suffix('/').and_then(|folder| folder.rsplit_once("charts/"))
        else {
            return Self { layers: Vec::from_iter(chart_values), is_enabled: Certainty::Yes };
        };
        let mut values = Self::of(files, parent);
        let metadata = tree_of(files, &format!("{parent}Chart.yaml"));
        let mut declared = metadata.as_ref().map(dependencies).unwrap_or_default();
        declared.retain(|(declared_name, _)| *declared_name == name);
        let outer = values.layers.len();
        values.layers.extend(chart_values);
        let is_enabled = match declared[..] {
            [] => Certainty::Yes,
            [(_, only)] if only.get("alias").is_none() => values.switch(only, name, outer),
            _ => Certainty::Unknown,
        };
        values.is_enabled = values.is_enabled.min(is_enabled);
        values.layers[..outer].iter_mut().for_each(|(_, keys)| keys.push(name.to_owned()));
        values
    }

    /// The first of a dependency's conditions that names a bool decides, as in Helm's
    /// `processDependencyConditions`. The first `outer` layers are those of the charts above it.
    fn switch(&self, dependency: Node<'_>, name: &str, outer: usize) -> Certainty {
        let (above, chart_values) = self.layers.split_at(outer);
        let conditions = dependency.get("condition").and_then(Node::as_str).unwrap_or_default();
        if conditions.contains("global.") {
            return Certainty::Unknown;
        }
        let decided = conditions.split(',').find_map(|path| {
            let inside = path.trim().strip_prefix(name).and_then(|rest| rest.strip_prefix('.'));
            find(above, path.trim()).or_else(|| find(chart_values, inside?))?.as_bool()
        });
        let untagged =
            || if dependency.get("tags").is_none() { Certainty::Yes } else { Certainty::Unknown };
        decided.map_or_else(untagged, Certainty::from)
    }

    /// For `.Values.a`, and a `not`, an `and` or an `or` of such values.
    pub fn holds(&self, condition: &str) -> Certainty {
        let words: Vec<_> = condition.split_whitespace().collect();
        match words[..] {
            _ if condition.contains(['(', '|', '{']) => Certainty::Unknown,
            [value] => self.is_true(value),
            ["not", value] if self.is_true(value) != Certainty::Unknown => {
                (self.is_true(value) == Certainty::No).into()
            }
            ["and", ref values @ ..] => {
                values.iter().map(|value| self.is_true(value)).fold(Certainty::Yes, Certainty::min)
            }
            ["or", ref values @ ..] => {
                values.iter().map(|value| self.is_true(value)).fold(Certainty::No, Certainty::max)
            }
            _ => Certainty::Unknown,
        }
    }

    /// As `IsTrue` in Go's `text/template`.
    fn is_true(&self, reference: &str) -> Certainty {
        let Some(path) = reference
            .trim_start_matches('$')
            .strip_prefix(".Values.")
            .filter(|path| !path.starts_with("global."))
        else {
            return Certainty::Unknown;
        };
        match find(&self.layers, path).map(|value| (value.kind(), value)) {
            None | Some((Kind::Null, _)) => Certainty::No,
            Some((Kind::Bool, value)) => (value.as_bool() == Some(true)).into(),
            Some((Kind::String, value)) => (value.as_str() != Some("")).into(),
            Some(_) => Certainty::Unknown,
        }
    }
}

fn find<'t>(layers: &'t [(Tree, Vec<String>)], path: &str) -> Option<Node<'t>> {
    layers.iter().find_map(|(tree, keys)| {
        keys.iter()
            .map(String::as_str)
            .chain(path.split('.'))
            .try_fold(tree.document(0)?, Node::get)
    })
}
