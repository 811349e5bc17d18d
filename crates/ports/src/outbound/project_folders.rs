//! What adding a project needs from this machine.

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::records::checkout::Project;
use crate::why::Why;

/// A project as the config would have it.
pub type ProjectKeys = Map<String, Value>;

/// What a repository's files suggest.
#[derive(Clone, Debug, Default)]
pub struct Proposal {
    pub keys: ProjectKeys,
    /// The programs that the files call for, and that are not installed. No proposed command uses one.
    pub missing_tools: Vec<String>,
}

#[async_trait]
pub trait ProjectFolders: Send + Sync {
    /// Reads a project by the rules of the config. It looks at no file.
    fn read(&self, name: &str, keys: &ProjectKeys) -> Result<Project, Why>;
    /// The path with no link in it. It may begin with `~` or a `$VARIABLE`. Unset if it is relative or leads nowhere.
    fn real_path(&self, written: &str) -> Option<String>;
    fn propose(&self, path: &str) -> Result<Proposal, Why>;
    /// The name of the branch that work would start from. Fails if the folder is no repository to work on.
    async fn base_name(&self, project: &Project) -> Result<String, Why>;
}
