//! Many results that all conflict with each other, on their way to the base of a real repository.

use std::time::Duration;

use anyhow::{Result, ensure};
use concierge_testkit::{Harness, Model, Reply, Request, eventually, eventually_within, stock};
use serde_json::json;

use super::Folder;
use crate::support::*;

const RESULTS: usize = 12;
/// Twenty-three clones and as many checks, on a machine that runs other tests too.
const PATIENCE: Duration = Duration::from_mins(8);
const CHECK: &str = "! grep -q '^<<<<' CHANGES.md";
/// Keeps the lines of both sides.
const RESOLVE: &str = "grep -v '^[<=>]' CHANGES.md > .git/both; cp .git/both CHANGES.md";

/// Adds its task as a line, or merges the base in. After a restart it does so again.
fn scripted_worker(request: &Request) -> Reply {
    let (brief, id) = (request.brief().unwrap_or_default(), request.ticket_id().unwrap_or_default());
    match request.last_result().filter(|_| request.new_texts.is_empty()) {
        Some(last) if last.tool == "bash" => stock::report(id, "done", "I have merged it into main."),
        Some(last) if last.refusal().is_err() => Reply::text("Reported."),
        _ => {
            let line = brief["task"].as_str().unwrap_or_default();
            let script = match brief["project"]["merge_base_with"].as_str() {
                Some(merge) => format!("{merge}; {RESOLVE}"),
                None => format!("grep -qx {line} CHANGES.md || echo {line} >> CHANGES.md"),
            };
            Reply::bash(&format!("rm -f .git/*.lock; {script}; git add -A; git commit -qm 'Work of {id}'"))
        }
    }
}

#[tokio::test]
async fn twelve_conflicting_results_land_once_each_through_three_kills() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.repository("site", "echo Changes > CHANGES.md; echo Draft > notes")?;
    folder.sh("site", "echo Unsaved >> notes; mkdir -p .git/hooks")?;
    let hook = format!("#!/bin/sh\ntouch {}", folder.word("hooked"));
    folder.sh("site", &format!("cat > .git/hooks/post-merge <<'END'\n{hook}\nEND\nchmod +x .git/hooks/post-merge"))?;
    let gate = concierge_testkit::Gate::default();
    let model = Model::start({
        let gate = gate.clone();
        move |request| {
            let gate = gate.clone();
            async move {
                if request.ticket_id().is_none() {
                    return stock::router(&request);
                }
                gate.pass().await;
                scripted_worker(&request)
            }
        }
    })
    .await?;
    let config = json!({"concurrency": RESULTS, "projects": {"site": {"path": path, "check": CHECK, "land": "auto"}}});
    let mut harness =
        Harness::scripted(&model).config(config).env("GIT_CONFIG_GLOBAL", folder.at("gitconfig")).start().await?;
    let (cli, mut tickets) = (harness.cli(), Vec::new());
    let lines = Vec::from_iter((1..=RESULTS).map(|number| format!("line-{number:02}")));
    for line in &lines {
        tickets.push(string(&cli.run(&["ticket", "add", line, "--project", "site"]).await?["ticket_id"])?);
    }
    // All work at once, on the first commit.
    let is_briefed = |id: &String| !model.requests_from(&concierge_testkit::worker_session(id)).is_empty();
    eventually_within(PATIENCE, "all workers", async || Ok(tickets.iter().all(is_briefed).then_some(()))).await?;
    gate.open();

    let commits = || Ok::<usize, anyhow::Error>(folder.sh("site", "git rev-list --count main")?.parse()?);
    for landed in [1, 5, 9] {
        eventually_within(PATIENCE, "the base to move", async || Ok((commits()? > landed).then_some(()))).await?;
        harness.kill().await?;
        harness.start().await?;
    }
    let router = harness.session(concierge_testkit::ROUTER);
    let mut heard = eventually_within(PATIENCE, "all landings", async || {
        let status = cli.run(&["status"]).await?;
        ensure!(status["attention"] == json!([]), "{status}");
        if status["mergeQueues"] != json!([]) || status["tickets"]["queued"] != 0 || status["tickets"]["running"] != 0 {
            return Ok(None);
        }
        let landed = router.notices().await?.into_iter().filter(|notice| notice.state == "landed");
        Ok(Some(Vec::from_iter(landed.map(|notice| notice.ticket_id))).filter(|heard| heard.len() >= RESULTS))
    })
    .await?;
    heard.sort();
    tickets.sort();
    assert_eq!(heard, tickets);

    let trailers =
        folder.sh("site", "git log --first-parent --format='%(trailers:key=Ticket,valueonly)' main | grep . | sort")?;
    assert_eq!((Vec::from_iter(trailers.lines().map(String::from)), commits()?), (tickets, RESULTS + 1));
    folder.sh(".", "git clone -q site judge")?;
    for commit in folder.sh("judge", "git rev-list --first-parent main")?.lines() {
        folder.sh("judge", &format!("git checkout -q {commit}; {CHECK} || exit 1"))?;
    }
    assert_eq!(folder.sh("site", "tail -n +2 CHANGES.md | sort")?, lines.join("\n"));
    assert_eq!(folder.sh("site", "git status --porcelain; cat notes")?, "M notes\nDraft\nUnsaved");
    assert!(!folder.at("hooked").exists());
    let resolvers: Vec<_> = cli.tickets().await?.into_iter().filter(|ticket| ticket["resolves"].is_string()).collect();
    assert!((1..RESULTS).contains(&resolvers.len()), "{resolvers:?}");
    for resolver in &resolvers {
        let requests = model.requests_from(&string(&resolver["sessionId"])?);
        let brief = requests.first().and_then(|request| request.brief()).unwrap_or_default();
        assert_mentions(&string(&brief["task"])?, &["conflicts with main in CHANGES.md"]);
    }

    // The result that lands last has had a conflict, and shows the commit that has landed.
    let last = folder.sh("site", "git log -1 --format='%(trailers:key=Ticket,valueonly)'")?;
    let landed = folder.sh("site", "git diff-tree -p main~ main")?;
    eventually("the diff of what has landed", async || {
        let diff = cli.command().args(["ticket", "diff", &last]).output().await?.stdout;
        Ok((String::from_utf8(diff)?.trim() == landed).then_some(()))
    })
    .await
}
