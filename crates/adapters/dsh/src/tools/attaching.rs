//! Which files go with an ask or a send.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::attachment::FileSource;
use concierge_ports::why;
use serde_json::json;

use crate::wire::to_engine::{ChatFile, ChatFiles, ToolOutcome};

impl ChatFile {
    /// The file as the core takes it. The Harness may have converted a picture, and a pasted one has no name.
    fn source(&self) -> Result<FileSource, Error> {
        let mut name = self.name.clone().unwrap_or_else(|| "image".into());
        if let Some(format) = self.media_type.as_deref().and_then(|kind| kind.strip_prefix("image/"))
            && !name.to_lowercase().replace(".jpg", ".jpeg").ends_with(&format!(".{format}"))
        {
            name += &format!(".{format}");
        }
        let why = || Error::Invalid(why::cannot_attach(format!("{name:?}"), why::attachment_not_kept()));
        Ok(FileSource::Given { path: self.path.clone().ok_or_else(why)?, name })
    }

    /// Whether the words name this file. A model knows a file by its name, its path or the start of its id.
    fn is_called(&self, words: &str) -> bool {
        [&self.name, &self.path].iter().any(|known| known.as_deref() == Some(words))
            || words.len() > "sha256:".len() && self.id.starts_with(words)
    }
}

impl ChatFiles {
    /// The files of this turn, unless `attach` is false, followed by the files that the call names.
    pub(super) fn choose(&self, attach: Option<bool>, named: Option<Vec<String>>) -> Result<Vec<FileSource>, Error> {
        let current = self.attached.iter().filter(|file| file.is_current && attach != Some(false));
        let mut chosen = current.map(ChatFile::source).collect::<Result<Vec<_>, _>>()?;
        for name in named.iter().flatten().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            let source = match (self.attached.iter().rfind(|file| file.is_called(name)), &self.folder) {
                (Some(file), _) => file.source()?,
                // The operator points at a file with `@`.
                (None, Some(folder)) => {
                    let is_pointer = name.starts_with('@') && !std::path::Path::new(folder).join(name).exists();
                    let path = if is_pointer { name.trim_start_matches('@').trim_matches('"') } else { name };
                    FileSource::Inside { folder: folder.clone(), path: path.into() }
                }
                (None, None) => return Err(Error::Invalid(why::session_has_no_folder())),
            };
            if !chosen.contains(&source) {
                chosen.push(source);
            }
        }
        Ok(chosen)
    }

    /// Tells calls apart by their files, since the same words with another screenshot are another call.
    pub fn key(&self) -> String {
        self.attached.iter().filter(|file| file.is_current).map(|file| file.id.as_str()).collect()
    }
}

impl ToolOutcome {
    /// Adds the attached files to the answer, since the Router may not have named them.
    pub(super) fn with_attached(mut self, files: &[FileSource]) -> Self {
        if !files.is_empty() {
            self.value["attached"] = json!(files.iter().map(FileSource::name).collect::<Vec<_>>());
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_turns_go_by_default_and_earlier_ones_by_name() {
        let chat: ChatFiles = serde_json::from_value(json!({"folder": "/desk", "attached": [
            {"id": "sha256:aa11", "name": "notes.md", "path": "/a", "is_current": false},
            {"id": "sha256:bb22", "path": "/b", "media_type": "image/png", "is_current": false},
            {"id": "sha256:cc33", "name": "shot.png", "path": "/c", "media_type": "image/webp", "is_current": true},
            {"id": "sha256:dd44", "name": "cat.JPG", "path": "/d", "media_type": "image/jpeg", "is_current": true},
        ]}))
        .unwrap();
        let chosen = |attach, named: &[&str]| {
            let sources = chat.choose(attach, Some(named.iter().map(|name| (*name).into()).collect())).unwrap();
            let describe = |source| match source {
                FileSource::Given { path, name } => format!("{path} as {name}"),
                FileSource::Inside { folder, path } => format!("{path} in {folder}"),
            };
            sources.into_iter().map(describe).collect::<Vec<_>>()
        };
        assert_eq!(chosen(None, &["", "shot.png"]), ["/c as shot.png.webp", "/d as cat.JPG"]);
        assert_eq!(
            chosen(Some(false), &["notes.md", "./notes.md", "sha256:bb", "@\"a b.txt\""]),
            ["/a as notes.md", "./notes.md in /desk", "/b as image.png", "a b.txt in /desk"]
        );
    }
}
