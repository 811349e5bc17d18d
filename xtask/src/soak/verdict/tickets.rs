//! Each request has become just the Tickets that it should, and all of them have ended well.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::soak::jobs::{Job, Kind};
use crate::soak::script::STEPS;
use crate::soak::world::id_of;

/// What came of one request.
pub struct Outcome<'a> {
    pub job: &'a Job,
    pub id: &'a str,
    /// A goal's steps, the revision, or the revert.
    pub later: Vec<&'a str>,
}

pub fn check<'a>(all: &'a [Value], jobs: &'a [Job]) -> Result<(Vec<Outcome<'a>>, String)> {
    for ticket in all {
        ensure!(ticket["status"] == "done", "a diligent worker's Ticket has not ended done: {ticket}");
    }
    let mut outcomes = Vec::new();
    for job in jobs {
        let filed = job.tickets(all);
        let titles = BTreeSet::from_iter(filed.iter().map(|ticket| ticket["title"].as_str()));
        ensure!([filed.len(), titles.len()] == [job.texts.len(); 2], "{job:?} became the Tickets {filed:?}");
        for ticket in filed {
            outcomes.push(outcome(all, job, ticket)?);
        }
    }
    let runs: Vec<_> = all.iter().filter(|ticket| !ticket["schedule"].is_null()).collect();
    let minutes: BTreeSet<_> = runs.iter().map(|run| run["createdAt"].as_i64().map(|at| at / 60_000)).collect();
    ensure!(minutes.len() == runs.len(), "a due time has opened two Tickets");
    let asked: usize = outcomes.iter().map(|outcome| 1 + outcome.later.len()).sum();
    ensure!(all.len() == asked + runs.len(), "there are Tickets that nobody asked for");
    let (requests, runs, all) = (outcomes.len(), runs.len(), all.len());
    Ok((outcomes, format!("Done: {requests} requests and {runs} runs of a schedule, in {all} Tickets.")))
}

fn outcome<'a>(all: &'a [Value], job: &'a Job, ticket: &'a Value) -> Result<Outcome<'a>> {
    let id = id_of(ticket);
    let follows = |other: &&Value| ["partOf", "continues", "reverts"].iter().any(|link| other[link] == id);
    let later = Vec::from_iter(all.iter().filter(follows));
    let (state, count) = match job.kind {
        Kind::Goal => ("landed", STEPS.len()),
        Kind::Revision => ("landed", 1),
        Kind::Revert => ("reverted", 1),
        kind => (if kind.project().is_some() { "landed" } else { "done" }, 0),
    };
    ensure!(ticket["state"] == state, "{id} of {job:?} is {}", ticket["state"]);
    let have_landed = later.iter().all(|other| other["state"] == "landed");
    ensure!(later.len() == count && have_landed, "{id} of {job:?} was followed by {later:?}");
    Ok(Outcome { job, id, later: later.into_iter().map(id_of).collect() })
}
