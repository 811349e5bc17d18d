//! Names that any host can give a file, and that lead nowhere but into the folder of attachments.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// The longest part of a path. File systems take 255 bytes, and a number may be added to make the name unique.
const PART_BYTES: usize = 200;
const ENDING_BYTES: usize = 20;

pub fn plain(path: &str) -> String {
    let parts: Vec<_> = path.split('/').filter(|part| !["", ".", ".."].contains(part)).map(plain_part).collect();
    if parts.is_empty() { "file".into() } else { parts.join("/") }
}

fn plain_part(part: &str) -> String {
    // Characters that a file system refuses, and the marks that change the direction of writing.
    static ODD: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r#"[\p{Cc}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}\p{Zl}\p{Zp}<>:"\\|?*]"#)
    });
    // Names that Windows takes for devices, or git for its own files.
    static RESERVED: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?i-u)^(?:(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|\.git(?:ignore)?$)"));
    let part = ODD.replace_all(part, "_");
    let part = part.trim_start().trim_end_matches(['.', ' ']);
    let (stem, ending) =
        part.split_at(part.rfind('.').filter(|at| part.len() - at <= ENDING_BYTES).unwrap_or(part.len()));
    let (stem, _) = stem.split_at(stem.floor_char_boundary(PART_BYTES - ending.len()));
    let mark = if part.is_empty() || RESERVED.is_match(part) { "_" } else { "" };
    format!("{mark}{stem}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_name_stays_and_an_odd_one_is_mended() {
        for name in ["Screenshot 2026-12-27 at 9.41.png", "docs/报告 (终).docx", ".env", "-rf $(x) 'a'", "console.log"]
        {
            assert_eq!(plain(name), name);
        }
        for (odd, mended) in [
            ("../../etc/./passwd", "etc/passwd"),
            ("/", "file"),
            (r"C:\a\b.txt", "C__a_b.txt"),
            ("two\nlines\0\u{202e}.txt. ", "two_lines__.txt"),
            (".GIT./config", "_.GIT/config"),
            (".gitignore", "_.gitignore"),
            ("nul.txt", "_nul.txt"),
            ("... ", "_"),
        ] {
            assert_eq!(plain(odd), mended);
        }
        assert_eq!(plain(&format!("{}.pdf", "长".repeat(100))), format!("{}.pdf", "长".repeat(65)));
    }
}
