//! The files that a result has only the names of, and that would be lost with the Ticket's directory.

use concierge_ports::records::attachment::ATTACHED;
use concierge_ports::records::result::{LeftOut, Manifest, ResultFile};

use crate::limits;

/// Tools make these again, and attachments are stored apart. Any other hidden file may be part of the work.
const REPLACEABLE: [&str; 8] =
    [ATTACHED, "node_modules", "__pycache__", "site-packages", "venv", ".venv", ".cache", ".DS_Store"];

pub fn files(manifest: &Manifest) -> Vec<String> {
    let is_committed =
        |path: &str| manifest.changes.iter().flat_map(|changes| &changes.files).any(|file| file.path == path);
    let lost = manifest.files.iter().filter(|file| is_work(file) && !is_committed(&file.path));
    lost.map(|file| file.path.clone()).collect()
}

/// A full list may have been cut, also in a result that was stored without saying so.
pub fn has_unlisted(manifest: &Manifest) -> bool {
    manifest.has_unlisted_files || manifest.files.len() >= limits::RESULT_FILES
}

fn is_work(ResultFile { path, left_out, .. }: &ResultFile) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    match left_out {
        Some(LeftOut::TooLarge | LeftOut::NoRoom | LeftOut::Unreadable | LeftOut::Secret) => true,
        Some(LeftOut::Skipped) => !REPLACEABLE.contains(&name) && !name.ends_with("_cache"),
        Some(LeftOut::Outside | LeftOut::NotAFile | LeftOut::Missing | LeftOut::Elsewhere) | None => false,
    }
}

#[cfg(test)]
mod tests {
    use concierge_ports::records::result::{ChangedFile, Changes};

    use super::*;

    #[test]
    fn only_work_that_is_nowhere_else_counts() {
        let listed = [
            ("film.mp4", LeftOut::TooLarge),
            ("committed.mp4", LeftOut::TooLarge),
            ("last.png", LeftOut::NoRoom),
            ("site/.htaccess", LeftOut::Skipped),
            ("site/node_modules", LeftOut::Skipped),
            (".pytest_cache", LeftOut::Skipped),
            ("pipe", LeftOut::NotAFile),
        ];
        let file =
            |(path, why): (&str, _)| ResultFile { path: path.into(), bytes: None, kind: None, left_out: Some(why) };
        let committed = ChangedFile { path: "committed.mp4".into(), ..ChangedFile::default() };
        let changes = Some(Changes { files: vec![committed], ..Changes::default() });
        let manifest = Manifest { files: listed.map(file).into(), changes, ..Manifest::default() };
        assert_eq!(files(&manifest), ["film.mp4", "last.png", "site/.htaccess"]);
    }
}
