//! Tables on a terminal, JSON in a pipe.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use comfy_table::{ContentArrangement, Table, presets};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::Tokens;
use serde::Serialize;

use crate::system;

const WIDTH: u16 = 120;

#[derive(Clone, Copy)]
pub enum Output {
    Json,
    Text,
}

impl Output {
    pub fn choose(json: bool) -> Self {
        if json || !io::stdout().is_terminal() { Self::Json } else { Self::Text }
    }

    pub fn print<T: Serialize>(self, value: &T, as_text: impl FnOnce(&T) -> String) -> anyhow::Result<()> {
        let text = match self {
            Self::Json => serde_json::to_string_pretty(value)?,
            // A title or a report must not be able to drive the terminal.
            Self::Text => as_text(value).replace(|letter: char| letter.is_control() && letter != '\n', " "),
        };
        match writeln!(io::stdout(), "{text}") {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }
}

pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic).set_width(WIDTH);
    if header.iter().any(|title| !title.is_empty()) {
        table.set_header(header);
    }
    table.add_rows(rows).trim_fmt()
}

/// Labelled lines. One whose value is empty is left out.
pub fn fields<const N: usize>(fields: [(&str, String); N]) -> String {
    let filled = fields.into_iter().filter(|(_, value)| !value.is_empty());
    table(["", ""], filled.map(|(label, value)| [label.to_owned(), value]))
}

pub fn time(at: Timestamp) -> String {
    system::local(at).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn tokens(Tokens { input, output, cache_read }: Tokens) -> String {
    format!("{input} in, {output} out ({cache_read} more read from cache)")
}
