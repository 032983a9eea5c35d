//! What a marker would do to the CRDs, if it worked.

use std::collections::BTreeMap;

use crdvet_gosource::markers::{self, CrdPart, Marker, MarkerMeaning, MarkerTarget};
use crdvet_gosource::syntax::{FieldDecl, Site};
use crdvet_gosource::{GeneratorRelease, TypeRef};
use crdvet_schema::Keyword;
use serde_json::Value;

use super::lookups::Lookups;
use crate::crd::is_kind;
use crate::parser::{CrdParser, Props};

/// A type, or one of its fields.
#[derive(Clone, Copy)]
pub(super) struct MarkedDeclaration<'a> {
    pub declared: &'a TypeRef,
    pub field: Option<&'a FieldDecl>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Nothing,
    Change,
    /// controller-gen would refuse it.
    Failure,
}

impl MarkedDeclaration<'_> {
    pub fn start(self) -> usize {
        self.field.map_or(self.declared.declaration().start, |field| field.span.start)
    }

    pub fn target(self) -> MarkerTarget {
        if self.field.is_some() { MarkerTarget::Field } else { MarkerTarget::Type }
    }

    pub fn name(self) -> String {
        let type_name = self.declared.name();
        self.field.map_or_else(
            || type_name.to_owned(),
            |field| format!("{type_name}.{}", field.go_name()),
        )
    }

    pub fn markers(self, release: GeneratorRelease) -> Vec<Marker> {
        markers::attached(self.declared.file(), self.start(), self.target(), release)
    }
}

impl CrdParser<'_> {
    pub(super) fn effect(
        &mut self,
        bearer: MarkedDeclaration<'_>,
        text: &str,
        site: &Site,
        lookups: &Lookups<'_>,
    ) -> Effect {
        if !self.is_in_a_schema(bearer.declared) {
            return Effect::Nothing;
        }
        let read = |target| {
            Marker::read(text, site.clone(), target, GeneratorRelease::NEWEST.max(self.release))
        };
        match (read(bearer.target()), read(MarkerTarget::Field)) {
            (Some(marker), _) => self.effect_on(bearer, marker),
            // `+optional` or `+required` on a type says nothing about the fields of that type.
            (None, Some(marker)) if !matches!(marker.meaning(), MarkerMeaning::Presence(_)) => {
                self.effect_on_fields(bearer.declared, &marker, lookups)
            }
            _ => Effect::Nothing,
        }
    }

    pub(super) fn is_list(&mut self, bearer: MarkedDeclaration<'_>) -> bool {
        let constraints = self.outcome(bearer, &bearer.markers(self.release)).constraints;
        let types = constraints.get(&(false, Keyword::Type));
        types.is_some_and(|types| types.iter().any(|name| name == "array"))
    }

    /// A field's marker on a type is meant for the fields of that type.
    fn effect_on_fields(
        &mut self,
        of_type: &TypeRef,
        marker: &Marker,
        lookups: &Lookups<'_>,
    ) -> Effect {
        let mut fields = lookups.fields_of_type(of_type);
        fields.retain(|(holder, _)| self.is_in_a_schema(holder));
        let mut fields = fields.iter().map(|(declared, position)| MarkedDeclaration {
            declared,
            field: declared.declaration().fields().get(*position),
        });
        if fields.any(|field| self.effect_on(field, marker.clone()) == Effect::Change) {
            Effect::Change
        } else {
            Effect::Nothing
        }
    }

    fn effect_on(&mut self, bearer: MarkedDeclaration<'_>, marker: Marker) -> Effect {
        let mut markers = bearer.markers(self.release);
        if let MarkerMeaning::Crd(part) = marker.meaning() {
            let is_redundant = markers.iter().any(|present| {
                present.meaning() == marker.meaning() && present.value == marker.value
            });
            // The generator fails where it needs `storageversion` and lacks it.
            let matters = part != CrdPart::StorageVersion && is_kind(self.program, bearer.declared);
            return if matters && !is_redundant { Effect::Change } else { Effect::Nothing };
        }
        let before = self.outcome(bearer, &markers);
        // The dead marker goes first, so that a working marker of the same name still wins.
        markers.insert(0, marker);
        let after = self.outcome(bearer, &markers);
        if after.failures > before.failures {
            Effect::Failure
        } else if after.is_required == before.is_required && after.constraints == before.constraints
        {
            Effect::Nothing
        } else {
            Effect::Change
        }
    }

    fn outcome(&mut self, bearer: MarkedDeclaration<'_>, markers: &[Marker]) -> MarkedSchema {
        let earlier = self.failures.len();
        let mut marked = MarkedSchema::default();
        match bearer.field {
            None => {
                let schema = self.declared_schema(bearer.declared, markers);
                marked.constraints = constraints(&schema, self.release);
            }
            Some(field)
                if let Some(tag) = &field.json
                    && !tag.is_skipped =>
            {
                let property = self.property(bearer.declared, field, tag, markers);
                marked.is_required = property.is_required && !tag.name.is_empty();
                marked.constraints = constraints(&property.schema, self.release);
            }
            Some(_) => {}
        }
        marked.failures = self.failures.split_off(earlier).len();
        marked
    }
}

/// The schema that a set of markers gives a field or type.
#[derive(Default)]
struct MarkedSchema {
    is_required: bool,
    constraints: Constraints,
    /// How many errors controller-gen reports on the way.
    failures: usize,
}

/// The keywords of a schema and of its items, which is as far as a marker reaches.
type Constraints = BTreeMap<(bool, Keyword), Vec<Value>>;

fn constraints(props: &Props, release: GeneratorRelease) -> Constraints {
    let schema = props.flattened(release);
    let items = schema.items.as_ref().map(|items| items.flattened(release));
    let mut found = Constraints::new();
    for (is_items, flat) in [(false, Some(&schema)), (true, items.as_ref())] {
        let parts =
            flat.into_iter().flat_map(|flat| flat.all_of.iter().map(|part| &**part).chain([flat]));
        for setting in parts.flat_map(|part| part.settings.iter().chain(&part.rules)) {
            let is_idle = match setting.keyword {
                Keyword::Title | Keyword::Example | Keyword::ExternalDocs => true,
                Keyword::MinLength | Keyword::MinItems | Keyword::MinProperties => {
                    setting.value == 0
                }
                Keyword::ListType => setting.value == "atomic",
                // The Go type is not available, so assume that the marker only repeats it.
                Keyword::Type => flat.is_some_and(|flat| !flat.gaps.is_empty()),
                _ => false,
            };
            if !is_idle {
                let values = found.entry((is_items, setting.keyword)).or_default();
                values.extend((!values.contains(&setting.value)).then(|| setting.value.clone()));
            }
        }
    }
    found
}
