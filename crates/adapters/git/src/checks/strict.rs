//! A project's `setup` or `check` as a CI file would run it: any line or pipe that fails makes it fail.

use crate::sandboxed::quoted;

/// Wraps the lines for the Harness's shell, which by itself reports only the status of the last line.
pub fn command(lines: &str) -> String {
    if cfg!(unix) { for_sh(lines, r#""${BASH:-$(command -v bash || echo sh)}""#) } else { for_powershell(lines) }
}

fn for_sh(lines: &str, shell: &str) -> String {
    let script = format!("concierge_lines={}\n{}", quoted(lines), include_str!("../scripts/strict.sh"));
    format!("exec {shell} -c {}", quoted(&script))
}

fn for_powershell(lines: &str) -> String {
    // PowerShell treats curly quotes as plain ones, so they are escaped too.
    let doubled = lines.chars().flat_map(|ch| std::iter::repeat_n(ch, 1 + usize::from("'‘’‚‛".contains(ch))));
    format!("$conciergeLines = '{}'\n{}", doubled.collect::<String>(), include_str!("../scripts/strict.ps1"))
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    /// Some versions of `sh` have `pipefail`. The others must refuse a command with a pipe.
    #[test]
    fn a_plain_sh_lets_no_failure_pass_either() {
        for (lines, passes) in [("false || true\ntrue", true), ("false && true\ntrue", false), ("false | cat", false)] {
            let output = Command::new("sh").args(["-c", &super::for_sh(lines, "sh")]).output().unwrap();
            assert_eq!(output.status.success(), passes, "{lines}: {output:?}");
        }
    }
}
