use std::os::unix::fs::symlink;
use std::path::Path;

use concierge_ports::outbound::sandbox::FileAccess::{self, *};
use concierge_ports::outbound::sandbox::{FileRule, Sandbox};

use super::steps::{self, Step};
use super::view::{Access, View};
use super::{SystemScan, view};
use crate::settings::Settings;
use crate::user::User;
use crate::user::testing::user;

fn view_of(user: &User, rules: &[(FileAccess, &str)], repository: Option<&Path>) -> View {
    let files = rules.iter().map(|(access, path)| FileRule { path: path.to_string(), access: *access }).collect();
    let directory = "/no/directory".into();
    let home = "/no/home".into();
    let repository = repository.map(|path| path.display().to_string());
    let sandbox = Sandbox { files, repository, directory, home, ..Sandbox::default() };
    view(user, &SystemScan::new(user), &Settings::read(user, &sandbox.variables), &sandbox, &[])
}

fn readable<'a>(user: &User, view: &View, names: &[&'a str]) -> Vec<&'a str> {
    let cover = steps::readable(view);
    let is_readable = |name: &&str| {
        let real = user.home.join(name).canonicalize().unwrap();
        assert_eq!(cover.iter().any(|it| real.starts_with(it)), view.access(&real).is_readable(), "{name}");
        view.access(&real).is_readable()
    };
    names.iter().copied().filter(is_readable).collect()
}

#[test]
fn a_credential_stays_hidden_wherever_its_link_leads() {
    let (_root, user) = user(&[("dotfiles/ssh/key", ""), ("dotfiles/vimrc", ""), (".config/app/login", "")], &[]);
    symlink("dotfiles/ssh", user.home.join(".ssh")).unwrap();
    symlink(".config", user.home.join("settings")).unwrap();
    let rules = [(Hidden, "/"), (Hidden, "~/.*"), (ReadUnlessLink, "~/[!.]*"), (Secret, "~/.ssh")];
    let names = ["dotfiles/ssh/key", "dotfiles/vimrc", "settings/app/login"];
    assert_eq!(readable(&user, &view_of(&user, &rules, None), &names), ["dotfiles/vimrc"]);
}

#[test]
fn no_grant_and_no_path_entry_opens_a_sealed_folder() {
    let names = ["state/db", "state/bin/tool", "state/work/own/a", "state/work/other/a"];
    let (_root, user) = user(&names.map(|name| (name, "")), &[("PATH", "~/state/bin")]);
    let rules =
        [(Hidden, "/"), (Read, "~/state/db"), (Read, "~/state"), (Sealed, "~/state"), (Given, "~/state/work/own")];
    assert_eq!(readable(&user, &view_of(&user, &rules, None), &names), ["state/work/own/a"]);
}

#[test]
fn a_program_on_the_path_brings_its_libraries_and_nothing_else() {
    let names =
        ["tool/bin/run", "tool/lib/a", "tool/token", "bin/mine", "lib/notes", ".local/share/keys", ".local/bin/x"];
    let variables = [("PATH", "~/bin:~/.local/bin:~:."), ("GOROOT", "~")];
    let (_root, user) = user(&names.map(|name| (name, "")), &variables);
    symlink("../tool/bin/run", user.home.join("bin/run")).unwrap();
    let view = view_of(&user, &[(Hidden, "/"), (Hidden, "~/.local/share"), (Read, "$GOROOT")], None);
    assert_eq!(readable(&user, &view, &names), ["tool/bin/run", "tool/lib/a", "bin/mine", ".local/bin/x"]);
}

#[test]
fn a_clone_fetches_from_the_repository_without_its_token_or_working_tree() {
    let config = "[remote \"origin\"]\n\turl = https://x:CANARY@h.test/r\n";
    let files = [
        ("r/.env", ""),
        ("r/.git/HEAD", ""),
        ("r/.git/config", config),
        ("r/.git/git-crypt/key", ""),
        ("r/.git/logs/HEAD", ""),
        ("r/.git/my-credentials", ""),
        ("r/.git/worktrees/w/config.worktree", config),
        ("r/.git/modules/a/b/HEAD", ""),
        ("r/.git/modules/a/b/config", config),
    ];
    let (_root, user) = user(&files, &[]);
    let view = view_of(&user, &[(Hidden, "/")], Some(&user.home.join("r")));
    assert_eq!(readable(&user, &view, &files.map(|file| file.0)), ["r/.git/HEAD", "r/.git/modules/a/b/HEAD"]);
    let path = user.home.join("r/.git/config");
    let text = config.replace("x:CANARY@", "");
    assert_eq!(view.access(&path), &Access::Replaced(text.clone()));
    assert!(steps::steps(&view).contains(&Step::Replace(path, text)));
}

#[test]
fn a_linked_home_and_a_second_link_change_nothing() {
    let names = [".local/share/keys", ".local/share/x/1/bin/x", "lib/notes", "bin/mine", ".local/bin/other"];
    let (_root, user) = user(&names.map(|name| (name, "")), &[("PATH", "~/../link/bin:~/.local/share/../bin")]);
    symlink("home", user.home.with_file_name("link")).unwrap();
    symlink("1", user.home.join(".local/share/x/current")).unwrap();
    symlink("../share/x/current/bin/x", user.home.join(".local/bin/x")).unwrap();
    let view = view_of(&user, &[(Hidden, "/"), (Hidden, "~/.local/share")], None);
    assert_eq!(readable(&user, &view, &names), [".local/share/x/1/bin/x", "bin/mine", ".local/bin/other"]);
    assert!(view.links.contains_key(&user.home.join(".local/share/x/current")));
}
