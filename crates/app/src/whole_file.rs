//! Writing a file so that it appears whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// A full disk leaves the old file as it was. Until the mode is set, only the owner can read the new one.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn write(path: &Path, content: &str, mode: u32) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut next = tempfile::NamedTempFile::new_in(folder)?;
    next.write_all(content.as_bytes())?;
    #[cfg(unix)]
    next.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    next.as_file().sync_all()?;
    next.persist(path)?;
    Ok(())
}
