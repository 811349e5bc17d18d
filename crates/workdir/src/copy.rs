//! Copying a worker's directory for its successor, or a cache for a new clone.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use crate::layout::COPYING;

/// `to` appears whole or not at all. Links stay links, so a worker cannot have us copy what lies outside.
pub fn whole(from: &Path, to: &Path) -> io::Result<()> {
    with_links(from, to, |_, target| target)
}

/// The same, but a link that names something in `from` by its whole path leads to the copy of that.
pub fn self_contained(from: &Path, to: &Path) -> io::Result<()> {
    with_links(from, to, |depth, target| match target.strip_prefix(from) {
        Ok(inside) => Path::new(&"../".repeat(depth - 1)).join(inside),
        Err(_) => target,
    })
}

fn with_links(from: &Path, to: &Path, lead: impl Fn(usize, PathBuf) -> PathBuf) -> io::Result<()> {
    let partial = tempfile::Builder::new().prefix(COPYING).tempdir_in(to.parent().unwrap_or(to))?;
    for entry in WalkDir::new(from).follow_root_links(false).min_depth(1) {
        let entry = entry?;
        let copy = partial.path().join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir(copy)?,
            kind if kind.is_file() => drop(fs::copy(entry.path(), copy)?),
            kind if kind.is_symlink() => link(&lead(entry.depth(), fs::read_link(entry.path())?), &copy)?,
            // Sockets and pipes mean nothing without their process.
            _ => {}
        }
    }
    // An attempt that was given up on may have got there first.
    fs::rename(partial.path(), to).or_else(|error| if to.is_dir() { Ok(()) } else { Err(error) })
}

#[cfg(unix)]
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

/// Most users of Windows may make junctions, as pnpm does, but no links. Those are left out, and the rest is copied.
#[cfg(windows)]
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    const PRIVILEGE_NOT_HELD: i32 = 1314;
    let made =
        if at.with_file_name("").join(target).is_dir() { symlink_dir(target, at) } else { symlink_file(target, at) };
    made.or_else(|error| if error.raw_os_error() == Some(PRIVILEGE_NOT_HELD) { Ok(()) } else { Err(error) })
}
