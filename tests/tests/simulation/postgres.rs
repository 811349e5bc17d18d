//! The same seeds on PostgreSQL, where each must end exactly as it does on SQLite.

use std::sync::Arc;

use concierge_testkit::postgres::Database;
use concierge_tests::open_postgres;

use crate::run::{Plan, simulate, simulate_on};
use crate::{THREE_HOSTS, check_seeds};

fn on_both(seed: u64, plan: Plan) -> String {
    let database = Database::new().unwrap();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let (store, _entered) = (runtime.block_on(open_postgres(&database)).unwrap(), runtime.enter());
    let outcome = simulate_on(store.changes(), Arc::new(store), seed, plan);
    assert!(outcome == simulate(seed, Plan { is_traced: false, ..plan }), "it ends otherwise on SQLite: {outcome}");
    outcome
}

fn check(quick_seeds: u64, flags: &str, plan: Plan) {
    // Keeps the server up between seeds.
    let _database = Database::new().unwrap();
    check_seeds(quick_seeds, flags, on_both, plan);
}

#[test]
fn the_invariants_hold_on_one_host() {
    check(2, "--postgres ", Plan::default());
}

#[test]
fn the_invariants_hold_on_three_hosts() {
    check(1, "--postgres --hosts ", THREE_HOSTS);
}
