//! Times programs in alternation, so that other load on the machine affects all equally.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// One piece of work: a program, run once for each list of arguments.
pub struct TimedJob {
    name: String,
    program: OsString,
    runs: Vec<Vec<OsString>>,
    /// Too slow to repeat.
    is_once: bool,
    expected: ExpectedExit,
    folder: PathBuf,
}

#[derive(Clone, Copy)]
enum ExpectedExit {
    Pass,
    PassOrFindings,
    Any,
}

pub fn on_path(name: &str) -> Option<TimedJob> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let found = std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file());
    if found.is_none() {
        println!("({name} is not on PATH)");
    }
    Some(TimedJob::new(name, found?))
}

impl TimedJob {
    pub fn new(name: impl Into<String>, program: impl Into<OsString>) -> Self {
        Self {
            name: name.into(),
            program: program.into(),
            runs: vec![Vec::new()],
            is_once: false,
            expected: ExpectedExit::PassOrFindings,
            folder: ".".into(),
        }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.runs[0].extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    pub fn for_each(self, runs: impl Iterator<Item = Vec<OsString>>) -> Self {
        Self { runs: runs.collect(), ..self }
    }

    pub fn in_folder(self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self }
    }

    pub fn once(self) -> Self {
        Self { is_once: true, ..self.any_status() }
    }

    pub fn any_status(self) -> Self {
        Self { expected: ExpectedExit::Any, ..self }
    }

    /// Requires exit status 0. The input is valid, so any other status means that the work was not
    /// done.
    pub fn passing(self) -> Self {
        Self { expected: ExpectedExit::Pass, ..self }
    }

    pub fn time(&self) -> Result<Duration> {
        let start = Instant::now();
        for arguments in &self.runs {
            let status =
                quiet(Command::new(&self.program).current_dir(&self.folder).args(arguments))
                    .stderr(Stdio::null())
                    .status();
            let code = status.with_context(|| format!("cannot run {}", self.name))?.code();
            let is_expected = match self.expected {
                ExpectedExit::Pass => code == Some(0),
                ExpectedExit::PassOrFindings => matches!(code, Some(0 | 1)),
                ExpectedExit::Any => true,
            };
            ensure!(is_expected, "{} ended with {code:?}", self.name);
        }
        Ok(start.elapsed())
    }

    pub fn median(&self, rounds: usize) -> Result<Duration> {
        Ok(median((0..rounds).map(|_| self.time()).collect::<Result<_>>()?))
    }

    /// The peak resident size in MB. `None` without GNU time.
    pub fn memory(&self) -> Option<u64> {
        let of_run = |arguments| {
            let mut time = Command::new("time");
            time.current_dir(&self.folder).args(["-f", "%M"]).arg(&self.program).args(arguments);
            let output = quiet(&mut time).output().ok()?;
            String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<u64>().ok()
        };
        let kilobytes = self.runs.iter().map(of_run).max()??;
        Some(kilobytes * 1024 / 1_000_000)
    }
}

fn quiet(command: &mut Command) -> &mut Command {
    // A peer must use local schemas, and no cluster.
    command.env("KUBECONFIG", "no-such-kubeconfig").stdin(Stdio::null()).stdout(Stdio::null())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// Prints the median of each job, and how the first compares with each other one.
pub fn compare(title: &str, rounds: usize, jobs: &[TimedJob]) -> Result<()> {
    let mut times = vec![Vec::new(); jobs.len()];
    // The first round only fills the page cache.
    for round in 0..=rounds {
        for (job, times) in
            jobs.iter().zip(&mut times).filter(|(job, _)| !job.is_once || round == rounds)
        {
            times.extend(Some(job.time()?).filter(|_| round > 0));
        }
    }
    let seconds: Vec<_> = times.into_iter().map(|times| median(times).as_secs_f64()).collect();
    println!("{title}");
    for (index, (job, time)) in jobs.iter().zip(&seconds).enumerate() {
        let remark = match seconds[0] / time {
            _ if index == 0 => {
                job.memory().map(|megabytes| format!("{megabytes} MB")).unwrap_or_default()
            }
            ratio if ratio >= 1.0 => format!("the first takes {ratio:.2} times as long"),
            ratio => format!("the first is {:.2} times as fast", 1.0 / ratio),
        };
        println!("  {:20} {:>10.1} ms  {remark}", job.name, time * 1000.0);
    }
    Ok(())
}
