//! Comments and their `+name=value` tags, as gengo reads them (parser/parse.go and codetags).
//!
//! Unlike controller-gen, gengo finds a comment by the line on which it ends, and reads a package's tags
//! from doc.go alone.

use std::sync::Arc;

use crdvet_gosource::files::name_of;
use crdvet_gosource::syntax::{CommentGroup, GoFile, Span};
use crdvet_gosource::{GoPackage, Site, TypeRef};

/// Some comment groups of one file.
#[derive(Clone, Copy)]
pub struct Comments<'f> {
    file: &'f Arc<GoFile>,
    groups: &'f [CommentGroup],
}

pub struct Tag<'f> {
    pub name: &'f str,
    /// What is between the parentheses of `+name(arguments)`.
    pub arguments: Option<&'f str>,
    /// All that follows `=`. It is empty without one.
    pub value: &'f str,
    file: &'f Arc<GoFile>,
    span: Span,
}

impl<'f> Comments<'f> {
    /// `CommentLines` of the name at `offset`: the group that ends on the line before it. That may be a
    /// comment at the end of the previous field's line.
    pub fn above(file: &'f Arc<GoFile>, offset: usize) -> Self {
        Self::ending(file, offset, 1)
    }

    /// `SecondClosestCommentLines`: the group that one line parts from the doc comment, or else from the name.
    pub fn detached(file: &'f Arc<GoFile>, offset: usize) -> Self {
        let doc = Self::above(file, offset).groups.first();
        Self::ending(file, doc.map_or(offset, |doc| doc.span.start), 2)
    }

    /// The detached comment of a type, and then its doc comment.
    pub fn of_type(declared: &'f TypeRef) -> Self {
        let (file, offset) = (declared.file(), declared.declaration().name_span.start);
        let (detached, doc) = (Self::detached(file, offset), Self::above(file, offset));
        let groups = match (detached.groups, doc.groups) {
            ([first], [last]) => {
                let index = |group: &CommentGroup| {
                    file.comments.partition_point(|earlier| earlier.span.start < group.span.start)
                };
                &file.comments[index(first)..=index(last)]
            }
            ([], only) | (only, _) => only,
        };
        Self { file, groups }
    }

    /// All the comments of doc.go. `None` if there is no such file.
    pub fn of_package(package: &'f GoPackage) -> Option<Self> {
        let file = package.files.iter().find(|file| name_of(&file.path) == "doc.go")?;
        Some(Self { file, groups: &file.comments })
    }

    /// `priorCommentLines`.
    fn ending(file: &'f Arc<GoFile>, offset: usize, lines_before: usize) -> Self {
        let end = file.comments.partition_point(|group| group.span.end <= offset);
        let line_ends = |group: &CommentGroup| {
            let between = &file.text.as_bytes()[group.span.end..offset];
            memchr::memrchr_iter(b'\n', between).take(lines_before + 1).count()
        };
        let found = (0..end).rev().map(|index| (index, line_ends(&file.comments[index])));
        let groups = match found.into_iter().find(|(_, count)| *count >= lines_before) {
            Some((index, count)) if count == lines_before => &file.comments[index..=index],
            _ => &[],
        };
        Self { file, groups }
    }

    /// Each line with its offset, less the comment's delimiters and the space at its end.
    pub fn lines(self) -> impl Iterator<Item = (usize, &'f str)> {
        let comments = self.groups.iter().flat_map(move |group| self.file.comments_in(group));
        comments.flat_map(|(start, comment)| {
            let (mut offset, text) = match comment.strip_prefix("//") {
                Some(text) if let Some(text) = text.strip_prefix(' ') => (start + 3, text),
                Some(text) => (start + 2, text),
                None => (start + 2, &comment[2..comment.len() - 2]),
            };
            text.split('\n').map(move |line| {
                let start = offset;
                offset += line.len() + 1;
                (start, line.trim_end())
            })
        })
    }

    pub fn tags(self) -> impl Iterator<Item = Tag<'f>> {
        self.lines().filter_map(move |(start, line)| {
            let text = line.trim_start_matches([' ', '\t']);
            let rest = text.strip_prefix('+')?;
            let is_in_name = |c: char| c.is_alphanumeric() || "_.-:".contains(c);
            let (name, rest) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
            let (arguments, rest) = (rest.strip_prefix('(').and_then(|rest| rest.split_once(')')))
                .map_or((None, rest), |(arguments, rest)| (Some(arguments), rest));
            let (value, end) = (rest.strip_prefix('=').unwrap_or_default(), start + line.len());
            Some(Tag { name, arguments, value, file: self.file, span: end - text.len()..end })
        })
    }

    pub fn named(self, name: &str) -> impl Iterator<Item = Tag<'f>> {
        self.tags().filter(move |tag| tag.name == name)
    }

    /// That of the first tag of this name.
    pub fn value(self, name: &str) -> Option<&'f str> {
        self.named(name).next().map(|tag| tag.value)
    }
}

impl Tag<'_> {
    /// From its `+` on.
    pub fn site(&self) -> Site {
        Site::new(self.file, self.span.clone())
    }
}
