//! What never leaves a clone: how a secret is known, and how the worker is told without being shown it.

use std::ops::Range;

use concierge_ports::outbound::checks::{Contraband, SecretFinder, Sighting, Withheld};
use concierge_ports::why::{self, Why};

use crate::text;
use crate::text::copy_values;
use crate::text::forms::{self, PrivateKey};
use crate::text::screen::Screen;

/// A shorter secret occurs in code and prose by chance, so it counts only where it is written as a value.
const SHORTEST: usize = 8;
const SHORTEST_WORD: usize = 16;
const NAMED: usize = 10;

pub struct Finder(pub Screen);

impl SecretFinder for Finder {
    fn find(&self, text: &str) -> Vec<Sighting> {
        let Screen { configured, copied } = &self.0;
        let sighting = |what, secret: &str| Sighting { what, lines: secret.lines().map(Into::into).collect() };
        let known = configured
            .forms()
            .filter(|secret| text.match_indices(secret).any(|(at, _)| is_significant(text, at..at + secret.len())));
        let known = known.chain(configured.long_ones_in(text)).map(|it| sighting(Contraband::ConfiguredSecret, it));
        let tokens =
            forms::tokens(text).filter_map(|(span, owner)| Some(sighting(Contraband::Token(owner), text.get(span)?)));
        let copied = copied.find(text).into_iter().filter(|(span, _)| is_significant(text, span.clone()));
        let copied =
            copied.filter_map(|(span, _)| text.get(span)).map(|value| sighting(Contraband::CopiedValue, value));
        known.chain(private_keys(text)).chain(tokens).chain(copied).collect()
    }

    fn scrub(&self, text: &mut String) {
        self.0.blank(text);
    }

    fn scrubbed_part(&self, text: &str, part: Range<usize>) -> String {
        self.0.blanked_part(text, part)
    }
}

fn is_significant(text: &str, span: Range<usize>) -> bool {
    let (Some(before), Some(after)) = (text.get(..span.start), text.get(span.end..)) else { return false };
    let secret = text.get(span).unwrap_or_default();
    let shortest = if secret.chars().all(|letter| letter.is_ascii_lowercase()) { SHORTEST_WORD } else { SHORTEST };
    secret.len() >= shortest || encloses_value(before, after) && !copy_values::is_harmless(secret)
}

/// Whether the text around a secret marks it as a value, as in `"…"`, `PASSWORD=…`, `password: …` or `user:…@host`.
fn encloses_value(before: &str, after: &str) -> bool {
    let is_quoted = ['"', '\''].into_iter().any(|quote| before.ends_with(quote) && after.starts_with(quote));
    let is_assigned = before.trim_end_matches(' ').ends_with(['=', ':']);
    let is_whole = after.is_empty() || after.starts_with(['\r', '\n', '@', ';', '&', '"', '\'']);
    is_quoted || is_assigned && is_whole
}

fn private_keys(text: &str) -> impl Iterator<Item = Sighting> {
    let sighting = |key: PrivateKey| Sighting {
        what: Contraband::PrivateKey,
        lines: key.lines.into_iter().map(Into::into).collect(),
    };
    forms::private_keys(text).map(sighting)
}

/// Names each withheld file and the kind of finding, and never the secret.
pub fn describe(withheld: &[Withheld], largest_file: u64) -> Why {
    let one = |Withheld { file, what }: &Withheld| {
        let file = file.as_ref().map_or_else(why::commit_message, |file| Why::Quote(text::summarize(file, 100)));
        match what {
            Contraband::ConfiguredSecret => why::holds_configured_secret(file),
            Contraband::PrivateKey => why::holds_private_key(file),
            Contraband::CopiedFile => why::is_copied_file(file),
            Contraband::CopiedValue => why::holds_copied_value(file),
            Contraband::Attachment => why::is_attachment(file),
            Contraband::Token(owner) => why::holds_token(file, owner),
            Contraband::LargeFile(bytes) => why::is_too_large(file, bytes, largest_file),
        }
    };
    let more = withheld.len().checked_sub(NAMED).filter(|more| *more > 0).map(why::and_more);
    let findings: Vec<_> = withheld.iter().take(NAMED).map(one).chain(more).collect();
    Why::join(&findings, why::two_clauses).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::secrets::KnownSecrets;

    fn finder(known: KnownSecrets) -> Finder {
        Finder(Screen { configured: known.into(), ..Screen::default() })
    }

    const BODY: &str = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtz";

    fn found(text: &str) -> Vec<Contraband> {
        let mut known = KnownSecrets::default();
        for secret in ["whsec_c2lnbmluZy1rZXk", "postgres", "s3cr3t"] {
            known.learn(secret.into(), secret.into());
        }
        finder(known).find(text).into_iter().map(|sighting| sighting.what).collect()
    }

    /// They are put together here, so that no scanner takes this file for a leak.
    #[test]
    fn each_form_of_token_is_found() {
        let mixed = "a1B2c3D4e5F6".repeat(8);
        let letters = "abcdefGHIJKL".repeat(3);
        let rest = |length: usize| mixed.chars().take(length).collect::<String>();
        for (owner, token) in [
            ("GitHub", format!("ghp_{}", rest(36))),
            ("GitHub", format!("github_pat_{}", rest(82))),
            ("GitLab", format!("glpat-{}", rest(20))),
            ("AWS", format!("AKIA{}", rest(16).to_uppercase())),
            ("Google", format!("AIza{}", rest(35))),
            ("Slack", format!("xoxb-1234-{}", rest(24))),
            ("Stripe", format!("sk_live_{}", rest(24))),
            ("npm", format!("npm_{}", rest(36))),
            ("PyPI", format!("pypi-AgE{}", rest(60))),
            ("Hugging Face", format!("hf_{}", letters.chars().take(34).collect::<String>())),
            ("Anthropic", format!("sk-ant-api03-{}", rest(80))),
            ("OpenAI", format!("sk-proj-{}", rest(80))),
            ("DeepSeek or OpenAI", format!("sk-{}", rest(32).to_lowercase())),
        ] {
            for around in ["KEY=*\n", "密钥\"*\"", "https://me:*@host", "https://*@host", r"one\n*\n"] {
                let text = around.replace('*', &token);
                assert_eq!(found(&text), [Contraband::Token(owner)], "{text}");
            }
        }
    }

    #[test]
    fn a_key_is_found_in_a_file_and_in_a_string() {
        let first = |kind: &str| format!("-----BEGIN {kind}-----");
        for text in [
            format!("{}\n{BODY}\n{BODY}\n", first("OPENSSH PRIVATE KEY")),
            format!(r#"{{"private_key": "{}\n{BODY}\n{BODY}\n"}}"#, first("PRIVATE KEY")),
            format!("{}\r\nProc-Type: 4,ENCRYPTED\r\n\r\n{BODY}\r\n{BODY}", first("RSA PRIVATE KEY")),
            format!("key: |\n  {}\n\n  {BODY}\n  {BODY}\n", first("PGP PRIVATE KEY BLOCK")),
            format!("\"{}\\n\" +\n  \"{BODY}\\n\" +\n  \"{BODY}\"", first("EC PRIVATE KEY")),
        ] {
            let lines: Vec<_> = private_keys(&text).map(|sighting| sighting.lines).collect();
            assert_eq!(lines, [[BODY, BODY]], "{text}");
        }
    }

    #[test]
    fn a_configured_secret_is_found_unless_it_is_an_ordinary_word() {
        assert_eq!(found("key = c2lnbmluZy1rZXk"), [Contraband::ConfiguredSecret]);
        assert_eq!(found("image: postgres, s3cr3t"), []);

        let mut unreadable = KnownSecrets::default();
        unreadable.fingerprints.push(text::secrets::fingerprint(&"a-token-whose-file-is-gone".into()));
        assert_eq!(finder(unreadable).find("key = a-token-whose-file-is-gone\n").len(), 1);
    }

    #[test]
    fn a_short_secret_is_found_where_it_is_written_as_a_value() {
        let mut copied = Finder(Screen::default());
        let file = concierge_ports::outbound::secrets::CopiedFile {
            path: ".env".into(),
            content: b"DB_PASSWORD=swordfish".into(),
        };
        copied.0.copied.learn(&file);
        for around in
            ["PASSWORD=*\n", "connect('app', \"*\")", "pg://app:*@db", "password: *\r\n", "pwd = *", "pwd=*;x=1"]
        {
            assert!(found(&around.replace('*', "s3cr3t")).contains(&Contraband::ConfiguredSecret), "{around}");
            assert_eq!(copied.find(&around.replace('*', "swordfish")).len(), 1, "{around}");
            assert_eq!(found(&around.replace('*', "postgres")), [], "{around}");
        }
        for text in
            ["The swordfish is a fish.", "let fish = swordfish(1)", "Menu: swordfish and chips", "\"swordfish pie\""]
        {
            assert!(copied.find(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn look_alikes_are_no_secrets() {
        for text in [
            format!("ghp_{}", "x".repeat(36)),
            format!("AKIA{}", "IOSFODNN7EXAMPLE"),
            format!("task-{}", "0123456789abcdef".repeat(2)),
            format!("sha512-QUJD+AIza{BODY}"),
            "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) npm_config_cache".into(),
            format!("-----BEGIN CERTIFICATE-----\n{BODY}\n"),
        ] {
            assert_eq!(found(&text), [], "{text}");
        }
    }
}
