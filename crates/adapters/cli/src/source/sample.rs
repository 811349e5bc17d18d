//! `concierge source try`.

use std::path::PathBuf;

use anyhow::Context;
use concierge_ports::inbound::views::tryouts::EventPreview;
use concierge_ports::outbound::source_kind::EVENT_BYTES;
use concierge_ports::text::clip;

use crate::Installation;
use crate::output::{Output, fields, listed};
use crate::user_file;

#[derive(clap::Args)]
pub struct Arguments {
    id: String,
    /// A body, as its sender would post it
    file: PathBuf,
    /// A header that the Source's map reads (repeatable)
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
}

pub async fn run(installation: &Installation, arguments: Arguments, output: Output) -> anyhow::Result<()> {
    let Arguments { id, file, header } = arguments;
    let body = user_file::at(&file, EVENT_BYTES as u64)?;
    let split = |line: &String| line.split_once(':').map(|(name, value)| (name.trim().into(), value.trim().into()));
    let headers: Vec<_> = header.iter().map(split).collect::<Option<_>>().context("--header must be NAME: VALUE")?;
    let previews = installation.core.try_sample(&id.into(), body.as_bytes(), &headers).await?;
    output.print(&previews, |previews| match previews.as_slice() {
        [] => "The Source's map counts no event in this body.".into(),
        some => some.iter().map(describe).collect::<Vec<_>>().join("\n\n"),
    })
}

fn describe(EventPreview { id, thread, sender, outcome, reason, tickets, title, text }: &EventPreview) -> String {
    fields([
        ("Event", id.clone()),
        ("Thread", thread.clone()),
        ("From", listed(sender)),
        ("Outcome", format!("{outcome} {}", listed(tickets))),
        ("Why", listed(reason)),
        ("Title", listed(title)),
        ("Text", clip(text, 2_000)),
    ])
}
