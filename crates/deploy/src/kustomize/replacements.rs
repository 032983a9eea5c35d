//! `replacements`, after `api/filters/replacement` and `PathMatcher` in `kyaml/yaml/match.go`.

use crdvet_document::{Kind, Tree};
use crdvet_golang::regexp::Pattern;
use serde_json::Value as Plain;

use super::Failure;
use super::field_spec::split_path;
use super::object::{Gvk, Id, Object};
use super::selector::Selector;
use super::value::{HoleCause, Value};

const DEFAULT_PATH: &str = "metadata.name";

/// If the source cannot be found, the targets become holes: it may be in a base that is not at hand.
pub(super) fn replace(objects: &mut [Object], replacement: &Value) -> Result<(), Failure> {
    let found = source_value(objects, replacement);
    let value = found.clone().unwrap_or_else(|_| {
        let mut unknown = Value::scalar(&replacement.site, "");
        unknown.hole = Some(HoleCause::Replacement);
        unknown
    });
    let mut outcome = found.map(drop);
    for target in replacement.list_setting("targets") {
        let select = Selector::read(
            &target.setting("select").ok_or("a replacement's target has no `select`")?,
        );
        let rejects: Vec<_> = target.list_setting("reject").iter().map(Selector::read).collect();
        let mut paths: Vec<_> = target.list_setting("fieldPaths").iter().map(Value::text).collect();
        if paths.is_empty() {
            paths.push(DEFAULT_PATH.into());
        }
        let options = Options::read(&target);
        for object in objects.iter_mut().filter(|object| is_target(object, &select, &rejects)) {
            for path in paths.iter().map(|path| steps(path)) {
                let is_annotation = path.get(1).is_some_and(|step| step == "annotations");
                let writer = Writer { value: &value, options: &options, is_annotation };
                if writer.write(&mut object.value, &path, false) == 0 {
                    outcome = Err("a replacement names a field that its target lacks");
                }
            }
        }
    }
    outcome
}

fn is_target(object: &Object, select: &Selector, rejects: &[Selector]) -> bool {
    let is_rejected = |reject: &Selector| {
        (reject.asks_for_metadata() && reject.takes_metadata(object))
            || (reject.asks_for_id() && object.has_id(|id| reject.takes_id(id)))
    };
    object.has_id(|id| select.takes_id(id))
        && select.takes_metadata(object)
        && !rejects.iter().any(is_rejected)
}

fn source_value(objects: &[Object], replacement: &Value) -> Result<Value, Failure> {
    if let Some(literal) = replacement.setting("sourceValue") {
        return Ok(literal);
    }
    let source = replacement.setting("source").ok_or("a replacement has no source")?;
    let [name, namespace] = ["name", "namespace"].map(|key| source.text_setting(key));
    let gvk = Gvk::of_settings(&source);
    let is_source = |id: &Id| {
        gvk.selects(&id.gvk)
            && (name.is_empty() || name == id.name)
            && (namespace.is_empty() || namespace == id.effective_namespace())
    };
    let matches: Vec<_> = objects.iter().filter(|object| object.has_id(is_source)).collect();
    let [object] = matches[..] else {
        return Err("a replacement's source is not exactly one object");
    };
    let path = source.setting("fieldPath").map_or(DEFAULT_PATH.into(), |path| path.text());
    let mut value = look_up(&object.value, &steps(&path))
        .filter(|value| !value.is_null() && (value.is_scalar() || !value.children().is_empty()))
        .ok_or("a replacement names a field that its source lacks")?;
    if !value.may_be_copied() {
        return Err("a replacement copies too much");
    }
    let Options { delimiter, index, .. } = Options::read(&source);
    if !delimiter.is_empty() && value.hole.is_none() {
        let text = value.text();
        let part = usize::try_from(index).ok().and_then(|index| text.split(&delimiter).nth(index));
        value.set_text(part.ok_or("a replacement's `index` is out of bounds")?.into());
    }
    Ok(value)
}

fn look_up(object: &Value, path: &[String]) -> Option<Value> {
    path.iter().try_fold(object.clone(), |value, step| {
        let mut items = value.items().into_iter();
        let mut next = match (step.parse::<usize>(), item_filter(step)) {
            (Ok(index), _) => items.nth(index),
            (_, Some((key, wanted))) => {
                items.find(|item| key_of(item, key).as_deref() == Some(wanted))
            }
            _ => value.get(step),
        }?;
        next.hole = next.hole.or(value.hole);
        Some(next)
    })
}

/// Brackets keep the dots of a key, as in `annotations.[example.com/a]` and `env.[name=a.b]`.
fn steps(path: &str) -> Vec<String> {
    let (mut steps, mut pieces) = (Vec::new(), split_path(path, '.').into_iter());
    while let Some(mut step) = pieces.next() {
        let is_open = |step: &str| step.starts_with('[') && !step.ends_with(']');
        let was_open = is_open(&step);
        while is_open(&step) {
            let Some(piece) = pieces.next() else { break };
            step = format!("{step}.{piece}");
        }
        steps.push(if was_open && !step.contains('=') {
            step.trim_matches(['[', ']']).into()
        } else {
            step
        });
    }
    steps
}

/// The key and the value of `[key=value]`. The key is empty for a list of scalars.
fn item_filter(step: &str) -> Option<(&str, &str)> {
    step.strip_prefix('[')?.strip_suffix(']')?.split_once('=')
}

fn key_of(item: &Value, key: &str) -> Option<String> {
    if key.is_empty() { Some(item.text()) } else { item.get(key).map(|value| value.text()) }
}

#[derive(Default)]
struct Options {
    delimiter: String,
    index: i64,
    creates: bool,
}

impl Options {
    fn read(holder: &Value) -> Self {
        holder.setting("options").map_or_else(Self::default, |options| Self {
            delimiter: options.text_setting("delimiter"),
            index: options.text_setting("index").parse().unwrap_or_default(),
            creates: options.is_on("create"),
        })
    }
}

struct Writer<'a> {
    value: &'a Value,
    options: &'a Options,
    is_annotation: bool,
}

impl Writer<'_> {
    /// Gives the number of fields that it has set. `is_new` says that `field` has just been created.
    fn write(&self, field: &mut Value, path: &[String], is_new: bool) -> usize {
        let Some((step, rest)) = path.split_first() else {
            self.set(field, is_new);
            return 1;
        };
        // The rest of the path leads into YAML or JSON that the string holds.
        if field.hole.is_some() || field.is_scalar() {
            field.hole.get_or_insert(HoleCause::Replacement);
            return 1;
        }
        let creates = self.options.creates;
        let Some(items) = field.items_mut() else {
            let is_new = creates && field.get(step).is_none();
            if is_new {
                field.set(step, self.empty_for(rest));
            }
            return field.get_mut(step).map_or(0, |field| self.write(field, rest, is_new));
        };
        if let Ok(index) = step.parse::<usize>() {
            let is_new = creates && index == items.len();
            items.extend(is_new.then(|| self.empty_for(rest)));
            return items.get_mut(index).map_or(0, |item| self.write(item, rest, is_new));
        }
        if step == "*" {
            return items.iter_mut().map(|item| self.write(item, rest, false)).sum();
        }
        // In a target, the value is a pattern that may match any part of the item's.
        let Some((key, wanted)) = item_filter(step) else { return 0 };
        let Ok(pattern) = Pattern::new(wanted) else { return 0 };
        let is_match = |item: &Value| key_of(item, key).is_some_and(|text| pattern.is_match(&text));
        if creates && !items.iter().any(is_match) {
            let (site, scalar) = (&self.value.site, Value::scalar(&self.value.site, wanted));
            items.push(if key.is_empty() {
                scalar
            } else {
                Value::map(site, vec![(key.into(), scalar)])
            });
        }
        items
            .iter_mut()
            .filter(|item| is_match(item))
            .map(|item| self.write(item, rest, false))
            .sum()
    }

    /// What to create for the rest of a path to go into.
    fn empty_for(&self, rest: &[String]) -> Value {
        let site = &self.value.site;
        match rest.first() {
            None => Value::scalar(site, ""),
            Some(step) if step.parse::<usize>().is_ok() || item_filter(step).is_some() => {
                Value::list(site, Vec::new())
            }
            Some(_) => Value::map(site, Vec::new()),
        }
    }

    fn set(&self, field: &mut Value, is_new: bool) {
        if !field.is_scalar() || (is_new && !self.value.is_scalar()) {
            return *field = self.value.clone();
        }
        let (text, is_partial) = (self.text_for(field), !self.options.delimiter.is_empty());
        // A scalar keeps its type. One that is new has none, so it gets the type that its text reads as.
        let is_string = if is_new { self.is_annotation } else { field.kind() == Kind::String };
        let scalar = match is_string {
            true => Some(text.clone().into()),
            false => read_plain(&text),
        };
        let site = if is_partial { &field.site } else { &self.value.site };
        let typed = scalar.map(|scalar| Value::scalar(site, scalar));
        let typed = typed
            .filter(|typed| self.value.is_scalar() && (is_new || typed.kind() == field.kind()));
        // A later merge puts a new number in quotes, and quotes that are in doubt stay so.
        let is_in_doubt = typed
            .as_ref()
            .is_none_or(|typed| typed.kind() != Kind::String && (is_new || field.hole.is_some()));
        let hole = self.value.hole.or(field.hole.filter(|_| is_partial));
        if let Some(typed) = typed.filter(|_| hole.is_none()) {
            *field = typed;
        }
        field.hole = hole.or(is_in_doubt.then_some(HoleCause::Replacement));
    }

    fn text_for(&self, field: &Value) -> String {
        let (Options { delimiter, index, .. }, new, old) =
            (self.options, self.value.text(), field.text());
        if delimiter.is_empty() {
            return new;
        }
        let mut parts: Vec<_> = old.split(delimiter).collect();
        match usize::try_from(*index) {
            Err(_) => parts.insert(0, &new),
            Ok(index) if index >= parts.len() => parts.push(&new),
            Ok(index) => parts[index] = &new,
        }
        parts.join(delimiter)
    }
}

/// What a text means with no quotes. `None` where that depends on the version of YAML.
fn read_plain(text: &str) -> Option<Plain> {
    let tree = Tree::read(format!("key: {text}").into_bytes());
    let read = tree.document(0).and_then(|document| document.get("key"));
    match read.filter(|node| node.spelling() == text).map(|node| (node.kind(), node.to_value())) {
        Some((Kind::Null | Kind::Bool | Kind::Int | Kind::Float, value)) => {
            Some(value).filter(|value| serde_json::to_string(value).is_ok_and(|json| json == text))
        }
        _ => (!text.is_empty()).then(|| text.into()),
    }
}
