//! `concierge ticket logs`.

use concierge_ports::inbound::commands::{Commands, RunningOutput};
use concierge_ports::records::content::LogEntry;
use concierge_ports::records::ids::TicketId;
use concierge_ports::why::Why;
use serde_json::json;
use tokio::time::sleep;

use crate::follow::{self, POLL_INTERVAL};
use crate::output::{Output, listed, time};

fn line(entry: &LogEntry) -> String {
    format!("{}  {:<20}  {}", time(entry.at), entry.kind, listed(entry.detail.iter().map(Why::english)))
        .trim_end()
        .into()
}

/// The lines that follow those which were seen before. Both are the end of one log, so they overlap unless it has grown
/// by a great deal.
fn unseen<'a>(seen: &[String], now: &'a [String]) -> &'a [String] {
    let overlap = (1..=seen.len().min(now.len())).rev().find(|count| seen.ends_with(&now[..*count]));
    &now[overlap.unwrap_or(0)..]
}

pub async fn run(core: &dyn Commands, id: &TicketId, follows: bool, output: Output) -> anyhow::Result<()> {
    let mut printed = 0;
    let mut seen = Vec::new();
    loop {
        // The state is read before the log, so the log of a Ticket that has ended includes its ending.
        let goes_on = follows && follow::is_under_way(core, &core.ticket_view(id).await?).await?;
        for entry in core.ticket_log(id).await?.iter().skip(printed) {
            printed += 1;
            if !output.print_line(entry, line)? {
                return Ok(());
            }
        }
        if !goes_on {
            return Ok(());
        }
        match core.running_output(id).await? {
            Some(RunningOutput { step, lines }) => {
                for text in unseen(&seen, &lines) {
                    let entry = json!({"kind": "output", "step": step, "line": text});
                    if !output.print_line(&entry, |_| format!("{step} | {text}"))? {
                        return Ok(());
                    }
                }
                seen = lines;
            }
            None => seen.clear(),
        }
        sleep(POLL_INTERVAL).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_shown_once_as_the_end_of_the_log_moves_on() {
        let lines = |letters: &str| Vec::from_iter(letters.chars().map(String::from));
        for (seen, now, new) in
            [("", "ab", "ab"), ("ab", "ab", ""), ("aa", "aaa", "a"), ("abc", "bcde", "de"), ("ab", "xy", "xy")]
        {
            assert_eq!(unseen(&lines(seen), &lines(now)), lines(new), "{seen} then {now}");
        }
    }
}
