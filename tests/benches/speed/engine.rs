//! The real engine with no Harness: this plays the shim, and its Sessions are instant.

use std::collections::HashMap;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use concierge_ports::outbound::sessions::WORKER_PREFIX;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Child;
use tokio::sync::{mpsc, oneshot, watch};

use crate::rig;

pub struct Engine {
    child: Child,
    pub shim: Arc<Shim>,
}

pub struct Shim {
    lines: mpsc::UnboundedSender<String>,
    pending: Mutex<HashMap<u64, oneshot::Sender<Frame>>>,
    last_id: AtomicU64,
    /// How long a worker takes before it reports `done`. Unset, it never does.
    work_time: Option<Duration>,
    /// How many workers were stopped.
    pub finished: watch::Sender<usize>,
    /// The worker that was last prompted.
    pub briefed: watch::Sender<String>,
}

#[derive(Deserialize)]
struct Frame {
    id: Option<u64>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
    #[serde(default)]
    result: Value,
    error: Option<Value>,
}

impl Engine {
    /// Returns once it has started.
    pub async fn start(home: &Path, config: Value, work_time: Option<Duration>) -> Result<Self> {
        let mut child = rig::command(home)?.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let (lines, mut queued) = mpsc::unbounded_channel::<String>();
        let shim = Arc::new(Shim {
            lines,
            pending: Mutex::default(),
            last_id: AtomicU64::new(0),
            work_time,
            finished: watch::Sender::new(0),
            briefed: watch::Sender::default(),
        });
        tokio::spawn(async move {
            let mut lines = Vec::new();
            while queued.recv_many(&mut lines, 256).await > 0
                && input.write_all(std::mem::take(&mut lines).concat().as_bytes()).await.is_ok()
            {}
        });
        let (reader, mut output) = (shim.clone(), BufReader::with_capacity(1 << 16, output).lines());
        tokio::spawn(async move {
            while let Ok(Some(line)) = output.next_line().await {
                reader.receive(serde_json::from_str(&line).unwrap());
            }
        });
        shim.call("hello", &json!({"config": config, "dsh_home": home, "isolates": true}).to_string()).await?;
        Ok(Self { child, shim })
    }

    /// A field of `/proc/<pid>/status`, in MB.
    pub fn memory(&self, field: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id().context("it has ended")?))?;
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse::<f64>().ok());
        Ok(kilobytes.context("no such field")? / 1000.0)
    }

    /// The time that its threads have run.
    pub fn cpu_time(&self) -> Result<Duration> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id().context("it has ended")?))?;
        let nanos = |thread: std::fs::DirEntry| {
            std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
        };
        Ok(Duration::from_nanos(threads.flatten().filter_map(nanos).sum()))
    }

    pub async fn stop(mut self) -> Result<()> {
        Ok(self.child.kill().await?)
    }
}

impl Shim {
    pub async fn call(&self, method: &str, params: &str) -> Result<Value> {
        let (id, (sender, answer)) = (self.last_id.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.pending.lock().unwrap().insert(id, sender);
        self.lines.send(format!("{{\"id\":{id},\"method\":\"{method}\",\"params\":{params}}}\n"))?;
        let Frame { result, error, .. } = answer.await?;
        ensure!(error.is_none(), "{method}: {error:?}");
        Ok(result)
    }

    pub async fn tool(&self, session: &str, name: &str, arguments: Value) -> Result<Value> {
        let caller = json!({"id": session, "ancestors": [], "operator_turn": true});
        self.call("tool", &json!({"name": name, "caller": caller, "arguments": arguments}).to_string()).await
    }

    pub async fn ask(&self, router: usize) -> Result<Value> {
        self.tool(&format!("router-{router}"), "superagent_ask", json!({"text": rig::REQUEST, "new": true})).await
    }

    /// Posts an event, and returns the status.
    pub async fn post(&self, event: &str) -> Result<u64> {
        let (url, body) = (rig::ENDPOINT, BASE64_STANDARD.encode(event));
        let answer = self
            .call("endpoint", &format!(r#"{{"method":"POST","url":"{url}","headers":[],"body":"{body}"}}"#))
            .await?;
        answer["status"].as_u64().context("no status")
    }

    pub async fn panel(&self, path: &str) -> Result<()> {
        let request = json!({"method": "GET", "url": format!("/api/concierge/panel{path}"), "headers": [], "body": ""});
        let answer = self.call("panel", &request.to_string()).await?;
        ensure!(answer["status"] == 200, "{answer}");
        Ok(())
    }

    fn receive(self: &Arc<Self>, frame: Frame) {
        let Some(method) = &frame.method else {
            let caller = frame.id.and_then(|id| self.pending.lock().unwrap().remove(&id));
            if let Some(caller) = caller {
                let _ = caller.send(frame);
            }
            return;
        };
        let mut result = Value::Null;
        match method.as_str() {
            "prompt_worker" => self.work(frame.params["worker"]["session"].as_str().unwrap().to_owned()),
            "stop_worker" => self.finished.send_modify(|finished| *finished += 1),
            "observe" => {
                let is_worker = frame.params["session"].as_str().unwrap().starts_with(WORKER_PREFIX);
                let activity = json!({"work": 0, "output": 0, "repeats": 0});
                let presence = if is_worker { "busy" } else { "idle" };
                result =
                    json!({"presence": presence, "answered": true, "has_typed_message": false, "activity": activity});
            }
            // The model never answers, so that what waits for the assessor stays as it is.
            "complete" => return,
            _ => {}
        }
        if let Some(id) = frame.id {
            let _ = self.lines.send(format!("{}\n", json!({"id": id, "result": result})));
        }
    }

    fn work(self: &Arc<Self>, session: String) {
        self.briefed.send_replace(session.clone());
        let (shim, Some(time)) = (self.clone(), self.work_time) else { return };
        tokio::spawn(async move {
            if !time.is_zero() {
                tokio::time::sleep(time).await;
            }
            let report = json!({"ticket_id": session.strip_prefix(WORKER_PREFIX), "state": "done", "summary": "Done."});
            if let Err(error) = shim.tool(&session, "superagent_report", report).await
                && !shim.lines.is_closed()
            {
                eprintln!("A report has failed: {error}");
            }
        });
    }
}
