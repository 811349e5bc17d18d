//! Reading the secrets that the config, the Sources and the projects point to.

use async_trait::async_trait;
use secrecy::SecretString;

use crate::records::checkout::Project;
use crate::records::source::SecretPlace;
use crate::why::Why;

/// A file of a project's `copy`. It has no `Debug`, so that it cannot reach a log.
#[derive(Clone)]
pub struct CopiedFile {
    /// The path, relative to the top of the repository.
    pub path: String,
    pub content: Vec<u8>,
}

/// Reads secrets. Each call reads the value afresh and trims it. An error says what is wrong, and holds no secret.
#[async_trait]
pub trait Secrets: Send + Sync {
    async fn in_file(&self, path: &str) -> Result<SecretString, Why>;
    async fn in_variable(&self, name: &str) -> Result<SecretString, Why>;
    /// The files of the project's `copy`, as the operator has them now.
    async fn copied_from(&self, project: &Project) -> Result<Vec<CopiedFile>, Why>;
    /// The files of `copy` that the clone in this directory was given, as they are now. A directory that is not a clone
    /// has none.
    async fn copied_into(&self, directory: &str) -> Result<Vec<CopiedFile>, Why>;
}

impl dyn Secrets + '_ {
    pub async fn at(&self, place: &SecretPlace) -> Result<SecretString, Why> {
        match place {
            SecretPlace::File(path) => self.in_file(path).await,
            SecretPlace::Variable(name) => self.in_variable(name).await,
            SecretPlace::Inline(secret) => Ok(secret.as_str().into()),
        }
    }
}
