//! Sets `has_shared` where the shared folder is there. Only tests depend on this crate, so the
//! published package needs no build script.

use std::env;
use std::path::Path;

fn main() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    let shared = checkout.join(env::var_os("CRDVET_SHARED").unwrap_or_else(|| "../shared".into()));
    println!("cargo::rustc-check-cfg=cfg(has_shared)");
    println!("cargo::rerun-if-env-changed=CRDVET_SHARED");
    if shared.is_dir() {
        println!("cargo::rustc-cfg=has_shared");
        println!("cargo::rerun-if-changed={}", shared.join("conformance").display());
    } else {
        // Cargo goes by times of change, and a folder that is moved or linked here keeps its old
        // one. A path that is always missing makes each build look again.
        println!("cargo::rerun-if-changed=always-missing");
    }
}
