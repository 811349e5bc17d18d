//! The one place where text is cut. Limits count characters.

pub mod fence;
pub mod scrub;

use concierge_ports::records::settings::Language;
use regex::Regex;
use sha1::{Digest, Sha1};

pub const SUMMARY_CHARS: usize = 160;

pub fn exceeds(text: &str, max: usize) -> bool {
    text.chars().nth(max).is_some()
}

/// At most `max` characters, the last of them `…` if anything was left out.
pub fn clip(text: &str, max: usize) -> String {
    if exceeds(text, max) { text.chars().take(max.saturating_sub(1)).chain(['…']).collect() } else { text.to_owned() }
}

/// The last `max` characters at most, the first of them `…` if anything was left out.
pub fn tail(text: &str, max: usize) -> String {
    clip(&text.chars().rev().take(max + 1).collect::<String>(), max).chars().rev().collect()
}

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
