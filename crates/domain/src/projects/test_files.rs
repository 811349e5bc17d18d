//! Which files are tests, which are docs, and where a source file has tests of its own.

use std::sync::LazyLock;

use glob::{MatchOptions, Pattern};
use regex::Regex;

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Test,
    Docs,
    Code,
}

/// Folders at any depth, with all that is in them.
static TEST_FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?:^|/)(?:[Tt]ests?|spec|e2e|testdata|test[-_]data|__tests__|__snapshots__|__mocks__|__fixtures__|",
        r"androidTest|integrationTest|testFixtures|[^/]+\.(?:Unit|Integration)?Tests?)/",
    ))
});

static TEST_NAMES: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?:^|/)(?:tests?\.(?:py|[cm]?[jt]s|sh)|conftest\.py|test[-_][^/]*\.(?:py|[cm]?[jt]s|rb|sh|c|cc|cpp|lua|R)|",
        r"[^/]*[-_.](?:test|tests|spec|unittest)\.(?:py|[cm]?[jt]sx?|go|rb|sh|c|cc|cpp|exs|dart|lua|clj|php)|",
        r"[^/]*[a-z0-9]Tests?\.(?:java|kt|scala|cs|php|swift)|[^/]*\.(?:bats|snap))$",
    ))
});

/// The compiler finds a Rust module only through its parent, so such a file is never run without the code around it.
static RUST_MODULE: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?:^|/)src/.*\.rs$"));

static DOCS: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?i)\.(?:md|markdown|rst|adoc)$|(?:^|/)docs?/.*\.(?:txt|mdx|html|png|jpe?g|gif|svg|webp|pdf)$|",
        r"(?:^|/)(?:readme|licen[cs]e|copying|notice|authors|changelog|changes|news|history)(?:\.txt)?$",
    ))
});

/// Where the tests of a source file begin: in Rust, in Zig, and with Vitest.
static INLINE_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?m)^[ \t]*(?:#\[cfg\(test\)\]\s*(?:pub\S* )?mod \w+ \{|#\[(?:\w+::)*(?:test|rstest|test_case)\b|",
        r#"test ["{]|if \(import\.meta\.vitest\))"#,
    ))
});

static RUST_TEST_MODULE: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?:^|/)src/(?:.*/)?tests(?:/.*)?\.rs$"));

static TESTS_IN_CODE: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"(?m)#\[cfg\(test\)\]\s*(?:pub\S* )?mod \w+;|^[ \t]*//[/!] +(?:# )?assert\w*!.*$"));

static SWITCHES: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(r"#!?\[(?:ignore|should_panic|cfg)|(?m:^[ \t]*(?:/\*|return\b))|\.(?:skip|only|todo)\(['\x22`]")
});

/// Tells the kinds of file apart for one project.
pub struct TestFiles {
    /// Unset if the project names none, so that the defaults apply.
    listed: Option<Vec<Pattern>>,
    exempt: Vec<Pattern>,
}

impl TestFiles {
    /// `globs` are the project's `tests`, which the config has validated.
    pub fn new(globs: &[String]) -> Self {
        let listed = globs.iter().filter(|glob| !glob.starts_with('!'));
        let listed: Vec<_> = listed.flat_map(|glob| Pattern::new(glob.trim_matches('/'))).collect();
        let exempt = globs.iter().filter_map(|glob| glob.strip_prefix('!'));
        let exempt = exempt.flat_map(|glob| Pattern::new(glob.trim_matches('/'))).collect();
        Self { listed: Some(listed).filter(|listed| !listed.is_empty()), exempt }
    }

    pub fn kind(&self, path: &str) -> FileKind {
        let is_test = match &self.listed {
            Some(listed) => is_matched(listed, path),
            None => (TEST_FOLDERS.is_match(path) || TEST_NAMES.is_match(path)) && !RUST_MODULE.is_match(path),
        };
        if is_test && !is_matched(&self.exempt, path) {
            FileKind::Test
        } else if DOCS.is_match(path) {
            FileKind::Docs
        } else {
            FileKind::Code
        }
    }
}

/// A glob that names a folder stands for all that is in it.
fn is_matched(globs: &[Pattern], path: &str) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let folders = path.match_indices('/').map(|(at, _)| path.split_at(at).0);
    folders.chain([path]).any(|path| globs.iter().any(|glob| glob.matches_with(path, options)))
}

/// Whether a new test file can change how the old ones run.
pub fn steers_other_tests(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    ["conftest.py", "__init__.py"].contains(&name) || path.split('/').any(|part| part == "__mocks__")
}

pub fn may_have_inline_tests(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, ending)| ["rs", "zig", "js", "mjs", "jsx", "ts", "mts", "tsx"].contains(&ending))
}

/// Whether a source file has any code, and the text of its tests. Those are all from the first test on, and before
/// that the declarations of test modules and the assertions in Rust's doc comments.
pub fn inline_tests(path: &str, source: &str) -> (bool, String) {
    let first =
        if RUST_TEST_MODULE.is_match(path) { Some(0) } else { INLINE_TESTS.find(source).map(|found| found.start()) };
    let (code, tests) = source.split_at(first.unwrap_or(source.len()));
    let earlier = TESTS_IN_CODE.find_iter(code).map(|found| found.as_str());
    (!code.trim().is_empty(), Vec::from_iter(earlier.chain([tests.trim_end()])).join("\n"))
}

/// Whether the tests have lost a line, or have gained one of a kind that turns a test off.
pub fn may_be_weakened(old: &str, new: &str) -> bool {
    let mut later = new.lines().map(str::trim);
    let keeps_all_lines =
        old.lines().map(str::trim).filter(|line| !line.is_empty()).all(|line| later.any(|kept| kept == line));
    let switches = |tests| SWITCHES.find_iter(tests).count();
    !keeps_all_lines || !old.is_empty() && switches(new) > switches(old)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_know_the_common_languages() {
        let kinds = [
            (FileKind::Test, "tests/a.rs test_tax.py a/tax_test.go src/a.test.tsx test.js spec/a_spec.rb conftest.py"),
            (FileKind::Test, "src/test/java/A.java App.Tests/A.cs src/__tests__/a.js tests/golden/out.md"),
            (FileKind::Code, "src/tests/a.rs src/tests.rs contest.py latest/a.js requirements.txt Contest.java"),
            (FileKind::Docs, "README.md LICENSE docs/a.png CHANGES.txt"),
        ];
        for (kind, paths) in kinds {
            for path in paths.split(' ') {
                assert_eq!(TestFiles::new(&[]).kind(path), kind, "{path}");
            }
        }
    }

    #[test]
    fn globs_replace_the_defaults_and_exemptions_alone_keep_them() {
        let own = TestFiles::new(&["checks/".into(), "*.t".into(), "!checks/lib/**".into()]);
        let found = ["checks/a/b.py", "a.t", "x/a.t", "checks/lib/a.py", "tests/a.py"].map(|path| own.kind(path));
        assert_eq!(found, [FileKind::Test, FileKind::Test, FileKind::Code, FileKind::Code, FileKind::Code]);
        let exempting = TestFiles::new(&["!spec".into()]);
        assert_eq!(["spec/api.yml", "tests/a.py"].map(|path| exempting.kind(path)), [FileKind::Code, FileKind::Test]);
    }

    #[test]
    fn tests_are_found_wherever_a_rust_file_has_them() {
        let source = "#[cfg(test)]\nmod tests;\n/// assert!(a());\nfn a() {}\n#[test]\nfn b() {}\n";
        let tests = "#[cfg(test)]\nmod tests;\n/// assert!(a());\n#[test]\nfn b() {}";
        assert_eq!(inline_tests("src/a.rs", source), (true, tests.into()));
        assert_eq!(inline_tests("src/a/tests.rs", "fn helper() {}\n"), (false, "fn helper() {}".into()));
        assert_eq!(inline_tests("src/a.rs", "fn a() {}\n"), (true, String::new()));
    }

    #[test]
    fn a_test_is_weakened_by_a_lost_line_or_by_a_switch() {
        assert!(!may_be_weakened("a\nb", "a\nx\n  b"));
        assert!(!may_be_weakened("", "#[should_panic]\na"));
        for new in ["a", "#[ignore]\na\nb", "a\n/*\nb\n*/", "a\nreturn;\nb"] {
            assert!(may_be_weakened("a\nb", new), "{new}");
        }
    }
}
