//! Tables on a terminal, JSON in a pipe.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use comfy_table::{ContentArrangement, Table, presets};
use concierge_ports::inbound::views::cost::Cost;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::Tokens;
use jiff::tz::TimeZone;
use serde::Serialize;

const WIDTH: u16 = 120;

#[derive(Clone, Copy)]
pub enum Output {
    Json,
    /// JSON, except that the content of a file is written as it is.
    Pipe,
    Text,
}

impl Output {
    pub fn choose(json: bool) -> Self {
        match (json, io::stdout().is_terminal()) {
            (true, _) => Self::Json,
            (false, false) => Self::Pipe,
            (false, true) => Self::Text,
        }
    }

    pub fn print<T: Serialize>(self, value: &T, as_text: impl FnOnce(&T) -> String) -> anyhow::Result<()> {
        let text = match self {
            Self::Json | Self::Pipe => serde_json::to_string_pretty(value)?,
            Self::Text => without_controls(&as_text(value)),
        };
        write(format!("{text}\n").as_bytes())
    }

    /// Prints a link or a path alone, also into a pipe, so that a shell can pass it on. `--json` prints `value`.
    pub fn print_bare<T: Serialize>(self, value: &T, text: &str) -> anyhow::Result<()> {
        match self {
            Self::Json => self.print(value, |_| text.into()),
            Self::Pipe | Self::Text => Self::Text.print(value, |_| text.into()),
        }
    }

    /// Prints one item of a stream on a line of its own. Returns false once the reader has closed the pipe.
    pub fn print_line<T: Serialize>(self, value: &T, as_text: impl FnOnce(&T) -> String) -> anyhow::Result<bool> {
        let line = match self {
            Self::Json | Self::Pipe => serde_json::to_string(value)?,
            Self::Text => without_controls(&as_text(value)),
        };
        write_unless_closed(format!("{line}\n").as_bytes())
    }

    /// With `--json`, the content is a field beside those of `about`: `content`, or `base64` unless it is text.
    pub fn print_content(self, about: &impl Serialize, content: &[u8], is_text: bool) -> anyhow::Result<()> {
        match self {
            Self::Pipe => write(content),
            Self::Text => {
                let text = String::from_utf8_lossy(content).replace("\r\n", "\n");
                let text = text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), " ");
                write(format!("{}\n", text.strip_suffix('\n').unwrap_or(&text)).as_bytes())
            }
            Self::Json => {
                let mut value = serde_json::to_value(about)?;
                match str::from_utf8(content).ok().filter(|_| is_text) {
                    Some(text) => value["content"] = text.into(),
                    None => value["base64"] = BASE64_STANDARD.encode(content).into(),
                }
                self.print(&value, ToString::to_string)
            }
        }
    }
}

/// Removes control characters, so that a title or a report cannot drive the terminal.
pub fn without_controls(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

pub fn write(bytes: &[u8]) -> anyhow::Result<()> {
    write_unless_closed(bytes).map(drop)
}

fn write_unless_closed(bytes: &[u8]) -> anyhow::Result<bool> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => Ok(written.map(|()| true)?),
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

/// Indented lines under a title. It is unset if there are none.
pub fn section(title: String, lines: impl IntoIterator<Item = String>) -> Option<String> {
    let body: String = lines.into_iter().map(|line| format!("\n  {line}").trim_end_matches(' ').to_owned()).collect();
    (!body.is_empty()).then(|| title + &body)
}

pub fn time(at: Timestamp) -> String {
    at.in_zone(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn tokens(Tokens { input, output, cache_read }: Tokens) -> String {
    format!("{input} in, {output} out ({cache_read} more read from cache)")
}

/// An amount, with a note if some tokens have no price.
pub fn cost(cost: Option<&Cost>) -> String {
    match cost {
        None => String::new(),
        Some(cost @ Cost { note: Some(note), .. }) => format!("{cost} ({note})"),
        Some(cost) => cost.to_string(),
    }
}

pub fn disk_size(bytes: u64) -> String {
    let megabytes = bytes as f64 / 1e6;
    if megabytes < 1000.0 { format!("{megabytes:.1} MB") } else { format!("{:.1} GB", megabytes / 1000.0) }
}
