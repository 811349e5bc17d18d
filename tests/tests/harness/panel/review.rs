//! Reviewing in the browser: from a request to a landed change and its revert, and results that misbehave.

use std::fs;
use std::path::Path;

use anyhow::Result;
use concierge_testkit::{Browser, Harness, Model, Reply, Request, paths, shop, stock};
use serde_json::{Value, json};

use super::{chat, diff, get, goal, inbox, open, sees, stats};
use crate::support::{DESK, assert_mentions, scenario, string};

const COMMENT: &str = "An empty cart should cost 0.";
const COMMENTED: &str = "return Math.round(net * (1 + TAX))";
const SECOND_COMMENT: &str = "Skip what is out of stock.";
const REVISE: &str =
    "sed 's/return Math/return net \\&\\& Math/' src/cart.js > new; mv new src/cart.js; git commit -qam Revise";
const REVISED: &str = "return net && Math";
const PREVIEW: &str = r#"node -e '
http.createServer((request, response) => {
  response.setHeader("content-type", "text/plain")
  response.end(fs.readFileSync("src/cart.js") + JSON.stringify(request.headers))
}).listen(process.env.PORT, "127.0.0.1")'"#;
const HOSTILE: &str = r#"run='<script>localStorage.ran=1</script>'; echo "$run" > page.html
echo "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'>$run</svg>" > picture.svg
printf '<img src=x onerror=localStorage.ran=1> ![tracker](http://127.0.0.1:1/t.png) [go](javascript:localStorage.ran=1)' > notes.md
printf '\377\000\376' > '数据 1.bin'"#;
const LONG: &str = r#"seq 5000 | sed 's/.*/export const value& = compute(&, "text") \/\/ note/' > 'src/生成 的.js'
printf '\000' > logo.bin; git mv README.md READ.md; git add -A; git commit -qm Generate"#;

fn question() -> String {
    format!("{}\n\nMay I **DROP** the table afterwards?", "All rows are copied. ".repeat(300))
}

fn reply(request: &Request) -> Reply {
    let (id, brief) = (request.ticket_id().unwrap_or_default(), request.brief().unwrap_or_default());
    match (brief["task"].as_str().unwrap_or_default(), request.results.len()) {
        (task, 0) if task.contains(COMMENT) => Reply::bash(REVISE),
        (task, 1) if task.contains(COMMENT) => stock::done(id, "Revised.", &[]),
        ("Hostile", 0) => Reply::bash(HOSTILE),
        ("Hostile", 1) => stock::done(id, "Made.", &["page.html", "picture.svg", "notes.md", "数据 1.bin"]),
        ("Long", 0) => Reply::bash(LONG),
        ("Long", 1) => stock::done(id, "Generated.", &[]),
        ("Break it", 0) => Reply::bash("echo '}' >> src/cart.js; git commit -qam Break"),
        ("Break it", _) => stock::done(id, "All is well.", &[]),
        ("Ask \u{202e}first", 0) => stock::report(id, "blocked", &question()),
        ("Fail once" | "Fail twice", 0) => stock::report(id, "failed", "It cannot be done."),
        (diff::TASK, _) => diff::reply(request),
        (super::notes::TASK, 0) => super::notes::report(id),
        _ if request.is_from(DESK) => Reply::Hold,
        _ if brief["goal"].is_object() => goal::reply(request),
        _ => shop::reply(request),
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_change_is_reviewed_and_landed_in_the_browser() -> Result<()> {
    let folder = tempfile::tempdir_in(paths::scratch()?)?;
    let (repository, attached) = (folder.path().join("shop"), folder.path().join("invoice.txt"));
    // Larger than a message to the engine can be.
    fs::write(&attached, "A cent off.\n".repeat(1_500_000))?;
    let prices = json!({"deepseek-flash": {"input": 0.3, "output": 1.2}});
    let mut project = shop::project(&repository)?;
    project["preview"] = json!(PREVIEW);
    let config = json!({"panelActions": true, "projects": {"shop": project}, "prices": prices, "currency": "USD"});
    let model = Model::start(async |request| {
        chat::reply(&request).or_else(|| inbox::reply(&request)).unwrap_or_else(|| reply(&request))
    })
    .await?;
    let mut browser = Browser::start()?;
    let mut harness = Harness::scripted(&model).config(config).start().await?;
    open(&mut browser, &harness, "en").await?;

    let unopened = harness.create_router(concierge_testkit::ROUTER).await?;
    let revised = scenario(a_change_is_filed_and_sent_back(&mut browser, &harness, &attached)).await?;
    scenario(a_change_is_previewed_landed_and_reverted(&mut browser, &harness, &repository, &revised)).await?;
    let (ids, asking) = scenario(failures_are_dismissed_and_a_schedule_is_run(&mut browser, &harness)).await?;
    scenario(awkward_results_are_shown_safely(&mut browser, &ids, &asking)).await?;
    scenario(the_page_comes_back_after_a_kill(&mut browser, &mut harness, &ids)).await?;
    scenario(goal::a_goal_is_planned_approved_and_landed(&mut browser, &harness, &repository)).await?;
    scenario(results_are_shown_in_chinese(&mut browser, &harness, &ids)).await?;
    scenario(stats::each_figure_opens_its_tickets(&mut browser, &harness, &revised)).await?;
    scenario(stats::the_command_line_and_a_router_get_the_figures(&harness, &model, &asking)).await?;
    scenario(super::notes::suggestions_are_taken_and_notes_are_kept(&mut browser, &harness)).await?;
    scenario(super::projects::a_project_is_added_changed_and_removed(&mut browser, &harness)).await?;
    scenario(chat::a_chat_that_nobody_wrote_in_shows_its_notices(&mut browser, &harness, &model, &unopened)).await?;
    scenario(chat::a_router_that_only_says_ok_hides_nothing(&mut browser, &harness, &model)).await?;
    inbox::nothing_is_lost_or_done_twice(&mut browser, &harness).await?;
    scenario(diff::comments_files_and_words_stay_true(&mut browser, &harness, &repository)).await
}

/// Returns the Ticket of the second revision, whose page stays open.
async fn a_change_is_filed_and_sent_back(browser: &mut Browser, harness: &Harness, attached: &Path) -> Result<String> {
    let cli = harness.cli();
    let first =
        string(&browser.step("files", json!({"text": shop::ROUNDING, "project": "shop", "file": attached})).await?)?;
    browser.step("seesOneResult", json!(shop::ROUNDING)).await?;
    browser.step("comments", json!({"title": shop::ROUNDING, "line": 6, "text": COMMENT})).await?;
    assert_eq!(harness.worker_file(&first, ".attached/invoice.txt")?.len(), 18_000_000);
    browser.step("poses", Value::Null).await?;
    browser.step("looksRight", json!("review")).await?;
    // The pause keeps the reviser open until the second comment is sent.
    cli.run(&["pause"]).await?;
    let second = string(&browser.step("requestsChanges", json!("Nearly there.")).await?)?;
    assert_eq!(browser.step("commentsAgain", json!({"line": 5, "text": SECOND_COMMENT})).await?, json!(second));
    cli.run(&["resume"]).await?;
    cli.reaches(&second, "done").await?;
    let to_review = get(harness, "").await?.1["workload"]["toReview"].take();
    assert_eq!(json!([to_review[0]["id"], to_review[1]]), json!([second, null]));
    let told = cli.run(&["ticket", "show", &second]).await?["ticket"]["intent"].take();
    assert_eq!(told, json!(format!("Nearly there.\n\nsrc/cart.js:6\n> {COMMENTED}\n\n{COMMENT}")));

    let comments = json!([{"code": COMMENTED, "text": COMMENT}, {"code": "items.reduce", "text": SECOND_COMMENT}]);
    browser.step("seesWhatChanged", json!({"comments": comments, "untouched": "README.md"})).await?;
    browser.step("comparesRevisions", json!({"from": 2, "to": 1, "added": COMMENTED})).await?;
    Ok(second)
}

async fn a_change_is_previewed_landed_and_reverted(
    browser: &mut Browser,
    harness: &Harness,
    repository: &Path,
    id: &str,
) -> Result<()> {
    let cart = repository.join("src/cart.js");
    let before = fs::read_to_string(&cart)?;
    let link = string(&browser.step("previews", json!(REVISED)).await?)?;
    let printed = harness.cli().command().args(["ticket", "preview", id]).output().await?;
    assert_eq!(String::from_utf8(printed.stdout)?, format!("{link}\n"));
    browser.step("looksRight", json!("preview")).await?;

    browser.step("lands", Value::Null).await?;
    assert_mentions(&fs::read_to_string(&cart)?, &["items.reduce", REVISED]);

    let reason = "Finance rounds each line.";
    browser.step("beginsToRevert", json!(reason)).await?;
    browser.step("looksRight", json!("revert")).await?;
    browser.step("reverts", json!(reason)).await?;
    assert_eq!(fs::read_to_string(&cart)?, before);
    Ok(())
}

async fn failures_are_dismissed_and_a_schedule_is_run(
    browser: &mut Browser,
    harness: &Harness,
) -> Result<(Vec<String>, String)> {
    let cli = harness.cli();
    let mut ids = Vec::new();
    for (text, flags, status) in [
        ("Hostile", &[][..], "done"),
        ("Long", &["--project", "shop"], "done"),
        ("Break it", &["--project", "shop"], "failed"),
        ("Fail once", &[], "failed"),
        ("Fail twice", &[], "failed"),
    ] {
        ids.push(string(&cli.run(&[&["ticket", "add", text], flags].concat()).await?["ticket_id"])?);
        cli.reaches(&ids[ids.len() - 1], status).await?;
    }
    browser.step("back", Value::Null).await?;
    sees(browser, &["Fail twice"]).await?;
    browser.step("dismissesTwiceAndUndoes", Value::Null).await?;
    browser.step("seesNoRowUnderAWrongLabel", Value::Null).await?;
    cli.run(&["schedule", "add", "--id", "orders", "--cron", "0 9 1 1 *", shop::CHART]).await?;
    browser.step("click", json!("Run now")).await?;
    let asking = cli.add("Ask \u{202e}first").await?;
    browser.step("click", json!("Cost by day")).await?;
    sees(browser, &["Ask [U+202E]first", "Needs your answer", "0 9 1 1 *", "Done just now"]).await?;
    browser.step("click", json!("New Ticket")).await?;
    browser.step("looksRight", json!("desk")).await?;
    Ok((ids, asking))
}

async fn awkward_results_are_shown_safely(browser: &mut Browser, ids: &[String], asking: &str) -> Result<()> {
    browser
        .step("follows", json!({"ticket": asking, "texts": ["May I DROP the table afterwards? Your answer"]}))
        .await?;
    browser.step("follows", json!({"ticket": ids[0], "texts": ["Made."]})).await?;
    browser.step("opensHostileFiles", json!({"binary": [255, 0, 254]})).await?;
    let texts = ["src/生成 的.js +5000", "README.md → READ.md", "A binary file"];
    browser.step("follows", json!({"ticket": ids[1], "texts": texts})).await?;
    let scrolled = browser.step("scrollsThroughALongDiff", json!(5000)).await?;
    println!("5,000 lines: {scrolled}");
    assert!(scrolled["drawn"].as_u64().is_some_and(|lines| lines <= 300), "{scrolled}");
    browser
        .step("follows", json!({"ticket": ids[2], "texts": ["Check failed", "SyntaxError", "done was refused"]}))
        .await?;
    Ok(())
}

async fn the_page_comes_back_after_a_kill(browser: &mut Browser, harness: &mut Harness, ids: &[String]) -> Result<()> {
    let cli = harness.cli();
    browser.step("keepScripts", Value::Null).await?;
    browser.step("opensOtherTabs", json!(ids[0])).await?;
    harness.keep_port()?;
    harness.kill().await?;
    sees(browser, &["The plugin cannot be reached"]).await?;
    harness.start().await?;
    browser.step("findsOtherTabsBack", Value::Null).await?;
    cli.run(&["ticket", "dismiss", &ids[2]]).await?;
    sees(browser, &["Break it", "Dismissed"]).await?;
    Ok(())
}

async fn results_are_shown_in_chinese(browser: &mut Browser, harness: &Harness, ids: &[String]) -> Result<()> {
    let cli = harness.cli();
    open(browser, harness, "zh").await?;
    browser
        .step("follows", json!({"ticket": ids[2], "texts": ["检查未通过", "“完成”被退回", "项目的检查以状态 1 退出"]}))
        .await?;
    browser.step("looksRight", json!("failed")).await?;
    let chart = cli.tickets().await?.into_iter().find(|ticket| ticket["schedule"] == "orders").unwrap_or_default();
    browser.step("follows", json!({"ticket": chart["id"], "texts": ["The last week was the busiest."]})).await?;
    browser.step("looksRight", json!("files")).await.map(drop)
}
