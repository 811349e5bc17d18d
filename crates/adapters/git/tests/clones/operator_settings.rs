//! The operator's excludes, hooks and settings, and the files of `copy`.

use crate::Scene;

#[tokio::test]
async fn the_operators_excludes_and_settings_apply_and_their_credentials_stay_behind() {
    let scene = Scene::new(
        "first",
        r#"echo '*.swp' > ignore; cd first; git config core.excludesFile "$PWD/../ignore"; printf '*.log\n!keep.swp' > .git/info/exclude
        printf '[user]\nname = "O\\"Neil; #1"\nemail = work@localhost\n' > ../work
        git config "includeIf.gitdir:first/.path" "$PWD/../work"
        git config filter.up.clean 'tr A-Z a-z'; git config filter.up.smudge 'tr a-z A-Z'; echo 'b filter=up' > .git/info/attributes
        git config filter.git-crypt.smudge false; git config filter.git-crypt.required true; echo 'a filter=git-crypt' > .gitattributes
        git -c filter.git-crypt.clean=cat add .gitattributes; git -c filter.git-crypt.clean=cat commit -qm Attributes
        git config core.autocrlf true; git config commit.gpgSign true
        git config http.extraHeader 'Authorization: hunter2'; git config lfs.url https://me:hunter2@git.invalid/lfs"#,
    );
    let work = scene.start("t-1").await;
    assert_eq!(work.sh("cat a b; git config user.name"), "a\r\nB\r\nO\"Neil; #1");
    work.sh("touch x.swp x.log keep.swp; if grep -r hunter2 .git; then false; fi");
    assert_eq!(scene.uncommitted(&work).await, ["keep.swp"]);
    work.sh("git config user.name Other; git config commit.gpgSign false; git config core.bare false");
    work.sh(r"printf 'MORE\r\n' >> b; git commit -qam More");
    scene.collect(&work).await.unwrap();
    assert_eq!(scene.operator("git show concierge/t-1:b"), "b\nmore");
}

#[tokio::test]
async fn the_operators_commit_hooks_run_in_the_clone_wherever_they_are_kept() {
    for install in [
        "mv hook .git/hooks/pre-commit",
        "git add hook; git commit -qm Hook; ln -s ../../hook .git/hooks/pre-commit",
        "mv hook ../hook; ln -s ../../../hook .git/hooks/pre-commit",
        "mkdir ../hooks; mv hook ../hooks/pre-commit; git config core.hooksPath \"$PWD/../hooks\"",
        "mkdir ../hooks; mv hook ../hooks/pre-commit; git config core.hooksPath ../hooks",
        "mkdir .git/mine; mv hook .git/mine/pre-commit; git config core.hooksPath .git/mine",
        // As husky does.
        r#"mkdir -p .husky/_; mv hook .husky/pre-commit; echo '*' > .husky/_/.gitignore; git add -A; git commit -qm Hook
        echo 'exec .husky/pre-commit' > .husky/_/pre-commit; chmod +x .husky/_/*; git config core.hooksPath .husky/_"#,
    ] {
        let hook = r#"printf '#!/bin/sh\nif [ -e bad ]; then echo No bad files; false; fi\n' > hook; chmod +x hook"#;
        let scene = Scene::new("first", &format!("cd first; mkdir -p .git/hooks; {hook}; {install}"));
        let work = scene.round_trip("t-1").await;
        assert_eq!(work.fails("touch bad; git add bad; git commit -qm Bad").trim(), "No bad files", "{install}");
    }
}

pub fn with_secrets() -> Scene {
    let script = r#"cd first; printf '.env*\n*.key\nbuild\n' > .gitignore; add c; mkdir -p conf/deep build
        echo TOKEN=1 > .env; chmod 600 .env; ln -s .env .env.link; echo 2 > 'conf/deep/a [1] "x".key'; touch other.key conf/draft"#;
    let mut scene = Scene::new("first", script);
    scene.project.copy = [".env*", "conf/**", "nothing"].map(Into::into).into();
    scene
}

#[tokio::test]
async fn copy_brings_in_ignored_files_that_git_will_not_add() {
    let scene = with_secrets();
    let work = scene.round_trip("t-1").await;
    let found = work.sh("ls -l .env | cut -c-10; readlink .env.link; cat .env conf/deep/*; echo * conf/*");
    assert_eq!(found, "-rw-------\n.env\nTOKEN=1\n2\na b c conf new conf/deep");
    for path in [".env", "conf"] {
        assert!(work.fails(&format!("git add -f {path}")).contains("can never be committed"));
    }
    work.sh("echo mine > .env; git rm -q .gitignore; add more");
    assert_eq!(scene.uncommitted(&work).await, [""; 0]);
    assert_eq!(scene.operator("cat .env"), "TOKEN=1");
}

#[tokio::test]
async fn a_copied_file_is_not_delivered_under_another_name_or_in_an_earlier_commit() {
    let scene = with_secrets();
    let work = scene.start("t-1").await;
    work.sh("cp .env settings; add x; git rm -q settings; add y");
    assert!(scene.undeliverable(&work).await.starts_with("settings is one of the operator's private files"));
    assert!(scene.collect(&work).await.is_err());
    work.sh("git reset -q --soft main; touch empty; add z");
    assert_eq!(scene.undeliverable(&work).await, "");
    scene.collect(&work).await.unwrap();
}

#[tokio::test]
async fn a_file_that_git_crypt_would_encrypt_is_not_delivered_in_the_clear() {
    let scene = Scene::new("first", "cd first; echo '*.key filter=git-crypt' > .gitattributes; add old.key");
    let work = scene.round_trip("t-1").await;
    assert_eq!(scene.undeliverable(&work).await, "");
    work.sh("add new.key");
    assert!(scene.undeliverable(&work).await.starts_with("new.key must be encrypted"));
}
