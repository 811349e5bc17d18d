//! A history's way from SQLite to PostgreSQL.

use std::sync::Arc;

use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Status;
use concierge_ports::store::board::{BoardQuery, Listing, Order, Slice, TicketClass, Window};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::{Store, TicketQuery};
use concierge_postgres::PostgresStore;
use concierge_sql::{Page, RowCounts, tables};
use concierge_sqlite::SqliteStore;
use concierge_testkit::postgres::Database;
use concierge_tests::{ROUTER, World, mention, open_postgres};

async fn copy(from: &SqliteStore, to: &PostgresStore, host: &str, meddle: fn(&mut Page)) -> StoreResult<RowCounts> {
    let (import, (sender, mut pages)) = (to.import().await?, tokio::sync::mpsc::channel::<Page>(1));
    let take = async {
        while let Some(mut page) = pages.recv().await {
            page.rename_host(&"local".into(), &host.into())?;
            meddle(&mut page);
            import.add(page).await?;
        }
        Ok(())
    };
    let (counts, ()) = tokio::try_join!(from.export(sender), take)?;
    import.finish(&counts).await.map(|()| counts)
}

/// What a reader sees, with its host's name taken out.
async fn seen(store: &dyn Store, host: &str) -> String {
    let tickets = store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap();
    let mut seen = format!("{tickets:#?}");
    for ticket in &tickets {
        let (id, all) = (&ticket.id, u32::MAX);
        let texts = (store.messages(id, all).await, store.reports(id, all).await, store.log(id, all).await);
        seen += &format!("{texts:#?} {:#?}", store.edges_from(&format!("ticket:{id}"), all).await);
    }
    let listing = Listing {
        classes: vec![TicketClass { test: false, status: Status::Done, needy: false }],
        window: Window::EVER,
        search: Some("PAINTED".into()),
        order: Order::Created,
        slice: Slice { offset: 0, limit: 9 },
    };
    let board = BoardQuery { windows: vec![Window::EVER], listings: vec![listing], ..BoardQuery::default() };
    let own = (store.slots(&host.into()).await, store.lane_heads(&host.into()).await, store.hosts().await);
    let rest =
        (store.sources().await, store.outbounds(None, 9).await, store.installation().await, store.tallies().await);
    let mail = (store.routers_with_mail(&host.into()).await, store.schedules().await);
    format!("{seen} {own:#?} {rest:#?} {mail:#?} {:#?}", store.board(board).await)
        .replace(&format!("\"{host}\""), "HOST")
}

#[tokio::test]
async fn a_copy_reads_as_its_source_and_work_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let file = rusqlite::Connection::open(folder.path().join("concierge.sqlite")).unwrap();
    file.execute_batch(include_str!("../harness/original_v5.sql")).unwrap();
    let twice =
        "INSERT INTO ref_edge (from_ref, to_ref, kind, created_at) VALUES ('a', 'b', 'c', 1.5), ('a', 'b', 'c', 2)";
    let world = World::over(folder, Settings { concurrency: 9, ..Settings::default() }).await;
    file.execute_batch(twice).unwrap();
    let names = "SELECT group_concat(name, ' ' ORDER BY name) FROM sqlite_schema
        WHERE type = 'table' AND name NOT IN ('census', 'spending_sum', 'sqlite_sequence') AND name NOT GLOB 'search_*'";
    assert_eq!(file.query_row(names, [], |row| row.get(0)), Ok(tables().join(" ")), "every table is copied");

    world.core.keep_lease().await.unwrap();
    world.core.recover().await.unwrap();
    world.add_source("chat", "team", &["alice"]).await;
    let access =
        concierge_ports::inbound::intake::Intake::door(&world.core, "chat", "/chat/team").await.unwrap().unwrap();
    let event = mention("1", "ops:1", "alice", "A NUL \0 and a \x01");
    concierge_ports::inbound::intake::Intake::receive(&world.core, &access, event, None).await.unwrap();
    let (done, open) = (world.file(&"长\0".repeat(400_000)).await, world.file("Mow the lawn").await);
    world.directories.put(&done, "photo", Vec::from_iter(0..=255));
    world.report(&done, ReportState::Done, "Painted \0 it").await.unwrap();
    world.add_schedule(&concierge_tests::session(ROUTER), "yearly", "0 0 1 1 *").await;
    world.report(&open, ReportState::Progress, "Half").await.unwrap();
    let scan: Vec<u8> = (0..=250).cycle().take(4_000_001).collect();
    let files = [world.directories.offer("scan", &scan)];
    concierge_ports::inbound::tools::Tools::send(
        &world.core,
        &concierge_ports::inbound::caller::Caller::Operator,
        &open,
        "See",
        &files,
    )
    .await
    .unwrap();

    let database = Database::new().unwrap();
    let target = open_postgres(&database).await.unwrap();
    let lose_a_row = |page: &mut Page| page.rows.truncate(if page.table == "route_log" { 1 } else { usize::MAX });
    let error = copy(&world.store, &target, "moved", lose_a_row).await.unwrap_err().to_string();
    assert!(error.contains("table route_log got 1 rows"), "{error}");
    copy(&world.store, &target, "moved", |_| ()).await.unwrap();
    assert_eq!(seen(&target, "moved").await, seen(&world.store, "local").await);

    let settings = Settings { host: "moved".into(), home: "a machine".into(), ..world.settings.clone() };
    let mut moved = world.beside(Arc::new(target.clone()), target.changes(), settings);
    moved.core.keep_lease().await.unwrap();
    moved.restart().await;
    assert_eq!(moved.core.result_file(&done, "photo").await.unwrap().content, Vec::from_iter(0..=255));
    assert!(moved.directories.content(&open, ".attached/scan") == Some(scan));
    moved.report(&open, ReportState::Done, "Mown").await.unwrap();
    assert!(moved.heard(ROUTER).await.iter().any(|notice| notice["summary"] == "Mown"));
}
