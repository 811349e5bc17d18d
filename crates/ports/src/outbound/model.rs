//! One call to the Harness's model, with no tools and no Session.

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::records::tokens::Tokens;
use crate::why::{self, Why};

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
#[error("{}", self.why().english())]
pub enum ModelError {
    /// The provider answered 401, 402, 429 or 5xx, or could not be reached. Only a trial call shows whether other calls
    /// fail too.
    Provider {
        detail: String,
        retry_after: Option<Duration>,
    },
    TimedOut,
    Other(String),
}

impl ModelError {
    pub fn why(&self) -> Why {
        match self {
            Self::Provider { detail, .. } | Self::Other(detail) => Why::quote(detail),
            Self::TimedOut => why::model_timed_out(),
        }
    }
}

/// A model that a Harness has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[ts(optional_fields)]
pub struct OfferedModel {
    /// The model's name, as `provider/model`.
    pub name: String,
    /// The provider's own description of the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

#[async_trait]
pub trait Model: Send + Sync {
    /// Calls the named `provider/model`, or the Harness's default model if none is named.
    async fn complete(&self, model: Option<&str>, call: &ModelCall) -> Result<Completion, ModelError>;

    /// Lists the default model, and then the other models of its provider. The list is empty if they are not known.
    async fn offered(&self) -> Result<Vec<OfferedModel>, ModelError>;

    /// Returns the default model's name, as `provider/model`.
    async fn name(&self) -> Result<String, ModelError>;
}
