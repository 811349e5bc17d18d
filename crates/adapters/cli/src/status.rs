//! `concierge status`.

use std::collections::BTreeMap;
use std::path::Path;

use concierge_ports::inbound::commands::TicketFilter;
use concierge_ports::inbound::views::answers::{HostLine, OpenQuestion, Situation};
use concierge_ports::inbound::views::evidence::PreviewView;
use concierge_ports::inbound::views::goals::GoalProgress;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Hold;
use concierge_ports::store::board::Slice;
use serde::Serialize;

use super::output::{Output, cost, disk_size, fields, listed, table, tokens};
use super::proof::{self, Proofs};
use super::{Installation, goal, landing, note, preview, state};

/// How many goals with each of their two holds are shown.
const GOALS: u32 = 100;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status<'a> {
    engine: &'static str,
    state_dir: &'a Path,
    /// The size of the state directory.
    disk_bytes: u64,
    #[serde(flatten)]
    situation: Situation,
    /// Of the Tickets that need the operator or are in a merge queue.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    proofs: Proofs,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    previews: BTreeMap<TicketId, PreviewView>,
    /// Those that wait for approval or for their steps.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    goals: BTreeMap<TicketId, GoalProgress>,
}

pub async fn run(Installation { core, place }: &Installation, output: Output) -> anyhow::Result<()> {
    let engine = if place.is_engine_running() { "running" } else { "stopped" };
    let situation = core.show_status().await?;
    let mut proofs = Proofs::new();
    let mut previews = BTreeMap::new();
    let queued = situation.merge_queues.iter().flat_map(|queue| &queue.landing).map(|result| &result.id);
    for id in situation.attention.iter().map(|ticket| &ticket.id).chain(queued) {
        let ticket = core.ticket_view(id).await?;
        proofs.extend(ticket.proof.map(|proof| (id.clone(), proof)));
        previews.extend(ticket.preview.map(|preview| (id.clone(), preview)));
    }
    let mut goals = BTreeMap::new();
    for hold in [Hold::Plan, Hold::Steps] {
        let slice = Slice { offset: 0, limit: GOALS };
        let filter = TicketFilter { waits_for: Some(hold.to_string()), slice, ..TicketFilter::default() };
        goals.extend(core.find_tickets(filter).await?.into_iter().filter_map(|ticket| Some((ticket.id, ticket.goal?))));
    }
    let state_dir = place.state_dir();
    let disk_bytes = place.bytes_at(state_dir);
    output.print(&Status { engine, state_dir, disk_bytes, situation, proofs, previews, goals }, as_text)
}

fn as_text(Status { engine, state_dir, disk_bytes, situation, proofs, previews, goals }: &Status) -> String {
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
        suggested_notes,
    } = situation;
    let head = fields([
        ("Engine", (*engine).to_owned()),
        ("State", state_dir.display().to_string()),
        ("Disk", format!("{} in use", disk_size(*disk_bytes))),
        ("Slots", format!("{} of {} in use", slots.used, slots.limit)),
        ("Tickets", format!("{} running, {} queued ({} held)", tickets.running, tickets.queued, tickets.held)),
        ("Paused", if *paused { "all work, until `concierge resume`" } else { "" }.to_owned()),
        ("Tokens today", tokens(*tokens_today)),
        ("Cost today", cost(cost_today.as_ref())),
    ]);
    let needy = attention.iter().map(|ticket| {
        let label = state::label(ticket.state, &ticket.awaits, ticket.not_before.as_deref());
        let proof = proof::marks(proofs.get(&ticket.id));
        let why = format!("{label}{}{proof}", landing::marks(merge_queues, &ticket.id));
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
    let links = previews.iter().filter_map(|(id, preview)| preview::note(id, preview));
    let goals = goals.iter().filter_map(|(id, progress)| goal::note(id, progress));
    let parts = landing::list(merge_queues, proofs).into_iter().chain([needs]).chain(goals).chain(links).chain(asked);
    let tail = Vec::from_iter(parts.chain(note::suggestions(suggested_notes))).join("\n\n");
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
