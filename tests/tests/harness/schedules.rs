//! "Do it tonight" and "do this every morning", from the Router's chat and the command line.

use anyhow::Result;
use concierge_testkit::{Harness, Model, ROUTER, Reply, eventually, stock, worker_session};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn work_for_later_and_on_a_schedule_survives_a_kill() -> Result<()> {
    let model = Model::start(async |request| match (request.ticket_id(), request.brief()) {
        (Some(ticket), Some(brief)) if brief["schedule"]["quiet"].is_string() => {
            let report = json!({"ticket_id": ticket, "state": "done", "summary": "Nothing new.", "quiet": true});
            Reply::call("superagent_report", report)
        }
        (Some(ticket), _) => stock::report(ticket, "done", "Read up to line 40."),
        _ if request.is_from(OPERATOR) => Reply::Hold,
        _ => stock::router(&request),
    })
    .await?;
    let mut harness = Harness::scripted(&model).start().await?;
    let later = scenario(a_router_files_for_later_and_adds_a_schedule(&harness, &model)).await?;
    scenario(both_outlive_a_kill(&mut harness, &later)).await?;
    scenario(a_quiet_run_tells_nobody(&harness, &model, &later)).await
}

async fn a_router_files_for_later_and_adds_a_schedule(harness: &Harness, model: &Model) -> Result<String> {
    let (chat, router) = (harness.create_router(OPERATOR).await?, model.puppet(OPERATOR));
    chat.prompt_from(Some("Asia/Shanghai"), "Sort the photos tomorrow night, and watch the log").await?;

    // The Router knows the operator's time, and nothing that it has been sent changes afterwards.
    let first = router.request().await?;
    let sent = first.body["messages"].to_string();
    let clock = sent.split_once("[Now] ").and_then(|(_, rest)| rest.split('"').next()).unwrap_or(&sent);
    let now = clock.split(' ').nth(1).unwrap_or_default().parse::<jiff::Timestamp>()?;
    assert!(
        clock.ends_with("+08:00 Asia/Shanghai") && jiff::Timestamp::now().duration_since(now).as_mins() < 3,
        "{clock}"
    );
    let night = format!("{}T22:00+08:00", now.in_tz("Asia/Shanghai")?.date().tomorrow()?);

    let ask = |time: &str| json!({"text": "Sort the photos", "not_before": time});
    assert_mentions(router.call("superagent_ask", ask("tonight")).await?.refusal()?, &["is not a time", "It is now"]);
    let asked = router.call("superagent_ask", ask(&night)).await?;
    assert_mentions(&asked.text, &[&night]);
    let later = string(&asked.json()?["ticket_id"])?;
    assert_mentions(&router.call("superagent_list", json!({})).await?.text, &["not_before", &night]);
    let add =
        json!({"action": "add", "id": "log", "cron": "0 9 29 2 *", "tz": "Asia/Shanghai", "text": "Watch the log"});
    let added = router.call("superagent_schedule", add).await?.json()?;
    assert_eq!(added["next"].to_string().matches("-02-29T09:00+08:00").count(), 3, "{added}");
    let run = router.call("superagent_schedule", json!({"action": "run", "id": "log"})).await?;
    let by_hand = string(&run.json()?["ticket_id"])?;
    router.answer(Reply::text("Done.")).await?;

    let notice = router.request().await?;
    assert_eq!((&notice.system, &notice.body["tools"]), (&first.system, &first.body["tools"]));
    assert_eq!(notice.body["messages"][0], first.body["messages"][0]);
    assert_eq!(notice.body["messages"].to_string().matches("[Now] ").count(), 1);
    let unattended = router.call("superagent_schedule", json!({"action": "remove", "id": "log"})).await?;
    assert_mentions(unattended.refusal()?, &["operator-needed"]);
    router.answer(Reply::text("It read up to line 40.")).await?;
    chat.hears(&by_hand, "done").await?;
    Ok(later)
}

async fn both_outlive_a_kill(harness: &mut Harness, later: &str) -> Result<()> {
    let cli = harness.cli();
    harness.kill().await?;
    cli.run(&["schedule", "update", "log", "--cron", "* * * * *"]).await?;
    cli.run(&["schedule", "add", "--id", "backup", "--cron", "0 3 29 2 *", "--tz", "Europe/Berlin", "Back up"]).await?;
    assert_mentions(&cli.failure(&["schedule", "add", "--id", "x", "--cron", "9am", "Wake"]).await?, &["five fields"]);
    let backup = string(&cli.run(&["schedule", "run", "backup"]).await?["ticket_id"])?;
    let soon = string(&cli.run(&["ticket", "add", "--not-before", "10s", "Water the plants"]).await?["ticket_id"])?;
    harness.start().await?;

    harness.session(ROUTER).hears(&backup, "done").await?;
    harness.session(ROUTER).hears(&soon, "done").await?;
    let soon = cli.show(&soon).await?["ticket"].take();
    assert!(soon["startedAt"].as_i64() >= soon["createdAt"].as_i64().map(|at| at + 9_000), "{soon}");
    let held = cli.show(later).await?["ticket"].take();
    assert_eq!((&held["holds"], &held["rounds"]), (&json!(["not_before"]), &json!(0)));
    assert_panel_shows(harness, "not-before", &["Sort the photos", "Starts "]).await?;
    Ok(())
}

async fn a_quiet_run_tells_nobody(harness: &Harness, model: &Model, later: &str) -> Result<()> {
    let (cli, router) = (harness.cli(), model.puppet(OPERATOR));
    let quiet = eventually("a run that is due to end quietly", async || {
        let last = cli.run(&["schedule", "show", "log"]).await?["last_run"].take();
        (last["quiet"] == true).then(|| string(&last["ticket_id"])).transpose()
    })
    .await?;
    cli.run(&["schedule", "disable", "log"]).await?;
    let brief = model.requests_from(&worker_session(&quiet))[0].brief().unwrap_or_default();
    assert_mentions(&string(&brief["schedule"]["earlier_runs"][0]["report"])?, &["<<<EXTERNAL"]);

    // Notices come in order, so one about the quiet run would be here first.
    cli.run(&["resume", later]).await?;
    let heard: Vec<_> = router.request().await?.new_notices().into_iter().map(|notice| notice.ticket_id).collect();
    assert_eq!(heard, [later]);
    cli.run(&["schedule", "remove", "backup"]).await?;
    let listed = cli.run(&["schedule", "list"]).await?;
    assert_eq!((listed.as_array().map(Vec::len), &listed[0]["enabled"]), (Some(1), &json!(false)));
    Ok(())
}
