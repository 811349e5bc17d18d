//! Some tests once more, with a new git and the settings that only it has.

use std::env;

use super::*;

/// The user's hook for all repositories. It removes the file `watched`, so a test can see whether it has run somewhere.
const USERS_CONFIG: &str = "[hook \"users\"]\nevent = reference-transaction\ncommand = \"rm -f watched; :\"\n";

#[test]
fn no_hook_of_the_config_runs_either() {
    run_again(&["hooks::", "stopped::"], USERS_CONFIG);
}

#[test]
fn bare_repositories_work_although_git_is_set_not_to_find_them() {
    run_again(&["bare::"], "[safe]\nbareRepository = explicit\n");
}

fn run_again(filters: &[&str], users_config: &str) {
    let installed = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("cross/git/bin");
    let inherited = env::var_os("PATH").unwrap();
    let path = env::join_paths([installed].into_iter().chain(env::split_paths(&inherited))).unwrap();
    let keys = Command::new("git").args(["help", "--config"]).env("PATH", &path).output().unwrap().stdout;
    let has_them =
        String::from_utf8_lossy(&keys).lines().any(|key| key.starts_with("hook.") && key.ends_with(".event"));
    assert!(has_them, "this needs git 2.54 or later, which `cargo xtask test` installs");

    let config = tempfile::NamedTempFile::new().unwrap();
    fs::write(&config, users_config).unwrap();
    let mut tests = Command::new(env::current_exe().unwrap());
    let ran = tests.args(filters).env("PATH", path).env("GIT_CONFIG_GLOBAL", config.path());
    let ran = ran.output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stdout));
}
