//! Just enough of the DevTools protocol to open a file, press keys, click and read the page.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3 and answers on 4. As root it starts only without its sandbox.
const LAUNCH: &str = r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox; exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 >/dev/null"#;
const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Page {
    browser: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    last_id: u64,
    _folder: TempDir,
}

impl Page {
    pub fn open(folder: TempDir, file: &str) -> Self {
        let url = format!("file://{}", folder.path().join(file).display());
        let mut launch = Command::new("sh");
        launch
            .args(["-c", LAUNCH, "sh"])
            .args(FLAGS)
            .arg(format!("--user-data-dir={}/profile", folder.path().display()));
        let mut browser = launch
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(browser.stdout.take().unwrap());
        let mut page = Self { browser, replies, session: None, last_id: 0, _folder: folder };
        let target =
            page.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        page.session = Some(page.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"].take());
        page.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        page.resize(1280, 900);
        page.visit(&url);
        page
    }

    /// Opens a URL as a link in another page would.
    pub fn visit(&mut self, url: &str) {
        self.call("Page.navigate", json!({"url": "about:blank"}));
        self.wait_for("location.protocol === 'about:'");
        self.call("Page.navigate", json!({"url": url}));
        self.wait_for("location.protocol === 'file:' && document.readyState === 'complete'");
    }

    pub fn reload(&mut self) {
        self.evaluate("window.isStale = true");
        self.call("Page.reload", json!({}));
        self.wait_for("!window.isStale && document.readyState === 'complete'");
    }

    pub fn back(&mut self) {
        self.evaluate(
            "window.isBack = false; \
             addEventListener('popstate', () => (window.isBack = true), { once: true }); history.back()",
        );
        self.wait_for("window.isBack");
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// Clicks the first match of a selector that contains this text.
    pub fn click(&mut self, selector: &str, text: &str) {
        let (selector, text) = (json!(selector), json!(text));
        let point = self.evaluate(&format!(
            "{{ const target = [...document.querySelectorAll({selector})].find((element) => element.textContent.includes({text}));
               target.scrollIntoView({{ block: 'center' }});
               const box = target.getBoundingClientRect();
               [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// The text of each match of a selector.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!(
            "[...document.querySelectorAll({})].map((element) => element.textContent)",
            json!(selector)
        );
        serde_json::from_value(self.evaluate(&all)).unwrap()
    }

    /// Reads the clipboard by pasting it into a text box.
    pub fn clipboard(&mut self) -> String {
        self.evaluate("document.body.appendChild(document.createElement('textarea')).focus()");
        self.call("Input.dispatchKeyEvent", json!({"type": "rawKeyDown", "commands": ["paste"]}));
        let pasted =
            self.evaluate("{ const box = document.activeElement; box.remove(); box.value }");
        pasted.as_str().unwrap().to_owned()
    }

    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|key| self.press(&key.to_string()));
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.browser
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("{request}\0").as_bytes())
            .expect("Chromium runs");
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            let mut reply: Value =
                serde_json::from_slice(bytes.strip_suffix(b"\0").expect("Chromium runs")).unwrap();
            if reply["id"] == self.last_id {
                assert!(
                    reply["error"].is_null() && reply["result"]["exceptionDetails"].is_null(),
                    "{request}: {reply}"
                );
                return reply["result"].take();
            }
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))["result"]["value"].take()
    }

    pub fn wait_for(&mut self, condition: &str) {
        for _ in 0..1200 {
            if self.evaluate(condition) == true {
                return;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("never true: {condition}");
    }

    /// Presses a key: a character, `Enter`, `Escape` or `Tab`.
    pub fn press(&mut self, key: &str) {
        let (text, code) = match key {
            "Enter" => ("\r", 13),
            "Escape" => ("", 27),
            "Tab" => ("", 9),
            _ => (key, 0),
        };
        for kind in ["keyDown", "keyUp"] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code}),
            );
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        // Waiting closes the pipe, at which Chromium ends.
        let _ = self.browser.wait();
    }
}
