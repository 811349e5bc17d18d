//! Finding configured secrets in text: by their value or, where that cannot be read, by their fingerprint.

use std::collections::BTreeMap;

use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

use crate::text;

pub const BLANK: &str = "[secret]";
/// A shorter secret occurs in any text by chance, and blanking it would only give it away.
const SHORTEST: usize = 4;
/// A fingerprint shows the first characters only of a secret of at least this length.
const SHOWN_FROM: usize = 16;
/// The longest secret, in bytes, that is searched for by its fingerprint.
const LONGEST_SOUGHT: usize = 256;
/// The shortest beginning of a secret that is blanked. A shorter one says little, and may be the beginning of any URL.
const SHORTEST_PREFIX: usize = 12;

pub fn fingerprint(secret: &SecretString) -> String {
    let secret = secret.expose_secret();
    let shown = if text::exceeds(secret, SHOWN_FROM - 1) { 4 } else { 0 };
    format!("{}…{}", secret.chars().take(shown).collect::<String>(), hex::encode(&Sha256::digest(secret)[..4]))
}

#[derive(Clone, Default)]
pub struct KnownSecrets {
    /// The secret that was last read from each place.
    values: BTreeMap<String, SecretString>,
    /// The fingerprints of the secrets that cannot be read now.
    pub fingerprints: Vec<String>,
}

impl KnownSecrets {
    pub fn only(secret: Option<&SecretString>) -> Self {
        Self { values: secret.map(|secret| (String::new(), secret.clone())).into_iter().collect(), ..Self::default() }
    }

    pub fn learn(&mut self, place: String, secret: SecretString) {
        self.values.insert(place, secret);
    }

    pub fn forms(&self) -> impl Iterator<Item = &str> {
        let secrets = self.values.values().map(ExposeSecret::expose_secret);
        // A signing key is as good without its prefix.
        secrets.flat_map(|secret| [secret, secret.trim_start_matches("whsec_")]).filter(|form| form.len() >= SHORTEST)
    }

    /// The secrets in the text that are known only by their fingerprints. Short ones are left out, since the search for
    /// them is too slow for large files.
    pub fn long_ones_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.fingerprints.iter().filter(|each| !each.starts_with('…')).filter_map(|each| recognise(each, text))
    }

    /// Every known secret that occurs in the text.
    pub fn found_in<'a>(&'a self, text: &'a str) -> Vec<&'a str> {
        let recognised = self.fingerprints.iter().filter_map(|fingerprint| recognise(fingerprint, text));
        self.forms().filter(|form| text.contains(form)).chain(recognised).collect()
    }

    pub fn blank(&self, text: &mut String) {
        let mut found: Vec<String> = self.found_in(text).into_iter().map(Into::into).collect();
        // One secret may hold another, as a URL holds a token.
        found.sort_by_key(|form| std::cmp::Reverse(form.len()));
        for form in found {
            *text = text.replace(&form, BLANK);
        }
    }

    /// Blanks the beginning of a secret at the end of a text that an earlier release cut before it was scrubbed. Only
    /// for the operator's eyes: to anyone else it would confirm a guess, letter by letter.
    pub fn blank_cut_secret(&self, text: &mut String) {
        let Some(kept) = text.strip_suffix('…') else { return };
        let prefixes = self.forms().flat_map(|form| (SHORTEST_PREFIX..form.len()).filter_map(|end| form.get(..end)));
        if let Some(before) = prefixes.filter_map(|prefix| kept.strip_suffix(prefix)).min_by_key(|before| before.len())
        {
            *text = format!("{before}{BLANK}…");
        }
    }
}

/// The part of the text that has this fingerprint. It must not end inside a word nor, if the fingerprint does not
/// say how it begins, begin inside one.
fn recognise<'a>(fingerprint: &str, text: &'a str) -> Option<&'a str> {
    let (shown, hash) = fingerprint.rsplit_once('…')?;
    let (hash, bytes) = (hex::decode(hash).ok()?, text.as_bytes());
    let is_word = |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    let is_edge = |at: &usize| text.is_char_boundary(*at) && !(is_word(at.checked_sub(1)) && is_word(Some(*at)));
    let lengths = if shown.is_empty() { SHORTEST..SHOWN_FROM } else { SHOWN_FROM..LONGEST_SOUGHT + 1 };
    let starts = text.match_indices(shown).map(|(at, _)| at).filter(|at| !shown.is_empty() || is_edge(at));
    let ends = |start: usize| (start + lengths.start..start + lengths.end).filter(is_edge);
    let mut candidates = starts.flat_map(|start| ends(start).filter_map(move |end| text.get(start..end)));
    candidates.find(|candidate| Sha256::digest(candidate)[..4] == hash[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blanked(known: &KnownSecrets, text: &str) -> String {
        let mut text = text.to_owned();
        known.blank(&mut text);
        text
    }

    #[test]
    fn only_a_long_secret_shows_its_beginning() {
        assert_eq!(fingerprint(&"s3cret".into()), "…1ec1c26b");
        assert!(fingerprint(&"0123456789abcdef".into()).starts_with("0123…"));
    }

    #[test]
    fn a_fingerprint_finds_its_secret_and_nothing_like_it() {
        for secret in ["s3cret", "pass word!", "ghp_0123456789abcdefghijklmnopqrstuvwxyz", "whsec_MfKQ9r8GKYqrTw+/aSw="]
        {
            let known = KnownSecrets { fingerprints: vec![fingerprint(&secret.into())], ..KnownSecrets::default() };
            let other = secret.replace(['3', 'w'], "7");
            assert_eq!(
                blanked(&known, &format!("{other} 用{secret}登录, key={secret}")),
                format!("{other} 用[secret]登录, key=[secret]")
            );
        }
    }

    #[test]
    fn a_secret_that_holds_another_goes_whole() {
        let mut known = KnownSecrets::only(Some(&"inner".into()));
        known.learn("url".into(), "https://hooks.example/inner/rest".into());
        assert_eq!(blanked(&known, "https://hooks.example/inner/rest inner"), "[secret] [secret]");
    }
}
