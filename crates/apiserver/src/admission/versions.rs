//! `spec.versions`, and what each version holds beside its schema.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/validation/validation.go`
//! (`validateCustomResourceDefinitionSpec`), `apis/apiextensions/v1/conversion.go`.

use crdvet_golang::fmt::json_string;
use crdvet_golang::strconv::{is_print, quote};
use crdvet_schema::{Keyword, Release, Schema, Type, Version};
use foldhash::HashSet;

use super::go_types::{VERSION, same_field};
use super::installed::InstalledCrd;
use super::internal_json::internal_json;
use super::keywords::unsupported;
use super::names::label_complaint;
use super::{CrdFault, CrdField, CrdValidator, required_or_invalid};
use crate::cause::Complaint;
use crate::cel::{Brackets, resolve_field_path};
use crate::decode::GoType;

/// The parts of a version that the server moves up to `spec` when all versions agree on them.
const HOISTABLE: [&str; 4] =
    ["schema", "subresources", "additionalPrinterColumns", "selectableFields"];
const MAX_SELECTABLE_FIELDS: usize = 8;
/// A schema that equals one of this many valid earlier ones is not checked again.
const MAX_REMEMBERED: usize = 4;

impl<'a> CrdValidator<'a, '_> {
    pub(super) fn versions(&mut self) {
        let crd = self.crd;
        let spec = CrdField::root(crd.node()).at("spec");
        let list = spec.at("versions");
        let is_shared = |part: &&str| {
            let mut all = crd.versions().map(Version::node);
            all.next().is_some_and(|first| all.all(|other| same_field(first, other, VERSION, part)))
        };
        let hoisted: Vec<_> = HOISTABLE.into_iter().filter(is_shared).collect();
        let shares_schema = hoisted.contains(&"schema");
        let mut clean: Vec<Version<'a>> = Vec::new();
        for (version, place) in crd.versions().zip(list.items()) {
            self.version = Some(version.index());
            self.identity(&place);
            // A hoisted part is checked once, under the name that it has in `spec`.
            let part = |key: &str| {
                if !hoisted.contains(&key) {
                    return Some(place.at(key));
                }
                let name = if key == "schema" { "validation" } else { key };
                (version.index() == 0).then(|| place.at(key).named(format!("spec.{name}")))
            };
            match (version.schema(), part("schema")) {
                (None, _) if self.may_lack_schema(version) => {}
                (None, _) => {
                    let detail =
                        if self.release < Release::V1_34 { "schemas are required" } else { "" };
                    self.object(
                        CrdFault::MissingSchema,
                        &place.at("schema.openAPIV3Schema"),
                        Complaint::required(detail),
                    );
                }
                (Some(schema), Some(holder)) => {
                    self.schema_path = holder.at("openAPIV3Schema").field;
                    let before = self.objections.len();
                    let has_status = match shares_schema {
                        true => crd.versions().any(Version::has_status_subresource),
                        false => version.has_status_subresource(),
                    };
                    self.root(schema, has_status);
                    let is_twin = |earlier: &Version<'a>| {
                        same_field(earlier.node(), version.node(), VERSION, "schema")
                    };
                    if !clean.iter().any(is_twin) {
                        self.schema(schema, before);
                        // An unchanged schema skips the cost check, so it does not show that an equal
                        // one is valid.
                        let is_clean = self.objections.len() == before && !self.keeps_schema();
                        if is_clean && clean.len() < MAX_REMEMBERED {
                            clean.push(version);
                        }
                    }
                }
                (Some(_), None) => {}
            }
            if let Some(subresources) = part("subresources") {
                self.scale(&subresources.at("scale"));
            }
            for column in part("additionalPrinterColumns").iter().flat_map(CrdField::items) {
                self.column(&column);
            }
            // Before 1.31 the server drops them.
            if let Some(fields) =
                part("selectableFields").filter(|_| self.release >= Release::V1_31)
            {
                self.selectable_fields(
                    &fields,
                    version,
                    hoisted.contains(&"selectableFields"),
                    shares_schema,
                );
            }
        }
        self.version = None;
        self.storage(&list, &hoisted);
        self.preserve_unknown_fields(&spec.at("preserveUnknownFields"));
    }

    /// A fault in one step skips the later steps. Only the walk over keywords always runs.
    fn schema(&mut self, root: Schema<'a>, first_objection: usize) {
        let before = self.objections.len();
        if self.may_be_unstructured() {
            self.keywords(root);
            return;
        }
        let unsupported = unsupported(root);
        if unsupported.is_none() {
            self.structure(root);
            if self.objections.len() == before {
                self.defaults(root);
            }
        }
        let is_sound = unsupported.is_none() && self.objections.len() == before;
        let faulty = self.keywords(root);
        if is_sound {
            self.compile_rules(root, &faulty);
        }
        // The walk reports every unsupported keyword but `$schema`.
        if let Some((schema, keyword)) =
            unsupported.filter(|_| self.objections.len() == first_objection)
        {
            let place = self.place_of(schema).at(keyword.as_str()).named(self.schema_path.clone());
            let complaint = unreadable(keyword);
            self.object(CrdFault::UnsupportedKeyword(keyword), &place, complaint).schema =
                Some(schema);
        }
    }

    fn identity(&mut self, version: &CrdField<'a>) {
        let name = version.at("name");
        if let Some(complaint) = label_complaint(name.text()) {
            self.object(CrdFault::VersionName, &name, complaint.clone());
            if self.version == Some(0) && !name.text().is_empty() {
                self.object(CrdFault::VersionName, &name.named("spec.version"), complaint);
            }
        }
        let warning = version.at("deprecationWarning");
        let text = warning.text();
        let too_long = (text.len() > 256).then(|| "must be <= 256 characters long".to_owned());
        let unprintable = text.char_indices().find(|&(_, c)| !is_print(c)).map(|(index, _)| {
            format!(
                "must only contain printable UTF-8 characters; non-printable character found at \
                 index {index}"
            )
        });
        let details = match (warning.value, version.at("deprecated").is_true()) {
            (None, _) => Vec::new(),
            (_, false) => vec!["can only be set for deprecated versions".to_owned()],
            _ if text.is_empty() => vec!["must not be an empty string".to_owned()],
            _ => too_long.into_iter().chain(unprintable).collect(),
        };
        for detail in details {
            // The server holds it by pointer, which from 1.34 it prints as JSON.
            let shown = if self.release < Release::V1_34 { quote(text) } else { json_string(text) };
            self.object(
                CrdFault::DeprecationWarning,
                &warning,
                Complaint::invalid_struct(shown, detail),
            );
        }
    }

    fn storage(&mut self, list: &CrdField<'a>, hoisted: &[&str]) {
        let crd = self.crd;
        let is_nil = list.value.is_none() && self.release < Release::V1_34;
        let whole_list = |detail| {
            if is_nil {
                let none = "[]apiextensions.CustomResourceDefinitionVersion(nil)";
                return Complaint::invalid_struct(none.to_owned(), detail);
            }
            Complaint::invalid_struct(
                internal_json(list.value, GoType::List(&VERSION), hoisted),
                detail,
            )
        };
        let at = |version: Version<'a>, key| CrdField::root(version.node()).at(key);
        let mut names = HashSet::default();
        if let Some(repeated) = crd.versions().find(|version| !names.insert(version.name())) {
            let complaint = whole_list("must contain unique version names");
            self.object(
                CrdFault::RepeatedVersion,
                &at(repeated, "name").named("spec.versions"),
                complaint,
            );
        }
        let stored: Vec<_> = crd.versions().filter(|version| version.is_storage()).collect();
        let culprit = stored
            .get(1)
            .copied()
            .or(crd.versions().next())
            .map_or(list.clone(), |version| at(version, "storage"));
        if stored.len() != 1 {
            let complaint = whole_list("must have exactly one version marked as storage version");
            self.object(CrdFault::StorageCount, &culprit.clone().named("spec.versions"), complaint);
        }
        let mut recorded = self.installed.map(InstalledCrd::stored_versions).unwrap_or_default();
        recorded.extend(
            stored.first().map(|first| first.name()).filter(|name| !recorded.contains(name)),
        );
        if recorded.is_empty() {
            let none = if self.release < Release::V1_34 { "[]string(nil)" } else { "null" };
            let complaint =
                Complaint::invalid_struct(none.to_owned(), "must have at least one stored version");
            self.object(CrdFault::StorageCount, &culprit.named("status.storedVersions"), complaint);
        }
        for version in stored {
            // Only the first version of a name counts as stored.
            let is_first = crd.version(version.name()).map(Version::index) == Some(version.index());
            if !is_first || !recorded.contains(&version.name()) {
                let complaint = Complaint::invalid_strings(
                    &recorded,
                    format!("must have the storage version {}", version.name()),
                );
                self.object(
                    CrdFault::StorageCount,
                    &at(version, "storage").named("status.storedVersions"),
                    complaint,
                );
            }
        }
    }

    fn preserve_unknown_fields(&mut self, place: &CrdField<'a>) {
        if !place.is_true() {
            return;
        }
        let mut schemas = self.crd.versions().filter_map(Version::schema);
        let has_defaults = schemas.any(|schema| schema.keywords_below().contains(Keyword::Default));
        let with_defaults =
            has_defaults.then_some("must be false in order to use defaults in the schema");
        let always = "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in \
                      spec.versions[*].schema instead";
        let is_new = self.installed.is_none_or(|old| old.crd.prunes());
        for detail in with_defaults.into_iter().chain(is_new.then_some(always)) {
            self.object(CrdFault::PreservesEverywhere, place, Complaint::invalid(true, detail));
        }
    }

    fn scale(&mut self, scale: &CrdField<'a>) {
        let paths: [(&str, &[&str], &str); 3] = [
            ("specReplicasPath", &[".spec."], ".spec"),
            ("statusReplicasPath", &[".status."], ".status"),
            ("labelSelectorPath", &[".spec.", ".status."], "either .spec or .status"),
        ];
        for (key, prefixes, under) in paths.into_iter().filter(|_| scale.value.is_some()) {
            let place = scale.at(key);
            let complaint = match place.text() {
                "" if key == "labelSelectorPath" => None,
                path if path.starts_with('.')
                    && !prefixes.iter().any(|prefix| path.starts_with(prefix)) =>
                {
                    Some(Complaint::invalid(path, format!("should be a json path under {under}")))
                }
                path => path_complaint(path),
            };
            if let Some(complaint) = complaint {
                self.object(CrdFault::ScalePath, &place, complaint);
            }
        }
    }

    fn column(&mut self, column: &CrdField<'a>) {
        const TYPES: &str = "boolean,date,integer,number,string";
        const FORMATS: &str = "byte,date,date-time,double,float,int32,int64,password";
        let outside = |text: &str, choices: &str| {
            (!choices.split(',').any(|choice| choice == text))
                .then(|| required_or_invalid(text, format!("must be one of {choices}")))
        };
        let [name, declared_type, format] = ["name", "type", "format"].map(|key| column.at(key));
        let path = column.at_renamed("jsonPath", "JSONPath");
        for (fault, place, complaint) in [
            (CrdFault::ColumnName, &name, name.text().is_empty().then(|| Complaint::required(""))),
            (CrdFault::ColumnType, &declared_type, outside(declared_type.text(), TYPES)),
            (
                CrdFault::ColumnFormat,
                &format,
                Some(format.text())
                    .filter(|text| !text.is_empty())
                    .and_then(|text| outside(text, FORMATS)),
            ),
            (CrdFault::ColumnPath, &path, path_complaint(path.text())),
        ] {
            if let Some(complaint) = complaint {
                self.object(fault, place, complaint);
            }
        }
    }

    fn selectable_fields(
        &mut self,
        list: &CrdField<'a>,
        version: Version<'a>,
        is_hoisted: bool,
        shares_schema: bool,
    ) {
        if list.items().next().is_none() {
            return;
        }
        let Some(root) = version.schema().filter(|_| is_hoisted == shares_schema) else {
            let condition = match (is_hoisted, self.release < Release::V1_34) {
                (true, _) => "validations.schema is included",
                (false, true) => "version.schema.openAPIV3Schema is not included",
                (false, false) => "`version.schema.openAPIV3Schema` is not included",
            };
            let detail =
                self.reworded("selectableFields", &format!("may only be set when {condition}"));
            self.object(CrdFault::SelectableFieldsNotHoisted, list, Complaint::invalid("", detail));
            return;
        };
        if let Some((schema, keyword)) = unsupported(root) {
            let field = list.field.replace("selectableFields", "schema.openAPIV3Schema");
            let place = self.place_of(schema).at(keyword.as_str()).named(field);
            self.object(CrdFault::UnsupportedKeyword(keyword), &place, unreadable(keyword))
                .schema = Some(schema);
        }
        let mut seen = HashSet::default();
        for place in list.items().map(|field| field.at("jsonPath")) {
            let text = place.text();
            let mut complaints = Vec::new();
            match resolve_field_path(text, root, Brackets::Refused) {
                _ if text.is_empty() => complaints.push(Complaint::required("")),
                Err(cause) => complaints
                    .push(Complaint::invalid(text, format!("is an invalid path: {cause}"))),
                Ok(target) => {
                    if target.printed.split(['.', '[']).next() == Some("metadata") {
                        complaints
                            .push(Complaint::invalid(text, "must not point to fields in metadata"));
                    }
                    let declared_type = target.schema.and_then(Schema::declared_type);
                    if !matches!(declared_type, Some(Type::String | Type::Boolean | Type::Integer))
                    {
                        let detail = "must point to a field of type string, boolean or integer. \
                                      Enum string fields and strings with formats are allowed.";
                        complaints.push(Complaint::invalid(text, detail));
                    }
                    complaints
                        .extend((!seen.insert(target.printed)).then(|| Complaint::duplicate(text)));
                }
            }
            for complaint in complaints {
                self.object(CrdFault::SelectableField, &place, complaint);
            }
        }
        if seen.len() > MAX_SELECTABLE_FIELDS && !self.keeps_selectable_fields(version) {
            self.object(
                CrdFault::SelectableField,
                list,
                Complaint::too_many(seen.len(), MAX_SELECTABLE_FIELDS as i64),
            );
        }
    }
}

/// Why the server cannot read a schema as a structural one.
fn unreadable(keyword: Keyword) -> Complaint {
    let detail = match keyword {
        Keyword::Items => "OpenAPIV3Schema 'items' must be a schema, but is an array".to_owned(),
        Keyword::PreserveUnknownFields => {
            format!("internal error: '{keyword}' must be true or undefined")
        }
        Keyword::Schema => "OpenAPIV3Schema 'schema' is not supported".to_owned(),
        other => format!("OpenAPIV3Schema '{other}' is not supported"),
    };
    Complaint::invalid("", detail)
}

fn path_complaint(path: &str) -> Option<Complaint> {
    match path {
        "" => Some(Complaint::required("")),
        _ if path.starts_with('.') => None,
        _ => Some(Complaint::invalid(path, "must be a simple json path starting with .")),
    }
}
