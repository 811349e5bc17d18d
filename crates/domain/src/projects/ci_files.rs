//! Which files define what a CI service runs.

/// Folders at the top of a repository, with all that is in them.
const FOLDERS: [&str; 23] = [
    ".github/workflows",
    ".github/actions",
    ".gitea/workflows",
    ".gitea/actions",
    ".forgejo/workflows",
    ".forgejo/actions",
    ".gitlab/ci",
    ".gitlab-ci",
    ".circleci",
    ".buildkite",
    ".woodpecker",
    ".semaphore",
    ".teamcity",
    ".tekton",
    ".harness",
    ".azure-pipelines",
    ".azuredevops",
    ".pipelines",
    ".jenkins",
    ".builds",
    ".workflow",
    ".cnb",
    "bamboo-specs",
];
/// Folders at the top from which definitions commonly include others. Only their YAML files count.
const YAML_FOLDERS: [&str; 3] = [".gitlab", ".ci", "ci"];
/// Names of YAML files in any folder, alone or as one of the parts between dots, as in `deploy.gitlab-ci.yml`.
const YAML_NAMES: [&str; 14] = [
    "gitlab-ci",
    "travis",
    "drone",
    "woodpecker",
    "cirrus",
    "appveyor",
    "bitbucket-pipelines",
    "buildkite",
    "buildspec",
    "cloudbuild",
    "codemagic",
    "bitrise",
    "cnb",
    "coding-ci",
];
/// Whole names in any folder. A workflow can use an action from anywhere in its repository.
const NAMES: [&str; 7] =
    ["action.yml", "action.yaml", ".drone.star", ".drone.jsonnet", ".cirrus.star", "cloudbuild.json", ".build.yml"];

pub fn is_definition(path: &str) -> bool {
    let path = path.to_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let has_part = |wanted: &str| name.split('.').any(|part| part == wanted);
    let is_yaml = name.ends_with(".yml") || name.ends_with(".yaml");
    // A link or a submodule in place of a folder stands for all that would be in it.
    FOLDERS.iter().any(|folder| is_in(&path, folder) || is_in(folder, &path))
        || NAMES.contains(&name)
        || has_part("jenkinsfile")
        || is_yaml && name.starts_with("azure-pipelines")
        || is_yaml && YAML_NAMES.iter().any(|known| has_part(known))
        || is_yaml && YAML_FOLDERS.iter().any(|folder| is_in(&path, folder))
}

fn is_in(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::is_definition;

    #[test]
    fn definitions_are_told_from_their_neighbours() {
        let definitions = ".github/workflows/test.yml .GitHub/Workflows/a.yaml .github .github/actions/x/index.js \
            tools/deploy/action.yml .gitlab-ci.yml api/deploy.gitlab-ci.yml .gitlab/build.yml ci/jobs/test.yaml \
            .circleci/config.yml Jenkinsfile api/Jenkinsfile.release azure-pipelines-nightly.yml .travis.yml \
            .drone.star bitbucket-pipelines.yml .forgejo/workflows/a.yml .workflow/master.yml .cnb.yml";
        definitions.split_whitespace().for_each(|path| assert!(is_definition(path), "{path}"));
        let others = ".github/CODEOWNERS .github/ISSUE_TEMPLATE/bug.yml .github/workflows.md docs/.github/workflows/a.yml \
            .gitlab/merge_request_templates/default.md .gitignore pnpm-lock.yaml src/action.rs src/drone.rs circle/a.yml";
        others.split_whitespace().for_each(|path| assert!(!is_definition(path), "{path}"));
    }
}
