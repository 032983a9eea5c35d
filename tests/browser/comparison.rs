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

/// The second version loses its status subresource, and the first gains a rule of many lines.
fn two_releases() -> Page {
    let first = crd("Pump");
    let version = &first[first.find("  - name: v1").unwrap()..];
    let second = version.replace("name: v1", "name: v2").replace("storage: true", "storage: false");
    let clauses: String =
        (0..40).map(|n| format!("\n                && self.site != 'site{n}'")).collect();
    let rules = "\n            x-kubernetes-validations:\n";
    let stricter = first.replacen(rules, &format!("{rules}            - rule: true{clauses}\n"), 1);
    let without_status = second.replace("    subresources:\n      status: {}\n", "");
    assert_ne!(without_status, second);
    let folder = folder_with([
        ("releases/v1.2.0/pump.yaml".to_owned(), format!("{first}{second}")),
        ("releases/v1.4.0/pump.yaml".to_owned(), stricter + &without_status),
    ]);
    open_for(folder.path(), &["diff", "releases/v1.2.0", "releases/v1.4.0"])
}

#[test]
fn a_change_shows_both_sides_and_nothing_of_the_version_before() {
    let mut page = two_releases();
    assert_eq!(page.texts("h1"), ["crdvet diff v1.2.0 → v1.4.0 passed"]);
    page.click(".finding summary", "subresource is removed");
    assert_eq!(page.texts(".sides section > :first-child"), ["Old v1.2.0", "New v1.4.0"]);
    assert_eq!(page.texts(".sides mark").concat().trim(), "status: {}");
    let new = page.texts(".sides section:last-child pre > :not(.gutter)");
    assert_eq!(new, ["- name: v2", "  served: true", "  storage: false", "  schema: …"]);
}

#[test]
fn a_long_rule_is_shown_whole_and_can_be_searched() {
    let mut page = two_releases();
    page.type_text("/site39");
    page.click(".finding summary", "gains the rule");
    let marked = page.texts(".sides section:last-child mark").concat();
    assert!((0..40).all(|n| marked.contains(&format!("'site{n}'"))), "{marked}");
}
