//! Times `drift` on an API server's generated code, against the generators that would make it again.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Bench;
use super::go_types::{KINDS, kind_file, write_module};
use super::timing::{TimedJob, compare, on_path};

const GENERATORS: [&str; 6] =
    ["deepcopy-gen", "register-gen", "openapi-gen", "client-gen", "lister-gen", "informer-gen"];

/// What `kube_codegen.sh` runs, less its `go install`.
const UPDATE_CODEGEN: &str = r#"
    module=$(sed -n 's/^module //p' go.mod); api=$module/apis/bench/v1; out=$module/generated
    deepcopy-gen --output-file zz_generated.deepcopy.go $api
    register-gen --output-file zz_generated.register.go $api
    openapi-gen --output-dir generated/openapi --output-pkg $out/openapi --report-filename /dev/null \
        --output-file zz_generated.openapi.go $api k8s.io/apimachinery/pkg/apis/meta/v1
    client-gen --output-dir generated --output-pkg $out --clientset-name clientset --input-base $module/apis --input bench/v1
    lister-gen --output-dir generated/listers --output-pkg $out/listers $api
    informer-gen --output-dir generated/informers --output-pkg $out/informers --listers-package $out/listers \
        --versioned-clientset-package $out/clientset $api
"#;

pub(super) fn against_generators(bench: &Bench, vendored: Option<&Path>) -> Result<()> {
    let Some(vendored) = vendored.filter(|_| GENERATORS.iter().all(|name| on_path(name).is_some()))
    else {
        println!("(the API server needs --go-vendor, and the generators)");
        return Ok(());
    };
    let top = bench.scratch.path().join("api-server");
    let api = top.join("apis/bench/v1");
    write_module(&top, vendored)?;
    fs::create_dir_all(&api)?;
    let tags =
        "// +groupName=example.com\n// +k8s:deepcopy-gen=package\n// +k8s:openapi-gen=true\n";
    fs::write(api.join("doc.go"), format!("{tags}package v1\n"))?;
    let root_tags =
        "// +genclient\n// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object";
    for kind in 0..KINDS {
        let text = kind_file(kind)?.replace("// +kubebuilder:object:root=true", root_tags);
        fs::write(
            api.join(format!("kind{kind}_types.go")),
            text.replace("// +kubebuilder:", "// +unused:"),
        )?;
    }
    let generators = TimedJob::new("the generators", "sh")
        .args(["-ec", UPDATE_CODEGEN])
        .in_folder(&top)
        .passing();
    generators.time()?;
    let drift = bench.crdvet("drift", &[]).in_folder(&top).passing();
    compare(
        &format!("the generated code of an API server with {KINDS} model-written kinds"),
        3,
        &[drift, generators],
    )?;
    // A gate that is fast because it looks at nothing proves nothing.
    let types = api.join("kind0_types.go");
    fs::write(&types, fs::read_to_string(&types)?.replace("field0,", "renamed,"))?;
    ensure!(
        bench.crdvet("drift", &[]).in_folder(&top).passing().time().is_err(),
        "drift passes stale code"
    );
    Ok(())
}

/// With no module cache, so `drift` may end by saying that it cannot vouch for imported types.
pub(super) fn on_checkouts(bench: &Bench, tops: &[std::path::PathBuf]) -> Result<()> {
    tops.iter().try_for_each(|top| {
        let drift = bench.crdvet("drift", &[]).in_folder(top).any_status();
        compare(
            &format!("drift at the top of {}", top.file_name().unwrap_or_default().display()),
            5,
            &[drift],
        )
    })
}
