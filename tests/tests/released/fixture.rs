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

pub enum Fixture {
    Sqlite(TempDir),
    Postgres(Database),
}

impl Fixture {
    pub fn sqlite() -> Self {
        let fixture = Self::Sqlite(tempfile::tempdir().unwrap());
        fixture.execute(include_str!("../../../fixtures/released/sqlite-v6.sql")).unwrap();
        fixture.execute("PRAGMA journal_mode = WAL").unwrap();
        fixture
    }

    pub fn postgres() -> Self {
        let database = Database::new().unwrap();
        database.execute(include_str!("../../../fixtures/released/postgres-v1.sql")).unwrap();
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
                let pairs = "SELECT group_concat(format('%Q, \"%w\"', name, name)) FROM pragma_table_info(?)";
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
        Ok(match self {
            Self::Sqlite(_) => {
                let migrations = [concierge_sqlite::MIGRATIONS, later].concat().leak();
                let store = SqliteStore::open_with(&self.file(), migrations).await?;
                (Arc::new(store.clone()), store.changes())
            }
            Self::Postgres(database) => {
                let migrations = [concierge_postgres::MIGRATIONS, later].concat();
                let (address, password) = (database.url.parse().unwrap(), database.password.as_deref().map(Into::into));
                let store = PostgresStore::open_with(&address, password.as_ref(), &migrations).await?;
                (Arc::new(store.clone()), store.changes())
            }
        })
    }

    /// The host that wrote the database, as it is just before its engine starts again.
    pub async fn host(&self, later: &[&'static str]) -> World<Arc<dyn Store>> {
        let (host, home) = match self {
            Self::Sqlite(_) => ("local", ""),
            Self::Postgres(_) => ("builder-1", "builder-1:/state (00000001)"),
        };
        let site = Project {
            path: "/projects/site".into(),
            setup: Some("setup".into()),
            check: Some("check".into()),
            github: Some("acme/site".into()),
            pull_requests: true,
            ..Project::default()
        };
        let projects = [("site".into(), site)].into();
        let settings =
            Settings { host: host.into(), home: home.into(), concurrency: 2, projects, ..Settings::default() };
        let (store, changes) = self.open_later(later).await.unwrap();
        let world = World::new().await.beside(store, changes, settings);
        world.outside.secrets.lock().unwrap().insert("token".into(), TOKEN.into());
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

/// The oldest first.
pub async fn tickets(store: &dyn Store) -> Vec<Ticket> {
    let mut tickets = store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap();
    tickets.reverse();
    tickets
}

pub async fn titled(store: &dyn Store, title: &str) -> Ticket {
    tickets(store).await.into_iter().find(|ticket| ticket.title == title).unwrap()
}

/// Makes a test for each store from functions that take a [`Fixture`].
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn sqlite() {
                super::$name($crate::fixture::Fixture::sqlite()).await;
            }

            #[tokio::test]
            async fn postgres() {
                super::$name($crate::fixture::Fixture::postgres()).await;
            }
        }
    )*};
}
pub(crate) use on_both;
