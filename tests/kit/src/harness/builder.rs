//! Choosing how a Harness is set up.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Api, Harness, Home};
use crate::{Model, package, runtime};

#[derive(Default)]
pub struct Builder {
    pub(super) model: Option<Model>,
    config: Option<Value>,
    rows: Vec<Value>,
    variables: Vec<(OsString, OsString)>,
    launcher: Vec<OsString>,
    home: Option<PathBuf>,
    package: Option<PathBuf>,
}

impl Builder {
    /// The plugin's whole config.
    pub fn config(self, config: Value) -> Self {
        Self { config: Some(config), ..self }
    }

    /// One more patch row for the Harness, applied after those that this kit sets.
    pub fn row(mut self, row: Value) -> Self {
        self.rows.push(row);
        self
    }

    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// A command that is given the Harness's command line, and must replace itself with it.
    pub fn launcher(self, command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { launcher: command.into_iter().map(Into::into).collect(), ..self }
    }

    /// A directory that is kept between runs, in place of a throwaway one.
    pub fn home(self, dir: PathBuf) -> Self {
        Self { home: Some(dir), ..self }
    }

    /// The package to install, in place of the one under test.
    pub fn package(self, dir: PathBuf) -> Self {
        Self { package: Some(dir), ..self }
    }

    /// Sets everything up, and leaves the Harness stopped.
    pub fn install(mut self) -> Result<Harness> {
        let packed = self.package.take().map_or_else(package::under_test, Ok)?;
        let home = self.home.take().map_or_else(Home::throwaway, |dir| Ok(Home::at(dir)))?;
        home.install(&packed)?;
        self.build(home)
    }

    /// A stopped Harness with no profile yet, outside the checkout. [`Harness::manage_plugins`] installs into it.
    pub fn without_plugin(self) -> Result<Harness> {
        self.build(Home::throwaway_in("/var/tmp".as_ref())?)
    }

    fn build(self, home: Home) -> Result<Harness> {
        // This row cannot load without an office runtime, and says so at each boot.
        let mut rows = vec![disabled("office-to-pdf")];
        if self.model.is_some() {
            rows.extend(
                ["session-title-llm", "session-log-deepseek", "plugin-package-inventory-deepseek"].map(disabled),
            );
            rows.push(
                json!({ "id": "llm-deepseek", "config": { "retryPolicy": { "mode": "normal", "maxRetries": 0 } } }),
            );
        }
        rows.extend(self.rows);
        home.furnish(&rows)?;

        let mut harness = Harness {
            port: 0,
            command: self.launcher.into_iter().chain([runtime::dsh()?.into()]).collect(),
            variables: self.variables,
            model: self.model,
            state_dir: None,
            api: Api::new()?,
            process: None,
            home,
        };
        if let Some(config) = self.config {
            harness.configure(config)?;
        }
        Ok(harness)
    }

    pub async fn start(self) -> Result<Harness> {
        let mut harness = self.install()?;
        harness.start().await?;
        Ok(harness)
    }
}

fn disabled(id: &str) -> Value {
    json!({ "id": id, "disabled": true })
}
