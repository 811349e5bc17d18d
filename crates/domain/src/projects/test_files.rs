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

/// Splits a source file where its first test begins. Code that comes after a test counts with the tests.
pub fn split_at_tests(source: &str) -> (&str, &str) {
    let (code, tests) = source.split_at(INLINE_TESTS.find(source).map_or(source.len(), |found| found.start()));
    (code.trim_end(), tests.trim_end())
}

/// Whether every line of `old` is still in `new`, in the same order.
pub fn keeps_all_lines(old: &str, new: &str) -> bool {
    let mut later = new.lines().map(str::trim);
    old.lines().map(str::trim).filter(|line| !line.is_empty()).all(|line| later.any(|kept| kept == line))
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
    fn a_source_file_is_split_at_its_first_test() {
        let source = "#[cfg(test)]\nmod tests;\nfn a() {}\n\n#[cfg(test)]\nmod more {\n}\n";
        assert_eq!(split_at_tests(source), ("#[cfg(test)]\nmod tests;\nfn a() {}", "#[cfg(test)]\nmod more {\n}"));
        assert!(keeps_all_lines("a\nb", "a\nx\n  b"));
        assert!(!keeps_all_lines("a\nb\nc", "a\nc"));
    }
}
