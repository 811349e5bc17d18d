//! The config of a stopped clone's repositories: enough to read them, and nothing that runs.

use crate::git::hooks::{EVENTS, Hook};
use crate::working_copy::settings::entry;

pub const HEADER: &str =
    "# The worker is stopped. Its own config and hooks are put away, and come back when it goes on.\n";
/// The settings that are kept, which describe how the repository and its files are laid out. None takes a command or a
/// path.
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

/// Returns the settings that switch off the operator's global hooks, which could run the clone's scripts.
pub fn hook_overrides(hooks: &[Hook]) -> String {
    let names = hooks.iter().map(|hook| hook.name.as_str()).chain(EVENTS);
    let by_name = names.map(|name| entry(&format!("hook.{name}.enabled"), "false"));
    [entry("core.hookspath", "/dev/null"), entry("core.fsmonitor", "false")].into_iter().chain(by_name).collect()
}

/// Builds the inert config from the worker's. Only known keys with plain values are kept, and no line is copied
/// verbatim.
pub fn text(workers: &str, hook_overrides: &str) -> String {
    let mut text = String::from(HEADER);
    let mut section = "";
    for line in workers.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            section = header.trim_end_matches(']');
        } else if let Some((name, value)) = line.split_once('=') {
            let key = format!("{section}.{}", name.trim()).to_ascii_lowercase();
            let value = value.trim().trim_matches('"');
            if KEPT.contains(&key.as_str()) && value.chars().all(|ch| ch.is_ascii_alphanumeric()) {
                text += &entry(&key, value);
            }
        }
    }
    text + hook_overrides
}
