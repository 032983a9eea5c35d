//! The files that `patch` and `git apply` change, and the lines that they add.

use super::word::is_program;

/// A command that applies unified diffs.
pub(super) struct PatchCommand<'a> {
    pub patch_files: Vec<&'a str>,
    /// `-p`: how many leading folders to drop from each path. With none, patch(1) keeps the file's name alone.
    strip: Option<usize>,
    /// The file to change, where the command names it.
    target: Option<&'a str>,
}

impl<'a> PatchCommand<'a> {
    /// `input` is the file that the command has as standard input.
    pub fn of(words: &'a [String], input: Option<&'a str>) -> Option<Self> {
        let (is_git, arguments) = match words {
            [git, verb, rest @ ..] if is_program(git, "git") && verb == "apply" => (true, rest),
            [patch, rest @ ..] if is_program(patch, "patch") => (false, rest),
            _ => return None,
        };
        let (mut strip, mut patch_files, mut operands) =
            (is_git.then_some(1), Vec::from_iter(input), Vec::new());
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            match argument {
                "--check" | "--dry-run" => return None,
                "-p" => strip = arguments.next()?.parse().ok(),
                "-i" => patch_files.extend(arguments.next()),
                _ if argument.starts_with("-p") => strip = argument[2..].parse().ok(),
                _ if argument.starts_with('-') => {}
                _ => operands.push(argument),
            }
        }
        let mut operands = operands.into_iter();
        let target = if is_git { None } else { operands.next() };
        patch_files.extend(operands);
        Some(Self { patch_files, strip, target })
    }

    /// Each path that a diff changes, from the working folder, with the lines that it gains.
    pub fn additions(&self, diff: &str) -> Vec<(String, String)> {
        let mut files: Vec<(String, String)> = Vec::new();
        for line in diff.lines() {
            if let Some(header) = line.strip_prefix("+++ ") {
                let steps: Vec<_> =
                    header.split('\t').next().unwrap_or(header).trim_end().split('/').collect();
                let kept = steps[self.strip.unwrap_or(usize::MAX).min(steps.len() - 1)..].join("/");
                files.push((self.target.map_or(kept, str::to_owned), String::new()));
            } else if let Some((added, (_, text))) = line.strip_prefix('+').zip(files.last_mut()) {
                text.extend([added, "\n"]);
            }
        }
        files
    }
}
