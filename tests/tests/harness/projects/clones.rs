//! Repositories as people keep them. Each project's check passes only if the clone is like the operator's own.

use anyhow::Result;
use concierge_testkit::until;
use serde_json::json;

use super::{Folder, Scene, Worker, contents};
use crate::support::*;

/// The operator has `lib` checked out, but not `deep`, which lies in it. The URLs are relative.
const NESTED: &str = "submodule() { git -c protocol.file.allow=always submodule -q \"$@\"; }
    (cd lib; submodule add ../deep; git commit -qm Deep); (cd app; submodule add ../lib; git commit -qm Lib)
    git clone -q app nested; (cd nested; submodule update --init); rm -rf lib";
const PARTS: &str = r#"cd whole; git config uploadpack.allowFilter true; echo second > in/page; git commit -qam Second
    url="file://$PWD"; cd ..; git clone -q --filter=blob:none "$url" partial; git clone -q --depth 1 "$url" shallow
    git clone -q --filter=blob:none --sparse "$url" sparse; git -C sparse sparse-checkout set in
    cd whole; echo third > in/page; git commit -qam Third; git -C ../partial fetch -q"#;
const MANNERS: &str = r#"echo '*.swp' > ../ignore; git config --global core.excludesFile "$PWD/../ignore"
    mkdir -p .git/info .git/hooks; echo notes > .git/info/exclude; echo TOKEN=private > .env
    printf '#!/bin/sh\ntouch %s 2> /dev/null; ! git grep --cached -q TODO || { echo No TODOs; false; }\n' "$PWD/../outside" \
        > .git/hooks/pre-commit
    printf '#!/bin/sh\necho "\nHook: ran" >> "$1"\n' > .git/hooks/commit-msg; chmod +x .git/hooks/*"#;
const RELEASES: &str = "git tag v1; git checkout -qb release; echo release > page; git commit -qam Release
    git checkout -q main; echo next > page; git commit -qam Next";

#[tokio::test]
async fn a_clone_works_like_the_operators_own() -> Result<()> {
    let folder = Folder::new()?;
    for name in ["app", "lib", "deep"] {
        folder.repository(name, &format!("echo {name} > page"))?;
    }
    folder.repository("whole", "mkdir in out; echo first > in/page; echo far > out/page")?;
    folder.repository("manners", "echo .env > .gitignore")?;
    folder.repository("locked", "echo old > lock; touch run")?;
    folder.repository("released", "echo one > page")?;
    for (directory, script) in [(".", NESTED), (".", PARTS), ("manners", MANNERS), ("released", RELEASES)] {
        folder.sh(directory, script)?;
    }
    let download =
        "mkdir -p $npm_config_cache; test -e $npm_config_cache/package || echo $PWD > $npm_config_cache/package";
    let rewrite = format!("grep -q mine lock || echo rewritten > lock; chmod +x run; touch generated; {download}");
    let projects = json!({
        "nested": {"path": folder.at("nested"), "setup": "git submodule update --init --recursive", "check": "test -s lib/deep/page"},
        "partial": {"path": folder.at("partial"), "base": "origin/main", "check": "git log -p > /dev/null"},
        "sparse": {"path": folder.at("sparse"), "check": "test -s in/page"},
        "shallow": {"path": folder.at("shallow"), "check": "git fsck"},
        "manners": {"path": folder.at("manners"), "copy": [".env"], "check": "grep -q TOKEN .env"},
        "locked": {"path": folder.at("locked"), "setup": rewrite, "check": "test -x run"},
        "released": {"path": folder.at("released")},
    });
    let harness = folder.harness(json!({ "projects": projects })).await?;
    let scene = Scene::start(folder, harness).await?;

    scenario(submodules_are_filled_and_take_no_work(&scene)).await?;
    scenario(a_part_of_a_repository_will_do(&scene)).await?;
    scenario(excludes_hooks_and_ignored_files_come_along(&scene)).await?;
    scenario(what_setup_changed_is_not_the_workers(&scene)).await?;
    scenario(an_ask_chooses_its_base(&scene)).await?;
    scenario(history_is_shared_and_safe(&scene)).await?;
    scenario(a_submodules_remote_is_waited_for(&scene)).await
}

impl Scene {
    pub(super) async fn work_on(&self, project: &str) -> Result<Worker> {
        self.file(json!({"text": format!("Improve {project}"), "project": project, "new": true})).await
    }

    /// Finishes a Ticket, and returns the files that its last commit changes in the operator's repository.
    pub(super) async fn delivered(&self, worker: &Worker, project: &str) -> Result<String> {
        let branch = string(&self.finish(worker).await?["branch"])?;
        self.folder.sh(project, &format!("git show --format= --name-only {branch} | xargs"))
    }
}

async fn submodules_are_filled_and_take_no_work(scene: &Scene) -> Result<()> {
    let worker = scene.work_on("nested").await?;
    assert_eq!(worker.sh("cat lib/page lib/deep/page; git status --short").await?, "lib\ndeep");
    worker.commit("(cd lib; echo mended > page; git commit -qam Mend)").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["uncommitted-work", "the submodule lib", "another repository"]);
    worker.commit("git reset -q --hard HEAD~; git submodule -q update; echo around > page").await?;
    assert_eq!(scene.delivered(&worker, "nested").await?, "page");
    Ok(())
}

async fn a_part_of_a_repository_will_do(scene: &Scene) -> Result<()> {
    for (project, look, expected) in [
        ("partial", "cat in/page; git show HEAD~2:in/page", "third\nfirst"),
        ("sparse", "echo *; git sparse-checkout add out; cat out/page", "in\nfar"),
        ("shallow", "git log --format=%s", "Second"),
    ] {
        let worker = scene.work_on(project).await?;
        assert_eq!(worker.sh(look).await?, expected);
        worker.commit("echo mine >> in/page").await?;
        assert_eq!(scene.delivered(&worker, project).await?, "in/page");
    }
    Ok(())
}

async fn excludes_hooks_and_ignored_files_come_along(scene: &Scene) -> Result<()> {
    let worker = scene.work_on("manners").await?;
    let refused =
        worker.sh("echo TODO > page; git add page; ! git commit -qm Lazy 2>&1; ! git add -f .env 2>&1").await?;
    assert_mentions(&refused, &["No TODOs", "can never be committed"]);
    worker.commit("touch notes page.swp; cp .env page").await?;
    worker.claim().await?;
    let news = worker.news().await?;
    assert!(news.contains("page is one of the operator's private files") && !news.contains("TOKEN"), "{news}");
    worker.commit("git reset -q HEAD~; echo done > page").await?;
    assert_eq!(scene.delivered(&worker, "manners").await?, "page");
    assert_mentions(&scene.folder.sh("manners", &format!("git log -1 concierge/{}", worker.ticket))?, &["Hook: ran"]);
    assert!(!scene.folder.at("outside").exists(), "a hook runs in the sandbox");
    Ok(())
}

async fn what_setup_changed_is_not_the_workers(scene: &Scene) -> Result<()> {
    let first = scene.work_on("locked").await?;
    assert_eq!(first.brief().await?["project"]["changed_by_setup"]["files"], json!(["lock", "run", "generated"]));
    first.commit("grep -q rewritten lock; touch page; echo spoilt > $npm_config_cache/package").await?;
    assert_eq!(scene.delivered(&first, "locked").await?, "page");

    let second = scene.work_on("locked").await?;
    assert_mentions(&second.sh("cat $npm_config_cache/package").await?, &[&first.ticket]);
    second.commit("echo mine >> lock").await?;
    assert_eq!(scene.delivered(&second, "locked").await?, "lock");
    Ok(())
}

async fn an_ask_chooses_its_base(scene: &Scene) -> Result<()> {
    let ask = |base: &str| json!({"text": "Mend it", "project": "released", "base": base});
    let hotfix = scene.file(ask("release")).await?;
    assert_eq!(hotfix.brief().await?["project"]["base"], "release");
    hotfix.commit("grep -q release page; touch fix").await?;
    assert_mentions(&string(&scene.finish(&hotfix).await?["diffstat"])?, &["fix", "1 file changed"]);

    let cli = scene.harness.cli();
    for base in ["v1", &scene.folder.sh("released", "git rev-parse --short v1")?] {
        let added = cli.run(&["ticket", "add", "Look", "--project", "released", "--base", base]).await?;
        let worker = scene.worker(&string(&added["ticket_id"])?);
        assert_eq!(worker.sh("cat page").await?, "one");
        cli.run(&["ticket", "cancel", &worker.ticket]).await?;
    }
    let lost = scene.file(ask("v9")).await?;
    assert_mentions(&scene.router.hears(&lost.ticket, "failed").await?.summary, &["there is no base \"v9\""]);
    assert_mentions(&cli.failure(&["ticket", "add", "Look", "--base", "v1"]).await?, &["base needs a project"]);
    Ok(())
}

async fn history_is_shared_and_safe(scene: &Scene) -> Result<()> {
    let ask = json!({"text": "Tidy up", "project": "released", "base": "doomed", "new": true});
    scene
        .folder
        .sh("released", "git checkout -qb doomed; touch doomed; git add -A; git commit -qm Doomed; git gc -q")?;
    let [careless, other] = [scene.file(ask.clone()).await?, scene.file(ask).await?];
    assert_eq!(other.sh("find .git/objects -type f").await?, ".git/objects/info/alternates");

    let before = contents(&scene.folder.at("released/.git/objects"))?;
    let tidy = "cd .git/objects; for file in $(cat info/alternates)/pack/*; do
        chmod u+w $file || :; echo > $file || :; rm -f $file || :; done 2>&1; cd ../..; git gc -q --prune=now";
    assert_mentions(&careless.sh(tidy).await?, &[".pack"]);
    assert_eq!(contents(&scene.folder.at("released/.git/objects"))?, before);
    scene.harness.cli().run(&["ticket", "cancel", &careless.ticket]).await?;

    let forget =
        "git checkout -q main; git branch -qD doomed; git reflog expire --expire=all --all; git gc -q --prune=now";
    scene.folder.sh("released", forget)?;
    other.commit("git fsck --no-dangling; echo kept > doomed").await?;
    assert_eq!(scene.delivered(&other, "released").await?, "doomed");
    scene.folder.sh("released", "git fsck --no-dangling").map(drop)
}

/// The project's own `origin` answers all the while.
async fn a_submodules_remote_is_waited_for(scene: &Scene) -> Result<()> {
    // The URL looks like a server's, and leads to a folder that is not there yet.
    let rewrite =
        "git config --global \"url.$PWD/../moved/.insteadOf\" server:; git config submodule.more.url server:more";
    let add = "git config -f .gitmodules submodule.more.path more; git add .gitmodules
        git update-index --add --cacheinfo 160000,$(git -C ../whole rev-parse HEAD),more; git commit -qm More";
    scene.folder.sh("nested", &format!("{rewrite}; {add}"))?;
    let (worker, cli) = (scene.work_on("nested").await?, scene.harness.cli());
    until("the outage", async || Ok(cli.run(&["status"]).await?["alerts"][0]["why"] == "remote")).await?;
    assert_mentions(&string(&scene.ticket(&worker).await?["heldBecause"])?, &["the submodule more cannot be fetched"]);

    scene.folder.sh(".", "git clone -q --bare whole moved/more")?;
    cli.run(&["resume"]).await?;
    assert_eq!(worker.sh("cat more/in/page").await?, "third");
    Ok(())
}
