//! The assessor's policy, and its revisions.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::assessment::Policy;
use concierge_ports::records::log::LogKind;
use concierge_ports::store::change::Write;
use concierge_ports::why::{self, Why};

use crate::concierge::{Concierge, retrying};
use crate::limits;
use crate::sources::assessment;

impl Concierge {
    /// The current revision.
    pub async fn policy(&self) -> Result<Policy, Error> {
        Ok(self.store().policies(1).await?.pop().unwrap_or_else(assessment::built_in_policy))
    }

    /// Latest first, ending with the built-in one.
    pub async fn policy_history(&self) -> Result<Vec<Policy>, Error> {
        Ok(self.store().policies(u32::MAX).await?.into_iter().chain([assessment::built_in_policy()]).collect())
    }

    /// The same text again makes no new revision.
    pub async fn set_policy(&self, text: &str, origin: &str) -> Result<Policy, Error> {
        limits::required_text(why::policy_text(), text)?;
        limits::at_most(why::policy_name(), text, limits::POLICY_CHARS)?;
        let text = self.scrubbed(text).await?;
        let text = text.as_str();
        retrying(|| async {
            let mut policy = self.policy().await?;
            let mut draft = self.draft();
            if policy.text != text {
                policy = Policy {
                    revision: policy.revision + 1,
                    text: text.into(),
                    origin: origin.into(),
                    created_at: draft.now,
                };
                draft.write(Write::InsertPolicy(policy.clone()));
                draft.log_general(LogKind::PolicySaved, Why::quote(policy.revision));
            }
            self.commit(draft).await.map(|()| policy)
        })
        .await
    }
}
