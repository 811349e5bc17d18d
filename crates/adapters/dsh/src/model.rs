//! The Model port, over the shim.

use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::model::{Completion, Model, ModelCall, ModelError, OfferedModel};

use crate::Bridge;
use crate::wire::Message;
use crate::wire::to_shim::{self, Complete, ListModels, ModelFailure, NameModel};

impl From<ModelFailure> for ModelError {
    fn from(ModelFailure { message, code, status, provider_retry_after_ms }: ModelFailure) -> Self {
        const OF_THE_PROVIDER: [&str; 8] =
            ["AUTH", "MISSING_CREDENTIAL", "QUOTA", "RATE_LIMIT", "SERVER", "TIMEOUT", "TRANSPORT", "STREAM_CLOSED"];
        let detail = format!("{code}: {message}");
        if OF_THE_PROVIDER.contains(&code.as_str()) || matches!(status, Some(401 | 402 | 429 | 500..)) {
            let retry_after = provider_retry_after_ms.and_then(|wait| Duration::try_from_secs_f64(wait / 1000.0).ok());
            Self::Provider { detail, retry_after }
        } else {
            Self::Other(detail)
        }
    }
}

impl Bridge {
    async fn about_models<M: Message>(&self, params: M) -> Result<M::Answer, ModelError> {
        let answer = tokio::time::timeout(Duration::from_secs(10), self.0.peer.call(params)).await;
        answer.map_err(|_| ModelError::TimedOut)?.map_err(|fault| ModelError::Other(fault.message))
    }
}

#[async_trait]
impl Model for Bridge {
    async fn name(&self) -> Result<String, ModelError> {
        self.about_models(NameModel).await
    }

    async fn offered(&self) -> Result<Vec<OfferedModel>, ModelError> {
        self.about_models(ListModels).await
    }

    async fn complete(
        &self,
        model: Option<&str>,
        ModelCall { system, text, max_tokens, timeout }: &ModelCall,
    ) -> Result<Completion, ModelError> {
        // The shim's own limit only frees the connection, so it comes a moment after ours.
        let timeout_ms = timeout.as_millis().saturating_add(1000).min(i32::MAX as u128);
        let max_tokens = Some(*max_tokens).filter(|limit| *limit != u32::MAX);
        let model = model.filter(|name| !name.is_empty()).map(Into::into);
        let params = Complete { model, system: system.clone(), text: text.clone(), max_tokens, timeout_ms };
        let answer = tokio::time::timeout(*timeout, self.0.peer.call(params)).await;
        let answer = answer.map_err(|_| ModelError::TimedOut)?;
        let to_shim::Completion { text, tokens, failure } = answer.map_err(|fault| ModelError::Other(fault.message))?;
        failure.map_or(Ok(Completion { text, tokens }), |failure| Err(failure.into()))
    }
}
