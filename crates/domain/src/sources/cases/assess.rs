//! Assessing admitted messages that do not address us.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::assessor::{Opinion, Question};
use concierge_ports::outbound::model::ModelError;
use concierge_ports::records::assessment::{Decision, Verdict};
use concierge_ports::records::incident::Service;
use concierge_ports::records::source::Source;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::records::trigger::Trigger;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Followers;
use concierge_ports::why;
use serde_json::Value;

use crate::change::draft::Draft;
use crate::change::notice;
use crate::concierge::agenda::{Agenda, Job, Work};
use crate::concierge::{Concierge, retrying};
use crate::outages::incident::{self, Failure};
use crate::sources::assessment;
use crate::sources::gate::{self, Admitted};
use crate::text::{self, scrub};
use crate::ticket::{allowance, cost, holds};

/// A pending decision's surroundings, as they are now.
struct DecisionInputs {
    source: Option<Source>,
    trigger: Option<Trigger>,
    followers: Followers,
}

/// What the model was asked, and what came of it.
struct AssessorCall {
    policy_revision: u32,
    context: Value,
    model: String,
    opinion: Result<Opinion, ModelError>,
    /// Set if a trial has failed too, so that the failure says nothing of this message.
    outage: Option<(Service, Failure)>,
}

impl Concierge {
    pub(crate) async fn due_assessments(&self) -> Result<Agenda, Error> {
        let mut agenda = Agenda::default();
        let pending = self.store().pending_decisions(self.settings.assessor_batch).await?;
        if pending.is_empty() {
            return Ok(agenda);
        }
        let (global, now) = (self.global_state().await?, self.ports.clock.now());
        if holds::is_general(&self.settings, &global) || self.is_default_model_down(&global.installation).await {
            agenda.next = allowance::is_day_spent(&self.settings, &global).then_some(global.today.end);
            return Ok(agenda);
        }
        for decision in pending {
            match assessment::due(&decision, now) {
                due if due > now => agenda.no_later_than(Some(due.min(now + self.settings.assessor_tick))),
                _ => agenda.jobs.push(Job::new(
                    &format!("assess:{}", decision.id),
                    decision.revision,
                    Work::Assess(Box::new(decision)),
                )),
            }
        }
        Ok(agenda)
    }

    pub(crate) async fn assess(&self, decision: &Decision) -> Result<(), Error> {
        if !self.is_undecided(decision).await? {
            return Ok(());
        }
        let call = self.ask_assessor(decision).await?;
        retrying(|| async {
            let mut draft = self.draft();
            if self.is_undecided(decision).await? {
                self.conclude(&mut draft, decision.clone(), call.as_ref()).await?;
            }
            self.commit(draft).await
        })
        .await
    }

    async fn is_undecided(&self, listed: &Decision) -> Result<bool, Error> {
        Ok(self.store().decision(&listed.trigger_id).await?.is_some_and(|stored| stored.revision == listed.revision))
    }

    async fn decision_inputs(&self, decision: &Decision) -> Result<DecisionInputs, Error> {
        Ok(DecisionInputs {
            source: self.source(&decision.source).await?,
            trigger: self.store().trigger(&decision.trigger_id).await?,
            followers: self.store().followers(&decision.thread_key).await?,
        })
    }

    fn gate_again<'a>(&self, inputs: &'a DecisionInputs) -> Result<(Admitted<'a>, &'a Source), &'static str> {
        let (source, trigger) = inputs.source.as_ref().zip(inputs.trigger.as_ref()).ok_or("source_removed")?;
        if !source.enabled {
            return Err("source_disabled");
        }
        let scope = self.scope(source, trigger.channel.as_ref().map_or(&Value::Null, |channel| &channel.address));
        Ok((gate::admit(&source.common().policy, scope, trigger, &inputs.followers)?, source))
    }

    /// Asks the model, unless the gate alone decides.
    async fn ask_assessor(&self, decision: &Decision) -> Result<Option<AssessorCall>, Error> {
        let inputs = self.decision_inputs(decision).await?;
        let gated = self.gate_again(&inputs).ok().filter(|_| self.settings.semantic_assessment);
        let Some((admitted, source)) = gated else { return Ok(None) };
        let thread_remarks = self.thread_remarks(admitted.trigger(), &decision.background, &inputs.followers).await?;
        let mut context =
            assessment::context(&admitted, decision, &source.common().policy, &thread_remarks, &inputs.followers);
        scrub::secrets_in_json(&*self.known_secrets().await?, &mut context);
        let policy = self.policy().await?;
        let question = Question {
            policy: policy.text,
            context: format!("{context:#}"),
            chinese: text::wants_chinese(self.settings.language, &admitted.trigger().text),
            timeout: self.settings.assessor_timeout,
        };
        let model = self.default_model().await.unwrap_or_default();
        let opinion = self.ports.assessor.assess(&question).await;
        let mut outage = None;
        if let Err(ModelError::Provider { .. } | ModelError::Other(_)) = opinion {
            let model = Service::Model(self.default_model().await?);
            // The assessor's call is much like a trial, so the two failing together leave no doubt.
            outage = self.trial(&model).await?.map(|failure| (model, Failure { is_inconclusive: false, ..failure }));
        }
        Ok(Some(AssessorCall { policy_revision: policy.revision, context, model, opinion, outage }))
    }

    async fn conclude(
        &self,
        draft: &mut Draft<'_>,
        mut decision: Decision,
        call: Option<&AssessorCall>,
    ) -> Result<(), Error> {
        if let Some(AssessorCall { policy_revision, context, model, opinion, .. }) = call {
            (decision.policy_revision, decision.context) = (Some(*policy_revision), context.clone());
            let tokens = opinion.as_ref().map_or(Tokens::default(), |opinion| opinion.tokens);
            cost::book(draft, self.ports.clock.day_of(draft.now), None, model, tokens);
        }
        let inputs = self.decision_inputs(&decision).await?;
        let (admitted, source) = match self.gate_again(&inputs) {
            Ok(gated) => gated,
            Err(reason) => {
                assessment::decide(draft, &mut decision, Verdict::Ignore, why::gate_refused(reason));
                return Ok(());
            }
        };
        let answer = match call.map(|call| &call.opinion) {
            // The gate refused it a moment ago and admits it now, so it stays due.
            None if self.settings.semantic_assessment => return Ok(()),
            None => Ok((Verdict::Accept, why::assessment_is_off())),
            Some(Ok(Opinion { answer: Ok((verdict, reason)), .. })) => {
                decision.context["verdict_basis"] = "model".into();
                Ok((*verdict, assessment::short_reason(reason)))
            }
            Some(Ok(Opinion { answer: Err(answer), .. })) => Err(why::assessor_answer_unusable(answer)),
            Some(Err(_)) if let Some((model, failure)) = call.and_then(|call| call.outage.as_ref()) => {
                let mut installation = self.store().installation().await?;
                incident::record_failure(
                    draft,
                    &mut installation,
                    model,
                    &failure.detail,
                    vec![notice::fallback(&self.settings)],
                );
                incident::trial_failed(draft, &mut installation, model, failure);
                return Ok(());
            }
            Some(Err(error)) => Err(why::assessor_failed(error.why())),
        };
        match answer {
            Err(why) => assessment::defer(draft, &mut decision, &why),
            Ok((verdict, reason)) => {
                let mut followers = inputs.followers.clone();
                if let Some(accepted) = assessment::narrow(draft, admitted, verdict, &mut followers) {
                    self.start_work(draft, &accepted, source, &decision.background, &mut followers).await?;
                }
                draft.write(Write::CheckSource { id: source.id.clone(), revision: source.revision });
                assessment::decide(draft, &mut decision, verdict, reason);
            }
        }
        Ok(())
    }
}
