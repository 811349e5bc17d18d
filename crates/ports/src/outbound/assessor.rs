//! Asking a model whether an admitted message is a request for us.

use std::time::Duration;

use async_trait::async_trait;

use crate::outbound::model::ModelError;
use crate::records::assessment::Verdict;
use crate::records::tokens::Tokens;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub policy: String,
    /// The message and its surroundings, with all outside text fenced.
    pub context: String,
    /// Whether the reason is to be in Chinese rather than in English.
    pub chinese: bool,
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opinion {
    /// A verdict and its reason, or the model's raw answer if it could not be understood.
    pub answer: Result<(Verdict, String), String>,
    pub tokens: Tokens,
}

#[async_trait]
pub trait Assessor: Send + Sync {
    async fn assess(&self, question: &Question) -> Result<Opinion, ModelError>;
}
