//! What a generator leaves different, beyond the changes that `diff` can name.

use crdvet_document::Tree;

use crate::rule::Check;
use crate::words::count;
use crate::{Command, Excerpt, Finding, Level, Rule};

pub(crate) const RULES: &[&Rule] = &[&COMMIT, &FILE];

static COMMIT: Rule = Rule {
    id: "drift/commit",
    level: Level::Warning,
    page: include_str!("commit.md"),
    check: Check::Elsewhere(&[Command::Drift]),
};

static FILE: Rule = Rule {
    id: "drift/file",
    level: Level::Warning,
    page: include_str!("file.md"),
    check: Check::Elsewhere(&[Command::Drift]),
};

pub const REGENERATE: &str = "run the generator, and commit what it writes";

/// A file that the generator writes, changes or deletes. A side that lacks it is `None`.
pub fn file(old: Option<&Tree>, new: Option<&Tree>) -> Finding {
    let (headline, place) = match (old, new) {
        (None, _) => ("the generator writes this file, which is not there yet", Excerpt::unread()),
        (_, None) => ("the generator deletes this file", Excerpt::unread()),
        (Some(old), Some(new)) => ("the generator changes this file", first_difference(old, new)),
    };
    Finding {
        because: Some("what is in the repository is not what its sources make".into()),
        help: REGENERATE.into(),
        ..Finding::new(&FILE, place, headline)
    }
}

fn first_difference(old: &Tree, new: &Tree) -> Excerpt {
    let (ours, theirs) = (old.text(), new.text());
    if ours == theirs || ours.contains('\0') {
        return Excerpt::unread();
    }
    let same = ours.bytes().zip(theirs.bytes()).take_while(|(a, b)| a == b).count();
    let offset = same.min(ours.trim_end().len());
    Excerpt::at(old, offset..offset + 1)
}

/// A commit at which the generator makes `differences` that fail the run.
pub fn commit(id: &str, title: &str, differences: usize) -> Finding {
    let headline =
        format!("commit {id:.12} ({title}) leaves {} behind", count(differences, "difference"));
    Finding {
        subject: id.to_owned(),
        because: Some(
            "whoever bisects or cherry-picks gets generated files that do not match their sources"
                .into(),
        ),
        help: format!("regenerate in that commit: `git rebase --interactive {id:.12}~`"),
        ..Finding::new(&COMMIT, Excerpt::unread(), headline)
    }
}
