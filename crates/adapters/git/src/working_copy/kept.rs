//! The files of a project's `keep`, which stay when a working copy is given another commit.

use std::collections::BTreeSet;

use glob::Pattern;

/// Translates the globs into ignore patterns for the repository at `place` in the working copy.
pub fn patterns(globs: &[String], place: &str) -> BTreeSet<String> {
    fn parts(path: &str) -> Vec<&str> {
        path.split('/').filter(|part| !["", "."].contains(part)).collect()
    }
    globs.iter().flat_map(|glob| below(&parts(glob), &parts(place))).collect()
}

fn below(glob: &[&str], place: &[&str]) -> Vec<String> {
    match (glob, place) {
        ([], _) => vec!["/*".into()],
        (_, []) => vec![format!("/{}", glob.join("/"))],
        (["**", rest @ ..], [_, deeper @ ..]) => [below(glob, deeper), below(rest, place)].concat(),
        ([part, rest @ ..], [folder, deeper @ ..]) if Pattern::new(part).is_ok_and(|part| part.matches(folder)) => {
            below(rest, deeper)
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_glob_is_carried_into_a_submodule_that_it_reaches() {
        for (glob, place, expected) in [
            ("./target/", "", "/target"),
            ("target", "lib/", ""),
            ("vendor/*/out", "vendor/lib/", "/out"),
            ("**/build", "vendor/lib/", "/**/build"),
            ("vendor", "vendor/lib/", "/*"),
        ] {
            assert_eq!(Vec::from_iter(super::patterns(&[glob.into()], place)).join(" "), expected, "{glob}");
        }
    }
}
