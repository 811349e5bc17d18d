//! `concierge status`.

use std::path::Path;

use concierge_ports::inbound::views::answers::{HostLine, OpenQuestion, Situation};
use serde::Serialize;

use super::output::{Output, cost, fields, listed, table, tokens};
use super::{Installation, landing, state};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status<'a> {
    engine: &'static str,
    state_dir: &'a Path,
    #[serde(flatten)]
    situation: Situation,
}

pub async fn run(Installation { core, place }: &Installation, output: Output) -> anyhow::Result<()> {
    let engine = if place.is_engine_running() { "running" } else { "stopped" };
    output.print(&Status { engine, state_dir: place.state_dir(), situation: core.show_status().await? }, as_text)
}

fn as_text(Status { engine, state_dir, situation }: &Status) -> String {
    let Situation {
        slots,
        hosts,
        tickets,
        paused,
        tokens_today,
        cost_today,
        attention,
        questions,
        alerts,
        merge_queues,
    } = situation;
    let head = fields([
        ("Engine", (*engine).to_owned()),
        ("State", state_dir.display().to_string()),
        ("Slots", format!("{} of {} in use", slots.used, slots.limit)),
        ("Tickets", format!("{} running, {} queued ({} held)", tickets.running, tickets.queued, tickets.held)),
        ("Paused", if *paused { "all work, until `concierge resume`" } else { "" }.to_owned()),
        ("Tokens today", tokens(*tokens_today)),
        ("Cost today", cost(cost_today.as_ref())),
    ]);
    let needy = attention.iter().map(|ticket| {
        let label = state::label(ticket.state, &ticket.awaits, ticket.not_before.as_deref());
        let why = format!("{label}{}", landing::marks(merge_queues, &ticket.id));
        [ticket.id.to_string(), why, ticket.title.clone()]
    });
    let rows: Vec<_> =
        needy.chain(alerts.iter().map(|alert| [alert.id.clone(), alert.why.clone(), alert.detail.english()])).collect();
    let needs = if rows.is_empty() {
        "Nothing needs you.".to_owned()
    } else {
        let notes = landing::notes_on_waiting(merge_queues, attention);
        [vec![table(["NEEDS YOU", "WHY", "WHAT"], rows)], notes].concat().join("\n")
    };
    let asked = questions.iter().map(|OpenQuestion { ticket, text }| {
        format!("{ticket} asks:\n  {}\nAnswer with `concierge ticket send {ticket} TEXT`.", text.replace('\n', "\n  "))
    });
    let tail = Vec::from_iter(landing::list(merge_queues).into_iter().chain([needs]).chain(asked)).join("\n\n");
    let host = |HostLine { id, alive, leads, slots, tickets, .. }: &HostLine| {
        let state = if !alive {
            "down"
        } else if *leads {
            "up, leading"
        } else {
            "up"
        };
        [id.to_string(), state.into(), format!("{}/{}", slots.used, slots.limit), listed(tickets)]
    };
    match hosts.len() {
        0 | 1 => format!("{head}\n\n{tail}"),
        _ => format!("{head}\n\n{}\n\n{tail}", table(["HOST", "STATE", "SLOTS", "TICKETS"], hosts.iter().map(host))),
    }
}
