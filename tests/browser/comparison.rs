//! The page of a `diff`.

use std::path::Path;

use crate::chromium::Page;
use crate::{SHOWN, crd, folder_with, open_for};

/// Four CRDs: one breaks, one is at risk, one is loosened, and one stays.
fn releases() -> tempfile::TempDir {
    let changes = [
        ("Anvil", "", ""),
        ("Bell", "maximum: 100", "maximum: 200"),
        ("Cart", "default: 10", "default: 20"),
        ("Drum", "maximum: 100", "maximum: 50"),
    ];
    folder_with(changes.into_iter().flat_map(|(kind, before, after)| {
        let new = crd(kind).replace(before, after);
        [(format!("old/{kind}.yaml"), crd(kind)), (format!("new/{kind}.yaml"), new)]
    }))
}

fn diff(folder: &Path) -> Page {
    open_for(folder, &["diff", "old", "new"])
}

#[test]
fn lists_the_crds_by_class_and_filters_by_it() {
    let mut page = diff(releases().path());
    assert_eq!(
        page.texts("#owners tbody tr > :nth-child(-n+2)").join(" "),
        "drums.example.com breaking carts.example.com risky bells.example.com compatible anvils.example.com unchanged"
    );
    let all_text = page.evaluate("document.body.innerText").as_str().unwrap().to_lowercase();
    assert!(!all_text.contains("project") && !all_text.contains("headroom"), "{all_text}");
    assert_eq!(page.evaluate(SHOWN), 3);
    page.evaluate("byId('class').focus()");
    page.press("r");
    assert_eq!(page.texts(".finding b"), ["risky"]);
    page.click("#owners tbody button", "bells");
    assert_eq!(page.texts(".finding b"), ["compatible"]);
}

#[test]
fn a_copied_witness_passes_the_old_crd_and_fails_the_new() {
    let folder = releases();
    let mut page = diff(folder.path());
    page.click(".finding summary", "breaking");
    page.click(".witness .copy", "");
    let witness = page.clipboard();
    let passes = |side: &str| {
        let options = crdvet::Options::new().source("witness.yaml", &*witness);
        crdvet::validate(&options.schemas(folder.path().join(side))).unwrap().passed()
    };
    assert!(passes("old") && !passes("new"), "{witness}");
}
