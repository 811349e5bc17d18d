//! The git settings of a working copy.

use super::layers::{Layer, depth};
use crate::git::without_credentials;
use crate::lfs;

/// The prefixes of the operator's settings that a working copy inherits. They decide how files are written and commits
/// are made. None is a credential, or gives access to a remote.
const INHERITED: [&str; 27] = [
    "user.name",
    "user.email",
    "author.",
    "committer.",
    "commit.cleanup",
    "i18n.",
    "core.autocrlf",
    "core.eol",
    "core.safecrlf",
    "core.whitespace",
    "core.commentchar",
    "core.longpaths",
    "core.checkroundtripencoding",
    "core.attributesfile",
    "core.hookspath",
    "core.sparsecheckout",
    "apply.",
    "diff.",
    "merge.",
    "filter.",
    "hook.",
    "hooks.",
    "secrets.",
    "trailer.",
    "lfs.url",
    "lfs.fetchinclude",
    "lfs.fetchexclude",
];
/// The filters of git-crypt and transcrypt.
pub const ENCRYPTION_FILTERS: [&str; 2] = ["git-crypt", "crypt"];
pub const DEFAULTS: [(&str, &str); 2] = [("user.name", "Concierge Worker"), ("user.email", "concierge@localhost")];
/// The suffixes of the keys that may have several values.
const LISTS: [&str; 4] = [".event", "secrets.patterns", "secrets.allowed", "secrets.providers"];
const FIXED: [(&str, &str); 7] = [
    ("core.logallrefupdates", "true"),
    // An index is saved as one file.
    ("core.splitindex", "false"),
    ("remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"),
    // Signing is off, since nobody is there to unlock a key.
    ("commit.gpgsign", "false"),
    ("tag.gpgsign", "false"),
    // The sandbox has no keys to verify with, so a worker could otherwise never merge its base.
    ("merge.verifysignatures", "false"),
    // Automatic gc is off, since it would repack only the worker's few commits.
    ("gc.auto", "0"),
];
/// Makes `git add` fail for a file with the attribute `filter=copied`.
const COPIED: [(&str, &str); 2] = [
    ("filter.copied.clean", "echo %f \"was brought in by the project's copy, and can never be committed\" >&2; false"),
    ("filter.copied.required", "true"),
];

/// Whether the filter needs keys or content from the operator's `.git`. Such a filter is not inherited, so its files
/// stay as they are committed.
pub fn is_left_out(filter: &str) -> bool {
    ENCRYPTION_FILTERS
        .iter()
        .chain(&["annex"])
        .any(|name| filter.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '.'])))
}

fn is_inherited(key: &str) -> bool {
    INHERITED.iter().any(|start| key.starts_with(start))
        && !key.split_once('.').is_some_and(|(_, driver)| is_left_out(driver))
}

/// The text to add to the config that `git init` has written.
pub fn text(layer: &Layer) -> String {
    let source = &layer.source;
    let mut entries = Vec::<(String, String)>::new();
    // Each key is written only once, since `git config KEY VALUE` fails for a key that appears twice.
    let mut set = |key: &str, value: &str| {
        entries.retain(|(known, _)| known != key || LISTS.iter().any(|ending| key.ends_with(ending)));
        entries.push((key.into(), without_credentials(value)));
    };
    let inherited =
        source.settings.iter().map(|(key, value)| (key.as_str(), value.as_str())).filter(|(key, _)| is_inherited(key));
    let large_files = lfs::FILTER.into_iter().filter(|_| layer.uses_lfs());
    DEFAULTS
        .into_iter()
        .chain(inherited)
        .chain(FIXED)
        .chain(COPIED)
        .chain(large_files)
        .for_each(|(key, value)| set(key, value));
    // A hooks path outside the tree, or inside `.git`, would point to nothing in the working copy. So it is made to
    // point to the operator's folder.
    if let Some(hooks) =
        source.setting("core.hookspath").filter(|path| path.starts_with("../") || path.starts_with(".git/"))
    {
        let place =
            if hooks.trim_end_matches('/') == ".git/hooks" { hooks.into() } else { source.directory.join(hooks) };
        set("core.hookspath", &place.to_string_lossy());
    }
    let here = source.directory.to_string_lossy();
    let upstream = source.upstream();
    if layer.path.is_empty() {
        set("remote.origin.url", &here);
    } else {
        set("remote.origin.url", upstream.as_deref().unwrap_or(&here));
        set(
            "core.worktree",
            &format!("{}{}", "../".repeat(depth(&layer.git_dir) + 1), layer.path.trim_end_matches('/')),
        );
    }
    // Old versions of files that the operator's repository lacks too are fetched from its remote when they are read.
    if let Some(upstream) = upstream.filter(|_| source.promisor().is_some() || layer.uses_lfs()) {
        set("remote.upstream.url", &upstream);
        set("remote.upstream.pushurl", "no pushes");
        set("remote.upstream.skipfetchall", "true");
        set("remote.lfsdefault", "upstream");
        if source.promisor().is_some() {
            set("remote.upstream.promisor", "true");
            set("remote.upstream.partialclonefilter", "blob:none");
        }
    }
    for submodule in &layer.submodules {
        set(&format!("submodule.{}.url", submodule.name), &submodule.url);
        set(&format!("submodule.{}.active", submodule.name), "true");
    }
    entries.iter().map(|(key, value)| entry(key, value)).collect()
}

pub fn entry(key: &str, value: &str) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"));
    let (section, name) = key.rsplit_once('.').unwrap_or_default();
    let section = section.split_once('.').map_or(section.into(), |(section, sub)| format!("{section} {}", quoted(sub)));
    format!("[{section}]\n\t{name} = {}\n", quoted(value))
}
