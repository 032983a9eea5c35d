//! Sets `has_shared` where the shared folder is there. Only tests depend on this crate, so the
//! published package needs no build script.

use std::env;
use std::path::Path;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_shared)");
    println!("cargo::rerun-if-env-changed=CRDVET_SHARED");
    let setting = env::var_os("CRDVET_SHARED").unwrap_or_else(|| "../shared".into());
    // An empty value says that there is no such folder.
    if setting.is_empty() {
        return;
    }
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(setting);
    if shared.is_dir() {
        println!("cargo::rustc-cfg=has_shared");
        println!("cargo::rerun-if-changed={}", shared.join("conformance").display());
    } else {
        // Cargo compares modification times, which moving or linking a folder here does not change.
        // A path that is always missing makes each build look again.
        println!("cargo::rerun-if-changed=always-missing");
    }
}
