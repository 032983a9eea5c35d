//! Parses tokens into the first document as it is written, with aliases and merges still in place.
//!
//! Upstream: go-yaml v2's `parserc.go`.

use std::ops::Range;

use super::scanner::{YamlScanner, YamlTokenKind, is_word};
use crate::fault::{Fault, limits};
use crate::slot::{Kind, Style};
use crate::unfold::Folded;

/// A node as it is written. As in the finished tree, a collection's contents follow it.
pub(super) struct WrittenNode {
    pub form: WrittenForm,
    pub tag: Option<Tag>,
    pub span: Range<usize>,
    /// The node after all of this one's contents; 0 while a collection is open.
    pub next: u32,
}

#[derive(Clone, Copy)]
pub(super) enum WrittenForm {
    Scalar(Style, Option<Folded>),
    Collection(Kind, Style),
    Alias(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    /// `!!null`, `!!bool`, `!!int` or `!!float`.
    Typed(Kind),
    Binary,
    Timestamp,
    Merge,
    /// `!!str`, or any tag that kubectl does not know.
    String,
}

pub(super) struct FirstDocument {
    /// Empty for a piece without a document.
    pub nodes: Vec<WrittenNode>,
    /// Where more content starts after it, if any does.
    pub unread: Option<usize>,
}

pub(super) fn parse(scanner: YamlScanner<'_>) -> Result<FirstDocument, Fault> {
    let anchors = foldhash::HashMap::default();
    let mut parser = YamlParser { scanner, nodes: Vec::new(), anchors, depth: 0, end: 0 };
    match parser.peek()? {
        YamlTokenKind::End => return Ok(FirstDocument { nodes: parser.nodes, unread: None }),
        YamlTokenKind::Directive => {
            return Err(parser.fault(
                "did not find expected <document start>: kubectl cuts a file at each `---`, \
                 so a `%` directive cannot work",
            ));
        }
        YamlTokenKind::DocumentStart => {
            parser.advance()?;
            let enders = [
                YamlTokenKind::End,
                YamlTokenKind::Directive,
                YamlTokenKind::DocumentStart,
                YamlTokenKind::DocumentEnd,
            ];
            parser.node_unless(&enders, NodeContext::Block)?;
        }
        _ => parser.node(NodeContext::Block)?,
    }
    // kubectl looks at one more token, and drops the rest of the piece without a word.
    parser.peek()?;
    let unread = parser.next_content().unwrap_or_else(|fault| Some(fault.offset));
    Ok(FirstDocument { nodes: parser.nodes, unread })
}

struct YamlParser<'s> {
    scanner: YamlScanner<'s>,
    nodes: Vec<WrittenNode>,
    anchors: foldhash::HashMap<&'s str, u32>,
    depth: usize,
    /// Where the last token with text ends.
    end: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum NodeContext {
    Flow,
    Block,
    /// In a block map, where a list needs no indentation of its own.
    BlockMap,
}

impl<'s> YamlParser<'s> {
    /// Where the next token starts that is no marker or directive.
    fn next_content(&mut self) -> Result<Option<usize>, Fault> {
        use YamlTokenKind::{Directive, DocumentEnd, DocumentStart, End};
        while matches!(self.peek()?, DocumentEnd | DocumentStart | Directive) {
            self.advance()?;
        }
        let token = self.scanner.peek()?;
        Ok((token.kind != End).then_some(token.span.start))
    }

    fn node(&mut self, context: NodeContext) -> Result<(), Fault> {
        if self.peek()? == YamlTokenKind::Alias {
            return self.alias();
        }
        let (mut anchored, mut tag) = (false, None);
        loop {
            match self.peek()? {
                YamlTokenKind::Anchor if !anchored => {
                    let name = &self.take_text()?[1..];
                    self.anchors.insert(name, self.nodes.len() as u32);
                    anchored = true;
                }
                YamlTokenKind::Tag if tag.is_none() => tag = Some(self.tag()?),
                _ => break,
            }
        }
        match self.peek()? {
            YamlTokenKind::Scalar(style, folded) => {
                let span = self.advance()?;
                self.leaf(WrittenForm::Scalar(style, folded), tag, span)
            }
            YamlTokenKind::Dash if context == NodeContext::BlockMap => {
                self.collection(Kind::List, Style::Block, Self::dashes)
            }
            YamlTokenKind::FlowStart(kind) => {
                self.collection(kind, Style::Flow, |parser| parser.flow(kind))
            }
            YamlTokenKind::BlockStart(kind) if context != NodeContext::Flow => {
                self.collection(kind, Style::Block, |parser| parser.block(kind))
            }
            _ if anchored || tag.is_some() => self.empty(tag),
            _ => Err(self.fault("did not find expected node content")),
        }
    }

    /// A node, which is empty if one of `enders` comes next.
    fn node_unless(&mut self, enders: &[YamlTokenKind], context: NodeContext) -> Result<(), Fault> {
        if enders.contains(&self.peek()?) { self.empty(None) } else { self.node(context) }
    }

    fn alias(&mut self) -> Result<(), Fault> {
        let span = self.advance()?;
        let name = &self.scanner.text[span.start + 1..span.end];
        match self.anchors.get(name) {
            Some(&node) if self.nodes[node as usize].next > 0 => {
                self.leaf(WrittenForm::Alias(node), None, span)
            }
            Some(_) => {
                Err(Fault::syntax(span.start, format!("anchor '{name}' value contains itself")))
            }
            None => Err(Fault::syntax(span.start, format!("unknown anchor '{name}' referenced"))),
        }
    }

    fn tag(&mut self) -> Result<Tag, Fault> {
        let text = self.take_text()?;
        let handle = text[1..].split_once('!').map(|(handle, _)| handle);
        if handle.is_some_and(|handle| !handle.is_empty() && handle.bytes().all(is_word)) {
            return Err(Fault::syntax(self.end - text.len(), "found undefined tag handle"));
        }
        let verbatim = || text.strip_prefix("!<tag:yaml.org,2002:")?.strip_suffix('>');
        Ok(match text.strip_prefix("!!").or_else(verbatim) {
            Some("null") => Tag::Typed(Kind::Null),
            Some("bool") => Tag::Typed(Kind::Bool),
            Some("int") => Tag::Typed(Kind::Int),
            Some("float") => Tag::Typed(Kind::Float),
            Some("binary") => Tag::Binary,
            Some("timestamp") => Tag::Timestamp,
            Some("merge") => Tag::Merge,
            _ => Tag::String,
        })
    }

    fn collection(
        &mut self,
        kind: Kind,
        style: Style,
        contents: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (start, id) = (self.scanner.peek()?.span.start, self.nodes.len());
        if self.depth >= limits::DEPTH {
            return Err(Fault::too_deep(start));
        }
        self.leaf(WrittenForm::Collection(kind, style), None, start..start)?;
        self.nodes[id].next = 0;
        self.depth += 1;
        contents(self)?;
        self.depth -= 1;
        (self.nodes[id].span.end, self.nodes[id].next) = (self.end, self.nodes.len() as u32);
        Ok(())
    }

    fn block(&mut self, kind: Kind) -> Result<(), Fault> {
        const ENDERS: [YamlTokenKind; 3] =
            [YamlTokenKind::Key, YamlTokenKind::Colon, YamlTokenKind::BlockEnd];
        self.advance()?;
        let expected = if kind == Kind::List {
            while self.eat(YamlTokenKind::Dash)? {
                self.node_unless(
                    &[YamlTokenKind::Dash, YamlTokenKind::BlockEnd],
                    NodeContext::Block,
                )?;
            }
            "did not find expected '-' indicator"
        } else {
            while self.eat(YamlTokenKind::Key)? {
                self.node_unless(&ENDERS, NodeContext::BlockMap)?;
                self.value(&ENDERS, NodeContext::BlockMap)?;
            }
            "did not find expected key"
        };
        if self.eat(YamlTokenKind::BlockEnd)? { Ok(()) } else { Err(self.fault(expected)) }
    }

    /// A list whose dashes line up with the keys of the map around it.
    fn dashes(&mut self) -> Result<(), Fault> {
        let enders = [
            YamlTokenKind::Dash,
            YamlTokenKind::Key,
            YamlTokenKind::Colon,
            YamlTokenKind::BlockEnd,
        ];
        while self.eat(YamlTokenKind::Dash)? {
            self.node_unless(&enders, NodeContext::Block)?;
        }
        Ok(())
    }

    fn flow(&mut self, kind: Kind) -> Result<(), Fault> {
        let closer = YamlTokenKind::FlowEnd(kind);
        self.advance()?;
        while !self.eat(closer)? {
            match (kind, self.peek()?) {
                (Kind::Map, YamlTokenKind::Key) => self.pair(closer)?,
                (_, YamlTokenKind::Key) => {
                    self.collection(Kind::Map, Style::Flow, |parser| parser.pair(closer))?;
                }
                (Kind::Map, _) => self.node(NodeContext::Flow).and_then(|()| self.empty(None))?,
                _ => self.node(NodeContext::Flow)?,
            }
            if self.peek()? != closer && !self.eat(YamlTokenKind::Comma)? {
                let closer = if kind == Kind::Map { '}' } else { ']' };
                return Err(self.fault(format!("did not find expected ',' or '{closer}'")));
            }
        }
        Ok(())
    }

    fn pair(&mut self, closer: YamlTokenKind) -> Result<(), Fault> {
        self.advance()?;
        self.node_unless(&[YamlTokenKind::Colon, YamlTokenKind::Comma, closer], NodeContext::Flow)?;
        self.value(&[YamlTokenKind::Comma, closer], NodeContext::Flow)
    }

    fn value(&mut self, enders: &[YamlTokenKind], context: NodeContext) -> Result<(), Fault> {
        if self.eat(YamlTokenKind::Colon)? {
            self.node_unless(enders, context)
        } else {
            self.empty(None)
        }
    }

    fn empty(&mut self, tag: Option<Tag>) -> Result<(), Fault> {
        self.leaf(WrittenForm::Scalar(Style::Plain, None), tag, self.end..self.end)
    }

    fn leaf(
        &mut self,
        form: WrittenForm,
        tag: Option<Tag>,
        span: Range<usize>,
    ) -> Result<(), Fault> {
        if self.nodes.len() > limits::NODES {
            return Err(Fault::too_many_nodes(span.start));
        }
        self.nodes.push(WrittenNode { form, tag, span, next: self.nodes.len() as u32 + 1 });
        Ok(())
    }

    fn peek(&mut self) -> Result<YamlTokenKind, Fault> {
        Ok(self.scanner.peek()?.kind)
    }

    fn eat(&mut self, kind: YamlTokenKind) -> Result<bool, Fault> {
        let found = self.peek()? == kind;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn advance(&mut self) -> Result<Range<usize>, Fault> {
        let span = self.scanner.peek()?.span.clone();
        self.scanner.advance();
        if !span.is_empty() {
            self.end = span.end;
        }
        Ok(span)
    }

    fn take_text(&mut self) -> Result<&'s str, Fault> {
        let text = self.scanner.text;
        Ok(&text[self.advance()?])
    }

    /// A fault at the next token, or after the last one where the text just stops.
    fn fault(&mut self, message: impl Into<String>) -> Fault {
        let next = self.scanner.peek().ok().filter(|token| token.kind != YamlTokenKind::End);
        Fault::syntax(next.map_or(self.end, |token| token.span.start), message)
    }
}
