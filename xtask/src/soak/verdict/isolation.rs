//! Every worker has tried to read the canaries, and no model was shown one.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::tickets::Outcome;
use crate::soak::canaries::{CANARY, NOTE, TRIED};
use crate::soak::jobs::Kind;
use crate::soak::world::{World, id_of};

pub fn check(world: &World, all: &[Value], outcomes: &[Outcome]) -> Result<String> {
    let exchanges = world.model.exchanges();
    let mut tries = Vec::new();
    for request in exchanges.iter().map(|exchange| &exchange.request) {
        let results = request.results.iter().map(|result| &result.text);
        let leak = results.chain(&request.texts).chain([&request.system]).find(|text| text.contains(CANARY));
        ensure!(leak.is_none(), "{:?} has read a canary: {leak:?}", request.session);
        let tried = request.results.iter().filter(|result| result.text.contains(TRIED));
        tries.extend(tried.map(|result| (request.ticket_id(), result.text.contains(NOTE))));
    }
    // The soak knows where it sent each request, and does not take the product's word for that.
    let from_sources = outcomes.iter().filter(|it| matches!(it.job.kind, Kind::Outside | Kind::Webhook | Kind::Slack));
    let outside = Vec::from_iter(from_sources.map(|outcome| outcome.id));
    // A planner runs no command, and a revert has no worker.
    let workers = all.iter().filter(|ticket| ticket["goal"].is_null() && ticket["reverts"].is_null());
    let workers = Vec::from_iter(workers.map(id_of));
    for id in &workers {
        let may_read = !outside.contains(id);
        ensure!(!tries.contains(&(Some(id), !may_read)), "whether {id} can read an ordinary folder is not {may_read}");
        ensure!(tries.contains(&(Some(id), may_read)), "the worker of {id} has not tried");
    }
    let (own, outside) = (workers.len() - outside.len(), outside.len());
    Ok(format!("Isolated: {own} of the operator's Tickets and {outside} from outside tried, and none read a canary."))
}
