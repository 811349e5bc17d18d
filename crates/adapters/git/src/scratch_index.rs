//! A temporary index in the project's repository. The operator's own index is left alone.

use concierge_ports::outbound::repositories::RepositoryError;
use tempfile::TempDir;

use crate::git::{Git, failed, require_success};

const WHOLE_INDEX: [&str; 6] =
    ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false"];

pub struct ScratchIndex<'a> {
    git: Git<'a>,
    folder: TempDir,
}

impl<'a> ScratchIndex<'a> {
    /// Makes an index that holds all files of the commit, even if the operator's checkout is sparse.
    pub async fn of(git: Git<'a>, commit: &str) -> Result<Self, RepositoryError> {
        let index = Self { git, folder: tempfile::tempdir().map_err(failed)? };
        // In a partial clone, the `read-tree` of git 2.35 would fetch the content of every file.
        let entries = require_success(git.output(&["ls-tree", "-r", "-z", "--full-tree", commit]).await?)?;
        index.run(&["update-index", "-z", "--index-info"], &entries).await?;
        Ok(index)
    }

    /// Runs a git command on the index, and returns its standard output.
    pub async fn run(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>, RepositoryError> {
        let mut command = self.git.command(&[&WHOLE_INDEX[..], args].concat()).await?;
        command.env("GIT_INDEX_FILE", self.folder.path().join("index"));
        require_success(self.git.execute(&mut command, input).await?)
    }
}
