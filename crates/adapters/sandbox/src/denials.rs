//! What a sandbox has reached and been denied, and the message that tells a worker about a denial.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::sandbox::Sandbox;
use concierge_ports::records::grant::{Denial, Grant, GrantKind};
use serde::Serialize;

use crate::files::view::{Access, View};
use crate::user::User;
use crate::variables;

/// How many reached and how many denied items are recorded between two commands.
const MAX_RECORDED: usize = 200;
/// How many denials one message names.
const MAX_NAMED: usize = 10;

#[derive(Default, Serialize)]
pub struct Record {
    pub reached: BTreeSet<Grant>,
    pub denied: BTreeSet<Denial>,
    /// Names that were looked up, and to which nothing has connected.
    #[serde(skip)]
    pub unconnected: BTreeSet<String>,
}

impl Record {
    pub fn reach(&mut self, grant: Grant) {
        self.reached.extend((self.reached.len() < MAX_RECORDED).then_some(grant));
    }

    pub fn deny(&mut self, denial: Denial) {
        self.denied.extend((self.denied.len() < MAX_RECORDED).then_some(denial));
    }
}

pub fn message<'a>(denials: impl IntoIterator<Item = &'a Denial>) -> Option<String> {
    let (grantable, closed): (Vec<_>, Vec<_>) = denials.into_iter().take(MAX_NAMED).partition(|it| it.is_grantable);
    let list = |denials: Vec<&Denial>| denials.iter().map(|it| name(&it.wanted)).collect::<Vec<_>>().join(", ");
    let mut sentences = Vec::new();
    if !grantable.is_empty() {
        sentences.push(format!(
            "Your sandbox does not allow {}. Go on without it if you can. If you cannot, report that you are blocked and \
            name it: the operator can grant it.",
            list(grantable)
        ));
    }
    if !closed.is_empty() {
        sentences
            .push(format!("Your sandbox keeps {} closed to workers. Do not look for another way to it.", list(closed)));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn name(Grant { kind, what }: &Grant) -> String {
    let noun = match kind {
        GrantKind::Read => "the path",
        GrantKind::Hosts => "the host",
        GrantKind::Ports => "the local port",
        GrantKind::Sockets => "the socket",
        GrantKind::Env => "the variable",
        GrantKind::Tools => "the tool",
    };
    format!("{noun} {what}")
}

/// Returns the denial for a path that the sandbox hides. The path must be canonical.
pub fn of_path(view: &View, path: &Path) -> Option<Denial> {
    let access = view.access(path);
    let is_special = path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
    let kind = if is_special { GrantKind::Sockets } else { GrantKind::Read };
    let is_grantable = *access == Access::Hidden && !view.is_sealed(path);
    (!access.is_readable()).then(|| Denial { wanted: Grant::new(kind, path.display()), is_grantable })
}

/// Guesses denials from the paths and variables that a failed command's output names, since a hidden one simply looks
/// missing to a command. A guess only chooses a hint, and never opens anything.
pub fn guess(user: &User, sandbox: &Sandbox, view: &View, output: &str) -> Vec<Denial> {
    let words = output.split(|ch: char| ch.is_whitespace() || "\"'`‘’:;,=()[]{}<>$".contains(ch));
    let words: BTreeSet<_> = words.map(|word| word.trim_end_matches('.')).collect();
    let rules = &sandbox.variables;
    let of_variable = |name: &str| {
        let is_passed = variables::is_allowed(rules, name) || variables::is_granted(rules, name);
        let is_replaced = crate::names::is_proxy(name) || name.starts_with("DSH_") || rules.set.contains_key(name);
        (name.contains('_') && name.len() > 3 && user.variables.contains_key(name) && !is_passed && !is_replaced).then(
            || Denial {
                wanted: Grant::new(GrantKind::Env, name),
                is_grantable: !variables::is_our_secret(rules, name),
            },
        )
    };
    let of_file = |written: &str| {
        let path = user.path(&written.replace("///", "/"))?;
        let in_home: Option<PathBuf> = path.strip_prefix(&sandbox.home).ok().map(|rest| user.home.join(rest));
        let real = dunce::canonicalize(in_home.filter(|_| !path.exists()).unwrap_or(path)).ok()?;
        // No denial is reported for folders that the sandbox replaces with its own, or for a parent of something
        // readable.
        let is_own = ["/dev", "/proc", "/sys"].iter().any(|it| real.starts_with(it)) || real == Path::new("/tmp");
        let below = view.rules.range(real.clone()..).take_while(|(each, _)| each.starts_with(&real));
        let is_on_the_way =
            below.map(|(_, access)| access).any(|it| it.is_readable() || matches!(it, Access::Replaced(_)));
        of_path(view, &real).filter(|_| !is_own && !is_on_the_way)
    };
    words.into_iter().filter_map(|word| of_variable(word).or_else(|| of_file(word))).take(MAX_NAMED).collect()
}

/// Guesses the denied port of a host that was looked up and never connected to. The relay listens on only a few ports,
/// so it never saw the attempt, but the command's error names the port.
pub fn guess_port(name: &str, output: &str) -> Option<Denial> {
    let line = output.lines().find(|line| line.contains(name) || line.contains("127.128."))?;
    let after = [format!("{name}:"), "port ".into(), ":".into()];
    let mut numbers = after.iter().flat_map(|mark| line.split(mark.as_str()).skip(1));
    let port: u16 = numbers.find_map(|rest| rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok())?;
    Some(Denial { wanted: Grant::new(GrantKind::Hosts, format!("{name}:{port}")), is_grantable: true })
}

#[test]
fn the_port_is_read_from_the_error_of_a_database_client() {
    for error in [
        "connection to server at \"db.test\" (127.128.0.1), port 5432 failed: Connection refused",
        "Error: connect ECONNREFUSED 127.128.0.1:5432",
        "12:30 Connection to db.test:5432 refused",
    ] {
        assert_eq!(guess_port("db.test", error).unwrap().wanted.what, "db.test:5432", "{error}");
    }
    assert_eq!(guess_port("db.test", "3 tests failed"), None);
}
