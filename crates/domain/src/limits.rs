//! The limits on what a caller may hand in or get back.

use concierge_ports::inbound::refusal::Error;
pub use concierge_ports::limits::{POLICY_CHARS, RESULT_DIFF_BYTES, RESULT_LOG_BYTES, TEXT_CHARS};
use concierge_ports::why::{self, Argument};

/// A longer title is shortened.
pub const TITLE_CHARS: usize = 200;
pub const EVIDENCE_NAMES: usize = 100;
pub const NAME_CHARS: usize = 1_000;
/// One page of `superagent_read`, as JSON. The Harness cuts a tool result at about 50 kB.
pub const PAGE_BYTES: usize = 32_000;
/// The Tickets that one comes after.
pub const AFTER: usize = 20;
/// One file of a result. A larger one is only named.
pub const RESULT_FILE_BYTES: u64 = 20_000_000;
/// All the files of one result.
pub const RESULT_BYTES: u64 = 50_000_000;
/// How many files a result lists, and how many that its commits change.
pub const RESULT_FILES: usize = 1_000;
pub const RESULT_COMMITS: usize = 200;
/// Of one side of a changed picture.
pub const RESULT_PICTURE_BYTES: u64 = 5_000_000;
/// Of all the changed pictures that a result keeps.
pub const RESULT_PICTURES_BYTES: usize = 20_000_000;
pub const RESULT_PICTURES: usize = 100;
/// The words of a search.
pub const SEARCH_CHARS: usize = 200;
/// How far ahead `not_before` may lie.
pub const NOT_BEFORE_DAYS: u64 = 366;
/// A time, a cron expression or the name of a zone.
pub const TIME_CHARS: usize = 200;
pub const SCHEDULES: usize = 100;
pub const SCHEDULE_ID_CHARS: usize = 64;
/// The request of a schedule, which is kept in its row.
pub const SCHEDULE_CHARS: usize = 20_000;
/// The files that are attached to one Ticket.
pub const ATTACHMENTS: usize = 500;
pub const ATTACHMENT_BYTES: u64 = 100_000_000;
/// All that is attached to one request or follow-up.
pub const ATTACHED_BYTES: u64 = 200_000_000;
/// The pictures that a model gets with one prompt, and the largest, as in the Harness. Others are only files.
pub const PICTURES: usize = 20;
pub const PICTURE_BYTES: u64 = 20 << 20;
/// The steps of one plan.
pub const STEPS: usize = 50;
pub const STEP_ID_CHARS: usize = 40;
/// The text of one step, or the summary of a plan.
pub const STEP_CHARS: usize = 8_000;
/// One note, and all the notes that one Ticket gets.
pub const NOTE_CHARS: usize = 300;
pub const NOTES_CHARS: usize = 3_000;
pub const SUGGESTED_NOTES: usize = 50;
/// The follow-ups that one Ticket suggests, and the text of each.
pub const FOLLOW_UPS: usize = 5;
pub const FOLLOW_UP_CHARS: usize = 1_000;
/// The models in one list.
pub const MODELS: usize = 5;
pub const HOPS: usize = 4;
pub const LEADS: usize = 20;
pub const LEAD_CHARS: usize = 500;
/// The comments on lines that one revision keeps, and the text of each.
pub const COMMENTS: usize = 100;
pub const COMMENT_CHARS: usize = 2_000;
pub const FINDINGS: usize = 20;
/// A finding, or the summary of a verdict.
pub const FINDING_CHARS: usize = 2_000;
pub const RETRY_AFTER_S: std::ops::RangeInclusive<u64> = 60..=30 * 24 * 60 * 60;

pub(crate) fn at_most(param: impl Argument, text: &str, limit: usize) -> Result<(), Error> {
    match text.chars().nth(limit) {
        Some(_) => Err(Error::Invalid(why::value_too_long(param, limit))),
        None => Ok(()),
    }
}

pub(crate) fn required_text(param: impl Argument, text: &str) -> Result<(), Error> {
    if text.trim().is_empty() {
        return Err(Error::Invalid(why::value_required(param)));
    }
    at_most(param, text, TEXT_CHARS)
}
