//! What a Ticket leaves behind: its files and, on a project, its commits, their diff and the check's log.

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::{CommitId, TicketId};
use crate::records::time::Timestamp;
use crate::why::Why;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredResult {
    pub ticket: TicketId,
    pub revision: u64,
    pub manifest: Manifest,
}

/// All of a result but the bytes of its parts. A store keeps it as one JSON document.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Manifest {
    /// Unset while it is read from the Ticket's directory.
    pub stored_at: Option<Timestamp>,
    pub files: Vec<ResultFile>,
    pub changes: Option<Changes>,
    /// How its files differ from those of the revision before, if it is a revision.
    pub since_previous: Option<Changes>,
    pub check: Option<CheckLog>,
    /// What it lacks and why, a sentence each.
    pub gaps: Vec<Why>,
    /// There were more files than it lists, or they could not be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_unlisted_files: bool,
    /// Its host was given up before it had stored the result. If that comes back, it replaces this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_stand_in: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ResultFile {
    /// From the Ticket's directory, with `/` between its parts.
    pub path: String,
    /// Known if it is a regular file.
    pub bytes: Option<u64>,
    /// A media type, known if it was read. That of any text is [`TEXT`].
    pub kind: Option<String>,
    /// Set if the result has only its name.
    pub left_out: Option<LeftOut>,
}

pub const TEXT: &str = "text/plain";

impl ResultFile {
    pub fn is_text(&self) -> bool {
        self.kind.as_deref() == Some(TEXT)
    }
}

codes! { "snake_case",
    pub enum LeftOut {
        TooLarge,
        /// The files before it have used up the result's room.
        NoRoom,
        /// It lies outside the Ticket's directory, or is a link that leads there.
        Outside,
        /// A device, a pipe, a socket, or a link to a folder inside a folder.
        NotAFile,
        /// Hidden files and installed packages inside a folder.
        Skipped,
        /// A file of the project's `copy`, or a binary one that holds a configured secret.
        Secret,
        Missing,
        Unreadable,
        /// On another host.
        Elsewhere,
    }
}

/// From where the work left its base to its last commit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Changes {
    pub from: CommitId,
    pub commit: CommitId,
    /// The latest of them, oldest first.
    pub commits: Vec<Commit>,
    pub commits_total: u64,
    /// The first of them.
    pub files: Vec<ChangedFile>,
    pub files_total: u64,
    /// Whether the result has only the beginning of the diff.
    pub is_cut: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
pub struct Commit {
    pub id: CommitId,
    pub author: String,
    pub message: String,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ChangedFile {
    pub path: String,
    pub renamed_from: Option<String>,
    /// In lines. Unset for a binary file.
    pub added: Option<u64>,
    pub removed: Option<u64>,
    /// The id of the git object that a changed picture was.
    pub old_picture: Option<String>,
    /// The id of the git object that a changed picture has become.
    pub new_picture: Option<String>,
}

impl ChangedFile {
    pub fn is_named_as_picture(&self) -> bool {
        let ending = self.path.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).unwrap_or_default();
        ["png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "svg"].contains(&ending.as_str())
    }
}

/// The last run of the project's check.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default, rename_all = "camelCase")]
pub struct CheckLog {
    pub commit: CommitId,
    pub passed: bool,
    /// Whether the result has only the end of the log.
    pub is_cut: bool,
    /// Whether the log is only what a check in the merge queue has printed so far.
    pub is_running: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ResultPart {
    /// With its path.
    File(String),
    Diff,
    CheckLog,
    /// The diff of [`Manifest::since_previous`].
    SincePrevious,
    /// A [`Manifest`] in JSON, which describes the next two parts. The merge queue adds all three.
    QueueManifest,
    QueueLog,
    LandedDiff,
    /// One side of a changed picture in any of the diffs, with the id of its git object.
    Picture(String),
    /// Of an attachment's content, counted from zero.
    Piece(u64),
    /// Empty, and stored with the last piece.
    Seal,
}

impl ResultPart {
    /// Its key in a store.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => format!("file/{path}"),
            Self::Diff => "diff".into(),
            Self::CheckLog => "check".into(),
            Self::SincePrevious => "since-previous".into(),
            Self::QueueManifest => "queue/manifest".into(),
            Self::QueueLog => "queue/check".into(),
            Self::LandedDiff => "queue/diff".into(),
            Self::Picture(object) => format!("picture/{object}"),
            Self::Piece(number) => format!("piece/{number}"),
            Self::Seal => "seal".into(),
        }
    }
}
