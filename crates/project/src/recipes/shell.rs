//! Works out which commands a shell script would run, without running any.
//!
//! Every branch is taken, and a function's body counts where it is defined.

use crdvet_gosource::files::{folder_of, join};
use foldhash::HashMap;

use super::lexer::{self, RawPipeline, Step, enclosed_length};
use super::word::{PathPattern, hole, is_program, named};
use super::{Budget, RecipeFiles};
use crate::evidence::Line;

/// Words after which a command starts.
const PREFIXES: &[&str] = &[
    "if", "then", "else", "elif", "while", "until", "do", "!", "{", "time", "exec", "env",
    "export", "local", "readonly", "declare",
];

/// One pipeline, expanded.
pub(super) struct Invocation {
    pub commands: Vec<Vec<String>>,
    pub output: Option<String>,
    pub input: Option<String>,
    /// It runs in a container, whose programs the repository does not show.
    pub is_in_container: bool,
    pub working_folder: String,
    pub written_at: Line,
}

#[derive(Clone)]
pub(super) struct Shell<'a> {
    files: &'a RecipeFiles<'a>,
    budget: &'a Budget,
    variables: HashMap<String, String>,
    working_folder: String,
    is_in_container: bool,
    /// How many scripts, loops and substitutions enclose the text at hand.
    depth: usize,
}

impl<'a> Shell<'a> {
    pub fn new(files: &'a RecipeFiles<'a>, budget: &'a Budget, working_folder: String) -> Self {
        Self {
            files,
            budget,
            variables: HashMap::default(),
            working_folder,
            is_in_container: false,
            depth: 0,
        }
    }

    /// `text` stands in a file from the line `start` on.
    pub fn run(&mut self, text: &str, start: Line, into: &mut Vec<Invocation>) {
        if self.budget.spend(text.len()) {
            self.run_steps(&lexer::steps(text), start, into);
        }
    }

    pub fn run_script(&mut self, path: &str, arguments: &[String], into: &mut Vec<Invocation>) {
        let Some((file, text)) = self.files.read(path) else { return };
        let positional = (1..).map(|position: usize| position.to_string());
        self.variables.extend(positional.zip(arguments.iter().cloned()));
        self.variables.extend(["0", "BASH_SOURCE"].map(|name| (name.into(), path.into())));
        self.variables.insert("@".into(), arguments.join(" "));
        self.run(&text, Line { file, number: 1 }, into);
    }

    fn run_steps(&mut self, mut steps: &[Step<'_>], start: Line, into: &mut Vec<Invocation>) {
        if self.depth > Budget::MOST_NESTING {
            return;
        }
        self.depth += 1;
        let mut outer_folders = Vec::new();
        while let Some((step, rest)) = steps.split_first().filter(|_| self.budget.spend(16)) {
            steps = rest;
            match step {
                Step::EnterSubshell => outer_folders.push(self.working_folder.clone()),
                Step::LeaveSubshell => {
                    self.working_folder = outer_folders.pop().unwrap_or(self.working_folder.clone())
                }
                Step::Pipeline(pipeline) => match without_prefixes(&pipeline.commands[0]) {
                    ["for", variable, "in", values @ ..] => {
                        let body;
                        (body, steps) = steps.split_at(loop_length(steps));
                        for value in self.expand_all(values) {
                            self.variables.insert((*variable).into(), value);
                            self.run_steps(body, start, into);
                        }
                    }
                    _ => self.run_pipeline(pipeline, start, &mut outer_folders, into),
                },
            }
        }
        self.depth -= 1;
    }

    fn run_pipeline(
        &mut self,
        pipeline: &RawPipeline<'_>,
        start: Line,
        outer_folders: &mut Vec<String>,
        into: &mut Vec<Invocation>,
    ) {
        let written_at = Line { number: start.number + pipeline.line, ..start };
        let mut commands: Vec<Vec<String>> = Vec::new();
        for raw in &pipeline.commands {
            let mut words = self.assign_and_expand(without_prefixes(raw));
            let found = commands.first().and_then(|first| files_listed_by(first));
            match (words.first().map(String::as_str), found) {
                (Some("xargs"), Some(found)) => words = xargs_command(&words, found),
                (Some("read"), Some(found)) => self.variables.extend(words.pop().zip(Some(found))),
                (Some("find"), _) => words = find_command(&words).unwrap_or(words),
                _ => {}
            }
            commands.extend((!words.is_empty()).then_some(words));
        }
        let Some(first) = commands.first() else { return };
        let words: Vec<_> = first.iter().map(String::as_str).collect();
        match words[..] {
            ["cd", "-"] | ["popd", ..] => {
                self.working_folder = outer_folders.pop().unwrap_or(hole("PWD"))
            }
            [command @ ("cd" | "pushd"), .., folder] => {
                outer_folders.extend((command == "pushd").then(|| self.working_folder.clone()));
                self.working_folder = self.path(folder, written_at).as_str().to_owned();
            }
            ["source" | ".", script, ..] => {
                let (path, outer) = (self.path(script, written_at), self.variables.clone());
                self.run_script(path.as_str(), &first[2..], into);
                self.variables.extend(outer.into_iter().filter(|(name, _)| is_special(name)));
            }
            // A container is taken to have the working folder mounted as its own, or the recipe would be of no use.
            [ref launcher @ .., shell, "-c", text] if is_shell(shell) => {
                let mut inner = self.nested();
                inner.is_in_container |= starts_a_container(launcher);
                inner.run(text, written_at, into);
            }
            _ => {
                let is_script = |word: &&str| !word.starts_with('-');
                let skipped = usize::from(is_shell(words[0]));
                let script = words[skipped..].iter().position(is_script).map(|at| at + skipped);
                // The shell looks a bare name up on PATH.
                let script = script.filter(|&at| at > 0 || words[0].contains(['/', '.']));
                let path = script.map(|at| (self.path(words[at], written_at), &first[at + 1..]));
                match path.filter(|(path, _)| self.files.is_shell_script(path.as_str())) {
                    Some((path, arguments)) => {
                        self.clone().run_script(path.as_str(), arguments, into)
                    }
                    None => into.push(Invocation {
                        output: pipeline.output.map(|word| self.expand(word).join(" ")),
                        input: pipeline.input.map(|word| self.expand(word).join(" ")),
                        is_in_container: self.is_in_container || starts_a_container(&words),
                        working_folder: self.working_folder.clone(),
                        commands,
                        written_at,
                    }),
                }
            }
        }
    }

    fn path(&self, word: &str, written_at: Line) -> PathPattern {
        self.files.resolve(&self.working_folder, word, written_at)
    }

    /// Takes in the assignments before a command, and gives the command.
    fn assign_and_expand(&mut self, mut raw: &[&str]) -> Vec<String> {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        while let Some((name, value)) = raw.first().and_then(|word| word.split_once('='))
            && is_name(name)
        {
            let list = value.strip_prefix('(').and_then(|list| list.strip_suffix(')'));
            let value = self.expand(list.unwrap_or(value)).join(" ");
            self.variables.insert(name.into(), named(name, value));
            raw = &raw[1..];
        }
        self.expand_all(raw)
    }

    fn expand_all(&self, raw: &[&str]) -> Vec<String> {
        raw.iter().flat_map(|word| self.expand(word)).collect()
    }

    /// Removes quotes and replaces variables. What an unquoted one yields is split at spaces.
    fn expand(&self, raw: &str) -> Vec<String> {
        let (mut fields, mut field) = (Vec::new(), String::new());
        let (mut rest, mut is_quoted) = (raw, false);
        while let Some(next) = rest.chars().next().filter(|_| self.budget.spend(1)) {
            let mut length = next.len_utf8();
            match next {
                '"' => is_quoted = !is_quoted,
                '\'' if !is_quoted => {
                    length = enclosed_length(rest.as_bytes());
                    field += rest[..length].trim_matches('\'');
                }
                '\\' => {
                    let escaped = rest[1..].chars().next();
                    length += escaped.map_or(0, char::len_utf8);
                    field.extend(escaped.filter(|c| *c != '\n'));
                }
                '$' | '`' => {
                    let value;
                    (value, length) = self.substitution(rest);
                    if !self.budget.spend(value.len()) {
                        break;
                    }
                    let splits = !is_quoted || rest[..length].contains('@');
                    for (position, part) in value.split(|c| splits && c == ' ').enumerate() {
                        if position > 0 && !field.is_empty() {
                            fields.push(std::mem::take(&mut field));
                        }
                        field += part;
                    }
                }
                _ if next.is_whitespace() && !is_quoted => {
                    fields.extend((!field.is_empty()).then(|| std::mem::take(&mut field)))
                }
                _ => field.push(next),
            }
            rest = &rest[rest.ceil_char_boundary(length)..];
        }
        fields.extend((!field.is_empty()).then_some(field));
        fields
    }

    /// The value of the `$…` or `` `…` `` that a text starts with, and its length.
    fn substitution(&self, text: &str) -> (String, usize) {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let enclosed = |from: usize| {
            let end = text.ceil_char_boundary(from + enclosed_length(&text.as_bytes()[from..]));
            (text.get(from + 1..end - 1).unwrap_or_default(), end)
        };
        let variable = |name: &str| match name {
            "PWD" => Some(self.working_folder.clone()),
            _ => self.variables.get(name).cloned(),
        };
        match text.as_bytes() {
            _ if self.depth > Budget::MOST_NESTING => (hole(""), text.len()),
            [b'`', ..] | [_, b'(', ..] => {
                let (command, length) = enclosed(usize::from(text.starts_with('$')));
                (self.nested().output_of(command).unwrap_or_else(|| hole("")), length)
            }
            [_, b'{', ..] => {
                let (inside, length) = enclosed(1);
                let end = inside.find(|c| !is_name(c) && c != '@').unwrap_or(inside.len());
                let (name, operator) = inside.split_at(end);
                let default = [":-", ":=", "-"].iter().find_map(|sign| operator.strip_prefix(sign));
                let value = match default {
                    Some(default) => {
                        variable(name).or_else(|| Some(self.nested().expand(default).join(" ")))
                    }
                    None if operator == "%/*" => variable(name).map(|path| folder_of(&path).into()),
                    None if operator.is_empty() || operator.starts_with('[') => variable(name),
                    None => None,
                };
                (value.unwrap_or_else(|| hole(name)), length)
            }
            [_, b'@', ..] => (variable("@").unwrap_or_default(), 2),
            _ => {
                match &text[1..text[1..].find(|c| !is_name(c)).map_or(text.len(), |end| end + 1)] {
                    "" => ("$".into(), 1),
                    name => (variable(name).unwrap_or_else(|| hole(name)), name.len() + 1),
                }
            }
        }
    }

    fn nested(&self) -> Self {
        self.budget.spend(16 * self.variables.len());
        Self { depth: self.depth + 1, ..self.clone() }
    }

    /// What a command prints, for those by which scripts find their files.
    pub fn output_of(mut self, command: &str) -> Option<String> {
        for step in lexer::steps(command) {
            let Step::Pipeline(pipeline) = step else { continue };
            let [raw] = &pipeline.commands[..] else { return None };
            let words = self.expand_all(raw);
            match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["cd", .., folder] => self.working_folder = join(&self.working_folder, folder),
                ["pwd", ..] => return Some(self.working_folder),
                ["dirname", .., path] => return Some(folder_of(path).into()),
                ["realpath" | "readlink", .., path] => return Some(path.into()),
                _ => return files_listed_by(&words),
            }
        }
        None
    }
}

fn is_shell(program: &str) -> bool {
    ["bash", "sh"].iter().any(|shell| is_program(program, shell))
}

fn starts_a_container(words: &[&str]) -> bool {
    matches!(words, [engine, "run", ..] if is_program(engine, "docker") || is_program(engine, "podman"))
}

/// `$0`, `$1` and their like.
fn is_special(variable: &str) -> bool {
    variable == "BASH_SOURCE" || !variable.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

fn without_prefixes<'w, 't>(words: &'w [&'t str]) -> &'w [&'t str] {
    &words[words.iter().take_while(|word| PREFIXES.contains(word)).count()..]
}

/// How many steps follow a `for`, through its `done`.
fn loop_length(steps: &[Step<'_>]) -> usize {
    let mut open = 0;
    let ends = |step: &Step<'_>| {
        let Step::Pipeline(pipeline) = step else { return false };
        match pipeline.commands[0][0] {
            "do" => open += 1,
            "done" => open -= 1,
            _ => {}
        }
        open <= 0
    };
    steps.iter().position(ends).map_or(steps.len(), |end| end + 1)
}

/// What `find` or `ls` prints, as a pattern.
fn files_listed_by(words: &[String]) -> Option<String> {
    let top = words.get(1).filter(|top| !top.starts_with('-'))?;
    match &*words[0] {
        "ls" => Some(top.clone()),
        "find" => {
            let name =
                words.windows(2).find(|pair| pair[0] == "-name").map_or("*", |pair| &pair[1]);
            Some(format!("{}/**/{name}", top.trim_end_matches('/')))
        }
        _ => None,
    }
}

/// The command of `find -exec`.
fn find_command(words: &[String]) -> Option<Vec<String>> {
    let (found, start) = (files_listed_by(words)?, words.iter().position(|word| word == "-exec")?);
    let command = words[start + 1..].iter().take_while(|word| *word != ";" && *word != "+");
    Some(command.map(|word| word.replace("{}", &found)).collect())
}

fn xargs_command(words: &[String], found: String) -> Vec<String> {
    let is_option =
        |word: &&String| !word.starts_with(|c: char| !"-{%".contains(c) && !c.is_numeric());
    words[1..].iter().skip_while(is_option).cloned().chain([found]).collect()
}
