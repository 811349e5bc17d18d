//! Keeping secrets out of what the panel shows.

use secrecy::SecretString;

use crate::text::{self, scrub};

/// A line's worth of text.
const LINE_CHARS: usize = 300;

/// The secrets that no text on the panel may hold.
pub struct Redactor(pub Vec<SecretString>);

impl Redactor {
    /// Scrubs before it cuts, since half a secret would no longer be found.
    pub fn clip(&self, text: &str, max: usize) -> String {
        let mut text = text.to_owned();
        scrub::secrets(&self.0, &mut text);
        text::clip(&text, max)
    }

    pub fn line(&self, text: &str) -> String {
        self.clip(text, LINE_CHARS)
    }

    pub fn maybe_line(&self, text: Option<&String>) -> Option<String> {
        text.map(|text| self.line(text))
    }
}
