//! What Tickets leave behind.

use std::sync::Arc;

use concierge_ports::records::result::{
    ChangedFile, Changes, CheckLog, Commit, LeftOut, Manifest, ResultFile, ResultPart, StoredResult,
};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Store;
use concierge_ports::why::{self, Why};

use crate::records::*;

fn stored(revision: u64, gap: &str) -> StoredResult {
    let manifest = Manifest { gaps: vec![Why::quote(gap)], ..Manifest::default() };
    StoredResult { ticket: "t".into(), revision, manifest }
}

fn put(result: StoredResult) -> Write {
    Write::PutResult(Box::new(result))
}

fn put_part(ticket: &str, part: &ResultPart, content: &[u8]) -> Write {
    Write::PutResultPart { ticket: ticket.into(), part: part.clone(), content: content.into() }
}

pub async fn every_field_of_a_result_comes_back(store: Arc<dyn Store>) {
    let (odd, kind) = (|| ODD_TEXT.to_owned(), Some("image/png".into()));
    let changes = Changes {
        from: "a".into(),
        commit: "b".into(),
        commits: vec![Commit { id: "b".into(), author: odd(), message: odd() }],
        commits_total: 300,
        files: vec![ChangedFile {
            path: odd(),
            renamed_from: Some(odd()),
            added: Some(0),
            removed: None,
            old_picture: None,
            new_picture: Some(odd()),
        }],
        files_total: 2_000,
        is_cut: true,
    };
    let manifest = Manifest {
        stored_at: Some(Timestamp(5)),
        files: vec![ResultFile { path: odd(), bytes: Some(u64::MAX), kind, left_out: Some(LeftOut::TooLarge) }],
        changes: Some(changes),
        check: Some(CheckLog { commit: "b".into(), passed: true, is_cut: true, is_running: false }),
        since_previous: None,
        gaps: vec![why::no_diff(ODD_TEXT)],
        has_unlisted_files: true,
        is_stand_in: true,
    };
    let full = StoredResult { manifest, ..stored(1, "") };
    commit(&store, [put(full.clone())]).await;

    assert_eq!(store.result(&"t".into()).await, Ok(Some(full)));
    assert_eq!(store.result(&"u".into()).await, Ok(None));
}

pub async fn revisions_guard_a_result(store: Arc<dyn Store>) {
    assert_each_conflicts(&store, [put(stored(2, "early"))]).await;
    assert_one_winner(race(&store, (0..4).map(|_| vec![put(stored(1, "first"))])).await);
    assert_each_conflicts(&store, [put(stored(1, "again")), put(stored(3, "ahead"))]).await;
    commit(&store, [put(stored(2, "second"))]).await;
    assert_eq!(store.result(&"t".into()).await, Ok(Some(stored(2, "second"))));
}

pub async fn attached_contents_are_listed_and_dropped_one_by_one(store: Arc<dyn Store>) {
    let (first, seal) = (ResultPart::Piece(0), ResultPart::Seal);
    let keys = ["attached/1/a", "attached/1/ab", "attached", "t"];
    commit(&store, keys.iter().flat_map(|key| [put_part(key, &first, b"1"), put_part(key, &seal, b"")])).await;
    let listed = async || std::collections::BTreeSet::from_iter(store.attached_contents().await.unwrap());
    assert_eq!(store.attached_contents().await.unwrap().len(), 2);

    commit(&store, [keys[0], "attached/never"].map(|key| Write::DropParts(key.into()))).await;
    assert_eq!(listed().await, [keys[1].into()].into());
    assert_eq!(store.result_part(&keys[0].into(), &first).await, Ok(None));
    assert_eq!(store.result_part(&keys[1].into(), &seal).await, Ok(Some(Vec::new())));
}

pub async fn a_part_keeps_its_bytes_until_it_is_replaced(store: Arc<dyn Store>) {
    let every_byte: Vec<u8> = (0..=255).cycle().take(3_000_000).collect();
    let longest: String = (0..666).filter_map(|at| char::from_u32(0x4e00 + at * 31)).collect();
    let parts = [
        (ResultPart::Diff, &b"\\x00 \x01\x01"[..]),
        (ResultPart::CheckLog, b""),
        (ResultPart::File("diff".into()), &every_byte),
        (ResultPart::File("Diff".into()), b"upper"),
        (ResultPart::File(ODD_TEXT.into()), b"odd"),
        (ResultPart::File(longest), b"long"),
    ];
    commit(&store, [put_part("t", &ResultPart::Diff, b"an earlier try"), put_part("u", &ResultPart::Diff, b"u")]).await;
    commit(&store, parts.iter().map(|(part, content)| put_part("t", part, content))).await;

    for (part, content) in parts {
        assert!(store.result_part(&"t".into(), &part).await == Ok(Some(content.into())), "{part:?}");
    }
    assert_eq!(store.result_part(&"u".into(), &ResultPart::Diff).await, Ok(Some(b"u".into())));
    assert_eq!(store.result_part(&"u".into(), &ResultPart::CheckLog).await, Ok(None));
}
