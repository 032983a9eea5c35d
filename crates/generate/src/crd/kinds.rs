//! The kinds that packages declare (`FindKubeKinds` in pkg/crd/gen.go).

use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_gosource::built_in::META_V1;
use crdvet_gosource::files::folder_of;
use crdvet_gosource::markers::{self, CrdPart, MarkerMeaning};
use crdvet_gosource::syntax::{Expr, Node, TypeExpr, TypeName};
use crdvet_gosource::{
    GeneratorRelease, GoPackage, Program, ResolvedType, TypeRef, is_version_name,
};
use crdvet_schema::Crd;
use memchr::memmem;

#[derive(Clone, Debug)]
pub struct ApiKind {
    pub group: String,
    pub name: String,
    /// Sorted by name. A name may repeat, until [`Self::narrowed`] picks one package for it.
    pub versions: Vec<KindVersion>,
    /// It has an internal version, as the kinds of an aggregated API server do.
    pub has_internal_version: bool,
}

#[derive(Clone, Debug)]
pub struct KindVersion {
    pub name: String,
    pub declared: TypeRef,
    /// Its package has `+groupName`. Without that marker, controller-gen skips the package.
    pub has_group_marker: bool,
    pub is_skipped: bool,
    /// It has a marker that means something only to a CRD, such as a subresource or a column.
    pub has_crd_marker: bool,
}

/// What a Go kind and its CRD have in common. A script may change the case of the name in the CRD.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct KindKey {
    group: String,
    lowercase_name: String,
}

impl KindKey {
    pub fn new(group: &str, name: &str) -> Self {
        Self { group: group.to_owned(), lowercase_name: name.to_ascii_lowercase() }
    }
}

/// Whether a Go file may declare a kind or hold CRD markers. Other files need not be parsed.
pub fn may_hold_api(bytes: &[u8]) -> bool {
    let after = |needle: &'static str| {
        memmem::find_iter(bytes, needle).map(move |at| &bytes[at + needle.len()..])
    };
    let non_crd_markers =
        ["rbac:groups=", "rbac:urls=", "scaffold:", "webhook:path=", "webhook:verbs="];
    let is_for_crds =
        |rest: &[u8]| non_crd_markers.iter().all(|marker| !rest.starts_with(marker.as_bytes()));
    after("+kubebuilder:").any(is_for_crds)
        || after("TypeMeta ").any(|rest| rest.trim_ascii_start().starts_with(b"`"))
}

/// Sorted by group and name.
pub fn api_kinds(program: &Program<'_>, packages: &[Arc<GoPackage>]) -> Vec<ApiKind> {
    let versioned: Vec<_> =
        packages.iter().filter_map(|package| Some((package, GroupVersion::of(package)?))).collect();
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    let types = || {
        versioned
            .iter()
            .flat_map(|(package, of)| package.types().map(move |declared| (of, declared)))
    };
    for (group_version, declared) in types().filter(|(_, declared)| is_kind(program, declared)) {
        kinds.entry((group_version.group.clone(), declared.name().to_owned())).or_default();
    }
    // A type of the kind's name is a version of it, whatever it embeds. Of two in one package, the first counts.
    let is_first =
        |declared: &TypeRef| declared.package.get(declared.name()).as_ref() == Some(declared);
    for (group_version, declared) in types().filter(|(_, declared)| is_first(declared)) {
        if let Some(versions) =
            kinds.get_mut(&(group_version.group.clone(), declared.name().to_owned()))
        {
            versions.push(group_version.version_of(declared));
        }
    }
    let kinds = kinds.into_iter().map(|((group, name), mut versions)| {
        versions.sort_by(|a, b| a.name.cmp(&b.name));
        let has_internal_version = versions.iter().any(|version| !is_version_name(&version.name));
        ApiKind { group, name, versions, has_internal_version }
    });
    kinds.collect()
}

impl ApiKind {
    pub fn key(&self) -> KindKey {
        KindKey::new(&self.group, &self.name)
    }

    /// Keeps only the packages that the committed CRD is generated from. controller-gen gets them
    /// from `paths`, but a repository may also hold internal versions, and copies in other folders.
    pub fn narrowed(&self, committed: Option<(&str, &Crd<'_>)>) -> Self {
        let is_committed = |version: &KindVersion| {
            committed.is_some_and(|(_, crd)| crd.version(&version.name).is_some())
        };
        let parent = |version: &KindVersion| folder_of(&version.declared.package.folder).to_owned();
        // Where several packages declare a version, the one with the highest rank is used.
        let rank = |version: &KindVersion| {
            let folder = version.declared.package.folder.split('/');
            let near = folder
                .clone()
                .zip(committed.map_or("", |(path, _)| path).split('/'))
                .take_while(|(a, b)| a == b);
            let is_struct = !version.declared.declaration().fields().is_empty();
            (
                version.has_group_marker,
                is_struct,
                near.count(),
                version.has_crd_marker,
                std::cmp::Reverse(folder.count()),
            )
        };
        let by_name = self.versions.chunk_by(|a, b| a.name == b.name);
        let mut versions: Vec<_> = by_name
            .filter_map(|same| same.iter().max_by_key(|version| rank(version)))
            .cloned()
            .collect();
        let parents: Vec<_> =
            versions.iter().filter(|version| is_committed(version)).map(parent).collect();
        versions.retain(|version| {
            is_committed(version)
                || version.has_group_marker
                    && is_version_name(&version.name)
                    && (parents.is_empty() || parents.contains(&parent(version)))
        });
        Self { versions, ..self.clone() }
    }

    pub fn has_group_marker(&self) -> bool {
        self.versions.iter().any(|version| version.has_group_marker)
    }

    pub fn has_crd_marker(&self) -> bool {
        self.versions.iter().any(|version| version.has_crd_marker)
    }

    /// Whether controller-gen writes a CRD for it.
    pub fn is_generated(&self) -> bool {
        self.versions.iter().any(|version| version.has_group_marker && !version.is_skipped)
    }
}

pub(crate) fn is_kind(program: &Program<'_>, declared: &TypeRef) -> bool {
    let is_meta = |name: &TypeName| match &name.qualifier {
        Some(qualifier) => {
            program.import_path(&declared.package, declared.file(), qualifier) == Some(META_V1)
        }
        None => match program.resolve(declared, name) {
            ResolvedType::Declared(found) => found.is(META_V1, &name.name),
            _ => false,
        },
    };
    let embeds = |wanted: &str| {
        declared.declaration().fields().iter().any(|field| match (&field.name, &field.definition) {
            (None, TypeExpr::Named(name)) => name.name == wanted && is_meta(name),
            _ => false,
        })
    };
    embeds("TypeMeta") && embeds("ObjectMeta")
}

struct GroupVersion {
    group: String,
    version: String,
    is_marked: bool,
}

impl GroupVersion {
    fn of(package: &GoPackage) -> Option<Self> {
        let markers = markers::package_markers(package, GeneratorRelease::NEWEST);
        let said = |meaning| {
            markers.iter().find(|marker| marker.meaning() == meaning).map(|marker| &marker.value)
        };
        if said(MarkerMeaning::SkipPackage).is_some() {
            return None;
        }
        let marked =
            said(MarkerMeaning::GroupName).and_then(|group| group.as_str()).map(str::to_owned);
        let version = said(MarkerMeaning::VersionName)
            .and_then(|name| name.as_str())
            .unwrap_or(&package.name);
        let is_marked = marked.is_some();
        Some(Self {
            group: marked.or_else(|| registered_group(package))?,
            version: version.to_owned(),
            is_marked,
        })
    }

    fn version_of(&self, declared: TypeRef) -> KindVersion {
        let markers = markers::of_type(&declared, GeneratorRelease::NEWEST);
        KindVersion {
            name: self.version.clone(),
            has_group_marker: self.is_marked,
            is_skipped: markers
                .iter()
                .any(|marker| marker.meaning() == MarkerMeaning::Crd(CrdPart::SkipVersion)),
            has_crd_marker: markers
                .iter()
                .any(|marker| matches!(marker.meaning(), MarkerMeaning::Crd(_))),
            declared,
        }
    }
}

/// The group in `GroupVersion{Group: …}`, as a string or a constant, for CRDs that are kept by hand.
fn registered_group(package: &GoPackage) -> Option<String> {
    let string = |value: &Expr<'_>| {
        let mut constants = package.files.iter().flat_map(|file| &file.constants);
        value.string().or_else(|| {
            let constant = constants.find(|constant| value.name() == Some(&constant.name))?;
            Some(constant.value.as_ref()?.as_str()?.to_owned())
        })
    };
    // The search spares most files the parsing of their bodies.
    let mut files = package.files.iter().filter(|file| file.text.contains("GroupVersion{"));
    files.find_map(|file| {
        let mut first = None;
        let walked = file.walk(|node| {
            if let Node::Expr(literal) = node
                && let Some((Some(of_type), _)) = literal.composite()
                && of_type.last_name() == Some("GroupVersion")
            {
                first.get_or_insert_with(|| literal.field("Group").and_then(string));
            }
        });
        walked.ok().and(first?)
    })
}
