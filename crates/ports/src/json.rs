//! A limit for the adapters that read JSON from outside.

/// A parsed value takes up to a hundred times the bytes of its text, so a limit on those does not bound the memory.
pub const MOST_VALUES: usize = 10_000;

/// Counts every string, number, list and so on, at any depth, without parsing.
pub fn count_values(json: &[u8]) -> usize {
    let (mut count, mut previous, mut in_string, mut is_escaped) = (1, b' ', false, false);
    for &byte in json.iter().filter(|byte| !byte.is_ascii_whitespace()) {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            // Each member ends at a comma, or where its container does.
            b',' => count += 1,
            b']' | b'}' if !matches!(previous, b'[' | b'{') => count += 1,
            _ => {}
        }
        previous = byte;
    }
    count
}
