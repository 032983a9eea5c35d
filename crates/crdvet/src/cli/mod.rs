//! The `crdvet` program: flags in; a report and an exit status out.

mod args;
mod audit;
mod diff;
mod earlier_output;
mod export;
mod fix;
mod generate;
mod health;
mod outputs;
mod terminal;
mod test;
mod validate;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::error::Result;
use crate::output::{self, TextStyle, printable};
use crate::settings::config_schema;
use crate::{Error, Report, destination, interrupt};
use args::{CliCommand, CommandLine, CommonFlags};
use outputs::spare_inputs;

const FAILED: u8 = 1;
const UNABLE: u8 = 2;

/// Runs the program on this process's arguments. It is public only for `main`.
pub fn command_line() -> ExitCode {
    let CommandLine { command, common } = CommandLine::read();
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        // A panic is reported as a finding on its file, or below.
        std::panic::set_hook(Box::new(|_| {}));
    }
    let outcome = crate::workspace::confined(|| dispatch(command, &common));
    match outcome
        .unwrap_or_else(|failure| Err(Error::new(&failure.headline).with_help(&*failure.help)))
    {
        Ok(code) => code,
        Err(error) => {
            print_to_stderr(&format!("error: {error}"));
            ExitCode::from(UNABLE)
        }
    }
}

fn dispatch(command: CliCommand, common: &CommonFlags) -> Result<ExitCode> {
    interrupt::watch_signals()?;
    outputs::require_harmless(common, command.printout())?;
    match command {
        CliCommand::Audit(audit) => audit.run(common),
        CliCommand::Diff(diff) => diff.run(common),
        CliCommand::Drift(drift) => drift.run(common),
        CliCommand::Generate(generate) => generate.run(common),
        CliCommand::Health(health) => health.run(common),
        CliCommand::Validate(validate) => validate.run(common),
        CliCommand::Test(test) => test.run(common),
        CliCommand::Export(export) => export.run(common),
        CliCommand::Init => {
            let account = crate::init(&common.options(Vec::new()))?;
            print_text(
                common,
                &account.lines().map(|line| printable(line) + "\n").collect::<String>(),
            )
        }
        CliCommand::Explain { rule } => print_text(common, &crate::explain(rule.as_deref())?),
        CliCommand::ConfigSchema => print_text(common, &format!("{:#}\n", config_schema())),
        CliCommand::SuiteSchema => print_text(common, &crate::suite_schema()),
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "crdvet", &mut script);
            print_text(common, &String::from_utf8_lossy(&script))
        }
        CliCommand::Man => print(common, write_manual).map(|()| ExitCode::SUCCESS),
    }
}

/// One page, with a section for the options of each command.
fn write_manual(out: &mut dyn Write) -> io::Result<()> {
    let program = CommandLine::command();
    let page = clap_mangen::Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    for command in program.get_subcommands() {
        let about = command.get_about().unwrap_or_default();
        writeln!(out, ".SH \"CRDVET {}\"\n{about}", command.get_name().to_uppercase())?;
        let mut options = Vec::new();
        // A command's options may refer to the common ones, so those are added, but hidden: they
        // have a separate section.
        let common = program.get_arguments().map(|option| option.clone().hide(true));
        clap_mangen::Man::new(command.clone().disable_help_flag(true).args(common))
            .render_options_section(&mut options)?;
        let options = String::from_utf8_lossy(&options);
        options
            .lines()
            .filter(|line| !line.starts_with(".SH"))
            .try_for_each(|line| writeln!(out, "{line}"))?;
    }
    page.render_options_section(out)?;
    page.render_extra_section(out)
}

fn print_report(common: &CommonFlags, report: Report) -> Result<ExitCode> {
    let style = TextStyle {
        colour: common.output.is_none() && terminal::shows_colour(),
        verbose: common.verbose,
    };
    spare_inputs(common, &report)?;
    print(common, |out| output::write(&report, common.format, style, out))?;
    for (format, file) in &common.also {
        destination::write(file, |out| {
            output::write(&report, *format, TextStyle { colour: false, ..style }, out)
        })?;
    }
    // With the report in a file, the terminal would otherwise show nothing.
    if let Some(file) = common.output.as_deref().filter(|file| !destination::is_stream(file))
        && io::stderr().is_terminal()
    {
        print_to_stderr(&format!("{}\nwrote {}", output::closing_line(&report), file.display()));
    }
    let code = exit_code(&report);
    // The process is about to end, and freeing a catalog's findings one by one takes time.
    std::mem::forget(report);
    Ok(code)
}

fn exit_code(report: &Report) -> ExitCode {
    if report.passed() { ExitCode::SUCCESS } else { ExitCode::from(FAILED) }
}

fn print_to_stderr(text: &str) {
    for line in text.lines() {
        let _ = writeln!(io::stderr(), "{}", printable(line));
    }
}

fn print_text(common: &CommonFlags, text: &str) -> Result<ExitCode> {
    print(common, |out| out.write_all(text.as_bytes())).map(|()| ExitCode::SUCCESS)
}

fn print(common: &CommonFlags, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    destination::write(common.output.as_deref().unwrap_or(Path::new("-")), fill)
}
