//! Keeping secrets and this machine's paths out of text.

use std::sync::LazyLock;

use regex::Regex;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::text;

const SECRET: &str = "[secret]";
const PATH: &str = "[local path]";
/// A shorter secret occurs in any text by chance, and blanking it would only give it away.
const SHORTEST: usize = 4;
/// The leading characters of a shorter secret are too much of it to show.
const SHOWN_FROM: usize = 16;

pub fn fingerprint(secret: &SecretString) -> String {
    let secret = secret.expose_secret();
    let shown = if text::exceeds(secret, SHOWN_FROM - 1) { 4 } else { 0 };
    format!("{}…{}", secret.chars().take(shown).collect::<String>(), hex::encode(&Sha256::digest(secret)[..4]))
}

pub fn secrets(secrets: &[SecretString], text: &mut String) {
    for secret in secrets.iter().map(ExposeSecret::expose_secret) {
        // A signing key is as good without its prefix.
        for form in [secret, secret.trim_start_matches("whsec_")] {
            if form.len() >= SHORTEST && text.contains(form) {
                *text = text.replace(form, SECRET);
            }
        }
    }
}

pub fn secrets_in_json(known: &[SecretString], value: &mut Value) {
    match value {
        Value::String(text) => secrets(known, text),
        Value::Array(items) => items.iter_mut().for_each(|item| secrets_in_json(known, item)),
        Value::Object(fields) => fields.values_mut().for_each(|field| secrets_in_json(known, field)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// What lies in the worker's own `directory` keeps its relative name.
pub fn paths(directory: &str, local: &[String], text: &str) -> String {
    static HOME: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"(^|file://|[^A-Za-z0-9_./:-])(?:/(?:home|Users)/|[A-Za-z]:[/\\]+Users[/\\]+)[\w.-]+")
    });
    let text = text.replace(&format!("{directory}/"), "").replace(&format!("{directory}\\"), "");
    let mut roots: Vec<_> = local.iter().map(String::as_str).chain([directory]).filter(|root| root.len() > 1).collect();
    roots.sort_by_key(|root| std::cmp::Reverse(root.len()));
    let text = roots.into_iter().fold(text, |text, root| without_root(&text, root));
    HOME.replace_all(&text, format!("${{1}}{PATH}")).into_owned()
}

/// `/root` is not in `/roots`, nor in `https://host/root`.
fn without_root(text: &str, root: &str) -> String {
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    let mut parts = text.split(root);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |before, after| {
        let is_whole = !before.ends_with(is_word) && !after.starts_with(is_word);
        before + if is_whole { PATH } else { root } + after
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_secret_shows_its_beginning() {
        assert_eq!(fingerprint(&"s3cret".into()), "…1ec1c26b");
        assert!(fingerprint(&"0123456789abcdef".into()).starts_with("0123…"));
    }

    #[test]
    fn paths_go_and_links_stay() {
        let local = ["/root".to_owned(), "/srv/state".to_owned()];
        let text = "See /srv/state/agent/t-1/a.txt, /srv/state/db, /root/x, (/home/ann/y), C:\\Users\\ann\\z, \
            /roots and https://example.com/home/ann/root";
        assert_eq!(
            paths("/srv/state/agent/t-1", &local, text),
            "See a.txt, [local path]/db, [local path]/x, ([local path]/y), [local path]\\z, /roots and \
             https://example.com/home/ann/root"
        );
    }
}
