//! Grants: which of them apply, and writing the line that grants what was refused.

use concierge_ports::records::grant::{Grant, GrantKind};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use serde_json::json;

/// The config's grants for every Ticket, and then those for the project.
pub fn configured<'a>(settings: &'a Settings, project: Option<&'a str>) -> impl Iterator<Item = &'a Grant> {
    let is_it = move |name: &str| project.is_some_and(|project| project.eq_ignore_ascii_case(name));
    let projects = settings.projects.iter().filter(move |(name, _)| is_it(name));
    settings.grants.iter().chain(projects.flat_map(|(_, project)| &project.grants))
}

/// Whether a grant names what is wanted, or its folder or host. This decides only what is shown, and not what the
/// sandbox allows.
pub fn covers(grant: &Grant, wanted: &Grant) -> bool {
    let separator = if grant.kind == GrantKind::Hosts { ':' } else { '/' };
    let rest = wanted.what.strip_prefix(grant.what.trim_end_matches('/'));
    grant.kind == wanted.kind && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}

/// A grant of a host or of a local port, as an entry of the network's list.
pub fn endpoint(Grant { kind, what }: &Grant) -> String {
    if *kind == GrantKind::Ports { format!("localhost:{what}") } else { what.clone() }
}

/// For each thing that was refused and is not granted by now, the line that grants it.
pub fn lines(settings: &Settings, ticket: &Ticket) -> Vec<String> {
    let project = ticket.state.checkout.as_ref().map(|checkout| checkout.project.as_str());
    let is_granted =
        |wanted: &Grant| configured(settings, project).chain(&ticket.state.grants).any(|it| covers(it, wanted));
    let line = |wanted: &Grant| match ticket.is_open() {
        true => format!("concierge ticket grant {} --{} {}", ticket.id, wanted.kind, shell_word(&wanted.what)),
        false => config_line(project, wanted),
    };
    ticket.state.denied.iter().filter(|wanted| !is_granted(wanted)).map(line).collect()
}

/// The line of config that gives a grant, with a comment that says where it goes.
pub fn config_line(project: Option<&str>, Grant { kind, what }: &Grant) -> String {
    let place = project.map_or("config".into(), |name| format!("projects.{name}"));
    let value = if *kind == GrantKind::Ports { what.clone() } else { json!(what).to_string() };
    format!("grant: {{{kind}: [{value}]}}  # in {place}")
}

/// Quotes a word for a shell. A worker chooses the text, and the operator pastes it into a terminal.
fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._:-".contains(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use GrantKind::*;

    use super::*;

    #[test]
    fn what_a_worker_names_stays_one_word() {
        assert_eq!(shell_word("/data/it's $(here)"), r"'/data/it'\''s $(here)'");
        let line = config_line(Some("site"), &Grant::new(Read, "/a\"]}"));
        assert_eq!(line, r#"grant: {read: ["/a\"]}"]}  # in projects.site"#);
    }
}
