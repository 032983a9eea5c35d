//! The table that ends long output.

use std::cmp::Reverse;

use crdvet_rules::Level;
use crdvet_rules::words::grouped;
use foldhash::HashSet;

use super::changes::is_brief;
use super::group_by_key;
use crate::Report;

/// More findings than this fill several screens.
const MANY: usize = 10;

/// Its lines, worst first, each with its level; the heading has none. Short output gets no table.
pub(super) fn table(report: &Report) -> Vec<(Option<Level>, String)> {
    if report.distinct_findings().filter(|finding| !is_brief(finding)).count() <= MANY {
        return Vec::new();
    }
    let places =
        report.distinct_findings().map(|finding| ((finding.rule(), finding.level), finding.file));
    let mut rows = Vec::from_iter(group_by_key(places));
    let width = rows.iter().map(|((rule, _), _)| rule.len()).max().unwrap_or(0);
    let line = |[rule, level, findings, files]: [&str; 4]| {
        format!("{rule:width$}  {level:7}  {findings:>8}  {files:>6}")
    };
    rows.sort_by_key(|((_, level), places)| Reverse((*level, places.len())));
    let rows = rows.into_iter().map(|((rule, level), places)| {
        let [findings, files] =
            [places.len(), HashSet::from_iter(&places).len()].map(|n| grouped(n as u64));
        (Some(level), line([rule, level.as_str(), &findings, &files]))
    });
    [(None, line(["rule", "level", "findings", "files"]))].into_iter().chain(rows).collect()
}
