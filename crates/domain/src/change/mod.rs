//! A Change that is being built, and the effects that any rule may add to it: prompts, steps, notices and replies.

pub mod attention;
pub mod ci_change;
pub mod draft;
pub mod leak;
pub mod leftovers;
pub mod news;
pub mod notice;
pub mod notice_body;
pub mod opinion;
pub mod outbox;
pub mod preview;
pub mod prompts;
pub mod proof;
pub mod reply;
pub mod result;
pub mod steps;
pub mod stored_result;
