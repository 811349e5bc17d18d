//! Finding the concrete things that a request names. A wrong join loses a job, so a doubtful word is no artefact.

mod words;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use concierge_ports::records::ticket::Artefact;
use regex::{Captures, Regex};

use crate::text;

/// A text that names more than this is about no artefact in particular.
pub const MOST: usize = 100;
const LONGEST_CHARS: usize = 500;

/// At most one more than [`MOST`].
pub fn named_in(text: &str) -> Vec<Artefact> {
    // Letters of other scripts belong to a URL only after `/` or `=`. Elsewhere they are the sentence going on.
    static URL: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"[Hh]ttps?://(?:[/=][\p{L}--\p{ASCII}]+|[[!-~]--["'<>`]])+"#));
    static WORD: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?:[A-Za-z]:[/\\]|[\p{L}\p{N}_.~@+/\\#&-])+"));

    // With no root, only the word before it tells `build/web` from `and/or`.
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?:(?-u:\b)(?:[Ii]n|into|under) |在 ?)([A-Za-z0-9_-]+(?:/[A-Za-z0-9_-]+)+)/?(?:$|[^A-Za-z0-9_./-]|\.\s|\.$)",
        )
    });

    let places =
        PLACE.captures_iter(text).filter_map(|found| Some(Artefact::Directory(found.get(1)?.as_str().to_lowercase())));
    let urls = URL.find_iter(text).filter_map(|found| url(found.as_str()));
    let words = URL.split(text).flat_map(|prose| WORD.find_iter(prose)).map(|word| word.as_str());
    let in_words = words
        .filter(|word| !text::exceeds(word, LONGEST_CHARS))
        .flat_map(|word| paths(word).into_iter().chain(items(word)));
    let mut found = BTreeSet::new();
    for artefact in urls.chain(in_words).chain(places).filter(|artefact| !text::exceeds(name(artefact), LONGEST_CHARS))
    {
        found.insert(artefact);
        if found.len() > MOST {
            break;
        }
    }
    found.into_iter().collect()
}

fn name(artefact: &Artefact) -> &str {
    let (Artefact::File(name) | Artefact::Directory(name) | Artefact::Item(name)) = artefact;
    name
}

/// Artefacts that are the same, or nearly, share this key.
pub fn key(artefact: &Artefact) -> Option<String> {
    match artefact {
        Artefact::File(path) => {
            let file = path.rsplit('/').next().unwrap_or(path);
            let (stem, extension) = file.rsplit_once('.')?;
            // Where a Chinese name begins is a guess, so only its end is looked up.
            let skipped = if stem.is_ascii() { 0 } else { stem.chars().count().saturating_sub(2) };
            Some(format!("{}.{extension}", stem.chars().skip(skipped).collect::<String>()))
        }
        Artefact::Item(item) => Some(item.clone()),
        Artefact::Directory(_) => None,
    }
}

pub fn keys(artefacts: &[Artefact]) -> Vec<String> {
    artefacts.iter().filter_map(key).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Whether a Ticket that names `had` is about the `wanted` of a request.
pub fn covers(had: &Artefact, wanted: &Artefact) -> bool {
    let ends_with = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
    match (had, wanted) {
        (Artefact::File(a), Artefact::File(b)) => a == b || ends_with(a, b) || ends_with(b, a),
        (Artefact::File(file), Artefact::Directory(directory)) => {
            file.strip_prefix(directory.as_str()).is_some_and(|rest| rest.starts_with('/'))
        }
        _ => had == wanted,
    }
}

/// Whether a Ticket that says where its work is could be about that file: `x.txt in /a` is not `/b/x.txt`.
pub fn is_within_reach(had: &[Artefact], wanted: &Artefact) -> bool {
    let Artefact::File(path) = wanted else { return true };
    let is_rooted = path.starts_with(['/', '~']) || path.contains(":/");
    let mut places = had.iter().filter(|one| matches!(one, Artefact::Directory(_))).map(name).peekable();
    !is_rooted
        || had.contains(wanted)
        || places.peek().is_none()
        || places.any(|place| path.contains(&format!("{place}/")))
}

fn url(written: &str) -> Option<Artefact> {
    let (_, rest) = written.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '/']).split_once("://")?;
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    Some(Artefact::Item(format!("//{}/{path}", host.to_lowercase())))
}

fn items(word: &str) -> Vec<Artefact> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?x)
            (?<issue>(?:[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+)?&?\#[1-9][0-9]{0,6})(?-u:\b)
            | (?-u:\b)(?<project>[A-Z]{2,10})-[0-9]{1,6}(?-u:\b)(?<more>[-.][A-Za-z0-9])?",
        )
    });
    let item = |found: Captures<'_>| {
        let is_entity = found.name("issue").is_some_and(|issue| issue.as_str().contains('&'));
        let is_standard = found.name("project").is_some_and(|project| words::has(words::STANDARDS, project.as_str()));
        let is_item = !is_entity && !is_standard && found.name("more").is_none();
        is_item.then(|| Artefact::Item(found.get_match().as_str().to_lowercase()))
    };
    if word.contains(['#', '-']) { ITEM.captures_iter(word).filter_map(item).collect() } else { Vec::new() }
}

fn paths(word: &str) -> Vec<Artefact> {
    // A file name ends with the last extension before anything that cannot go on with it.
    static FILE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(?<path>.*?[^./]\.[A-Za-z0-9]{1,8})\.*(?:$|[#&]|(?<prose>[^\x00-\x7f]))"));
    if !word.contains(['.', '/', '\\']) {
        return Vec::new();
    }
    let word = word.replace('\\', "/");
    let mut found = Vec::new();
    let mut rest = word.as_str();
    while let Some(path) = FILE.captures(rest).and_then(|file| file.name("path")) {
        found.extend(file(&without_prose(path.as_str())));
        rest = rest.get(path.end()..).unwrap_or_default();
    }
    found.extend(directory(&without_prose(rest)));
    found
}

/// Drops the Chinese sentence that runs into a path.
fn without_prose(path: &str) -> String {
    static ROOTED: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"^[^/]*([A-Za-z]:/.*)$"));
    // `v2` or `A` after Chinese only numbers the name, whereas a word after Chinese is the name.
    static LATIN_END: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"[^\x00-\x7f]([A-Za-z.~][\x00-\x7f]*)$"));
    static NUMBERING: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"^(?:[vV][0-9]+|[A-Z][0-9]*)?\.[A-Za-z0-9]"));

    if let Some(rooted) = ROOTED.captures(path).and_then(|found| found.get(1)) {
        return rooted.as_str().to_owned();
    }
    let (mut first, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
    let is_document = first.rsplit_once('.').is_some_and(|(_, end)| words::has(words::DOCUMENT_EXTENSIONS, end));
    let latin = LATIN_END.captures(first).and_then(|found| found.get(1)).map(|latin| latin.as_str());
    if let Some(latin) = latin.filter(|latin| !is_document && !NUMBERING.is_match(latin)) {
        first = latin;
    }
    while let Some(shorter) = words::CHINESE_LEAD_INS
        .split_whitespace()
        .filter_map(|lead_in| first.strip_prefix(lead_in))
        .find(|shorter| !shorter.starts_with('.'))
    {
        first = shorter;
    }
    format!("{first}{rest}")
}

fn file(written: &str) -> Option<Artefact> {
    let path = written.trim_start_matches("./").to_lowercase();
    let (directory, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let (stem, extension) = name.rsplit_once('.')?;
    let is_file = if directory.is_empty() {
        words::has(words::EXTENSIONS, extension) && !words::has(words::COMMON_STEMS, stem)
    } else {
        extension.starts_with(char::is_alphabetic)
    };
    (is_file && !words::has(words::PRODUCTS, name)).then(|| Artefact::File(path.clone()))
}

fn directory(written: &str) -> Option<Artefact> {
    static DIRECTORY: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(?:[A-Za-z]:|~|\.\.?)?(?:/(?:[\x00-\x7f--/]+|[^/]+))+"));
    let path = DIRECTORY.find(written)?.as_str().trim_end_matches('.');
    Some(Artefact::Directory(path.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(named_in(text).iter().map(name).collect::<Vec<_>>(), expected, "in {text:?}");
    }

    #[test]
    fn files_are_found_where_people_put_them() {
        check(r"open D:\work\probe\cB.txt, then (src/index.js).", &["d:/work/probe/cb.txt", "src/index.js"]);
        check("look at a.txt. Then `b.tar.gz` and main.rs:12", &["a.txt", "b.tar.gz"]);
        check("顺便瞧瞧cB.txt和src/a.rs的内容", &["cb.txt", "src/a.rs"]);
        check("请把报告.docx翻译成英文", &["报告.docx"]);
        check("修改合同final.docx，方案A.md，预算v2.csv", &["合同final.docx", "方案a.md", "预算v2.csv"]);
        check(r"放到D:\工作\报告.docx里", &["d:/工作/报告.docx"]);
    }

    #[test]
    fn directories_are_rooted_paths() {
        check("in D:/work/probe/ and ~/src/app.", &["d:/work/probe", "~/src/app"]);
        check("在/srv/app下运行", &["/srv/app"]);
    }

    #[test]
    fn items_are_whole_tokens() {
        check("fix #123, (#7), PR#9, octo/web#5 and PROJ-42.", &["#123", "#7", "#9", "octo/web#5", "proj-42"]);
        check("修复#12和ABC-1的问题", &["#12", "abc-1"]);
        check("看https://Example.com/a/B.txt?x=1的内容", &["//example.com/a/B.txt?x=1"]);
        check("(see https://example.com/wiki/北京).", &["//example.com/wiki/北京"]);
    }

    #[test]
    fn look_alikes_are_not_artefacts() {
        check("Node.js, React/Vue.js, UTF-8, SHA-256, CVE-2024-1, v1.2, and/or, e.g. i.e. 3.14 1/2.5", &[]);
        check("README.md Cargo.toml ./package.json example.com me@example.org user.name #000 #12ab &#39;", &[]);
    }

    #[test]
    fn a_long_list_stops_the_search() {
        let list: String = (0..5_000).map(|number| format!("f{number}.txt ")).collect();
        assert_eq!(named_in(&list).len(), MOST + 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_covers_itself(text in r"([a-cA-C0-2./\\#:~ 报请把🙂-]|\.txt|https?://|İ){0,40}") {
            for artefact in named_in(&text) {
                prop_assert!(covers(&artefact, &artefact) && !name(&artefact).is_empty());
            }
        }
    }
}
