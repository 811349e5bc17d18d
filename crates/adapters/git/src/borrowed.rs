//! The history that a working copy reads but does not own.
//!
//! It is hard links to the operator's object files, in a folder beside the copy. So it takes no room, it lies outside
//! what the sandbox lets a worker write, and it outlives whatever the operator's `git gc` deletes.

use std::collections::BTreeSet;
use std::io::ErrorKind::{AlreadyExists, NotFound};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use concierge_workdir::layout::ANNEXES;
use concierge_workdir::remove;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// Until then, a folder with no working copy may be waiting for one.
const ABANDONED: Duration = Duration::from_hours(25);
/// A repack moves objects between files while they are linked. One more pass then finds the new files.
const PASSES: usize = 5;

/// A folder that the working copies beside `directory` have in common. No copy's name begins with a dot.
pub fn common(directory: &Path, kind: &str, subject: &str) -> PathBuf {
    directory.with_file_name(ANNEXES).join(format!(".{kind}")).join(key(subject))
}

pub fn key(subject: &str) -> String {
    hex::encode(&Sha256::digest(subject)[..8])
}

/// Gives back what was borrowed for working copies that the operator has deleted by hand.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder.join(ANNEXES)).into_iter().flatten().flatten() {
        let (name, modified) = (entry.file_name(), entry.metadata().and_then(|metadata| metadata.modified()));
        let is_old = modified.is_ok_and(|at| at.elapsed().is_ok_and(|since| since > ABANDONED));
        let is_gone = || fs::symlink_metadata(folder.join(&name)).is_err_and(|error| error.kind() == NotFound);
        if is_old && !name.to_string_lossy().starts_with('.') && is_gone() {
            // It is tried again with the next clone.
            remove::whole(&entry.path()).ok();
        }
    }
}

/// The newest folder of that name which a working copy in `folder` has borrowed.
pub fn newest(folder: &Path, name: &str) -> Option<PathBuf> {
    let found = fs::read_dir(folder.join(ANNEXES)).ok()?.flatten().map(|entry| entry.path().join(name));
    found.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).max().map(|(_, path)| path)
}

/// Objects on their way into a folder that is laid out like a git directory.
pub struct Loan {
    pub objects: PathBuf,
    pub large_files: PathBuf,
    pub to: PathBuf,
    /// An earlier loan, which has copies of most files if the operator's are on another file system.
    pub earlier: Option<PathBuf>,
}

impl Loan {
    pub fn take(&self) -> io::Result<()> {
        fs::create_dir_all(self.to.join("objects"))?;
        for store in with_alternates(&self.objects) {
            let mut passes = (0..PASSES).map(|_| self.take_objects(&store));
            let settled = passes.find(|pass| !pass.as_ref().is_err_and(|error| error.kind() == NotFound));
            settled.unwrap_or_else(|| Err(io::Error::other("the repository is being repacked")))?;
        }
        let files = WalkDir::new(&self.large_files).min_depth(3).max_depth(3).into_iter().flatten();
        for file in files.filter(|file| is_hex(&file.file_name().to_string_lossy())) {
            let name = file.path().strip_prefix(&self.large_files).map_err(io::Error::other)?;
            match self.take_file(file.path(), &Path::new("lfs/objects").join(name)) {
                Err(pruned) if pruned.kind() == NotFound => {}
                taken => taken?,
            }
        }
        Ok(())
    }

    /// Loose objects come first: by the time one is deleted, its pack is there.
    fn take_objects(&self, store: &Path) -> io::Result<()> {
        let take = |folder: &str, name: &str| {
            self.take_file(&store.join(folder).join(name), &Path::new("objects").join(folder).join(name))
        };
        for folder in names(store)?.iter().filter(|name| name.len() == 2 && is_hex(name)) {
            names(&store.join(folder))?.iter().filter(|name| is_hex(name)).try_for_each(|name| take(folder, name))?;
        }
        let packs = if store.join("pack").is_dir() { names(&store.join("pack"))? } else { BTreeSet::new() };
        for pack in packs.iter().filter(|name| !name.starts_with('.')).filter_map(|name| name.strip_suffix(".idx")) {
            let parts = ["pack", "promisor", "rev", "idx"].map(|ending| format!("{pack}.{ending}"));
            if packs.contains(&parts[0]) {
                parts.iter().filter(|part| packs.contains(*part)).try_for_each(|part| take("pack", part))?;
            }
        }
        Ok(())
    }

    /// A file's name is the hash of its content, so any file of that name will do.
    fn take_file(&self, from: &Path, name: &Path) -> io::Result<()> {
        let to = self.to.join(name);
        fs::create_dir_all(to.with_file_name(""))?;
        let link = |from: &Path| fs::hard_link(from, &to).map_or_else(|error| error.kind() == AlreadyExists, |()| true);
        let is_linked = link(from) || self.earlier.iter().any(|earlier| link(&earlier.join(name)));
        if is_linked || to.exists() { Ok(()) } else { fs::copy(from, &to).map(drop) }
    }
}

fn is_hex(name: &str) -> bool {
    name.chars().all(|letter| letter.is_ascii_hexdigit())
}

fn names(folder: &Path) -> io::Result<BTreeSet<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

/// The operator's repository may itself be made with `--reference` or `--shared`.
fn with_alternates(objects: &Path) -> BTreeSet<PathBuf> {
    let (mut found, mut waiting) = (BTreeSet::new(), vec![objects.to_owned()]);
    while let Some(store) = waiting.pop() {
        if store.canonicalize().is_ok_and(|store| found.insert(store)) {
            let listed = fs::read_to_string(store.join("info/alternates")).unwrap_or_default();
            waiting.extend(listed.lines().filter(|line| !line.starts_with('#')).map(|line| store.join(line)));
        }
    }
    found
}
