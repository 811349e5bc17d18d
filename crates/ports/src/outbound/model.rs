//! One call to the Harness's model, with no tools and no Session.

use std::time::Duration;

use async_trait::async_trait;

use crate::records::tokens::Tokens;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelCall {
    pub system: String,
    pub text: String,
    /// `u32::MAX` asks for the limit that a Session's calls have. Only the start of such an answer is returned.
    pub max_tokens: u32,
    pub timeout: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    pub tokens: Tokens,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// 401, 402, 429, 5xx or the network. Only a trial shows whether other calls fail too.
    #[error("{detail}")]
    Provider { detail: String, retry_after: Option<Duration> },
    #[error("the model did not answer in time")]
    TimedOut,
    #[error("{0}")]
    Other(String),
}

#[async_trait]
pub trait Model: Send + Sync {
    async fn complete(&self, call: &ModelCall) -> Result<Completion, ModelError>;

    /// `provider/model`: where a call would go now, and with which a worker would be loaded.
    async fn name(&self) -> Result<String, ModelError> {
        Ok(String::new())
    }
}
