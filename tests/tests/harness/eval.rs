//! The scoring of `cargo xtask eval`.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use concierge_testkit::eval::{self, Call, Cases, Script, Stage, Tally};
use concierge_testkit::{Harness, Model, package, paths};
use serde_json::{Value, json};

#[test]
fn every_label_passes_the_right_script_and_fails_the_wrong_one() -> Result<()> {
    let cases = Cases::load(&[], &[])?;
    assert!(cases.router.len() + cases.assessor.len() >= 60);
    for case in &cases.router {
        let [right, wrong] = [Script::Right, Script::Wrong].map(|script| script.turn(case));
        assert_eq!(eval::fault(case, &right.0, &right.1), None, "{}", case.id);
        assert_ne!(eval::fault(case, &wrong.0, &wrong.1), None, "{}", case.id);
    }
    Ok(())
}

#[test]
fn looking_is_free_and_every_other_call_counts() -> Result<()> {
    let case = Cases::load(&["pause-zh".into()], &[])?.router.remove(0);
    let is_right = |calls: Value| {
        Ok::<_, anyhow::Error>(eval::fault(&case, &serde_json::from_value::<Vec<Call>>(calls)?, "").is_none())
    };
    let pause = |ticket| json!({"tool": "superagent_control", "args": {"action": "pause", "ticket_id": ticket}});
    let schedule = |action| json!({"tool": "superagent_schedule", "args": {"action": action}});
    assert!(is_right(json!([{"tool": "superagent_list"}, schedule("list"), pause("")]))?);
    assert!(!is_right(json!([pause("t-1")]))?);
    assert!(!is_right(json!([pause(""), pause("")]))?);
    assert!(!is_right(json!([pause(""), schedule("disable")]))?);
    Ok(())
}

#[test]
fn a_call_that_would_not_have_worked_earns_no_point() -> Result<()> {
    let is_right = |id: &str, spoil: &dyn Fn(&mut Call, &mut String)| {
        let case = Cases::load(&[id.into()], &[])?.router.remove(0);
        let (mut calls, mut answer) = Script::Right.turn(&case);
        spoil(&mut calls[0], &mut answer);
        anyhow::Ok(eval::fault(&case, &calls, &answer).is_none())
    };
    for (id, name, value, expected) in [
        ("schedule-en", "tz", json!("Asia/Shanghai"), false),
        ("schedule-en", "cron", json!("10 9 * * *"), false),
        ("later-en", "not_before", json!("2027-01-31T23:00+08:00"), false),
        ("ask-en", "budget_tokens", json!(100), false),
        ("ask-en", "ticket_id", json!("t-1"), false),
        ("ask-en", "title", json!("Photos"), true),
        ("ask-en", "priority", json!("normal"), true),
    ] {
        let got = is_right(id, &|call, _| drop(call.args.insert(name.into(), value.clone())))?;
        assert_eq!(got, expected, "{id} with {name}");
    }
    assert!(!is_right("status-zh", &|call, _| call.is_fruitless = true)?);
    assert!(!is_right("status-zh", &|_, answer| *answer = r#"{"name": "ask", "arguments": {}}"#.into())?);
    Ok(())
}

#[test]
fn a_case_that_cannot_be_run_leaves_the_others_their_score() {
    let mut tally = Tally::default();
    assert_eq!(tally.count("first", Err(anyhow!("no pictures"))), "NO SCORE  first: no pictures");
    tally.count("second", Ok(None));
    tally.count("third", Ok(Some("it gave no answer".into())));
    assert_eq!(tally.to_string(), "1 of 2, and 1 with no score");
}

#[tokio::test]
async fn scripted_models_get_their_known_scores_and_change_nothing() -> Result<()> {
    let dir = tempfile::tempdir_in(paths::scratch()?)?;
    let stage = Stage::set(dir.path(), package::under_test()?).await?;
    let right = ["status-en", "cancel-en", "picture-en", "notice-question", "accept-01"];
    let wrong = ["answer-zh", "notice-done", "ignore-01"];
    let cases = Arc::new(Cases::load(
        &right.iter().chain(&wrong).map(|id| id.to_string()).collect::<Vec<_>>(),
        &stage.scene.tickets,
    )?);
    let is_wrong = move |text: &str| wrong.iter().any(|id| text.contains(id));
    let known = cases.clone();
    let model = Model::start(move |request| {
        let assessed = known.assessor.iter().find(|case| request.texts.concat().contains(&case.neutral_id()));
        let about = assessed.map(|case| case.id.clone()).or(request.session.clone()).unwrap_or_default();
        std::future::ready(if is_wrong(&about) { Script::Wrong } else { Script::Right }.reply(&known, &request))
    })
    .await?;
    let harness = stage.start(Harness::scripted(&model), None).await?;
    let before = harness.cli().tickets().await?;

    for case in &cases.router {
        let fault = stage.try_router(&harness, case).await?;
        assert_eq!(fault.is_some(), is_wrong(&case.id), "{}: {fault:?}", case.id);
    }
    assert_eq!(harness.cli().tickets().await?, before);
    let listed = model.requests_from("status-en").remove(1).new_results[0].json()?;
    assert_eq!((&listed["totals"]["all"], &listed["totals"]["needs_operator"]), (&json!(6), &json!(4)));
    assert!(listed["tickets"].to_string().contains("May I drop the table orders_old?"), "{listed}");

    eval::listen_for(&harness, &cases.assessor).await?;
    for case in &cases.assessor {
        let fault = eval::try_assessor(&harness, case).await?;
        assert_eq!(fault.is_some(), is_wrong(&case.id), "{}: {fault:?}", case.id);
    }
    assert!(model.exchanges().iter().all(|each| !each.request.texts.concat().contains("assess-")), "a label was sent");
    assert_eq!((cases.router.len(), cases.assessor.len()), (6, 2));
    assert!(model.exchanges().iter().all(|each| each.request.ticket_id().is_none()), "a worker ran");
    Ok(())
}
