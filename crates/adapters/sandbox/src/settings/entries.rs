//! The keys and values of a settings file, read by lines, as far as finding indexes and proxies needs.

use crate::settings::redaction;

/// One setting. Every field but `value` is in lower case.
pub struct Entry {
    /// The name of the `[section]` that the setting is in.
    pub section: String,
    /// The key that the setting is indented under, as in YAML.
    pub parent: String,
    /// The key is empty for a line that only continues a list.
    pub key: String,
    pub value: String,
}

pub fn of(text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut section = String::new();
    let mut outer: Vec<(usize, String)> = Vec::new();
    for line in redaction::without_xml_comments(text).lines().filter(|line| !redaction::is_comment(line)) {
        let content = line.trim();
        if let Some(name) = content.strip_prefix('[') {
            section = name.trim_matches(['[', ']']).to_lowercase();
            outer.clear();
        } else if content.starts_with('<') {
            let urls = content.split("<url>").skip(1).filter_map(|rest| rest.split('<').next());
            let entry = |url: &str| Entry {
                section: String::new(),
                parent: String::new(),
                key: "url".into(),
                value: url.into(),
            };
            entries.extend(urls.map(entry));
        } else if !content.is_empty() {
            // YAML lets a list's items stand right below their key.
            let indent = line.len() - line.trim_start().len() + usize::from(content.starts_with("- "));
            outer.retain(|(depth, _)| *depth < indent);
            let (key, value) = pair(content).unwrap_or(("", content));
            let parent = outer.last().map(|(_, key)| key.clone()).unwrap_or_default();
            outer.push((indent, key.to_lowercase()));
            entries.push(Entry { section: section.clone(), parent, key: key.to_lowercase(), value: value.into() });
        }
    }
    entries
}

/// Splits a line into its key and its value, without their quotes. Yarn 1 separates them with only a space.
pub fn pair(line: &str) -> Option<(&str, &str)> {
    let in_yaml = || line.split_once(": ").or_else(|| Some((line.strip_suffix(':')?, "")));
    let (key, value) = line.split_once('=').or_else(in_yaml).or_else(|| line.trim().split_once(" \""))?;
    Some((key.trim().trim_matches('"'), value.trim().trim_matches(['"', '\''])))
}

/// Returns the first active proxy of Maven's `settings.xml`, as a URL.
pub fn maven_proxy(text: &str) -> Option<String> {
    let uncommented: String = text.split("<!--").enumerate().filter_map(after_comment).collect();
    let proxy = uncommented
        .split("<proxy>")
        .skip(1)
        .filter_map(|rest| rest.split("</proxy>").next())
        .find(|it| !it.contains("<active>false"))?;
    let element = |name: &str| Some(proxy.split_once(&format!("<{name}>"))?.1.split_once('<')?.0.trim());
    let mut url =
        url::Url::parse(&format!("http://{}:{}", element("host")?, element("port").unwrap_or("8080"))).ok()?;
    url.set_username(element("username").unwrap_or_default()).and(url.set_password(element("password"))).ok()?;
    Some(url.into())
}

fn after_comment((index, part): (usize, &str)) -> Option<&str> {
    if index == 0 { Some(part) } else { Some(part.split_once("-->")?.1) }
}
