//! Runs the user's generator in the scratch copy.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::time::Duration;

use super::scratch::Scratch;
use crate::error::Result;
use crate::{Error, interrupt};

/// How much of a failed generator's output is shown.
const TAIL_BYTES: u64 = 64 << 10;

/// Its output is kept aside, so that standard output holds only the report.
pub(super) fn run(scratch: &Scratch, words: &[OsString]) -> Result<()> {
    let shown = words.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let cannot_run = |cause: io::Error| Error::cannot("run", format_args!("`{shown}`"), cause);
    let redirect =
        |word: &OsString| word.to_str().map_or(word.clone(), |text| scratch.redirect(text).into());
    let program = redirect(&words[0]);
    // Systems differ on which folder a relative program is sought from.
    let is_path = Path::new(&program).components().count() > 1;
    let mut command = scratch.command(if is_path {
        scratch.working_folder().join(&program).into()
    } else {
        program
    });
    fs::create_dir_all(scratch.working_folder()).map_err(cannot_run)?;
    let log = File::create(scratch.log_file()).map_err(cannot_run)?;
    command.args(words[1..].iter().map(redirect)).stdin(Stdio::null());
    command.stdout(log.try_clone().map_err(cannot_run)?).stderr(log);
    // So that an interrupt can end all that it starts, which would go on writing in the copy.
    #[cfg(unix)]
    if interrupt::is_watched() {
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    let help = "give the generator after `--`, as you would run it from this folder; for a pipeline, use `sh -c`";
    let child = command.spawn().map_err(|cause| cannot_run(cause).with_help(help))?;
    let status = wait(child).map_err(cannot_run)?;
    interrupt::check()?;
    if status.success() {
        return Ok(());
    }
    let output = tail(&scratch.log_file()).map_err(cannot_run)?;
    let output = if output.trim().is_empty() {
        " and printed nothing".to_owned()
    } else {
        format!(":\n{}", output.trim_end())
    };
    Err(Error::new(format!("the generator `{shown}` failed ({status}){output}")))
}

fn wait(mut child: Child) -> io::Result<ExitStatus> {
    loop {
        if interrupt::is_pending() {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            }
            child.kill()?;
            return child.wait();
        }
        match child.try_wait()? {
            Some(status) => return Ok(status),
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}

#[expect(clippy::disallowed_methods, reason = "the log is the generator's output, and no input")]
fn tail(log: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(log)?, Vec::new());
    let skipped = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(skipped))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(format!("{}{}", if skipped > 0 { "…" } else { "" }, String::from_utf8_lossy(&bytes)))
}
