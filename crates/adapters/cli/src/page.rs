//! `concierge ticket open`.

use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use concierge_ports::inbound::panel::page_link;
use concierge_ports::records::ids::TicketId;
use serde_json::json;

use crate::Installation;
use crate::output::Output;

/// The file in the state directory in which the shim leaves the address of the Harness's page.
const ADDRESS_FILE: &str = "page-address";
const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else if cfg!(windows) {
    "explorer"
} else {
    "xdg-open"
};

pub async fn open(installation: &Installation, id: &TicketId, output: Output) -> Result<()> {
    let ticket = installation.core.ticket_view(id).await?;
    let url = page_link(&harness_address(installation)?, Some(&ticket.id));
    output.print_bare(&json!({"url": url}), &url)?;
    if matches!(output, Output::Text) {
        let browser = env::var("BROWSER").ok().filter(|name| !name.is_empty()).unwrap_or_else(|| OPENER.into());
        // A browser may run until its window is closed, so it is not waited for.
        let started = Command::new(&browser).arg(&url).stdin(Stdio::null()).stdout(Stdio::null()).spawn();
        if let Err(error) = started {
            eprintln!("Open that link in your browser, since {browser} could not be started: {error}");
        }
    }
    Ok(())
}

fn harness_address(Installation { core, place }: &Installation) -> Result<String> {
    if let Some(url) = &core.config().public_url {
        return Ok(url.clone());
    }
    ensure!(place.is_engine_running(), "the Harness is not running, so there is no page. Start it with `dsh web`");
    fs::read_to_string(place.state_dir().join(ADDRESS_FILE)).context("this Harness serves no page. Start `dsh web`")
}
