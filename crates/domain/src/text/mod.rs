//! Shortening, fencing and scrubbing text. Limits count characters.

mod copy_syntax;
pub mod copy_values;
pub mod fence;
pub mod forms;
pub mod redactor;
pub mod screen;
pub mod scrub;
pub mod secrets;
pub mod time;

use concierge_ports::records::settings::Language;
use concierge_ports::records::ticket::Ticket;
pub use concierge_ports::text::{clip, exceeds, head, tail};
use concierge_ports::why::Locale;
use regex::Regex;
use sha1::{Digest, Sha1};

pub const SUMMARY_CHARS: usize = 160;

/// One line of at most `max` characters.
pub fn summarize(text: &str, max: usize) -> String {
    let spaced = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    clip(&spaced.skip(1).take(max + 1).collect::<String>(), max)
}

pub fn has_chinese(text: &str) -> bool {
    text.chars().any(|letter| matches!(letter, '\u{4e00}'..='\u{9fff}'))
}

/// Whether to answer that text in Chinese.
pub fn wants_chinese(language: Language, text: &str) -> bool {
    language == Language::Zh || language == Language::Auto && has_chinese(text)
}

/// The language in which to answer that text.
pub fn locale_for(language: Language, text: &str) -> Locale {
    if wants_chinese(language, text) { Locale::Chinese } else { Locale::English }
}

/// The language in which a worker is told about this request.
pub fn request_locale(request: &str) -> Locale {
    locale_for(Language::Auto, request)
}

/// The language of all that we tell the Ticket's worker and reviewers. A spilled request leaves only a reference in the
/// Ticket's row, so its title stands in for it.
pub fn ticket_locale(ticket: &Ticket) -> Locale {
    request_locale(if ticket.spilled_intent().is_some() { &ticket.title } else { &ticket.intent })
}

/// Sixteen hex digits that stand for the text.
pub fn digest(text: &str) -> String {
    hex::encode(&Sha1::digest(text)[..8])
}

/// Compiles a pattern that is written in our source.
#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests use each of them")]
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern compiles")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_count_characters() {
        assert_eq!(clip("部署失败了", 3), "部署…");
        assert_eq!(clip("🙂🙂🙂", 3), "🙂🙂🙂");
        assert_eq!(summarize("  a\r\n\tb  c ", 5), "a b c");
        assert_eq!(summarize("a b cd", 5), "a b …");
        assert_eq!(summarize(" ", 5), "");
    }

    #[test]
    fn digest_is_that_of_the_javascript_plugin() {
        assert_eq!(digest("queued||0"), "935a1bb7333ad62f");
    }
}
