//! Runs Helm and kustomize without the network, so that it does not matter where an address is written.
//!
//! On Linux the kernel refuses them every socket. Everywhere, their environment names a proxy that
//! cannot be dialled and forbids git all transports. That alone leaves a gap: Go asks no proxy for
//! `localhost` and loopback addresses.

use std::io;
use std::process::{Command, Output};
use std::sync::LazyLock;

/// The port is out of range, so Go fails before it opens a socket.
const NO_SUCH_PROXY: &str = "http://127.0.0.1:99999";

/// Go's and git's words for each way in which this module stops them.
const REFUSALS: &[&str] = &[
    "socket: network is unreachable",
    "proxyconnect tcp: ",
    "fatal: transport '",
    "no 'git' program on path",
];

/// Whether this system can refuse a program its sockets, or why not.
static SOCKET_FILTER: LazyLock<Result<(), String>> =
    LazyLock::new(|| without_sockets(|| Ok(())).map_err(|cause| cause.to_string()));

pub(super) fn output(command: &mut Command) -> io::Result<Output> {
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"] {
        command.env(name, NO_SUCH_PROXY);
    }
    command.env_remove("NO_PROXY").env_remove("no_proxy");
    // git's refusal must be in English to be recognised.
    command.env("GIT_ALLOW_PROTOCOL", "none").env("LC_ALL", "C");
    if SOCKET_FILTER.is_ok() { without_sockets(|| command.output()) } else { command.output() }
}

/// Whether a program's error says that it wanted the network.
pub(super) fn was_refused(stderr: &str) -> bool {
    REFUSALS.iter().any(|refusal| stderr.contains(refusal))
}

/// What to tell the user where only the environment keeps the programs off the network.
pub(super) fn notice() -> Option<String> {
    let cause = SOCKET_FILTER.as_ref().err()?;
    Some(format!(
        "helm and kustomize could not be denied sockets ({cause}); their proxy settings keep them \
         from other machines, but not from localhost"
    ))
}

/// A seccomp filter needs neither privileges nor namespaces. It binds one thread for good, and all
/// that the thread starts, so the work gets a thread of its own.
#[cfg(all(target_os = "linux", target_endian = "little"))]
fn without_sockets<T: Send>(work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let deny_sockets = || -> seccompiler::Result<()> {
        // Unix sockets too, since a local daemon would look a name up on the program's behalf.
        #[allow(clippy::useless_conversion, reason = "the numbers are narrower on 32-bit systems")]
        let calls = [libc::SYS_socket, libc::SYS_io_uring_setup].map(|call| (call.into(), vec![]));
        let refusal = SeccompAction::Errno(libc::ENETUNREACH as u32);
        let architecture = std::env::consts::ARCH.try_into()?;
        let filter = SeccompFilter::new(calls.into(), SeccompAction::Allow, refusal, architecture)?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
    };
    let filtered = || deny_sockets().map_err(io::Error::other).and_then(|()| work());
    let outcome = std::thread::scope(|scope| scope.spawn(filtered).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(not(all(target_os = "linux", target_endian = "little")))]
fn without_sockets<T: Send>(_: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    Err(io::Error::other("this system has no seccomp"))
}
