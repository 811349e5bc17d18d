//! Disabling what git would run in each repository of a clone, and restoring it. Both can be repeated after a crash at
//! any point.
//!
//! This runs outside the sandbox, in a directory that a worker has written. So every step goes through a handle on that
//! directory, which no link can lead out of, and no file that the worker wrote is trusted to say what state the clone
//! is in.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use cap_fs_ext::{DirExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use concierge_workdir::handles::move_aside;

use super::inert_config;

/// The suffix that a file or folder gets while it is disabled.
const DISABLED_SUFFIX: &str = ".concierge-stopped";
/// What is disabled in a git directory besides its config. `commondir` points to another config, and `rebase-merge`
/// holds commands for `git rebase --continue`.
const ACTIVE: [&str; 4] = ["hooks", "config.worktree", "commondir", "rebase-merge"];
const PARTIAL: &str = "config.concierge-partial";
const READ_BYTES: u64 = 1_000_000;

fn disabled_name(name: &str) -> String {
    format!("{name}{DISABLED_SUFFIX}")
}

pub fn are_disabled(clone: &Path) -> bool {
    clone.join(".git").join(disabled_name("config")).symlink_metadata().is_ok()
}

pub fn disable(clone: &Path, hook_overrides: &str) -> io::Result<()> {
    each_folder(clone, |folder| {
        if folder.has(".git") && points_outside(clone, folder) {
            folder.disable(".git")?;
        }
        if !folder.is_git_dir() {
            return Ok(());
        }
        if !folder.read("config").starts_with(inert_config::HEADER) {
            folder.disable("config")?;
        }
        ACTIVE.iter().try_for_each(|name| folder.disable(name))?;
        folder.write_config(&inert_config::text(&folder.read(&disabled_name("config")), hook_overrides))
    })
}

pub fn restore(clone: &Path) -> io::Result<()> {
    each_folder(clone, |folder| {
        if folder.is_git_dir() && folder.read("config").starts_with(inert_config::HEADER) {
            folder.remove("config")?;
        }
        for name in ACTIVE.into_iter().chain(["config", ".git"]).filter(|name| folder.has(&disabled_name(name))) {
            folder.remove(name)?;
            folder.handle.rename(disabled_name(name), &folder.handle, name)?;
        }
        Ok(())
    })
}

/// Whether `.git` is a link or a file that points to a git directory outside the clone. We may not change such a
/// directory.
fn points_outside(clone: &Path, folder: &Folder) -> bool {
    let here = clone.join(folder.path);
    let target = match folder.read(".git").strip_prefix("gitdir: ") {
        Some(named) => here.join(named.trim_end_matches(['\r', '\n'])),
        None => here.join(".git"),
    };
    let real = target.canonicalize().ok().zip(clone.canonicalize().ok());
    !real.is_some_and(|(target, clone)| target.starts_with(clone) && target.is_dir())
}

/// Visits every folder of the clone. A repository may be anywhere: a submodule, a nested repository, or a bare one that
/// git finds from inside.
fn each_folder(clone: &Path, visit: impl Fn(&Folder) -> io::Result<()>) -> io::Result<()> {
    let parent = Dir::open_ambient_dir(clone.with_file_name(""), ambient_authority())?;
    let name = Path::new(clone.file_name().unwrap_or_default());
    let Some(top) = open(&parent, name)? else { return Ok(()) };
    let mut waiting = vec![PathBuf::from(".")];
    while let Some(path) = waiting.pop() {
        let Some(handle) = open(&top, &path)? else { continue };
        let mut folder = Folder { top: &top, path: &path, handle, names: Vec::new() };
        for entry in folder.handle.entries()? {
            let entry = entry?;
            let name = entry.file_name();
            if entry.file_type()?.is_dir() {
                waiting.push(path.join(&name));
                // `visit` may add or remove the suffix on this folder's name, so both names are queued.
                let name = name.to_string_lossy();
                let other = name.strip_suffix(DISABLED_SUFFIX).map(String::from);
                waiting.extend(
                    other.or(ACTIVE.contains(&&*name).then(|| disabled_name(&name))).map(|other| path.join(other)),
                );
            }
            folder.names.push(name.to_string_lossy().to_ascii_lowercase());
        }
        match visit(&folder) {
            // A failure in another user's folder is ignored. Git does not trust such a folder, and an error would keep
            // the Ticket's slot taken for good.
            Err(_) if is_another_users(&folder.handle, &top) => {}
            visited => visited?,
        }
    }
    Ok(())
}

/// Opens a folder without following a link. Returns `None` if there is no such folder, or git could not reach it by
/// that path.
fn open(parent: &Dir, path: &Path) -> io::Result<Option<Dir>> {
    let readable = || parent.open_dir_nofollow(path).and_then(|folder| folder.entries().map(|_| folder));
    match readable() {
        Ok(folder) => Ok(Some(folder)),
        // Git can use a folder that cannot be listed, so the folder is made readable.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            // That fails for another user's folder, such as a container's. Git does not trust such a folder, so it is
            // skipped.
            Ok(unlock(parent, path).and_then(|()| readable()).ok())
        }
        Err(error) if parent.symlink_metadata(path).is_ok_and(|entry| entry.is_dir()) => Err(error),
        Err(_) => Ok(None),
    }
}

#[cfg(unix)]
fn unlock(parent: &Dir, path: &Path) -> io::Result<()> {
    use cap_std::fs::{Permissions, PermissionsExt};
    let mode = parent.symlink_metadata(path)?.permissions().mode();
    if mode & 0o700 == 0o700 { Ok(()) } else { parent.set_permissions(path, Permissions::from_mode(mode | 0o700)) }
}

#[cfg(not(unix))]
fn unlock(_: &Dir, _: &Path) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
fn is_another_users(folder: &Dir, clone: &Dir) -> bool {
    let owner = |folder: &Dir| folder.dir_metadata().ok().map(|it| cap_std::fs::MetadataExt::uid(&it));
    owner(folder).zip(owner(clone)).is_some_and(|(theirs, ours)| theirs != ours)
}

#[cfg(not(unix))]
fn is_another_users(_: &Dir, _: &Dir) -> bool {
    false
}

struct Folder<'a> {
    top: &'a Dir,
    path: &'a Path,
    handle: Dir,
    /// The names of the folder's entries before the visit. They are in lower case, since many file systems ignore case.
    names: Vec<String>,
}

impl Folder<'_> {
    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known.eq_ignore_ascii_case(name)) && self.exists(name)
    }

    fn exists(&self, name: &str) -> bool {
        self.handle.symlink_metadata(name).is_ok()
    }

    fn is_git_dir(&self) -> bool {
        self.has("HEAD")
            && (self.has("objects") && self.has("refs")
                || self.has("commondir")
                || self.has(&disabled_name("commondir")))
    }

    /// Reads a file. Anything but a regular file reads as empty.
    fn read(&self, name: &str) -> String {
        let mut content = Vec::new();
        if self.handle.symlink_metadata(name).is_ok_and(|entry| entry.is_file())
            && let Ok(file) = self.handle.open_with(name, OpenOptions::new().read(true).nonblock(true))
        {
            file.take(READ_BYTES).read_to_end(&mut content).ok();
        }
        String::from_utf8_lossy(&content).into_owned()
    }

    fn disable(&self, name: &str) -> io::Result<()> {
        if !self.exists(name) {
            return Ok(());
        }
        self.remove(&disabled_name(name))?;
        self.handle.rename(name, &self.handle, disabled_name(name))
    }

    /// Frees that name. A folder is renamed and not removed, since it may hold work.
    fn remove(&self, name: &str) -> io::Result<()> {
        unlock(self.top, self.path)?;
        self.handle.remove_file(name).or_else(|_| move_aside(&self.handle, name.as_ref()))
    }

    fn write_config(&self, text: &str) -> io::Result<()> {
        self.remove(PARTIAL)?;
        let mut partial = self.handle.open_with(PARTIAL, OpenOptions::new().write(true).create_new(true))?.into_std();
        partial.write_all(text.as_bytes())?;
        // The file gets an old time, since `concierge gc` spares a directory with a file that is newer than its
        // Ticket's end.
        partial.set_modified(UNIX_EPOCH)?;
        drop(partial);
        self.handle.rename(PARTIAL, &self.handle, "config")
    }
}
