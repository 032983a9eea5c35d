//! `render/failed`.

use crdvet_document::Position;

use super::RenderFailure;
use crate::hooks::Check;
use crate::words::{shortened, squeezed};
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "render/failed",
    level: Level::Error,
    page: include_str!("failed.md"),
    check: Check::Render(check),
};

const QUOTED_CHARACTERS: usize = 1_000;

fn check(findings: &mut Findings<'_>, failure: RenderFailure<'_>) {
    match failure {
        RenderFailure::Refused { command, words, place } => {
            let place = place.map_or(Place::File, |(tree, line)| {
                Place::span(tree.line_span(tree.offset(Position { line, column: 1 })))
            });
            let words = squeezed(words);
            findings
                .add_at(place, format!("`{command}` fails: {}", shortened(&words, QUOTED_CHARACTERS)))
                .because("it cannot be installed like this, and only its files as they stand were checked")
                .help("fix it; if a chart needs values, list their files under `render` in the config");
        }
        RenderFailure::Remote(address) => {
            findings
                .add_at(Place::File, format!("this was not built, since it loads `{}`", shortened(address, 200)))
                .level(Level::Warning)
                .told_apart_by(address)
                .because("crdvet fetches nothing, so only its files as they stand were checked")
                .help("keep a copy in the repository, or build it yourself: `kustomize build FOLDER | crdvet audit -`");
        }
    }
}
