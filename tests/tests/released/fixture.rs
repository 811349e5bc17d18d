//! The databases in `fixtures/released`, seen through a store and past it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use concierge_ports::outbound::repositories::WorkTree;
use concierge_ports::records::checkout::{Project, branch_of};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::traits::{Store, TicketQuery};
use concierge_postgres::PostgresStore;
use concierge_sql::TABLES;
use concierge_sqlite::SqliteStore;
use concierge_testkit::postgres::Database;
use concierge_tests::{TOKEN, World};
use rusqlite::Connection;
use serde_json::{Map, Value};
use tempfile::TempDir;
use tokio::sync::watch::Receiver;

pub type Row = Map<String, Value>;

/// The dumps of the two databases that one build wrote.
pub struct Release {
    sqlite: &'static str,
    postgres: &'static str,
}

pub const VERSION_1_0_0: Release = Release {
    sqlite: include_str!("../../../fixtures/released/sqlite-v6.sql"),
    postgres: include_str!("../../../fixtures/released/postgres-v1.sql"),
};

pub const COMMIT_427A0DB: Release = Release {
    sqlite: include_str!("../../../fixtures/released/427a0db/sqlite-v12.sql"),
    postgres: include_str!("../../../fixtures/released/427a0db/postgres-v7.sql"),
};

pub enum Fixture {
    Sqlite(TempDir),
    Postgres(Database),
}

impl Fixture {
    pub fn sqlite(release: &Release) -> Self {
        let fixture = Self::Sqlite(tempfile::tempdir().unwrap());
        fixture.execute(release.sqlite).unwrap();
        fixture.execute("PRAGMA journal_mode = WAL").unwrap();
        fixture
    }

    pub fn postgres(release: &Release) -> Self {
        let database = Database::new().unwrap();
        database.execute(release.postgres).unwrap();
        Self::Postgres(database)
    }

    pub fn file(&self) -> PathBuf {
        let Self::Sqlite(folder) = self else { panic!("only SQLite has a file") };
        folder.path().join("concierge.sqlite")
    }

    /// As an operator's SQL shell would.
    pub fn execute(&self, sql: &str) -> anyhow::Result<()> {
        match self {
            Self::Sqlite(_) => Ok(Connection::open(self.file())?.execute_batch(sql)?),
            Self::Postgres(database) => {
                database.execute(&format!("SET search_path = concierge, public; {sql}")).map(drop)
            }
        }
    }

    /// On a connection with the settings that version 1.0.0 gives its own.
    pub fn execute_as_released(&self, sql: &str) -> anyhow::Result<()> {
        self.execute(&match self {
            Self::Sqlite(_) => format!("PRAGMA journal_size_limit = 65536000; {sql}"),
            Self::Postgres(_) => format!("SET search_path = concierge; {sql}"),
        })
    }

    pub fn rows(&self, table: &str) -> Vec<Row> {
        let texts = match self {
            Self::Sqlite(_) => {
                let db = Connection::open(self.file()).unwrap();
                // JSON cannot hold a BLOB.
                let pairs = r#"SELECT group_concat(format(iif(type = 'BLOB', '%Q, hex("%w")', '%Q, "%w"'), name, name))
                    FROM pragma_table_info(?)"#;
                let pairs: String = db.query_row(pairs, [table], |row| row.get(0)).unwrap();
                let mut select = db.prepare(&format!("SELECT json_object({pairs}) FROM {table}")).unwrap();
                select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
            }
            Self::Postgres(database) => {
                database.execute(&format!("SELECT to_json(whole) FROM concierge.{table} whole")).unwrap()
            }
        };
        texts.iter().map(|text| serde_json::from_str(text).unwrap()).collect()
    }

    pub fn dump(&self) -> BTreeMap<&'static str, Vec<Row>> {
        TABLES.into_iter().map(|table| (table, self.rows(table))).collect()
    }

    pub async fn open(&self) -> Arc<dyn Store> {
        self.open_later(&[]).await.unwrap().0
    }

    /// As a build would that has these migrations after today's.
    pub async fn open_later(&self, later: &[&'static str]) -> anyhow::Result<(Arc<dyn Store>, Receiver<()>)> {
        self.open_with([self.migrations(), later].concat()).await
    }

    pub fn migrations(&self) -> &'static [&'static str] {
        match self {
            Self::Sqlite(_) => concierge_sqlite::MIGRATIONS,
            Self::Postgres(_) => concierge_postgres::MIGRATIONS,
        }
    }

    pub async fn open_with(&self, migrations: Vec<&'static str>) -> anyhow::Result<(Arc<dyn Store>, Receiver<()>)> {
        Ok(match self {
            Self::Sqlite(_) => {
                let store = SqliteStore::open_with(&self.file(), migrations.leak()).await?;
                (Arc::new(store.clone()), store.changes())
            }
            Self::Postgres(database) => {
                let (address, password) = (database.url.parse().unwrap(), database.password.as_deref().map(Into::into));
                let store = PostgresStore::open_with(&address, password.as_ref(), &migrations).await?;
                (Arc::new(store.clone()), store.changes())
            }
        })
    }

    /// The host that wrote the database, with these settings and with no Session or clone yet.
    pub async fn bare_host(&self, later: &[&'static str], settings: Settings) -> World<Arc<dyn Store>> {
        let (host, home) = match self {
            Self::Sqlite(_) => ("local", ""),
            Self::Postgres(_) => ("builder-1", "builder-1:/state (00000001)"),
        };
        let settings = Settings { host: host.into(), home: home.into(), ..settings };
        let (store, changes) = self.open_later(later).await.unwrap();
        let world = World::new().await.beside(store, changes, settings);
        world.outside.secrets.lock().unwrap().insert("token".into(), TOKEN.into());
        world
    }

    /// The host of version 1.0.0, as it is just before its engine starts again.
    pub async fn host(&self, later: &[&'static str]) -> World<Arc<dyn Store>> {
        let site = Project {
            path: "/projects/site".into(),
            setup: Some("setup".into()),
            check: Some("check".into()),
            github: Some("acme/site".into()),
            pull_requests: true,
            ..Project::default()
        };
        let projects = [("site".into(), site)].into();
        let world = self.bare_host(later, Settings { concurrency: 2, projects, ..Settings::default() }).await;
        let tickets = tickets(&*world.store).await;
        world.clock.set(tickets.iter().map(|ticket| ticket.updated_at).max().unwrap());
        for session in tickets.iter().filter_map(|ticket| ticket.session_id.as_ref()) {
            world.sessions.with(session, |_| ());
        }
        let checking = titled(&*world.store, "Fix the footer").await.id;
        let tree = WorkTree { branch: branch_of(&checking), commit: "c2".into(), uncommitted: Vec::new() };
        world.repositories.trees.lock().unwrap().insert(checking, tree);
        world
    }
}

/// Fields may have been added at any depth, also to JSON in a text, and nothing else.
pub fn keeps(now: &Value, before: &Value) -> bool {
    match (now, before) {
        (Value::Object(now), Value::Object(before)) => {
            before.iter().all(|(name, before)| now.get(name).is_some_and(|now| keeps(now, before)))
        }
        (Value::Array(now), Value::Array(before)) => {
            now.len() == before.len() && now.iter().zip(before).all(|(now, before)| keeps(now, before))
        }
        (Value::String(now), Value::String(before)) if now != before => {
            matches!((now.parse(), before.parse()), (Ok(now), Ok(before)) if keeps(&now, &before))
        }
        // SQLite has no booleans.
        (Value::Bool(now), Value::Number(_)) => *before == u8::from(*now),
        _ => now == before,
    }
}

/// The oldest first.
pub async fn tickets(store: &dyn Store) -> Vec<Ticket> {
    let mut tickets = store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap();
    tickets.reverse();
    tickets
}

pub async fn titled(store: &dyn Store, title: &str) -> Ticket {
    tickets(store).await.into_iter().find(|ticket| ticket.title == title).unwrap()
}

/// Makes a test for each store from functions that take a [`Fixture`] of that [`Release`].
macro_rules! on_both {
    ($release:ident: $($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn sqlite() {
                super::$name($crate::fixture::Fixture::sqlite(&$crate::fixture::$release)).await;
            }

            #[tokio::test]
            async fn postgres() {
                super::$name($crate::fixture::Fixture::postgres(&$crate::fixture::$release)).await;
            }
        }
    )*};
}
pub(crate) use on_both;
