//! The declarations of a Go file that matter here: imports, and what functions return.

use foldhash::HashMap;

use super::tokens::{Tokens, tokenize};

#[derive(Default)]
pub(super) struct File<'s> {
    /// Import paths, by the name under which the file knows each.
    pub imports: HashMap<String, String>,
    /// The expression in the last `return` of each function.
    pub results: HashMap<&'s str, Tokens<'s>>,
    /// The same for `OpenAPIModelName` methods, with the receiver's type.
    model_names: Vec<(&'s str, Tokens<'s>)>,
}

impl<'s> File<'s> {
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
        let Some(last) = body.outermost().filter(|&at| body.word(at) == "return").last() else {
            return;
        };
        if signature.word(0) != "(" {
            self.results.insert(signature.word(0), body.after(last));
            return;
        }
        let receiver = signature.inside(0);
        // The server asks a value for its name, so a pointer receiver's method is not seen.
        if signature.word(receiver.len() + 2) == "OpenAPIModelName" && receiver.find("*").is_none()
        {
            self.model_names.push((receiver.last_word(), body.after(last)));
        }
    }
}

/// What the source of a package says about its models.
#[derive(Debug, Default)]
pub struct Package {
    /// What `OpenAPIModelName()` returns, by type.
    pub(super) model_names: HashMap<String, String>,
    pub(super) groups: Vec<String>,
}

impl Package {
    pub fn add_file(&mut self, source: &str) {
        for (marker, end) in [("+groupName=", ['\n', '\r']), ("GroupName = \"", ['"', '\n'])] {
            let group = source.split_once(marker).and_then(|(_, rest)| rest.split(end).next());
            self.groups.extend(group.map(|group| group.trim().to_owned()));
        }
        if source.contains(") OpenAPIModelName(") {
            let tokens = tokenize(source).unwrap_or_default();
            for (receiver, result) in File::new(Tokens::new(source, &tokens)).model_names {
                self.model_names.extend(result.string().map(|name| (receiver.to_owned(), name)));
            }
        }
    }
}
