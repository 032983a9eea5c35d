//! What the terminal, if there is one, can show.

use std::env::var_os;
use std::io::{IsTerminal, stderr, stdout};

pub(super) fn shows_colour() -> bool {
    let is_on_terminal = stdout().is_terminal() && takes_escape_codes();
    !anstyle_query::no_color() && (anstyle_query::clicolor_force() || is_on_terminal)
}

pub(super) fn shows_progress() -> bool {
    stderr().is_terminal() && takes_escape_codes()
}

fn takes_escape_codes() -> bool {
    // Windows consoles need escape codes switched on first. Elsewhere this call gives `None`.
    let is_enabled = anstyle_query::windows::enable_ansi_colors().unwrap_or(true);
    is_enabled && var_os("TERM").is_none_or(|term| term != "dumb")
}
