//! The files of a state directory that `concierge gc` removes, apart from Tickets' directories.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use concierge_workdir::layout;

use crate::logging;

/// Today's log is being written, and a half-made clone may still be in the making.
const IN_USE: Duration = Duration::from_hours(25);

fn older_in(folder: &Path, prefixes: &[&str], age: Duration) -> Vec<PathBuf> {
    let is_old = |entry: &fs::DirEntry| {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        prefixes.iter().any(|prefix| entry.file_name().to_string_lossy().starts_with(prefix))
            && modified.is_ok_and(|at| at.elapsed().is_ok_and(|since| since >= age))
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter(is_old).map(|entry| entry.path()).collect()
}

fn remove(path: &PathBuf) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

pub fn collect(state_dir: &Path, age: Duration, should_remove: bool) -> io::Result<Vec<PathBuf>> {
    let mut files = older_in(&logging::directory(state_dir), &["concierge."], age.max(IN_USE));
    files.extend(older_in(&layout::root(state_dir), &layout::PARTIAL_PREFIXES, IN_USE));
    files.extend(older_in(&concierge_files::previews_root(state_dir), &[""], age));
    // Each check gives its tree a new `.git`, so a tree's time is that of its last use.
    let trees = older_in(&layout::root(state_dir), &[layout::CHECK_TREE_PREFIX], age.max(IN_USE));
    if should_remove {
        files.iter().try_for_each(remove)?;
        trees.iter().try_for_each(|tree| concierge_workdir::remove::with_annex(tree))?;
    }
    files.extend(trees);
    Ok(files)
}
