//! A chart's default values, and the simple conditions on them that guard its templates.

use crdvet_document::{Kind, Node, Tree};

use super::release::{Answer, tree_of};
use crate::ChartFile;

/// The default values that the templates of one chart or subchart see.
pub(super) struct Values {
    /// Each `values.yaml`, the outermost first, with the keys that lead from it to this chart.
    layers: Vec<(Tree, Vec<String>)>,
    pub is_enabled: Answer,
}

impl Values {
    /// `chart` is empty, or the folder of a subchart such as `charts/a/`.
    pub fn of(files: &[ChartFile], chart: &str) -> Self {
        let own = tree_of(files, &format!("{chart}values.yaml")).map(|tree| (tree, Vec::new()));
        let Some((parent, name)) =
            chart.strip_suffix('/').and_then(|own| own.rsplit_once("charts/"))
        else {
            return Self { layers: Vec::from_iter(own), is_enabled: Answer::Yes };
        };
        let mut values = Self::of(files, parent);
        let metadata = tree_of(files, &format!("{parent}Chart.yaml"));
        let dependencies = metadata
            .iter()
            .filter_map(|tree| tree.document(0)?.get("dependencies"))
            .flat_map(Node::items);
        let is_it =
            |dependency: &Node<'_>| dependency.get("name").and_then(Node::as_str) == Some(name);
        // What switches a subchart on can be in any of several places.
        let may_be_off = |dependency: Node<'_>| {
            ["condition", "tags", "alias"].iter().any(|key| dependency.get(key).is_some())
        };
        if dependencies.filter(is_it).any(may_be_off) {
            values.is_enabled = Answer::Unknown;
        }
        values.layers.iter_mut().for_each(|(_, keys)| keys.push(name.to_owned()));
        values.layers.extend(own);
        values
    }

    /// For `.Values.a`, and a `not`, an `and` or an `or` of such values.
    pub fn holds(&self, condition: &str) -> Answer {
        let words: Vec<_> = condition.split_whitespace().collect();
        match words[..] {
            _ if condition.contains(['(', '|', '{']) => Answer::Unknown,
            [value] => self.is_true(value),
            ["not", value] if self.is_true(value) != Answer::Unknown => {
                (self.is_true(value) == Answer::No).into()
            }
            ["and", ref values @ ..] => {
                values.iter().map(|own| self.is_true(own)).fold(Answer::Yes, Answer::min)
            }
            ["or", ref values @ ..] => {
                values.iter().map(|own| self.is_true(own)).fold(Answer::No, Answer::max)
            }
            _ => Answer::Unknown,
        }
    }

    /// As `IsTrue` in Go's `text/template`.
    fn is_true(&self, reference: &str) -> Answer {
        let Some(path) = reference
            .trim_start_matches('$')
            .strip_prefix(".Values.")
            .filter(|path| !path.starts_with("global."))
        else {
            return Answer::Unknown;
        };
        let found = self.layers.iter().find_map(|(tree, keys)| {
            keys.iter()
                .map(String::as_str)
                .chain(path.split('.'))
                .try_fold(tree.document(0)?, Node::get)
        });
        match found.map(|value| (value.kind(), value)) {
            None | Some((Kind::Null, _)) => Answer::No,
            Some((Kind::Bool, value)) => (value.as_bool() == Some(true)).into(),
            Some((Kind::String, value)) => (value.as_str() != Some("")).into(),
            Some(_) => Answer::Unknown,
        }
    }
}
