//! The `projects` key. An error completes the sentence "… must be".

use std::collections::BTreeSet;

use concierge_ports::outbound::project_folders::ProjectKeys;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::projects::Projects;
use concierge_ports::why::{self, Why};
use serde_json::Value;

use super::grants::grants;
use super::values::{code, count, flag, models, number, path, text};

/// What the braces of one glob may stand for.
const MOST_ALTERNATIVES: usize = 200;
/// Each key, with what docs/config.md says of it.
pub const KEYS: &[(&str, &str)] = &[
    ("path", "The top of the repository. Only this key is required"),
    ("base", "Where work starts, in place of what is checked out (with `pullRequests`, of `origin`'s default branch)"),
    ("setup", "A shell command that prepares each clone"),
    ("check", "A shell command that [each result must pass](checks.md)"),
    ("github", "The `owner/name` whose issues open Tickets here"),
    ("pullRequests", "`true` opens pull requests, and needs `github`"),
    ("copy", "Globs of ignored files that each clone gets"),
    ("keep", "Globs of build outputs that stay between checks"),
    ("parallelChecks", "How many checks run at once on a host (default 1)"),
    ("maxFileBytes", "A larger file never leaves a clone (default 100000000)"),
    ("allow", "Globs of files that may leave a clone whatever they hold"),
    ("protect", "Globs of further files that judge the work"),
    ("review", "`true` has each result [reviewed](review.md)"),
    ("tests", "Globs of the test files"),
    ("prove", "Whether [proof](checks.md) by tests is `shown` (the default), `required` or `never` sought"),
    ("preview", "A command that serves the project on `$PORT`"),
    ("land", "`manual` (the default) or `auto` [landing](landing.md)"),
    ("landAs", "`squash` (the default), `merge` or `rebase`"),
    ("model", "Replaces `workerModel`"),
    ("push", "`true` pushes branches to `origin`"),
    ("draft", "`true` opens pull requests as drafts"),
    ("branchPrefix", "How branch names begin (default `concierge/`)"),
    ("grant", "Adds to the `grant` above"),
];

pub fn projects(value: &Value) -> Result<Projects, Why> {
    let named = value.as_object().ok_or_else(why::expected_projects)?;
    let read = |(name, value): (&String, &Value)| {
        check_name(name)?;
        Ok((name.clone(), project(value).map_err(|why| why::expected_valid_project(name, why))?))
    };
    named.iter().map(read).collect()
}

/// Reads a project that is added beside the config's. Its error is a whole sentence.
pub fn added_project(name: &str, keys: &ProjectKeys) -> Result<Project, Why> {
    check_name(name).map_err(|allowed| why::must_be("projects", allowed))?;
    project(&keys.clone().into())
}

/// A name goes into the Router's prompt, where braces mean something.
fn check_name(name: &str) -> Result<(), Why> {
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_' | '.');
    if name.is_empty() || !name.chars().all(is_plain) {
        return Err(why::expected_plain_project_names(format!("{name:?}")));
    }
    Ok(())
}

fn project(value: &Value) -> Result<Project, Why> {
    let mut project = Project::default();
    let fields = value.as_object().ok_or_else(why::project_not_a_mapping)?;
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let filled = || text(value).map(|text| Some(text).filter(|text| !text.is_empty()));
        match key.as_str() {
            "path" => path(value).map(|path| project.path = path.to_string_lossy().into_owned()),
            "base" => filled().map(|base| project.base = base),
            "setup" => filled().map(|command| project.setup = command),
            "check" => filled().map(|command| project.check = command),
            "github" => repository(value).map(|name| project.github = Some(name)),
            "pullRequests" => flag(value).map(|on| project.pull_requests = on),
            "push" => flag(value).map(|on| project.push = on),
            "draft" => flag(value).map(|on| project.draft = on),
            "branchPrefix" => prefix(value).map(|prefix| project.branch_prefix = Some(prefix)),
            "copy" => globs(value).map(|globs| project.copy = globs),
            "keep" => globs(value).map(|globs| project.keep = globs),
            "parallelChecks" => count(value, 1).map(|count| project.parallel_checks = Some(count)),
            "maxFileBytes" => number(value, 1).map(|bytes| project.max_file_bytes = Some(bytes)),
            "allow" => globs(value).map(|globs| project.allow = globs),
            "protect" => globs(value).map(|globs| project.protect = globs),
            "review" => flag(value).map(|on| project.review = on),
            "tests" => test_globs(value).map(|globs| project.tests = globs),
            "prove" => code(value).map(|policy| project.prove = policy),
            "preview" => filled().map(|command| project.preview = command),
            "land" => code(value).map(|policy| project.land = policy),
            "landAs" => code(value).map(|way| project.land_as = way),
            "model" => models(value).map(|list| project.model = Some(list).filter(|list| !list.is_empty())),
            "grant" => grants(value).map(|grants| project.grants = grants),
            // A mistyped `check` would let unchecked work through.
            _ => Err(why::expected_one_of(KEYS.iter().map(|(key, _)| *key).collect::<Vec<_>>().join(", "))),
        }
        .map_err(|allowed| why::must_be(key, allowed))?;
    }
    match project {
        Project { ref path, .. } if path.is_empty() => Err(why::value_required("path")),
        Project { pull_requests: true, github: None, .. } => Err(why::pull_requests_need_github()),
        project => Ok(project),
    }
}

/// Git knows no braces, so each alternative of `{a,b}` becomes a glob of its own.
fn globs(value: &Value) -> Result<Vec<String>, Why> {
    let is_inside = |glob: &str| glob.trim_end_matches('/').split('/').all(|part| !["", ".."].contains(&part));
    let mut globs = Vec::new();
    for written in value.as_array().ok_or_else(why::expected_globs)? {
        let (mut waiting, start) = (vec![written.as_str().ok_or_else(why::expected_globs)?.to_owned()], globs.len());
        while let Some(glob) = waiting.pop() {
            match alternatives(&glob) {
                _ if globs.len() - start >= MOST_ALTERNATIVES => {
                    return Err(why::expected_fewer_alternatives(MOST_ALTERNATIVES, written));
                }
                Some(alternatives) => waiting.extend(alternatives.into_iter().rev()),
                None if is_inside(glob.strip_prefix('!').unwrap_or(&glob)) => globs.push(glob),
                None => return Err(why::expected_globs()),
            }
        }
    }
    let mut seen = BTreeSet::new();
    globs.retain(|glob| seen.insert(glob.clone()));
    Ok(globs)
}

/// The domain matches these globs by itself, and would pass over one that it cannot read.
fn test_globs(value: &Value) -> Result<Vec<String>, Why> {
    let globs = globs(value)?;
    let is_wrong = |glob: &&String| glob::Pattern::new(glob.strip_prefix('!').unwrap_or(glob)).is_err();
    if let Some(wrong) = globs.iter().find(is_wrong) {
        return Err(why::expected_valid_globs(format!("{wrong:?}")));
    }
    Ok(globs)
}

/// Those of the first braces that close around a comma. As in a shell, other braces are plain characters.
fn alternatives(glob: &str) -> Option<Vec<String>> {
    let (mut open, mut letters) = (Vec::<Vec<usize>>::new(), glob.char_indices());
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '{' => open.push(vec![at]),
            ',' => open.last_mut().into_iter().for_each(|marks| marks.push(at)),
            '}' if let Some(mut marks) = open.pop().filter(|marks| marks.len() > 1) => {
                marks.push(at);
                let (before, after) = (glob.get(..marks[0])?, glob.get(at + 1..)?);
                return marks
                    .windows(2)
                    .map(|pair| Some([before, glob.get(pair[0] + 1..pair[1])?, after].concat()))
                    .collect();
            }
            _ => {}
        }
    }
    None
}

pub fn is_key(name: &str) -> bool {
    KEYS.iter().any(|(key, _)| *key == name)
}

fn prefix(value: &Value) -> Result<String, Why> {
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
    };
    let written = text(value).ok().filter(|prefix| format!("{prefix}t").split('/').all(is_plain) && !prefix.is_empty());
    written.ok_or_else(why::expected_branch_prefix)
}

fn repository(value: &Value) -> Result<String, Why> {
    let is_name = |part: &str| {
        !part.is_empty() && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    let written = text(value)
        .ok()
        .filter(|text| text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)));
    written.ok_or_else(why::expected_repository)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const NO_GLOBS: &str =
        "copy must be a list of globs that start at the top of the repository, such as [.env, config/*.key]";

    #[test]
    fn braces_stand_for_each_of_their_alternatives() {
        let written = json!(["{src,ci/{a,b}}/*.{js,ts}", "!x{,.sh}", "{{name}}/{y", r"\{a,b}"]);
        let expected = r"src/*.js src/*.ts ci/a/*.js ci/a/*.ts ci/b/*.js ci/b/*.ts !x !x.sh {{name}}/{y \{a,b}";
        assert_eq!(globs(&written).unwrap().join(" "), expected);
        assert!(globs(&json!(["{a,..}/b"])).is_err());
        assert!(globs(&json!(["{a,b}".repeat(40)])).unwrap_err().english().contains("at most 200 alternatives"));
    }

    #[test]
    fn the_globs_of_tests_are_expanded_and_must_be_valid() {
        let site = |tests: Value| project(&json!({"path": std::env::temp_dir(), "tests": tests}));
        assert_eq!(site(json!(["**/*.{js,ts}", "!**/data/"])).unwrap().tests, ["**/*.js", "**/*.ts", "!**/data/"]);
        for (wrong, named) in [("spec/[a", "spec/[a"), ("!{ok,a**}/b", "!a**/b")] {
            let refusal = site(json!([wrong])).unwrap_err().english();
            assert!(refusal.starts_with(&format!("tests must be a list of valid globs, but {named:?}")), "{refusal}");
        }
    }

    #[test]
    fn a_wrong_project_is_named_with_its_key() {
        let here = std::env::temp_dir();
        for (wrong, expected) in [
            (json!({"check": "make"}), "path is required"),
            (json!({"path": "repo"}), "path must be an absolute path, or one that starts with ~/"),
            (
                json!({"path": here, "chek": "make"}),
                "chek must be one of path, base, setup, check, github, pullRequests, copy, keep, parallelChecks, maxFileBytes, \
                 allow, protect, review, tests, prove, preview, land, landAs, model, push, draft, branchPrefix, grant",
            ),
            (
                json!({"path": here, "branchPrefix": "a//"}),
                "branchPrefix must be the beginning of a branch's name, in letters, digits and -_/, such as bot/",
            ),
            (json!({"path": here, "land": true}), "land must be one of manual, auto"),
            (json!({"path": here, "prove": true}), "prove must be one of shown, required, never"),
            (json!({"path": here, "landAs": "ff"}), "landAs must be one of squash, merge, rebase"),
            (json!({"path": here, "parallelChecks": 0}), "parallelChecks must be a number of at least 1"),
            (json!({"path": here, "maxFileBytes": "100 MB"}), "maxFileBytes must be a number of at least 1"),
            (json!({"path": here, "copy": ".env"}), NO_GLOBS),
            (json!({"path": here, "copy": ["../.env"]}), NO_GLOBS),
            (json!({"path": here, "copy": ["/etc/*"]}), NO_GLOBS),
            (json!({"path": here, "github": "https://github.com/o/r"}), "github must be owner/name"),
            (json!({"path": here, "pullRequests": true}), "pullRequests needs github: owner/name"),
        ] {
            let refusal = projects(&json!({"site": wrong})).unwrap_err();
            assert_eq!(refusal.english(), format!("valid, but in project site, {expected}"));
        }
    }
}
