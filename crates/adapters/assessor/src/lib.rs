//! The Assessor port, as one tool-less call over the Model port.

mod answer;

use std::sync::Arc;

use async_trait::async_trait;
use concierge_ports::outbound::assessor::{Assessor, Opinion, Question};
use concierge_ports::outbound::model::{Model, ModelCall, ModelError};

const MAX_TOKENS: u32 = 300;

pub struct ModelAssessor(pub Arc<dyn Model>);

#[async_trait]
impl Assessor for ModelAssessor {
    async fn assess(&self, Question { policy, context, chinese, timeout }: &Question) -> Result<Opinion, ModelError> {
        let reason = if *chinese { "in Chinese, under 30 characters" } else { "in English, under 60 characters" };
        let system = format!(include_str!("prompt.md"), policy = policy, reason = reason);
        let call = ModelCall { system, text: context.clone(), max_tokens: MAX_TOKENS, timeout: *timeout };
        let completion = self.0.complete(None, &call).await?;
        Ok(Opinion { answer: answer::read(&completion.text).ok_or(completion.text), tokens: completion.tokens })
    }
}
