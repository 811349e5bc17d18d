//! The keys of an address that the core reads or writes. All others are the Source kind's own.

/// An `owner/name` that selects a project.
pub const REPOSITORY: &str = "repository";
/// A [`TheirPullRequest`](crate::records::checkout::TheirPullRequest), at whose head the work starts.
pub const PULL_REQUEST: &str = "pullRequest";
/// If true, nothing is posted there.
pub const NO_REPLY: &str = "noReply";
/// If true, the result is to be a review.
pub const WANTS_REVIEW: &str = "wantsReview";
/// The discussion within the Thread, such as one on a line, in which a message stands.
pub const INLINE: &str = "inline";

/// Set by the core: further such discussions that the Ticket has taken up.
pub const ALSO_INLINE: &str = "alsoInline";
/// Set by the core: the addresses of the further messages in such discussions, each of which gets a reaction.
pub const ALSO_ACKNOWLEDGED: &str = "alsoAcknowledged";
/// Set by the core on the message that is the review.
pub const IS_RESULT: &str = "isResult";
/// Set by the core: the commit that the review is of.
pub const REVIEWED_COMMIT: &str = "reviewedCommit";
/// Set by the core if the whole text stands elsewhere on the Thread, so that its start is enough.
pub const IS_GIST: &str = "isGist";
/// Set by the core if the result's files go with the message.
pub const WITH_FILES: &str = "withFiles";
/// Set by the core: the digests of the paths of those files that hold a secret, and stay behind.
pub const WITHHELD_FILES: &str = "withheldFiles";
