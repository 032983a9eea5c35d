//! How controller-gen turns its markers into the generator's tags (pkg/applyconfiguration/gen.go).

use std::sync::Arc;

use crdvet_gosource::files::join;
use crdvet_gosource::markers::{
    self, CrdPart, Marker, MarkerMeaning, marker_sites, package_marker_spans,
};
use crdvet_gosource::{GeneratorRelease, GoPackage, TypeRef};

use super::GENERATOR;
use crate::codegen::CodeContext;
use crate::codegen::clients::genclient::{ClientKind, has_genclient_tag};
use crate::codegen::clients::inputs::{Input, Runs, Source};
use crate::codegen::gengo_types::group_and_version;

const GENERATE: &str = "+kubebuilder:ac:generate=";
const OUTPUT_PACKAGE: &str = "+kubebuilder:ac:output:package=";
const DEFAULT_OUTPUT_PACKAGE: &str = "applyconfiguration";

/// Adds the packages that ask for output and have none, and gives all of them controller-gen's kinds.
pub(super) fn follow_markers(context: &CodeContext<'_>, runs: &mut Runs) {
    if runs.is_empty() {
        return;
    }
    for package in context.tagged.iter().filter_map(|folder| context.program.package(folder)) {
        let is_known = |input: &Input| input.import_path() == package.import_path;
        if is_enabled(&package) && !runs.values().flatten().any(is_known) {
            let root = join(
                &package.folder,
                package_marker(&package, OUTPUT_PACKAGE).unwrap_or(DEFAULT_OUTPUT_PACKAGE),
            );
            let output = join(&root, &group_and_version(&package.import_path).to_lowercase());
            runs.entry(root).or_default().push(Input::new(
                context,
                &output,
                Source::AtHand(package),
            ));
        }
    }
    for input in runs.values_mut().flatten() {
        let Some(package) = input.package() else { continue };
        // Releases before 0.21 take no notice of a kind's scope. They write no `Extract` functions either.
        let mut files = context
            .outputs_in(GENERATOR, &input.output)
            .filter_map(|path| context.program.files().read(path));
        let heeds_scope =
            files.any(|bytes| memchr::memmem::find(&bytes, b"\nfunc Extract").is_some());
        let is_enabled = is_enabled(package);
        let kinds =
            package.types().filter(|declared| is_enabled && is_kind(declared)).map(|declared| {
                let mut kind = ClientKind::read(context.program, &declared);
                if let Some(marker) = resource_marker(&declared)
                    .filter(|marker| heeds_scope && marker.value["scope"] == "Cluster")
                {
                    kind.make_cluster_scoped(marker.site);
                }
                kind
            });
        input.kinds = kinds.collect();
    }
}

fn is_enabled(package: &Arc<GoPackage>) -> bool {
    package_marker(package, GENERATE) == Some("true")
}

fn package_marker<'p>(package: &'p GoPackage, prefix: &str) -> Option<&'p str> {
    package.files.iter().find_map(|file| {
        let spans = package_marker_spans(file, GeneratorRelease::NEWEST);
        spans
            .into_iter()
            .find_map(|span| Some(file.text[span].strip_prefix(prefix)?.trim_matches(['"', '`'])))
    })
}

/// `enabledOnType`. The generator still heeds its own tag.
fn is_kind(declared: &TypeRef) -> bool {
    let mut sites = marker_sites(declared.file(), declared.declaration().start);
    let stated = sites.find_map(|site| Some(site.text().strip_prefix(GENERATE)? == "true"));
    stated.unwrap_or_else(|| resource_marker(declared).is_some()) || has_genclient_tag(declared)
}

fn resource_marker(declared: &TypeRef) -> Option<Marker> {
    let mut markers = markers::of_type(declared, GeneratorRelease::NEWEST).into_iter();
    markers.find(|marker| marker.meaning() == MarkerMeaning::Crd(CrdPart::Resource))
}
