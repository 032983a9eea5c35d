//! One finding in the text format, drawn by annotate-snippets.

use std::ops::Range;

use annotate_snippets::{self as draw, AnnotationKind, Element, Group, Origin, Renderer, Snippet};
use crdvet_rules::words::grouped;
use crdvet_rules::{Excerpt, Level};

use super::paths::Paths;
use super::{TextStyle, headline, is_control_character, printable};
use crate::fold::FindingGroup;

pub(super) fn render(group: &FindingGroup<'_>, paths: &Paths<'_>, style: TextStyle) -> String {
    let shown = &group.first;
    let (finding, facts) = (shown.finding, &shown.finding.facts);
    let (file, excerpt) = finding.edited_place();
    let level = match finding.level {
        Level::Error => draw::Level::ERROR,
        Level::Warning => draw::Level::WARNING,
        Level::Note => draw::Level::NOTE,
    };
    let about =
        [facts.subject.name(), finding.api_version()].map(Option::unwrap_or_default).join(" ");
    let mut drawing =
        Group::with_title(level.primary_title(printable(headline(finding))).id(facts.rule.id))
            .elements(place(file, excerpt, AnnotationKind::Primary, about.trim()));
    for related in &facts.related {
        let file = finding.file_of(related);
        let line_alone = Excerpt { before: Vec::new(), ..related.place.clone() };
        drawing =
            drawing.elements(place(file, &line_alone, AnnotationKind::Context, &related.label));
    }
    let all_fields = (style.verbose && !facts.fields.is_empty()).then(|| facts.fields.join(", "));
    let all_places = (style.verbose && !shown.repeats.is_empty())
        .then(|| format!("`{}`", shown.other_places(paths).join("`, `")));
    let notes = [
        ("in", finding.source().map(|_| format!("{}:{}", finding.file(), finding.line()))),
        ("also in", all_places.or_else(|| shown.also_in(paths))),
        ("effect", facts.because.as_deref().map(str::to_owned)),
        ("fields", all_fields),
        ("on", facts.releases_in_words()),
        ("since", finding.since.as_deref().map(str::to_owned)),
        ("copies", paths.copies(finding)),
        ("help", Some(facts.help.to_string()).filter(|help| !help.is_empty())),
    ];
    drawing =
        drawing.elements(notes.into_iter().filter_map(|(name, text)| Some(note(name, &text?))));
    drawing = drawing.elements(further_findings(group, paths));
    let renderer = if style.colour { Renderer::styled() } else { Renderer::plain() };
    // The library gives a second place a heading even where an `Origin` has just named it.
    let drawn = renderer.render(&[drawing]);
    let drawn: Vec<_> = drawn
        .lines()
        .filter(|line| !line.trim_end().ends_with(":::") || line.contains('|'))
        .collect();
    // With nothing before them but blanks, these lines can be copied as YAML.
    let detail = facts.detail.iter().flat_map(|detail| detail.lines());
    detail.fold(drawn.join("\n"), |text, line| text + "\n     " + &printable(line))
}

/// The count of the findings with the same cause, and the first few of them.
fn further_findings(group: &FindingGroup<'_>, paths: &Paths<'_>) -> Option<Element<'static>> {
    let mut text = group.tally()? + ":";
    let (listed, counted) = group.listed_and_counted();
    for member in listed {
        let line = format!("{}: {}", paths.edited_place(member.finding), group.describe(member));
        text += &format!("\n{}", printable(&line));
    }
    let more = counted.len();
    text.extend(
        (more > 0).then(|| format!("\nand {} more, which --verbose shows", grouped(more as u64))),
    );
    Some(draw::Level::NOTE.with_name("and").message(text).into())
}

fn note(name: &'static str, text: &str) -> Element<'static> {
    draw::Level::NOTE.with_name(name).message(printable(text).into_owned()).into()
}

fn place(file: &str, place: &Excerpt, kind: AnnotationKind, label: &str) -> Vec<Element<'static>> {
    let (file, label) = (printable(file).into_owned(), printable(label).into_owned());
    let origin =
        Origin::path(file.clone()).line(place.line as usize).char_column(place.column as usize);
    if place.text.trim().is_empty() && place.before.is_empty() {
        let label = (!label.is_empty()).then(|| note("about", &label));
        return [origin.into()].into_iter().chain(label).collect();
    }
    let (source, marked) = source(place);
    let snippet = Snippet::source(source)
        .line_start(place.line as usize - place.before.len())
        .fold(false)
        .annotation(kind.span(marked).label((!label.is_empty()).then_some(label)));
    // The library counts the column in the text that it is given, which may be a part of a long line.
    match place.text[..place.marked.start].chars().count() + 1 == place.column as usize {
        true => vec![snippet.path(file).into()],
        false => vec![origin.into(), snippet.into()],
    }
}

/// The lines to show, and the bytes of them to underline. Each character stays one character.
fn source(place: &Excerpt) -> (String, Range<usize>) {
    let harmless = |text: &str| text.replace(|c| c != '\t' && is_control_character(c), "\u{fffd}");
    let mut source: String = place.before.iter().map(|line| harmless(line) + "\n").collect();
    source += &harmless(&place.text[..place.marked.start]);
    let start = source.len();
    source += &harmless(&place.text[place.marked.clone()]);
    let end = source.len();
    source += &harmless(&place.text[place.marked.end..]);
    // The rest of a changed rule or text that runs over several lines.
    let whole = place.whole.iter().filter(|whole| whole.is_scalar).flat_map(|whole| &whole.lines);
    source.extend(
        whole
            .filter(|(line, _)| *line > place.line)
            .map(|(_, text)| format!("\n{}", harmless(text))),
    );
    (source, start..end)
}
