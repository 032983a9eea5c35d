//! The HTML report in headless Chromium, with real key presses over its debugging pipe.
//!
//! `cargo test --features browser-tests --test browser` needs `chromium` on PATH, or in `CHROMIUM`, and a POSIX shell.

mod chromium;
mod comparison;
mod curating;
mod maintaining;
mod tables;

use std::path::Path;

use chromium::Page;
use crdvet_testkit::repository;
use serde_json::json;

/// The page for an audit of a folder.
fn open(folder: &Path) -> Page {
    open_for(repository(), &["audit", folder.to_str().unwrap()])
}

fn open_for(folder: &Path, arguments: &[&str]) -> Page {
    let scratch = tempfile::tempdir().unwrap();
    let mut crdvet = std::process::Command::new(env!("CARGO_BIN_EXE_crdvet"));
    crdvet.current_dir(folder).args(arguments).args([
        "--fail-on",
        "never",
        "--format",
        "html",
        "--output",
    ]);
    assert!(crdvet.arg(scratch.path().join("report.html")).status().unwrap().success());
    Page::open(scratch, "report.html")
}

fn folder_with(files: impl IntoIterator<Item = (String, String)>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

/// A sound CRD of this kind, such as `Pump`.
fn crd(kind: &str) -> String {
    let pump = std::fs::read_to_string(repository().join("corpora/testing/crd.yaml")).unwrap();
    pump.replace("Pump", kind).replace("pumps", &format!("{}s", kind.to_lowercase()))
}

/// An object with this many warnings.
fn octal_numbers(count: usize) -> String {
    let fields: String = (0..count).map(|n| format!("  field{n}x: 0755\n")).collect();
    format!("apiVersion: v1\nkind: A\nspec:\n{fields}")
}

/// Whether all of an element is inside the window, with nothing over its middle.
fn is_in_view(page: &mut Page, selector: &str) -> bool {
    page.evaluate(&format!(
        "{{ const element = document.querySelector({}), box = element.getBoundingClientRect();
           box.left >= 0 && box.right <= innerWidth && box.top >= 0 && box.bottom <= innerHeight &&
           element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) }}",
        json!(selector)
    )) == true
}

const SHOWN: &str = "document.querySelectorAll('.finding').length";

#[test]
fn works_from_the_keyboard() {
    let mut page = open(&repository().join("corpora/outages"));
    assert_eq!(page.evaluate(SHOWN), 6);
    page.press("j");
    page.press("j");
    page.press("k");
    page.press("Enter");
    page.wait_for("document.querySelector('.finding:first-child mark')?.textContent === 'boolean'");
    assert!(
        page.evaluate("document.querySelector('.finding details').textContent")
            .as_str()
            .unwrap()
            .contains("Keycloak")
    );

    page.type_text("/rollouts.yaml");
    assert_eq!(page.evaluate(SHOWN), 1);
    page.evaluate("document.querySelector('#by-rule .bar').focus()");
    page.press("Enter");
    assert_eq!(
        page.evaluate("[byId('search').value, byId('rule').value !== '']"),
        json!(["", true])
    );

    let background = "getComputedStyle(document.body).backgroundColor";
    let before = page.evaluate(background);
    page.evaluate("byId('theme').focus()");
    page.press("Enter");
    let chosen = page.evaluate(background);
    assert_ne!(chosen, before);
    page.reload();
    assert_eq!(page.evaluate(background), chosen, "the theme is kept");
}

#[test]
fn sorts_the_projects() {
    let mut page = open(&repository().join("corpora/rules/size"));
    let column = |index| {
        format!("[...byId('owners').tBodies[0].rows].map((row) => row.cells[{index}].textContent)")
    };
    page.evaluate("byId('owners').querySelector('th button').focus()");
    page.press("Enter");
    assert_eq!(page.evaluate(&column(0)), json!(["apply-annotation", "etcd"]));
    page.press("Enter");
    assert_eq!(page.evaluate(&column(0)), json!(["etcd", "apply-annotation"]));
    assert!(
        page.evaluate(&column(7))[0].as_str().unwrap().starts_with('-'),
        "past the limit, headroom is negative"
    );
}

#[test]
fn text_from_the_files_stays_text() {
    let mut page = open(&repository().join("corpora/hostile-text.yaml"));
    page.press("j");
    page.press("Enter");
    page.wait_for("document.querySelector('.finding pre') !== null");
    assert!(
        page.evaluate("byId('findings').textContent")
            .as_str()
            .unwrap()
            .contains("</script><img src=x")
    );
    assert_eq!(
        page.evaluate("[document.images.length, performance.getEntriesByType('resource').length]"),
        json!([0, 0])
    );
}

/// The page stays quick because it never holds more than a screenful or two of rows.
#[test]
fn fifty_thousand_findings_make_a_small_page() {
    let folder = folder_with([("many.yaml".to_owned(), octal_numbers(50_000))]);
    let mut page = open(folder.path());
    assert_eq!(
        page.evaluate("byId('count').textContent"),
        "50,000 of 50,000 findings match; 100 shown"
    );
    assert!(page.evaluate("document.querySelectorAll('*').length").as_u64() < Some(2_000));
    page.type_text("/spec.field49999x");
    assert_eq!(page.evaluate(SHOWN), 1);
}
