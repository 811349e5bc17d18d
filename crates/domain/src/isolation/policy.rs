//! Putting a sandbox together from the defaults, the grants and what a Ticket was given.

use concierge_ports::outbound::sandbox::FileAccess::{Given, Hidden, Read, ReadUnlessLink, Sealed, Secret};
use concierge_ports::outbound::sandbox::{FileAccess, FileRule, Network, Reach, Sandbox, Variables};
use concierge_ports::records::checkout::Project;
use concierge_ports::records::grant::{Grant, GrantKind};
use concierge_ports::records::settings::{OwnPlaces, Settings};
use concierge_ports::records::source::SecretPlace;

use crate::isolation::defaults;
use crate::ticket::grants;

/// All that decides a sandbox.
pub struct Facts<'a> {
    pub settings: &'a Settings,
    pub project: Option<&'a Project>,
    pub is_outside: bool,
    /// Whether this is the operator's `setup` on the project's own base. That run shows which hosts the project needs.
    pub is_setup_on_base: bool,
    pub needs_full_isolation: bool,
    pub directory: String,
    pub annex: String,
    /// The directories and annexes of the Tickets on which it builds.
    pub given: Vec<String>,
    /// The config's, the Ticket's, and what `setup` has reached on the base.
    pub grants: Vec<Grant>,
    pub secrets: Vec<SecretPlace>,
}

pub fn sandbox(facts: &Facts) -> Sandbox {
    let operators_own = facts.settings.projects.values().filter(|_| !facts.is_outside);
    let more_tools = if facts.is_outside { &[] } else { defaults::OPERATORS_TOOLS };
    let tools = defaults::TOOLS.iter().chain(more_tools).copied().chain(facts.granted(GrantKind::Tools));
    Sandbox {
        is_outside: facts.is_outside,
        needs_full_isolation: facts.needs_full_isolation,
        directory: facts.directory.clone(),
        home: format!("{}/home", facts.annex),
        files: files(facts),
        repository: facts.project.map(|project| project.path.clone()),
        open_repositories: operators_own.map(|project| project.path.clone()).collect(),
        sockets: facts.granted(GrantKind::Sockets).map(Into::into).collect(),
        network: network(facts),
        variables: variables(facts),
        tools: tools.map(Into::into).collect(),
    }
}

impl Facts<'_> {
    fn granted(&self, kind: GrantKind) -> impl Iterator<Item = &str> {
        self.grants.iter().filter(move |grant| grant.kind == kind).map(|grant| grant.what.as_str())
    }
}

fn files(facts: &Facts) -> Vec<FileRule> {
    let OwnPlaces { harness_home, state_dir, .. } = &facts.settings.own_places;
    let mut rules = Vec::new();
    let mut add = |access: FileAccess, paths: &[&str]| {
        rules.extend(paths.iter().map(|path| FileRule { path: (*path).into(), access }));
    };
    add(if facts.is_outside { Hidden } else { Read }, &["/"]);
    add(Hidden, defaults::HIDDEN);
    if !facts.is_outside {
        add(ReadUnlessLink, &[defaults::ORDINARY]);
    }
    add(Hidden, defaults::PROGRAM_DATA);
    add(Read, defaults::SYSTEM);
    // A working tree may lie among the system's folders, as under `/opt`.
    facts.settings.projects.values().filter(|_| facts.is_outside).for_each(|project| add(Hidden, &[&project.path]));
    add(Read, defaults::TOOLCHAINS);
    add(Secret, defaults::CREDENTIALS);
    facts.granted(GrantKind::Read).chain(facts.granted(GrantKind::Sockets)).for_each(|path| add(Read, &[path]));
    add(Sealed, &[harness_home, state_dir]);
    for place in &facts.secrets {
        if let SecretPlace::File(path) = place {
            add(Sealed, &[path]);
        }
    }
    add(Given, &[&format!("{harness_home}/skills"), &facts.directory, &facts.annex]);
    facts.given.iter().for_each(|path| add(Given, &[path]));
    rules
}

fn network(facts: &Facts) -> Network {
    let reach = match facts {
        Facts { is_setup_on_base: true, .. } => Reach::Private,
        Facts { is_outside: true, .. } => Reach::Listed,
        _ => Reach::Public,
    };
    let listed = facts.grants.iter().filter(|grant| matches!(grant.kind, GrantKind::Hosts | GrantKind::Ports));
    let hosts = listed.map(grants::endpoint).collect();
    Network { reach, hosts, closed: facts.settings.own_places.servers.clone(), entrance: None }
}

fn variables(facts: &Facts) -> Variables {
    let mut variables =
        Variables { allowed: defaults::VARIABLES.iter().copied().map(Into::into).collect(), ..Variables::default() };
    for place in &facts.secrets {
        if let SecretPlace::Variable(name) = place {
            variables.secret.push(name.clone());
        }
    }
    for written in facts.granted(GrantKind::Env) {
        match written.split_once('=') {
            Some((name, value)) => drop(variables.set.insert(name.into(), value.into())),
            None => variables.granted.push(written.into()),
        }
    }
    variables
}
