//! Keeping secrets out of what is shown.

use std::sync::Arc;

use concierge_ports::why::{Locale, Why};

use crate::text::secrets::KnownSecrets;
use crate::text::{self, scrub};

/// A line's worth of text.
pub const LINE_CHARS: usize = 300;

/// Makes text fit for one reader.
pub struct Redactor {
    /// No text that is shown may hold these.
    pub secrets: Arc<KnownSecrets>,
    pub locale: Locale,
}

impl Redactor {
    /// Scrubs before it cuts, since half a secret would no longer be found.
    pub fn clip(&self, text: &str, max: usize) -> String {
        let mut text = scrub::without_secrets(&self.secrets, text);
        self.secrets.blank_cut_secret(&mut text);
        text::clip(&text, max)
    }

    /// The reason in the reader's language, with no secret and in at most `max` characters.
    pub fn why(&self, why: &Why, max: usize) -> String {
        let scrubbed = why.map_quotes(&|quote| self.clip(quote, usize::MAX));
        text::clip(&scrubbed.words(self.locale), max)
    }

    pub fn line(&self, text: &str) -> String {
        self.clip(text, LINE_CHARS)
    }

    pub fn maybe_line(&self, text: Option<&String>) -> Option<String> {
        text.map(|text| self.line(text))
    }
}
