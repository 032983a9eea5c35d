//! `--fix`: the repairs that cannot be wrong. Each puts quotes around a plain scalar, and no other byte changes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crdvet_document::{Encoding, Kind, Node, Style, Tree};

use crate::error::Result;
use crate::inputs::read_limited;
use crate::output::printable;
use crate::{Report, atomic_file};

/// A file's repairs, read back and checked but not yet written.
pub(crate) struct Repair {
    file: Arc<str>,
    pub count: usize,
    old: Tree,
    text: String,
}

/// Gives the repairs, and a notice for each file that is left alone.
pub(crate) fn plan(report: &Report) -> (Vec<Repair>, Vec<String>) {
    let mut spans = BTreeMap::<_, BTreeMap<_, _>>::new();
    for finding in &report.findings {
        for fix in &finding.facts.fixes {
            spans.entry(&finding.file).or_default().insert(fix.quote.start, fix.quote.clone());
        }
    }
    let (mut repairs, mut notices) = (Vec::new(), Vec::new());
    for (file, spans) in spans {
        match Repair::of(file, &spans) {
            Ok(repair) => repairs.push(repair),
            Err(cause) => notices.push(format!("did not fix {file}: {cause}")),
        }
    }
    (repairs, notices)
}

type Spans = BTreeMap<usize, Range<usize>>;

impl Repair {
    fn of(file: &Arc<str>, spans: &Spans) -> Result<Self, &'static str> {
        let path = Some(Path::new(&**file))
            .filter(|path| path.is_file())
            .ok_or("it is no file on disk")?;
        let old = Tree::read(read_limited(path).map_err(|_| "it cannot be read again")?);
        if !old.faults().is_empty() || !old.is_lossless() {
            return Err("parts of it cannot be read, so the result could not be checked");
        }
        let (mut text, mut copied) = (String::new(), 0);
        for span in spans.values() {
            let parts = old.text().get(copied..span.start).zip(old.text().get(span.clone()));
            let (before, scalar) = parts.ok_or("it has changed since it was checked")?;
            text.extend([before, "\"", scalar, "\""]);
            copied = span.end;
        }
        text += &old.text()[copied..];
        let new = Tree::read(old.encoding().encode(&text));
        let mut quoted = 0;
        let is_sound = new.faults().is_empty()
            && old.documents().count() == new.documents().count()
            && old
                .documents()
                .zip(new.documents())
                .all(|(old, new)| only_quoted(old, new, spans, &mut quoted));
        // More would mean that an alias carries a scalar to a place that may want the number.
        if !is_sound || quoted != spans.len() {
            return Err("the quotes would change more than those values");
        }
        Ok(Self { file: file.clone(), count: spans.len(), old, text })
    }

    pub fn write(&self) -> Result<()> {
        atomic_file::write(Path::new(&*self.file), |out| {
            out.write_all(&self.old.encoding().encode(&self.text))
        })
    }

    /// For `git apply` or `patch -p1`.
    pub fn patch(&self) -> String {
        let mark = if self.old.encoding() == Encoding::Utf8WithBom { "\u{feff}" } else { "" };
        let file = printable(self.file.trim_start_matches("./"));
        let (old, new) = (format!("{mark}{}", self.old.text()), format!("{mark}{}", self.text));
        crdvet_rules::text_diff::unified(&old, &new, [&format!("a/{file}"), &format!("b/{file}")])
    }
}

/// Whether two nodes differ only in that the scalars at the spans have become their own spelling.
fn only_quoted(old: Node<'_>, new: Node<'_>, spans: &Spans, quoted: &mut usize) -> bool {
    if !matches!(old.kind(), Kind::Map | Kind::List) {
        if old.style() == Style::Plain && spans.get(&old.span().start) == Some(&old.span()) {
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
