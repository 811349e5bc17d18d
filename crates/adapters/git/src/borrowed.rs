//! The history that a working copy reads but does not own.
//!
//! Borrowed history consists of hard links to the operator's object files, in the working copy's annex. So it takes no
//! disk space, a worker cannot write it, and it survives the operator's `git gc`.

use std::collections::BTreeSet;
use std::io::ErrorKind::{AlreadyExists, NotFound};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use concierge_ports::why::{self, WhyError};
use concierge_workdir::layout::ANNEXES;
use concierge_workdir::remove;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// The age after which an annex with no working copy is removed. A younger one may belong to a clone that is still
/// being made.
const ABANDONED: Duration = Duration::from_hours(25);
/// How often linking is tried. A concurrent repack deletes object files, and the next pass finds the files that replace
/// them.
const PASSES: usize = 5;

/// Returns a folder that all working copies beside `directory` share. Its name begins with a dot, so it cannot clash
/// with an annex.
pub fn common(directory: &Path, kind: &str, subject: &str) -> PathBuf {
    directory.with_file_name(ANNEXES).join(format!(".{kind}")).join(key(subject))
}

pub fn key(subject: &str) -> String {
    hex::encode(&Sha256::digest(subject)[..8])
}

/// Removes the annexes of working copies that the operator has deleted by hand.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder.join(ANNEXES)).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        let is_old = modified.is_ok_and(|at| at.elapsed().is_ok_and(|since| since > ABANDONED));
        let is_gone = || fs::symlink_metadata(folder.join(&name)).is_err_and(|error| error.kind() == NotFound);
        if is_old && !name.to_string_lossy().starts_with('.') && is_gone() {
            // A failed removal is tried again when the next clone is made.
            remove::whole(&entry.path()).ok();
        }
    }
}

/// Finds the newest folder with that name in any annex under `folder`.
pub fn newest(folder: &Path, name: &str) -> Option<PathBuf> {
    let found = fs::read_dir(folder.join(ANNEXES)).ok()?.flatten().map(|entry| entry.path().join(name));
    found.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).max().map(|(_, path)| path)
}

/// The objects and LFS files to link into the folder `to`, which is laid out like a git directory.
pub struct BorrowedObjects {
    pub objects: PathBuf,
    pub large_files: PathBuf,
    pub to: PathBuf,
    /// The same folder of an earlier working copy. If the operator's repository is on another file system, its files
    /// cannot be linked, but the copies in this folder can.
    pub earlier: Option<PathBuf>,
}

impl BorrowedObjects {
    pub fn link_all(&self) -> io::Result<()> {
        fs::create_dir_all(self.to.join("objects"))?;
        for store in with_alternates(&self.objects) {
            let mut passes = (0..PASSES).map(|_| self.link_objects(&store));
            let settled = passes.find(|pass| !pass.as_ref().is_err_and(|error| error.kind() == NotFound));
            settled.unwrap_or_else(|| Err(io::Error::other(WhyError(why::repository_repacking()))))?;
        }
        let files = WalkDir::new(&self.large_files).min_depth(3).max_depth(3).into_iter().flatten();
        for file in files.filter(|file| is_hex(&file.file_name().to_string_lossy())) {
            let name = file.path().strip_prefix(&self.large_files).map_err(io::Error::other)?;
            match self.link_file(file.path(), &Path::new("lfs/objects").join(name)) {
                Err(pruned) if pruned.kind() == NotFound => {}
                taken => taken?,
            }
        }
        Ok(())
    }

    /// Links the loose objects before the packs, because a repack deletes a loose object only after its pack exists.
    fn link_objects(&self, store: &Path) -> io::Result<()> {
        let link = |folder: &str, name: &str| {
            self.link_file(&store.join(folder).join(name), &Path::new("objects").join(folder).join(name))
        };
        for folder in names(store)?.iter().filter(|name| name.len() == 2 && is_hex(name)) {
            names(&store.join(folder))?.iter().filter(|name| is_hex(name)).try_for_each(|name| link(folder, name))?;
        }
        let packs = if store.join("pack").is_dir() { names(&store.join("pack"))? } else { BTreeSet::new() };
        for pack in packs.iter().filter(|name| !name.starts_with('.')).filter_map(|name| name.strip_suffix(".idx")) {
            let parts = ["pack", "promisor", "rev", "idx"].map(|ending| format!("{pack}.{ending}"));
            if packs.contains(&parts[0]) {
                parts.iter().filter(|part| packs.contains(*part)).try_for_each(|part| link("pack", part))?;
            }
        }
        Ok(())
    }

    /// Links one file, or copies it if no link can be made. Its name is the hash of its content, so any file of that
    /// name will do.
    fn link_file(&self, from: &Path, name: &Path) -> io::Result<()> {
        let to = self.to.join(name);
        fs::create_dir_all(to.with_file_name(""))?;
        let link = |from: &Path| fs::hard_link(from, &to).map_or_else(|error| error.kind() == AlreadyExists, |()| true);
        let is_linked = link(from) || self.earlier.iter().any(|earlier| link(&earlier.join(name)));
        if is_linked || to.exists() { Ok(()) } else { fs::copy(from, &to).map(drop) }
    }
}

fn is_hex(name: &str) -> bool {
    name.chars().all(|ch| ch.is_ascii_hexdigit())
}

fn names(folder: &Path) -> io::Result<BTreeSet<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

/// Lists an object store and its alternates. The operator's repository may itself be cloned with `--reference` or
/// `--shared`.
fn with_alternates(objects: &Path) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    let mut waiting = vec![objects.to_owned()];
    while let Some(store) = waiting.pop() {
        if store.canonicalize().is_ok_and(|store| found.insert(store)) {
            let listed = fs::read_to_string(store.join("info/alternates")).unwrap_or_default();
            waiting.extend(listed.lines().filter(|line| !line.starts_with('#')).map(|line| store.join(line)));
        }
    }
    found
}
