//! Writes a generated schema out beside the committed one, which fills in what the Go does not tell.

use crdvet_document::Node;
use crdvet_schema::Keyword;
use serde_json::Value;

use super::descriptions::{Cuts, truncated};
use super::drift::{Edits, GeneratorSettings, Unseen};
use super::patchwork::{Patchwork, equals};
use crate::built_in::{KnownType, META_V1};
use crate::generator::{Gap, KeywordSetting, Props, embedded_object_meta};
use crate::release::GeneratorRelease;

/// Types that hold one another twice over make schemas of any size. Past these, the rest is unknown.
const MAX_SCHEMAS: usize = 200_000;
const MAX_DEPTH: usize = 120;

pub(super) type PatchworkMembers<'k, 't> = Vec<(&'k str, Patchwork<'t>)>;

pub(super) struct Reconciler<'a> {
    pub release: GeneratorRelease,
    pub settings: GeneratorSettings,
    pub edits: &'a Edits,
    pub unseen: Unseen,
    pub cuts: Cuts,
    /// The field that is being written, as `spec.ports[*].name`.
    field: String,
    depth: usize,
    written: usize,
}

impl<'a> Reconciler<'a> {
    pub fn new(release: GeneratorRelease, settings: GeneratorSettings, edits: &'a Edits) -> Self {
        let (unseen, cuts, field) = Default::default();
        Self { release, settings, edits, unseen, cuts, field, depth: 0, written: 0 }
    }

    fn is_too_old(&self) -> bool {
        self.release < GeneratorRelease::OLDEST
    }

    /// Whether something that only the committed CRD has counts as an edit. If so, it is noted.
    pub fn takes_as_edit(&mut self, name: &str) -> bool {
        let is_edit = self.edits.are_additions_allowed || self.is_too_old();
        if is_edit {
            self.note_edit(name);
        }
        is_edit
    }

    pub fn note_edit(&mut self, name: &str) {
        self.unseen.edits.insert((self.field.clone(), name.to_owned()));
    }

    pub fn schema<'t>(&mut self, props: &Props, committed: Option<Node<'t>>) -> Patchwork<'t> {
        self.written += 1;
        let is_too_large = self.written > MAX_SCHEMAS || self.depth > MAX_DEPTH;
        let flat =
            if is_too_large { Props::gap(Gap::TooLarge) } else { props.flattened(self.release) };
        if let Some(node) = committed.filter(|&node| self.stands_as_it_is(&flat, node)) {
            return Patchwork::Kept(node);
        }
        let at = |keyword: Keyword| committed.and_then(|node| node.get(keyword.as_str()));
        let mut members = PatchworkMembers::new();
        for setting in &flat.settings {
            let member = self.setting(setting, &flat, committed);
            members.extend(member.map(|member| (setting.keyword.as_str(), member)));
        }
        let parts = [
            (
                Keyword::Items,
                flat.items.as_ref().map(|items| self.below("[*]", items, at(Keyword::Items))),
            ),
            (
                Keyword::AdditionalProperties,
                flat.values
                    .as_ref()
                    .map(|values| self.below(".*", values, at(Keyword::AdditionalProperties))),
            ),
            (Keyword::AllOf, self.all_of(&flat, at(Keyword::AllOf))),
            (Keyword::Properties, self.properties(&flat, at(Keyword::Properties))),
            (Keyword::Required, self.required(&flat, committed)),
            (Keyword::Validations, self.rules(&flat, committed)),
        ];
        members.extend(
            parts.into_iter().filter_map(|(keyword, part)| Some((keyword.as_str(), part?))),
        );
        for entry in committed.into_iter().flat_map(Node::entries) {
            if members.iter().all(|(name, _)| *name != entry.name) && self.keeps(&flat, entry.name)
            {
                members.push((entry.name, Patchwork::Kept(entry.value)));
            }
        }
        let is_unknown = flat.gaps.iter().any(|gap| matches!(gap, Gap::Unknown(_)));
        if committed.is_none() && is_unknown && flat.setting(Keyword::Type).is_none() {
            members.push((Keyword::PreserveUnknownFields.as_str(), Patchwork::New(true.into())));
        }
        if committed.is_none() && is_unknown {
            self.unseen.has_stand_ins = true;
        }
        for gap in &flat.gaps {
            *self.unseen.gaps.entry(gap.clone()).or_default() += 1;
        }
        Patchwork::map(members, committed)
    }

    fn stands_as_it_is(&self, flat: &Props, committed: Node<'_>) -> bool {
        let found = committed.get("type").and_then(Node::as_str);
        // An embedded type that is not at hand may bring a method that encodes the whole struct.
        let is_encoded = !flat.gaps.is_empty()
            && flat.text(Keyword::Type) == "object"
            && found == Some("string");
        is_encoded
            || flat.is_cyclic && found.is_none()
            || flat.known == Some(KnownType::RawExtension) && self.is_too_old()
            || self.edits.fields.contains(&self.field)
    }

    /// Whether the config takes a property of the current field as it is committed, or as absent.
    fn is_edited(&self, name: &str) -> bool {
        let separator = if self.field.is_empty() { "" } else { "." };
        self.edits.fields.iter().any(|edited| {
            let rest = edited.strip_prefix(&self.field);
            rest.and_then(|rest| rest.strip_prefix(separator)) == Some(name)
        })
    }

    fn below<'t>(
        &mut self,
        step: &str,
        props: &Props,
        committed: Option<Node<'t>>,
    ) -> Patchwork<'t> {
        let length = self.field.len();
        self.field.push_str(step);
        self.depth += 1;
        let schema = self.schema(props, committed);
        self.depth -= 1;
        self.field.truncate(length);
        schema
    }

    fn setting<'t>(
        &mut self,
        setting: &KeywordSetting,
        flat: &Props,
        schema: Option<Node<'t>>,
    ) -> Option<Patchwork<'t>> {
        let name = setting.keyword.as_str();
        let committed = schema.and_then(|node| node.get(name));
        if setting.keyword == Keyword::Description {
            return self.description(setting.value.as_str(), committed, schema.is_some());
        }
        let is_said =
            |branch: Node<'_>| branch.get(name).is_some_and(|node| equals(node, &setting.value));
        let has_moved = !flat.gaps.is_empty() && branches(schema).any(is_said);
        // A script adds the values of the other module to those that the project has put beside them.
        let is_widened = setting.keyword == Keyword::Enum
            && !flat.gaps.is_empty()
            && committed.zip(setting.value.as_array()).is_some_and(|(all, own)| {
                all.len() > own.len()
                    && own.iter().all(|value| all.items().any(|node| equals(node, value)))
            });
        if is_widened && self.takes_as_edit(name) {
            return committed.map(Patchwork::Kept);
        }
        (!has_moved).then(|| Patchwork::value(&setting.value, committed))
    }

    fn description<'t>(
        &mut self,
        comment: Option<&str>,
        committed: Option<Node<'t>>,
        has_schema: bool,
    ) -> Option<Patchwork<'t>> {
        let written = committed.and_then(Node::as_str);
        if self.settings.max_desc_len == Some(0) {
            return None;
        }
        if let Some(written) = written {
            self.cuts.note(comment.unwrap_or(written), written);
        }
        let Some(comment) = comment.filter(|_| !self.is_too_old()) else {
            return committed.map(Patchwork::Kept);
        };
        let text = truncated(comment, self.settings.max_desc_len, self.release);
        match committed {
            Some(node) if written == Some(&text) => Some(Patchwork::Kept(node)),
            _ if has_schema
                && written.is_none_or(|written| written.starts_with(&*text))
                && self.takes_as_edit("description") =>
            {
                committed.map(Patchwork::Kept)
            }
            _ => Some(Patchwork::New(text.into())),
        }
    }

    fn all_of<'t>(&mut self, flat: &Props, committed: Option<Node<'t>>) -> Option<Patchwork<'t>> {
        let branches = flat.all_of.iter().enumerate();
        let branches = branches.map(|(index, branch)| {
            self.below("", branch, committed.and_then(|node| node.item(index)))
        });
        Some(branches.collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
            .map(|all| Patchwork::list(all, committed))
    }

    fn properties<'t>(
        &mut self,
        flat: &Props,
        committed: Option<Node<'t>>,
    ) -> Option<Patchwork<'t>> {
        if flat.known == Some(KnownType::ObjectMeta) && flat.properties.is_empty() {
            let is_generated =
                self.settings.generate_embedded_object_meta.unwrap_or(committed.is_some());
            return is_generated.then(|| Patchwork::value(&embedded_object_meta(), committed));
        }
        let mut members = PatchworkMembers::new();
        for property in &flat.properties {
            let node = committed.and_then(|node| node.get(&property.name));
            if !property.is_exported
                && self.settings.ignore_unexported_fields.unwrap_or(node.is_none())
            {
                continue;
            }
            if node.is_none() && self.is_edited(&property.name) {
                continue;
            }
            let schema = match &*property.name {
                "metadata" if self.depth == 0 => {
                    self.below("metadata", &Props::of_type("object"), node)
                }
                name if self.field.is_empty() => self.below(name, &property.schema, node),
                name => self.below(&format!(".{name}"), &property.schema, node),
            };
            members.push((&property.name, schema));
        }
        if members.is_empty() {
            return None;
        }
        for entry in committed
            .into_iter()
            .flat_map(Node::entries)
            .filter(|entry| flat.property(entry.name).is_none())
        {
            if self.is_edited(entry.name)
                || !flat.gaps.is_empty()
                || flat.known == Some(KnownType::ObjectMeta)
            {
                members.push((entry.name, Patchwork::Kept(entry.value)));
            }
        }
        Some(Patchwork::map(members, committed))
    }

    fn required<'t>(&self, flat: &Props, schema: Option<Node<'t>>) -> Option<Patchwork<'t>> {
        let committed = schema.and_then(|node| node.get("required"));
        let is_written = |name| schema.is_some_and(|node| node.at(&["properties", name]).is_some());
        let own = flat.properties.iter().filter(|property| {
            property.is_required
                && !self.is_edited(&property.name)
                && (property.is_exported
                    || !self
                        .settings
                        .ignore_unexported_fields
                        .unwrap_or(!is_written(&property.name)))
        });
        let others = committed.into_iter().flat_map(Node::items).filter_map(Node::as_str);
        let others = others.filter(|name| {
            self.is_edited(name) || !flat.gaps.is_empty() && flat.property(name).is_none()
        });
        let mut names: Vec<_> = own.map(|property| property.name.as_str()).chain(others).collect();
        names.sort_unstable();
        (!names.is_empty())
            .then(|| Patchwork::set(names.into_iter().map(Value::from).collect(), committed))
    }

    fn rules<'t>(&mut self, flat: &Props, schema: Option<Node<'t>>) -> Option<Patchwork<'t>> {
        let name = Keyword::Validations.as_str();
        let committed = schema.and_then(|node| node.get(name));
        let moved = || branches(schema).filter_map(|branch| branch.get(name)).flat_map(Node::items);
        let own = flat
            .rules
            .iter()
            .filter(|rule| flat.gaps.is_empty() || !moved().any(|node| equals(node, &rule.value)));
        let mut rules: Vec<_> = own.map(|rule| rule.value.clone()).collect();
        for other in committed.into_iter().flat_map(Node::items) {
            let shares =
                |key, rule: &Value| other.get(key).is_some_and(|node| equals(node, &rule[key]));
            let is_ours = flat.rules.iter().any(|rule| equals(other, &rule.value));
            // One of ours that is not committed, and has its expression or its message, has replaced it.
            let is_replaced = flat.rules.iter().map(|rule| &rule.value).any(|rule| {
                (shares("rule", rule) || shares("message", rule))
                    && !committed.into_iter().flat_map(Node::items).any(|node| equals(node, rule))
            });
            let guards_removal = other
                .get("rule")
                .and_then(Node::as_str)
                .is_some_and(|rule| rule.starts_with("!has(oldSelf."));
            let is_borrowed =
                flat.gaps.iter().any(|gap| guards_removal || !is_kubernetes_type(gap));
            if !is_ours && !is_replaced && (is_borrowed || self.takes_as_edit(name)) {
                rules.push(other.to_value());
            }
        }
        (!rules.is_empty()).then(|| Patchwork::set(rules, committed))
    }

    /// Whether a keyword that only the committed schema has stays.
    fn keeps(&mut self, flat: &Props, name: &str) -> bool {
        use Keyword::*;
        let keyword = Keyword::parse(name);
        let may_bring = |gap: &Gap| match keyword {
            Some(Required | Validations) => false,
            Some(Description) => self.settings.max_desc_len != Some(0),
            Some(
                Type | Format | Properties | Items | AdditionalProperties | AllOf | AnyOf | Enum,
            ) => true,
            Some(ListType | ListMapKeys | MapType) => true,
            Some(Default) if matches!(gap, Gap::Unknown(unknown) if unknown.name == "Protocol") => {
                true
            }
            _ => !is_kubernetes_type(gap),
        };
        let is_structure = matches!(
            keyword,
            Some(Type | Properties | Items | AdditionalProperties | Required | Validations)
        );
        flat.gaps.iter().any(may_bring) || !is_structure && self.takes_as_edit(name)
    }
}

/// Where a field and its type both have a keyword, it is among these.
fn branches(schema: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    schema.and_then(|node| node.get("allOf")).into_iter().flat_map(Node::items)
}

/// Kubernetes' own types carry no validation markers, so any such keyword is from the field.
fn is_kubernetes_type(gap: &Gap) -> bool {
    let Gap::Unknown(unknown) = gap else { return false };
    unknown.import_path.starts_with("k8s.io/api/") || unknown.import_path == META_V1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edited_field_is_matched_by_whole_names() {
        let fields = vec!["spec.hostname".to_owned(), "status".to_owned()];
        let edits = Edits { fields, ..Edits::default() };
        let mut reconciler =
            Reconciler::new(GeneratorRelease::NEWEST, GeneratorSettings::default(), &edits);
        for (parent, name, is_edited) in
            [("", "status", true), ("spec", "hostname", true), ("spec.host", "name", false)]
        {
            reconciler.field = parent.to_owned();
            assert_eq!(reconciler.is_edited(name), is_edited, "{name} in {parent}");
        }
    }
}
