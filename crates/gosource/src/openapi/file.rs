//! The declarations of a Go file that matter here: imports, and what functions return.

use foldhash::HashMap;

use super::tokens::Tokens;

#[derive(Default)]
pub(super) struct Declarations<'s> {
    /// Import paths, by the name under which the file knows each.
    pub imports: HashMap<String, String>,
    /// The expression in the last `return` of each function.
    pub results: HashMap<&'s str, Tokens<'s>>,
}

impl<'s> Declarations<'s> {
    pub fn new(tokens: Tokens<'s>) -> Self {
        let mut file = Self::default();
        let mut function = None;
        for index in tokens.outermost() {
            match (tokens.word(index), tokens.word(index + 1)) {
                ("import", "(") => file.add_imports(tokens.inside(index + 1)),
                ("import", _) => {
                    file.add_imports(tokens.part(index + 1..tokens.len().min(index + 3)))
                }
                ("func", _) => function = Some(index),
                ("{", _) => {
                    if let Some(start) = function.take() {
                        file.add_function(tokens.part(start + 1..index), tokens.inside(index));
                    }
                }
                _ => {}
            }
        }
        file
    }

    fn add_imports(&mut self, specs: Tokens<'s>) {
        let mut alias = None;
        for index in 0..specs.len() {
            let Some(path) = specs.part(index..index + 1).string() else {
                alias = Some(specs.word(index)).filter(|&word| word != ";");
                continue;
            };
            let name = alias.take().or_else(|| path.rsplit('/').next()).unwrap_or_default();
            self.imports.insert(name.to_owned(), path.clone());
        }
    }

    fn add_function(&mut self, signature: Tokens<'s>, body: Tokens<'s>) {
        let is_method = signature.word(0) == "(";
        if let Some(result) = body.last_result().filter(|_| !is_method) {
            self.results.insert(signature.word(0), result);
        }
    }
}
