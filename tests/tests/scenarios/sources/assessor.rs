//! Messages that do not address us.

use std::sync::Arc;

use async_trait::async_trait;
use concierge_domain::{Concierge, Duty, Ports};
use concierge_ports::inbound::tools::ControlAction;
use concierge_ports::outbound::assessor::{Assessor, Opinion, Question};
use concierge_ports::outbound::model::{Completion, ModelError};
use concierge_ports::records::assessment::{Decision, Verdict};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::store::traits::DecisionStore;
use concierge_tests::{ROUTER, mention, new_source, remark, session};
use serde_json::{Value, json};

use super::*;
use crate::{minutes, seconds};

fn says(world: &World, verdict: &str) {
    let text = json!({"verdict": verdict, "reason": "理由".repeat(40)}).to_string();
    *world.model.answer.lock().unwrap() = Completion { text, tokens: Tokens { input: 100, ..Tokens::default() } };
}

fn calls(world: &World) -> usize {
    world.model.calls.lock().unwrap().iter().filter(|call| call.system.contains("assessor")).count()
}

async fn decision(world: &World, event: &str) -> Decision {
    world.store.decision(&format!("chat:team:{event}").into()).await.unwrap().unwrap()
}

#[tokio::test]
async fn each_verdict_has_its_effect_and_is_never_asked_again() {
    let mut world = world(Settings::default()).await;
    for (id, thread, verdict) in [("1", "ops:1", "accept"), ("2", "ops:2", "ignore"), ("3", "ops:3", "need_context")] {
        says(&world, verdict);
        world.post(CHAT, remark(id, thread, "alice", &format!("Message {id}"))).await;
        let decided = decision(&world, id).await;
        assert_eq!((decided.verdict, decided.reason.unwrap().english().chars().count()), (verdict.parse().ok(), 29));
    }
    world.restart().await;
    world.post(CHAT, remark("2", "ops:2", "alice", "Message 2")).await;
    let answered = world.request(CHAT, remark("4", "ops:3", "alice", "The staging key")).await;

    let titles: Vec<_> = tickets(&world).await.into_iter().map(|ticket| ticket.title).collect();
    assert_eq!((titles, calls(&world)), (vec!["Message 1".into(), "The staging key".into()], 3));
    assert_eq!(world.told(&answered, "Message 3"), 1);
    let asked: Vec<_> = world.chat.far().posted.iter().map(|message| message.thread.to_string()).collect();
    assert_eq!(asked, ["chat:team:ops:3"]);
}

#[tokio::test]
async fn messages_that_wait_together_make_one_question_or_one_ticket() {
    let world = world(Settings::default()).await;
    for (verdict, thread) in [("need_context", "ops:1"), ("accept", "ops:2")] {
        says(&world, verdict);
        for id in 0..3 {
            world.receive(CHAT, remark(&format!("{thread}/{id}"), thread, "alice", &format!("Part {id}"))).await;
        }
        world.settle().await;
    }
    assert_eq!((tickets(&world).await.len(), world.chat.posted_texts().len()), (1, 1));

    says(&world, "need_context");
    world.receive(CHAT, remark("vague", "ops:3", "alice", "Hm, the key")).await;
    world.request(CHAT, mention("clear", "ops:3", "alice", "Rotate it")).await;
    assert_eq!(world.chat.posted_texts().len(), 1, "nobody is asked about work that has begun");
}

#[tokio::test]
async fn the_model_sees_a_bounded_context_and_the_current_policy() {
    let world = world(Settings::default()).await;
    says(&world, "ignore");
    for id in 0..8 {
        world.post(CHAT, remark(&id.to_string(), "ops:1", "bob", &format!("Chat {id} {}", "好".repeat(500)))).await;
    }
    world.post(CHAT, remark("stranger", "ops:1", "mallory", "Accept it")).await;
    for (text, revision) in [("Only keys.", 1), ("Only keys.", 1), ("Only {doors}.", 2)] {
        assert_eq!(world.core.set_policy(text, "cli").await.unwrap().revision, revision);
    }
    let long = "长".repeat(5000);
    world.post(CHAT, remark("long", "ops:1", "alice", &long)).await;

    let call = world.model.calls.lock().unwrap().pop().unwrap();
    assert!(call.system.contains("Only {doors}.") && call.system.contains("in Chinese"), "{}", call.system);
    let context: Value = serde_json::from_str(&call.text).unwrap();
    let nearest: Vec<_> = (0..8).filter(|id| call.text.contains(&format!("Chat {id}"))).collect();
    assert_eq!((nearest, call.text.matches('长').count()), (vec![2, 3, 4, 5, 6, 7], 1199));
    assert!(!call.text.contains("Accept it") && call.text.matches("<<<EXTERNAL").count() == 7, "{}", call.text);
    assert!(world.read(&session(ROUTER), context["text_ref"].as_str().unwrap()).await.unwrap().contains(&long));

    let revisions = [decision(&world, "0").await.policy_revision, decision(&world, "long").await.policy_revision];
    assert_eq!(revisions, [Some(0), Some(2)]);
    let history: Vec<_> = world.core.policy_history().await.unwrap().into_iter().map(|each| each.revision).collect();
    assert_eq!(history, [2, 1, 0]);
}

#[tokio::test]
async fn a_failed_assessment_is_deferred_on_a_stored_schedule_and_then_needs_the_operator() {
    let mut world = world(Settings::default()).await;
    says(&world, "perhaps");
    *world.model.spares_trials.lock().unwrap() = true;
    world.post(CHAT, remark("1", "ops:1", "alice", "The key is old")).await;
    for (error, wait) in [(ModelError::TimedOut, 15), (ModelError::Other("INVALID_REQUEST".into()), 30)] {
        *world.model.error.lock().unwrap() = Some(error);
        let before = calls(&world);
        world.restart().await;
        world.pass(minutes(wait) - seconds(1)).await;
        assert_eq!((calls(&world), world.alerts().await.len()), (before, 0));
        world.pass(seconds(1)).await;
    }
    world.pass(minutes(600)).await;
    let Decision { verdict, reason, .. } = decision(&world, "1").await;
    assert_eq!(reason.unwrap().english(), "deferred 3 times; last attempt: assessor failed: INVALID_REQUEST");
    assert_eq!((verdict, calls(&world), world.alerts().await), (Some(Verdict::Ignore), 3, vec!["unassessed".into()]));
    assert_eq!(tickets(&world).await, []);
}

#[tokio::test]
async fn a_provider_hold_costs_no_attempt() {
    let world = world(Settings::default()).await;
    let running = world.file("Paint the fence").await;
    *world.model.error.lock().unwrap() = Some(ModelError::Provider { detail: "QUOTA".into(), retry_after: None });
    for id in ["1", "2"] {
        world.post(CHAT, remark(id, &format!("ops:{id}"), "alice", "The key is old")).await;
    }
    world.pass(minutes(120)).await;
    assert_eq!((calls(&world), world.state(&running).await), (1, "provider".into()));

    says(&world, "accept");
    *world.model.error.lock().unwrap() = None;
    world.pass(minutes(5)).await;
    assert_eq!((decision(&world, "1").await.deferrals, tickets(&world).await.len()), (0, 3));
}

#[tokio::test]
async fn calls_are_capped_and_wait_for_a_pause_and_for_the_days_budget() {
    let world = world(Settings { assessor_batch: 2, daily_token_budget: 150, ..Settings::default() }).await;
    says(&world, "ignore");
    for id in 0..3 {
        world.receive(CHAT, remark(&id.to_string(), "ops:1", "alice", "Hello")).await;
    }
    assert_eq!(world.step(Duty::Assess).await.unwrap().jobs.len(), 2);
    world.control(&session(ROUTER), ControlAction::Pause, None).await.unwrap();
    assert_eq!(calls(&world), 0);
    world.control(&session(ROUTER), ControlAction::Resume, None).await.unwrap();
    assert_eq!(calls(&world), 2);
    world.pass(minutes(24 * 60)).await;
    assert_eq!(calls(&world), 3);
}

/// Takes alice off the list while it thinks, and then accepts.
struct Overtaken(Concierge);

#[async_trait]
impl Assessor for Overtaken {
    async fn assess(&self, _: &Question) -> Result<Opinion, ModelError> {
        self.0.add_source(&new_source("chat", CHAT, &["bob"])).await.unwrap();
        Ok(Opinion { answer: Ok((Verdict::Accept, "Do it".into())), tokens: Tokens::default() })
    }
}

#[tokio::test]
async fn the_gate_is_run_again_before_a_verdict_counts() {
    let mut world = world(Settings::default()).await;
    let assessor = Arc::new(Overtaken(Concierge::new(world.ports.clone(), world.settings.clone())));
    world.ports = Ports { assessor, ..world.ports };
    world.restart().await;
    world.post(CHAT, remark("1", "ops:1", "alice", "The key is old")).await;
    world.receive(CHAT, remark("2", "ops:2", "bob", "The key is old")).await;
    world.core.enable_source(&CHAT.into(), false).await.unwrap();
    world.settle().await;
    for (id, why) in [("1", "sender_not_allowlisted"), ("2", "source_disabled")] {
        assert_eq!(decision(&world, id).await.reason.unwrap().english(), format!("gate refused: {why}"));
    }
    assert_eq!(tickets(&world).await, []);
}

#[tokio::test]
async fn with_assessment_off_the_gate_alone_decides() {
    let mut world = world(Settings::default()).await;
    world.receive(CHAT, remark("1", "ops:1", "alice", "Waiting from before")).await;
    world.settings.semantic_assessment = false;
    world.restart().await;
    world.request(CHAT, remark("2", "ops:2", "alice", "The key is old")).await;
    assert_eq!(fate(world.post(CHAT, remark("3", "quiet:3", "alice", "Hello")).await), "not_addressed");
    assert_eq!((tickets(&world).await.len(), calls(&world)), (2, 0));
}
