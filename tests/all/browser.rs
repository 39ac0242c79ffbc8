//! A real Chromium, driven by the DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use base64::Engine;
use image::RgbaImage;
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<String>,
    count: u64,
    /// What pages have thrown, and every address that they have asked for.
    pub errors: Vec<String>,
    pub requests: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn new([width, height]: [u32; 2]) -> Self {
        let profile = tempfile::tempdir().unwrap();
        // It listens on the descriptor 3 and answers on 4. As root it starts only without its sandbox.
        let start = r#"[ "$(id -u)" != 0 ] || unconfined=--no-sandbox
            exec chromium $unconfined --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                --disable-component-update --disable-sync --remote-debugging-pipe --user-data-dir="$0" 3<&0 4>&1 >/dev/null"#;
        let mut command = Command::new("sh");
        command
            .args(["-c", start])
            .arg(profile.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let (errors, requests) = Default::default();
        let mut browser = Self { process, answers, session: None, count: 0, errors, requests, _profile: profile };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached =
            browser.call("Target.attachToTarget", json!({ "targetId": target["targetId"], "flatten": true }));
        browser.session = attached["sessionId"].as_str().map(String::from);
        browser.call("Runtime.enable", json!({}));
        browser.call("Network.enable", json!({}));
        browser.resize([width, height], false);
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.count += 1;
        let mut message = json!({ "id": self.count, "method": method, "params": params });
        self.session.iter().for_each(|session| message["sessionId"] = json!(session));
        write!(self.process.stdin.as_mut().unwrap(), "{message}\0").expect("Chromium runs; see scripts/setup --tests");
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended; see scripts/setup --tests");
            let mut answer: Value = serde_json::from_slice(&bytes).unwrap();
            match answer["method"].as_str() {
                Some("Runtime.exceptionThrown") => self.errors.push(answer["params"].to_string()),
                Some("Network.requestWillBeSent") => {
                    self.requests.push(answer["params"]["request"]["url"].as_str().unwrap().into())
                }
                None if answer["id"] == self.count => {
                    assert!(answer["error"].is_null(), "{method}: {answer}");
                    return answer["result"].take();
                }
                _ => {}
            }
        }
    }

    pub fn resize(&mut self, [width, height]: [u32; 2], mobile: bool) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": mobile });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Opens a file, with a `fragment` such as `#bare`.
    pub fn open(&mut self, file: &Path, fragment: &str) {
        for url in ["about:blank".to_owned(), format!("file://{}{fragment}", file.display())] {
            self.call("Page.navigate", json!({ "url": url }));
            self.wait_until(&format!("location.href == {} && document.readyState == 'complete'", json!(url)));
        }
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let mut outcome =
            self.call("Runtime.evaluate", json!({ "expression": script, "returnByValue": true, "awaitPromise": true }));
        assert!(outcome["exceptionDetails"].is_null(), "{}", outcome["exceptionDetails"]);
        outcome["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        let began = Instant::now();
        while self.evaluate(condition) != true {
            assert!(began.elapsed() < PATIENCE, "never {condition}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn press(&mut self, key: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key }));
        }
    }

    /// Presses the mouse at one share of an element's width, and lets go at another.
    pub fn drag(&mut self, id: &str, [from, to]: [f64; 2]) {
        let rect = self.evaluate(&format!("document.getElementById('{id}').getBoundingClientRect().toJSON()"));
        let [left, top, width, height] = ["x", "y", "width", "height"].map(|name| rect[name].as_f64().unwrap());
        for (kind, share) in [("mousePressed", from), ("mouseMoved", to), ("mouseReleased", to)] {
            let (x, y) = (left + share * width, top + height / 2.0);
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 }),
            );
        }
    }

    pub fn click(&mut self, id: &str) {
        self.drag(id, [0.5; 2]);
    }

    pub fn picture(&mut self) -> RgbaImage {
        let shot = self.call("Page.captureScreenshot", json!({}));
        let file = base64::prelude::BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        image::load_from_memory(&file).unwrap().into_rgba8()
    }
}

/// It ends when its pipe is closed.
impl Drop for Browser {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().ok();
    }
}
