//! The table that ends long output.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crdvet_rules::Level;
use crdvet_rules::words::grouped;
use foldhash::HashSet;

use super::changes::is_brief;
use crate::Report;

/// More findings than this fill several screens.
const MANY: usize = 10;

/// Its lines, worst first, each with its level; the heading has none. Short output gets no table.
pub(super) fn table(report: &Report) -> Vec<(Option<Level>, String)> {
    if report.distinct_findings().filter(|finding| !is_brief(finding)).count() <= MANY {
        return Vec::new();
    }
    let mut rules = BTreeMap::<_, (u64, HashSet<_>)>::new();
    for finding in report.distinct_findings() {
        let (findings, files) = rules.entry((finding.rule(), finding.level)).or_default();
        *findings += 1;
        files.insert(finding.file);
    }
    let width = rules.keys().map(|(rule, _)| rule.len()).max().unwrap_or(0);
    let line = |[rule, level, findings, files]: [&str; 4]| {
        format!("{rule:width$}  {level:7}  {findings:>8}  {files:>6}")
    };
    let mut rows: Vec<_> = rules.into_iter().collect();
    rows.sort_by_key(|((_, level), (findings, _))| Reverse((*level, *findings)));
    let rows = rows.into_iter().map(|((rule, level), (findings, files))| {
        let (findings, files) = (grouped(findings), grouped(files.len() as u64));
        (Some(level), line([rule, level.as_str(), &findings, &files]))
    });
    [(None, line(["rule", "level", "findings", "files"]))].into_iter().chain(rows).collect()
}
