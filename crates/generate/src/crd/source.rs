//! From a place in a generated CRD back to the Go that it comes from.

use crdvet_document::{Node, Step};
use crdvet_gosource::markers::{CrdPart, Marker};
use crdvet_gosource::syntax::Site;
use crdvet_schema::Keyword;

use super::{GeneratedCrd, GeneratedVersion};
use crate::parser::Props;

/// Always a place in the project. Inside a type of another module, it is the field that holds it.
#[derive(Clone, Debug)]
pub struct GoSource {
    pub site: Site,
    pub kind: SourceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceKind {
    Marker,
    /// The field or type whose comment is the description.
    Comment,
    Field,
    /// The field whose type comes from another module and contains the place.
    Holder,
    Type,
}

impl GoSource {
    fn marker(marker: &Marker) -> Self {
        Self { site: marker.site.clone(), kind: SourceKind::Marker }
    }
}

impl GeneratedCrd {
    /// `node` is in a document of this CRD, committed or expected.
    pub fn source(&self, node: Node<'_>) -> Option<GoSource> {
        let (document, path) = (node.document(), node.path());
        let names: Vec<_> = path.steps().iter().map(field_name).collect();
        let Some(&Step::Index(index)) =
            path.steps().get(2).filter(|_| names[..2] == ["spec", "versions"])
        else {
            return self.outside_versions(&names);
        };
        let written = document.at(&["spec", "versions"])?.item(index)?;
        let name = written.get("name")?.as_str()?;
        let Some(version) = self.versions.iter().find(|version| version.name == name) else {
            return self.outside_versions(&[]);
        };
        let nth = |part| match path.steps().get(4) {
            Some(&Step::Index(index)) => version.all(part).nth(index),
            _ => version.all(part).next(),
        };
        let marker = match names[3..] {
            ["schema", "openAPIV3Schema", ..] if let Some(schema) = &version.schema => {
                let root = written.at(&["schema", "openAPIV3Schema"])?;
                return Some(self.in_schema(
                    schema,
                    root,
                    &path.steps()[5..],
                    version.type_source(),
                ));
            }
            ["additionalPrinterColumns", ..] => nth(CrdPart::PrintColumn),
            ["selectableFields", ..] => nth(CrdPart::SelectableField),
            ["subresources", "status", ..] => version.last(CrdPart::Status),
            ["subresources", "scale", ..] => version.last(CrdPart::Scale),
            ["storage"] => version.last(CrdPart::StorageVersion),
            ["served"] => version.last(CrdPart::UnservedVersion),
            ["deprecated" | "deprecationWarning"] => version.last(CrdPart::DeprecatedVersion),
            _ => None,
        };
        Some(marker.map_or_else(|| version.type_source(), GoSource::marker))
    }

    fn outside_versions(&self, names: &[&str]) -> Option<GoSource> {
        let main = self.main_version()?;
        let last = |part| {
            std::iter::once(main).chain(&self.versions).find_map(|version| version.last(part))
        };
        let marker = match names {
            ["spec", "names", "kind" | "listKind"] => None,
            ["spec", "names" | "scope", ..] => last(CrdPart::Resource),
            ["metadata", "annotations" | "labels", ..] => last(CrdPart::Metadata),
            _ => None,
        };
        Some(marker.map_or_else(|| main.type_source(), GoSource::marker))
    }

    fn in_schema(
        &self,
        root: &Props,
        mut node: Node<'_>,
        mut steps: &[Step],
        mut nearest: GoSource,
    ) -> GoSource {
        let mut flat = root.flattened(self.release);
        while let [first, rest @ ..] = steps {
            let Some(keyword) = Keyword::parse(field_name(first)) else { break };
            let value = node.get(keyword.as_str());
            let member = rest.first().and_then(|step| match step {
                Step::Field(name) => value?.get(name),
                Step::Index(index) => value?.item(*index),
            });
            let (below, written, length) = match (keyword, rest.first()) {
                (Keyword::Items, _) => (flat.items.clone(), value, 1),
                (Keyword::AdditionalProperties, _) => (flat.values.clone(), value, 1),
                (Keyword::AllOf, Some(&Step::Index(index))) => {
                    (flat.all_of.get(index).cloned(), member, 2)
                }
                (Keyword::Properties, Some(Step::Field(name))) => {
                    match flat
                        .property(name)
                        .and_then(|property| Some((property, property.field.clone()?)))
                    {
                        Some((property, site)) => {
                            nearest = GoSource { site, kind: SourceKind::Field };
                            (Some(property.schema.clone()), member, 2)
                        }
                        None if flat.gaps.is_empty()
                            && let Some(site) = flat.declared.clone() =>
                        {
                            return GoSource { site, kind: SourceKind::Type };
                        }
                        None => return nearest.into_holder(),
                    }
                }
                _ => return keyword_source(&flat, keyword, member).unwrap_or(nearest),
            };
            let Some((below, written)) = below.zip(written) else { return nearest.into_holder() };
            (flat, node, steps) = (below.flattened(self.release), written, &steps[length..]);
        }
        nearest
    }
}

/// `member` is the item of the keyword's list, if the place is in one.
fn keyword_source(flat: &Props, keyword: Keyword, member: Option<Node<'_>>) -> Option<GoSource> {
    let (site, kind) = match keyword {
        Keyword::Validations => {
            let text = member.and_then(|rule| rule.get("rule")?.as_str());
            let rule = flat
                .rules
                .iter()
                .find(|rule| text.is_none_or(|text| rule.value["rule"] == text))?;
            (&rule.marker, SourceKind::Marker)
        }
        Keyword::Required if let Some(name) = member.and_then(Node::as_str) => {
            let inline = || flat.required_inline.iter().find(|field| field.name == name);
            (&flat.property(name).or_else(inline)?.field, SourceKind::Field)
        }
        Keyword::Properties | Keyword::Required => (&flat.declared, SourceKind::Type),
        Keyword::Description => (&flat.setting(keyword)?.marker, SourceKind::Comment),
        _ => (&flat.setting(keyword)?.marker, SourceKind::Marker),
    };
    Some(GoSource { site: site.clone()?, kind })
}

impl GoSource {
    fn into_holder(self) -> Self {
        Self {
            kind: if self.kind == SourceKind::Field { SourceKind::Holder } else { self.kind },
            ..self
        }
    }
}

impl GeneratedVersion {
    fn type_source(&self) -> GoSource {
        GoSource { site: self.declared.site(), kind: SourceKind::Type }
    }
}

fn field_name(step: &Step) -> &str {
    match step {
        Step::Field(name) => name,
        Step::Index(_) => "",
    }
}
