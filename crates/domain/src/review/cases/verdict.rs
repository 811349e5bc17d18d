//! `superagent_verdict`.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::NewVerdict;

use crate::change::draft::Draft;
use crate::concierge::Concierge;
use crate::review::verdict;
use crate::ticket::repeats;

impl Concierge {
    pub(crate) async fn take_verdict(&self, caller: &Caller, mut new: NewVerdict) -> Result<(), Error> {
        let (id, reviewer) = self.as_reviewer(caller).await?;
        new.findings.retain(|finding| !finding.trim().is_empty());
        verdict::validate(&new)?;
        self.screen_words(&id, [&mut new.summary].into_iter().chain(&mut new.findings)).await?;
        let apply = |draft: &mut Draft, ticket: &mut _| verdict::apply(draft, ticket, reviewer, &new);
        let call = self.call.as_deref();
        self.change_ticket(&id, |draft, ticket| Ok(repeats::once(draft, ticket, call, apply)?)).await.map(drop)
    }
}
