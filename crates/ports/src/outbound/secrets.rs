//! Reading the secrets that the config and the Sources point to.

use async_trait::async_trait;
use secrecy::SecretString;

use crate::records::source::SecretPlace;

/// Where secrets are kept. Each call reads afresh and trims. An error says what is wrong, and holds no secret.
#[async_trait]
pub trait Secrets: Send + Sync {
    async fn in_file(&self, path: &str) -> Result<SecretString, String>;
    async fn in_variable(&self, name: &str) -> Result<SecretString, String>;

    async fn at(&self, place: &SecretPlace) -> Result<SecretString, String> {
        match place {
            SecretPlace::File(path) => self.in_file(path).await,
            SecretPlace::Variable(name) => self.in_variable(name).await,
        }
    }
}
