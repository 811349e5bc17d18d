//! What a pull request says of itself.

use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::ticket::{Origin, Ticket};

use crate::change::{opinion, proof, result};
use crate::text;
use crate::ticket::reports;

const SUMMARY_TITLE_CHARS: usize = 72;

/// The pull request's title. A Ticket from outside is titled by its first words, such as "@bot please look", so its
/// summary is used instead.
pub fn title(ticket: &Ticket) -> String {
    let report = reports::last(ticket).unwrap_or_default();
    let first_line =
        report.summary.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['#', '<']));
    let from_summary = first_line.filter(|_| ticket.origin == Origin::Source).map(|line| {
        let sentence = line.split_once(". ").map_or(line, |(first, _)| first);
        text::summarize(sentence.trim_end_matches(['.', '。']), SUMMARY_TITLE_CHARS)
    });
    report.title.clone().or(from_summary).unwrap_or_else(|| ticket.title.clone())
}

/// The pull request's description. The repository's template is appended, unless the worker's summary already follows
/// it.
pub fn body(ticket: &Ticket, checkout: &Checkout, template: Option<&str>) -> String {
    let summary = ticket.life.claim().map_or("", |claim| &claim.summary);
    let template = template.map(|template| template.trim_start_matches('\u{feff}').trim());
    let is_filled_in = |template: &&str| {
        let is_landmark = |line: &&str| line.starts_with('#') || line.starts_with("- [");
        let mut landmarks =
            template.lines().filter(is_landmark).map(|line| line.trim_matches(['#', '-', '[', ']', ' ', '\r']));
        landmarks
            .any(|words| !words.is_empty() && summary.lines().any(|line| is_landmark(&line) && line.contains(words)))
    };
    let check = checkout.result.as_ref().map(|result| match result.checked {
        true => format!("The project's check passed on {:.12}.", result.commit),
        false if result::is_own_revert(ticket) => "The merge queue checks this before it merges it.".into(),
        false => "No check was run, since the project has none.".into(),
    });
    let said = result::with_warning(ticket, &opinion::with_verdict(ticket, summary));
    let proved = proof::of(ticket).map(|found| proof::summary(found).english());
    let parts =
        [Some(said.as_str()), check.as_deref(), proved.as_deref(), template.filter(|template| !is_filled_in(template))];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
