//! A long text as several messages. Slack limits all blocks of a message together, and does not say to how much.

use concierge_ports::text::{exceeds, head};

/// Slack has refused messages of about 11,300 characters. This leaves room for what breaking the mentions adds.
pub const PART_CHARS: usize = 6_000;
const FENCE: &str = "```";

/// Splits Markdown, at the end of a line if possible. A block of code that is split is closed and opened again.
pub fn split(markdown: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut rest = markdown;
    let mut is_in_code = false;
    while exceeds(rest, PART_CHARS) {
        let (part, later) = rest.split_at(end_of_part(rest));
        let opening = if is_in_code { "```\n" } else { "" };
        is_in_code ^= part.lines().filter(|line| is_fence(line)).count() % 2 == 1;
        let closing = if is_in_code { "\n```" } else { "" };
        parts.push(format!("{opening}{}{closing}", part.trim_end_matches('\n')));
        rest = later;
    }
    parts.push(if is_in_code { format!("{FENCE}\n{rest}") } else { rest.into() });
    parts
}

/// The length in bytes of the first part, which is never zero.
fn end_of_part(text: &str) -> usize {
    match head(text, PART_CHARS) {
        // One grapheme is longer than a part.
        "" => text.floor_char_boundary(PART_CHARS),
        most => most.rfind('\n').filter(|at| *at > most.len() / 2).map_or(most.len(), |at| at + 1),
    }
}

fn is_fence(line: &str) -> bool {
    line.trim_start().strip_prefix(FENCE).is_some_and(|rest| !rest.trim_start_matches('`').contains('`'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_stays_code_in_each_part_and_no_line_is_cut() {
        let parts = split(&format!("See:\n```sh\n{}```\nThe end", "echo twelve\n".repeat(700)));
        let [first, second] = &parts[..] else { panic!("{} parts", parts.len()) };
        assert!(first.ends_with("echo twelve\n```") && second.starts_with("```\necho twelve\n"));
        assert!(second.ends_with("echo twelve\n```\nThe end"));
        assert_eq!(parts.concat().matches("echo twelve\n").count(), 700);
    }

    #[test]
    fn a_grapheme_of_any_length_is_split() {
        let text = format!("a{}", "\u{301}".repeat(PART_CHARS));
        assert_eq!(split(&text).concat(), text);
    }
}
