//! A plain HTTP client for a throw-away kube-apiserver, through `kubectl proxy` on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/// Set only for the run inside the launcher, so that the user's own cluster is never used by
/// mistake.
const INSIDE: &str = "CRDVET_LIVE_SERVER";

pub struct LiveServer {
    proxy: Child,
    connection: BufReader<TcpStream>,
    /// Where kubectl keeps what it has discovered.
    cache: tempfile::TempDir,
}

pub struct Reply {
    pub status: u16,
    /// Null if it is not JSON.
    pub body: Value,
    pub warnings: Vec<String>,
}

impl Reply {
    pub fn is_success(&self) -> bool {
        self.status < 300
    }
}

impl LiveServer {
    /// Runs this same command line again under the shared launcher and gives `None`; in that
    /// second run, connects.
    pub fn connect_or_rerun(version: &str, flags: &str) -> Result<Option<Self>> {
        if std::env::var_os(INSIDE).is_some() {
            return Self::connect().map(Some);
        }
        let launcher =
            crdvet_testkit::shared("tools/apiserver").context("CRDVET_SHARED is needed")?;
        let status = Command::new(&launcher)
            .arg(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .envs([(INSIDE, "1"), ("K8S_VERSION", version), ("K8S_FLAGS", flags)])
            .status()
            .with_context(|| format!("cannot run {}", launcher.display()))?;
        ensure!(status.success(), "the run against kube-apiserver {version} failed");
        Ok(None)
    }

    fn connect() -> Result<Self> {
        let url =
            std::env::var("APISERVER_URL").context("the launcher did not set APISERVER_URL")?;
        ensure!(url.starts_with("https://127.0.0.1:"), "{url} is not on loopback");
        let cache = tempfile::tempdir()?;
        let mut proxy = Command::new("kubectl")
            .args(["proxy", "--address=127.0.0.1", "--port=0", "--server", &url])
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start kubectl proxy")?;
        match Self::dial(&mut proxy) {
            Ok(connection) => Ok(Self { proxy, connection, cache }),
            Err(cause) => {
                let _ = proxy.kill();
                Err(cause)
            }
        }
    }

    fn dial(proxy: &mut Child) -> Result<BufReader<TcpStream>> {
        let mut greeting = String::new();
        BufReader::new(proxy.stdout.as_mut().context("no output")?).read_line(&mut greeting)?;
        let port = greeting.trim().rsplit(':').next().unwrap_or_default().parse();
        let port: u16 = port.with_context(|| format!("kubectl proxy said {greeting:?}"))?;
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(120)))?;
        Ok(BufReader::new(stream))
    }

    pub fn call(&mut self, method: &str, path: &str, body: Option<&Value>) -> Result<Reply> {
        let body = body.map(Value::to_string).unwrap_or_default();
        // The one patch that is sent is a server-side apply.
        let format = if method == "PATCH" { "apply-patch+yaml" } else { "json" };
        let request = format!(
            "{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/{format}\r\n\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        self.connection.get_mut().write_all(request.as_bytes())?;
        self.reply().with_context(|| format!("no reply to {method} {path}"))
    }

    /// A dry run of `kubectl apply`, with its output in the place of a reply.
    pub fn apply_by_kubectl(&self, manifest: &Value, validation: &str) -> Result<Reply> {
        let url = std::env::var("APISERVER_URL")?;
        let mut kubectl = Command::new("kubectl")
            .args(["apply", "--dry-run=server", "--output=json", "--filename=-", "--server", &url])
            .arg(format!("--validate={}", validation.to_lowercase()))
            .arg(format!("--cache-dir={}", self.cache.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot start kubectl")?;
        kubectl.stdin.take().context("no input")?.write_all(manifest.to_string().as_bytes())?;
        let output = kubectl.wait_with_output()?;
        let (status, body) = match serde_json::from_slice(&output.stdout) {
            Ok(object) if output.status.success() => (200, object),
            _ => (
                400,
                serde_json::json!({ "reason": "kubectl", "message": String::from_utf8_lossy(&output.stderr) }),
            ),
        };
        Ok(Reply { status, body, warnings: Vec::new() })
    }

    fn reply(&mut self) -> Result<Reply> {
        let status = self.line()?.split(' ').nth(1).context("no status line")?.parse()?;
        let (mut length, mut warnings) = (None, Vec::new());
        while let Some((name, value)) = self.line()?.split_once(": ") {
            match name.to_ascii_lowercase().as_str() {
                "content-length" => length = Some(value.parse()?),
                "warning" => warnings.push(warning_text(value)),
                _ => {}
            }
        }
        let mut bytes = Vec::new();
        if let Some(length) = length {
            self.connection.by_ref().take(length).read_to_end(&mut bytes)?;
        }
        while length.is_none() {
            let chunk = u64::from_str_radix(&self.line()?, 16)?;
            self.connection.by_ref().take(chunk).read_to_end(&mut bytes)?;
            self.line()?;
            length = (chunk == 0).then_some(0);
        }
        Ok(Reply { status, body: serde_json::from_slice(&bytes).unwrap_or_default(), warnings })
    }

    fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        self.connection.read_line(&mut line)?;
        Ok(line.trim_end().to_owned())
    }
}

impl Drop for LiveServer {
    fn drop(&mut self) {
        let _ = self.proxy.kill();
        let _ = self.proxy.wait();
    }
}

/// The text of `299 - "quoted \"text\""`.
fn warning_text(header: &str) -> String {
    let quoted =
        header.split_once('"').map_or(header, |(_, rest)| rest.strip_suffix('"').unwrap_or(rest));
    let parts: Vec<_> = quoted.split(r"\\").map(|part| part.replace('\\', "")).collect();
    parts.join("\\")
}
