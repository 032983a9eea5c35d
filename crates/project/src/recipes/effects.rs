//! What a command does to files, for the programs that recipes use on a generator's output.

use std::cell::LazyCell;
use std::sync::Arc;

use super::controller_gen::GeneratorRun;
use super::files::RecipeFiles;
use super::patch::PatchCommand;
use super::shell::Invocation;
use super::word::{PathPattern, has_hole, is_program};

/// The arguments of an editing command. `None` if they leave out some of what it adds.
pub(super) type Script = Option<Arc<str>>;

pub(super) enum Effect {
    Generates(GeneratorRun),
    /// It changes what these files say, and not only their layout.
    Edits(PathPattern, Script),
    /// `cp`, `mv`, or a redirection of what was made from `from`.
    Writes {
        from: Vec<PathPattern>,
        to: PathPattern,
        /// It is `cat`, so the last of `from` ends up whole below the others.
        is_joined: bool,
    },
    Removes(PathPattern),
    /// A program that is kept in the project, which may do anything.
    RunsProjectProgram,
}

pub(super) fn effects(invocation: &Invocation, files: &RecipeFiles<'_>) -> Vec<Effect> {
    let resolve =
        &|word: &str| files.resolve(&invocation.working_folder, word, invocation.written_at);
    let output = invocation.output.as_deref().map(resolve);
    let (mut effects, mut read) = (Vec::new(), Vec::new());
    let (mut is_generated, mut is_filtered) = (false, false);
    for words in invocation.commands.iter().map(|words| without_launcher(words)) {
        let Some((program, arguments)) = words.split_first() else { continue };
        let operands = arguments.iter().filter(|word| !word.starts_with('-'));
        // Resolving a word may ask the disk, and most commands touch no file of interest.
        let operands = LazyCell::new(|| Vec::from_iter(operands.map(|word| resolve(word))));
        let is = |name| is_program(program, name);
        if let Some(mut run) = GeneratorRun::of_command(words, output.clone(), resolve) {
            run.is_in_container = invocation.is_in_container;
            effects.push(Effect::Generates(run));
            is_generated = true;
        } else if changes_text(program, arguments) {
            is_filtered = true;
            if is_in_place(arguments) {
                let script = script_of(arguments);
                effects.extend(
                    operands.iter().map(|file| Effect::Edits(file.clone(), script.clone())),
                );
            }
        } else if let Some(command) = PatchCommand::of(words, invocation.input.as_deref()) {
            let paths =
                command.patch_files.iter().flat_map(|word| files.matching(resolve(word).as_str()));
            let additions = paths
                .filter_map(|path| files.read(&path))
                .flat_map(|(_, diff)| command.additions(&diff));
            effects.extend(
                additions.map(|(path, added)| Effect::Edits(resolve(&path), Some(added.into()))),
            );
        } else if is("rm") {
            effects.extend(operands.iter().cloned().map(Effect::Removes));
        } else if (is("cp") || is("mv"))
            && let Some((target, sources)) = operands.split_last()
        {
            // The target is either the new file or the folder to put it in.
            for source in sources {
                let is_file = target.name().rsplit_once('.').is_some_and(|(_, end)| end.len() <= 4);
                let to = if is_file { target.clone() } else { target.join(source.name()) };
                effects.push(Effect::Writes { from: vec![source.clone()], to, is_joined: false });
            }
        } else if program.contains('.') && files.exists(resolve(program).as_str()) {
            effects.push(Effect::RunsProjectProgram);
        }
        if output.is_some() {
            read.extend(operands.iter().cloned());
        }
    }
    match output {
        Some(file) if is_generated => {
            effects.extend(is_filtered.then_some(Effect::Edits(file, None)))
        }
        Some(to) => {
            let is_joined = matches!(&invocation.commands[..], [words] if words.first().is_some_and(|word| is_program(word, "cat")));
            effects.push(Effect::Writes { from: read, to, is_joined })
        }
        None => {}
    }
    effects
}

/// The program that `go run`, `go tool` or an interpreter starts, and its arguments.
fn without_launcher(words: &[String]) -> &[String] {
    let is_interpreter =
        |word| ["python", "python3", "node", "ruby"].iter().any(|name| is_program(word, name));
    let rest = match words {
        [go, verb, rest @ ..] if is_program(go, "go") && (verb == "run" || verb == "tool") => rest,
        [interpreter, rest @ ..] if is_interpreter(interpreter) => rest,
        _ => return words,
    };
    let mut options = 0;
    while let Some(option) = rest.get(options).filter(|word| word.starts_with('-')) {
        // These take the next word as their value.
        options += 1 + usize::from(["-tags", "-modfile", "-mod", "-C"].contains(&option.as_str()));
    }
    rest.get(options..).unwrap_or_default()
}

/// yq is also used to select documents and to format them, which changes no value.
fn changes_text(program: &str, arguments: &[String]) -> bool {
    let assigns = |expression: &String| {
        let operators = ["==", "!=", "style="]
            .iter()
            .fold(expression.clone(), |text, other| text.replace(other, ""));
        !expression.starts_with('-')
            && ["=", "del(", "load(", " *"].iter().any(|operator| operators.contains(operator))
    };
    let has_script_file = || arguments.iter().any(|word| word.starts_with("--from-file"));
    ["sed", "gsed", "perl", "awk"].iter().any(|name| is_program(program, name))
        || is_program(program, "yq") && (arguments.iter().any(assigns) || has_script_file())
}

/// A variable, or another file, can bring any text.
fn script_of(arguments: &[String]) -> Script {
    let script = arguments.join(" ");
    let reads_a_file = ["load", "env(", "--from-file", "-f ", "/r ", "import"]
        .iter()
        .any(|sign| script.contains(sign));
    (!reads_a_file && !has_hole(&script)).then(|| script.into())
}

/// `-i`, also among other letters or with a suffix for the backup, or its long form.
fn is_in_place(arguments: &[String]) -> bool {
    arguments.iter().filter_map(|word| word.strip_prefix('-')).any(|option| {
        let mut letters = option.chars().take_while(char::is_ascii_alphanumeric);
        option.starts_with("-in-place")
            || option == "-inplace"
            || letters.any(|letter| letter == 'i')
    })
}
