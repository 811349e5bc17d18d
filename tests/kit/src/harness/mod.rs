//! One real Harness with the plugin installed.

mod api;
mod builder;
mod cli;
mod first_steps;
mod home;
mod plugins;
mod session;

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub use self::api::Api;
pub use self::builder::Builder;
pub use self::cli::Cli;
use self::home::Home;
pub use self::session::{Event, Session, Turn};
use crate::{Model, ROUTER, eventually, package, paths, process, until};

const READY_LINE: &str = "dsh web: ";

/// Dropping it kills its processes.
pub struct Harness {
    /// Zero for any.
    port: u16,
    command: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    model: Option<Model>,
    state_dir: Option<PathBuf>,
    api: Api,
    process: Option<Child>,
    home: Home,
}

impl Harness {
    /// A Harness that inherits only `PATH`, and whose every URL leads to `model`.
    pub fn scripted(model: &Model) -> Builder {
        let mut builder = Builder::default();
        builder.model = Some(model.clone());
        builder
    }

    /// A Harness that inherits this process's environment, and so calls the real model with its API key.
    pub fn live() -> Builder {
        Builder::default()
    }

    /// Boots and logs in. After a stop, it comes back on the same home, and [`Session`] handles stay good.
    pub async fn start(&mut self) -> Result<()> {
        ensure!(self.process.is_none(), "the Harness is already running");
        let earlier_boots = self.console().matches(READY_LINE).count();
        self.process = Some(self.launch_command()?.spawn().context("cannot start the Harness")?);
        let url = eventually("the Harness to print its URL", async || {
            let console = self.console();
            ensure!(self.is_running()?, "the Harness exited:\n{console}");
            let mut urls = console.lines().filter_map(|line| line.split_once(READY_LINE)?.1.split_whitespace().next());
            Ok(urls.nth(earlier_boots).map(str::to_owned))
        })
        .await?;
        self.api.log_in(&url).await
    }

    fn launch_command(&self) -> Result<Command> {
        let (program, arguments) = self.command.split_first().context("no command")?;
        let mut command = Command::new(program);
        command.args(arguments).args(["web", "--patch"]).arg(self.home.launch_patch()).args([
            "--no-open",
            "--port",
            &self.port.to_string(),
        ]);
        if let Some(model) = &self.model {
            command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
            command.env("HOME", &self.home.root).env("LANG", "C.UTF-8").env("DEEPSEEK_API_KEY", "scripted");
            // The Harness would otherwise unpack 80 MB of native modules into each home.
            command.env("PKG_NATIVE_CACHE_PATH", paths::target().join("harness/native"));
            for name in ["DEEPSEEK_BASE_URL", "DEEPSEEK_SEARCH_BASE_URL", "DEEPSEEK_WEB_API_BASE_URL"] {
                command.env(name, model.url());
            }
        }
        command.env("DSH_HOME", self.dsh_home()).env("DSH_TELEMETRY_DISABLED", "1");
        // The Harness would otherwise find this checkout, and take a snapshot of it with git at each turn.
        command.env("GIT_CEILING_DIRECTORIES", paths::target());
        command.env("NODE_OPTIONS", format!("--require {}", json!(self.home.wheel_fix())));
        command.envs(self.variables.iter().cloned()).current_dir(self.workspace());
        let console = File::options().append(true).open(self.home.console())?;
        command.stdin(Stdio::null()).stdout(console.try_clone()?).stderr(console);
        Ok(command)
    }

    /// Has the next boot listen where this one does, as a user's Harness would.
    pub fn keep_port(&mut self) -> Result<()> {
        self.port = self.api.login_url()?.port().context("the Harness has no port")?;
        Ok(())
    }

    /// Shuts down in good order, as on SIGTERM.
    pub async fn stop(&mut self) -> Result<()> {
        self.end_with("TERM").await
    }

    /// `kill -9` of the Harness alone. Returns once the engine has noticed and gone too.
    pub async fn kill(&mut self) -> Result<()> {
        self.end_with("KILL").await
    }

    async fn end_with(&mut self, signal: &str) -> Result<()> {
        let engine = self.engine_pid()?;
        process::signal(self.pid()?, signal)?;
        until("the Harness to exit", async || Ok(!self.is_running()?)).await?;
        self.process = None;
        engine_exit(engine).await
    }

    /// Sends a signal, such as `STOP`, to the Harness and its engine.
    pub fn signal(&self, name: &str) -> Result<()> {
        self.engine_pid()?.into_iter().chain([self.pid()?]).try_for_each(|pid| process::signal(pid, name))
    }

    /// `kill -9` of the engine alone.
    pub async fn kill_engine(&self) -> Result<()> {
        let engine = self.engine_pid()?.context("no engine is running")?;
        process::signal(engine, "KILL")?;
        engine_exit(Some(engine)).await
    }

    /// Replaces the plugin's whole config, for the next boot or a reload.
    pub fn configure(&mut self, config: Value) -> Result<()> {
        self.state_dir = config["stateDir"].as_str().map(PathBuf::from);
        self.home.configure(Some(&config))
    }

    /// Changes the config of a running Harness, and waits until another engine has been started for it.
    pub async fn reload(&mut self, config: Value) -> Result<()> {
        let old = self.engine_pid()?;
        self.configure(config)?;
        until("the plugin to reload", async || Ok(self.engine_pid()?.is_some_and(|new| Some(new) != old))).await
    }

    /// The switch on the Harness's Plugins page.
    pub async fn set_enabled(&self, enabled: bool) -> Result<()> {
        self.api.call("pluginManager/setBundleEnabled", json!({ "name": package::NAME, "enabled": enabled })).await?;
        until("the engine to follow the switch", async || Ok(self.engine_pid()?.is_some() == enabled)).await
    }

    pub fn is_running(&mut self) -> Result<bool> {
        Ok(self.process.as_mut().map(Child::try_wait).transpose()?.is_some_and(|exit| exit.is_none()))
    }

    pub fn pid(&self) -> Result<u32> {
        self.process.as_ref().map(Child::id).context("the Harness is not running")
    }

    pub fn engine_pid(&self) -> Result<Option<u32>> {
        process::child_running(self.pid()?, "concierge serve")
    }

    pub fn api(&self) -> &Api {
        &self.api
    }

    /// A handle on a Session, which need not exist yet.
    pub fn session(&self, id: &str) -> Session {
        Session::new(self.api.clone(), id)
    }

    /// Opens a Session in the operator's workspace, as the browser does.
    pub async fn create_session(&self, id: &str, preset: &str) -> Result<Session> {
        let created = self.api.request("workspace/create", json!({ "path": self.workspace() })).await?;
        let request =
            json!({ "sessionId": id, "workspaceId": created["workspace"]["workspaceId"], "agentPreset": preset });
        let session = self.api.request("session/create", request).await?;
        ensure!(session["sessionId"] == id, "there is already a Session {id}");
        Ok(self.session(id))
    }

    pub async fn create_router(&self, id: &str) -> Result<Session> {
        self.create_session(id, ROUTER).await
    }

    /// The installed `concierge` command, aimed at this home.
    pub fn cli(&self) -> Cli {
        Cli {
            program: package::engine_in(&self.home.plugin()),
            dsh_home: self.dsh_home(),
            state_dir: self.state_dir.clone(),
        }
    }

    pub fn dsh_home(&self) -> PathBuf {
        self.home.dsh_home()
    }

    /// The installed package.
    pub fn plugin_dir(&self) -> PathBuf {
        self.home.plugin()
    }

    /// The user's config.
    pub fn patch_file(&self) -> PathBuf {
        self.home.patch()
    }

    pub fn workspace(&self) -> PathBuf {
        self.home.workspace()
    }

    pub fn state_dir(&self) -> PathBuf {
        self.state_dir.clone().unwrap_or_else(|| self.dsh_home().join(package::NAME))
    }

    pub fn database(&self) -> PathBuf {
        self.state_dir().join("concierge.sqlite")
    }

    pub fn worker_dir(&self, ticket_id: &str) -> PathBuf {
        self.state_dir().join("agent").join(ticket_id)
    }

    /// A text file in a worker's directory.
    pub fn worker_file(&self, ticket_id: &str, name: &str) -> Result<String> {
        let path = self.worker_dir(ticket_id).join(name);
        fs::read_to_string(&path).with_context(|| format!("reading {}", path.display()))
    }

    /// All that the Harness has printed, over every boot.
    pub fn console(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.home.console()).unwrap_or_default()).into_owned()
    }

    /// All that the engine has logged.
    pub fn engine_log(&self) -> String {
        let dir = self.state_dir().join("logs");
        let files = paths::files_in(&dir).unwrap_or_default();
        files.iter().filter_map(|file| fs::read_to_string(dir.join(file)).ok()).collect()
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        let engine = self.is_running().is_ok_and(|running| running).then(|| self.engine_pid());
        if let Some(Ok(Some(engine))) = engine {
            let _ = process::signal(engine, "KILL");
        }
        if let Some(mut child) = self.process.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
        // The test runner shows this only if the test failed.
        if self.home.is_throwaway() {
            eprintln!("==== Harness in {}", self.home.root.display());
            print_tail("console", &self.console());
            print_tail("engine log", &self.engine_log());
            print_tail("model", &self.model.as_ref().map(Model::transcript).unwrap_or_default());
        }
    }
}

async fn engine_exit(engine: Option<u32>) -> Result<()> {
    let Some(pid) = engine else { return Ok(()) };
    until("the engine to exit", async || Ok(!process::is_alive(pid)?)).await
}

fn print_tail(title: &str, text: &str) {
    let lines: Vec<_> = text.lines().collect();
    eprintln!("---- {title}\n{}", lines[lines.len().saturating_sub(60)..].join("\n"));
}
