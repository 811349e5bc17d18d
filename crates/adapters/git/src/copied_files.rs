//! Reading the files of a project's `copy`, so that their values can be kept out of what leaves this machine.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::fs::OpenOptions;
use concierge_ports::outbound::secrets::CopiedFile;
use concierge_ports::records::checkout::Project;
use concierge_workdir::handles::open_directory;
use concierge_workdir::{blocking, copy_record};

use crate::git::Git;
use crate::source_repository::SourceRepository;
use crate::working_copy::untracked;

/// The largest file that is read. A larger one is data, such as a development database, and not a list of settings.
const FILE_BYTES: u64 = 256_000;
/// How much is read in all. The smallest files are read first, so that a folder of data cannot crowd out the settings.
const TOTAL_BYTES: u64 = 2_000_000;
const GIT_TIMEOUT: Duration = Duration::from_secs(30);

/// Reads the files from the operator's working tree. If git cannot list them, the previous list is used, because an
/// error here would hold back the reports and notifications of every other project.
pub async fn in_project(project: &Project) -> io::Result<Vec<CopiedFile>> {
    static LISTED: Mutex<BTreeMap<String, (PathBuf, Vec<String>)>> = Mutex::new(BTreeMap::new());
    let list = async {
        let source = SourceRepository::open(Git { directory: project.path.as_ref(), limit: GIT_TIMEOUT }).await.ok()?;
        let paths = untracked::matching(&source, &project.copy).await.ok()?;
        Some((source.directory, Vec::from_iter(paths)))
    };
    let fresh = list.await;
    let (top, paths) = {
        let mut listed = LISTED.lock().unwrap_or_else(PoisonError::into_inner);
        listed.extend(fresh.map(|fresh| (project.path.clone(), fresh)));
        listed.get(&project.path).cloned().unwrap_or_default()
    };
    blocking(move || {
        let size = |path: &str| fs::metadata(top.join(path)).ok().filter(|it| it.is_file()).map(|it| it.len());
        read(paths, size, |path| File::open(top.join(path)))
    })
    .await
}

/// Reads the files from a working copy. A worker may have replaced them with anything, so they are opened through a
/// handle on the directory, which no link can lead out of.
pub async fn in_working_copy(directory: PathBuf) -> io::Result<Vec<CopiedFile>> {
    let paths = copy_record::read(&directory);
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    blocking(move || {
        let Ok(root) = open_directory(&directory) else { return Ok(Vec::new()) };
        let size = |path: &str| root.metadata(path).ok().filter(|it| it.is_file()).map(|it| it.len());
        let open = |path: &str| Ok(root.open_with(path, OpenOptions::new().read(true).nonblock(true))?.into_std());
        read(paths.into_keys(), size, open)
    })
    .await
}

/// `size` returns `None` for a path that is not a regular file.
fn read(
    paths: impl IntoIterator<Item = String>,
    size: impl Fn(&str) -> Option<u64>,
    open: impl Fn(&str) -> io::Result<File>,
) -> io::Result<Vec<CopiedFile>> {
    let mut sized: Vec<_> = paths.into_iter().filter_map(|path| Some((size(&path)?, path))).collect();
    sized.sort();
    let mut files = Vec::new();
    let mut total = 0;
    for (bytes, path) in sized {
        total += bytes;
        if bytes > FILE_BYTES || total > TOTAL_BYTES {
            break;
        }
        let mut content = Vec::new();
        match open(&path).and_then(|file| file.take(FILE_BYTES).read_to_end(&mut content)) {
            Ok(_) => files.push(CopiedFile { path, content }),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {}
            Err(error) => return Err(io::Error::other(format!("{path}: {error}"))),
        }
    }
    Ok(files)
}
