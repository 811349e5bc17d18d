//! Working through directory handles. No path or link can lead out of a handle, whatever a worker changes meanwhile.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::Path;

use cap_fs_ext::DirExt;
use cap_std::fs::Dir;

/// Opens a working directory. It fails if the directory has been replaced by a link.
pub fn open_directory(directory: &Path) -> io::Result<Dir> {
    let parent = Dir::open_ambient_dir(directory.with_file_name(""), cap_std::ambient_authority())?;
    parent.open_dir_nofollow(directory.file_name().unwrap_or_default())
}

/// Frees a name by renaming the entry that has it to `NAME.~N~`, so that no work is lost.
pub fn move_aside(folder: &Dir, name: &OsStr) -> io::Result<()> {
    let exists = |name: &OsStr| folder.symlink_metadata(name).is_ok();
    if !exists(name) {
        return Ok(());
    }
    let mut asides = (1..u16::MAX).map(|number| format!("{}.~{number}~", name.display()));
    folder.rename(name, folder, asides.find(|aside| !exists(aside.as_ref())).ok_or(ErrorKind::AlreadyExists)?)
}
