//! The PostgreSQL store on a test's database.

use concierge_ports::store::error::StoreResult;
use concierge_postgres::PostgresStore;
use concierge_testkit::postgres::Database;

pub async fn open_postgres(database: &Database) -> StoreResult<PostgresStore> {
    PostgresStore::open(&database.url.parse().unwrap(), database.password.as_deref().map(Into::into).as_ref()).await
}
