//! Reading what the operator attaches, and writing it into a worker's directory.
//!
//! Attachments are written outside the sandbox, while the worker may be changing its directory. So each step goes
//! through a directory handle and follows no link, and any entry of the worker's that is in the way is renamed.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use concierge_ports::outbound::gathering::{FileLimits, FoundFiles};
use concierge_ports::records::attachment::{ATTACHED, FileSource};
use concierge_ports::why::{self, WhyError};
use concierge_workdir::handles::{move_aside, open_directory};

use crate::evidence;

/// The name of a file while it is being written. It holds a character that no attachment's name can have.
const PARTIAL: &str = ".partial\u{200e}";

pub fn read(source: &FileSource, limits: FileLimits) -> io::Result<FoundFiles> {
    let gather = |folder: &Path, name: &str| {
        evidence::gather_in(Dir::open_ambient_dir(folder, ambient_authority())?, folder, &[name.into()], limits)
    };
    match source {
        FileSource::Inside { folder, path } => gather(Path::new(folder), path),
        FileSource::Given { path, name } => {
            let real = Path::new(path).canonicalize()?;
            let own = real.file_name().and_then(OsStr::to_str).ok_or(ErrorKind::InvalidFilename)?;
            let mut found = gather(&real.with_file_name(""), own)?;
            for (file, _) in &mut found.files {
                file.path = format!("{name}{}", file.path.strip_prefix(own).unwrap_or_default());
            }
            Ok(found)
        }
    }
}

pub fn write(directory: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    let path = Path::new(name);
    let is_plain = path.components().all(|part| matches!(part, Component::Normal(_)));
    let (Some(file), Some(folders), true) = (path.file_name(), path.parent(), is_plain) else {
        return Err(io::Error::other(WhyError(why::not_a_plain_path(name))));
    };
    let top = enter(&open_directory(directory)?, ATTACHED.as_ref())?;
    // A `.gitignore` inside the folder works in any repository, including one that the worker creates itself.
    put(&top, ".gitignore".as_ref(), b"*\n")?;
    put(&folders.iter().try_fold(top, |folder, name| enter(&folder, name))?, file, content)
}

fn enter(folder: &Dir, name: &OsStr) -> io::Result<Dir> {
    if !folder.symlink_metadata(name).is_ok_and(|entry| entry.is_dir()) {
        move_aside(folder, name)?;
        folder.create_dir(name)?;
    }
    folder.open_dir_nofollow(name)
}

/// Writes a file, unless it has that content already. The file appears whole or not at all.
fn put(folder: &Dir, name: &OsStr, content: &[u8]) -> io::Result<()> {
    if has(folder, name, content).unwrap_or(false) {
        return Ok(());
    }
    if folder.remove_file(PARTIAL).is_err() {
        move_aside(folder, PARTIAL.as_ref())?;
    }
    let mut partial = folder.open_with(PARTIAL, OpenOptions::new().write(true).create_new(true))?;
    partial.write_all(content)?;
    partial.sync_all()?;
    drop(partial);
    move_aside(folder, name)?;
    folder.rename(PARTIAL, folder, name)
}

fn has(folder: &Dir, name: &OsStr, content: &[u8]) -> io::Result<bool> {
    let entry = folder.symlink_metadata(name)?;
    if !entry.is_file() || entry.len() != content.len() as u64 {
        return Ok(false);
    }
    let file = folder.open_with(name, OpenOptions::new().read(true).nonblock(true).follow(FollowSymlinks::No))?;
    let mut there = Vec::new();
    file.take(entry.len() + 1).read_to_end(&mut there)?;
    Ok(there == content)
}
