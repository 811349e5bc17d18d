//! A diff that does something else to each file, and that changes under the operator's comments.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use concierge_testkit::{Browser, Harness, Reply, Request, stock, until};
use serde_json::{Value, json};

use super::{get, open, post};
use crate::support::string;

pub const TASK: &str = "Sort out __init__.py";
const QUESTION: &str = r"Keep build/**/*.js, src/**/*.ts, __main__.py and C:\tmp\_old?";
const ANSWER: &str = "Keep them all.";

/// The two pictures are one and two pixels wide.
const BASE: &str = r"
echo iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg== | base64 -d > dot.png
printf '\000a' > gone.bin; printf '\000b' > kept.bin; echo full > full.txt; echo true > tool.sh; echo old > alias
git add dot.png gone.bin kept.bin full.txt tool.sh alias
git -c user.name=Operator -c user.email=operator@localhost commit -qm Prepare";
const CHANGE: &str = r"
echo iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAAAAADRSSBWAAAAC0lEQVR4nGNgYAAAAAMAAbitOmMAAAAASUVORK5CYII= | base64 -d > dot.png
rm gone.bin alias; printf '\000c' > kept.bin; printf '\000new one' > new.bin; : > full.txt; : > blank.txt
chmod +x tool.sh; ln -s tool.sh link; ln -s app.txt alias; printf 'alpha\nbeta\n' > app.txt
git add -A; git commit -qm Sort";
const SHIFT_LINES: &str = r"printf 'first\nalpha\nbeta\n' > app.txt; git commit -qam Shift";

pub fn reply(request: &Request) -> Reply {
    let id = request.ticket_id().unwrap_or_default();
    let is_answered = request.texts.iter().any(|text| text.contains(ANSWER));
    match (request.results.len(), is_answered) {
        (0, _) => Reply::bash(CHANGE),
        (1, _) => stock::report(id, "blocked", QUESTION),
        (2, true) => Reply::bash(SHIFT_LINES),
        (3, true) => stock::done(id, "Sorted.", &[]),
        _ => Reply::text("Reported."),
    }
}

/// It takes the repository away, so it must be the last scenario that uses the project.
pub async fn comments_files_and_words_stay_true(
    browser: &mut Browser,
    harness: &Harness,
    repository: &Path,
) -> Result<()> {
    let cli = harness.cli();
    let mut prepare = Command::new("sh");
    prepare.args(["-ec", BASE]).current_dir(repository).env("GIT_CONFIG_GLOBAL", "/dev/null");
    ensure!(prepare.status()?.success(), "the base could not be prepared");
    let id = string(&cli.run(&["ticket", "add", TASK, "--project", "shop"]).await?["ticket_id"])?;
    open(browser, harness, "en").await?;
    browser.step("managesASchedule", Value::Null).await?;
    browser.step("sees", json!({"texts": [TASK, QUESTION]})).await?;

    browser.step("follows", json!({"ticket": id, "texts": ["Changes so far"]})).await?;
    for (section, text) in [("Question", QUESTION), ("Request", TASK), ("Timeline", QUESTION)] {
        browser.step("sees", json!({"section": section, "texts": [text]})).await?;
    }
    browser.step("commentsInTwoTabs", Value::Null).await?;
    assert_eq!(post(harness, json!({"action": "answer", "id": id, "text": ANSWER})).await?.0, 200);
    cli.reaches(&id, "done").await?;
    browser.step("findsCommentsOnTheirOwnLines", Value::Null).await?;

    let events = json!({
        "gone.bin": "Deleted",
        "new.bin": "Added",
        "kept.bin": "Changed",
        "full.txt": "Emptied",
        "blank.txt": "Added, and empty",
        "tool.sh": "Made executable",
        "link": "Added · A symbolic link",
        "alias": "Replaced by a symbolic link",
    });
    browser.step("readsWhatHappenedToEachFile", events).await?;
    browser.step("passesCheck", json!("kinds-of-change")).await?;

    until("the result to be stored", async || {
        Ok(get(harness, &format!("/ticket?id={id}")).await?.1["isStored"] == true)
    })
    .await?;
    fs::rename(repository, repository.with_extension("gone"))?;
    browser.step("seesPictureWidths", json!({"name": "dot.png", "widths": [1, 2]})).await.map(drop)
}
