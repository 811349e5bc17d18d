//! `concierge accept-isolation`, `concierge ticket grant`, and the words for what the canaries have shown.

use std::time::Duration;

use anyhow::Context;
use concierge_ports::inbound::commands::Commands;
use concierge_ports::inbound::views::isolation::Isolation;
use concierge_ports::outbound::sandbox::{Canary, CanaryRun, Mechanism};
use concierge_ports::records::grant::{Grant, GrantKind};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Hold, Permission};
use tokio::time::{sleep, timeout};

use super::Installation;
use super::output::{Output, listed};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const TEST_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Grants {
    /// Let it read this file or folder (each flag is repeatable)
    #[arg(long, value_name = "PATH", value_parser = path(GrantKind::Read))]
    read: Vec<Grant>,
    /// Let it reach this host, such as `*.example.com` or `db.internal:5432`
    #[arg(long, value_name = "HOST", value_parser = grant(GrantKind::Hosts), value_delimiter = ',')]
    hosts: Vec<Grant>,
    /// Let it reach this port of this machine
    #[arg(long, value_name = "PORT", value_parser = grant(GrantKind::Ports), value_delimiter = ',')]
    ports: Vec<Grant>,
    /// Let it use this Unix socket
    #[arg(long, value_name = "PATH", value_parser = path(GrantKind::Sockets))]
    sockets: Vec<Grant>,
    /// Pass this variable of the Harness on to it
    #[arg(long, value_name = "NAME", value_parser = grant(GrantKind::Env), value_delimiter = ',')]
    env: Vec<Grant>,
    /// Let it call this tool
    #[arg(long, value_name = "NAME", value_parser = grant(GrantKind::Tools), value_delimiter = ',')]
    tools: Vec<Grant>,
}

pub async fn give(
    core: &dyn Commands,
    id: &TicketId,
    permission: Option<Permission>,
    Grants { read, hosts, ports, sockets, env, tools }: Grants,
    output: Output,
) -> anyhow::Result<()> {
    let grants = [read, hosts, ports, sockets, env, tools].concat();
    let mut ticket = if grants.is_empty() { None } else { Some(core.add_grants(id, &grants).await?) };
    if let Some(permission) = permission {
        ticket = Some(core.raise_permission(id, permission).await?);
    }
    output.print(&ticket.context("name a permission, or what to grant, such as --hosts example.com")?, |ticket| {
        let given = listed(permission.iter().map(Permission::to_string).chain(grants.iter().map(in_words)));
        let hint = if ticket.holds.contains(&Hold::Answer) { " It goes on once you send it an answer." } else { "" };
        format!("{} now has {given}.{hint}", ticket.id)
    })
}

pub fn in_words(Grant { kind, what }: &Grant) -> String {
    format!("{kind} {what}")
}

fn grant(kind: GrantKind) -> impl Fn(&str) -> Result<Grant, String> + Clone {
    move |written| Grant::parse(kind, written).map_err(|form| format!("it must be {}", form.english()))
}

/// Parses a grant of a path. A relative path starts at the current directory.
fn path(kind: GrantKind) -> impl Fn(&str) -> Result<Grant, String> + Clone {
    move |written| match std::path::absolute(written) {
        Ok(whole) if !written.starts_with('~') => grant(kind)(&whole.to_string_lossy()),
        _ => grant(kind)(written),
    }
}

/// Has the engine test the sandbox. Returns the latest known outcome, and whether it is from this test.
pub async fn test_now(Installation { core, place }: &Installation) -> anyhow::Result<(Isolation, bool)> {
    let tried = async {
        core.request_isolation_test().await?;
        while core.is_isolation_test_pending().await? {
            sleep(POLL_INTERVAL).await;
        }
        anyhow::Ok(())
    };
    let is_fresh = place.is_engine_running() && timeout(TEST_TIMEOUT, tried).await.ok().transpose()?.is_some();
    Ok((core.show_isolation().await?, is_fresh))
}

pub async fn accept(installation: &Installation, output: Output) -> anyhow::Result<()> {
    let accepted = installation.core.accept_isolation_gaps().await?.accepted;
    let description = accepted.as_ref().map(describe).unwrap_or_default();
    output.print(&serde_json::json!({"ok": true, "accepted": accepted}), |_| {
        format!("Tickets from outside may now run on this machine. {description}")
    })
}

pub fn describe(CanaryRun { mechanism, hidden, reached }: &CanaryRun) -> String {
    let (means, gaps) = match mechanism {
        Mechanism::Namespaces => ("bubblewrap", ""),
        Mechanism::Landlock => (
            "Landlock",
            " Landlock hides files and variables, but leaves the network, Unix sockets and /tmp open. To close those, \
            install bubblewrap and allow it user namespaces.",
        ),
        Mechanism::Seatbelt => (
            "sandbox-exec",
            " On macOS, all local ports but the Harness's and the database's stay open, as do the temporary folders.",
        ),
        Mechanism::ToolChecks => (
            "the Harness's restricted token",
            " On Windows, only variables and the file tools are held back. A command can read any file and reach any \
            host. To close those, run the Harness in WSL 2.",
        ),
    };
    let name = |canary: &Canary| match canary {
        Canary::File => "a file in the state directory",
        Canary::Variable => "a variable",
        Canary::Port => "a local port",
        Canary::Socket => "a Unix socket",
    };
    let outcomes = [("did not reach", hidden), ("reached", reached)].into_iter().filter(|(_, all)| !all.is_empty());
    let outcomes = outcomes.map(|(verb, all)| format!("{verb} these: {}", listed(all.iter().map(name))));
    let outcomes = Vec::from_iter(outcomes);
    format!("A trial command under {means} {}.{gaps}", outcomes.join(". It "))
}
