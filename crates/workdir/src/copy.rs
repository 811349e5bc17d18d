//! Copying a worker's directory for its successor, or a cache for a new clone.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use crate::layout::COPYING;

/// Copies a folder. `to` appears whole or not at all. Links are copied as links, so a worker cannot make us copy files
/// from outside.
pub fn whole(from: &Path, to: &Path) -> io::Result<()> {
    with_links(from, to, |_, target| target, |_, _| Ok(false))
}

/// Copies a folder as [`whole`] does, but rewrites each absolute link into `from` so that it points into the copy.
/// `provide` gets each file's path inside `from` and its new place, and says whether it has put something there itself.
pub fn self_contained(from: &Path, to: &Path, provide: impl Fn(&Path, &Path) -> io::Result<bool>) -> io::Result<()> {
    let lead = |depth: usize, target: PathBuf| match target.strip_prefix(from) {
        Ok(inside) => Path::new(&"../".repeat(depth - 1)).join(inside),
        Err(_) => target,
    };
    with_links(from, to, lead, provide)
}

fn with_links(
    from: &Path,
    to: &Path,
    lead: impl Fn(usize, PathBuf) -> PathBuf,
    provide: impl Fn(&Path, &Path) -> io::Result<bool>,
) -> io::Result<()> {
    let partial = tempfile::Builder::new().prefix(COPYING).tempdir_in(to.parent().unwrap_or(to))?;
    for entry in WalkDir::new(from).follow_root_links(false).min_depth(1) {
        let entry = entry?;
        let name = entry.path().strip_prefix(from).map_err(io::Error::other)?;
        let copy = partial.path().join(name);
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir(copy)?,
            _ if provide(name, &copy)? => {}
            kind if kind.is_file() => drop(fs::copy(entry.path(), copy)?),
            kind if kind.is_symlink() => link(&lead(entry.depth(), fs::read_link(entry.path())?), &copy)?,
            // Sockets and pipes are skipped, since they are useless without their process.
            _ => {}
        }
    }
    // An earlier, abandoned attempt may have finished the same copy first.
    fs::rename(partial.path(), to).or_else(|error| if to.is_dir() { Ok(()) } else { Err(error) })
}

#[cfg(unix)]
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

/// Makes a symbolic link. Most Windows users lack the privilege for that, so the link is then skipped without an error.
#[cfg(windows)]
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    const PRIVILEGE_NOT_HELD: i32 = 1314;
    let made =
        if at.with_file_name("").join(target).is_dir() { symlink_dir(target, at) } else { symlink_file(target, at) };
    made.or_else(|error| if error.raw_os_error() == Some(PRIVILEGE_NOT_HELD) { Ok(()) } else { Err(error) })
}
