//! The schema of a struct (`structToSchema` in pkg/crd/schema.go).

use std::sync::Arc;

use crdvet_gosource::markers::{self, FieldPresence, Marker, MarkerMeaning, MarkerTarget};
use crdvet_gosource::syntax::{FieldDecl, JsonTag};
use crdvet_gosource::{GeneratorRelease, TypeRef, release};
use crdvet_schema::Keyword;
use serde_json::json;

use super::types::TypeUsage;
use super::{CrdParser, GeneratorObstacle, KeywordSetting, Property, Props, site_in_project};

impl CrdParser<'_> {
    pub(super) fn struct_schema(
        &mut self,
        scope: &TypeRef,
        fields: &[FieldDecl],
        type_markers: &[Marker],
    ) -> Props {
        let choices = type_markers
            .iter()
            .filter(|marker| matches!(marker.meaning(), MarkerMeaning::OneOf(_)));
        let choices: Vec<_> =
            choices.filter_map(|marker| marker.value.as_array()).flatten().collect();
        let mut props = Props::of_type("object");
        for field in fields {
            let Some(tag) = &field.json else {
                // Assumes `ignoreUnexportedFields`, under which an unexported field needs no tag.
                if field.is_exported() || field.name.is_none() {
                    self.fail(scope, scope.field_site(field), GeneratorObstacle::NoJsonTag);
                } else {
                    self.untagged_unexported.push(scope.field_site(field));
                }
                continue;
            };
            if tag.is_skipped {
                continue;
            }
            let markers = markers::attached(
                scope.file(),
                field.span.start,
                MarkerTarget::Field,
                self.release,
            );
            let property = self.property(scope, field, tag, &markers);
            if tag.is_inline || tag.name.is_empty() {
                props.all_of.push(property.schema.clone());
                props.required_inline.extend(property.is_required.then(|| Arc::new(property)));
                continue;
            }
            if property.is_required && choices.iter().any(|&name| *name == tag.name) {
                self.fail(scope, scope.field_site(field), GeneratorObstacle::RequiredChoice);
            }
            let immutable =
                markers.iter().find(|marker| marker.meaning() == MarkerMeaning::Immutable);
            if let Some(marker) = immutable.filter(|_| !property.is_required) {
                let name = &tag.name;
                props.rules.push(Arc::new(KeywordSetting {
                    keyword: Keyword::Validations,
                    value: json!({
                        "rule": format!("!has(oldSelf.{name}) || has(self.{name})"),
                        "message": format!("field {name} is immutable once set"),
                    }),
                    marker: site_in_project(scope, || marker.site.clone()),
                }));
            }
            match props.properties.iter_mut().find(|earlier| earlier.name == property.name) {
                Some(earlier) => {
                    *earlier = Arc::new(Property {
                        is_required: property.is_required || earlier.is_required,
                        ..property
                    });
                }
                None => props.properties.push(Arc::new(property)),
            }
        }
        props
    }

    pub(crate) fn property(
        &mut self,
        scope: &TypeRef,
        field: &FieldDecl,
        tag: &JsonTag,
        markers: &[Marker],
    ) -> Property {
        let site = scope.field_site(field);
        let mut schema = match markers
            .iter()
            .any(|marker| marker.meaning() == MarkerMeaning::Schemaless)
        {
            true => Props::default(),
            false => self.expression_schema(&field.definition, &TypeUsage { scope, site: &site }),
        };
        self.describe(&mut schema, scope, field.span.start, &site);
        self.apply_markers(&mut schema, markers, scope);
        Property {
            name: tag.name.clone(),
            schema: Arc::new(schema),
            is_required: self.is_required(scope, tag, markers),
            is_exported: field.name.is_none() || field.is_exported(),
            field: site_in_project(scope, || site),
        }
    }

    fn is_required(&mut self, scope: &TypeRef, tag: &JsonTag, markers: &[Marker]) -> bool {
        let marked = || {
            markers.iter().filter_map(|marker| match marker.meaning() {
                MarkerMeaning::Presence(presence) => Some(presence),
                _ => None,
            })
        };
        let is_omitted = tag.is_inline
            || tag.name.is_empty()
            || tag.omits_empty
            || tag.omits_zero && self.release >= GeneratorRelease::NEXT;
        let optional_by_default = self.is_optional_by_default(scope);
        match marked().min() {
            // Before 0.16, `Required` had an effect only in a package whose fields are optional by
            // default.
            _ if self.release < release(16, 0) && optional_by_default => {
                marked().any(|presence| presence == FieldPresence::KubebuilderRequired)
            }
            _ if self.release < release(16, 0) => {
                !is_omitted
                    && marked().all(|presence| presence == FieldPresence::KubebuilderRequired)
            }
            Some(presence) => {
                matches!(presence, FieldPresence::KubebuilderRequired | FieldPresence::Required)
            }
            None => !optional_by_default && !is_omitted,
        }
    }

    fn is_optional_by_default(&mut self, scope: &TypeRef) -> bool {
        if let Some(&known) = self.optional_by_default.get(&scope.package.folder) {
            return known;
        }
        let markers = markers::package_markers(&scope.package, self.release);
        let found = markers.iter().any(|marker| {
            marker.meaning() == MarkerMeaning::Presence(FieldPresence::KubebuilderOptional)
        });
        self.optional_by_default.insert(scope.package.folder.clone(), found);
        found
    }
}
