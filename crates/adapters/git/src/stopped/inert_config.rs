//! The config of a stopped clone's repositories: enough to read them, and nothing that runs.

use crate::git::hooks::{EVENTS, Hook};
use crate::working_copy::settings::entry;

pub const HEADER: &str =
    "# The worker is stopped. Its own config and hooks are put away, and come back when it goes on.\n";
/// What says how the repository and its files are laid out. None of them takes a command or a path.
const KEPT: [&str; 13] = [
    "core.repositoryformatversion",
    "core.bare",
    "core.filemode",
    "core.symlinks",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.longpaths",
    "core.autocrlf",
    "core.eol",
    "core.sparsecheckout",
    "core.sparsecheckoutcone",
    "extensions.objectformat",
    "extensions.refstorage",
];

/// The settings that switch off the operator's own hooks, which would run the clone's scripts.
pub fn switches(hooks: &[Hook]) -> String {
    let names = hooks.iter().map(|hook| hook.name.as_str()).chain(EVENTS);
    let by_name = names.map(|name| entry(&format!("hook.{name}.enabled"), "false"));
    [entry("core.hookspath", "/dev/null"), entry("core.fsmonitor", "false")].into_iter().chain(by_name).collect()
}

/// Lines of the worker's config that this does not understand are left out, and none is copied as it stands.
pub fn text(workers: &str, switches: &str) -> String {
    let (mut text, mut section) = (String::from(HEADER), "");
    for line in workers.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            section = header.trim_end_matches(']');
        } else if let Some((name, value)) = line.split_once('=') {
            let key = format!("{section}.{}", name.trim()).to_ascii_lowercase();
            let value = value.trim().trim_matches('"');
            if KEPT.contains(&key.as_str()) && value.chars().all(|letter| letter.is_ascii_alphanumeric()) {
                text += &entry(&key, value);
            }
        }
    }
    text + switches
}
