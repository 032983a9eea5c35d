//! Compares a CRD with how encoding/json reads and writes its Go types. Gives the fields where the
//! two disagree, and the values that may be refused or changed on the way. `apiserver` decides
//! whether they are.

mod empty_structs;
mod encoding;

use crdvet_gosource::built_in::KnownType;
use crdvet_gosource::markers::{self, MarkerMeaning};
use crdvet_gosource::syntax::Site;
use crdvet_gosource::{Basic, GeneratorRelease, Owner, Program, TypeRef};
use crdvet_schema::{Crd, Keyword, Schema, Type, Version};
use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

pub use empty_structs::EmptyStructs;

use crate::crd::ApiKind;
use encoding::{Encoder, JsonEncoding, JsonField, StructType};

#[derive(Default)]
pub struct ClientFacts<'a> {
    /// One list for each CRD, in order. In each, what may be meant comes last.
    pub disagreements: Vec<Vec<Disagreement<'a>>>,
    pub suspects: Vec<Suspect<'a>>,
    pub missing_constants: Vec<MissingConstant>,
}

pub struct Disagreement<'a> {
    pub version: Version<'a>,
    /// The Go field, or the struct that lacks it.
    pub field: Site,
    /// The type of the field, as it is written in Go; for [`Mismatch::MissingInGo`], the struct's name.
    pub go_type: String,
    /// The schema of the field; for [`Mismatch::MissingInCrd`], that of the object.
    pub schema: Schema<'a>,
    pub mismatch: Mismatch,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// Go reads no value of the schema's type.
    Type,
    /// The schema is a list, and Go writes a slice of `uint8` as a base64 string.
    Bytes,
    /// The server drops the field of this JSON name.
    MissingInCrd {
        name: String,
        /// The field has a name and is tagged `inline`, which only generators heed.
        is_inline: bool,
    },
    /// The same, but a CRD that is kept by hand has the field at another use of its struct. So it may be
    /// left out here on purpose.
    LeftOutHere { name: String },
    /// The CRD offers a field that Go does not read, and so erases with each update.
    MissingInGo,
}

impl Mismatch {
    pub fn may_be_meant(&self) -> bool {
        matches!(self, Self::LeftOutHere { .. } | Self::MissingInGo)
    }
}

/// A CRD, with the Go types that it stands for.
pub struct TypedCrd<'k, 'a> {
    pub kind: &'k ApiKind,
    pub crd: &'a Crd<'a>,
    /// It is the project's, and `drift` does not compare it with the types.
    pub is_kept_by_hand: bool,
}

/// A Go field, at one place in a CRD, with a value that may not survive a round trip.
pub struct Suspect<'a> {
    pub version: Version<'a>,
    pub field: Site,
    pub go_type: String,
    pub schema: Schema<'a>,
    pub is_required: bool,
    pub hazard: Hazard,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hazard {
    /// `omitempty` drops this value, and the field has a default or is required.
    DropsZero(Value),
    /// Go writes this where the object had nothing.
    WritesZero(Value),
    /// Go writes a nil slice or map as null, and the field is required.
    WritesNull,
    /// Go reads only what `time.ParseDuration` does.
    Duration,
    /// It is a string, which the call at this `file:line` hands to `time.ParseDuration`.
    ParsedDuration(String),
    Unsigned,
}

impl Hazard {
    /// Whether it arises when Go reads an object. A field has at most one such hazard, and one in
    /// writing.
    pub fn is_in_reading(&self) -> bool {
        matches!(self, Self::Duration | Self::ParsedDuration(_) | Self::Unsigned)
    }
}

pub struct MissingConstant {
    pub site: Site,
    pub value: Value,
    pub of_type: TypeRef,
    /// The enum marker is on the type, so no field has narrowed it on purpose.
    pub is_enum_type: bool,
    /// One of the fields of that type, as `status.phase`. The enum of each lacks the value.
    pub field: String,
}

impl<'a> ClientFacts<'a> {
    /// `parsed_durations` has the string fields that code parses as a duration, each with the call.
    pub fn gather(
        program: &Program<'_>,
        crds: &[TypedCrd<'_, 'a>],
        parsed_durations: &[(Site, Site)],
    ) -> Self {
        let (mut facts, mut encoder, mut uses) =
            (Self::default(), Encoder::new(program), HashMap::default());
        let mut offered = HashSet::default();
        for &TypedCrd { kind, crd, is_kept_by_hand } in crds {
            let mut disagreements = Vec::new();
            for version in crd.versions().filter(|version| version.is_served()) {
                let declared =
                    kind.versions.iter().find(|go_version| go_version.name == version.name());
                let Some((go_version, schema)) = declared.zip(version.schema()) else { continue };
                let JsonEncoding::Struct(root) = encoder.of_type(&go_version.declared) else {
                    continue;
                };
                let (encoder, suspects) = (&mut encoder, &mut facts.suspects);
                ClientWalk {
                    encoder,
                    version,
                    is_kept_by_hand,
                    disagreements: &mut disagreements,
                    suspects,
                    uses: &mut uses,
                    parsed_durations,
                    offered: &mut offered,
                }
                .members(&root, schema);
            }
            facts.disagreements.push(disagreements);
        }
        for (disagreements, typed) in facts.disagreements.iter_mut().zip(crds) {
            for found in disagreements.iter_mut().filter(|_| typed.is_kept_by_hand) {
                if let Mismatch::MissingInCrd { name, is_inline: false } = &found.mismatch
                    && offered.contains(&place_of(&found.field))
                {
                    found.mismatch = Mismatch::LeftOutHere { name: name.clone() };
                }
            }
            disagreements.sort_by_key(|found| found.mismatch.may_be_meant());
        }
        facts.missing_constants = uses
            .iter()
            .flat_map(|(declared, schemas)| missing_constants(declared, schemas))
            .collect();
        facts.missing_constants.sort_by(|a, b| a.site.key().cmp(&b.site.key()));
        facts
    }
}

/// A Go file's path, and an offset in it.
type FieldPlace = (String, usize);

fn place_of(field: &Site) -> FieldPlace {
    let (path, offset) = field.key();
    (path.to_owned(), offset)
}

/// The empty string stands for "not set", which `omitempty` never sends.
fn missing_constants(declared: &TypeRef, schemas: &[Schema<'_>]) -> Vec<MissingConstant> {
    if declared.package.owner != Owner::Project
        || !schemas.iter().all(|schema| schema.has(Keyword::Enum))
    {
        return Vec::new();
    }
    let allowed: Vec<_> = schemas
        .iter()
        .flat_map(|schema| schema.list(Keyword::Enum))
        .map(|node| node.to_value())
        .collect();
    let type_markers = markers::of_type(declared, GeneratorRelease::NEWEST);
    let is_enum_type = type_markers.iter().any(|marker| {
        matches!(
            marker.meaning(),
            MarkerMeaning::Sets(Keyword::Enum) | MarkerMeaning::EnumOfConstants
        )
    });
    let missing = declared.constants().filter_map(|(file, constant)| {
        let value =
            constant.value.clone().filter(|value| value != "" && !allowed.contains(value))?;
        let site = Site::new(file, constant.name_span.clone());
        Some(MissingConstant {
            site,
            value,
            of_type: declared.clone(),
            is_enum_type,
            field: schemas[0].field_path(),
        })
    });
    missing.collect()
}

/// Walks the schema and not the Go types, so recursive types cannot make it loop.
struct ClientWalk<'w, 'p, 'a> {
    encoder: &'w mut Encoder<'p>,
    version: Version<'a>,
    is_kept_by_hand: bool,
    disagreements: &'w mut Vec<Disagreement<'a>>,
    suspects: &'w mut Vec<Suspect<'a>>,
    /// The schemas of each declared string or number type.
    uses: &'w mut HashMap<TypeRef, Vec<Schema<'a>>>,
    parsed_durations: &'w [(Site, Site)],
    /// The Go fields that some CRD which is kept by hand has.
    offered: &'w mut HashSet<FieldPlace>,
}

impl<'a> ClientWalk<'_, '_, 'a> {
    fn members(&mut self, outer: &StructType, schema: Schema<'a>) {
        let is_resource = schema.parent().is_none() || schema.flag(Keyword::EmbeddedResource);
        let keeps_all = !self.version.crd().prunes()
            || schema.keeps_unknown_fields()
            || schema.has(Keyword::AdditionalProperties);
        let is_the_servers =
            |name: &str| is_resource && matches!(name, "apiVersion" | "kind" | "metadata");
        let (members, required) =
            (self.encoder.fields(outer), schema.required().collect::<HashSet<_>>());
        for field in members.fields.iter().filter(|field| !is_the_servers(&field.name)) {
            match schema.property(&field.name) {
                Some(property) => {
                    let declared = field.declared.iter().filter(|_| self.is_kept_by_hand);
                    self.offered.extend(declared.map(|(site, _)| place_of(site)));
                    let hazard =
                        self.write_hazard(field, property, required.contains(&*field.name));
                    self.suspect(field, property, hazard);
                    self.value(&field.encoding, property, field);
                }
                None if keeps_all => {}
                None => {
                    let (name, is_inline) = (field.name.clone(), field.tag.is_inline);
                    self.disagree(field, schema, Mismatch::MissingInCrd { name, is_inline })
                }
            }
        }
        // A named field that is tagged `inline`, or a name in another case, is reported above.
        let has_inline = members.fields.iter().any(|field| field.tag.is_inline);
        if self.is_kept_by_hand
            && !members.is_open
            && !has_inline
            && outer.scope.package.owner == Owner::Project
        {
            let misspelt = members
                .fields
                .iter()
                .filter(|field| schema.property(&field.name).is_none() && !keeps_all);
            let misspelt: HashSet<_> = misspelt.map(|field| field.name.to_lowercase()).collect();
            let read: HashSet<_> = members.fields.iter().map(|field| &*field.name).collect();
            let unread = schema.properties().filter(|(name, _)| {
                !read.contains(name)
                    && !is_the_servers(name)
                    && !misspelt.contains(&name.to_lowercase())
            });
            self.disagreements.extend(unread.map(|(_, property)| Disagreement {
                version: self.version,
                field: outer.scope.site(),
                go_type: outer.scope.name().to_owned(),
                schema: property,
                mismatch: Mismatch::MissingInGo,
            }));
        }
    }

    fn value(&mut self, encoding: &JsonEncoding, schema: Schema<'a>, field: &JsonField) {
        let encoding = encoding.pointee();
        if schema.declared_type().is_some_and(|found| !self.decodes(encoding, found, field)) {
            return self.disagree(field, schema, Mismatch::Type);
        }
        match encoding {
            JsonEncoding::Slice(item)
                if matches!(**item, JsonEncoding::Basic(Basic::BYTE, _))
                    && schema.declared_type() == Some(Type::Array) =>
            {
                self.disagree(field, schema, Mismatch::Bytes)
            }
            JsonEncoding::Struct(inner) => self.members(inner, schema),
            JsonEncoding::Slice(item) => {
                schema.items().into_iter().for_each(|items| self.value(item, items, field))
            }
            JsonEncoding::Map(value) => {
                schema
                    .additional_properties()
                    .into_iter()
                    .for_each(|values| self.value(value, values, field));
            }
            JsonEncoding::Known(KnownType::Duration) => {
                self.suspect(field, schema, Some(Hazard::Duration))
            }
            JsonEncoding::Basic(basic, declared) if !field.tag.is_quoted => {
                let is_unsigned = matches!(basic, Basic::Integer { is_signed: false, .. });
                self.suspect(field, schema, is_unsigned.then_some(Hazard::Unsigned));
                self.suspect(field, schema, self.parsed_duration(field));
                declared.iter().for_each(|declared| {
                    self.uses.entry(declared.clone()).or_default().push(schema)
                });
            }
            _ => {}
        }
    }

    fn parsed_duration(&self, field: &JsonField) -> Option<Hazard> {
        let (declared, _) = field.declared.as_ref()?;
        let (_, call) =
            self.parsed_durations.iter().find(|(parsed, _)| parsed.key() == declared.key())?;
        let file = crdvet_gosource::files::name_of(&call.file.path);
        Some(Hazard::ParsedDuration(format!("{file}:{}", call.line())))
    }

    /// Whether Go reads any value of this type.
    fn decodes(&mut self, encoding: &JsonEncoding, found: Type, field: &JsonField) -> bool {
        let is_number = matches!(found, Type::Integer | Type::Number);
        match encoding {
            JsonEncoding::Basic(..) if field.tag.is_quoted => found == Type::String,
            JsonEncoding::Basic(Basic::Bool, _) => found == Type::Boolean,
            JsonEncoding::Basic(Basic::String, _)
            | JsonEncoding::Known(KnownType::Time | KnownType::Duration) => found == Type::String,
            JsonEncoding::Basic(..) => is_number,
            JsonEncoding::Known(KnownType::Quantity | KnownType::IntOrString) => {
                is_number || found == Type::String
            }
            JsonEncoding::Slice(item) => {
                found == Type::Array
                    || found == Type::String
                        && matches!(
                            **item,
                            JsonEncoding::Basic(Basic::BYTE, _) | JsonEncoding::Opaque
                        )
            }
            JsonEncoding::Struct(inner) => {
                found == Type::Object || self.encoder.fields(inner).is_open
            }
            JsonEncoding::Map(_) => found == Type::Object,
            JsonEncoding::Known(_) | JsonEncoding::Pointer(_) | JsonEncoding::Opaque => true,
        }
    }

    fn write_hazard(
        &mut self,
        field: &JsonField,
        schema: Schema<'a>,
        is_required: bool,
    ) -> Option<Hazard> {
        let has_default = schema.has(Keyword::Default);
        if field.is_behind_pointer || field.tag.is_quoted {
            return None;
        }
        match (&field.encoding, field.writes_zero()) {
            (JsonEncoding::Slice(_) | JsonEncoding::Map(_), true) => {
                (is_required && !has_default).then_some(Hazard::WritesNull)
            }
            (_, true) if !is_required && !has_default => self
                .encoder
                .zero(&field.encoding)
                .filter(|zero| !zero.is_null())
                .map(Hazard::WritesZero),
            _ if !is_required && !has_default => None,
            (JsonEncoding::Basic(..), false) => {
                self.encoder.zero(&field.encoding).map(Hazard::DropsZero)
            }
            (JsonEncoding::Slice(_), false) if field.tag.omits_empty => {
                Some(Hazard::DropsZero(json!([])))
            }
            (JsonEncoding::Map(_), false) if field.tag.omits_empty => {
                Some(Hazard::DropsZero(json!({})))
            }
            _ => None,
        }
    }

    fn suspect(&mut self, field: &JsonField, schema: Schema<'a>, hazard: Option<Hazard>) {
        let Some(hazard) = hazard else { return };
        let Some((site, go_type)) = field.declared.clone() else { return };
        let is_required = schema.parent().is_some_and(|parent| parent.requires(&field.name));
        self.suspects.push(Suspect {
            version: self.version,
            field: site,
            go_type,
            schema,
            is_required,
            hazard,
        });
    }

    fn disagree(&mut self, field: &JsonField, schema: Schema<'a>, mismatch: Mismatch) {
        let Some((site, go_type)) = field.declared.clone() else { return };
        self.disagreements.push(Disagreement {
            version: self.version,
            field: site,
            go_type,
            schema,
            mismatch,
        });
    }
}
