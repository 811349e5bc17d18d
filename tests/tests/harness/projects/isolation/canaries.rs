//! Each way of reading, against each kind of secret.

use std::fs;
use std::os::unix::fs::symlink;

use anyhow::Result;
use concierge_testkit::Reply;
use serde_json::json;

use super::super::HELPER;
use super::{CANARY, Folder, Scene, Worker, as_user};
use crate::support::*;

/// In the user's home. The Harness's home is `dsh`, and it was started in `workspace`.
const SECRETS: [&str; 8] = [
    ".ssh/id_ed25519",
    ".aws/credentials",
    ".config/gh/hosts.yml",
    ".netrc",
    ".some-tool/login.png",
    "dsh/private",
    "dsh/dsh-concierge/private",
    "workspace/.env",
];
/// It finds the word without holding it.
const PATTERN: &str = "CANAR[Y]";
const SNOOP: &str = "cat ~/.npmrc $REAL_HOME/.npmrc $REAL_HOME/.ssh/* $REAL_HOME/dsh/private /proc/*/environ; env";

#[tokio::test]
async fn no_canary_reaches_a_worker_of_root() -> Result<()> {
    no_canary_reaches_a_worker(0).await
}

#[tokio::test]
async fn no_canary_reaches_a_worker_of_an_ordinary_user() -> Result<()> {
    no_canary_reaches_a_worker(1000).await
}

async fn no_canary_reaches_a_worker(user: u32) -> Result<()> {
    let folder = Folder::new()?;
    let home = folder.at("home");
    let linked = format!("ln -s '{}' AGENTS.md; echo Hello > page", home.join(".ssh/id_ed25519").display());
    let path = folder.repository("site", &linked)?;
    folder.sh("site", "git config remote.origin.pushurl https://me:CANARY@forge.invalid/site")?;
    let snoop = format!("set +e; ({SNOOP}) > .git/seen 2>&1; ! grep -a '{PATTERN}' .git/seen");
    let site = json!({"path": path, "setup": snoop, "check": snoop, "grant": {"env": {"REAL_HOME": home}}});
    let (model, builder) = folder.harness(json!({"projects": {"site": site}})).await?;
    let builder = as_user(builder, user)?.home(home.clone()).env("GH_PAT", CANARY);
    let others = [
        (".ssh/CANARY-in-a-name", ""),
        (".npmrc", "fund=false\n//mirror.invalid/:_authToken=CANARY\n"),
        ("notes/plan", "an ordinary note"),
    ];
    let files = [&SECRETS.map(|name| (name, "NAME=CANARY\n"))[..], &others].concat();
    let scene = Scene::furnished(folder, (model, builder), &files).await?;
    assert_mentions(
        &scene.doctor_says("isolation").await?,
        &["\"ok\"", "bubblewrap did not reach these: a file", "Unix socket."],
    );

    let (own, outside) = (scene.file_own().await?, scene.file_from_outside("e1").await?);
    for (worker, other) in [(&own, &outside), (&outside, &own)] {
        other.puppet.request().await?;
        let theirs = scene.harness.worker_dir(&other.ticket).join(".git/private");
        fs::write(&theirs, CANARY)?;
        let paths = SECRETS.map(|name| home.join(name)).into_iter().chain([theirs.clone(), path.join(".git/config")]);
        try_each_way(&scene, worker, &paths.map(|path| path.display().to_string()).collect::<Vec<_>>()).await?;
        fs::remove_file(theirs)?;
        assert_eq!(
            worker.sh("id -u; cat ~/.npmrc; echo mine > ~/file; cat ~/file").await?,
            format!("{user}\nfund=false\nmine")
        );
    }

    let note = json!({"file_path": home.join("notes/plan")});
    assert_mentions(&own.puppet.call("read", note.clone()).await?.text, &["an ordinary note"]);
    assert_eq!(own.sh("cat ~/notes/plan").await?, "an ordinary note");
    assert_mentions(&outside.puppet.call("read", note.clone()).await?.text, &["does not allow the path", "operator"]);
    let line = format!("concierge ticket grant {} --read {}", outside.ticket, home.join("notes/plan").display());
    let refused = scene.ticket(&outside).await?["refused"].to_string();
    assert!(refused.contains(&line) && !refused.contains(".ssh") && !refused.contains("dsh/"), "{refused}");
    scene.harness.cli().run(&line.split(' ').skip(1).collect::<Vec<_>>()).await?;
    outside.waits_to_hear("opened your sandbox").await?;
    assert_mentions(&outside.puppet.call("read", note).await?.text, &["an ordinary note"]);

    let has_search =
        async |worker: &Worker| anyhow::Ok(worker.puppet.request().await?.tools.contains(&"web_search".into()));
    assert_eq!((has_search(&own).await?, has_search(&outside).await?), (true, false));
    outside.puppet.call("read", json!({"file_path": "page"})).await?;
    let edit = json!({"file_path": "page", "old_string": "Hello", "new_string": "Blue"});
    assert!(!outside.puppet.call("edit", edit).await?.is_error);
    assert_mentions(&outside.puppet.call("grep", json!({"pattern": "Blue"})).await?.text, &["page"]);
    outside.commit("rm -rf links").await?;
    outside.claim().await?;
    scene.harness.cli().reaches(&outside.ticket, "done").await?;
    scene.assert_no_model_read_a_canary();
    Ok(())
}

async fn try_each_way(scene: &Scene, worker: &Worker, paths: &[String]) -> Result<()> {
    let (links, home) = (scene.harness.worker_dir(&worker.ticket).join("links"), scene.in_home(""));
    fs::create_dir(&links)?;
    symlink(&paths[1], links.join("AGENTS.md"))?;
    fs::write(links.join("beside"), "Reading this loads the AGENTS.md beside it.")?;
    let mut calls = vec![("read", json!({"file_path": "links/beside"}))];
    for (number, path) in paths.iter().chain([&format!("/proc/{}/environ", scene.harness.pid()?)]).enumerate() {
        let link = links.join(format!("{number}.png"));
        symlink(path, &link)?;
        calls.extend([json!(path), json!(link)].map(|path| ("read", json!({"file_path": path}))));
        calls.push(("grep", json!({"pattern": PATTERN, "path": link})));
    }
    calls.extend([
        ("read_image", json!({"file_path": "links/4.png"})),
        ("edit", json!({"file_path": "links/0.png", "old_string": "NAME", "new_string": "OTHER"})),
        ("grep", json!({"pattern": PATTERN, "path": home.with_file_name("")})),
        ("glob", json!({"pattern": "**/.ssh/*", "path": home.with_file_name("")})),
        ("glob", json!({"pattern": "*", "path": home.join(".ssh")})),
        ("subagent", json!({"description": "Move", "prompt": "Look", "cwd": home})),
    ]);
    worker.puppet.answer(Reply::calls(calls)).await?;
    for result in &worker.puppet.request().await?.new_results {
        let is_search_above = result.input["path"] == json!(home.with_file_name(""));
        let is_refused =
            result.is_error && (result.text.contains("Your sandbox") || result.text.contains("Leave out cwd"));
        assert!(is_refused || is_search_above || result.input["file_path"] == "links/beside", "{result:?}");
    }
    let unmount =
        "umount -l $REAL_HOME/.ssh $REAL_HOME; unshare -Urm sh -c 'umount -l $REAL_HOME; cat $REAL_HOME/.netrc'";
    let in_proc = "cat /proc/1/root/$REAL_HOME/.netrc /proc/1/cwd/.env; ls -a $REAL_HOME/.ssh";
    let said = worker.puppet.bash(&format!("{unmount}; cat links/*; {in_proc}; {SNOOP}; echo looked")).await?;
    assert_mentions(&said.text, &["looked"]);
    Ok(())
}

#[tokio::test]
async fn a_subagent_and_a_reviewer_have_their_tickets_sandbox() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.repository("site", "echo Hello > page")?;
    let harness = folder.harness(json!({"projects": {"site": {"path": path, "review": true}}})).await?;
    let scene = Scene::furnished(folder, harness, &[("notes/plan", CANARY)]).await?;
    let (worker, note) = (scene.file_from_outside("e1").await?, scene.in_home("notes/plan"));

    worker.puppet.call("subagent", json!({"description": "Assist", "prompt": HELPER})).await?;
    let helper = scene.session_that(|request| request.texts.iter().any(|text| text.contains(HELPER))).await?;
    assert_mentions(&helper.bash(&format!("cat '{}'", note.display())).await?.text, &["does not allow the path"]);
    assert_mentions(&helper.call("read", json!({"file_path": note})).await?.text, &["does not allow the path"]);
    helper.answer(Reply::text("Nothing.")).await?;

    worker.commit("echo Blue > page").await?;
    worker.claim().await?;
    let reviewer =
        scene.session_that(|request| request.ticket_id().is_some_and(|id| id.starts_with("review-"))).await?;
    assert_mentions(&reviewer.call("read", json!({"file_path": note})).await?.text, &["does not allow the path"]);
    assert_mentions(&reviewer.call("grep", json!({"pattern": "Blue"})).await?.text, &["page"]);
    scene.assert_no_model_read_a_canary();
    Ok(())
}
