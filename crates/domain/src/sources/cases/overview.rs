//! `superagent_sources`: what came in, what was decided and what went out.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::SourcesQuery;
use concierge_ports::inbound::views::sources::{
    ChannelSurvey, DecisionLine, DroppedLine, HealthView, IntakeCounts, PolicyLine, SourceLine, SourcesOverview,
    TriggerLine,
};
use concierge_ports::records::assessment::Decision;
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::installation::Tally;
use concierge_ports::records::source::Source;
use concierge_ports::records::trigger::Trigger;
use concierge_ports::store::traits::TriggerQuery;
use concierge_ports::why::Why;

use crate::concierge::Concierge;
use crate::sources::shown;
use crate::text::{self, fence};

impl Concierge {
    pub(crate) async fn survey_sources(&self, caller: &Caller, survey: SourcesQuery) -> Result<SourcesOverview, Error> {
        self.as_router(caller).await?;
        let (store, limit) = (self.store(), survey.limit.clamp(1, 50));
        let query = TriggerQuery::Of { source: survey.source, disposition: survey.disposition };
        let (policy, secrets) = (self.policy().await?, self.known_secrets().await?);
        let in_state = async |state| store.outbounds(Some(state), limit).await;
        let dropped = |message: Outbound| DroppedLine {
            id: message.id,
            ticket: message.ticket_id,
            reason: message.reason.as_ref().map(Why::english),
        };
        let shortened = |message| {
            let message = shown::outbound(&secrets, message);
            Outbound { text: text::summarize(&message.text, 120), ..message }
        };
        let (sources, decisions) = (store.sources().await?, store.decisions(limit).await?);
        let triggers = store.triggers(query, limit).await?;
        Ok(SourcesOverview {
            sources: sources.into_iter().map(|source| source_line(shown::source(&secrets, source))).collect(),
            triggers: triggers.into_iter().map(|trigger| trigger_line(&shown::trigger(&secrets, trigger))).collect(),
            channels: ChannelSurvey {
                pending: in_state(OutboundState::Pending).await?.len(),
                sent: in_state(OutboundState::Sent).await?.len(),
                dropped: in_state(OutboundState::Dropped).await?.into_iter().map(dropped).collect(),
                recent: store.outbounds(None, limit).await?.into_iter().map(shortened).collect(),
            },
            intake: self.intake_counts().await?,
            decisions: decisions
                .into_iter()
                .map(|decision| decision_line(shown::decision(&secrets, decision)))
                .collect(),
            policy: PolicyLine { revision: policy.revision, origin: policy.origin },
        })
    }

    pub(crate) async fn intake_counts(&self) -> Result<IntakeCounts, Error> {
        let tallies = self.store().tallies().await?;
        let [received, filtered, own_dropped] = [Tally::Received, Tally::Filtered, Tally::OwnDropped]
            .map(|tally| tallies.get(&tally).copied().unwrap_or(0));
        Ok(IntakeCounts { received, filtered, own_dropped })
    }
}

fn source_line(Source { id, kind, enabled, cursor, health, token_fingerprint, .. }: Source) -> SourceLine {
    SourceLine { id, kind, enabled, cursor, health: health.map(HealthView::english), token: token_fingerprint }
}

fn trigger_line(trigger: &Trigger) -> TriggerLine {
    TriggerLine {
        id: trigger.id.clone(),
        source: trigger.source.clone(),
        thread: trigger.thread_key.clone(),
        actor: trigger.actor.as_ref().map(|actor| fence::defuse(&text::summarize(actor, 60))),
        human: trigger.human,
        addressed: trigger.addressed,
        disposition: trigger.disposition,
        reason: trigger.reason.clone(),
        text: fence::trigger(trigger, &text::summarize(&trigger.text, 120)),
    }
}

fn decision_line(Decision { trigger_id, state, verdict, reason, policy_revision, .. }: Decision) -> DecisionLine {
    let reason = reason.as_ref().map(Why::english);
    DecisionLine { trigger: trigger_id, state, verdict, reason, policy_revision, gate: "inferred" }
}
