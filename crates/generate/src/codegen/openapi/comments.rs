//! The comment lines of a type, field or constant, and the tags and the description in them.

use std::sync::Arc;

use crdvet_gosource::GoPackage;
use crdvet_gosource::files::name_of;
use crdvet_gosource::syntax::{GoFile, is_directive};

use crate::codegen::tags::Comments;

pub(super) const SELECTION: &str = "k8s:openapi-gen";
pub(super) const MODEL_PACKAGE: &str = "k8s:openapi-model-package";

/// gengo's `CommentLines`, which are those of go/ast's `CommentGroup.Text`.
#[derive(Clone, Default)]
pub(super) struct CommentLines<'f>(pub Vec<&'f str>);

impl<'f> CommentLines<'f> {
    pub fn above(file: &'f Arc<GoFile>, offset: usize) -> Self {
        Self::of(file, Comments::above(file, offset))
    }

    pub fn of_package(package: &'f GoPackage) -> Self {
        let file = package.files.iter().find(|file| name_of(&file.path) == "doc.go");
        let comments = file.zip(Comments::of_package(package));
        comments.map(|(file, comments)| Self::of(file, comments)).unwrap_or_default()
    }

    fn of(file: &GoFile, comments: Comments<'f>) -> Self {
        let mut lines = Vec::<&str>::new();
        for (start, line) in comments.lines() {
            let is_dropped = file.text[..start].ends_with("//") && is_directive(line);
            let is_extra_blank = line.is_empty() && lines.last().is_none_or(|last| last.is_empty());
            if !is_dropped && !is_extra_blank {
                lines.push(line);
            }
        }
        lines.pop_if(|last| last.is_empty());
        Self(lines)
    }

    /// Names and values. openapi-gen uses the older `ExtractCommentTags`, for which a name is all before `=`.
    pub fn tags(&self) -> impl Iterator<Item = (&'f str, &'f str)> {
        let tags = self.0.iter().filter_map(|line| line.trim_matches(' ').strip_prefix('+'));
        tags.map(|tag| tag.split_once('=').unwrap_or((tag, "")))
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &'f str> {
        self.tags().filter(move |(tag, _)| *tag == name).map(|(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    pub fn opts_in(&self) -> bool {
        self.values(SELECTION).any(|value| value == "true")
    }

    pub fn opts_out(&self) -> bool {
        self.values(SELECTION).any(|value| value == "false")
    }

    /// The prefix of model names. This tag alone may have a comment after it.
    pub fn model_package(&self) -> Option<&'f str> {
        let value = self.values(MODEL_PACKAGE).next()?;
        let prefix = value.split_once("//").map_or(value, |(prefix, _)| prefix).trim();
        (!prefix.is_empty()).then_some(prefix)
    }

    /// `generateDescription`, of these lines and some more.
    pub fn description(&self, more: &[String]) -> String {
        let lines = self.0.iter().copied().chain(more.iter().map(String::as_str));
        let mut text = String::new();
        for line in lines.take_while(|line| *line != "---") {
            let line = line.trim_end_matches(' ');
            let words = line.trim_start_matches(' ');
            if words.starts_with("TODO") || words.starts_with('+') {
                continue;
            }
            // A blank or indented line takes the place of the separator before it.
            if line.is_empty() || line.starts_with([' ', '\t']) {
                text.pop();
                text.extend(["\n", line, "\n"]);
            } else {
                text.extend([line, " "]);
            }
        }
        text.trim().to_owned()
    }
}
