//! How long the requests to the model are, in characters of their JSON. A test and the benchmark both measure this.

use anyhow::{Context, Result};

use crate::{Model, Request, Session, paths, worker_session};

/// The first requests are this measurement at commit 427a0db. The growth is that at commit 287c99a, which showed whole
/// answers.
const BASELINES: Sizes =
    Sizes { workers_first_request: 20_077.0, routers_first_request: 10_291.0, routers_growth_per_ticket: 2_728.0 };

/// How long the path of the folder of homes was when the baselines were measured.
const SCRATCH_CHARS: usize = 31;

const REQUESTS: [&str; 8] = [
    "Rotate the staging key, and tell me which services had to be restarted for it.",
    "Find out why last night's export was empty.",
    "Write a short guide for setting up a new laptop.",
    "Compare the three offers for the office lease.",
    "List the certificates that expire this quarter.",
    "Draft the announcement of the new release.",
    "Work out what the build machines cost us in May.",
    "Check the links in the handbook.",
];

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub workers_first_request: f64,
    pub routers_first_request: f64,
    /// The request, the ask and its answer, the notice, and the Router's two replies.
    pub routers_growth_per_ticket: f64,
}

pub struct Comparison {
    pub what: &'static str,
    pub size: f64,
    pub baseline: f64,
    /// The most that the size may be, as a multiple of the baseline.
    pub target: f64,
}

impl Sizes {
    pub fn compared(self) -> [Comparison; 3] {
        let row =
            |what, of: fn(Self) -> f64, target| Comparison { what, size: of(self), baseline: of(BASELINES), target };
        [
            row("A worker's first request", |sizes| sizes.workers_first_request, 0.9),
            row("A Router's first request", |sizes| sizes.routers_first_request, 1.0),
            row("A Router's growth per Ticket", |sizes| sizes.routers_growth_per_ticket, 0.5),
        ]
    }
}

/// A request names paths, so it is counted as if they were as long as the baseline's, wherever the checkout is.
fn chars(request: &Request) -> Result<usize> {
    let scratch = paths::scratch()?.display().to_string();
    let paths = request.body.to_string().matches(&scratch).count();
    Ok(request.chars() + paths * SCRATCH_CHARS - paths * scratch.chars().count())
}

/// Has a new Router get eight Tickets done, one after the other, and returns those too. It needs the stock script.
pub async fn measure(model: &Model, router: &Session) -> Result<(Sizes, Vec<String>)> {
    let (mut tickets, mut openings) = (Vec::new(), Vec::new());
    for text in REQUESTS.into_iter().chain(REQUESTS.into_iter().take(1)) {
        let earlier = model.requests_from(router.id()).len();
        router.converse(text).await?;
        let requests = model.requests_from(router.id());
        let [opening, answered, ..] = &requests[earlier..] else { anyhow::bail!("the Router did not ask") };
        let asked = answered.last_result().context("the ask has no answer")?.json()?;
        let ticket = asked["ticket_id"].as_str().context("no Ticket")?;
        router.hears(ticket, "done").await?;
        tickets.push(ticket.to_owned());
        openings.push(chars(opening)?);
    }
    let sizes = Sizes {
        workers_first_request: chars(&model.requests_from(&worker_session(&tickets[0]))[0])? as f64,
        routers_first_request: openings[0] as f64,
        routers_growth_per_ticket: (openings[REQUESTS.len()] - openings[0]) as f64 / REQUESTS.len() as f64,
    };
    Ok((sizes, tickets))
}
