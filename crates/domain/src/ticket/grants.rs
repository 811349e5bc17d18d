//! Grants: reading what the operator writes, and writing the line that grants what was refused.

use std::sync::LazyLock;

use concierge_ports::records::grant::{Grant, GrantKind};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};
use regex::Regex;
use serde_json::json;

/// For the path, host or name of one grant.
const WHAT_CHARS: usize = 1_000;

#[expect(clippy::unwrap_used, reason = "the patterns are fixed")]
static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^(/|~$|~/|[A-Za-z]:[\\/])\P{Cc}*$",
        r"^(\*|(\*\.)?[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?|\[[0-9a-f:.]+\])(?::([0-9]+))?$",
        r"(?s)^[A-Za-z_][A-Za-z0-9_]*(\*|=[^\x00]*)?$",
        r"^[A-Za-z0-9_.-]+\*?$",
    ]
    .map(|form| Regex::new(form).unwrap())
});

/// An error completes the sentence "… must be". It never repeats the text, which may hold a variable's value.
pub fn parse(kind: GrantKind, written: &str) -> Result<Grant, Why> {
    let [path, host, variable, tool] = &*FORMS;
    let is_port = |port: &str| port.parse::<u16>().is_ok_and(|port| port > 0);
    let what = match kind {
        GrantKind::Hosts => written.trim().to_lowercase(),
        GrantKind::Env => written.trim_start().to_owned(),
        _ => written.trim().to_owned(),
    };
    let (is_valid, expected) = match kind {
        GrantKind::Read | GrantKind::Sockets => (path.is_match(&what), why::expected_path()),
        GrantKind::Hosts => (
            host.captures(&what).is_some_and(|parts| parts.get(4).is_none_or(|port| is_port(port.as_str()))),
            why::expected_host(),
        ),
        GrantKind::Ports => (is_port(&what), why::expected_port()),
        GrantKind::Env => (variable.is_match(&what), why::expected_variable_or_setting()),
        GrantKind::Tools => (tool.is_match(&what), why::expected_tool()),
    };
    let is_short = kind == GrantKind::Env || what.len() <= WHAT_CHARS;
    (is_valid && is_short).then_some(Grant { kind, what }).ok_or(expected)
}

/// Those of the config for every Ticket, then the project's.
pub fn configured<'a>(settings: &'a Settings, project: Option<&'a str>) -> impl Iterator<Item = &'a Grant> {
    let is_it = move |name: &str| project.is_some_and(|project| project.eq_ignore_ascii_case(name));
    let projects = settings.projects.iter().filter(move |(name, _)| is_it(name));
    settings.grants.iter().chain(projects.flat_map(|(_, project)| &project.grants))
}

/// Whether a grant names what is wanted, or the folder or host of that. Only what is shown depends on this.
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
    let line = |wanted: &Grant| match ticket.status.is_open() {
        true => format!("concierge ticket grant {} --{} {}", ticket.id, wanted.kind, shell_word(&wanted.what)),
        false => config_line(project, wanted),
    };
    ticket.state.denied.iter().filter(|wanted| !is_granted(wanted)).map(line).collect()
}

/// The comment says where in the config it goes.
pub fn config_line(project: Option<&str>, Grant { kind, what }: &Grant) -> String {
    let place = project.map_or("config".into(), |name| format!("projects.{name}"));
    let value = if *kind == GrantKind::Ports { what.clone() } else { json!(what).to_string() };
    format!("grant: {{{kind}: [{value}]}}  # in {place}")
}

/// A worker chooses this text, and the operator pastes it into a shell.
fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._:-".contains(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use GrantKind::*;

    use super::*;

    #[test]
    fn a_grant_is_read_as_people_type_it_or_refused() {
        for (kind, written, expected) in [
            (Hosts, " Mirror.Example.com:8443 ", Some("mirror.example.com:8443")),
            (Hosts, "*.example.com", Some("*.example.com")),
            (Hosts, "[fd00::1]:80", Some("[fd00::1]:80")),
            (Hosts, "https://example.com/", None),
            (Hosts, "example.com:70000", None),
            (Ports, "5432", Some("5432")),
            (Ports, "0", None),
            (Read, "~/数据 2", Some("~/数据 2")),
            (Read, "data", None),
            (Read, "/a\nb", None),
            (Env, "GREETING=a = b ", Some("GREETING=a = b ")),
            (Env, "MY_*", Some("MY_*")),
            (Env, "*", None),
            (Tools, "mcp__docs__*", Some("mcp__docs__*")),
            (Tools, "*", None),
        ] {
            assert_eq!(parse(kind, written).ok().map(|grant| grant.what).as_deref(), expected, "{written}");
        }
    }

    #[test]
    fn what_a_worker_names_stays_one_word() {
        assert_eq!(shell_word("/data/it's $(here)"), r"'/data/it'\''s $(here)'");
        let line = config_line(Some("site"), &Grant::new(Read, "/a\"]}"));
        assert_eq!(line, r#"grant: {read: ["/a\"]}"]}  # in projects.site"#);
    }
}
