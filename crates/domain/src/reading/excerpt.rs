//! One page of a text that is read by reference.

use concierge_ports::inbound::tools::ReadRequest;
use concierge_ports::inbound::views::answers::{Excerpt, Page};

use crate::text::fence::MARKER;
use crate::{limits, text};

/// The most that a character takes inside a JSON string.
fn encoded_bytes(letter: char) -> usize {
    match letter {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        _ => letter.len_utf8(),
    }
}

pub fn page(read: &ReadRequest, whole: &str) -> Excerpt {
    let rest = whole.char_indices().nth(read.offset).map_or("", |(at, _)| whole.split_at(at).1);
    let mut bytes = 0;
    let fits = |letter: &char| {
        bytes += encoded_bytes(*letter);
        bytes <= limits::PAGE_BYTES
    };
    let most = rest.chars().take(read.limit.unwrap_or(usize::MAX)).take_while(fits).count();
    let content: String = match text::head(rest, most) {
        // A grapheme that is longer than the page has to be split, or reading would never get past it.
        "" => rest.chars().take(most).collect(),
        whole_graphemes => whole_graphemes.into(),
    };
    let (returned, truncated) = (content.chars().count(), content.len() < rest.len());
    let next_offset = truncated.then(|| read.offset + returned);
    let page = Page { offset: read.offset, returned, truncated, next_offset };
    Excerpt {
        reference: read.reference.trim().to_owned(),
        bytes: whole.len(),
        page: (truncated || read.offset > 0 || read.limit.is_some()).then_some(page),
        note: (read.offset > 0 && whole.contains(MARKER)).then_some(MARKER),
        content,
        chain: None,
        shown_to_operator: Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_add_up_to_the_whole_and_each_fits_a_tool_result() {
        let whole = "部署🙂\"\u{1}".repeat(8_000);
        let (mut read, mut joined) = (ReadRequest::default(), String::new());
        loop {
            let excerpt = page(&read, &whole);
            assert!(serde_json::to_string(&excerpt.content).unwrap().len() <= limits::PAGE_BYTES + 2);
            joined += &excerpt.content;
            let Some(next) = excerpt.page.unwrap().next_offset else { break };
            read.offset = next;
        }
        assert_eq!(joined, whole);
    }

    #[test]
    fn a_page_ends_between_graphemes_if_it_can() {
        let first = |limit| page(&ReadRequest { limit: Some(limit), ..ReadRequest::default() }, "🇨🇳🇨🇳").content;
        assert_eq!([first(3), first(1)], ["🇨🇳", "🇨"]);
    }

    #[test]
    fn offset_and_limit_count_characters() {
        let excerpt = page(&ReadRequest { offset: 1, limit: Some(2), ..ReadRequest::default() }, "a🙂署z");
        assert_eq!((excerpt.content.as_str(), excerpt.bytes), ("🙂署", 9));
        assert_eq!(excerpt.page, Some(Page { offset: 1, returned: 2, truncated: true, next_offset: Some(3) }));
    }
}
