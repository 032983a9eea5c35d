//! Replays calls whose results were recorded from Go and kube-openapi. `corpora/golang/README.md` says how
//! to refresh them.

use crdvet_golang::regexp::Pattern;
use crdvet_golang::strconv::{format_float, parse_float, quote};
use crdvet_golang::strfmt::StringFormat;
use crdvet_golang::time::{Time, TimeLayout, format_duration, parse_duration};
use crdvet_golang::url::Url;
use crdvet_golang::{fmt, net, path};
use crdvet_testkit::{Tally, json_lines, repository};
use serde_json::{Value, json};

#[test]
fn conformance_go_libraries() {
    let mut tally = Tally::new("corpora/golang");
    for row in json_lines(&repository().join("corpora/golang/calls.jsonl")) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let found = call(&text(&row["call"]), &text(&row["input"][0]), &text(&row["input"][1]));
        let found = found.unwrap_or_else(|cause| format!("error: {cause}"));
        tally.record(&row, if row["output"] == found { Ok(()) } else { Err(found) });
    }
    tally.assert_all();
}

fn call(name: &str, first: &str, second: &str) -> Result<String, Box<dyn std::error::Error>> {
    let parts = |url: Url| {
        let query = fmt::json(&json!(url.query()));
        format!("{url}|{}|{}|{}|{query}", url.hostname(), url.port(), url.escaped_path)
    };
    Ok(match name {
        "regexp" => {
            let matches: Vec<_> = Pattern::new(first)?.find_all(second).map(quote).collect();
            format!("[{}]", matches.join(" "))
        }
        "duration" => format_duration(parse_duration(first)?),
        "time" => Time::parse(TimeLayout::Rfc3339, first)?.to_rfc3339(),
        "addr" => match net::parse_addr(first)? {
            (addr, "") => addr.to_string(),
            (addr, zone) => format!("{addr}%{zone}"),
        },
        "prefix" => net::parse_prefix(first).map(|(addr, length)| format!("{addr}/{length}"))?,
        "float" => {
            let value = parse_float(first)?;
            let as_json = if value.is_finite() { fmt::json(&json!(value)) } else { String::new() };
            format!("{} {as_json}", format_float(value))
        }
        "url" => parts(Url::parse(first)?),
        "request-uri" => parts(Url::parse_request_uri(first)?),
        "match" => path::is_match(first, second).to_string(),
        "quote" => quote(first) + &fmt::json_string(first),
        "format" => StringFormat::named(first).ok_or("no such format")?.accepts(second).to_string(),
        other => panic!("no such call: {other}"),
    })
}
