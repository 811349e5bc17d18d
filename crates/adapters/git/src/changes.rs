//! A commit's diff, file by file, in bounded memory however large it is.

use std::process::Stdio;

use concierge_ports::outbound::repositories::{FileChange, RepositoryError};
use concierge_ports::why;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, BufReader};

use crate::git::{Git, failed, require_success};

const FILE_BYTES: usize = 200_000;
/// Once the patches total this much, each further file keeps only its beginning. A small change is then still shown
/// whole.
const AMPLE_BYTES: usize = 2_000_000;
const BEGINNING_BYTES: usize = 4_000;
/// Once the patches total this much, further files are only named and counted.
const ALL_BYTES: usize = 4_000_000;
/// Begins each file's patch. No line of content can begin like this, since git puts a sign before each.
const HEADER: &str = "diff --git ";

/// Compares the commit with its merge base. It uses `diff-tree`, which reads none of the operator's diff settings.
pub async fn of(git: Git<'_>, base: &str, commit: &str) -> Result<Vec<FileChange>, RepositoryError> {
    let fork = git.merge_base(&[], &[base, commit]).await?;
    let diff = ["-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", "--ignore-submodules=none"];
    let mut command = git.command(&[&diff[..], &[fork.as_deref().unwrap_or(base), commit, "--"]].concat()).await?;
    let started = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.map_err(failed)?;
    let printed = BufReader::new(child.stdout.take().ok_or_else(|| failed(why::git_has_no_output()))?);
    let ended = tokio::time::timeout(git.limit, async { tokio::join!(split(printed), child.wait_with_output()) });
    let (changes, output) = ended.await.map_err(|_| failed(why::git_timed_out()))?;
    require_success(output.map_err(failed)?)?;
    changes.map_err(failed)
}

async fn split(mut diff: impl AsyncBufRead + Unpin) -> std::io::Result<Vec<FileChange>> {
    let mut changes = Vec::<FileChange>::new();
    let mut piece = Vec::new();
    let mut kept = 0;
    let mut room = 0;
    let mut begins_line = true;
    let mut is_in_hunk = false;
    while (&mut diff).take(FILE_BYTES as u64).read_until(b'\n', &mut piece).await? > 0 {
        let text = String::from_utf8_lossy(&piece);
        let line = if begins_line { &text } else { "" };
        if let Some(names) = line.strip_prefix(HEADER) {
            changes.push(FileChange { path: new_name(names.trim_end_matches('\n')), ..FileChange::default() });
            is_in_hunk = false;
            room = match kept {
                ..AMPLE_BYTES => FILE_BYTES,
                AMPLE_BYTES..ALL_BYTES => BEGINNING_BYTES,
                _ => 0,
            };
        }
        if let Some(change) = changes.last_mut() {
            is_in_hunk |= line.starts_with("@@");
            change.added += u64::from(is_in_hunk && line.starts_with('+'));
            change.removed += u64::from(is_in_hunk && line.starts_with('-'));
            change.is_cut |= change.patch.len() + text.len() > room;
            if !change.is_cut {
                change.patch += &text;
                kept += text.len();
            }
        }
        begins_line = piece.ends_with(b"\n");
        piece.clear();
    }
    Ok(changes)
}

/// Takes the new name from a header's `a/old b/new`. A name that git has quoted stays quoted.
fn new_name(names: &str) -> String {
    let halves = names.strip_prefix("a/").and_then(|rest| rest.split_at_checked(rest.len().saturating_sub(3) / 2));
    match halves {
        Some((old, new)) if new.strip_prefix(" b/") == Some(old) => old.into(),
        _ if let Some((_, quoted)) = names.rsplit_once(" \"b/") => format!("\"{quoted}"),
        _ => names.rsplit_once(" b/").map_or(names, |(_, new)| new).into(),
    }
}
