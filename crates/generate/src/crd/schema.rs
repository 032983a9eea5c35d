//! Turns a generated schema into the one that should be committed. This is the only step that sees the committed
//! CRD: it fills the gaps that types with no source leave, and it alone is lenient about edits.

use crdvet_document::Node;
use crdvet_gosource::built_in::{KnownType, META_V1};
use crdvet_gosource::{GeneratorRelease, UnknownType};
use crdvet_schema::Keyword;
use serde_json::Value;

use super::borrowed::Borrowed;
use super::descriptions::{Truncations, truncated};
use super::drift::{Edits, GeneratorSettings, Unseen};
use super::kubernetes_types;
use super::reconciled::{Reconciled, equals};
use crate::parser::{Gap, KeywordSetting, Props, embedded_object_meta};

/// Schemas can grow exponentially with nested types. Past these limits, the rest counts as unknown.
const MAX_SCHEMAS: usize = 200_000;
const MAX_DEPTH: usize = 120;

/// Marks a schema that stands in for one of an unknown type. No CRD that is written has it.
pub(super) const STAND_IN: &str = "x-crdvet-stand-in";

pub(super) type ReconciledMembers<'k, 't> = Vec<(&'k str, Reconciled<'t>)>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// What means the same, or is an edit, stays as it is committed.
    Compare,
    /// controller-gen's own output. Nothing but a gap is filled from what is committed.
    Write,
}

pub(super) struct Reconciler<'a, 't> {
    pub aim: Aim,
    pub release: GeneratorRelease,
    pub settings: GeneratorSettings,
    pub edits: &'a Edits,
    pub unseen: Unseen,
    pub truncations: Truncations,
    pub borrowed: Borrowed<'t>,
    /// The field that is being written, as `spec.ports[*].name`.
    field: String,
    depth: usize,
    written: usize,
}

impl<'a, 't> Reconciler<'a, 't> {
    pub fn new(
        aim: Aim,
        release: GeneratorRelease,
        settings: GeneratorSettings,
        edits: &'a Edits,
    ) -> Self {
        let (unseen, truncations, borrowed, field) = Default::default();
        Self {
            aim,
            release,
            settings,
            edits,
            unseen,
            truncations,
            borrowed,
            field,
            depth: 0,
            written: 0,
        }
    }

    /// The committed list, where its order does not matter or cannot be known.
    fn unordered(&self, flat: &Props, committed: Option<Node<'t>>) -> Option<Node<'t>> {
        committed.filter(|_| self.aim == Aim::Compare || !flat.gaps.is_empty())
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

    /// As [`Self::takes_as_edit`], for a keyword of a schema. A script can add only what it spells out, so any
    /// other is left over from a marker that is gone. `text` is that of a rule.
    fn takes_as_addition(&mut self, keyword: &str, text: &str) -> bool {
        self.edits.may_add(&self.field, keyword, text) && self.takes_as_edit(keyword)
    }

    /// Whether a label, an annotation or a part such as `conversion` stays, although no marker gives it.
    pub fn keeps_extra(&self) -> bool {
        self.edits.are_extras_allowed || self.is_too_old()
    }

    pub fn note_edit(&mut self, name: &str) {
        self.unseen.edits.insert((self.field.clone(), name.to_owned()));
    }

    pub fn schema(&mut self, props: &Props, committed: Option<Node<'t>>) -> Reconciled<'t> {
        self.written += 1;
        let is_too_large = self.written > MAX_SCHEMAS || self.depth > MAX_DEPTH;
        let flat =
            if is_too_large { Props::gap(Gap::TooLarge) } else { props.flattened(self.release) };
        let committed = committed.filter(|node| kubernetes_types::may_be_schema_of(&flat, *node));
        let committed = match self.aim {
            Aim::Compare => committed,
            Aim::Write => {
                self.borrowed.schema(&flat, committed, self.settings.max_desc_len == Some(0))
            }
        };
        if let Some(node) = committed.filter(|&node| self.keeps_whole_schema(&flat, node)) {
            return Reconciled::Kept(node);
        }
        if let Some(node) = committed.filter(|&node| self.is_known_to_a_fork(&flat, node)) {
            self.note_edit(Keyword::Type.as_str());
            return Reconciled::Kept(node);
        }
        let at = |keyword: Keyword| committed.and_then(|node| node.get(keyword.as_str()));
        let mut members = ReconciledMembers::new();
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
                members.push((entry.name, Reconciled::Kept(entry.value)));
            }
        }
        let is_unknown = flat.gaps.iter().any(|gap| matches!(gap, Gap::Unknown(_)));
        if committed.is_none() && is_unknown {
            members.push((Keyword::PreserveUnknownFields.as_str(), Reconciled::New(true.into())));
            members
                .extend((self.aim == Aim::Write).then(|| (STAND_IN, Reconciled::New(true.into()))));
            self.unseen.has_stand_ins = true;
        }
        // An embedded struct of which the CRD has no field was embedded later.
        let has_others =
            |node: Node<'_>| node.entries().any(|entry| flat.property(entry.name).is_none());
        if committed.is_none()
            || !flat.properties.is_empty() && !at(Keyword::Properties).is_some_and(has_others)
        {
            self.unseen
                .unfilled
                .extend(flat.gaps.iter().filter(|gap| !matches!(gap, Gap::Recursive(_))).cloned());
        }
        for gap in &flat.gaps {
            *self.unseen.gaps.entry(gap.clone()).or_default() += 1;
        }
        Reconciled::map(members, committed)
    }

    fn keeps_whole_schema(&self, flat: &Props, committed: Node<'_>) -> bool {
        let found = committed.get("type").and_then(Node::as_str);
        // An embedded type whose source is not available may bring a method that encodes the whole
        // struct.
        let is_encoded = !flat.gaps.is_empty()
            && flat.text(Keyword::Type) == "object"
            && found == Some("string");
        is_encoded
            || flat.is_cyclic && found.is_none()
            || flat.known == Some(KnownType::RawExtension) && self.is_too_old()
            || self.edits.fields.contains(&self.field)
    }

    /// A patched controller-gen adds types to `KnownPackages`. Upstream's makes an object of a struct that writes
    /// itself as something else, and the server would refuse every such value.
    fn is_known_to_a_fork(&self, flat: &Props, committed: Node<'_>) -> bool {
        self.edits.may_be_by_a_fork
            && flat.encodes_itself
            && flat.text(Keyword::Type) == "object"
            && committed.get("type").and_then(Node::as_str) != Some("object")
    }

    /// Whether the config lists this property of the current field as edited, so that it is not
    /// compared.
    fn is_edited(&self, name: &str) -> bool {
        let separator = if self.field.is_empty() { "" } else { "." };
        self.edits.fields.iter().any(|edited| {
            let rest = edited.strip_prefix(&self.field);
            rest.and_then(|rest| rest.strip_prefix(separator)) == Some(name)
        })
    }

    fn below(&mut self, step: &str, props: &Props, committed: Option<Node<'t>>) -> Reconciled<'t> {
        let length = self.field.len();
        self.field.push_str(step);
        self.depth += 1;
        let schema = self.schema(props, committed);
        self.depth -= 1;
        self.field.truncate(length);
        schema
    }

    fn setting(
        &mut self,
        setting: &KeywordSetting,
        flat: &Props,
        schema: Option<Node<'t>>,
    ) -> Option<Reconciled<'t>> {
        let name = setting.keyword.as_str();
        let committed = schema.and_then(|node| node.get(name));
        if setting.keyword == Keyword::Description {
            let lender = || {
                Some(UnknownType {
                    import_path: setting.value[0].as_str()?.into(),
                    name: setting.value[1].as_str()?.into(),
                })
            };
            if let Some(lender) =
                lender().filter(|_| self.aim == Aim::Write && self.settings.max_desc_len != Some(0))
            {
                let borrowed = self.borrowed.description(setting, schema);
                if let Some(outlined) =
                    setting.value[2].as_str().filter(|text| borrowed.is_none() && !text.is_empty())
                {
                    return self.description(Some(outlined), None, false);
                }
                self.unseen.unfilled.extend(borrowed.is_none().then_some(Gap::Unknown(lender)));
                return borrowed.flatten().map(Reconciled::Kept);
            }
            return self.description(setting.value.as_str(), committed, schema.is_some());
        }
        let is_said =
            |branch: Node<'_>| branch.get(name).is_some_and(|node| equals(node, &setting.value));
        let has_moved = !flat.gaps.is_empty() && branches(schema).any(is_said);
        // A script may add the enum values of a type from another module to those of the marker.
        let is_widened = setting.keyword == Keyword::Enum
            && !flat.gaps.is_empty()
            && committed.zip(setting.value.as_array()).is_some_and(|(committed, generated)| {
                committed.len() > generated.len()
                    && generated
                        .iter()
                        .all(|value| committed.items().any(|node| equals(node, value)))
            });
        if is_widened && self.takes_as_edit(name) {
            return committed.map(Reconciled::Kept);
        }
        (!has_moved).then(|| Reconciled::value(&setting.value, committed))
    }

    fn description(
        &mut self,
        comment: Option<&str>,
        committed: Option<Node<'t>>,
        has_schema: bool,
    ) -> Option<Reconciled<'t>> {
        let written = committed.and_then(Node::as_str);
        if self.settings.max_desc_len == Some(0) {
            return None;
        }
        if let Some(written) = written.filter(|_| self.settings.max_desc_len.is_none()) {
            self.truncations.note(comment.unwrap_or(written), written);
        }
        let Some(comment) = comment.filter(|_| !self.is_too_old()) else {
            return committed.map(Reconciled::Kept);
        };
        let text = truncated(comment, self.settings.max_desc_len, self.release);
        match committed {
            Some(node) if written == Some(&text) => Some(Reconciled::Kept(node)),
            _ if has_schema
                && written.is_none_or(|written| written.starts_with(&*text))
                && self.takes_as_edit("description") =>
            {
                committed.map(Reconciled::Kept)
            }
            _ => Some(Reconciled::New(text.into())),
        }
    }

    fn all_of(&mut self, flat: &Props, committed: Option<Node<'t>>) -> Option<Reconciled<'t>> {
        let branches = flat.all_of.iter().enumerate();
        let branches = branches.map(|(index, branch)| {
            self.below("", branch, committed.and_then(|node| node.item(index)))
        });
        Some(branches.collect::<Vec<_>>())
            .filter(|branches| !branches.is_empty())
            .map(|branches| Reconciled::list(branches, committed))
    }

    fn properties(&mut self, flat: &Props, committed: Option<Node<'t>>) -> Option<Reconciled<'t>> {
        if flat.known == Some(KnownType::ObjectMeta) && flat.properties.is_empty() {
            self.unseen.has_embedded_metadata |= committed.is_some();
            let is_generated =
                self.settings.generate_embedded_object_meta.unwrap_or(committed.is_some());
            return is_generated.then(|| Reconciled::value(&embedded_object_meta(), committed));
        }
        let mut members = ReconciledMembers::new();
        for property in &flat.properties {
            let node = committed.and_then(|node| node.get(&property.name));
            self.unseen.has_unexported_fields |= !property.is_exported && node.is_some();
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
                members.push((entry.name, Reconciled::Kept(entry.value)));
            }
        }
        Some(Reconciled::map(members, committed))
    }

    fn required(&self, flat: &Props, schema: Option<Node<'t>>) -> Option<Reconciled<'t>> {
        let committed = schema.and_then(|node| node.get("required"));
        let is_written = |name| schema.is_some_and(|node| node.at(&["properties", name]).is_some());
        let generated = flat.properties.iter().chain(&flat.required_inline).filter(|property| {
            property.is_required
                && !self.is_edited(&property.name)
                && (property.is_exported
                    || !self
                        .settings
                        .ignore_unexported_fields
                        .unwrap_or(!is_written(&property.name)))
        });
        let kept = committed.into_iter().flat_map(Node::items).filter_map(Node::as_str);
        let kept = kept.filter(|name| {
            self.is_edited(name) || !flat.gaps.is_empty() && flat.property(name).is_none()
        });
        let mut names: Vec<_> =
            generated.map(|property| property.name.as_str()).chain(kept).collect();
        names.sort_unstable();
        names.dedup();
        let committed = committed.filter(|_| self.aim == Aim::Compare);
        (!names.is_empty())
            .then(|| Reconciled::set(names.into_iter().map(Value::from).collect(), committed))
    }

    fn rules(&mut self, flat: &Props, schema: Option<Node<'t>>) -> Option<Reconciled<'t>> {
        let name = Keyword::Validations.as_str();
        let committed = schema.and_then(|node| node.get(name));
        let moved = || branches(schema).filter_map(|branch| branch.get(name)).flat_map(Node::items);
        let generated = flat
            .rules
            .iter()
            .filter(|rule| flat.gaps.is_empty() || !moved().any(|node| equals(node, &rule.value)));
        let mut rules: Vec<_> = generated.map(|rule| rule.value.clone()).collect();
        for committed_rule in committed.into_iter().flat_map(Node::items) {
            let shares = |key, rule: &Value| {
                committed_rule.get(key).is_some_and(|node| equals(node, &rule[key]))
            };
            let is_generated = flat.rules.iter().any(|rule| equals(committed_rule, &rule.value));
            // A new generated rule with the same expression or message replaces the committed one.
            let is_replaced = flat.rules.iter().map(|rule| &rule.value).any(|rule| {
                (shares("rule", rule) || shares("message", rule))
                    && !committed.into_iter().flat_map(Node::items).any(|node| equals(node, rule))
            });
            let text = committed_rule.get("rule").and_then(Node::as_str).unwrap_or_default();
            let guards_removal = text.starts_with("!has(oldSelf.");
            let is_borrowed =
                flat.gaps.iter().any(|gap| guards_removal || !is_kubernetes_type(gap));
            if !is_generated && !is_replaced && (is_borrowed || self.takes_as_addition(name, text))
            {
                rules.push(committed_rule.to_value());
            }
        }
        (!rules.is_empty()).then(|| Reconciled::set(rules, self.unordered(flat, committed)))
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
        flat.gaps.iter().any(may_bring) || !is_structure && self.takes_as_addition(name, "")
    }
}

/// The `allOf` branches. controller-gen moves a keyword there when both a field and its type set
/// it.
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
        let mut reconciler = Reconciler::new(
            Aim::Compare,
            GeneratorRelease::NEWEST,
            GeneratorSettings::default(),
            &edits,
        );
        for (parent, name, is_edited) in
            [("", "status", true), ("spec", "hostname", true), ("spec.host", "name", false)]
        {
            reconciler.field = parent.to_owned();
            assert_eq!(reconciler.is_edited(name), is_edited, "{name} in {parent}");
        }
    }
}
