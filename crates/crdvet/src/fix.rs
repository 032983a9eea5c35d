//! `--fix`: the repairs that cannot be wrong. Each puts quotes around a plain scalar or respells a Go
//! marker, and no other byte changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crdvet_document::{Encoding, Kind, Node, Style, Tree};
use crdvet_project::{Overlay, group_by_key};
use crdvet_rules::words::count;
use crdvet_rules::{FileId, Fix, FixEdit};

use crate::error::Result;
use crate::output::printable;
use crate::workspace::Workspace;
use crate::{Report, destination};

/// The repairs of one run, read back and checked but not yet written.
#[derive(Default)]
pub(crate) struct Repairs {
    files: BTreeMap<PathBuf, Repair>,
    /// The reason for each file that was not fixed, by its name.
    refused: BTreeMap<String, &'static str>,
}

struct Repair {
    encoding: Encoding,
    before: String,
    after: String,
    scalars: usize,
    markers: usize,
}

/// Fixes by their start offset.
type Spans = BTreeMap<usize, Fix>;

impl Repairs {
    /// Makes the repairs that a report asks for, in the overlay. Says whether there were any.
    pub fn add(&mut self, report: &Report, workspace: &Workspace, overlay: &Overlay) -> bool {
        let mut wanted = Vec::new();
        for finding in &report.findings {
            wanted.extend(finding.facts.fixes.iter().map(|fix| (finding.file, fix)));
        }
        let mut has_repaired = false;
        for (file, fixes) in group_by_key(wanted) {
            let mut spans = Spans::new();
            spans.extend(fixes.into_iter().map(|fix| (fix.span.start, fix.clone())));
            match repair(workspace, file, &spans) {
                Ok((path, mut repair)) => {
                    overlay.set(path, repair.encoding.encode(&repair.after).into());
                    if let Some(earlier) = self.files.remove(path) {
                        repair.before = earlier.before;
                        repair.scalars += earlier.scalars;
                        repair.markers += earlier.markers;
                    }
                    self.files.insert(path.to_owned(), repair);
                    has_repaired = true;
                }
                Err(cause) => drop(self.refused.insert(workspace.name(file).to_owned(), cause)),
            }
        }
        has_repaired
    }

    pub fn write(&self) -> Result<()> {
        self.files.iter().try_for_each(|(path, repair)| {
            destination::write(path, |out| out.write_all(&repair.encoding.encode(&repair.after)))
        })
    }

    /// For `git apply` or `patch -p1`.
    pub fn patch(&self) -> String {
        let patch = |(path, repair): (&PathBuf, &Repair)| {
            let mark = if repair.encoding == Encoding::Utf8WithBom { "\u{feff}" } else { "" };
            let [old, new] = [&repair.before, &repair.after].map(|text| format!("{mark}{text}"));
            let name = path.to_string_lossy();
            let name = printable(name.trim_start_matches("./"));
            crdvet_rules::text_diff::unified(
                &old,
                &new,
                [&format!("a/{name}"), &format!("b/{name}")],
            )
        };
        self.files.iter().map(patch).collect()
    }

    pub fn refusals(&self) -> impl Iterator<Item = String> {
        self.refused.iter().map(|(file, cause)| format!("did not fix {file}: {cause}"))
    }

    pub fn tally(&self) -> String {
        let scalars = self.files.values().map(|repair| repair.scalars).sum();
        let markers = self.files.values().map(|repair| repair.markers).sum();
        let (quoted, files) =
            (format!("quoted {}", count(scalars, "scalar")), count(self.files.len(), "file"));
        let respelled =
            format!("respelled {} in {files}; now regenerate the CRDs", count(markers, "marker"));
        match (scalars, markers) {
            (_, 0) => format!("{quoted} in {files}"),
            (0, _) => respelled,
            _ => format!("{quoted} and {respelled}"),
        }
    }
}

fn repair<'w>(
    workspace: &'w Workspace,
    file: FileId,
    spans: &Spans,
) -> Result<(&'w Path, Repair), &'static str> {
    let path = workspace.file(file).disk_path().ok_or("it is no file on disk")?;
    // Check both: root can open a read-only file, and another user's file can have write bits.
    let is_writable = path.metadata().is_ok_and(|metadata| !metadata.permissions().readonly())
        && std::fs::OpenOptions::new().append(true).open(path).is_ok();
    if !is_writable {
        return Err("it is read-only");
    }
    // Read the file again, since the workspace's tree leaves some documents out.
    let bytes = workspace.bytes(file).map_err(|_| "it cannot be read again")?;
    let is_go = spans.values().any(|fix| matches!(fix.edit, FixEdit::Marker(_)));
    let old = if is_go { Tree::of_go_text(bytes) } else { Tree::read(bytes) };
    if !old.faults().is_empty() || !old.is_lossless() {
        return Err("parts of it cannot be read, so the result could not be checked");
    }
    let (mut text, mut copied) = (String::new(), 0);
    for Fix { span, edit } in spans.values() {
        let parts = old.text().get(copied..span.start).zip(old.text().get(span.clone()));
        let (before, scalar) = parts.ok_or("it has changed since it was checked")?;
        match edit {
            FixEdit::Quote => text.extend([before, "\"", scalar, "\""]),
            FixEdit::Marker(marker) => text.extend([before, marker]),
        }
        copied = span.end;
    }
    text += &old.text()[copied..];
    let repair = Repair {
        encoding: old.encoding(),
        before: old.text().to_owned(),
        after: text,
        scalars: 0,
        markers: 0,
    };
    if is_go {
        return Ok((path, Repair { markers: spans.len(), ..repair }));
    }
    let new = Tree::read(old.encoding().encode(&repair.after));
    let mut quoted = 0;
    let is_sound = new.faults().is_empty()
        && old.documents().count() == new.documents().count()
        && old
            .documents()
            .zip(new.documents())
            .all(|(old, new)| only_quoted(old, new, spans, &mut quoted));
    // A higher count means that an alias carries a quoted scalar to a place that may need the
    // number.
    if !is_sound || quoted != spans.len() {
        return Err("the quotes would change more than those values");
    }
    Ok((path, Repair { scalars: spans.len(), ..repair }))
}

/// Whether two nodes differ only in that the scalars at the spans are now strings of the same text.
fn only_quoted(old: Node<'_>, new: Node<'_>, spans: &Spans, quoted: &mut usize) -> bool {
    if !matches!(old.kind(), Kind::Map | Kind::List) {
        if old.style() == Style::Plain
            && spans.get(&old.span().start).is_some_and(|fix| fix.span == old.span())
        {
            *quoted += 1;
            return new.as_str() == Some(old.spelling());
        }
        return old.same_value(new);
    }
    old.kind() == new.kind()
        && old.len() == new.len()
        && children(old).zip(children(new)).all(|(old, new)| only_quoted(old, new, spans, quoted))
}

fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.entries().flat_map(|entry| [entry.key, entry.value]).chain(node.items())
}
