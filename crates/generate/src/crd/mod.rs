//! Whole CRDs: the kinds that the Go declares, what controller-gen writes for each, and how that
//! differs from the committed CRD.

mod approximate;
mod borrowed;
mod descriptions;
mod document;
mod drift;
mod file;
mod imports;
mod kinds;
pub(crate) mod kubernetes_types;
mod plural;
mod provenance;
mod reconciled;
mod schema;
mod source;

use std::sync::Arc;

use crdvet_gosource::markers::{self, CrdPart, Marker, MarkerMeaning};
use crdvet_gosource::{GeneratorRelease, TypeRef};

pub use drift::{Edits, GeneratorSettings, KindDrift, KindPair, Unseen, compare_kinds};
pub use file::{CrdFamily, CrdFile, CrdGenerator, CrdOptions};
pub use imports::{ImportedType, imported_types};
pub(crate) use kinds::is_kind;
pub use kinds::{ApiKind, KindKey, KindVersion, api_kinds, may_hold_api};
pub use provenance::Provenance;
pub use source::{GoSource, SourceKind};

use crate::parser::{CrdParser, GeneratorObstacle, Misuse, Props};

/// What controller-gen makes of one kind (`NeedCRDFor` in pkg/crd/spec.go).
pub struct GeneratedCrd {
    group: String,
    kind: String,
    /// The one that it has unless a marker gives another.
    default_plural: String,
    release: GeneratorRelease,
    /// Sorted by name. Skipped ones are among them, since their markers still name the CRD.
    versions: Vec<GeneratedVersion>,
}

struct GeneratedVersion {
    name: String,
    declared: TypeRef,
    /// `None` if the version is skipped.
    schema: Option<Arc<Props>>,
    markers: Vec<Marker>,
}

impl CrdParser<'_> {
    pub fn crd(&mut self, kind: &ApiKind) -> GeneratedCrd {
        let versions = kind.versions.iter().map(|version| {
            let declared = &version.declared;
            let markers = markers::of_type(declared, self.release);
            let schema = (!version.is_skipped).then(|| self.schema_of(declared));
            GeneratedVersion {
                name: version.name.clone(),
                declared: declared.clone(),
                schema,
                markers,
            }
        });
        let versions = versions.collect();
        let crd = GeneratedCrd {
            group: kind.group.clone(),
            kind: kind.name.clone(),
            default_plural: plural::plural_of(&kind.name),
            release: self.release,
            versions,
        };
        self.check(&crd);
        crd
    }

    fn check(&mut self, crd: &GeneratedCrd) {
        let Some(GeneratedVersion { declared: first, .. }) = crd.written().next() else { return };
        if !crd.written().any(|version| crd.stores(version)) {
            self.fail(first, first.site(), GeneratorObstacle::NoStorageVersion);
        }
        if crd.written().all(|version| version.last(CrdPart::UnservedVersion).is_some()) {
            self.fail(first, first.site(), GeneratorObstacle::NoServedVersion);
        }
        for version in &crd.versions {
            for marker in version.all(CrdPart::Metadata) {
                let mut pairs = ["annotations", "labels"]
                    .into_iter()
                    .filter_map(|key| marker.value[key].as_array())
                    .flatten();
                if pairs.any(|pair| pair.as_str().is_some_and(|pair| !pair.contains('='))) {
                    self.fail(
                        &version.declared,
                        marker.site.clone(),
                        GeneratorObstacle::Misused(Misuse::WrongValue(
                            "pairs of the form `key=value`",
                        )),
                    );
                }
            }
        }
    }
}

impl GeneratedCrd {
    fn written(&self) -> impl Iterator<Item = &GeneratedVersion> {
        self.versions.iter().filter(|version| version.schema.is_some())
    }

    fn stores(&self, version: &GeneratedVersion) -> bool {
        self.written().count() == 1 || version.last(CrdPart::StorageVersion).is_some()
    }

    /// The version whose markers apply to the whole CRD: the storage version, or else the last.
    fn main_version(&self) -> Option<&GeneratedVersion> {
        self.written().find(|version| self.stores(version)).or(self.versions.last())
    }
}

impl GeneratedVersion {
    fn all(&self, part: CrdPart) -> impl DoubleEndedIterator<Item = &Marker> {
        self.markers.iter().filter(move |marker| marker.meaning() == MarkerMeaning::Crd(part))
    }

    fn last(&self, part: CrdPart) -> Option<&Marker> {
        self.all(part).next_back()
    }
}
