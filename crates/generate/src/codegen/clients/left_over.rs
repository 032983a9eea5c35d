//! The committed files that are not compared with a type: it is gone, gets no such file, or has no source.

use crdvet_gosource::UnknownType;
use crdvet_gosource::files::{join, name_of};
use crdvet_gosource::syntax::Span;

use super::inputs::{Input, Source, parse};
use super::outline::GeneratedFile;
use super::{ClientFault, ClientFile};
use crate::codegen::phrases::Phrases;
use crate::codegen::{CodeContext, CodeGenerator, ExpectedFile};
use crate::{Committed, Comparable, Drift, Gap};

impl Input {
    /// Stands for all the files of a package that has no source.
    pub fn unchecked(
        &self,
        context: &CodeContext<'_>,
        generator: CodeGenerator,
    ) -> Option<ExpectedFile> {
        let Source::Unknown(unknown) = &self.source else { return None };
        let path = context.outputs_in(generator, &self.output).next()?.to_owned();
        Some(ExpectedFile { path, content: Box::new(Unchecked(unknown.clone())) })
    }

    /// The files that are named after a type for which the generator no longer writes one.
    pub fn left_over_files(
        &self,
        context: &CodeContext<'_>,
        role: ClientFile,
        expected: &[ExpectedFile],
    ) -> Vec<ExpectedFile> {
        let (generator, folder, suffix) = match role {
            ClientFile::ApplyConfiguration => {
                (CodeGenerator::ApplyConfiguration, "", "ApplyConfiguration")
            }
            ClientFile::Lister => (CodeGenerator::Lister, "", "Lister"),
            ClientFile::Informer => (CodeGenerator::Informer, "", "Informer"),
            ClientFile::FakeClient => (CodeGenerator::Client, "fake", "Interface"),
            _ => (CodeGenerator::Client, "", "Interface"),
        };
        let folder = join(&self.output, folder);
        let others = context
            .outputs_in(generator, &folder)
            .filter(|path| expected.iter().all(|file| file.path != *path));
        let left_over = others.filter_map(|path| {
            let file = parse(context, path)?;
            let stem = name_of(path).strip_suffix(".go")?.trim_start_matches("fake_");
            let code = Phrases::of_file(&file);
            let (name, span) = code.words().iter().find_map(|word| {
                let name = word.text.strip_suffix(suffix).unwrap_or(word.text);
                (name.starts_with(char::is_uppercase) && name.eq_ignore_ascii_case(stem))
                    .then_some((name, word.span.clone()))
            })?;
            let declared = self.package().and_then(|package| package.get(name));
            let is_type_gone = declared.is_none();
            let file = GeneratedFile::new(
                role,
                name,
                declared.map(|declared| declared.site()).or_else(|| self.site()),
            );
            Some(ExpectedFile {
                path: path.to_owned(),
                content: Box::new(LeftOver { file, span, is_type_gone }),
            })
        });
        left_over.collect()
    }
}

/// A file that is taken as committed.
pub(super) struct Unchecked(pub UnknownType);

impl Comparable for Unchecked {
    fn compare(&self, _: &Committed<'_>) -> Drift {
        Drift { differences: Vec::new(), gaps: vec![Gap::Unknown(self.0.clone())] }
    }
}

struct LeftOver {
    file: GeneratedFile,
    span: Span,
    is_type_gone: bool,
}

impl Comparable for LeftOver {
    fn compare(&self, _: &Committed<'_>) -> Drift {
        let fault = ClientFault::LeftOverFile { is_type_gone: self.is_type_gone };
        Drift {
            differences: vec![self.file.difference(fault, Some(self.span.clone()))],
            gaps: Vec::new(),
        }
    }
}
