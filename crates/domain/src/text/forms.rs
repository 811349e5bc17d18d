//! Secrets that are known by their form: private keys, and the tokens of well-known services.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// Whose it is, how it begins, and what follows. A fixed beginning is found at the speed of a plain search.
const TOKENS: [(&str, &[&str], &str); 13] = [
    ("GitHub", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "[A-Za-z0-9]{36,}"),
    ("GitHub", &["github_pat_"], "[A-Za-z0-9_]{60,}"),
    ("GitLab", &["glpat-"], "[A-Za-z0-9_-]{20,}"),
    ("AWS", &["AKIA", "ASIA"], r"[A-Z0-9]{16}(?-u:\b)"),
    ("Google", &["AIza"], r"[A-Za-z0-9_-]{35}"),
    ("Slack", &["xoxb-", "xoxp-", "xoxa-", "xoxe-", "xapp-"], "[0-9]+-[A-Za-z0-9-]{20,}"),
    ("Stripe", &["sk_live_", "rk_live_"], "[A-Za-z0-9]{24,}"),
    ("npm", &["npm_"], r"[A-Za-z0-9]{36}(?-u:\b)"),
    ("PyPI", &["pypi-AgE"], "[A-Za-z0-9_-]{50,}"),
    ("Hugging Face", &["hf_"], r"[A-Za-z]{34}(?-u:\b)"),
    ("Anthropic", &["sk-ant-"], "[A-Za-z0-9_-]{40,}"),
    ("OpenAI", &["sk-proj-", "sk-svcacct-"], "[A-Za-z0-9_-]{40,}"),
    ("DeepSeek or OpenAI", &["sk-"], r"(?:[0-9a-f]{32}|[A-Za-z0-9]{48})(?-u:\b)"),
];
/// A placeholder such as `ghp_xxxx…` has fewer different characters.
const LEAST_VARIETY: usize = 6;
/// No more of a token is read, or a file of nothing but beginnings would take quadratic time.
const LONGEST_REST: usize = 512;

pub struct PrivateKey<'a> {
    /// Where all its Base64 is.
    pub body: Range<usize>,
    /// Without a short last line, which says too little to know the key by.
    pub lines: Vec<&'a str>,
}

/// Code that only names the first line of a key holds none. A key in a string has its line ends escaped.
pub fn private_keys(text: &str) -> impl Iterator<Item = PrivateKey<'_>> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let (gap, header) = (r#"(?:\\[rn]|[\s"',+\\>`])"#, r"[A-Za-z-]+: [^\n\\]*");
        let (line, short) = ("[A-Za-z0-9+/=]{32,}", "[A-Za-z0-9+/=]{1,31}");
        let end = format!("(?:((?:{gap}+{short}){{1,2}}?){gap}*-----END)?");
        text::pattern(&format!(r"^(?: BLOCK)?-----(?:{gap}|{header})*({line}(?:{gap}*{line})*){end}"))
    });
    static LINE: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?:\\[rn])*([A-Za-z0-9+/=]{32,})"));
    text.match_indices("PRIVATE KEY").filter_map(|(at, words)| {
        let start = at + words.len();
        let key = KEY.captures(text.get(start..)?)?;
        let whole_lines = key.get(1)?;
        let lines = LINE.captures_iter(whole_lines.as_str()).filter_map(|line| Some(line.get(1)?.as_str()));
        let end = key.get(2).unwrap_or(whole_lines).end();
        Some(PrivateKey { body: start + whole_lines.start()..start + end, lines: lines.collect() })
    })
}

/// Where each is, and whose.
pub fn tokens(text: &str) -> impl Iterator<Item = (Range<usize>, &'static str)> {
    static RESTS: LazyLock<[Regex; TOKENS.len()]> =
        LazyLock::new(|| TOKENS.map(|(_, _, rest)| text::pattern(&format!("^{rest}"))));
    TOKENS.iter().enumerate().flat_map(move |(index, (owner, beginnings, _))| {
        beginnings.iter().flat_map(|beginning| text.match_indices(beginning)).filter_map(move |(at, beginning)| {
            let (before, after) = (text.get(..at)?, text.get(at + beginning.len()..)?);
            let after = after.get(..after.floor_char_boundary(LONGEST_REST))?;
            let rest = RESTS[index].find(after).filter(|_| !is_inside_word(before, beginning))?.as_str();
            let variety = rest.chars().collect::<std::collections::BTreeSet<_>>().len();
            (variety >= LEAST_VARIETY && !rest.contains("EXAMPLE"))
                .then(|| (at..at + beginning.len() + rest.len(), *owner))
        })
    })
}

/// Base64 has every short word of letters in it somewhere. A token may follow a URL's `//`, or an escaped line end.
fn is_inside_word(before: &str, beginning: &str) -> bool {
    let may_be_base64 = beginning.chars().all(|letter| letter.is_ascii_alphanumeric());
    before.ends_with(|last: char| last.is_ascii_alphanumeric() || may_be_base64 && "+/".contains(last))
        && !["://", "\\n", "\\t"].iter().any(|ending| before.ends_with(ending))
}
