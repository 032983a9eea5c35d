//! What a marker would do to the CRDs, if it worked.

use std::collections::BTreeMap;

use crdvet_schema::Keyword;
use serde_json::Value;

use crate::crd::is_kind;
use crate::generator::{Generator, Props};
use crate::markers::{self, CrdPart, Marker, MarkerMeaning, MarkerTarget};
use crate::package::TypeRef;
use crate::release::GeneratorRelease;
use crate::syntax::{FieldDecl, Site};

/// A type, or one of its fields.
#[derive(Clone, Copy)]
pub(super) struct Bearer<'a> {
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

impl Bearer<'_> {
    pub fn start(self) -> usize {
        self.field.map_or(self.declared.declaration().start, |field| field.span.start)
    }

    pub fn target(self) -> MarkerTarget {
        if self.field.is_some() { MarkerTarget::Field } else { MarkerTarget::Type }
    }

    pub fn name(self) -> String {
        let own = self.declared.name();
        self.field.map_or_else(|| own.to_owned(), |field| format!("{own}.{}", field.go_name()))
    }

    pub fn markers(self, release: GeneratorRelease) -> Vec<Marker> {
        markers::attached(self.declared.file(), self.start(), self.target(), release)
    }
}

impl Generator<'_> {
    pub(super) fn effect(&mut self, bearer: Bearer<'_>, text: &str, site: &Site) -> Effect {
        if !self.has_met(bearer.declared) {
            return Effect::Nothing;
        }
        let read = |target| {
            Marker::read(text, site.clone(), target, GeneratorRelease::NEWEST.max(self.release))
        };
        match (read(bearer.target()), read(MarkerTarget::Field)) {
            (Some(marker), _) => self.effect_on(bearer, marker),
            // Whether a field must be there says nothing about the others of its type.
            (None, Some(marker)) if !matches!(marker.meaning(), MarkerMeaning::Presence(_)) => {
                self.effect_on_fields(bearer.declared, &marker)
            }
            _ => Effect::Nothing,
        }
    }

    pub(super) fn is_list(&mut self, bearer: Bearer<'_>) -> bool {
        let constraints = self.outcome(bearer, &bearer.markers(self.release)).constraints;
        let types = constraints.get(&(false, Keyword::Type));
        types.is_some_and(|types| types.iter().any(|name| name == "array"))
    }

    /// A field's marker on a type is meant for the fields of that type.
    fn effect_on_fields(&mut self, of_type: &TypeRef, marker: &Marker) -> Effect {
        let holders: Vec<_> =
            of_type.package.types().filter(|declared| self.has_met(declared)).collect();
        let mut fields = holders.iter().flat_map(|declared| {
            let has_type = |field: &&FieldDecl| {
                field.definition.pointee_name().is_some_and(|name| name.name == of_type.name())
            };
            declared
                .declaration()
                .fields()
                .iter()
                .filter(has_type)
                .map(move |field| Bearer { declared, field: Some(field) })
        });
        if fields.any(|field| self.effect_on(field, marker.clone()) == Effect::Change) {
            Effect::Change
        } else {
            Effect::Nothing
        }
    }

    fn effect_on(&mut self, bearer: Bearer<'_>, marker: Marker) -> Effect {
        let mut markers = bearer.markers(self.release);
        if let MarkerMeaning::Crd(part) = marker.meaning() {
            let is_said = markers
                .iter()
                .any(|own| own.meaning() == marker.meaning() && own.value == marker.value);
            // The generator fails where it needs `storageversion` and lacks it.
            let matters = part != CrdPart::StorageVersion && is_kind(self.program, bearer.declared);
            return if matters && !is_said { Effect::Change } else { Effect::Nothing };
        }
        let before = self.outcome(bearer, &markers);
        // It goes first, so that a working marker of the same name still wins.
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

    fn outcome(&mut self, bearer: Bearer<'_>, markers: &[Marker]) -> MarkedSchema {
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

/// What some markers make of a field or type.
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
    let own = props.flattened(release);
    let items = own.items.as_ref().map(|items| items.flattened(release));
    let mut found = Constraints::new();
    for (is_items, flat) in [(false, Some(&own)), (true, items.as_ref())] {
        let parts =
            flat.into_iter().flat_map(|flat| flat.all_of.iter().map(|part| &**part).chain([flat]));
        for setting in parts.flat_map(|part| part.settings.iter().chain(&part.rules)) {
            let is_idle = match setting.keyword {
                Keyword::Title | Keyword::Example | Keyword::ExternalDocs => true,
                Keyword::MinLength | Keyword::MinItems | Keyword::MinProperties => {
                    setting.value == 0
                }
                Keyword::ListType => setting.value == "atomic",
                // The marker can only repeat the type that is not at hand.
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
