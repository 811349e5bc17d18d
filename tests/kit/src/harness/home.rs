//! The files of one Harness installation.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{package, paths};

pub(super) struct Home {
    pub root: PathBuf,
    throwaway: Option<TempDir>,
}

impl Home {
    /// A home that is removed on drop.
    pub fn throwaway() -> Result<Self> {
        Self::throwaway_in(&paths::scratch()?)
    }

    pub fn throwaway_in(homes: &Path) -> Result<Self> {
        let keep = std::env::var_os("CONCIERGE_KEEP_HOMES").is_some();
        let dir = tempfile::Builder::new().prefix("home-").disable_cleanup(keep).tempdir_in(homes)?;
        Ok(Self { root: dir.path().to_owned(), throwaway: Some(dir) })
    }

    pub fn at(root: PathBuf) -> Self {
        Self { root, throwaway: None }
    }

    pub fn is_throwaway(&self) -> bool {
        self.throwaway.is_some()
    }

    pub fn dsh_home(&self) -> PathBuf {
        self.root.join("dsh")
    }

    pub fn workspace(&self) -> PathBuf {
        self.root.join("workspace")
    }

    pub fn console(&self) -> PathBuf {
        self.root.join("console.log")
    }

    pub fn wheel_fix(&self) -> PathBuf {
        self.root.join("wheel-fix.cjs")
    }

    pub fn launch_patch(&self) -> PathBuf {
        self.root.join("launch.patch.yml")
    }

    pub fn plugin(&self) -> PathBuf {
        self.profile().join("node_modules").join(package::NAME)
    }

    pub fn patch(&self) -> PathBuf {
        self.profile().join("cordis.patch.yml")
    }

    fn profile(&self) -> PathBuf {
        self.dsh_home().join("profiles/web")
    }

    /// Writes what lies outside the Harness's own home.
    pub fn furnish(&self, launch_rows: &[Value]) -> Result<()> {
        fs::create_dir_all(self.workspace())?;
        fs::write(self.console(), "")?;
        fs::write(self.wheel_fix(), include_str!("../../../../crates/app/plugin/scripts/wheel-fix.cjs"))?;
        write_json(&self.launch_patch(), &json!(launch_rows))
    }

    /// Does what `dsh plugin add` does, without pnpm. A profile that exists keeps its settings.
    pub fn install(&self, packed: &Path) -> Result<()> {
        package::install(packed, &self.plugin())?;
        let manifest = self.profile().join("package.json");
        if !manifest.exists() {
            let plugin: Value = serde_json::from_slice(&fs::read(self.plugin().join("package.json"))?)?;
            let bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", package::NAME];
            let profile = json!({
                "name": "dsh-profile-web",
                "private": true,
                "dependencies": { package::NAME: plugin["version"] },
                "dsh": { "profile": { "bundles": bundles } },
            });
            write_json(&manifest, &profile)?;
            self.configure(None)?;
        }
        Ok(())
    }

    /// Writes the profile's patch file, which a running Harness watches.
    pub fn configure(&self, config: Option<&Value>) -> Result<()> {
        let welcomed = json!({ "id": "ui-settings-general", "config": { "welcomeNoticeVersion": "2026-09-28.1" } });
        let plugin = config.map(|config| json!({ "id": "concierge", "config": config }));
        write_json(&self.patch(), &std::iter::once(welcomed).chain(plugin).collect())
    }
}

/// JSON is also YAML, so this writes patch files too.
fn write_json(path: &Path, value: &Value) -> Result<()> {
    Ok(fs::write(path, format!("{value:#}\n"))?)
}
