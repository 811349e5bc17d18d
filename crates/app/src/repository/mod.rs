//! The repositories on this machine, as adding a project sees them.

mod commands;
mod node_server;

use std::env;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use concierge_ports::outbound::project_folders::{ProjectFolders, ProjectKeys, Proposal};
use concierge_ports::records::checkout::Project;
use concierge_ports::why::Why;
use serde_json::json;

use self::commands::Commands;
use crate::{config, system};

const PROGRAM_ENDINGS: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };

pub struct LocalFolders;

fn is_installed(program: &str) -> bool {
    let has_it = |folder: PathBuf| PROGRAM_ENDINGS.iter().any(|end| folder.join(format!("{program}{end}")).is_file());
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(has_it)
}

#[async_trait]
impl ProjectFolders for LocalFolders {
    fn read(&self, name: &str, keys: &ProjectKeys) -> Result<Project, Why> {
        config::added_project(name, keys)
    }

    fn real_path(&self, written: &str) -> Option<String> {
        let path = match written.strip_prefix('$') {
            Some(rest) => {
                let (variable, below) = rest.split_once('/').unwrap_or((rest, ""));
                PathBuf::from(env::var_os(variable)?).join(below)
            }
            None => system::with_home(written.into()),
        };
        let real = dunce::canonicalize(Some(path).filter(|path| path.is_absolute())?).ok()?;
        real.into_os_string().into_string().ok()
    }

    fn propose(&self, path: &str) -> Result<Proposal, Why> {
        let guessed = commands::guess(Path::new(path), &is_installed);
        let Commands { setup, check, preview, keep, missing } =
            guessed.map_err(|error| Why::quote(format!("{error:#}")))?;
        let [setup, check] = [setup, check].map(|steps| (!steps.is_empty()).then(|| steps.join(" && ")));
        let keep = Some(keep).filter(|keep| !keep.is_empty());
        let keys =
            [("setup", json!(setup)), ("check", json!(check)), ("preview", json!(preview)), ("keep", json!(keep))];
        let keys = keys.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value));
        Ok(Proposal { keys: keys.collect(), missing_tools: missing.into_iter().map(Into::into).collect() })
    }

    async fn base_name(&self, project: &Project) -> Result<String, Why> {
        concierge_git::base_of(project).await.map(|base| base.name).map_err(|error| error.why())
    }
}
