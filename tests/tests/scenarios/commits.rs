//! Commits that fail on cue.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use concierge_domain::{Concierge, Ports};
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Hold, Status};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::store::change::Change;
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::Commits;
use concierge_tests::{World, worker};
use mockall::{Sequence, mock};
use tokio::sync::Barrier;

mock! {
    Commits {}

    #[async_trait]
    impl Commits for Commits {
        async fn commit(&self, change: Change) -> StoreResult<()>;
        async fn prune(&self, until: Timestamp, remove: bool) -> StoreResult<Pruned>;
    }
}

/// Dropping the mock checks that each answer was asked for, and no more.
async fn ask_meeting(answers: Vec<StoreResult<()>>) -> Result<(), Error> {
    let (world, mut commits, mut order) = (World::new().await, MockCommits::new(), Sequence::new());
    for answer in answers {
        commits.expect_commit().once().in_sequence(&mut order).return_once(|_| answer);
    }
    let core = Concierge::new(Ports { commits: Arc::new(commits), ..world.ports.clone() }, world.settings.clone());
    core.ask(&Caller::Operator, Ask { text: "Paint the fence".into(), ..Ask::default() }).await.map(drop)
}

#[tokio::test]
async fn a_lost_race_is_decided_again() {
    assert_eq!(ask_meeting(vec![Err(StoreError::Conflict), Err(StoreError::Conflict), Ok(())]).await, Ok(()));
}

#[tokio::test]
async fn any_other_failure_reaches_the_caller_at_once() {
    let full = StoreError::Full;
    assert_eq!(ask_meeting(vec![Err(StoreError::Conflict), Err(full.clone())]).await, Err(Error::Store(full)));
}

#[tokio::test]
async fn while_spend_cannot_be_stored_no_budget_can_be_passed() {
    let none = || Settings { ticket_token_budget: 0, daily_token_budget: 0, ..Settings::default() };
    for (settings, own_budget, hours, may_call) in [
        (none(), None, 0, true),
        (none(), None, 4, false),
        (Settings::default(), None, 0, false),
        (none(), Some(1000), 0, false),
        (Settings { ticket_token_budget: 1000, ..none() }, None, 0, false),
        (Settings { daily_token_budget: 1000, ..none() }, None, 0, false),
    ] {
        let (world, mut commits) = (World::with(settings).await, MockCommits::new());
        let ask = Ask { text: "Paint".into(), budget_tokens: own_budget, ..Ask::default() };
        let ticket = world.open(&Caller::Operator, ask).await;
        commits.expect_commit().returning(|_| Err(StoreError::Full));
        let full = Concierge::new(Ports { commits: Arc::new(commits), ..world.ports.clone() }, world.settings.clone());
        world.clock.set(world.clock.now() + crate::minutes(60 * hours));
        let total = Tokens { input: 10, ..Tokens::default() };
        assert_eq!(full.may_call_model(&worker(&ticket), total, None, 0).await, Ok(may_call));
        assert_eq!(world.core.may_call_model(&worker(&ticket), total, None, 0).await, Ok(true), "once there is room");
    }
}

/// The first commit waits at the barrier twice: once it is decided, and before it is made.
struct Delayed(Arc<dyn Commits>, Barrier, AtomicBool);

#[async_trait]
impl Commits for Delayed {
    async fn commit(&self, change: Change) -> StoreResult<()> {
        if !self.2.swap(true, Ordering::Relaxed) {
            self.1.wait().await;
            self.1.wait().await;
        }
        self.0.commit(change).await
    }

    async fn prune(&self, until: Timestamp, remove: bool) -> StoreResult<Pruned> {
        self.0.prune(until, remove).await
    }
}

#[tokio::test]
async fn a_ticket_that_is_held_while_all_work_is_being_resumed_starts_too() {
    let world = World::new().await;
    world.control(&Caller::Operator, ControlAction::Pause, None).await.unwrap();
    let asked = world.core.ask(&Caller::Operator, Ask { text: "Paint".into(), ..Ask::default() }).await.unwrap();
    let Routed::NewTicket { ticket_id: ticket, .. } = asked.routed else { panic!("{asked:?}") };
    let delayed = Arc::new(Delayed(world.ports.commits.clone(), Barrier::new(2), AtomicBool::new(false)));
    let command_line =
        Concierge::new(Ports { commits: delayed.clone(), ..world.ports.clone() }, world.settings.clone());
    let queue_steps = async {
        delayed.1.wait().await;
        assert!(!world.ticket(&ticket).await.has(Hold::Paused));
        world.settle().await;
        assert!(world.ticket(&ticket).await.has(Hold::Paused));
        delayed.1.wait().await;
    };
    let resume = command_line.control(&Caller::Operator, Control::new(ControlAction::Resume, None));
    tokio::join!(resume, queue_steps).0.unwrap();
    world.settle().await;
    assert_eq!(world.ticket(&ticket).await.status(), Status::Running);
}
