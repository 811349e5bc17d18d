//! The part of a job's log that says why it failed.

use std::sync::LazyLock;

use concierge_ports::text::clip;
use regex::Regex;

const LINES: usize = 100;
const LINE_CHARS: usize = 400;
const BYTES: usize = 8000;

#[expect(clippy::expect_used, reason = "the pattern is fixed")]
static TIMES_AND_COLOURS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\x{feff}?[0-9-]{10}T[0-9:.]+Z ?|\x1b\[[0-9;]*[a-zA-Z]").expect("a valid pattern")
});

/// The end of the first step that failed. The rest of the log is cleanup and follow-on errors.
pub fn failing_part(log: &str) -> String {
    let log = TIMES_AND_COLOURS.replace_all(log, "");
    let lines: Vec<_> = log.lines().collect();
    let failed = lines.iter().position(|line| line.starts_with("##[error]Process completed with exit code"));
    let end = failed
        .or_else(|| lines.iter().rposition(|line| line.starts_with("##[error]")))
        .map_or(lines.len(), |at| at + 1);
    let start = lines[..end].iter().rposition(|line| line.starts_with("##[group]Run ")).unwrap_or(0);
    let (mut bytes, step) = (0, lines[start..end].iter().rev().take(LINES).map(|line| clip(line, LINE_CHARS)));
    let mut kept: Vec<_> = step
        .take_while(|line| {
            bytes += line.len();
            bytes <= BYTES
        })
        .collect();
    kept.reverse();
    kept.join("\n")
}
