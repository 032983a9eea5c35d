//! The tables and filters of a catalog that is too large for one screen.

use serde_json::json;

use crate::chromium::Page;
use crate::{SHOWN, crd, folder_with, is_in_view, octal_numbers, open_for};

/// `alpha` and `tango` have 110 sound CRDs each, and 30 more projects have one warning each.
fn catalog() -> Page {
    let mut files = Vec::new();
    for project in ["alpha", "tango"] {
        let kind = |n| crd(&format!("K{project}{n}x"));
        files.extend((0..110).map(|n| (format!("{project}/{n}.yaml"), kind(n))));
    }
    files.extend((0..30).map(|n| (format!("quiet-{n}/a.yaml"), octal_numbers(1))));
    let words =
        format!("              mode:\n                description: {}\n", "x".repeat(9_000));
    files.push(("quiet-7/rope.yaml".into(), crd("Rope").replace("              mode:\n", &words)));
    let costly = crd("Well").replace("maxLength: 20", "maxLength: 2000");
    files.push(("quiet-8/well.yaml".into(), costly));
    open_for(folder_with(files).path(), &["audit"])
}

fn first_crd(page: &mut Page) -> String {
    page.texts("#crds tbody th").remove(0)
}

#[test]
fn a_table_goes_back_to_its_top_when_its_rows_change() {
    let mut page = catalog();
    let mut starts_at_top = |table: &str, change: fn(&mut Page)| {
        let top = format!("byId('{table}').parentNode.scrollTop");
        assert_ne!(page.evaluate(&format!("{top} = 300; {top}")), 0);
        change(&mut page);
        assert_eq!(page.evaluate(&top), 0, "{table}");
    };
    starts_at_top("owners", |page| {
        page.evaluate("document.querySelector('#owners thead button').click()");
    });
    starts_at_top("crds", |page| page.click("#owners tbody button", "alpha"));
    starts_at_top("crds", |page| page.click("#owners tbody button", "tango"));
}

#[test]
fn all_crds_are_ranked_by_size_and_by_cost() {
    let mut page = catalog();
    assert_eq!(page.texts("#crds tbody th").len(), 200);
    page.click("#crds thead button", "CEL cost");
    assert_eq!(first_crd(&mut page), "wells.example.com quiet-8");
    page.click("#crds thead button", "Stored size");
    assert_eq!(first_crd(&mut page), "ropes.example.com quiet-7");
    page.click("#all-crds", "Show all 222");
    assert_eq!(page.texts("#crds tbody th").len(), 222);
}

#[test]
fn a_crd_with_no_finding_is_found_by_either_search() {
    let mut page = catalog();
    page.click("#crd-search", "");
    page.type_text("ktango77x");
    assert_eq!(page.texts("#crds tbody th"), ["ktango77xs.example.com tango"]);
    page.press("Escape");
    page.type_text("/kalpha42x");
    assert_eq!(page.evaluate(SHOWN), 0);
    page.click("#matching-crds button", "alpha");
    assert_eq!(page.texts("#crds tbody th"), ["kalpha42xs.example.com"]);
    assert!(is_in_view(&mut page, "#crds tbody th"));
}

#[test]
fn a_drop_down_takes_the_letters_of_shortcuts_and_stays_in_place() {
    let mut page = catalog();
    // Chromium holds a page still by itself in some cases. Safari never does.
    page.evaluate("document.body.style.overflowAnchor = 'none'");
    page.evaluate("byId('project').focus(); byId('list').scrollIntoView()");
    let top = "byId('search').getBoundingClientRect().top";
    let before = page.evaluate(top);
    for (letter, project) in [("t", "tango"), ("q", "quiet-0")] {
        page.evaluate("byId('project').blur(); byId('project').focus({ preventScroll: true })");
        page.press(letter);
        assert_eq!(
            page.evaluate("[view.project, document.activeElement.id]"),
            json!([project, "project"])
        );
        // A page scrolls by whole pixels.
        assert_eq!(page.evaluate(&format!("Math.abs({top} - {before}) < 2")), true, "{project}");
    }
}

#[test]
fn on_a_phone_the_pinned_columns_hide_no_focused_heading() {
    let mut page = catalog();
    page.resize(390, 700);
    for table in ["owners", "crds"] {
        let headings = format!("document.querySelectorAll('#{table} thead button')");
        page.evaluate(&format!("{headings}[0].focus()"));
        for _ in 1..10 {
            page.press("Tab");
            assert!(is_in_view(&mut page, "thead :focus"), "{:?}", page.texts(":focus"));
        }
        for position in (0..9).rev() {
            page.evaluate(&format!("{headings}[{position}].focus()"));
            assert!(is_in_view(&mut page, "thead :focus"), "{:?}", page.texts(":focus"));
        }
    }
}
