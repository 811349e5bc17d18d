//! What the panel shows, from what the store holds.

pub mod lists;
pub mod outside;
pub mod story;
pub mod tickets;

use secrecy::SecretString;

use super::scrub;
use crate::text;

/// A line's worth of text.
const LINE_CHARS: usize = 300;

/// The secrets that no text on the panel may hold.
pub struct Veil(pub Vec<SecretString>);

impl Veil {
    /// Scrubs before it cuts, since half a secret would no longer be found.
    fn clip(&self, text: &str, max: usize) -> String {
        let mut text = text.to_owned();
        scrub::secrets(&self.0, &mut text);
        text::clip(&text, max)
    }

    fn line(&self, text: &str) -> String {
        self.clip(text, LINE_CHARS)
    }

    fn maybe_line(&self, text: Option<&String>) -> Option<String> {
        text.map(|text| self.line(text))
    }
}
