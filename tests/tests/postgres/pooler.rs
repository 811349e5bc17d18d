//! The store behind PgBouncer.

use std::sync::Arc;

use concierge_ports::store::traits::InstallationStore;
use concierge_testkit::postgres::{Database, Pooler, Server};
use concierge_testkit::until;
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::own_server::open;
use crate::{PROMPTLY, remember};

async fn url_through(pooler: &Pooler, database: &Database) -> String {
    let listens = async || Ok(TcpStream::connect(("127.0.0.1", pooler.port)).await.is_ok());
    until("PgBouncer to listen", listens).await.unwrap();
    let mut url: reqwest::Url = database.url.parse().unwrap();
    url.set_port(Some(pooler.port)).unwrap();
    url.into()
}

#[tokio::test]
async fn session_mode_works_and_lost_settings_are_named() {
    let database = Database::on(Arc::new(Server::local().unwrap())).unwrap();
    let forgetful = database.server.pooler("pool_mode = transaction\nserver_reset_query_always = 1").unwrap();
    let error = open(&database, &url_through(&forgetful, &database).await).await.err().unwrap();
    assert!(error.contains("session mode"), "{error}");

    let pooler = database.server.pooler("pool_mode = session").unwrap();
    let url = url_through(&pooler, &database).await;
    // Its connection to the server goes back to the pool, and is used again below.
    remember(&open(&database, &url).await.unwrap(), &["first"]).await.unwrap();
    let (here, there) = (open(&database, &url).await.unwrap(), open(&database, &url).await.unwrap());
    let (mut changes, listener) = (there.changes(), there.clone());
    tokio::spawn(async move { listener.listen().await });
    changes.changed().await.unwrap();
    remember(&here, &["second"]).await.unwrap();
    timeout(PROMPTLY, changes.changed()).await.unwrap().unwrap();
    for key in ["first", "second"] {
        assert_eq!(there.remembered(key).await, Ok(Some("it".into())));
    }
}
