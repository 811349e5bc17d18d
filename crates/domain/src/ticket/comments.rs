//! The comments on lines with which a result was sent back. They are kept on the Ticket that revises it.

use concierge_ports::records::comment::LineComment;
use concierge_ports::records::ticket::Ticket;

use crate::change::draft::Draft;
use crate::text::redactor::Redactor;
use crate::{limits, text};

const CODE_CHARS: usize = 200;

/// Adds comments to a Ticket that revises a result. The worker has read each one whole, so these copies may be cut.
pub fn add(draft: &mut Draft, ticket: &mut Ticket, comments: &[LineComment]) {
    if comments.is_empty() || ticket.state.revises.is_none() {
        return;
    }
    let storable = |words: &str, chars| text::clip(&draft.scrubbed(words), chars);
    let kept = &mut ticket.state.comments;
    kept.extend(comments.iter().map(|comment| LineComment {
        path: storable(&comment.path, limits::NAME_CHARS),
        code: storable(&comment.code, CODE_CHARS),
        text: storable(&comment.text, limits::COMMENT_CHARS),
        ..*comment
    }));
    let surplus = kept.len().saturating_sub(limits::COMMENTS);
    kept.drain(..surplus);
    draft.save(ticket);
}

pub fn shown(redactor: &Redactor, ticket: &Ticket) -> Vec<LineComment> {
    let whole = |words: &str| redactor.clip(words, usize::MAX);
    let shown = |comment: &LineComment| LineComment {
        path: whole(&comment.path),
        code: whole(&comment.code),
        text: whole(&comment.text),
        ..*comment
    };
    ticket.state.comments.iter().map(shown).collect()
}
