//! Reading a text of any length in bounded memory, so that a secret is found wherever it lies.

use std::io::{self, BufRead, Read};
use std::ops::Range;

const PIECE_BYTES: u64 = 2_000_000;
/// A piece goes on for at most this much, to end with a line.
const LINE_BYTES: u64 = 10_000;
/// As much as the longest secret, which is a value that fills a file of `copy`.
pub const CONTEXT_BYTES: usize = 256_000;

/// Calls `visit` for each piece, with a window that has some text on both sides of it, and its place in that.
/// `before` is the text in front of the first.
pub fn each(
    mut before: String,
    mut text: impl BufRead,
    mut visit: impl FnMut(&str, Range<usize>) -> io::Result<()>,
) -> io::Result<()> {
    let mut piece = next(&mut text)?;
    while !piece.is_empty() {
        let following = next(&mut text)?;
        let after = following.get(..following.ceil_char_boundary(CONTEXT_BYTES)).unwrap_or(&following);
        visit(&[&before, &piece, after].concat(), before.len()..before.len() + piece.len())?;
        before = piece.split_off(piece.floor_char_boundary(piece.len().saturating_sub(CONTEXT_BYTES)));
        piece = following;
    }
    Ok(())
}

/// It does not end inside a character.
fn next(text: &mut impl BufRead) -> io::Result<String> {
    let mut bytes = Vec::new();
    text.take(PIECE_BYTES).read_to_end(&mut bytes)?;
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
    fn the_pieces_make_up_the_text_and_each_is_seen_with_both_sides() {
        let (text, mut joined, mut windows) = (format!("x{}", "𠮷".repeat(1_200_000)), String::new(), Vec::new());
        let visit = |window: &str, piece: Range<usize>| {
            windows.push((piece.start, window.len() - piece.end));
            joined += window.get(piece).unwrap();
            Ok(())
        };
        each("ab".into(), text.as_bytes(), visit).unwrap();
        assert!(joined == text);
        assert_eq!(windows, [(2, CONTEXT_BYTES), (CONTEXT_BYTES, CONTEXT_BYTES), (CONTEXT_BYTES, 0)]);
    }
}
