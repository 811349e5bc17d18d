//! Between Slack's markup and plain text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

#[expect(clippy::expect_used, reason = "the patterns are fixed")]
static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [r"<([^<>|]*)(?:\|([^<>]*))?>", r"(?i-u)(<)([!@#])|(@)(here|channel|everyone)"]
        .map(|it| Regex::new(it).expect("a valid pattern"))
});

/// A message's text as its author saw it. `us` is our user id.
pub fn plain(markup: &str, us: &str) -> String {
    let text =
        PATTERNS[0].replace_all(markup, |found: &Captures| match (&found[1], found.get(2).map(|it| it.as_str())) {
            (target, _) if target.strip_prefix('@') == Some(us) => "@concierge".into(),
            (target, Some(label)) if target.starts_with(['#', '@', '!']) && !label.is_empty() => label.into(),
            (target, Some(label)) if !target.ends_with(label) => format!("{label} ({target})"),
            (target, _) => target.replacen('!', "@", usize::from(target.starts_with('!'))),
        });
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

pub fn mentions(markup: &str, us: &str) -> bool {
    PATTERNS[0].captures_iter(markup).any(|found| found[1].strip_prefix('@') == Some(us))
}

/// Escapes a text for a `text` field.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Breaks each mention with a zero-width space. A Markdown block cannot be escaped, since entities would show in code.
pub fn without_mentions(markdown: &str) -> String {
    PATTERNS[1].replace_all(markdown, "$1$3\u{200b}$2$4").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_reads_as_it_looked() {
        let markup = "<@UBOT> a &amp;lt; b &lt;@UBOT&gt; <https://x.example/a?b=1&amp;c|this> <http://y.example|y.example> <!here> <@U2>";
        assert_eq!(
            plain(markup, "UBOT"),
            "@concierge a &lt; b <@UBOT> this (https://x.example/a?b=1&c) http://y.example @here @U2"
        );
        assert!(mentions("hi <@UBOT|bot>", "UBOT") && !mentions("&lt;@UBOT&gt; <@UBOT2>", "UBOT"));
    }

    #[test]
    fn a_workers_text_pings_nobody() {
        let text = "<!channel> <@U1> <!subteam^S1> @Here `a < b` <b>";
        assert_eq!(
            without_mentions(text),
            "<\u{200b}!channel> <\u{200b}@U1> <\u{200b}!subteam^S1> @\u{200b}Here `a < b` <b>"
        );
    }
}
