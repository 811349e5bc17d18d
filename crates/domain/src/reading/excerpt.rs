//! One page of a text that is read by reference.

use concierge_ports::inbound::tools::ReadRequest;
use concierge_ports::inbound::views::answers::{Excerpt, Page};

use crate::limits;
use crate::text::fence::MARKER;

/// The most that a character takes inside a JSON string.
fn encoded_bytes(letter: char) -> usize {
    match letter {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        _ => letter.len_utf8(),
    }
}

pub fn page(read: &ReadRequest, whole: &str) -> Excerpt {
    let mut rest = whole.chars().skip(read.offset).peekable();
    let (mut content, mut returned, mut bytes) = (String::new(), 0, 0);
    while let Some(letter) =
        rest.next_if(|letter| read.limit != Some(returned) && bytes + encoded_bytes(*letter) <= limits::PAGE_BYTES)
    {
        content.push(letter);
        returned += 1;
        bytes += encoded_bytes(letter);
    }
    let truncated = rest.peek().is_some();
    let next_offset = truncated.then(|| read.offset + returned);
    let page = Page { offset: read.offset, returned, truncated, next_offset };
    Excerpt {
        reference: read.reference.trim().to_owned(),
        bytes: whole.len(),
        page: (truncated || read.offset > 0 || read.limit.is_some()).then_some(page),
        note: (read.offset > 0 && whole.contains(MARKER)).then_some(MARKER),
        content,
        chain: None,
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
    fn offset_and_limit_count_characters() {
        let excerpt = page(&ReadRequest { offset: 1, limit: Some(2), ..ReadRequest::default() }, "a🙂署z");
        assert_eq!((excerpt.content.as_str(), excerpt.bytes), ("🙂署", 9));
        assert_eq!(excerpt.page, Some(Page { offset: 1, returned: 2, truncated: true, next_offset: Some(3) }));
    }
}
