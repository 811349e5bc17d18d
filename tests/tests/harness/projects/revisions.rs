//! Only a result's newest revision lands, in the right order and on the right base, and it shows what has landed.

use anyhow::Result;
use concierge_testkit::until;
use serde_json::json;

use super::landing::landing;
use super::results::text;
use super::{Folder, Scene, Worker};
use crate::support::*;

/// The operator works on `master`, signs commits, and merges only signed ones.
const SITE: &str = r#"git symbolic-ref HEAD refs/heads/master; echo Hello > page
    ssh-keygen -q -t ed25519 -N '' -f ../key; echo "operator $(cat ../key.pub)" > ../signers
    git config gpg.format ssh; git config user.signingKey "$PWD/../key"; git config commit.gpgSign true
    git config gpg.ssh.allowedSignersFile "$PWD/../signers"; git config merge.verifySignatures true"#;

/// The check lists the files, and waits while the switch `hold` is on. With the switch `flaky`, it fails once.
fn check(folder: &Folder) -> String {
    let [hold, flaky] = ["switches/hold", "switches/flaky"].map(|name| folder.word(name));
    format!(
        "ls
        while test -e {hold}; do sleep 0.05; done
        if test -e {flaky} && mkdir .git/concierge/flaked 2> /dev/null; then echo The line dropped; exit 1; fi
        if test -e left && test -e right; then echo Left and right clash; exit 1; fi"
    )
}

#[tokio::test]
async fn what_lands_is_what_the_operator_last_asked_for() -> Result<()> {
    let folder = Folder::new()?;
    folder.sh(".", "mkdir switches")?;
    let projects = json!({
        "site": {"path": folder.repository("site", SITE)?, "check": check(&folder)},
        "client": {"path": folder.repository("client", "touch code")?},
    });
    let prepared = folder.harness(json!({"projects": projects, "grant": {"read": [folder.at("switches")]}})).await?;
    let scene = &Scene::start(folder, prepared).await?;

    let first = finished(scene, "echo Wrong > page", &["--project", "site"]).await?;
    let later = scenario(a_result_shows_only_its_own_change(scene, &first)).await?;
    scenario(a_result_that_is_sent_back_leaves_the_queue(scene, &first)).await?;
    let revision = scenario(comments_that_are_sent_twice_make_one_revision(scene, &first)).await?;
    scenario(later_work_brings_the_newest_revision_along(scene, [&first, &revision, &later])).await?;
    scenario(a_queued_result_is_undone(scene)).await?;
    scenario(a_result_follows_its_base_through_a_rebase_a_new_name_and_a_flake(scene)).await?;
    scenario(a_result_that_fails_on_another_base_shows_that_check_and_what_has_landed(scene)).await
}

async fn add(scene: &Scene, request: &str, flags: &[&str]) -> Result<Worker> {
    let added = scene.harness.cli().run(&[&["ticket", "add", request][..], flags].concat()).await?;
    Ok(scene.worker(&string(&added["ticket_id"])?))
}

async fn deliver(scene: &Scene, worker: &Worker, script: &str) -> Result<()> {
    worker.commit(script).await?;
    worker.claim().await?;
    scene.harness.cli().reaches(&worker.ticket, "done").await.map(drop)
}

async fn finished(scene: &Scene, script: &str, flags: &[&str]) -> Result<Worker> {
    let worker = add(scene, script, flags).await?;
    deliver(scene, &worker, script).await.map(|()| worker)
}

/// Returns what the operator is told.
async fn land(scene: &Scene, worker: &Worker) -> Result<String> {
    string(&scene.harness.cli().run(&["ticket", "land", &worker.ticket]).await?["message"])
}

fn operator_commits(scene: &Scene, file: &str) -> Result<()> {
    scene.folder.sh("site", &format!("touch {file}; git add -A; git commit -qm {file}")).map(drop)
}

/// Waits until `concierge ticket COMMAND` prints the words for the Ticket.
async fn prints(scene: &Scene, command: &str, worker: &Worker, words: &str) -> Result<()> {
    until(&format!("{words:?} from {command}"), async || {
        Ok(text(scene, &[command, &worker.ticket]).await.is_ok_and(|printed| printed.contains(words)))
    })
    .await
}

/// Moves the base by that file, and queues the result. It returns once the queue's check is running, and is held.
async fn hold_in_queue(scene: &Scene, worker: &Worker, file: &str) -> Result<()> {
    operator_commits(scene, file)?;
    scene.folder.sh("switches", "touch hold")?;
    land(scene, worker).await?;
    prints(scene, "check-log", worker, file).await
}

async fn a_result_shows_only_its_own_change(scene: &Scene, first: &Worker) -> Result<Worker> {
    let later = finished(scene, "grep -q Wrong page; echo Manual > manual", &["--after", &first.ticket]).await?;
    let diff = text(scene, &["diff", &later.ticket]).await?;
    assert!(diff.contains("+Manual") && !diff.contains("Wrong"), "{diff}");
    let builds_on = scene.harness.cli().show(&later.ticket).await?["wholeResult"]["buildsOn"].to_string();
    assert_mentions(&builds_on, &[&first.ticket]);
    Ok(later)
}

async fn a_result_that_is_sent_back_leaves_the_queue(scene: &Scene, first: &Worker) -> Result<()> {
    hold_in_queue(scene, first, "theirs").await?;
    add(scene, "Put it right", &["--continues", &first.ticket]).await?.brief().await?;
    assert_eq!(scene.ticket(first).await?["landing"]["state"], "being_revised");
    scene.folder.sh("switches", "rm hold").map(drop)
}

async fn comments_that_are_sent_twice_make_one_revision(scene: &Scene, first: &Worker) -> Result<Worker> {
    let revision = add(scene, "And be polite", &["--continues", &first.ticket]).await?;
    assert_eq!(scene.harness.cli().tickets().await?.len(), 3);
    until("the one worker to have both comments", async || {
        revision.sh("true").await?;
        let seen = revision.puppet.request().await?.body.to_string();
        Ok(seen.contains("Put it right") && seen.contains("And be polite"))
    })
    .await?;
    deliver(scene, &revision, "git pull -q --no-rebase --no-edit origin master; echo Right > page").await?;
    until("it to read as revised", async || Ok(scene.ticket(first).await?["landing"]["state"] == "revised")).await?;
    assert_eq!(scene.folder.sh("site", "cat page")?, "Hello");
    Ok(revision)
}

async fn later_work_brings_the_newest_revision_along(scene: &Scene, results: [&Worker; 3]) -> Result<()> {
    let [first, revision, later] = results;
    let client = finished(scene, "touch call", &["--project", "client", "--after", &later.ticket]).await?;
    scene.folder.sh("switches", "touch hold")?;
    assert_mentions(&land(scene, &client).await?, &["brings along", &later.ticket, &revision.ticket]);
    assert_mentions(&land(scene, first).await?, &[&revision.ticket]);

    // No check can end now, so the revision lands on its unmoved base with no second check.
    scene.lands(revision).await?;
    landing(scene, &client, "why", &later.ticket).await?;
    assert_eq!(scene.folder.sh("client", "ls")?, "code");
    scene.folder.sh("switches", "rm hold")?;
    for worker in [first, later, &client] {
        scene.lands(worker).await?;
    }

    let parts = "git log -2 --reverse --format='%G? %(trailers:key=Ticket,valueonly)' --name-only | xargs";
    assert_eq!(scene.folder.sh("site", parts)?, format!("G {} page G {} manual", revision.ticket, later.ticket));
    assert_eq!(scene.folder.sh("site", "git log -1 --format=%s; git log --oneline -S Wrong; cat page")?, "Work\nRight");
    Ok(())
}

async fn a_queued_result_is_undone(scene: &Scene) -> Result<()> {
    let banner = finished(scene, "touch banner", &["--project", "site"]).await?;
    hold_in_queue(scene, &banner, "meanwhile").await?;
    let undo = add(scene, "Undo that", &["--continues", &banner.ticket]).await?;
    scene.folder.sh("switches", "rm hold")?;
    assert_mentions(&land(scene, &banner).await?, &["is being revised by", &undo.ticket]);
    deliver(scene, &undo, "rm banner").await?;
    landing(scene, &undo, "why", "nothing to land").await?;
    assert_eq!(scene.folder.sh("site", "git log --oneline master -- banner")?, "");
    Ok(())
}

async fn a_result_follows_its_base_through_a_rebase_a_new_name_and_a_flake(scene: &Scene) -> Result<()> {
    scene.folder.sh("site", "git rebase -q --exec false HEAD~ 2>&1 || :; ! git symbolic-ref -q HEAD")?;
    let worker = finished(scene, "touch footer", &["--project", "site"]).await?;
    assert_eq!(scene.ticket(&worker).await?["landing"]["base"], "master");
    scene.folder.sh("site", "git rebase --abort; git branch -m main; touch ../switches/flaky")?;
    operator_commits(scene, "renamed")?;
    land(scene, &worker).await?;
    scene.lands(&worker).await?;
    scene.folder.sh("switches", "rm flaky")?;

    assert_eq!(scene.folder.sh("site", "git show --format= --name-only main")?, "footer");
    let shown = scene.harness.cli().show(&worker.ticket).await?;
    assert_eq!(shown["ticket"]["landing"]["rounds"], 0);
    assert_mentions(
        &string(&shown["ticket"]["landing"]["flake"])?,
        &["passed when it was run again", "The line dropped"],
    );
    Ok(())
}

async fn a_result_that_fails_on_another_base_shows_that_check_and_what_has_landed(scene: &Scene) -> Result<()> {
    let worker = finished(scene, "echo Column > left", &["--project", "site"]).await?;
    scene.folder.sh("site", "git switch -qc release")?;
    operator_commits(scene, "right")?;
    scene.folder.sh("site", "git switch -q main")?;
    scene.harness.cli().run(&["ticket", "land", &worker.ticket, "--onto", "release"]).await?;

    let resolver = scene.worker(&string(&landing(scene, &worker, "withWorker", "").await?["withWorker"])?);
    prints(scene, "check-log", &worker, "Left and right clash").await?;
    let brief = resolver.brief().await?;
    assert_mentions(&string(&brief["task"])?, &["Left and right clash"]);
    deliver(scene, &resolver, &format!("{}; mv left middle", string(&brief["project"]["merge_base_with"])?)).await?;
    scene.lands(&worker).await?;
    prints(scene, "diff", &worker, "+++ b/middle").await?;
    assert_eq!(scene.folder.sh("site", "git diff --name-only main release")?, "middle\nright");
    Ok(())
}
