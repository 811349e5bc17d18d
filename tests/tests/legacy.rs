//! Opening a database file: one of the JavaScript plugin, one that must be refused, and one that others use too.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use concierge_ports::inbound::tools::Ask;
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Origin;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::traits::{Commits, InstallationStore, TicketQuery, TicketStore};
use concierge_sqlite::{EngineLock, FORMAT, SqliteStore};
use concierge_tests::{ROUTER, World, session};
use rusqlite::Connection;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::types::Value;
use tempfile::{TempDir, tempdir};

const V2: &str = include_str!("../../fixtures/legacy/v2.sql");
const ADDITIONS: [&str; 3] = [
    include_str!("../../fixtures/legacy/v3.sql"),
    include_str!("../../fixtures/legacy/v4.sql"),
    include_str!("../../fixtures/legacy/v5.sql"),
];
const BACKUP: &str = "concierge.sqlite.before-v6";

/// Each table's rows in stored order, and each row's values by column.
type Dump = BTreeMap<String, Vec<BTreeMap<String, Value>>>;

fn script(version: usize) -> String {
    V2.to_owned() + &ADDITIONS[..version - 2].concat()
}

fn database(sql: &str) -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("concierge.sqlite");
    Connection::open(&path).unwrap().execute_batch(&format!("PRAGMA synchronous = OFF; {sql}")).unwrap();
    (folder, path)
}

/// Leaves what `sql` writes in the WAL, as a process that is killed does.
fn write_and_die(path: &Path, sql: &str) {
    let db = Connection::open(path).unwrap();
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    db.execute_batch(sql).unwrap();
}

fn dump(path: &Path) -> Dump {
    let db = Connection::open(path).unwrap();
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    let rows = |table: &str| {
        let mut select = db.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let columns: Vec<_> = select.column_names().into_iter().map(String::from).collect();
        let rows =
            select.query_map([], |row| columns.iter().map(|name| Ok((name.clone(), row.get(&**name)?))).collect());
        rows.unwrap().map(Result::unwrap).collect()
    };
    let mut tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let tables = tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap);
    let all = tables.chain(["sqlite_schema", "pragma_user_version"].map(String::from));
    all.map(|table| (table.clone(), rows(&table))).collect()
}

/// Tables, columns and later rows may have been added, and nothing else.
fn assert_kept(original: &Dump, now: &Dump, case: &str) {
    let is_data = |table: &str| !table.starts_with("sqlite_") && !table.starts_with("pragma_");
    for (table, rows) in original.iter().filter(|(table, _)| is_data(table)) {
        assert!(now[table].len() >= rows.len(), "{case}: {table} lost rows");
        for (before, after) in rows.iter().zip(&now[table]) {
            for (column, value) in before {
                assert_eq!(after.get(column), Some(value), "{case}: {table}.{column}");
            }
        }
    }
}

/// Every table's columns and every index, whichever way the file came by them.
fn shape(path: &Path) -> String {
    let parts = "SELECT group_concat(part, char(10) ORDER BY part) FROM (
        SELECT concat_ws(' ', s.type, s.name, c.name, c.type, c.\"notnull\", c.dflt_value, c.pk) AS part
        FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c
        UNION SELECT 'version ' || user_version FROM pragma_user_version)";
    Connection::open(path).unwrap().query_row(parts, [], |row| row.get(0)).unwrap()
}

async fn assert_upgrades(sql: &str, case: &str) {
    let (_fresh_folder, fresh) = database("");
    SqliteStore::open(&fresh).await.unwrap();
    let (folder, path) = database(sql);
    let original = dump(&path);

    let world = World::over(folder, Settings::default()).await;

    assert_kept(&original, &dump(&path), case);
    assert_eq!(dump(&path.with_file_name(BACKUP)), original, "{case}");
    assert_eq!(shape(&path), shape(&fresh), "{case}");
    let tickets = world.store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap();
    assert_eq!(tickets.iter().map(|ticket| ticket.revision).collect::<Vec<_>>(), [1; 4], "{case}");
}

#[tokio::test]
async fn each_version_is_backed_up_and_keeps_every_value() {
    for version in 2..=5 {
        assert_upgrades(&script(version), &format!("v{version}")).await;
    }
}

#[tokio::test]
async fn an_upgrade_that_stopped_after_any_statement_is_completed() {
    let mut sql = V2.to_owned();
    for statement in ADDITIONS.iter().flat_map(|file| file.split_inclusive(";\n")) {
        sql += statement;
        assert_upgrades(&sql, statement).await;
    }
}

#[tokio::test]
async fn rows_that_are_only_in_the_wal_are_kept_and_backed_up() {
    let (_folder, path) = database(V2);
    write_and_die(&path, &ADDITIONS.concat());
    let original = dump(&path);
    SqliteStore::open(&path).await.unwrap();
    assert_kept(&original, &dump(&path), "after a kill");
    assert_eq!(dump(&path.with_file_name(BACKUP)), original);
}

#[tokio::test]
async fn old_tickets_can_be_read_and_joined() {
    let mut world = World::over(database(&script(5)).0, Settings::default()).await;

    let damaged = world.ticket(&"t-damaged".into()).await;
    assert_eq!((damaged.origin, damaged.blocked_retries, damaged.leads.len()), (Origin::Source, 2, 0));
    let running = world.ticket(&"t-running".into()).await;
    assert_eq!(running.leads, ["先看日志", "src/lexer.rs"]);
    assert_eq!(running.nudged_at, Some(Timestamp(1_750_000_040_000)));
    for (reference, text) in [
        ("ticket:t-00000001", "整理季度报表"),
        ("ticket:t-damaged", "Oil the hinges"),
        ("report:t-00000001", "报表已整理 🙂"),
        ("report:t-running", "A bare summary"),
        ("blob:blob-0000000b", "译成中文"),
    ] {
        let content = world.read(&session(ROUTER), reference).await.unwrap();
        assert!(content.contains(text), "{reference}: {content}");
    }
    world.restart().await;
    // The first request was spilled. The second's blob is lost, which leaves its first message.
    for (text, expected) in [("docs/manual.md 也要校对", "t-queued"), ("Document src/parser.rs too", "t-running")] {
        let routed = world.route(&session(ROUTER), Ask { text: text.into(), ..Ask::default() }).await;
        assert!(matches!(&routed, Routed::Thread { ticket_id, .. } if ticket_id.as_str() == expected), "{routed:?}");
    }
}

#[tokio::test]
async fn opening_again_changes_nothing() {
    for version in 2..=5 {
        let (folder, path) = database(&script(version));
        let world = World::over(folder, Settings::default()).await;
        let state = || (dump(&path), fs::read(path.with_file_name(BACKUP)).unwrap());
        let before = state();
        SqliteStore::open(&path).await.unwrap().check_integrity().await.unwrap();
        world.core.adopt().await.unwrap();
        assert!(state() == before, "v{version}");
    }
}

#[tokio::test]
async fn a_new_file_is_at_the_latest_format_and_has_no_backup() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("状态 dir/concierge.sqlite");
    SqliteStore::open(&path).await.unwrap();
    assert_eq!(dump(&path)["pragma_user_version"][0]["user_version"], Value::Integer(FORMAT));
    assert!(!path.with_file_name(BACKUP).exists());
}

async fn assert_refused(path: &Path, cause: &str) {
    // SQLite makes an empty WAL merely to read.
    let bytes = || [path.to_owned(), path.with_extension("sqlite-wal")].map(|file| fs::read(file).unwrap_or_default());
    let before = bytes();
    let error = SqliteStore::open(path).await.err().unwrap().to_string();
    assert!(error.contains(path.to_str().unwrap()) && error.contains(cause), "{error}");
    assert!(bytes() == before, "the file changed: {error}");
    assert!(!path.with_file_name(BACKUP).exists(), "{error}");
}

#[tokio::test]
async fn a_newer_file_is_refused_untouched() {
    let newer = format!("PRAGMA user_version = {}", FORMAT + 1);
    let (_folder, path) = database(&(script(5) + &newer));
    assert_refused(&path, "newer").await;

    let (_folder, path) = database(&script(5));
    write_and_die(&path, &newer);
    assert_refused(&path, "newer").await;
}

#[tokio::test]
async fn a_foreign_file_is_refused_untouched() {
    for sql in [
        "CREATE TABLE recipe (name TEXT)",
        "CREATE TABLE recipe (name TEXT); PRAGMA user_version = 6",
        "CREATE TABLE ticket (id INTEGER PRIMARY KEY, seat TEXT)",
        "PRAGMA user_version = 3",
        "CREATE TABLE ticket (id INTEGER PRIMARY KEY, thread_key TEXT)",
    ] {
        let (_folder, path) = database(sql);
        assert_refused(&path, "not one of dsh-concierge").await;
    }
}

#[tokio::test]
async fn a_corrupt_file_is_refused_untouched() {
    const PAGE: usize = 4096;
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| *bytes = "这不是数据库\n".into(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[100..PAGE].fill(0xff),
        |bytes| bytes[3 * PAGE..4 * PAGE].fill(0xff),
    ];
    for damage in damages {
        let (_folder, path) = database(&script(5));
        let mut bytes = fs::read(&path).unwrap();
        damage(&mut bytes);
        fs::write(&path, bytes).unwrap();
        assert_refused(&path, "corrupt").await;
    }
}

fn remember(key: &str) -> Change {
    Change { writes: vec![Write::Remember { key: key.into(), value: "seen".into() }] }
}

#[tokio::test(flavor = "multi_thread")]
async fn two_opens_at_once_share_one_upgrade() {
    for sql in [String::new(), script(2), script(5)].iter().cycle().take(30) {
        let (_folder, path) = database(sql);
        let original = dump(&path);
        let (first, second) = tokio::try_join!(SqliteStore::open(&path), SqliteStore::open(&path)).unwrap();

        first.commit(remember("shared")).await.unwrap();
        assert_eq!(second.remembered("shared").await, Ok(Some("seen".into())));
        assert_kept(&original, &dump(&path), "opened twice at once");
        if !sql.is_empty() {
            assert_eq!(dump(&path.with_file_name(BACKUP)), original);
        }
    }
}

#[test]
fn a_second_engine_is_refused_until_the_first_ends() {
    let folder = tempdir().unwrap();
    let state_dir = folder.path();
    assert!(!EngineLock::is_held(state_dir));

    let first = EngineLock::acquire(state_dir).unwrap();
    let error = EngineLock::acquire(state_dir).unwrap_err().to_string();
    assert!(error.contains("another engine") && error.contains(state_dir.to_str().unwrap()), "{error}");
    assert!(EngineLock::is_held(state_dir));

    drop(first);
    assert!(!EngineLock::is_held(state_dir));
    EngineLock::acquire(state_dir).unwrap();
}

#[tokio::test]
async fn changes_ticks_for_own_and_foreign_commits() {
    let (_folder, path) = database("");
    let (ours, theirs) = (SqliteStore::open(&path).await.unwrap(), SqliteStore::open(&path).await.unwrap());
    let mut changes = ours.changes();

    for round in 0..3 {
        changes.mark_unchanged();
        ours.commit(remember(&format!("own {round}"))).await.unwrap();
        assert!(changes.has_changed().unwrap());

        changes.mark_unchanged();
        let key = format!("foreign {round}");
        theirs.commit(remember(&key)).await.unwrap();
        tokio::time::timeout(Duration::from_secs(10), changes.changed()).await.unwrap().unwrap();
        assert_eq!(ours.remembered(&key).await, Ok(Some("seen".into())));
    }
}
