//! Work in a clone that its branch would leave behind, or must not carry.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};

use concierge_ports::outbound::repositories::{Delivery, RepositoryError};
use concierge_ports::why::{self, Why};
use concierge_workdir::{blocking, copy_record};

use crate::after_setup::HIDE_CHANGE;
use crate::git::failed;
use crate::sandboxed::{STATUS, SandboxedCopy, quoted};
use crate::working_copy::settings::ENCRYPTION_FILTERS;

/// Finds such work, and reads the clone's status in the same script.
pub async fn inspect(sandbox: &SandboxedCopy<'_>) -> Result<Delivery, RepositoryError> {
    let base = quoted(sandbox.site.checkout.base.as_ref().map_or("HEAD", |base| &base.commit));
    let variables =
        format!("base={base} ciphers={} status={}\n", quoted(&ENCRYPTION_FILTERS.join("|")), quoted(STATUS));
    let script =
        [&variables, HIDE_CHANGE, include_str!("scripts/unhide_changes.sh"), include_str!("scripts/undeliverable.sh")];
    let printed = sandbox.script(&script.concat()).await?;
    let found: BTreeSet<_> =
        printed.lines().filter_map(|line| line.strip_prefix("# undeliverable ")?.split_once(' ')).collect();
    let explained = found.into_iter().map(|(kind, path)| match kind {
        "submodule" => why::work_in_submodule(path),
        "repository" => why::nested_repository(path),
        _ => why::file_needs_encryption(path),
    });
    let work_tree = sandbox.read_status(&printed)?;
    Ok(Delivery { work_tree, undeliverable: explained.chain(copied_files(sandbox, "HEAD").await?).collect() })
}

/// Returns a message for each file of `copy` that these commits add, under any name. `git add` refuses such a file only
/// under its own name.
pub async fn copied_files(sandbox: &SandboxedCopy<'_>, tip: &str) -> Result<Vec<Why>, RepositoryError> {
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
                found.insert(path.to_owned());
            }
        }
        Ok(found.into_iter().map(why::private_file_committed).collect())
    })
    .await
    .map_err(failed)
}
