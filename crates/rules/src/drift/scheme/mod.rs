//! The drift of the generated functions that a scheme calls.

mod conversion;
mod defaults;
mod registration;

use crdvet_generate::Fact;
use crdvet_generate::codegen::scheme::{FileFault, SchemeDifference, SchemeFault};

use super::deepcopy::DOES_NOT_COMPILE;
use super::{DriftFact, REGENERATE};
use crate::go::source_line;
use crate::{Findings, Place, Rule, Subject};

pub(crate) const RULES: &[&Rule] = &[&conversion::RULE, &defaults::RULE, &registration::RULE];

/// What differs, what comes of that, and what to do.
struct Words {
    headline: String,
    because: &'static str,
    help: &'static str,
}

/// How a rule speaks of its file as a whole.
struct FileWords {
    /// What the file holds.
    contents: &'static str,
    /// What comes of having no such file.
    if_absent: &'static str,
}

impl Words {
    fn new(headline: String, because: &'static str) -> Self {
        Self { headline, because, help: REGENERATE }
    }

    fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }
}

impl FileWords {
    fn of(&self, fault: &FileFault) -> Words {
        let contents = self.contents;
        match fault {
            FileFault::Absent => {
                Words::new(format!("the package's {contents} were never generated"), self.if_absent)
            }
            FileFault::LeftOver => Words::new(
                format!("the package no longer asks for these {contents}"),
                "the generator no longer updates them, so they fall behind the types unseen",
            )
            .help("delete this file, or put back what asks for it"),
            FileFault::Unreadable(message) => {
                Words::new(format!("this file is not Go: {message}"), DOES_NOT_COMPILE)
            }
            FileFault::OtherPackage(package) => Words::new(
                format!("this file is of the package `{package}`, and its types are not"),
                DOES_NOT_COMPILE,
            ),
        }
    }
}

/// `words` is given the fault and what it is about. It answers `None` for that of another rule.
fn report(
    findings: &mut Findings<'_>,
    drift: DriftFact<'_>,
    words: fn(&SchemeFault, &str) -> Option<Words>,
) {
    let DriftFact::Generated { difference, source_file } = drift else { return };
    let Fact::Scheme(SchemeDifference { name, fault }) = &difference.fact else { return };
    let Some(Words { headline, because, help }) = words(fault, name) else { return };
    let place = difference.span.clone().map_or(Place::File, Place::span);
    let subject = if name.is_empty() { Subject::File } else { Subject::GoType(name.clone()) };
    let finding = findings.add_at(place, &*headline).subject(subject).told_apart_by(&headline);
    let finding = finding.because(because).help(help);
    if let Some((site, file)) = difference.source.as_ref().zip(source_file) {
        finding.source(source_line(site, file));
    }
}
