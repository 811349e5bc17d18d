//! Sharing downloaded packages between clones without copying them.
//!
//! A clone's annex has a hard link to each download of the project's seed, and the clone's cache has a symbolic link to
//! that. The sandbox lets no worker write in the annex, so a worker can replace its own link but not the shared file.
//! The hard link keeps the file when the seed is replaced.

use std::path::{Path, PathBuf};
use std::{fs, io};

use concierge_workdir::{copy, layout};

/// The files that a tool never changes and reads through a link, by their folder among the caches and their ending.
/// The stores of pnpm and uv are not among them, because those tools link their files into the working tree.
const SHARED: [(&str, &str); 7] = [
    ("npm/_cacache/content-v2", ""),
    ("cargo/registry/cache", ".crate"),
    ("yarn", ".zip"),
    ("pip/http-v2", ".body"),
    ("pip/wheels", ".whl"),
    ("go-mod/cache/download", ".zip"),
    ("gradle/caches/modules-2/files-2.1", ".jar"),
];
/// How many folders lie between the root of all clones and a clone's caches.
const DEPTH_OF_CACHES: usize = 3;

/// The folder with the downloads that the clone shares. It is laid out like the clone's caches.
pub fn folder(clone: &Path) -> PathBuf {
    layout::annex(clone).join("downloads")
}

/// Makes `link` lead to the seed's file `original`, if that is a download. `name` is its path among the caches. Returns
/// false if the file has to be copied instead.
pub fn share(clone: &Path, name: &Path, original: &Path, link: &Path) -> io::Result<bool> {
    let is_download =
        |(place, ending): &(&str, &str)| name.starts_with(place) && name.to_string_lossy().ends_with(ending);
    if !cfg!(unix) || !SHARED.iter().any(is_download) || !original.symlink_metadata()?.is_file() {
        return Ok(false);
    }
    let kept = folder(clone).join(name);
    fs::create_dir_all(kept.with_file_name(""))?;
    if fs::hard_link(original, &kept).is_err() {
        return Ok(false);
    }
    // The link is relative, so that the state directory can be moved.
    let to_root = "../".repeat(DEPTH_OF_CACHES + name.components().count() - 1);
    let from_root = kept.strip_prefix(clone.with_file_name("")).map_err(io::Error::other)?;
    copy::link(&Path::new(&to_root).join(from_root), link).map(|()| true)
}

/// Puts the download that the clone shares under `name` into a new seed, at `to`. Returns false if it shares none.
pub fn hand_on(clone: &Path, name: &Path, to: &Path) -> io::Result<bool> {
    let kept = folder(clone).join(name);
    if kept.is_file() { fs::hard_link(kept, to).map(|()| true) } else { Ok(false) }
}
