//! The models that one package's tags select, beside those that the committed file has of it.

use std::sync::Arc;

use crdvet_gosource::openapi::GoName;
use crdvet_gosource::{GoPackage, Site, TypeRef};

use super::comments::CommentLines;
use super::committed::{CommittedFile, CommittedModel};
use super::compare::compare;
use super::models::Writer;
use super::release::Release;
use super::schema::ExpectedModel;
use super::universe::{GoType, Universe, is_public};
use super::{MissingModels, ModelChange, ModelDifference};
use crate::{Difference, Drift, Fact};

pub(super) struct ExpectedPackage {
    pub package: Arc<GoPackage>,
    selects_types: bool,
    /// By their index in the file. `None` if openapi-gen would write no such model.
    pub models: Vec<(usize, Option<ExpectedModel>)>,
    missing: Option<(MissingModels, Site)>,
    /// The first model whose key has the wrong form, and its type.
    pub misnamed: Option<(usize, Site)>,
}

impl ExpectedPackage {
    pub fn new(universe: &Universe<'_>, release: Release, package: &Arc<GoPackage>) -> Self {
        let selected = universe.selected(package);
        let has_model_package = CommentLines::of_package(package).model_package().is_some();
        let (mut models, mut misnamed) = (Vec::new(), None);
        for (index, model) in universe.committed.models.iter().enumerate() {
            // The model of a generic type has the parameters in its name, and is not compared.
            if model.go_type.import_path != package.import_path || model.go_type.name.contains('[')
            {
                continue;
            }
            let declared = selected.iter().find(|declared| declared.name() == model.go_type.name);
            models.push((
                index,
                declared.and_then(|declared| expected_model(universe, release, declared, model)),
            ));
            // `shouldUseOpenAPIModelName`. Nobody writes the tag for a release that does not know it.
            let is_named = |declared: &TypeRef| {
                let is_tagged = has_model_package
                    || universe.comments(declared, true).model_package().is_some();
                let has_method = declared.method("OpenAPIModelName").is_some();
                is_tagged || (has_method && release >= Release::ModelNames)
            };
            let wrong = declared.filter(|declared| is_named(declared) != model.is_named_by_method);
            misnamed = misnamed.or(wrong.map(|declared| (index, declared.site())));
        }
        let missing = missing_models(universe, &selected);
        Self {
            package: Arc::clone(package),
            selects_types: !selected.is_empty(),
            models,
            missing,
            misnamed,
        }
    }

    pub fn compare(&self, file: &CommittedFile) -> Drift {
        let mut drift = Drift::default();
        drift.differences.extend(self.missing.iter().map(|missing| lacks(file, missing)));
        if let Some((index, site)) = &self.misnamed {
            let (model, import_path) = (&file.models[*index], self.package.import_path.clone());
            let fact = Fact::Model(ModelDifference::Naming {
                import_path,
                is_named_in_go: !model.is_named_by_method,
            });
            drift.differences.push(Difference {
                span: Some(model.span.clone()),
                source: Some(site.clone()),
                fact,
            });
        }
        for (index, expected) in &self.models {
            let model = &file.models[*index];
            let Some(expected) = expected else {
                let source = self.package.get(&model.go_type.name).map(|declared| declared.site());
                if !self.selects_types {
                    drift
                        .differences
                        .push(model.difference(source.as_ref(), ModelChange::LeftOverPackage));
                    break;
                }
                drift
                    .differences
                    .push(model.difference(source.as_ref(), ModelChange::LeftOverModel));
                continue;
            };
            let Drift { differences, gaps } = compare(file, model, expected);
            drift.differences.extend(differences);
            drift.gaps.extend(gaps);
        }
        drift
    }
}

/// `None` unless the type is a struct. The file does not tell whether a package with no model of its own is among
/// the generator's inputs, so both are tried.
fn expected_model(
    universe: &Universe<'_>,
    release: Release,
    declared: &TypeRef,
    committed: &CommittedModel,
) -> Option<ExpectedModel> {
    let GoType::Struct { body, .. } = universe.declared_type(declared) else { return None };
    let [usual, other] = [false, true].map(|reads_all| Writer { universe, release, reads_all });
    let distance =
        |model: &ExpectedModel| compare(universe.committed, committed, model).differences.len();
    let model = usual.model(declared, body.as_ref());
    if distance(&model) == 0 {
        return Some(model);
    }
    [model, other.model(declared, body.as_ref())].into_iter().min_by_key(distance)
}

pub(super) fn missing_models(
    universe: &Universe<'_>,
    selected: &[TypeRef],
) -> Option<(MissingModels, Site)> {
    let lacks_model = |declared: &&TypeRef| {
        is_public(declared)
            && universe.committed.model(&GoName::of(declared)).is_none()
            && matches!(universe.declared_type(declared), GoType::Struct { .. })
    };
    let mut types: Vec<_> = selected.iter().filter(lacks_model).collect();
    types.sort_by_key(|declared| !embeds_type_meta(declared));
    let first = types.first()?;
    let missing = MissingModels {
        import_path: first.package.import_path.clone(),
        types: types.iter().map(|declared| declared.name().to_owned()).collect(),
        has_kinds: embeds_type_meta(first),
        absent: None,
    };
    Some((missing, first.site()))
}

fn embeds_type_meta(declared: &TypeRef) -> bool {
    let mut fields = declared.declaration().fields().iter();
    fields.any(|field| field.name.is_none() && field.go_name() == "TypeMeta")
}

pub(super) fn lacks(file: &CommittedFile, (missing, site): &(MissingModels, Site)) -> Difference {
    let span = file.tree.document(0).map(|document| document.span());
    let fact = Fact::Model(ModelDifference::Missing(missing.clone()));
    Difference { span, source: Some(site.clone()), fact }
}
