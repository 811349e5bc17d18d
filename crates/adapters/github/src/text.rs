//! Reading what people write.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use regex::Regex;

#[expect(clippy::expect_used, reason = "the pattern is fixed")]
static QUOTING_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)<(/?)(?:blockquote|code|pre|a)[\s>]").expect("a valid pattern"));

/// The command that asks for a review, in each language.
const REVIEW_COMMANDS: [&str; 2] = ["review", "评审"];

/// Whether the Markdown mentions that login in its author's own words.
pub fn mentions(markdown: &str, login: &str) -> bool {
    any_own_text(markdown, |text| after_mentions(text, login).next().is_some())
}

/// Whether a mention is followed by the command for a review, and then by a colon or the end of the line.
pub fn commands_review(markdown: &str, login: &str) -> bool {
    let is_command = |rest: &str| {
        let command = rest.trim_start_matches("[bot]").trim_start().split([':', '：']).next().unwrap_or_default();
        let command = command.trim_end_matches(['.', '。']);
        REVIEW_COMMANDS.iter().any(|known| command.eq_ignore_ascii_case(known))
    };
    any_own_text(markdown, |text| after_mentions(text, login).any(is_command))
}

/// Whether any text of the author's own passes the test. A quote, code and a link are not their own.
fn any_own_text(markdown: &str, test: impl Fn(&str) -> bool) -> bool {
    let (mut quoted, mut quoted_in_html) = (0_usize, 0_usize);
    for event in TextMergeStream::new(Parser::new(markdown.trim_start_matches('\u{feff}'))) {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_) | Tag::Link { .. } | Tag::Image { .. }) => quoted += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::Link | TagEnd::Image) => quoted -= 1,
            Event::Html(html) | Event::InlineHtml(html) => {
                for tag in QUOTING_TAG.captures_iter(&html) {
                    quoted_in_html = quoted_in_html.saturating_add_signed(if tag[1].is_empty() { 1 } else { -1 });
                }
            }
            Event::Text(text) if quoted + quoted_in_html == 0 && test(&text) => return true,
            _ => {}
        }
    }
    false
}

/// The rest of the text after each mention of that login.
fn after_mentions<'a>(text: &'a str, login: &'a str) -> impl Iterator<Item = &'a str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.match_indices('@').filter_map(move |(at, _)| {
        let (before, after) = (&text.as_bytes()[..at], &text.as_bytes()[at + 1..]);
        let (name, rest) = after.split_at_checked(login.len())?;
        // The name may be only the start of a longer login, a team, a package or a domain.
        let goes_on = match rest {
            [b'-' | b'/' | b'.', next, ..] | [next, ..] => is_word(next),
            [] => false,
        };
        let is_glued = before.last().is_some_and(|byte| is_word(byte) || *byte == b'/');
        let is_mention = name.eq_ignore_ascii_case(login.as_bytes()) && !is_glued && !goes_on;
        text.get(at + 1 + login.len()..).filter(|_| is_mention)
    })
}

/// The parts that are not blank, with an empty line between them.
pub fn paragraphs<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_is_the_whole_login_in_the_authors_own_words() {
        let calls = [
            "@bot",
            "Over to you, @BOT.",
            "(@bot) look",
            "**@bot**: look",
            "请@bot看一下",
            "@bot-2 and @bot",
            "\u{feff}@bot\r\n",
            "> an old remark\r\n\r\n@bot look",
            "```\ncode\n```\n@bot",
            "<code>x</code> @bot",
            "- [ ] @bot",
        ];
        let others = [
            "bot",
            "@bo",
            "@bots",
            "@bot-2",
            "@bot_2",
            "@bot/team",
            "me@bot",
            "@bot.example",
            "https://example.com/@bot",
            "`@bot`",
            "``a ` @bot``",
            "```\n@bot",
            "~~~\r\n@bot\r\n~~~",
            "    @bot",
            "> @bot",
            "\u{feff}> @bot",
            "> a quote that\n@bot continues",
            "- > @bot",
            "<!-- @bot -->",
            "<code>@bot</code>",
            "<blockquote>\n\n@bot\n\n</blockquote>",
            "[@bot](https://example.com)",
        ];
        calls.iter().for_each(|text| assert!(mentions(text, "bot"), "{text:?}"));
        others.iter().for_each(|text| assert!(!mentions(text, "bot"), "{text:?}"));
    }
}
