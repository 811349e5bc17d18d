//! Which Tickets are only tests. In doubt one is real work, since the list of all Tickets leaves tests out.

use concierge_ports::records::settings::{DEFAULT_TEST_MARKERS, Settings};
use concierge_ports::records::ticket::{Origin, Ticket};

pub fn classify(settings: &Settings, ticket: &mut Ticket, request: &str) {
    let text = format!("{}\n{request}", ticket.title).to_lowercase();
    let found =
        settings.test_markers.iter().map(|marker| marker.to_lowercase()).filter(|marker| has_marker(&text, marker));
    let (default, own): (Vec<_>, Vec<_>) = found.partition(|marker| DEFAULT_TEST_MARKERS.contains(&marker.as_str()));
    let is_certain = ticket.origin == Origin::Test || !own.is_empty();
    ticket.state.is_presumed_test = !is_certain && !default.is_empty() && ticket.origin != Origin::Source;
    ticket.test = is_certain || ticket.state.is_presumed_test;
}

/// Stops counting the Ticket as a test if only a default marker made it one. In work on code, words such as "smoke" are
/// ordinary.
pub fn presume_real(ticket: &mut Ticket) {
    ticket.test &= !std::mem::take(&mut ticket.state.is_presumed_test);
}

/// Whether the text has the marker. A marker that begins or ends with a Latin letter or a digit must do so at a word
/// boundary.
fn has_marker(text: &str, marker: &str) -> bool {
    let is_latin =
        |letter: char| letter.is_alphanumeric() && matches!(letter, '0'..='\u{24f}' | '\u{1e00}'..='\u{1eff}');
    let joins = |left: &str, right: &str| left.ends_with(is_latin) && right.starts_with(is_latin);
    text.match_indices(marker).any(|(at, _)| {
        let (before, rest) = text.split_at(at);
        !joins(before, marker) && !joins(marker, rest.split_at(marker.len()).1)
    })
}
