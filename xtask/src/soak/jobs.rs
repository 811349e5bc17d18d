//! The kinds of work, and asking for them.

use std::collections::VecDeque;

use anyhow::Result;
use concierge_testkit::SlackMock;
use serde_json::Value;

use super::world::{AUTO, DESK, HOOK, MANUAL, OPERATOR, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Goal,
    Revision,
    Revert,
    Batch,
    /// From a webhook, on a project.
    Outside,
    Project,
    Webhook,
    Slack,
    Router,
    CommandLine,
}

/// A run begins with one of each, so that a short run has them all.
pub const KINDS: [Kind; 10] = {
    use Kind::*;
    [Goal, Revision, Revert, Batch, Outside, Project, Webhook, Slack, Router, CommandLine]
};
const RESULTS_IN_A_BATCH: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Order {
    Approve,
    Land,
    LandTogether,
    SendBack,
    /// Names the first Ticket, which stands for its newest revision.
    LandRevision,
    Revert,
}

#[derive(Debug)]
pub struct Job {
    pub kind: Kind,
    /// The text of each request. Only a batch has several.
    pub texts: Vec<String>,
    /// Its Thread in Slack.
    pub thread: Option<String>,
    /// What the operator has yet to say.
    pub orders: VecDeque<Order>,
}

impl Job {
    /// The Tickets that its requests have become.
    pub fn tickets<'a>(&self, all: &'a [Value]) -> Vec<&'a Value> {
        all.iter().filter(|ticket| self.texts.iter().any(|text| ticket["title"] == *text)).collect()
    }
}

impl Kind {
    pub fn project(self) -> Option<&'static str> {
        match self {
            Self::Goal | Self::Revision | Self::Batch => Some(MANUAL),
            Self::Revert | Self::Outside | Self::Project => Some(AUTO),
            Self::Webhook | Self::Slack | Self::Router | Self::CommandLine => None,
        }
    }

    fn endpoint(self) -> Option<&'static str> {
        match self {
            Self::Webhook => Some(HOOK),
            Self::Outside => Some(DESK),
            _ => None,
        }
    }

    fn orders(self) -> &'static [Order] {
        match self {
            Self::Goal => &[Order::Approve, Order::Land],
            Self::Revision => &[Order::SendBack, Order::LandRevision],
            Self::Revert => &[Order::Revert],
            Self::Batch => &[Order::LandTogether],
            _ => &[],
        }
    }
}

/// Returns once one more job has been accepted, as far as its sender can tell.
pub async fn add(world: &World, jobs: &mut Vec<Job>, random: &mut fastrand::Rng) -> Result<()> {
    let kind = *KINDS.get(jobs.len()).unwrap_or(&KINDS[random.usize(..KINDS.len())]);
    let requests = if kind == Kind::Batch { RESULTS_IN_A_BATCH } else { 1 };
    let texts = Vec::from_iter((1..=requests).map(|part| format!("Job number {}, part {part}.", jobs.len())));
    let (cli, mut thread) = (world.harness.cli(), None);
    for text in &texts {
        match (kind, kind.project()) {
            (Kind::Webhook | Kind::Outside, _) => {}
            (Kind::Slack, _) => {
                thread = Some(world.slack.say("C1", "U1", &format!("{} {text}", SlackMock::MENTION), &[]));
            }
            (Kind::Router, _) => drop(world.harness.session(OPERATOR).converse(text).await?),
            (Kind::Goal, Some(project)) => {
                drop(cli.run(&["ticket", "add", text, "--project", project, "--plan"]).await?)
            }
            (_, Some(project)) => drop(cli.run(&["ticket", "add", text, "--project", project]).await?),
            (_, None) => drop(cli.add(text).await?),
        }
    }
    jobs.push(Job { kind, texts, thread, orders: kind.orders().iter().copied().collect() });
    // The last two events are posted each time, as by a sender that missed our answer.
    for (endpoint, job) in jobs.iter().rev().filter_map(|job| Some((job.kind.endpoint()?, job))).take(2) {
        world.post(endpoint, &job.texts[0]).await?;
    }
    Ok(())
}
