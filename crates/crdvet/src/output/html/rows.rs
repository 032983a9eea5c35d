//! The findings as rows of indexes into one list of texts, since a catalog repeats most texts in each
//! release.

use crdvet_document::to_yaml;
use foldhash::{HashMap, HashSet};

use super::projects::{Projects, crds_of};
use super::sides;
use crate::output::paths::Paths;
use crate::output::{changes, printable};
use crate::{Finding, Report};

/// The names by which the script knows the texts of a row. `project` and `crds` have one name on each line.
pub(super) const COLUMNS: [&str; 24] = [
    "id", "level", "class", "rule", "project", "file", "line", "subject", "version", "field",
    "context", "headline", "because", "help", "lead", "marked", "tail", "detail", "outcome",
    "steps", "crds", "sides", "before", "witness",
];

const STATUS_STEP: &str = "Where the CRD has the status subresource, a create drops `status`. \
    Apply the object once more, with `--server-side --subresource=status`.";

#[derive(Default)]
pub(super) struct Rows {
    pub texts: Vec<String>,
    pub rows: Vec<[usize; COLUMNS.len()]>,
    positions: HashMap<String, usize>,
}

impl Rows {
    pub fn of<'r>(report: &'r Report, projects: Option<&Projects<'r>>) -> Self {
        let (mut rows, paths) = (Self::default(), Paths::as_reached(report));
        let mut uses = HashMap::<_, usize>::default();
        for finding in &report.findings {
            // The id has no line in it, so that a link still works in the next run's report.
            let file = xxhash_rust::xxh3::xxh3_64(finding.file().as_bytes()) as u32;
            let id = format!("{}-{file:08x}", finding.fingerprint());
            let id = match uses.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => id,
                number => format!("{id}-{number}"),
            };
            let names = projects.into_iter().flat_map(|projects| projects.of_finding(finding));
            let project = names.map(printable).collect::<Vec<_>>().join("\n");
            rows.add(finding, [&id, &project], &paths);
        }
        rows
    }

    fn add(&mut self, finding: &Finding, [id, project]: [&str; 2], paths: &Paths<'_>) {
        let (facts, (file, place)) = (&*finding.facts, finding.edited_place());
        let above = place.before.iter().flat_map(|line| [line, "\n"]);
        let lead: String = above.chain([&place.text[..place.marked.start]]).collect();
        let context = [
            finding.source().map(|_| format!("in {}", paths.place(finding.file, finding.line()))),
            facts.releases_in_words(),
            finding.since.as_ref().map(|since| format!("since {since}")),
        ];
        let witness = facts.change.as_ref().and_then(|change| change.witness.as_ref());
        // The first related place of a change is its other side.
        let related =
            facts.related.iter().skip(usize::from(facts.change.is_some())).map(|related| {
                format!("{}:{}: {}", finding.file_of(related), related.place.line, related.label)
            });
        let detail = facts.detail.clone().filter(|_| witness.is_none());
        let fields = unexplained_fields(&facts.fields, detail.as_deref().unwrap_or_default());
        let shown = [
            id,
            finding.level.as_str(),
            changes::class(finding).map_or("", |class| class.as_str()),
            finding.rule(),
            project,
            file,
            &place.line.to_string(),
            finding.subject(),
            finding.api_version().unwrap_or_default(),
            finding.field().unwrap_or_default(),
            &context.into_iter().flatten().collect::<Vec<_>>().join(" · "),
            &facts.headline,
            facts.because.as_deref().unwrap_or_default(),
            finding.help(),
            &lead,
            &place.text[place.marked.clone()],
            &place.text[place.marked.end..],
            &related.chain(fields).chain(detail).collect::<Vec<_>>().join("\n"),
            witness.map_or("", |witness| &witness.outcome),
            witness.and_then(|witness| witness.object.get("status")).map_or("", |_| STATUS_STEP),
            &crds_of(finding).collect::<Vec<_>>().join("\n"),
            &sides::of(finding),
        ]
        .map(|text| text.split('\n').map(printable).collect::<Vec<_>>().join("\n"));
        // These are copied and applied, so they stay exactly as they are.
        let objects = [
            witness.and_then(|witness| witness.before.as_ref()),
            witness.map(|witness| &witness.object),
        ];
        let objects = objects
            .map(|object| object.map(|packed| to_yaml(&packed.to_value())).unwrap_or_default());
        let row: Vec<_> =
            shown.into_iter().chain(objects).map(|text| self.position(text)).collect();
        self.rows.push(row.try_into().expect("a text for each column"));
    }

    fn position(&mut self, text: String) -> usize {
        *self.positions.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            self.texts.len() - 1
        })
    }
}

/// The list of a finding's fields. `None` if the headline names the first and the detail names all the
/// others.
fn unexplained_fields(fields: &[String], detail: &str) -> Option<String> {
    let explained: HashSet<_> =
        detail.lines().filter_map(|line| Some(line.split_once(": ")?.0)).collect();
    fields.iter().skip(1).any(|field| !explained.contains(&**field)).then(|| fields.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_listed_unless_the_detail_lists_them() {
        let fields = ["a", "b", "c"].map(str::to_owned);
        assert_eq!(unexplained_fields(&fields, "b: wrong\nc: wrong"), None);
        assert_eq!(unexplained_fields(&fields, "b: wrong").as_deref(), Some("a\nb\nc"));
        assert_eq!(unexplained_fields(&fields[..1], ""), None);
    }
}
