//! Giving the operator a result in a worktree of their repository.

use super::*;

impl Scene {
    async fn worktree(&self, work: &Work, directory: Option<&str>) -> Result<String, String> {
        let added = self.repositories.add_worktree(&self.project, &work.ticket, &work.head(), directory).await;
        added.map_err(|error| error.to_string())
    }

    async fn revise(&self, work: &Work, script: &str) {
        work.sh(script);
        self.collect(work).await.unwrap();
    }
}

#[tokio::test]
async fn a_worktree_follows_the_result_until_the_operator_changes_it() {
    let scene = Scene::plain();
    let work = scene.result("t-1", "add c").await;
    let path = scene.worktree(&work, None).await.unwrap();
    assert_eq!(path, format!("{}-t-1", scene.project.path));
    assert_eq!(sh(&path, "git branch --show-current; echo *; touch built"), "a b c");
    scene.revise(&work, "add d").await;
    assert_eq!(scene.worktree(&work, None).await.as_ref(), Ok(&path));
    assert_eq!(sh(&path, "echo *"), "a b built c d");

    scene.revise(&work, "add e").await;
    for script in ["echo mine > a", "git commit -qam Mine", "git switch -qc mine"] {
        sh(&path, script);
        assert!(scene.worktree(&work, None).await.unwrap_err().contains(&path), "{script}");
        assert_eq!(sh(&path, "cat a; test ! -e e"), "mine");
    }
    fs::remove_dir_all(&path).unwrap();
    scene.worktree(&work, None).await.unwrap();
    assert_eq!(sh(&path, "echo *"), "a b c d e");
}

#[tokio::test]
async fn a_directory_that_is_in_use_is_left_alone() {
    let scene = Scene::new("first", "mkdir empty full; touch full/own; cd first; git switch -q --detach");
    let work = scene.result("t-1", "add c").await;
    let at = |name: &str| scene.folder.path().join(name).display().to_string();
    for name in ["full", "first"] {
        assert!(scene.worktree(&work, Some(&at(name))).await.unwrap_err().contains("is in use already"), "{name}");
    }
    assert_eq!(scene.worktree(&work, Some(&at("empty"))).await, Ok(at("empty")));
    assert_eq!(sh(&scene.folder, "echo */c full/*"), "empty/c full/own");
}

#[tokio::test]
async fn none_of_a_workers_code_runs() {
    let scene = Scene::new(
        "first",
        "cd first; mkdir tools; echo cat > tools/f.sh; echo 'z filter=own' > .gitattributes; add c
        git config filter.own.smudge 'sh tools/f.sh'",
    );
    let ran = scene.folder.path().join("ran");
    let program = format!(r"printf '#!/bin/sh\ntouch {}\n'", ran.display());
    let hooks = format!(
        r#"mkdir own; for hook in post-checkout post-index-change reference-transaction monitor; do
            {program} > own/$hook; chmod +x own/$hook
        done
        printf '[submodule "lib"]\npath = lib\nurl = ../first\n' > .gitmodules
        mkdir lib; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; add z"#
    );
    let work = scene.result("t-1", &hooks).await;
    scene.operator(
        "git config core.hooksPath own; git config core.fsmonitor own/monitor; git config submodule.recurse true",
    );
    let path = scene.worktree(&work, None).await.unwrap();
    scene.revise(&work, "add d").await;
    scene.worktree(&work, None).await.unwrap();
    assert_eq!(sh(&path, "cat d z; ls -A lib"), "d\nz");

    scene.revise(&work, &format!("{program} > tools/f.sh; echo more >> z; git commit -qam Filter")).await;
    assert!(scene.worktree(&work, None).await.unwrap_err().contains("tools/f.sh"));
    assert!(!ran.exists());
}
