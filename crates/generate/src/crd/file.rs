//! controller-gen's `crd` generator (`Generator.Generate` in pkg/crd/gen.go), and the file of one CRD.

use std::sync::Arc;

use crdvet_document::go_yaml;
use crdvet_document::{Node, Tree};
use crdvet_gosource::Site;
use crdvet_schema::Manifest;
use foldhash::HashMap;
use serde_json::Value;

use super::borrowed::Borrowed;
use super::provenance::RELEASE_ANNOTATION;
use super::schema::{Aim, Reconciler};
use super::{ApiKind, Edits, GeneratedCrd, GeneratorSettings, api_kinds};
use crate::{
    Artifact, Committed, Comparable, Content, Context, CrdParser, CrdParsers, Difference, Drift,
    Fact, Failure, Gap, Generator, Header,
};

#[derive(Clone, Debug)]
pub struct CrdGenerator {
    pub options: CrdOptions,
    pub header: Header,
    /// The release, as the CRDs name it.
    pub stamp: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CrdOptions {
    pub max_desc_len: Option<usize>,
    pub generate_embedded_object_meta: bool,
    pub ignore_unexported_fields: bool,
    pub allow_dangerous_types: bool,
    pub preserve_unknown_fields: Option<bool>,
}

impl CrdOptions {
    pub fn overruled_by(self, stated: GeneratorSettings) -> Self {
        Self {
            max_desc_len: stated.max_desc_len.or(self.max_desc_len),
            generate_embedded_object_meta: stated
                .generate_embedded_object_meta
                .unwrap_or(self.generate_embedded_object_meta),
            ignore_unexported_fields: stated
                .ignore_unexported_fields
                .unwrap_or(self.ignore_unexported_fields),
            ..self
        }
    }

    /// With nothing left to infer but the release.
    pub fn settings(self) -> GeneratorSettings {
        GeneratorSettings {
            release: None,
            max_desc_len: self.max_desc_len.or(Some(usize::MAX)),
            generate_embedded_object_meta: Some(self.generate_embedded_object_meta),
            ignore_unexported_fields: Some(self.ignore_unexported_fields),
        }
    }
}

/// The CRDs of a project by their names. Each may lend another the schema of an imported type.
pub type CrdFamily = Arc<HashMap<String, Arc<GeneratedCrd>>>;

pub struct CrdFile {
    pub crd: Arc<GeneratedCrd>,
    pub family: CrdFamily,
    pub generator: CrdGenerator,
    pub edits: Edits,
}

impl Generator for CrdGenerator {
    fn generate(&self, context: &Context<'_>) -> Result<Vec<Artifact>, Vec<Failure>> {
        let mut kinds = api_kinds(context.program, context.roots);
        kinds.iter_mut().for_each(|kind| kind.versions.retain(|version| version.has_group_marker));
        kinds.retain(ApiKind::is_generated);
        let mut parsers = CrdParsers::new(context.program);
        let parser = parsers.of(context.release);
        let crds: Vec<_> = kinds.iter().map(|kind| Arc::new(parser.crd(kind))).collect();
        let failures = parser.failures_under(self.options);
        if !failures.is_empty() {
            return Err(failures);
        }
        let family: CrdFamily =
            Arc::new(crds.iter().map(|crd| (crd.name(), crd.clone())).collect());
        let artifact = |crd: Arc<GeneratedCrd>| Artifact {
            name: crd.file_name(),
            package: None,
            content: Box::new(CrdFile {
                crd,
                family: family.clone(),
                generator: self.clone(),
                edits: Edits::default(),
            }),
        };
        Ok(crds.into_iter().map(artifact).collect())
    }
}

impl CrdParser<'_> {
    /// All that makes controller-gen exit with 1 for the CRDs so far.
    pub fn failures_under(&self, options: CrdOptions) -> Vec<Failure> {
        let failure = |site: &Site, cause: &dyn ToString| Failure {
            site: Some(site.clone()),
            cause: cause.to_string(),
        };
        let (floats, unexported) = (self.floats.iter(), self.untagged_unexported.iter());
        let floats = floats.filter(|_| !options.allow_dangerous_types);
        let unexported = unexported.filter(|_| !options.ignore_unexported_fields);
        let always = self.failures(&self.program.loaded());
        (always.iter().map(|found| failure(&found.site, &found.obstacle)))
            .chain(floats.map(|site| failure(site, &"a float needs the option `crd:allowDangerousTypes=true`")))
            .chain(unexported.map(|site| failure(site, &"the field needs a `json` tag, or the option `crd:ignoreUnexportedFields=true`")))
            .collect()
    }
}

impl GeneratedCrd {
    pub fn file_name(&self) -> String {
        format!("{}_{}.yaml", self.group, self.plural())
    }

    /// A file of one document is this CRD's, also if its name has changed.
    fn in_file<'t>(&self, file: Option<&'t Tree>) -> Option<Node<'t>> {
        let (file, name) = (file?, self.name());
        file.documents()
            .find(|document| Manifest::new(*document).name() == name)
            .or_else(|| file.document(0))
    }
}

impl CrdFile {
    fn reconciler<'a, 't>(&self, aim: Aim, edits: &'a Edits) -> Reconciler<'a, 't> {
        Reconciler::new(aim, self.crd.release, self.generator.options.settings(), edits)
    }

    /// A new field of an imported type may need what another CRD shows of that type, so those are read only then.
    fn document(&self, committed: &Committed<'_>) -> Result<Value, Vec<Gap>> {
        let (no_edits, crd) = (Edits::default(), self.crd.in_file(committed.file));
        let mut borrowed = Borrowed::default();
        let mut write = |generated: &GeneratedCrd, committed| {
            let mut reconciler = self.reconciler(Aim::Write, &no_edits);
            reconciler.borrowed = std::mem::take(&mut borrowed);
            let document = generated.document(&mut reconciler, committed);
            borrowed = reconciler.borrowed;
            let unfilled = Vec::from_iter(reconciler.unseen.unfilled);
            if unfilled.is_empty() { Ok(document) } else { Err(unfilled) }
        };
        let document = write(&self.crd, crd).or_else(|_| {
            for lender in committed.siblings.iter().flat_map(|tree| tree.documents()) {
                if let Some(sibling) = self.family.get(Manifest::new(lender).name()) {
                    let _ = write(sibling, Some(lender));
                }
            }
            write(&self.crd, crd)
        });
        Ok(document?.into_value())
    }
}

impl Content for CrdFile {
    fn text(&self, committed: &Committed<'_>) -> Result<String, Vec<Gap>> {
        let mut document = self.document(committed)?;
        document["metadata"]["annotations"][RELEASE_ANNOTATION] =
            self.generator.stamp.as_str().into();
        if let Some(preserves) = self.generator.options.preserve_unknown_fields {
            document["spec"]["preserveUnknownFields"] = preserves.into();
        }
        let header = match &self.generator.header {
            Header::Text(text) => text,
            Header::Committed => committed.file.map_or("", |file| go_yaml::header_of(file.text())),
        };
        Ok(go_yaml::file(header, [&document]))
    }
}

impl Comparable for CrdFile {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        let (crd, mut reconciler) =
            (self.crd.in_file(committed.file), self.reconciler(Aim::Compare, &self.edits));
        let is_fresh = self.crd.document(&mut reconciler, crd).is_kept();
        let difference = Difference { span: crd.map(Node::span), source: None, fact: Fact::Crd };
        Drift {
            differences: Vec::from_iter((!is_fresh).then_some(difference)),
            gaps: reconciler.unseen.gaps.into_keys().collect(),
        }
    }
}
