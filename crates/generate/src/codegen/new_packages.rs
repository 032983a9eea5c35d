//! Whether a generator would be run on a package for which it has written nothing yet.
//!
//! A new group or version that lacks its client is drift. But projects also leave a package out on purpose, and
//! only their scripts tell the two apart.

use std::sync::Arc;

use crdvet_gosource::files::{folder_of, name_of};
use crdvet_gosource::{GoPackage, is_version_name};

use super::gengo_types::group_and_version;
use super::{CodeContext, CodeGenerator};

/// The function of kube_codegen.sh that finds every package with `+genclient` below a folder.
const FINDING_FUNCTION: &str = "gen_client";
/// Its option that keeps it to a part of that folder.
const NARROWING_OPTION: &str = "--one-input-api";
/// How far variables that are set from other variables are followed.
const MAX_VARIABLE_DEPTH: usize = 4;

/// The versions that lie beside the folders of `inputs`, ask for output, and would get it from the next run.
pub(super) fn beside(
    context: &CodeContext<'_>,
    generator: CodeGenerator,
    inputs: &[&str],
    asks_for_output: impl Fn(&Arc<GoPackage>) -> bool,
) -> Vec<Arc<GoPackage>> {
    let is_beside =
        |folder: &str| inputs.iter().any(|input| apis_folder(input) == apis_folder(folder));
    let folders = context.tagged.iter().filter(|folder| {
        is_version_name(name_of(folder)) && !inputs.contains(folder) && is_beside(folder)
    });
    let mut packages: Vec<_> =
        folders.filter_map(|folder| context.program.package(folder)).collect();
    packages.retain(asks_for_output);
    if !packages.is_empty() {
        let commands: Vec<_> =
            (context.scripts)().iter().flat_map(|script| commands_in(script, generator)).collect();
        packages.retain(|package| would_run_on(&commands, inputs, &package.folder));
    }
    packages
}

/// The folder of `GROUP/VERSION`.
pub(super) fn apis_folder(version_folder: &str) -> &str {
    folder_of(folder_of(version_folder))
}

fn would_run_on(commands: &[String], inputs: &[&str], folder: &str) -> bool {
    let lists_inputs = |command: &&String| inputs.iter().any(|input| names_package(command, input));
    let mut with_lists = commands.iter().filter(lists_inputs).peekable();
    if with_lists.peek().is_some() {
        return with_lists.any(|command| names_package(command, folder));
    }
    let is_in_known_group = inputs.iter().any(|input| folder_of(input) == folder_of(folder));
    let finds_it = |command: &String| {
        command.contains(FINDING_FUNCTION)
            && (is_in_known_group || !command.contains(NARROWING_OPTION))
    };
    commands.is_empty() || commands.iter().any(finds_it)
}

/// As `GROUP/VERSION`, as `GROUP:VERSION,VERSION` for generate-groups.sh, or by a pattern that ends in `/...`.
fn names_package(command: &str, folder: &str) -> bool {
    let (group, version) = (name_of(folder_of(folder)), name_of(folder));
    let is_named = |word: &str| match word.strip_suffix("/...") {
        Some(above) => folder.split('/').any(|part| part == name_of(above)),
        None => group_and_version(word.trim_end_matches('/')) == group_and_version(folder),
    };
    let is_listed = |word: &str| {
        word.split_once(':').is_some_and(|(name, versions)| {
            name == group && versions.split(',').any(|listed| listed == version)
        })
    };
    let mut words = command.split(|c: char| c.is_whitespace() || "\"'=()".contains(c));
    words.any(|word| is_listed(word) || word.split(',').any(is_named))
}

/// The statements that mention the generator, each followed by those that set its variables.
fn commands_in(script: &str, generator: CodeGenerator) -> Vec<String> {
    let mut programs = vec![generator.name().to_owned(), generator.name().replace('-', "_")];
    if generator != CodeGenerator::Protobuf {
        programs.extend(
            [FINDING_FUNCTION, "generate-groups", "generate-internal-groups"].map(str::to_owned),
        );
    }
    let mentions_it = |text: &str| {
        let text = text.to_ascii_lowercase();
        programs.iter().any(|program| text.contains(program))
    };
    if !mentions_it(script) {
        return Vec::new();
    }
    let statements = statements_in(script);
    let commands = statements.iter().filter(|statement| mentions_it(statement));
    commands.map(|command| with_variables(command, &statements)).collect()
}

/// Without comments. A statement goes on after a backslash, and to the end of an array.
fn statements_in(script: &str) -> Vec<String> {
    let (mut statements, mut statement, mut is_in_array) = (Vec::new(), String::new(), false);
    for line in script.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        statement.extend([line.trim_end_matches('\\'), " "]);
        is_in_array = line.ends_with("=(") || (is_in_array && !line.ends_with(')'));
        if !is_in_array && !line.ends_with('\\') {
            statements.push(std::mem::take(&mut statement));
        }
    }
    statements.push(statement);
    statements
}

fn with_variables(command: &str, statements: &[String]) -> String {
    let mut text = command.to_owned();
    let mut unused: Vec<_> = statements
        .iter()
        .filter_map(|statement| Some((variable_set_by(statement)?, statement)))
        .collect();
    for _ in 0..MAX_VARIABLE_DEPTH {
        let used: Vec<_> = text
            .split('$')
            .skip(1)
            .map(|rest| leading_name(rest.trim_start_matches(['{', '('])))
            .collect();
        let settings: Vec<_> = unused.extract_if(.., |(name, _)| used.contains(name)).collect();
        text.extend(settings.into_iter().map(|(_, statement)| statement.as_str()));
    }
    text
}

/// In the shell or in make, by an assignment or by a loop.
fn variable_set_by(statement: &str) -> Option<&str> {
    if let Some(rest) = statement.strip_prefix("for ") {
        return Some(leading_name(rest));
    }
    let (target, _) = statement.split_once('=')?;
    target.trim_end_matches([' ', '+', ':', '?']).rsplit(' ').next().filter(|name| !name.is_empty())
}

fn leading_name(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_version_gets_a_client_unless_the_script_leaves_it_out() {
        let cases = [
            ("", true),
            ("kube::codegen::gen_client --with-watch \\\n  \"$ROOT/apis\"", true),
            ("kube::codegen::gen_client --one-input-api pottery/v1 apis", false),
            ("kube::codegen::gen_client --one-input-api pottery apis", true),
            ("client-gen --input pottery/v1,pottery/v2", true),
            ("client-gen \\\n  --input pottery/v1\nlister-gen apis/pottery/v2", false),
            ("client-gen --input pottery/v1\n# client-gen --input pottery/v2", false),
            ("generate-groups.sh all out apis pottery:v1,v2", true),
            ("generate-groups.sh all out apis \"pottery:v1 glaze:v2\"", false),
            ("APIS=(\n  pottery/v1\n  pottery/v2\n)\nclient-gen \"${APIS[@]}\"", true),
            ("OLD := pottery/v1\nALL := pottery/v2\nx:\n\t$(CLIENT_GEN) --input $(OLD)", false),
            ("client-gen ./apis/...", true),
            ("client-gen $(./list-packages)", false),
        ];
        for (script, expected) in cases {
            let commands = commands_in(script, CodeGenerator::Client);
            assert_eq!(
                would_run_on(&commands, &["apis/pottery/v1"], "apis/pottery/v2"),
                expected,
                "{script}"
            );
        }
    }
}
