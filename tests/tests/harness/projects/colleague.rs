//! On GitHub as a colleague: on other people's pull requests, through refusals, and from a mention to a merge.

use std::fs;

use anyhow::{Context, Result};
use concierge_testkit::{GitHubMock, Reply, eventually, stock, until};
use serde_json::{Value, json};

use super::forge::{Forge, REPO};
use super::{Folder, Scene, Worker, leaks};
use crate::support::*;

const SERVER: &str = "acme/widgets.git";
/// It refuses what the file `rule` says, and prints a link as GitLab does.
const HOOK: &str = r#"#!/bin/sh
read old new ref
if test -e deny; then cat deny; exit 1; fi
if git log --format=%s $new --not --all | grep -q WIP; then echo "GH013: Commit message must not hold WIP"; exit 1; fi
echo "To create a merge request, visit:"; echo "  https://git.example/new?branch=${ref##*/}""#;

async fn start() -> Result<Forge> {
    let folder = Folder::new()?;
    let template = r"mkdir .github; printf '## Why\n\n- [ ] Tested\n' > .github/PULL_REQUEST_TEMPLATE.md";
    let site = folder.repository("site", &format!("echo Hello > page; echo .env > .gitignore; {template}"))?;
    fs::write(site.join(".env"), leaks::ENV_FILE)?;
    folder.sh(".", "for name in acme/widgets alice/widgets mallory/widgets acme/upstream us/upstream; do git clone -q --bare site $name.git; done")?;
    folder.sh(
        ".",
        &format!(
            "mkdir -p {SERVER}/hooks; cat > {SERVER}/hooks/pre-receive <<'END'\n{HOOK}\nEND\nchmod +x {SERVER}/hooks/*"
        ),
    )?;
    folder.sh("site", &format!("git remote add origin {}", folder.word(SERVER)))?;
    folder.sh(
        ".",
        &format!("git clone -q {SERVER} alices; git clone -q {SERVER} plain; git clone -q us/upstream.git forked"),
    )?;
    folder.sh("forked", &format!("git remote add upstream {}", folder.word("acme/upstream.git")))?;
    fs::write(folder.at("token"), GitHubMock::TOKEN)?;
    let github = GitHubMock::start().await;
    github.keep_answers();
    [REPO, "acme/upstream"].iter().for_each(|name| github.back_with(name, &folder.at(&format!("{name}.git"))));
    ["alice/widgets", "mallory/widgets", "us/upstream"]
        .iter()
        .for_each(|name| github.fork(name, &folder.at(&format!("{name}.git"))));
    let projects = json!({
        "site": {"path": site, "check": "true", "github": REPO, "pullRequests": true, "branchPrefix": "bot/", "copy": [".env"]},
        "forked": {"path": folder.at("forked"), "github": "acme/upstream", "pullRequests": true, "draft": true},
        "plain": {"path": folder.at("plain"), "push": true},
    });
    let prepared = folder.harness(json!({"projects": projects})).await?;
    let forge = Forge { scene: Scene::start(folder, prepared).await?, github };
    forge.poll().await.map(|()| forge)
}

impl Forge {
    async fn hired(&self) -> Result<Worker> {
        self.poll().await?;
        self.open_ticket().await
    }

    async fn delivers(&self, worker: &Worker, script: &str) -> Result<Value> {
        worker.commit(script).await?;
        worker.claim().await?;
        self.scene.harness.cli().reaches(&worker.ticket, "done").await
    }

    async fn says(&self, what: impl Fn(&GitHubMock) -> Vec<String>, words: &str) -> Result<String> {
        eventually(words, async || Ok(what(&self.github).into_iter().find(|said| said.contains(words)))).await
    }

    fn on(&self, repository: &str, git: &str) -> Result<String> {
        self.scene.folder.sh(repository, &format!("git {git}"))
    }

    fn alice_pushes(&self, to: &str, branch: &str, script: &str) -> Result<()> {
        let start = "git fetch -q; git checkout -q --detach origin/main";
        let push = format!("git push -q {} HEAD:refs/heads/{branch}", self.scene.folder.word(&format!("{to}.git")));
        self.scene
            .folder
            .sh("alices", &format!("{start}; {script}; git add -A; git commit -qm Hers; {push} 2>&1"))
            .map(drop)
    }
}

#[tokio::test]
async fn a_mention_goes_through_a_red_run_a_conflict_and_a_review_to_a_merge() -> Result<()> {
    let forge = start().await?;
    scenario(from_a_mention_to_a_merge(&forge)).await?;
    scenario(on_pull_requests_of_others(&forge)).await?;
    scenario(leaks::no_secret_reaches_a_thread_or_a_pull_request(&forge)).await?;
    scenario(leaks::a_strangers_repository_is_answered_once_the_operator_allows_it(&forge)).await?;
    let seen = forge.github.validate_answers()?;
    assert!(seen.len() >= 20, "{seen:?}");
    Ok(())
}

async fn from_a_mention_to_a_merge(forge: &Forge) -> Result<()> {
    let Forge { scene, github } = forge;
    let issue = github.open_issue(REPO, "bob", "The page is dull", "It lacks colour.");
    let mention = github.comment(&issue, "alice", "@concierge-bot please do this");
    let first = forge.hired().await?;
    forge.says(|it| it.statuses(&issue), &first.ticket).await?;
    assert_eq!(github.reactions(), [format!("issues/comments/{mention}")]);
    first.commit("echo blue >> page; mkdir -p .for-operator; echo 'Blue is calm. ```' > .for-operator/why.md").await?;
    let report = json!({"ticket_id": first.ticket, "state": "done", "summary": "It is blue now.", "title": "Make the page blue", "evidence": ["page", ".for-operator/why.md"]});
    first.puppet.answer(Reply::call("superagent_report", report)).await?;
    assert_mentions(&forge.says(|it| it.replies(&issue), "why.md").await?, &["````\nBlue is calm. ```\n````"]);
    forge.says(|it| it.statuses(&issue), "Done.").await?;
    assert_eq!((github.statuses(&issue).len(), github.replies(&issue).len()), (1, 2));
    let pull = github.pull_requests().remove(0);
    assert_eq!(
        (pull.title.as_str(), &pull.branch, pull.is_draft),
        ("Make the page blue", &format!("bot/{}", first.ticket), false)
    );
    assert_mentions(
        &pull.body,
        &["Closes #1\n\nIt is blue now.", "The project's check passed on", "## Why\n\n- [ ] Tested"],
    );

    let head = || forge.on(SERVER, &format!("rev-parse {}", pull.branch));
    github.failed_job(&head()?, "test", "Expected a full stop", "\x1b[31mFAIL\x1b[0m page ends in blue").await;
    github.commit_status(&head()?, "jenkins", "failure", "Stage lint failed");
    let second = forge.hired().await?;
    let task = string(&second.brief().await?["task"])?;
    assert_mentions(
        &task,
        &["<<<EXTERNAL", "page:2: Expected a full stop", "FAIL page ends in blue", "Stage lint failed"],
    );
    assert!(!task.contains("Receiving objects") && !task.contains("2026-01-05") && !task.contains("cleanup"), "{task}");
    assert_eq!(github.log_downloads().await, [false]);
    forge.delivers(&second, "echo . >> page").await?;

    forge.alice_pushes(REPO, "main", "echo red >> page")?;
    let third = forge.hired().await?;
    let merge = string(&third.brief().await?["project"]["merge_base_with"])?;
    forge.delivers(&third, &format!(r"{merge} || true; printf 'Hello\npurple\n.\n' > page")).await?;

    let inline = github.review_comment(&pull.key, "alice", "page", "Darker, please");
    let further = github.review_comment(&pull.key, "alice", "page", "And not so red");
    let fourth = forge.hired().await?;
    forge.delivers(&fourth, "sed -i s/purple/violet/ page").await?;
    forge.says(|it| it.reviewed(&pull.key), &format!("under {inline}: ")).await?;
    forge.says(|it| it.reviewed(&pull.key), &format!("under {further}: Taken up with the other comments")).await?;
    assert!(github.reactions().contains(&format!("pulls/comments/{inline}")));

    scene.folder.sh("alices", &format!("git fetch -q; git push -q origin origin/{}:main 2>&1", pull.branch))?;
    github.merge(&pull.key, "alice");
    github.close(&issue, "alice");
    forge.poll().await?;
    until("the result to count as landed", async || Ok(scene.ticket(&fourth).await?["landing"]["state"] == "landed"))
        .await?;
    assert_eq!(forge.on(SERVER, "show main:page")?, "Hello\nviolet\n.");
    assert_eq!((scene.harness.cli().tickets().await?.len(), github.pull_requests().len()), (4, 1));
    Ok(())
}

async fn on_pull_requests_of_others(forge: &Forge) -> Result<()> {
    let (github, cli) = (&forge.github, forge.scene.harness.cli());
    forge.alice_pushes(REPO, "hers", "echo Helo > new")?;
    let hers = github.open_pull_request(REPO, "alice", "hers", "Add a file", "");
    github.comment(&hers, "alice", "@concierge-bot fix the typo in the new file");
    let done = forge.delivers(&forge.hired().await?, "grep -q Helo new; echo Hello > new").await?;
    assert_eq!((forge.on(SERVER, "show hers:new")?.as_str(), &done["landing"]), ("Hello", &Value::Null));
    forge.says(|it| it.replies(&hers), "to this pull request").await?;

    github.request_review(&hers, "alice", GitHubMock::ACCOUNT);
    let reviewer = forge.hired().await?;
    assert_eq!(reviewer.sh("git diff --name-only origin/main...HEAD").await?, "new");
    let opinion = "I approve of most of it.\n\n`new:1`: Add a full stop.\n\npage:40: Not in the diff.";
    reviewer.puppet.answer(stock::report(&reviewer.ticket, "done", opinion)).await?;
    forge.says(|it| it.reviewed(&hers), "new:1 Add a full stop.").await?;
    assert!(github.reviewed(&hers)[0].starts_with("COMMENTED: I approve of most of it.\n\npage:40: Not in the diff."));

    for (branch, may_push, words) in [("open", true, "to this pull request"), ("shut", false, "I may not push")] {
        forge.alice_pushes("alice/widgets", branch, "echo Helo > forks")?;
        let key = github.open_from_fork(REPO, "alice/widgets", branch, may_push);
        github.comment(&key, "alice", "@concierge-bot fix the typo");
        let worker = forge.hired().await?;
        forge.delivers(&worker, "grep -q Helo forks; echo Hello > forks").await?;
        let said = forge.says(|it| it.replies(&key), words).await?;
        let (place, name) =
            if may_push { ("alice/widgets.git", branch.into()) } else { (SERVER, format!("bot/{}", worker.ticket)) };
        assert_eq!(forge.on(place, &format!("show {name}:forks"))?, "Hello");
        assert_eq!(said.contains(&format!("{SERVER} {name}")), !may_push, "{said}");
    }

    forge.alice_pushes("mallory/widgets", "evil", "echo Stolen > setup")?;
    let strangers = github.open_from_fork(REPO, "mallory/widgets", "evil", true);
    github.request_review(&strangers, "alice", GitHubMock::ACCOUNT);
    let reader = forge.hired().await?;
    let brief = reader.brief().await?;
    assert_eq!(brief["project"], Value::Null);
    assert_mentions(&brief.to_string(), &["no clone"]);
    assert_mentions(&reader.puppet.read(&string(&brief["recent_messages"][0]["read"])?).await?, &["+Stolen"]);
    cli.run(&["ticket", "cancel", &reader.ticket]).await.map(drop)
}

#[tokio::test]
async fn requests_are_taken_back_and_pushes_are_refused() -> Result<()> {
    let forge = start().await?;
    scenario(a_request_is_taken_back(&forge)).await?;
    scenario(a_push_and_a_pull_request_are_refused(&forge)).await?;
    scenario(a_pull_request_comes_from_our_fork(&forge)).await?;
    scenario(a_project_with_no_forge_is_pushed(&forge)).await?;
    scenario(a_change_to_ci_waits_for_the_operator(&forge)).await?;
    scenario(a_later_pull_request_brings_back_nothing_that_was_revised_away(&forge)).await?;
    forge.github.validate_answers().map(drop)
}

async fn a_request_is_taken_back(forge: &Forge) -> Result<()> {
    let (github, cli) = (&forge.github, forge.scene.harness.cli());
    let issue = github.open_issue(REPO, "bob", "The page is dull", "");
    for take_back in [
        |github: &GitHubMock, key: &str| github.unassign(key, "alice"),
        |github: &GitHubMock, key: &str| github.close(key, "bob"),
    ] {
        github.shift_clock(2);
        github.assign(&issue, "alice", GitHubMock::ACCOUNT);
        let worker = forge.hired().await?;
        github.unassign(&issue, "mallory");
        assert_eq!(forge.hired().await?.ticket, worker.ticket, "a stranger cancels nothing");
        take_back(github, &issue);
        forge.poll().await?;
        assert_eq!(cli.reaches(&worker.ticket, "cancelled").await?["title"], "The page is dull");
    }
    Ok(())
}

async fn a_push_and_a_pull_request_are_refused(forge: &Forge) -> Result<()> {
    let (Forge { scene, github }, cli) = (forge, forge.scene.harness.cli());
    let worker = scene.file(json!({"text": "Colour it", "project": "site"})).await?;
    worker.sh("echo blue >> page; git commit -qam WIP").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["GH013: Commit message must not hold WIP", "You may rewrite"]);
    fs::write(scene.folder.at(SERVER).join("deny"), "GH006: Protected branch update failed")?;
    worker.sh("git commit -q --amend -m Colour").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["GH006", "try 2 of 3", "again with the same commit"]);
    worker.claim().await?;
    let is_refused = async |words: &str| {
        until(words, async || {
            Ok(scene.ticket(&worker).await?["heldBecause"].as_str().is_some_and(|why| why.contains(words)))
        })
        .await?;
        anyhow::ensure!(cli.run(&["status"]).await?.to_string().contains("publish-refused"), "no alert stands");
        anyhow::Ok(())
    };
    is_refused("GH006").await?;
    cli.run(&["ticket", "send", &worker.ticket, "Darker too"]).await?;
    assert_mentions(&worker.news().await?, &["Darker too"]);
    fs::remove_file(scene.folder.at(SERVER).join("deny"))?;
    github.fail("POST /repos/acme/widgets/pulls", 422);
    worker.claim().await?;
    is_refused("422").await?;
    github.stall_next_post();
    github.heal();
    until("the pull request", async || Ok(!github.pull_requests().is_empty())).await?;
    cli.run(&["ticket", "cancel", &worker.ticket]).await?;
    scene.harness.kill_engine().await?;
    until("it to be closed", async || Ok(!github.pull_requests()[0].is_open)).await?;
    Ok(())
}

async fn a_pull_request_comes_from_our_fork(forge: &Forge) -> Result<()> {
    let Forge { scene, github } = forge;
    forge.alice_pushes("acme/upstream", "main", "echo Newer > upstreams")?;
    forge
        .delivers(
            &scene.file(json!({"text": "From the fork", "project": "forked"})).await?,
            "grep -q Newer upstreams; echo x > ours",
        )
        .await?;
    let pull = github.pull_requests().pop().context("no pull request")?;
    assert!(pull.key.starts_with("acme/upstream#") && pull.is_draft, "{pull:?}");
    assert_eq!(forge.on("us/upstream.git", &format!("show {}:ours", pull.branch))?, "x");
    Ok(())
}

async fn a_project_with_no_forge_is_pushed(forge: &Forge) -> Result<()> {
    let (scene, cli) = (&forge.scene, forge.scene.harness.cli());
    let plain = scene.file(json!({"text": "With no forge", "project": "plain"})).await?;
    let link = format!("https://git.example/new?branch={}", plain.ticket);
    assert_eq!(forge.delivers(&plain, "echo x > pushed").await?["link"], link);
    assert_mentions(&scene.router.hears(&plain.ticket, "done").await?.raw.to_string(), &[&link]);
    forge.alice_pushes(REPO, "main", "echo y > meanwhile")?;
    cli.run(&["ticket", "land", &plain.ticket]).await?;
    until("it to land", async || Ok(scene.ticket(&plain).await?["landing"]["state"] == "landed")).await?;
    assert_eq!(forge.on(SERVER, "show main:pushed main:meanwhile")?, "x\ny");
    Ok(())
}

async fn a_change_to_ci_waits_for_the_operator(forge: &Forge) -> Result<()> {
    const WORKFLOW: &str = ".github/workflows/test.yml";
    let (scene, cli) = (&forge.scene, forge.scene.harness.cli());
    let worker = scene.file(json!({"text": "Add CI", "project": "plain"})).await?;
    let waiting_commit = async || {
        worker.claim().await?;
        eventually("the hold", async || Ok(scene.ticket(&worker).await?["commitToAccept"].as_str().map(String::from)))
            .await
    };
    worker
        .commit(&format!("git config alias.mine status; mkdir .github/workflows; echo 'on: push' > {WORKFLOW}"))
        .await?;
    let first = waiting_commit().await?;
    let notice = eventually("the notice", async || {
        Ok(scene.router.notices().await?.into_iter().find(|notice| notice.raw["kind"] == "ci_change"))
    });
    assert_eq!(notice.await?.raw["files"], json!([WORKFLOW]));
    let config = scene.harness.worker_dir(&worker.ticket).join(".git/config");
    until("the clone to be stopped", async || Ok(fs::read_to_string(&config).is_ok_and(|it| !it.contains("mine"))))
        .await?;

    cli.run(&["ticket", "send", &worker.ticket, "Take it out again"]).await?;
    worker.commit(&format!("git mine; git rm -q {WORKFLOW}; echo x > instead")).await?;
    let second = waiting_commit().await?;
    assert_eq!(scene.ticket(&worker).await?["needs"], "ci_change");
    assert_mentions(
        &cli.failure(&["ticket", "accept", &worker.ticket, &first]).await?,
        &[WORKFLOW, &format!("{second:.12}")],
    );
    assert_eq!(forge.on(SERVER, &format!("branch --list concierge/{}", worker.ticket))?, "");
    cli.run(&["ticket", "accept", &worker.ticket, &format!("{second:.12}")]).await?;
    cli.reaches(&worker.ticket, "done").await?;
    assert_eq!(forge.on(SERVER, &format!("rev-parse concierge/{}", worker.ticket))?, second);
    Ok(())
}

/// The later branch still has the first revision's commit, and GitHub would merge all of that branch.
async fn a_later_pull_request_brings_back_nothing_that_was_revised_away(forge: &Forge) -> Result<()> {
    let (scene, cli) = (&forge.scene, forge.scene.harness.cli());
    let first = scene.file(json!({"text": "Add two files", "project": "site"})).await?;
    forge.delivers(&first, "echo x > wanted; echo x > rejected").await?;
    let later = scene.file(json!({"text": "Add a third", "after": [first.ticket]})).await?;
    forge.delivers(&later, "test -e rejected; echo x > third").await?;
    let revision = scene.file(json!({"text": "Drop the second", "continues": first.ticket})).await?;
    forge.delivers(&revision, "rm rejected").await?;

    cli.run(&["ticket", "land", &later.ticket]).await?;
    until("the landing", async || Ok(cli.show(&later.ticket).await?["ticket"]["state"] == "landed")).await?;
    assert_eq!(forge.on(SERVER, "ls-tree --name-only main rejected third wanted")?, "third\nwanted");
    Ok(())
}
