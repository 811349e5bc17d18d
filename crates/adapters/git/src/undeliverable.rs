//! Work in a clone that its branch would leave behind, or must not carry.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_workdir::{blocking, copy_record};

use crate::after_setup::HIDE_CHANGE;
use crate::git::failed;
use crate::sandboxed::{SandboxedCopy, quoted};
use crate::working_copy::settings::ENCRYPTION_FILTERS;

const REWRITE: &str = "Take it out of every commit, not only the last.";

/// Returns a message to the worker for each piece of such work.
pub async fn all(sandbox: &SandboxedCopy<'_>) -> Result<Vec<String>, RepositoryError> {
    let base = quoted(sandbox.site.checkout.base.as_ref().map_or("HEAD", |base| &base.commit));
    let variables = format!("base={base} ciphers={}\n", quoted(&ENCRYPTION_FILTERS.join("|")));
    let script =
        [&variables, HIDE_CHANGE, include_str!("scripts/unhide_changes.sh"), include_str!("scripts/undeliverable.sh")];
    let printed = sandbox.script(&script.concat()).await?;
    let found: BTreeSet<_> = printed.lines().filter_map(|line| line.split_once(' ')).collect();
    let explained = found.into_iter().map(|(kind, path)| match kind {
        "submodule" => format!(
            "You have changes, commits or a stash in the submodule {path}. It is another repository, so they cannot be \
             delivered. Undo them there, or report \"blocked\" if the task needs them. You may move it to a commit that its \
             remote has."
        ),
        "repository" => format!(
            "{path} is a git repository of its own, so its files are not in your commit. Run `git rm --cached` on it, \
             delete its .git, and add the files."
        ),
        _ => format!("{path} must be encrypted when it is committed, and this clone has no key. {REWRITE}"),
    });
    Ok(explained.chain(copied_files(sandbox, "HEAD").await?).collect())
}

/// Returns a message for each file of `copy` that these commits add, under any name. `git add` refuses such a file only
/// under its own name.
pub async fn copied_files(sandbox: &SandboxedCopy<'_>, tip: &str) -> Result<Vec<String>, RepositoryError> {
    let copied = copy_record::read(&sandbox.directory);
    let Some(base) = sandbox.site.checkout.base.as_ref().filter(|_| !copied.is_empty()) else { return Ok(Vec::new()) };
    let range = format!("{} --not {} --remotes", quoted(tip), quoted(&base.commit));
    let script = |to: &str| format!("git rev-list --objects --missing=allow-promisor --ignore-missing {range} > {to}");
    let listed = sandbox.extract_file("objects", script).await?;
    blocking(move || {
        let contents: BTreeSet<_> = copied.values().map(String::as_str).collect();
        let mut found = BTreeSet::new();
        let listed = listed;
        for line in BufReader::new(File::open(&listed.path)?).split(b'\n') {
            let line = line?;
            if let Some((object, path)) = String::from_utf8_lossy(&line).split_once(' ')
                && (copied.contains_key(path) || contents.contains(object))
            {
                found.insert(format!(
                    "{path} is one of the operator's private files, which can never be committed. {REWRITE}"
                ));
            }
        }
        Ok(found.into_iter().collect())
    })
    .await
    .map_err(failed)
}
