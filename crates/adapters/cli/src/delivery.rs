//! `concierge delivery`.

use clap::Subcommand;
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::why::Why;

use super::output::{Output, listed, table, time};
use super::{Installation, code};

const LISTED: u32 = 100;

#[derive(Subcommand)]
pub enum Command {
    /// List outbound messages, newest first
    List {
        /// pending, sent or dropped
        #[arg(long, value_parser = code::<OutboundState>)]
        state: Option<OutboundState>,
        /// How many to show
        #[arg(long, value_name = "N", default_value_t = LISTED)]
        limit: u32,
    },
    /// Try a pending or dropped message now
    Retry { id: String },
    /// Give a message up, and take it off the attention list
    Drop { id: String },
}

pub async fn run(
    Installation { core, .. }: &Installation,
    command: Option<Command>,
    output: Output,
) -> anyhow::Result<()> {
    match command.unwrap_or(Command::List { state: None, limit: LISTED }) {
        Command::List { state, limit } => {
            output.print(&core.list_messages(state, limit).await?, |messages| list(messages))
        }
        Command::Retry { id } => {
            output.print(&core.retry_message(&id.into()).await?, |message| format!("{} is tried now.", message.id))
        }
        Command::Drop { id } => {
            output.print(&core.drop_message(&id.into()).await?, |message| format!("{} is given up.", message.id))
        }
    }
}

fn list(messages: &[Outbound]) -> String {
    if messages.is_empty() {
        return "No outbound messages.".into();
    }
    let row = |message: &Outbound| {
        let Outbound { id, ticket_id, channel, state, attempts, next_at, reason, .. } = message;
        let next = listed((*state == OutboundState::Pending).then(|| time(*next_at)));
        [
            id.to_string(),
            listed(ticket_id),
            channel.to_string(),
            state.to_string(),
            attempts.to_string(),
            next,
            listed(reason.iter().map(Why::english)),
        ]
    };
    table(["ID", "TICKET", "TO", "STATE", "FAILURES", "NEXT TRY", "LAST FAILURE"], messages.iter().map(row))
}
