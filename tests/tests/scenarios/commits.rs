//! Commits that fail on cue.

use std::sync::Arc;

use async_trait::async_trait;
use concierge_domain::{Concierge, Ports};
use concierge_ports::{Ask, Caller, Change, Commits, Desk, Error, StoreError, StoreResult};
use concierge_tests::World;
use mockall::{Sequence, mock};

mock! {
    Commits {}

    #[async_trait]
    impl Commits for Commits {
        async fn commit(&self, change: Change) -> StoreResult<()>;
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
