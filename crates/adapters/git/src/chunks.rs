//! Reading a text of any length in bounded memory, so that a secret is found wherever it lies.

use std::io::{self, BufRead, Read};
use std::ops::Range;

const CHUNK_BYTES: u64 = 2_000_000;
/// A chunk is extended by at most this much, so that it ends with a whole line.
const LINE_BYTES: u64 = 10_000;
/// How much text is shown on each side of a chunk. It is the length of the longest secret: a value that fills a whole
/// file of `copy`.
pub const CONTEXT_BYTES: usize = 256_000;

/// Calls `visit` for each chunk of the text. It passes the chunk with its context on both sides, and the chunk's range
/// in that window. `before` is the context in front of the first chunk.
pub fn each(
    mut before: String,
    mut text: impl BufRead,
    mut visit: impl FnMut(&str, Range<usize>) -> io::Result<()>,
) -> io::Result<()> {
    let mut chunk = next(&mut text)?;
    while !chunk.is_empty() {
        let following = next(&mut text)?;
        let after = following.get(..following.ceil_char_boundary(CONTEXT_BYTES)).unwrap_or(&following);
        visit(&[&before, &chunk, after].concat(), before.len()..before.len() + chunk.len())?;
        before = chunk.split_off(chunk.floor_char_boundary(chunk.len().saturating_sub(CONTEXT_BYTES)));
        chunk = following;
    }
    Ok(())
}

/// Reads the next chunk, which never ends inside a UTF-8 character.
fn next(text: &mut impl BufRead) -> io::Result<String> {
    let mut bytes = Vec::new();
    text.take(CHUNK_BYTES).read_to_end(&mut bytes)?;
    text.take(LINE_BYTES).read_until(b'\n', &mut bytes)?;
    for _ in 0..3 {
        if let Some(continuation @ 0x80..0xc0) = text.fill_buf()?.first().copied() {
            bytes.push(continuation);
            text.consume(1);
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chunks_make_up_the_text_and_each_is_seen_with_both_sides() {
        let text = format!("x{}", "𠮷".repeat(1_200_000));
        let mut joined = String::new();
        let mut windows = Vec::new();
        let visit = |window: &str, chunk: Range<usize>| {
            windows.push((chunk.start, window.len() - chunk.end));
            joined += window.get(chunk).unwrap();
            Ok(())
        };
        each("ab".into(), text.as_bytes(), visit).unwrap();
        assert!(joined == text);
        assert_eq!(windows, [(2, CONTEXT_BYTES), (CONTEXT_BYTES, CONTEXT_BYTES), (CONTEXT_BYTES, 0)]);
    }
}
