//! The text of a template, and the actions that open and close blocks.

use std::ops::Range;
use std::rc::Rc;

use super::lexer::{self, SPACE, Word};
use super::pipelines::ActionParser;
use super::{Branch, List, MAX_NESTING, Node, SyntaxError, Template, crd_kind_lines};

type Parsed<T> = Result<T, SyntaxError>;

struct Parser<'t> {
    text: &'t str,
    at: usize,
    /// The last action has asked to drop the space after it.
    trims: bool,
    variables: Vec<&'t str>,
    definitions: Vec<(String, Rc<List>)>,
    depth: usize,
    open_ranges: usize,
}

/// What ends a list.
enum Closer<'t> {
    File,
    End(Range<usize>),
    /// With the rest of its action.
    Else(ActionParser<'t>),
}

pub(in crate::helm) fn parse(text: &str) -> Parsed<Template> {
    let (variables, definitions) = (vec!["$"], Vec::new());
    let mut parser =
        Parser { text, at: 0, trims: false, variables, definitions, depth: 0, open_ranges: 0 };
    match parser.list()? {
        (body, Closer::File) => Ok(Template { body, definitions: parser.definitions }),
        (_, Closer::End(span)) => Err(SyntaxError::new(span, "unexpected {{end}}")),
        (_, Closer::Else(action)) => Err(SyntaxError::new(action.span, "unexpected {{else}}")),
    }
}

impl List {
    fn push(&mut self, node: Node) {
        self.has_crd |= match &node {
            Node::Choice(branches, last) => {
                last.has_crd || branches.iter().any(|branch| branch.body.has_crd)
            }
            Node::Range(branch, last) => last.has_crd || branch.body.has_crd,
            _ => false,
        };
        self.nodes.push(node);
    }
}

impl<'t> Parser<'t> {
    fn list(&mut self) -> Parsed<(List, Closer<'t>)> {
        let mut list = List::default();
        loop {
            let start = memchr::memmem::find(&self.text.as_bytes()[self.at..], b"{{")
                .map(|at| self.at + at);
            let action = start.map(|start| lexer::action(self.text, start)).transpose()?;
            let before = &self.text[self.at..start.unwrap_or(self.text.len())];
            let kept = if self.trims { before.trim_start_matches(SPACE) } else { before };
            let from = self.at + before.len() - kept.len();
            let kept = if action.as_ref().is_some_and(|action| action.trims_before) {
                kept.trim_end_matches(SPACE)
            } else {
                kept
            };
            list.has_crd |= crd_kind_lines(kept).next().is_some();
            list.nodes.extend((!kept.is_empty()).then_some(Node::Text(from..from + kept.len())));

            let Some(action) = action else { return Ok((list, Closer::File)) };
            (self.at, self.trims) = (action.span.end, action.trims_after);
            let Some(mut action) = ActionParser::new(self.text, action) else { continue };
            if action.take_keyword("end") {
                action.finish("end")?;
                return Ok((list, Closer::End(action.span)));
            } else if action.take_keyword("else") {
                return Ok((list, Closer::Else(action)));
            } else if let Some(node) = self.action(action)? {
                list.push(node);
            }
        }
    }

    /// `None` for a `define`.
    fn action(&mut self, mut action: ActionParser<'t>) -> Parsed<Option<Node>> {
        let keyword = ["if", "with", "range", "define", "block", "template", "break", "continue"]
            .into_iter()
            .find(|keyword| action.take_keyword(keyword));
        Ok(Some(match keyword {
            None => Node::Action(action.pipeline("command", &mut self.variables)?),
            Some(keyword @ ("break" | "continue")) => {
                action.finish(keyword)?;
                if self.open_ranges == 0 {
                    return Err(SyntaxError::new(
                        action.span,
                        format!("{{{{{keyword}}}}} outside {{{{range}}}}"),
                    ));
                }
                if keyword == "break" { Node::Break } else { Node::Continue }
            }
            Some("define") if self.depth > 0 => {
                return Err(SyntaxError::new(action.span, "unexpected <define> in command"));
            }
            Some("define") => {
                let name = action.template_name()?;
                action.finish("define clause")?;
                return self.definition(name, &action.span).map(|()| None);
            }
            Some(keyword @ ("block" | "template")) => {
                let name = action.template_name()?;
                let has_argument = keyword == "block" || *action.peek() != Word::End;
                let argument = has_argument
                    .then(|| action.pipeline(keyword, &mut self.variables))
                    .transpose()?;
                if keyword == "block" {
                    self.definition(name.clone(), &action.span)?;
                }
                Node::Call { name, argument, span: action.span }
            }
            Some(keyword) => self.block(keyword, action)?,
        }))
    }

    fn definition(&mut self, name: String, opening: &Range<usize>) -> Parsed<()> {
        let outer = (
            std::mem::replace(&mut self.variables, vec!["$"]),
            std::mem::take(&mut self.open_ranges),
        );
        let body = self.last_list(opening)?;
        (self.variables, self.open_ranges) = outer;
        self.definitions.push((name, Rc::new(body)));
        Ok(())
    }

    fn block(&mut self, keyword: &str, mut action: ActionParser<'t>) -> Parsed<Node> {
        let (outer, opening, is_range) =
            (self.variables.len(), action.span.clone(), keyword == "range");
        let mut branches = Vec::new();
        let otherwise = loop {
            let pipeline = action.pipeline(keyword, &mut self.variables)?;
            self.open_ranges += usize::from(is_range);
            let (body, closer) = self.inner_list(&opening)?;
            self.open_ranges -= usize::from(is_range);
            branches.push(Branch { pipeline, sets_dot: keyword == "with", body });
            let Closer::Else(rest) = closer else { break List::default() };
            action = rest;
            if is_range || !action.take_keyword(keyword) {
                action.finish("else")?;
                break self.last_list(&opening)?;
            }
        };
        self.variables.truncate(outer);
        Ok(if is_range {
            Node::Range(branches.remove(0), otherwise)
        } else {
            Node::Choice(branches, otherwise)
        })
    }

    fn inner_list(&mut self, opening: &Range<usize>) -> Parsed<(List, Closer<'t>)> {
        if self.depth == MAX_NESTING {
            return Err(SyntaxError::too_deep(opening.clone()));
        }
        self.depth += 1;
        let (list, closer) = self.list()?;
        self.depth -= 1;
        match closer {
            Closer::File => Err(SyntaxError::new(
                opening.clone(),
                "unexpected EOF, as this block has no {{end}}",
            )),
            _ => Ok((list, closer)),
        }
    }

    fn last_list(&mut self, opening: &Range<usize>) -> Parsed<List> {
        match self.inner_list(opening)? {
            (_, Closer::Else(action)) => {
                Err(SyntaxError::new(action.span, "expected end; found {{else}}"))
            }
            (list, _) => Ok(list),
        }
    }
}
