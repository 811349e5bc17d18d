//! Everything by which a secret is known in what leaves this machine: the config, its form, and the `copy` files.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::text::copy_values::CopyValues;
use crate::text::forms;
use crate::text::secrets::{BLANK, KnownSecrets};

/// The shortest beginning of a secret that is blanked, in bytes. Fewer say nothing of it.
const SHORTEST_PREFIX: usize = 4;

/// What was found. It holds nothing of the secret itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SecretKind {
    Configured,
    PrivateKey,
    /// With the name of the service that issues such tokens.
    Token(&'static str),
    /// With the path of the `copy` file.
    Copied(String),
}

#[derive(Clone, Default)]
pub struct Screen {
    pub configured: Arc<KnownSecrets>,
    pub copied: CopyValues,
}

impl Screen {
    /// The secrets in the text, in its order. Where one secret has several kinds, the most specific comes first.
    fn find(&self, text: &str) -> Vec<(Range<usize>, SecretKind)> {
        let configured = self.configured.found_in(text).into_iter().flat_map(|secret| text.match_indices(secret));
        let configured = configured.map(|(at, secret)| (at..at + secret.len(), SecretKind::Configured));
        let keys = forms::private_keys(text).map(|key| (key.body, SecretKind::PrivateKey));
        let copied = self.copied.find(text).into_iter().map(|(span, file)| (span, SecretKind::Copied(file.into())));
        let tokens = forms::tokens(text).map(|(span, owner)| (span, SecretKind::Token(owner)));
        let mut found: Vec<_> = configured.chain(keys).chain(copied).chain(tokens).collect();
        found.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        found
    }

    /// Call it before any cut, since half a secret is not found. Secrets that overlap become one blank.
    pub fn blank(&self, text: &mut String) -> BTreeSet<SecretKind> {
        let (mut blanked, mut done, mut kinds) = (String::new(), 0, BTreeSet::new());
        for (span, kind) in self.find(text) {
            if let Some(before) = text.get(done..span.start) {
                blanked.extend([before, BLANK]);
                kinds.insert(kind);
            }
            done = done.max(span.end);
        }
        if done > 0 {
            *text = blanked + text.get(done..).unwrap_or_default();
        }
        kinds
    }

    /// That part of a text that is blanked piece by piece. A secret leaves its blank in the part in which it begins.
    pub fn blanked_part(&self, text: &str, part: Range<usize>) -> String {
        let (mut blanked, mut done) = (String::new(), part.start);
        for (span, _) in self.find(text).into_iter().take_while(|(span, _)| span.start < part.end) {
            if let Some(before) = text.get(done..span.start) {
                blanked.extend([before, BLANK]);
            }
            done = done.max(span.end);
        }
        blanked + text.get(done..part.end).unwrap_or_default()
    }

    /// Whether a file of any kind holds a secret. NULs are dropped first, so that UTF-16 is searched too.
    pub fn finds_any_in(&self, content: &[u8]) -> bool {
        !self.find(&String::from_utf8_lossy(content).replace('\0', "")).is_empty()
    }

    /// For a text that was cut from `whole` before it was screened, as a title is from its request. Only a secret that
    /// `whole` has is looked for, so the outcome confirms no guess at the beginning of another.
    pub fn without_cut_secret(&self, cut: &str, whole: &str) -> String {
        let Some(kept) = cut.strip_suffix('…') else { return cut.into() };
        let secrets = self.find(whole).into_iter().filter_map(|(span, _)| whole.get(span));
        let prefixes = secrets.flat_map(|secret| (SHORTEST_PREFIX..secret.len()).filter_map(|end| secret.get(..end)));
        let before = prefixes.filter_map(|prefix| kept.strip_suffix(prefix)).min_by_key(|before| before.len());
        before.map_or_else(|| cut.into(), |before| format!("{before}{BLANK}…"))
    }
}

#[cfg(test)]
mod tests {
    use concierge_ports::outbound::secrets::CopiedFile;

    use super::*;

    fn blanked(screen: &Screen, text: &str) -> (String, Vec<SecretKind>) {
        let mut text = text.to_owned();
        let kinds = screen.blank(&mut text);
        (text, kinds.into_iter().collect())
    }

    #[test]
    fn secrets_that_overlap_go_whole() {
        let mut screen =
            Screen { configured: KnownSecrets::only(Some(&"fish-and-chips".into())).into(), ..Screen::default() };
        screen.copied.learn(&CopiedFile { path: ".env".into(), content: b"PASSWORD=one-big-sword-fish".into() });
        let kinds = vec![SecretKind::Copied(".env".into())];
        assert_eq!(blanked(&screen, "one-big-sword-fish-and-chips!"), ("[secret]!".into(), kinds));
        assert_eq!(blanked(&screen, "[secret]!"), ("[secret]!".into(), vec![]));
    }

    #[test]
    fn a_secret_goes_whole_wherever_its_text_is_cut() {
        let screen = Screen { configured: KnownSecrets::only(Some(&"sword-fish".into())).into(), ..Screen::default() };
        let text = "a sword-fish, sword-fish";
        for cut in 0..=text.len() {
            let parts = [0..cut, cut..text.len()].map(|part| screen.blanked_part(text, part));
            assert_eq!(parts.concat(), "a [secret], [secret]");
        }
    }

    #[test]
    fn a_key_goes_with_its_short_last_line_also_in_a_quotation() {
        let [first, last] = ["BEGIN", "END"].map(|word| format!("-----{word} PRIVATE KEY-----"));
        let line = "b3BlbnNzaC1rZXktdjEA".repeat(3);
        for gap in ["\n", "\r\n", "\n> ", r"\n"] {
            let key = [&first, &line, &line, "AAtz==", &last].join(gap);
            let expected = ([&first, "[secret]", &last].join(gap), vec![SecretKind::PrivateKey]);
            assert_eq!(blanked(&Screen::default(), &key), expected);
        }
    }
}
