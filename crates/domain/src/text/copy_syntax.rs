//! The names and values in a settings file: dotenv, JSON, YAML, TOML, INI, XML, `.netrc` and their like.
//!
//! A value that is missed could leave the machine, and one too many costs little. So nothing is refused as malformed,
//! and a line that can be read in two ways gives both.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::text;

/// In bytes. It keeps a long line of many pairs from taking quadratic time.
const LONGEST_VALUE: usize = 8_192;

/// The name is empty for a value that stands alone. It has no `Debug`, so that it cannot reach a log.
pub struct Entry {
    pub name: String,
    pub value: String,
}

fn entry(name: &str, value: &str) -> Entry {
    Entry { name: name.into(), value: value.trim().into() }
}

pub fn entries(content: &[u8]) -> Vec<Entry> {
    let Some(text) = decode(content) else { return Vec::new() };
    let mut entries = Vec::new();
    match serde_json::from_str(&text) {
        Ok(json @ (Value::Object(_) | Value::Array(_))) => in_json("", &json, &mut entries),
        _ => in_lines(&text, &mut entries),
    }
    entries
}

/// UTF-8, or UTF-16 with a byte order mark, as Windows PowerShell writes it. Unset for a binary file.
fn decode(content: &[u8]) -> Option<String> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match content {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    (!text.contains('\0')).then_some(text)
}

fn in_json(name: &str, json: &Value, entries: &mut Vec<Entry>) {
    match json {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| in_json(name, field, entries)),
        Value::Array(items) => items.iter().for_each(|item| in_json(name, item, entries)),
        Value::Number(number) => entries.push(entry(name, &number.to_string())),
        Value::String(value) => {
            entries.push(entry(name, value));
            // It may be a URL, a connection string or a key of several lines.
            in_lines(value, entries);
        }
        Value::Null | Value::Bool(_) => {}
    }
}

fn in_lines(text: &str, entries: &mut Vec<Entry>) {
    static URL: LazyLock<Regex> = LazyLock::new(|| text::pattern(r#"[A-Za-z][A-Za-z0-9+.-]*://[^\s"'<>]+"#));
    // The name and the indentation of a YAML key whose value is on the lines below it.
    let mut parent: Option<(String, usize)> = None;
    for line in text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
        let indentation = line.len() - line.trim_start().len();
        let is_item = line.trim_start().starts_with("- ");
        parent.take_if(|(_, outer)| indentation < *outer || indentation == *outer && !is_item);
        URL.find_iter(line).for_each(|url| in_url(url.as_str(), entries));
        let line = URL.replace_all(line.trim(), "");
        let pairs = pairs_in(&line);
        match (&pairs[..], &parent) {
            ([Entry { name, value }], _) if value.trim_matches(['|', '>', '-', '+']).is_empty() => {
                parent = Some((name.clone(), indentation));
            }
            ([], Some((name, _))) => entries.extend(values_at(name, line.trim_start_matches("- "), true)),
            _ => {}
        }
        if pairs.iter().all(|pair| pair.value.trim_matches('=').is_empty()) {
            entries.extend(line.split_whitespace().map(|word| entry("", word.trim_matches(['"', '\'', ',']))));
        }
        entries.extend(pairs);
    }
}

fn pairs_in(line: &str) -> Vec<Entry> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            // The first that fits counts, and the next one would take `key` for the name.
            r#"(?:key|name)="([^"]+)"\s+(?:value|connectionString)="#,
            // `A=1`, `a: 1`, `"a": 1`, `'a' => 1` and `c['a'] = 1`
            r#"([A-Za-z_][A-Za-z0-9_.-]*)["']?\]?\s*(?:=>|:=|=|:)\s*"#,
            r"<([A-Za-z_][A-Za-z0-9_.-]*)>",
            r#"define\(\s*["']([A-Za-z0-9_]+)["']\s*,\s*"#,
            // `.netrc`
            r"(?:^|login\s+\S+\s+)(password)\s+(?:[=:]\s*)?",
        ];
        text::pattern(&forms.join("|"))
    });
    // `.pgpass`
    if let [_, port, _, _, password] = line.splitn(5, ':').collect::<Vec<_>>()[..]
        && (port == "*" || port.parse::<u16>().is_ok())
        && !line.contains([' ', '='])
    {
        return vec![entry("password", password)];
    }
    let mut pairs = Vec::new();
    for (index, found) in NAME.captures_iter(line).enumerate() {
        let name = found.iter().skip(1).flatten().next().map_or("", |name| name.as_str());
        let rest = found.get(0).and_then(|whole| line.get(whole.end()..)).unwrap_or_default();
        let rest = rest.get(..rest.floor_char_boundary(LONGEST_VALUE)).unwrap_or_default();
        pairs.extend(values_at(name, rest, index == 0));
    }
    pairs
}

/// The readings of the value with which `rest` begins. Only a line's first value may have spaces without quotes.
fn values_at(name: &str, rest: &str, is_first: bool) -> Vec<Entry> {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"^(?:"((?:\\.|[^"\\])*)|'((?:''|[^'])*)|`([^`]*))"#));
    static PLAIN_END: LazyLock<Regex> = LazyLock::new(|| text::pattern(r#"\s#|</|"""|'''"#));
    static NEXT_PAIR: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"[\s,;&]\s*["']?[A-Za-z_][A-Za-z0-9_ .-]*["']?\s*[=:]|[\s,;}\])"']+$"#));
    let before = |end: &Regex, text: &'_ str| end.split(text).next().unwrap_or_default().to_owned();
    let rest = ["\"\"\"", "'''"].iter().find_map(|quotes| rest.strip_prefix(quotes)).unwrap_or(rest);
    let mut readings = Vec::new();
    if let Some(quoted) = QUOTED.captures(rest).and_then(|found| found.iter().skip(1).flatten().next()) {
        let written = quoted.as_str();
        let unescaped = serde_json::from_str(&format!("\"{written}\"")).unwrap_or_else(|_| written.replace("\\$", "$"));
        readings.extend([written.to_owned(), written.replace("''", "'"), unescaped]);
    } else {
        let whole = before(&PLAIN_END, rest);
        readings.push(before(&NEXT_PAIR, &whole));
        readings.extend(is_first.then_some(whole));
    }
    readings.dedup();
    readings.iter().map(|value| entry(name, value)).collect()
}

/// A URL as a whole is no secret, but its login, a part of its path or a parameter may be.
fn in_url(url: &str, entries: &mut Vec<Entry>) {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    // A password may hold an `@` or a `/` that nobody escaped. An `@` after a port or in a path ends no login.
    let is_login = |login: &&str| match login.split_once(':') {
        Some((user, password)) => {
            !user.contains('/') && password.split_once('/').is_none_or(|(port, _)| port.parse::<u16>().is_err())
        }
        None => !login.contains('/'),
    };
    let login = rest.rmatch_indices('@').filter_map(|(at, _)| rest.get(..at)).find(is_login);
    let mut add = |name: &str, written: &str| entries.extend([entry(name, written), entry(name, &unescape(written))]);
    if let Some(login) = login {
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        // It may be a token, or a name that the password only repeats.
        add("", user);
        add("user", user);
        add("password", password);
    }
    let place = login.and_then(|login| rest.get(login.len()..)).unwrap_or(rest);
    for part in place.split(['/', '?', '&', ';', '#']).skip(1) {
        let (name, value) = part.split_once('=').unwrap_or(("", part));
        add(name, value);
    }
}

fn unescape(written: &str) -> String {
    let mut parts = written.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.split_at_checked(2).and_then(|(digits, rest)| Some((hex::decode(digits).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            None => bytes.extend(format!("%{part}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
