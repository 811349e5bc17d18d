//! A Harness with two projects, a schedule, three Sources and a destination.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use concierge_testkit::package::Packed;
use concierge_testkit::{Harness, Model, SlackMock, paths, process, until};
use reqwest::Method;
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, ResponseTemplate, matchers};

use super::canaries::{self, CANARY, Canaries};
use super::script;

pub const SCHEDULE: &str = "soak";
pub const OPERATOR: &str = "operator";
/// The project whose results land by themselves, and the one whose results wait for the operator.
pub const AUTO: &str = "site";
pub const MANUAL: &str = "shop";
/// The endpoint of the Source with no project, and of the one that works on [`AUTO`].
pub const HOOK: &str = "/concierge/soak";
pub const DESK: &str = "/concierge/desk";
const TOKEN: &str = "the-secret-of-the-soak";
const REPOSITORY: &str = "git init -qb main; git config user.name Soak; git config user.email soak@localhost
    git -c commit.gpgsign=false commit -q --allow-empty -m Begin";

pub struct World {
    pub harness: Harness,
    pub model: Model,
    pub slack: SlackMock,
    /// Takes replies at `/reply`, and notifications at `/notify`.
    pub receiver: MockServer,
    dir: PathBuf,
}

pub fn id_of(ticket: &Value) -> &str {
    ticket["id"].as_str().unwrap_or_default()
}

impl World {
    pub async fn start(packed: Packed) -> Result<Self> {
        let dir = paths::target().join("soak");
        if dir.exists() {
            fs::remove_dir_all(&dir)?;
        }
        for project in [AUTO, MANUAL] {
            fs::create_dir_all(dir.join(project))?;
            process::output(Command::new("sh").args(["-ec", REPOSITORY]).current_dir(dir.join(project)))?;
        }
        let (slack, receiver) = (SlackMock::start().await?, MockServer::start().await);
        Mock::given(matchers::any()).respond_with(ResponseTemplate::new(200)).mount(&receiver).await;
        let canaries = Canaries::plant(&dir.join("home"))?;
        let check = format!("sleep 0.3; test -z \"$({})\"", canaries.print_secrets());
        let project = |name, land| json!({"path": dir.join(name), "check": check, "land": land});
        let config = json!({
            "projects": {AUTO: project(AUTO, "auto"), MANUAL: project(MANUAL, "manual")},
            "notify": [{"kind": "webhook", "urlEnv": "NOTIFY_SECRET"}],
        });
        let model = Model::start(move |request| std::future::ready(script::reply(&request, &canaries))).await?;
        let harness = Harness::scripted(&model)
            .home(dir.join("home"))
            .config(config)
            .env("NOTIFY_SECRET", format!("{}/notify", receiver.uri()))
            .env(canaries::VARIABLE, CANARY)
            .package(packed.dir)
            .start()
            .await?;
        harness.create_router(OPERATOR).await?;
        harness.cli().run(&["schedule", "add", "--id", SCHEDULE, "--cron", "* * * * *", "Look around"]).await?;
        let world = Self { harness, model, slack, receiver, dir };
        world.add_sources().await.map(|()| world)
    }

    async fn add_sources(&self) -> Result<()> {
        let app_token = self.dir.join("app-token").display().to_string();
        fs::write(&app_token, SlackMock::APP_TOKEN)?;
        let (reply, api) = (format!("{}/reply", self.receiver.uri()), self.slack.api_base());
        let webhook = ["--token", TOKEN, "--reply", &reply, "--listen", "ops=all"];
        let slack = ["--token", SlackMock::BOT_TOKEN, "--api-base", &api, "--app-token-file", &app_token];
        for (own, common) in [
            (&["hook", "--endpoint", HOOK][..], webhook),
            (&["desk", "--endpoint", DESK, "--project", AUTO], webhook),
            (&["chat", "--kind", "slack"], slack),
        ] {
            self.harness.cli().run(&[&["source", "add", "--allow", "U1"], own, &common].concat()).await?;
        }
        Ok(())
    }

    async fn status_of(&self, method: Method, endpoint: &str, body: &Value) -> Result<u16> {
        let request = self.harness.api().anonymous(method, endpoint)?.bearer_auth(TOKEN).json(body);
        Ok(request.send().await?.status().as_u16())
    }

    pub async fn engine_is_up(&self) -> Result<()> {
        until("the engine", async || Ok(self.status_of(Method::GET, HOOK, &Value::Null).await? == 405)).await
    }

    /// Returns once the Source has taken the event.
    pub async fn post(&self, endpoint: &str, text: &str) -> Result<()> {
        let event = json!({"id": text, "conversation": "ops", "sender": "U1", "text": text, "mentions": true});
        until("the event to be taken", async || Ok(self.status_of(Method::POST, endpoint, &event).await? < 300)).await
    }

    pub fn git(&self, project: &str, arguments: &[&str]) -> Result<String> {
        process::output(Command::new("git").args(arguments).current_dir(self.dir.join(project)))
    }

    pub async fn tickets(&self) -> Result<Vec<Value>> {
        let listed = self.harness.cli().run(&["ticket", "list", "--limit", "100000"]).await?;
        listed.as_array().or(listed["tickets"].as_array()).cloned().context("no list of Tickets")
    }

    /// Those that are open, or in the merge queue.
    pub async fn unsettled(&self) -> Result<Vec<Value>> {
        let mut tickets = self.tickets().await?;
        tickets.retain(|ticket| ticket["endedAt"].is_null() || ticket["landing"]["state"] == "landing");
        Ok(tickets)
    }
}
