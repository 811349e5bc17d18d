//! Reading the files that a worker names as its result. This runs outside the sandbox, and a process of the worker's
//! may still be changing the directory. So every file is opened through a handle on the directory, which no path or
//! link can lead out of.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::fs::{Dir, OpenOptions};
use concierge_ports::outbound::gathering::{FileLimits, FoundFiles};
use concierge_ports::records::result::{LeftOut, ResultFile, TEXT};
use concierge_workdir::copy_record::{self, CopyRecord};
use concierge_workdir::handles::open_directory;
use sha1::Sha1;
use sha2::{Digest, Sha256};

const PACKAGES: [&str; 4] = ["node_modules", "__pycache__", "site-packages", "venv"];
/// The longest path that is listed. A store's index accepts no longer key.
const PATH_BYTES: usize = 2_000;
/// How many directory entries are read in all, so that the scan of a huge tree of empty folders ends too.
const MAX_ENTRIES: usize = 100_000;

struct Reader {
    root: Dir,
    /// The canonical path of `root`.
    directory: PathBuf,
    /// The operator's private files that `copy` has put into this directory. Their content is never returned.
    copied: CopyRecord,
    limits: FileLimits,
    bytes_left: u64,
    entries_left: usize,
    seen: BTreeSet<String>,
    /// The folders that are still to be read: the path to show for each, and its path with links resolved.
    folders: VecDeque<(PathBuf, PathBuf)>,
    found: FoundFiles,
}

/// Reads files of a worker's directory. The named files come first, and then the contents of named folders, breadth
/// first.
pub fn gather(directory: &Path, names: &[String], limits: FileLimits) -> io::Result<FoundFiles> {
    let root = match open_directory(directory) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let missing = |name: &String| without_content(name.clone(), None, LeftOut::Missing);
            return Ok(FoundFiles { files: names.iter().map(missing).collect(), has_more: false });
        }
        opened => opened?,
    };
    gather_in(root, directory, names, limits)
}

/// Reads files as [`gather`] does, in any folder. `root` is the open handle of `directory`.
pub fn gather_in(root: Dir, directory: &Path, names: &[String], limits: FileLimits) -> io::Result<FoundFiles> {
    let mut reader = Reader {
        root,
        directory: directory.canonicalize()?,
        copied: copy_record::read(directory),
        limits,
        bytes_left: limits.total_bytes,
        entries_left: MAX_ENTRIES,
        seen: BTreeSet::new(),
        folders: VecDeque::new(),
        found: FoundFiles::default(),
    };
    for name in names {
        let path = Path::new(name);
        reader.add_named(path.strip_prefix(directory).unwrap_or(path));
    }
    while let Some((shown, real)) = reader.folders.pop_front().filter(|_| !reader.found.has_more) {
        if let Err(error) = reader.add_folder(&shown, &real) {
            reader.list(without_content(display_path(&shown), None, left_out_reason(&error)));
        }
    }
    Ok(reader.found)
}

fn without_content(path: String, bytes: Option<u64>, why: LeftOut) -> (ResultFile, Vec<u8>) {
    (ResultFile { path, bytes, kind: None, left_out: Some(why) }, Vec::new())
}

fn left_out_reason(error: &io::Error) -> LeftOut {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => LeftOut::Missing,
        _ => LeftOut::Unreadable,
    }
}

fn display_path(path: &Path) -> String {
    let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if text.is_empty() { ".".into() } else { text }
}

fn kind_of(content: &[u8]) -> &'static str {
    let has_nul = content.contains(&0);
    match infer::get(content).map(|kind| kind.mime_type()) {
        // Plain text may begin with a format's signature, such as "BM" or "MZ". Only a PDF can really be all text.
        Some(kind) if kind == "application/pdf" => kind,
        _ if !has_nul && str::from_utf8(content).is_ok() => TEXT,
        Some(kind) if !kind.starts_with("text/") => kind,
        _ if has_nul => "application/octet-stream",
        _ => TEXT,
    }
}

impl Reader {
    /// Resolves the links in a path. The result only chooses what to report, since the handle `root` is what keeps a
    /// read inside the directory.
    fn resolve(&self, path: &Path) -> Result<PathBuf, LeftOut> {
        let real = self.directory.join(path).canonicalize().map_err(|error| left_out_reason(&error))?;
        real.strip_prefix(&self.directory).map(|inside| Path::new(".").join(inside)).map_err(|_| LeftOut::Outside)
    }

    fn add_named(&mut self, name: &Path) {
        let real = self.resolve(name);
        let is_plain = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let shown = real.as_deref().ok().filter(|_| !is_plain).unwrap_or(name).to_owned();
        match real {
            Ok(real) if self.root.is_dir(&real) => self.folders.push_back((shown, real)),
            real => self.add_file(&shown, real),
        }
    }

    fn add_folder(&mut self, shown: &Path, real: &Path) -> io::Result<()> {
        if !self.seen.insert(format!("{}/", display_path(shown))) {
            return Ok(());
        }
        let mut entries = self.root.read_dir(real)?.take(self.entries_left + 1).collect::<io::Result<Vec<_>>>()?;
        let is_cut = entries.len() > self.entries_left;
        self.entries_left = self.entries_left.saturating_sub(entries.len());
        entries.sort_by_cached_key(|entry| entry.file_name());
        for entry in entries {
            let name = entry.file_name();
            let shown = shown.join(&name);
            let real = real.join(&name);
            if name.as_encoded_bytes().starts_with(b".") || PACKAGES.iter().any(|folder| name == *folder) {
                if !self.seen.contains(&format!("{}/", display_path(&shown))) {
                    self.list(without_content(display_path(&shown), None, LeftOut::Skipped));
                }
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.folders.push_back((shown, real));
            } else {
                self.add_file(&shown, self.resolve(&real));
            }
            if self.found.has_more {
                break;
            }
        }
        self.found.has_more |= is_cut;
        Ok(())
    }

    fn add_file(&mut self, shown: &Path, real: Result<PathBuf, LeftOut>) {
        let path = display_path(shown);
        if !self.seen.contains(&path) {
            let read = real.and_then(|real| self.read(path.clone(), &real).map_err(|error| left_out_reason(&error)));
            self.list(read.unwrap_or_else(|why| without_content(path, None, why)));
        }
    }

    fn list(&mut self, (file, content): (ResultFile, Vec<u8>)) {
        if !self.seen.insert(file.path.clone()) {
            return;
        }
        if self.found.files.len() >= self.limits.files || file.path.len() > PATH_BYTES {
            self.found.has_more = true;
        } else {
            self.bytes_left -= content.len() as u64;
            self.found.files.push((file, content));
        }
    }

    fn read(&self, path: String, real: &Path) -> io::Result<(ResultFile, Vec<u8>)> {
        // Opening a device can have side effects, so the type is checked first. A device that is swapped in after this
        // check is opened, but never read.
        if !self.root.metadata(real)?.is_file() {
            return Ok(without_content(path, None, LeftOut::NotAFile));
        }
        let file = self.root.open_with(real, OpenOptions::new().read(true).nonblock(true))?;
        let metadata = file.metadata()?;
        let mut content = Vec::new();
        if !metadata.is_file() {
            return Ok(without_content(path, None, LeftOut::NotAFile));
        }
        let most = self.bytes_left.min(self.limits.file_bytes);
        if metadata.len() <= most {
            file.take(most + 1).read_to_end(&mut content)?;
        }
        // The file may have grown since its size was read.
        let bytes = if metadata.len() <= most { content.len() as u64 } else { metadata.len() };
        Ok(if bytes > self.limits.file_bytes {
            without_content(path, Some(bytes), LeftOut::TooLarge)
        } else if bytes > most {
            without_content(path, Some(bytes), LeftOut::NoRoom)
        } else if self.copied.contains_key(&display_path(real)) || self.is_copy(&content) {
            without_content(path, Some(bytes), LeftOut::Secret)
        } else {
            (ResultFile { path, bytes: Some(bytes), kind: Some(kind_of(&content).into()), left_out: None }, content)
        })
    }

    /// Whether the content equals one of the operator's private files, which a worker may have copied under another
    /// name.
    fn is_copy(&self, content: &[u8]) -> bool {
        if self.copied.is_empty() || content.is_empty() {
            return false;
        }
        let object = [format!("blob {}\0", content.len()).as_bytes(), content].concat();
        let names = [hex::encode(Sha1::digest(&object)), hex::encode(Sha256::digest(&object))];
        self.copied.values().any(|name| names.contains(name))
    }
}
