//! Comments, reviews and assignments on a Thread in one form, each with the person who really made it.

use std::collections::HashMap;
use std::time::Duration;

use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Addressed, Nature};

use super::Conversation;
use crate::config::Config;
use crate::text::{commands_review, mentions, paragraphs};
use crate::wire::{Comment, IssueEvent, Review, User, login_of};
use crate::write::{is_status, without_marker};

/// GitHub records a mention a moment after the text that holds it.
const MENTION_LAG: Duration = Duration::from_secs(10);
/// Submitting a review touches its comments, at times in the next second.
const SUBMISSION_LAG: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Item<'a> {
    pub id: String,
    pub user: Option<&'a User>,
    pub text: String,
    pub url: &'a str,
    pub at: Timestamp,
    pub edited_at: Option<Timestamp>,
    pub addressed: Option<Addressed>,
    pub nature: Nature,
    /// Set for an assignment, a review request or the like. We write the text of such an item.
    pub is_handover: bool,
    pub wants_review: bool,
    /// Its id, if it is a comment.
    pub comment: Option<u64>,
    /// For an inline comment: the first of its thread, which takes the replies.
    pub inline: Option<u64>,
}

impl Conversation {
    /// Oldest first, beginning with the opening text.
    pub(super) fn items(&self, config: &Config) -> Vec<Item<'_>> {
        let submissions: HashMap<_, _> = self.reviews.iter().map(|review| (review.id, review.submitted_at)).collect();
        let inline = self.review_comments.iter().filter_map(|comment| {
            match comment.pull_request_review_id.and_then(|id| submissions.get(&id)) {
                Some(submitted_at) => submitted_at.map(|at| review_comment(config, comment, at.0)),
                // This comment's review was submitted after we read the reviews. The next round reads both.
                None if comment.pull_request_review_id.is_some() && comment.updated_at.0 >= self.read_at => None,
                None => Some(review_comment(config, comment, comment.created_at.0)),
            }
        });
        let mut items = vec![self.opening(config)];
        let is_our_status = |each: &&Comment| is_us(config, each.user.as_ref()) && is_status(&each.body);
        items.extend(self.comments.iter().filter(|each| !is_our_status(each)).map(|each| comment(config, each)));
        items.extend(self.reviews.iter().filter_map(|each| review(config, each)));
        items.extend(inline);
        // Nobody can request a review from an App, so a mention can ask for one.
        if self.issue.pull_request.is_some() && !is_us(config, self.issue.user.as_ref()) {
            for item in items.iter_mut().filter(|item| item.addressed.is_some()) {
                item.wants_review = commands_review(&item.text, &config.account);
            }
        }
        items.extend(self.history.iter().filter_map(|event| self.handover(config, event)));
        items.extend(self.history.iter().filter_map(|event| self.withdrawal(config, event)));
        items[1..].sort_by_key(|item| item.at);
        items
    }

    fn opening(&self, config: &Config) -> Item<'_> {
        let issue = &self.issue;
        let addressed = mention(config, &issue.body).or(mention(config, &issue.title));
        // GitHub does not say when an issue was edited, but a first mention long after it was opened shows an edit.
        let is_of_us = |event: &&IssueEvent| event.event == "mentioned" && is_us(config, event.actor.as_ref());
        let first_mention = self.history.iter().filter(is_of_us).map(|event| event.created_at.0).min();
        Item {
            id: format!("issue-{}", issue.id),
            user: issue.user.as_ref(),
            text: paragraphs([issue.title.as_str(), &issue.body]),
            url: &issue.html_url,
            at: issue.created_at.0,
            edited_at: first_mention.filter(|at| addressed.is_some() && *at > issue.created_at.0 + MENTION_LAG),
            addressed,
            ..Item::default()
        }
    }

    fn handover<'a>(&'a self, config: &Config, event: &'a IssueEvent) -> Option<Item<'a>> {
        let noun = if self.issue.pull_request.is_some() { "pull request" } else { "issue" };
        let (prefix, user, target, action) = match event.event.as_str() {
            "assigned" => ("assignment", &event.assigner, &event.assignee, format!("Assigned this {noun} to")),
            "review_requested" => {
                let action = format!("Requested a review of this {noun} from");
                ("review-request", &event.review_requester, &event.requested_reviewer, action)
            }
            _ => return None,
        };
        let (issue, user, target) = (&self.issue, user.as_ref(), target.as_ref());
        let sentence =
            format!("{action} {}.", login_of(target).map_or("others".to_owned(), |login| format!("@{login}")));
        // Whoever assigns another person's issue has not written it, so its text must not be attributed to them.
        let is_author = login_of(user).is_some() && login_of(user) == login_of(issue.user.as_ref());
        Some(Item {
            id: format!("{prefix}-{}", event.id),
            user,
            text: if is_author { paragraphs([sentence.as_str(), &issue.title, &issue.body]) } else { sentence },
            url: &issue.html_url,
            at: event.created_at.0,
            addressed: is_us(config, target).then_some(Addressed::Direct),
            is_handover: true,
            wants_review: event.event == "review_requested",
            ..Item::default()
        })
    }

    /// An event that takes a request back. The end of a pull request is reported as a closure instead.
    fn withdrawal<'a>(&'a self, config: &Config, event: &'a IssueEvent) -> Option<Item<'a>> {
        let (user, text) = match event.event.as_str() {
            "closed" if self.issue.pull_request.is_none() && self.issue.state == "closed" => {
                (&event.actor, "Closed this issue.")
            }
            "unassigned" if is_us(config, event.assignee.as_ref()) => (&event.assigner, "Took the assignment back."),
            "review_request_removed" if is_us(config, event.requested_reviewer.as_ref()) => {
                (&event.review_requester, "Took the review request back.")
            }
            _ => return None,
        };
        let by_author = login_of(user.as_ref()).is_some_and(|login| Some(login) == login_of(self.issue.user.as_ref()));
        Some(Item {
            id: format!("withdrawal-{}", event.id),
            user: user.as_ref(),
            text: text.into(),
            url: &self.issue.html_url,
            at: event.created_at.0,
            addressed: Some(Addressed::Direct),
            nature: Nature::Withdrawal { by_author },
            is_handover: true,
            ..Item::default()
        })
    }

    pub fn involves_us(&self, config: &Config) -> bool {
        self.items(config).iter().any(|item| {
            item.addressed.is_some() && !matches!(item.nature, Nature::Withdrawal { .. }) || is_us(config, item.user)
        })
    }
}

fn comment<'a>(config: &Config, comment: &'a Comment) -> Item<'a> {
    Item {
        id: format!("comment-{}", comment.id),
        user: comment.user.as_ref(),
        text: without_marker(&comment.body).to_owned(),
        url: &comment.html_url,
        at: comment.created_at.0,
        edited_at: Some(comment.updated_at.0).filter(|at| *at > comment.created_at.0),
        addressed: mention(config, &comment.body),
        comment: Some(comment.id),
        ..Item::default()
    }
}

/// An inline comment is a draft until its review is submitted, so only a later change is an edit.
fn review_comment<'a>(config: &Config, inline: &'a Comment, submitted_at: Timestamp) -> Item<'a> {
    let at = inline.created_at.0.max(submitted_at);
    let line = inline.line.or(inline.original_line).map(|line| format!(", line {line}")).unwrap_or_default();
    let location = inline.path.as_ref().map(|path| format!("On {path:?}{line}:")).unwrap_or_default();
    Item {
        id: format!("review-comment-{}", inline.id),
        text: paragraphs([location.as_str(), &inline.body]),
        at,
        edited_at: Some(inline.updated_at.0).filter(|updated_at| *updated_at > at + SUBMISSION_LAG),
        nature: Nature::Review,
        inline: inline.in_reply_to_id.or(Some(inline.id)),
        ..comment(config, inline)
    }
}

fn review<'a>(config: &Config, review: &'a Review) -> Option<Item<'a>> {
    let (lead, nature) = match review.state.to_ascii_uppercase().as_str() {
        "CHANGES_REQUESTED" => ("Requested changes.", Nature::Review),
        "COMMENTED" => ("", Nature::Review),
        "APPROVED" => ("Approved this pull request.", Nature::Message),
        _ => ("", Nature::Message),
    };
    Some(Item {
        id: format!("review-{}", review.id),
        user: review.user.as_ref(),
        // GitHub wraps each lone inline comment in a review that says nothing.
        text: Some(paragraphs([lead, &review.body])).filter(|text| !text.is_empty())?,
        url: &review.html_url,
        at: review.submitted_at?.0,
        addressed: mention(config, &review.body),
        nature,
        ..Item::default()
    })
}

fn mention(config: &Config, markdown: &str) -> Option<Addressed> {
    mentions(markdown, &config.account).then_some(Addressed::Mention)
}

pub fn is_us(config: &Config, user: Option<&User>) -> bool {
    login_of(user).is_some_and(|login| config.is_us(login))
}
