//! Scores a model as the Router and as the assessor, in the real Harness. `docs/testing.md` has the method.

mod cases;
mod scene;
mod score;
mod scripted;
mod tally;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

pub use self::cases::{AssessorCase, Call, Cases, RouterCase};
pub use self::scene::Scene;
pub use self::score::fault;
pub use self::scripted::Script;
pub use self::tally::Tally;
use crate::{Builder, Event, Harness, Model, Session, Turn, eventually_within, paths, until};

/// A model on this machine may take minutes to read a prompt.
const PATIENCE: Duration = Duration::from_secs(300);
const ENDPOINT: &str = "/concierge/eval";
const TOKEN: &str = "the-secret-of-a-throwaway-source";
/// One grey pixel.
const PICTURE: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

/// A home with the scene in it.
pub struct Stage {
    home: PathBuf,
    package: PathBuf,
    config: Value,
    pub scene: Scene,
}

impl Stage {
    /// `dir` must be empty.
    pub async fn set(dir: &Path, package: PathBuf) -> Result<Self> {
        let (home, config) = (dir.join("home"), scene::config(dir)?);
        let model = Model::start(async |request| scene::reply(&request)).await?;
        let builder = Harness::scripted(&model).home(home.clone()).package(package.clone());
        let mut harness = builder.config(config.clone()).start().await?;
        let scene = Scene::set(&harness).await?;
        harness.stop().await?;
        Ok(Self { home, package, config, scene })
    }

    /// Starts the Harness on the model under test. `patch` is a file of rows that configure its provider.
    pub async fn start(&self, builder: Builder, patch: Option<&Path>) -> Result<Harness> {
        let plugin = paths::root().join("tests/kit/src/eval/dry-run.mjs");
        let config = json!({"looking": score::looking(), "workers": crate::WORKER_PREFIX});
        let dry_run = json!({"insert": [{"id": "dry-run", "name": plugin, "config": config}]});
        // This row comes last, so a patch that is a user's own cannot bring in their database.
        let builder = builder.row(dry_run).row(json!({"id": "concierge", "config": self.config}));
        let mut harness = builder.home(self.home.clone()).package(self.package.clone()).install()?;
        if let Some(patch) = patch {
            let own = harness.patch_file();
            fs::copy(patch, own).with_context(|| format!("cannot read {}", patch.display()))?;
        }
        harness.start().await?;
        Ok(harness)
    }

    /// What the Router got wrong, if anything. A turn that fails, is refused or is too slow is an error.
    pub async fn try_router(&self, harness: &Harness, case: &RouterCase) -> Result<Option<String>> {
        let router = harness.create_router(&case.id).await?;
        let mut turn = Turn::default();
        if let Some(name) = &case.heard {
            turn = turn_on(&router, &self.scene.notice(name)?, Vec::new()).await?;
        }
        if let Some(said) = &case.say {
            let picture = json!({"type": "image", "mediaType": "image/png", "data": PICTURE, "name": "screenshot.png"});
            turn = turn_on(&router, said, Vec::from_iter(case.picture.then_some(picture))).await?;
        }
        Ok(fault(case, &calls_of_last_turn(&router.events().await?), &turn.answer))
    }
}

fn calls_of_last_turn(events: &[Event]) -> Vec<Call> {
    let turn = events.rsplit(|event| event.kind == "turn/start").next().unwrap_or_default();
    let mut calls = Vec::new();
    for (index, Event { data, .. }) in turn.iter().enumerate().filter(|(_, event)| event.kind == "tool/call") {
        let mut later = turn.iter().skip(index).map(|event| &event.data["message"]);
        let result = later.find(|message| message["toolCallId"] == data["callId"]);
        calls.push(Call {
            tool: data["name"].as_str().unwrap_or_default().to_owned(),
            args: serde_json::from_str(data["arguments"].as_str().unwrap_or_default()).unwrap_or_default(),
            is_fruitless: result.is_none_or(is_fruitless),
        });
    }
    calls
}

fn is_fruitless(result: &Value) -> bool {
    let text = result["content"][0]["text"].as_str().unwrap_or_default();
    let answer: Value = serde_json::from_str(text).unwrap_or_default();
    result["isError"] == true || answer["ok"] == false || answer["totals"]["all"] == 0
}

async fn turn_on(router: &Session, text: &str, attached: Vec<Value>) -> Result<Turn> {
    let earlier = router.turns().await?.len();
    router.type_in(Some(cases::ZONE), text, attached).await?;
    let ended = eventually_within(PATIENCE, &format!("the turn in {} to end", router.id()), async || {
        Ok(router.turns().await?.into_iter().nth(earlier).filter(|turn| turn.end.is_some()))
    })
    .await;
    if ended.is_err() {
        // A turn that went on would keep a local model from the next case.
        router.cancel().await?;
    }
    let turn = ended?;
    let last = router.events().await?.into_iter().rfind(|event| event.kind == "turn/end").map(|event| event.data);
    ensure!(turn.end.as_deref() != Some("error"), "the model's call failed: {}", last.unwrap_or_default());
    Ok(turn)
}

/// Adds a Source with a conversation for each case.
pub async fn listen_for(harness: &Harness, cases: &[AssessorCase]) -> Result<()> {
    let token = harness.workspace().join("token");
    fs::write(&token, TOKEN)?;
    // The replies go to a route that does not exist, and nobody reads them.
    let (token, reply) = (token.to_string_lossy(), harness.api().login_url()?.join("/nowhere")?.to_string());
    let listens: Vec<_> = cases.iter().map(|case| format!("--listen={}=all", case.neutral_id())).collect();
    let flags =
        ["--id", "wh-eval", "--endpoint", ENDPOINT, "--reply", &reply, "--allow", "alice", "--token-file", &token];
    let arguments: Vec<_> =
        ["source", "add"].into_iter().chain(flags).chain(listens.iter().map(String::as_str)).collect();
    harness.cli().run(&arguments).await?;
    until("the endpoint to open", async || {
        Ok(harness.api().anonymous(Method::POST, ENDPOINT)?.json(&json!({})).send().await?.status() == 401)
    })
    .await
}

/// What the assessor got wrong, if anything. Its first answer counts.
pub async fn try_assessor(harness: &Harness, case: &AssessorCase) -> Result<Option<String>> {
    let id = case.neutral_id();
    let event = json!({"id": id, "conversation": id, "sender": "alice", "text": case.text, "token": TOKEN});
    harness.api().anonymous(Method::POST, ENDPOINT)?.json(&event).send().await?.error_for_status()?;
    let decision = eventually_within(PATIENCE, &format!("a verdict on {}", case.id), async || {
        let page: Value = harness.api().logged_in(Method::GET, "/api/concierge/panel")?.send().await?.json().await?;
        let mut decisions = page["decisions"].as_array().into_iter().flatten();
        let own = decisions.find(|each| each["trigger"] == format!("webhook:wh-eval:{id}"));
        Ok(own.filter(|decision| decision["verdict"].is_string() || decision["deferrals"] != 0).cloned())
    })
    .await?;
    let reason = decision["reason"].as_str().unwrap_or_default();
    let verdict = decision["verdict"].as_str().filter(|_| decision["deferrals"] == 0);
    ensure!(verdict.is_some() || reason.contains("unusably"), "the model's call failed: {reason}");
    let verdict = verdict.unwrap_or("nothing usable");
    Ok((verdict != case.verdict).then(|| format!("wanted {}, and it said {verdict}: {reason}", case.verdict)))
}
