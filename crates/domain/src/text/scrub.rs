//! Keeping secrets and this machine's paths out of text.

use std::sync::LazyLock;

use concierge_ports::why::Why;
use regex::Regex;
use serde_json::Value;

use crate::text;
use crate::text::secrets::KnownSecrets;

const PATH: &str = "[local path]";

/// Call it before any cut, since half a secret is not found.
pub fn secrets(known: &KnownSecrets, text: &mut String) {
    known.blank(text);
}

pub fn without_secrets(known: &KnownSecrets, text: &str) -> String {
    let mut text = text.to_owned();
    known.blank(&mut text);
    text
}

pub fn reason_without_secrets(known: &KnownSecrets, why: &Why) -> Why {
    why.map_quotes(&|quote| without_secrets(known, quote))
}

pub fn secrets_in_json(known: &KnownSecrets, value: &mut Value) {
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
