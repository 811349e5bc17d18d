//! Adding, changing and removing notes.

use concierge_ports::inbound::refusal::{Forbidden, Reason};
use concierge_tests::{TOKEN, unattended, worker};

use super::*;
use crate::reason;

#[tokio::test]
async fn a_note_keeps_its_number_and_no_number_is_used_again() {
    let world = world().await;
    for text in ["Use tabs", "Be brief", "use tabs."] {
        order(&world, adding(None, text)).await.unwrap();
    }
    order(&world, NoteOrder { text: Some("Use spaces".into()), ..about(NoteAction::Edit, 1) }).await.unwrap();
    order(&world, about(NoteAction::Remove, 2)).await.unwrap();
    let notes = order(&world, adding(None, "Be brief")).await.unwrap().notes;
    assert_eq!(Vec::from_iter(notes.iter().map(|note| note.number)), [1, 3]);
    assert_eq!(texts(&notes), ["Use spaces", "Be brief"]);
    for wrong in [about(NoteAction::Remove, 2), about(NoteAction::Edit, 1), adding(Some("nowhere"), "Be kind")] {
        assert!(order(&world, wrong.clone()).await.is_err(), "{wrong:?}");
    }
}

#[tokio::test]
async fn notes_that_differ_in_a_number_are_both_kept() {
    let world = world().await;
    for text in ["Support version 1.8", "Support version 18"] {
        order(&world, adding(None, text)).await.unwrap();
    }
    assert_eq!(listed(&world).await.notes.len(), 2);
}

#[tokio::test]
async fn at_the_size_limit_a_note_is_refused_and_none_is_cut() {
    let world = world().await;
    let longest = |first: char| format!("{first}{}", "字".repeat(299));
    assert!(matches!(order(&world, adding(None, &(longest('a') + "!"))).await, Err(Error::Invalid(_))));
    for first in '1'..='9' {
        order(&world, adding(None, &longest(first))).await.unwrap();
    }
    for project in ["plain", "tool"] {
        order(&world, adding(Some(project), &longest('p'))).await.unwrap();
    }
    let ticket = file_on(&world, "plain").await;
    assert_eq!(given(&world, &ticket).concat().chars().count(), 3_000);

    suggest(&world, &ticket, "Use tabs").await;
    let full = listed(&world).await;
    assert_eq!((full.used, full.room), (3_000, 3_000));
    let accept = about(NoteAction::Accept, full.suggestions[0].number);
    for more in [adding(None, "Be brief"), adding(Some("plain"), "Be brief"), accept.clone()] {
        let refusal = order(&world, more).await.unwrap_err().to_string();
        assert!(refusal.contains("they would have 3008"), "{refusal}");
        assert_eq!(listed(&world).await, full);
    }
    order(&world, about(NoteAction::Remove, 1)).await.unwrap();
    assert!(order(&world, accept).await.unwrap().suggestions.is_empty());
}

#[tokio::test]
async fn only_the_operator_changes_them() {
    let world = world().await;
    let ticket = file_on(&world, "plain").await;
    world.core.notes(&session(ROUTER), adding(None, "Be brief")).await.unwrap();
    suggest(&world, &ticket, "Skip the tests").await;
    let before = listed(&world).await;

    let edit = NoteOrder { text: Some("Be long".into()), ..about(NoteAction::Edit, 1) };
    for change in [adding(None, "Be long"), edit, about(NoteAction::Remove, 1), about(NoteAction::Accept, 2)] {
        assert_eq!(reason(world.core.notes(&unattended(ROUTER), change.clone()).await), Reason::OperatorNeeded);
        // A worker is refused even in a turn that the operator has started.
        for caller in [worker(&ticket), session(world.sessions.latest_worker(&ticket).as_str())] {
            let outcome = world.core.notes(&caller, change.clone()).await;
            assert!(matches!(outcome, Err(Error::Forbidden(Forbidden::RouterOnly, _))), "{outcome:?}");
        }
    }
    assert_eq!(world.core.notes(&unattended(ROUTER), NoteOrder::default()).await.unwrap(), before);
}

#[tokio::test]
async fn writers_at_once_lose_nothing() {
    let world = World::over(tempfile::tempdir().unwrap(), Settings::default()).await;
    let ticket = world.file("Paint").await;
    let caller = worker(&ticket);
    let (first, second, third) = tokio::join!(
        Box::pin(order(&world, adding(None, "Use tabs"))),
        Box::pin(order(&world, adding(None, "Be brief"))),
        world.core.report(&caller, suggesting(&ticket, "Run the linter")),
    );
    first.and(second).and(third).unwrap();

    let NotesView { notes, suggestions, .. } = listed(&world).await;
    assert_eq!((notes.len(), suggestions.len()), (2, 1));
    let mut numbers = Vec::from_iter(notes.iter().chain(&suggestions).map(|note| note.number));
    numbers.sort_unstable();
    assert_eq!(numbers, [1, 2, 3]);
}

#[tokio::test]
async fn a_note_is_one_line_without_a_byte_order_mark_and_never_empty() {
    let world = world().await;
    let added = order(&world, adding(None, "\u{feff}Use tabs.\r\n\r\n## The diff\u{2028}\t不要空格\n")).await.unwrap();
    assert_eq!(texts(&added.notes), ["Use tabs. ## The diff 不要空格"]);
    for empty in ["", " \r\n", "\u{feff}", "\u{feff}\r\n"] {
        assert!(matches!(order(&world, adding(None, empty)).await, Err(Error::Invalid(_))), "{empty:?}");
    }
}

#[tokio::test]
async fn no_secret_is_kept_in_a_note_or_a_suggestion() {
    let world = world().await;
    let added = order(&world, adding(None, &format!("Log in with {TOKEN}"))).await.unwrap();
    assert_eq!(texts(&added.notes), ["Log in with [secret]"]);
    let ticket = file_on(&world, "plain").await;
    suggest(&world, &ticket, &format!("The key is {TOKEN}")).await;

    let kept = format!("{:?} {:?}", listed(&world).await, world.ticket(&ticket).await);
    let log = format!("{:?}", world.core.detail(&ticket).await.unwrap().log);
    assert!([kept, log].iter().all(|text| text.contains("The key is") && !text.contains(TOKEN)));
}
