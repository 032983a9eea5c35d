//! Which types get methods (`enabledOnPackage`, `enabledOnType` and `genObjectInterface` in
//! pkg/deepcopy/gen.go).

use std::sync::Arc;

use crdvet_gosource::markers::{marker_sites, package_marker_spans};
use crdvet_gosource::{GeneratorRelease, GoPackage, Site, TypeRef};
use foldhash::HashSet;

use super::types::Interfaces;
use crate::Failure;

const GENERATE: &str = "kubebuilder:object:generate";
const ROOT: &str = "kubebuilder:object:root";
const LEGACY_GENERATE: &str = "k8s:deepcopy-gen";
const LEGACY_INTERFACES: &str = "k8s:deepcopy-gen:interfaces";
const RUNTIME_OBJECT: &str = "k8s.io/apimachinery/pkg/runtime.Object";

/// The first value of each marker on a type or a package.
#[derive(Default)]
struct ObjectMarkers<'s> {
    generate: Option<bool>,
    root: Option<bool>,
    legacy_generate: Option<&'s str>,
    names_runtime_object: bool,
}

/// The exported types that get methods, each with whether it gets `DeepCopyObject`.
pub(super) fn enabled_types(
    package: &Arc<GoPackage>,
    release: GeneratorRelease,
    failures: &mut Vec<Failure>,
) -> Vec<(TypeRef, Interfaces)> {
    let with_markers = |declared: TypeRef| {
        let sites: Vec<Site> =
            marker_sites(declared.file(), declared.declaration().start).collect();
        (declared, sites)
    };
    let types: Vec<_> = package.types().map(with_markers).collect();
    // Above a type, a marker that may stand on either is the type's.
    let on_types: HashSet<_> = types.iter().flat_map(|(_, sites)| sites).map(Site::key).collect();
    let on_package = package.files.iter().flat_map(|file| {
        package_marker_spans(file, release).into_iter().map(|span| Site::new(file, span))
    });
    let on_package: Vec<_> = on_package.filter(|site| !on_types.contains(&site.key())).collect();
    let markers = ObjectMarkers::read(&on_package, &[GENERATE, LEGACY_GENERATE], failures);
    let legacy = markers.legacy_generate.map(|value| value.split(',').next() == Some("package"));
    let enables_all = markers.generate.or(legacy).unwrap_or(false);

    let enabled = types.iter().filter_map(|(declared, sites)| {
        let names = [LEGACY_INTERFACES, GENERATE, ROOT, LEGACY_GENERATE];
        let markers = ObjectMarkers::read(sites, &names, failures);
        let is_object = markers.root.unwrap_or(markers.names_runtime_object);
        let legacy = markers.legacy_generate.map(|value| value == "true");
        let is_enabled = markers.generate.or(legacy).unwrap_or(enables_all || is_object);
        (is_enabled && declared.name().starts_with(char::is_uppercase))
            .then(|| (declared.clone(), Interfaces::Marked { is_object }))
    });
    enabled.collect()
}

impl<'s> ObjectMarkers<'s> {
    /// The first of `names` that fits a marker is its name.
    fn read(sites: &'s [Site], names: &[&str], failures: &mut Vec<Failure>) -> Self {
        let mut markers = Self::default();
        for site in sites {
            let text = site.text().strip_prefix('+').unwrap_or_default().trim_end();
            let (head, value) = text.split_once('=').unwrap_or((text, ""));
            // In `a:b=c`, the name may also be `a` (`tryAnonLookup`).
            let shorter = head.rsplit_once(':').filter(|_| head != text).map(|(name, _)| name);
            let mut flag = |name: &str| {
                let flag = value.trim_start().parse().ok();
                failures.extend(flag.is_none().then(|| Failure {
                    site: Some(site.clone()),
                    cause: format!("`+{name}` takes `=true` or `=false`"),
                }));
                flag
            };
            match names.iter().copied().find(|&name| name == head || Some(name) == shorter) {
                Some(GENERATE) => markers.generate = markers.generate.or(flag(GENERATE)),
                Some(ROOT) => markers.root = markers.root.or(flag(ROOT)),
                Some(LEGACY_GENERATE) => {
                    markers.legacy_generate = markers.legacy_generate.or(Some(value));
                }
                Some(LEGACY_INTERFACES) => {
                    let interface = value.trim_start().trim_matches(['"', '`']);
                    markers.names_runtime_object |= interface == RUNTIME_OBJECT;
                }
                _ => {}
            }
        }
        markers
    }
}
