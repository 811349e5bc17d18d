//! Folders that all exist and are repositories, unless their name says otherwise.

use async_trait::async_trait;
use concierge_ports::outbound::project_folders::{ProjectFolders, ProjectKeys, Proposal};
use concierge_ports::records::checkout::Project;
use concierge_ports::why::{self, Why};

pub struct FakeFolders;

#[async_trait]
impl ProjectFolders for FakeFolders {
    fn read(&self, _: &str, keys: &ProjectKeys) -> Result<Project, Why> {
        let text = |key: &str| keys.get(key).and_then(|value| value.as_str()).map(String::from);
        let path = text("path").ok_or_else(|| why::value_required("path"))?;
        Ok(Project { path, setup: text("setup"), check: text("check"), ..Project::default() })
    }

    /// The home is `/home/me`, and `/link` leads to the root.
    fn real_path(&self, written: &str) -> Option<String> {
        let path = written.strip_prefix("/link").unwrap_or(written).replace('~', "/home/me");
        path.starts_with('/').then_some(path)
    }

    fn propose(&self, _: &str) -> Result<Proposal, Why> {
        Ok(Proposal { keys: ProjectKeys::from_iter([("check".into(), "check".into())]), missing_tools: Vec::new() })
    }

    async fn base_name(&self, project: &Project) -> Result<String, Why> {
        if project.path.ends_with("plain") { Err(Why::quote("it is no repository")) } else { Ok("main".into()) }
    }
}
