//! What the operator lets a worker reach beyond the sandbox's defaults.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codes;
use crate::why::{self, Why};

codes! { "snake_case",
    /// Each is a key of `grant` in the config, and a flag of `concierge ticket grant`.
    pub enum GrantKind { Read, Hosts, Ports, Sockets, Env, Tools }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Grant {
    pub kind: GrantKind,
    /// A path, `host` or `host:port`, a local port, `NAME` or `NAME=value`, or a tool's name.
    pub what: String,
}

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

impl Grant {
    /// An error completes the sentence "… must be". It never repeats the text, which may hold a variable's value.
    pub fn parse(kind: GrantKind, written: &str) -> Result<Self, Why> {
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
        (is_valid && is_short).then_some(Self { kind, what }).ok_or(expected)
    }

    pub fn new(kind: GrantKind, what: impl ToString) -> Self {
        Self { kind, what: what.to_string() }
    }
}

/// Something that the sandbox has kept from a command or a tool.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Denial {
    pub wanted: Grant,
    /// False for credentials and for what belongs to the Harness or to us. No grant is proposed for those.
    pub is_grantable: bool,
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
            assert_eq!(Grant::parse(kind, written).ok().map(|grant| grant.what).as_deref(), expected, "{written}");
        }
    }
}
