//! What someone who looks after a catalog does with the page.

use serde_json::{Value, json};

use crate::chromium::Page;
use crate::{SHOWN, crd, folder_with, is_in_view, octal_numbers, open_for};

const LONG_NAME: &str = "an-operator-with-a-name-as-long-as-the-longest-in-a-real-catalog";

/// `wells` has two errors and a CRD near a limit, one project has one error, `noisy` has 250 warnings, and eleven
/// have one warning each.
fn catalog() -> Page {
    let faulty = |kind| {
        let sound = crd(kind).replace("observedGeneration: -1", "pumped: 0");
        sound.replace("type: integer\n                format: int64", "type: string")
    };
    let words =
        format!("              mode:\n                description: {}\n", "x".repeat(260_000));
    let mut files = vec![
        ("wells/well.yaml".to_owned(), faulty("Well")),
        ("wells/bucket.yaml".to_owned(), faulty("Bucket")),
        ("wells/rope.yaml".to_owned(), crd("Rope").replace("              mode:\n", &words)),
        (format!("{LONG_NAME}/pump.yaml"), faulty("Pump")),
        ("noisy/a.yaml".to_owned(), octal_numbers(250)),
    ];
    files.extend((0..11).map(|n| (format!("quiet-{n}/a.yaml"), octal_numbers(1))));
    open_for(folder_with(files).path(), &["audit"])
}

/// The state of the page that distinguishes one view from another.
fn view(page: &mut Page) -> Value {
    let controls = page.evaluate(
        "[...document.querySelectorAll('input, select')].map((element) => element.value)",
    );
    let parts = [
        "#owners [aria-sort]",
        "#owners tbody th",
        "#crds tbody th",
        ".finding > summary",
        ".finding[open] > div",
    ];
    json!([controls, parts.map(|selector| page.texts(selector))])
}

fn focused(page: &mut Page) -> String {
    page.texts(":focus").concat()
}

#[test]
fn a_link_a_reload_and_back_give_the_same_view() {
    let mut page = catalog();
    let mut views = vec![view(&mut page)];
    let steps: [fn(&mut Page); 4] = [
        |page| page.click("#owners thead button", "Warnings"),
        |page| page.click("#owners tbody button", "wells"),
        |page| page.type_text("/bucket"),
        |page| page.click(".finding summary", "buckets"),
    ];
    for step in steps {
        step(&mut page);
        let now = view(&mut page);
        assert!(!views.contains(&now));
        views.push(now);
    }
    let last = views.pop().unwrap();
    page.click(".copy", "Copy a link");
    let link = page.clipboard();
    page.reload();
    assert_eq!(view(&mut page), last);
    while let Some(earlier) = views.pop() {
        page.back();
        assert_eq!(view(&mut page), earlier);
    }
    page.visit(&link);
    assert_eq!(view(&mut page), last);
    assert!(is_in_view(&mut page, ".finding[open] > summary"));
}

#[test]
fn a_link_leads_to_a_finding_far_down_the_list() {
    let mut page = catalog();
    page.click("#more", "");
    page.click("#more", "");
    page.click(".finding summary", "field240x");
    let link = page.evaluate("location.href").as_str().unwrap().to_owned();
    page.visit(&link);
    assert!(
        focused(&mut page).contains("field240x") && is_in_view(&mut page, ".finding[open] pre")
    );
    page.click("#earlier", "");
    assert_eq!(page.evaluate(SHOWN), 164);

    page.visit(&format!("{link}0&project=gone&sort=nothing"));
    assert_eq!(
        page.evaluate("[byId('absent').hidden, byId('project').value]"),
        json!([false, "gone"])
    );
}

#[test]
fn a_project_opens_to_its_crds_with_their_sizes_and_costs() {
    let mut page = catalog();
    let headroom =
        "{ const cell = byId('owners').rows[1].cells[7]; [cell.textContent, cell.title] }";
    assert_eq!(page.evaluate(headroom), json!(["0%", "ropes.example.com"]));
    page.click("#owners tbody button", "wells");
    assert!(is_in_view(&mut page, "#crds"));
    page.click("#crds thead button", "Apply headroom");
    assert_eq!(
        page.texts("#crds tbody tr:first-child > *"),
        ["ropes.example.com", "0", "0", "0", "no", "255 KiB", "0%", "257 KiB", "83%", "99%"]
    );
    page.click("#crds tbody button", "buckets");
    assert_eq!(page.evaluate(SHOWN), 1);
}

#[test]
fn search_finds_all_that_a_finding_shows() {
    let mut page = catalog();
    for (words, count) in [
        ("wells/well.yaml:50", 1),
        ("noisy/a.yaml:253", 1),
        ("declare type: integer", 3),
        ("error status/observed", 3),
        ("KSTATUS buckets.example.com v1", 1),
        ("properties: pumps", 1),
        ("nowhere", 0),
    ] {
        page.type_text(&format!("/{words}"));
        assert_eq!(page.evaluate(SHOWN), count, "{words}");
        page.click("#clear", "");
    }
}

#[test]
fn the_keys_lead_from_a_project_to_its_findings_and_back() {
    let mut page = catalog();
    page.click("#owners tbody button", "wells");
    page.press("j");
    assert!(focused(&mut page).contains("wells/bucket.yaml"));
    page.press("t");
    assert!(focused(&mut page) == "wells" && is_in_view(&mut page, ":focus"));

    page.evaluate("byId('level').focus()");
    page.press("Escape");
    page.press("j");
    assert!(focused(&mut page).contains("wells/bucket.yaml"));

    page.type_text("/well.yaml");
    page.press("Escape");
    page.press("j");
    assert_eq!(page.evaluate("byId('search').value"), "well.yaml");
    assert!(focused(&mut page).contains("wells/well.yaml"));
}

#[test]
fn focus_survives_show_more_and_the_table_stays_a_click_away() {
    let mut page = catalog();
    page.click("#owners tbody button", "noisy");
    for first_new in ["field100x", "field200x"] {
        page.click("#more", "");
        assert!(focused(&mut page).contains(first_new));
    }
    assert!(is_in_view(&mut page, "#back"));
    page.click("#back", "");
    assert!(focused(&mut page) == "noisy" && is_in_view(&mut page, ":focus"));
}

#[test]
fn a_phone_keeps_the_name_and_the_errors_in_view() {
    let mut page = catalog();
    page.resize(375, 700);
    for sideways in [0, 9999] {
        page.evaluate(&format!(
            "byId('overview').scrollIntoView(); byId('owners').parentNode.scrollLeft = {sideways}"
        ));
        assert_eq!(
            page.texts("#owners tbody tr:nth-child(2) > :nth-child(-n+2)"),
            [LONG_NAME, "1"]
        );
        for cell in ["th", "td"] {
            assert!(is_in_view(&mut page, &format!("#owners tbody tr:nth-child(2) {cell}")));
        }
    }
    page.click("#owners tbody button", LONG_NAME);
    page.click(".finding summary", "");
    assert_eq!(page.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
}

#[test]
fn charts_rank_by_severity_and_open_to_the_rest() {
    let mut page = catalog();
    let names = "#by-owner .bar > :first-child";
    assert_eq!(page.texts(names)[..3], ["wells", LONG_NAME, "noisy"]);
    assert_eq!(page.texts("#by-rule .bar > :first-child")[0], "status/observed-generation-type");
    page.click("#by-owner .link", "and 4 more");
    assert_eq!(page.texts(names).len(), 14);
}
