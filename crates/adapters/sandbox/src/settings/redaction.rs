//! Removing credentials from settings files. It works line by line, which serves INI, TOML, YAML and git's format
//! alike.

use std::sync::LazyLock;

use regex::Regex;

use crate::names;

#[expect(clippy::unwrap_used, reason = "the patterns are fixed")]
static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r#"([A-Za-z0-9_.-]+)["']?[ \t]*(?:=|:[ \t]|:$)|^"?(?:[^" ]*:)?([A-Za-z_-]+)"?[ \t]+["\w]"#,
        r#"([hH][tT][tT][pP][sS]?://)[^/ \t\r\n"'<>]*@|(/)t/[A-Za-z0-9_-]{20,}/"#,
        r"(?s)<!--.*?-->|<servers>.*?</servers>|<proxies>.*?</proxies>",
    ]
    .map(|pattern| Regex::new(pattern).unwrap())
});

/// Returns the text without its credentials, or `None` if it has none.
pub fn redact(text: &str) -> Option<String> {
    let without_blocks = PATTERNS[2].replace_all(text, "");
    let mut kept = String::new();
    // The indentation of the setting that is being removed, and whether its last line ends with a backslash.
    let mut dropped: Option<(usize, bool)> = None;
    let mut is_in_ssh_section = false;
    for line in without_blocks.split_inclusive('\n') {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        if content.starts_with('[') {
            is_in_ssh_section = content.starts_with("[url ") && !content.contains("\"http") && content.contains(':');
        }
        // A rule that rewrites HTTPS to SSH is removed, since the sandbox has no SSH key and could then not fetch a
        // public repository.
        if is_in_ssh_section && content.to_lowercase().starts_with("insteadof") && content.contains("http") {
            continue;
        }
        let is_continued = content.ends_with('\\');
        dropped = match dropped {
            Some((outer, goes_on)) if goes_on || (indent > outer && !content.is_empty()) || content == "]" => {
                Some((outer, is_continued))
            }
            // A removed comment has no continuation lines, however the next lines are indented.
            _ if is_private(content) && is_comment(content) => Some((usize::MAX, false)),
            _ => is_private(content).then_some((indent, is_continued)),
        };
        if dropped.is_none() {
            kept += &without_logins(line);
        }
    }
    (kept != text).then_some(kept)
}

pub fn without_logins(text: &str) -> String {
    PATTERNS[1].replace_all(text, "$1$2").into()
}

pub fn without_xml_comments(text: &str) -> String {
    PATTERNS[2].replace_all(text, "").into()
}

pub fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(['#', ';'])
}

/// Whether a line must be removed. Besides credentials, that means proxies and signing, since the sandbox has its own
/// proxy and no signing key.
fn is_private(line: &str) -> bool {
    let mut keys = PATTERNS[0].captures_iter(line).filter_map(|found| found.get(1).or(found.get(2)));
    let is_private = |key: &str| names::is_secret(key) || names::is_proxy(key) || key.eq_ignore_ascii_case("gpgsign");
    let is_element =
        |name: &str| line.starts_with('<') && name.starts_with(char::is_alphabetic) && names::is_secret(name);
    keys.any(|key| is_private(key.as_str()))
        || line.split('<').filter_map(|it| it.split_once('>')).any(|it| is_element(it.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_the_rest_stays() {
        for (written, expected) in [
            ("registry=https://m.test/\r\n//m.test/:_authToken=CANARY\r\n", "registry=https://m.test/\r\n"),
            (
                "[global]\nindex-url = HTTPS://me:CAN@RY@m.test/simple\n",
                "[global]\nindex-url = HTTPS://m.test/simple\n",
            ),
            ("; _auth = CANARY\n  fund=false\n", "  fund=false\n"),
            ("[a]\npassword =\n  CANARY\n\nb = 1\n", "[a]\n\nb = 1\n"),
            ("credential-provider = [\n  \"CANARY\",\n]\nindex = \"x\"\n", "index = \"x\"\n"),
            ("mine = { index = \"x\", token = \"CANARY\" }\n", ""),
            ("[http]\n\textraHeader = Bearer \\\nCANARY\n\tversion = 1\n", "[http]\n\tversion = 1\n"),
            ("[url \"https://CANARY@h.test/\"]\n\tinsteadOf = h:\n", "[url \"https://h.test/\"]\n\tinsteadOf = h:\n"),
            ("npmAuthToken: CANARY\nnodeLinker: pnp\n", "nodeLinker: pnp\n"),
            ("\"//m.test/:_authToken\" \"CANARY\"\n", ""),
            ("<s><servers>\n<password>CANARY</password></servers></s>", "<s></s>"),
            ("<p>\n<sonar.token>CANARY</sonar.token>\n</p>", "<p>\n</p>"),
            ("[sendemail]\n\tsmtpPass = CANARY\n", "[sendemail]\n"),
            ("<gpg.passphrase>CANARY</gpg.passphrase>\n<db.pwd>CANARY</db.pwd>\n", ""),
            ("\"_auth\" \"CANARY\"\nnpmAuthToken CANARY\nproxy \"http://p.test\"\n", ""),
            ("- https://c.test/t/ab-CANARY-0000-1111-2222/mine\n", "- https://c.test/mine\n"),
            ("proxy_servers:\n  http: http://p.test\nssl_verify: true\n", "ssl_verify: true\n"),
            ("[url \"git@h.test:\"]\n\tinsteadOf = https://h.test/\n", "[url \"git@h.test:\"]\n"),
            ("https-proxy=http://p.test:3128\nGOPROXY=https://m.test\n", "GOPROXY=https://m.test\n"),
        ] {
            assert_eq!(redact(written).as_deref(), Some(expected), "{written}");
        }
        assert_eq!(redact("init-author-name = Me\nurl = ssh://git@h.test/r\n# a note\n"), None);
    }
}
