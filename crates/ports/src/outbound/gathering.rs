//! The limits and the answers of the calls that read a result's files, diff and check log.

use crate::records::result::ResultFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileLimits {
    pub file_bytes: u64,
    pub total_bytes: u64,
    /// How many files are listed, whether or not their content is read.
    pub files: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FoundFiles {
    /// Each file with its content. The content is empty for a file that is left out.
    pub files: Vec<(ResultFile, Vec<u8>)>,
    /// Whether there were more files than may be listed.
    pub has_more: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiffLimits {
    pub bytes: u64,
    pub commits: usize,
    pub files: usize,
}

/// The end of what a command printed. It begins with a whole line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LogEnd {
    pub content: Vec<u8>,
    pub is_cut: bool,
}
