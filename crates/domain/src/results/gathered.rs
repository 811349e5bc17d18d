//! A result in the making. Nothing gets into it with a configured secret.

use std::collections::BTreeMap;
use std::sync::Arc;

use concierge_ports::outbound::gathering::LogEnd;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::result::{Changes, CheckLog, LeftOut, Manifest, ResultFile, ResultPart};
use concierge_ports::why::Why;

use crate::text::secrets::KnownSecrets;
use crate::text::{self, scrub};

const MESSAGE_CHARS: usize = 4_000;
const GAP_CHARS: usize = 1_000;

pub struct Gathered {
    pub manifest: Manifest,
    pub parts: BTreeMap<ResultPart, Vec<u8>>,
    /// The first failure that a retry might not meet.
    pub transient_failure: Option<Why>,
    secrets: Arc<KnownSecrets>,
}

/// The text without its secrets. A text with no secret keeps its bytes, and so its encoding.
pub fn blanked(secrets: &KnownSecrets, content: Vec<u8>) -> Vec<u8> {
    let text = String::from_utf8_lossy(&content);
    let clean = scrub::without_secrets(secrets, &text);
    if clean == text { content } else { clean.into_bytes() }
}

pub fn blanked_changes(secrets: &KnownSecrets, mut changes: Changes) -> Changes {
    let paths = changes.files.iter_mut().flat_map(|file| file.renamed_from.iter_mut().chain([&mut file.path]));
    paths.for_each(|path| scrub::secrets(secrets, path));
    for words in changes.commits.iter_mut().flat_map(|commit| [&mut commit.author, &mut commit.message]) {
        *words = text::clip(&scrub::without_secrets(secrets, words), MESSAGE_CHARS);
    }
    changes
}

/// The file as it may be stored or shown. A blank would damage a binary file, so one with a secret is left out.
pub fn without_secrets(secrets: &KnownSecrets, file: &mut ResultFile, content: Vec<u8>) -> Vec<u8> {
    if file.is_text() {
        let content = blanked(secrets, content);
        file.bytes = Some(content.len() as u64);
        return content;
    }
    // Without its NULs, UTF-16 is searched too.
    let text = String::from_utf8_lossy(&content).replace('\0', "");
    if scrub::without_secrets(secrets, &text) == text {
        return content;
    }
    file.left_out = Some(LeftOut::Secret);
    Vec::new()
}

impl Gathered {
    pub fn new(secrets: Arc<KnownSecrets>) -> Self {
        Self { manifest: Manifest::default(), parts: BTreeMap::new(), transient_failure: None, secrets }
    }

    pub fn add_file(&mut self, mut file: ResultFile, content: Vec<u8>) {
        scrub::secrets(&self.secrets, &mut file.path);
        if self.manifest.files.iter().any(|listed| listed.path == file.path) {
            return;
        }
        let content = without_secrets(&self.secrets, &mut file, content);
        if file.left_out.is_none() {
            self.parts.insert(ResultPart::File(file.path.clone()), content);
        }
        self.manifest.files.push(file);
    }

    pub fn add_changes(&mut self, changes: Changes, diff: Vec<u8>) {
        self.manifest.changes = Some(blanked_changes(&self.secrets, changes));
        self.parts.insert(ResultPart::Diff, blanked(&self.secrets, diff));
    }

    pub fn add_since_previous(&mut self, changes: Changes, diff: Vec<u8>) {
        self.manifest.since_previous = Some(blanked_changes(&self.secrets, changes));
        self.parts.insert(ResultPart::SincePrevious, blanked(&self.secrets, diff));
    }

    pub fn add_check(&mut self, commit: &CommitId, passed: bool, LogEnd { content, is_cut }: LogEnd) {
        self.manifest.check = Some(CheckLog { commit: commit.clone(), passed, is_cut, is_running: false });
        self.parts.insert(ResultPart::CheckLog, blanked(&self.secrets, content));
    }

    pub fn add_gap(&mut self, gap: impl Into<Why>) {
        let storable = |quote: &str| text::clip(&scrub::without_secrets(&self.secrets, quote), GAP_CHARS);
        self.manifest.gaps.push(gap.into().map_quotes(&storable));
    }

    /// Records a gap that a retry might close.
    pub fn add_transient_gap(&mut self, gap: impl Into<Why>) {
        let gap = gap.into();
        self.add_gap(&gap);
        self.transient_failure.get_or_insert(gap);
    }
}
