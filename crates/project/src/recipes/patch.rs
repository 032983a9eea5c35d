//! The files that `patch` and `git apply` change, and the lines that they add.

use super::word::is_program;

/// A command that applies unified diffs.
pub(super) struct PatchCommand<'a> {
    pub patch_files: Vec<String>,
    /// `-p`: how many leading folders to drop from each path. With none, patch(1) keeps the file's name alone.
    strip: Option<usize>,
    /// The file to change, where the command names it.
    target: Option<&'a str>,
    /// The folder that the changed paths start from.
    directory: Option<&'a str>,
}

impl<'a> PatchCommand<'a> {
    /// `input` is the file that the command has as standard input.
    pub fn of(words: &'a [String], input: Option<&'a str>) -> Option<Self> {
        let (is_git, arguments) = match words {
            [git, verb, rest @ ..] if is_program(git, "git") && verb == "apply" => (true, rest),
            [patch, rest @ ..] if is_program(patch, "patch") => (false, rest),
            _ => return None,
        };
        let (mut strip, mut named, mut operands) = (is_git.then_some(1), Vec::new(), Vec::new());
        let (mut directory, mut output) = (None, None);
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            match argument {
                "--check" | "--dry-run" => return None,
                "-p" => strip = arguments.next()?.parse().ok(),
                "-i" => named.extend(arguments.next()),
                "-d" | "--directory" => directory = arguments.next(),
                "-o" => output = arguments.next(),
                // The other options of patch(1) that take a value.
                "-B" | "-D" | "-F" | "-V" | "-Y" | "-g" | "-r" | "-z" if !is_git => {
                    _ = arguments.next()
                }
                _ if let Some(folder) = argument.strip_prefix("--directory=") => {
                    directory = Some(folder)
                }
                _ if argument.starts_with("-p") => strip = argument[2..].parse().ok(),
                _ if argument.starts_with('-') => {}
                _ => operands.push(argument),
            }
        }
        let mut operands = operands.into_iter();
        let target = if is_git { None } else { operands.next() };
        // patch(1) changes to the folder before it opens anything. git only puts it before the paths of the diff.
        let named = named
            .into_iter()
            .chain(operands)
            .map(|file| within(directory.filter(|_| !is_git), file));
        let patch_files = input.map(str::to_owned).into_iter().chain(named).collect();
        Some(Self { patch_files, strip, target: output.or(target), directory })
    }

    /// Each path that a diff changes, from the working folder, with the lines that it gains.
    pub fn additions(&self, diff: &str) -> Vec<(String, String)> {
        let mut files: Vec<(String, String)> = Vec::new();
        for line in diff.lines() {
            if let Some(header) = line.strip_prefix("+++ ") {
                let steps: Vec<_> =
                    header.split('\t').next().unwrap_or(header).trim_end().split('/').collect();
                let kept = steps[self.strip.unwrap_or(usize::MAX).min(steps.len() - 1)..].join("/");
                files.push((within(self.directory, self.target.unwrap_or(&kept)), String::new()));
            } else if let Some((added, (_, text))) = line.strip_prefix('+').zip(files.last_mut()) {
                text.extend([added, "\n"]);
            }
        }
        files
    }
}

fn within(folder: Option<&str>, path: &str) -> String {
    folder
        .filter(|_| !path.starts_with('/'))
        .map_or(path.to_owned(), |folder| format!("{folder}/{path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_of_an_option_is_not_the_file_to_change() {
        for (line, changed) in [
            ("patch -p1", "crd/a.yaml"),
            ("patch -p1 b.yaml", "b.yaml"),
            ("patch -F 3 -r rejects -p1", "crd/a.yaml"),
            ("patch -d config -p1", "config/crd/a.yaml"),
            ("patch --directory=config -p1 b.yaml", "config/b.yaml"),
            ("patch -o c.yaml b.yaml", "c.yaml"),
            ("git apply --directory config", "config/crd/a.yaml"),
        ] {
            let words: Vec<_> = line.split(' ').map(str::to_owned).collect();
            let command = PatchCommand::of(&words, Some("fix.diff")).unwrap();
            let additions = command.additions("+++ b/crd/a.yaml\n+a: b\n");
            assert_eq!(additions, [(changed.to_owned(), "a: b\n".to_owned())], "{line}");
            assert_eq!(command.patch_files, ["fix.diff"], "{line}");
        }
    }
}
