//! What every store must do. A case sees only the ports, and starts on an empty store.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod board;
mod channels;
mod commits;
mod content;
mod decisions;
mod hosts;
mod installation;
mod outbox;
mod pruning;
mod records;
mod results;
mod routers;
mod schedules;
mod search;
mod slots;
mod sources;
mod threads;
mod tickets;

use concierge_sqlite::SqliteStore;
use concierge_testkit::postgres::Database;
use concierge_tests::open_postgres;

/// Runs every case on the store that `$open` makes, beside the place where it lives.
/// A case left out of the list is dead code.
macro_rules! contract {
    ($store:ident, $open:expr) => {
        contract! { @cases $store, $open,
            board: [
                counts_and_lists_agree_with_the_rows,
                a_counted_search_agrees_with_a_walk,
                a_search_is_plain_text,
                a_board_is_of_one_moment,
                slots_backlog_and_verdicts,
            ]
            channels: [
                a_message_is_queued_once_and_keeps_its_text,
                revisions_guard_a_message,
                a_standing_alert_is_not_announced_again,
                lists_follow_the_state,
                a_message_waits_behind_earlier_ones_on_its_thread,
            ]
            commits: [
                a_broken_guard_fails_the_whole_change,
                writes_see_the_earlier_ones_of_their_change,
                a_failed_change_does_not_harm_concurrent_ones,
                a_race_for_a_revision_has_one_winner,
            ]
            content: [messages, reports, blobs, edges, log]
            decisions: [
                every_field_of_a_decision_comes_back,
                a_trigger_is_decided_once,
                pending_decisions_go_by_their_schedule,
                policies_never_change,
            ]
            hosts: [
                revisions_guard_a_host,
                a_host_finds_what_is_bound_to_it_or_free_to_take,
                a_check_of_the_installation_is_ordered_against_a_change,
                long_keys_are_kept_and_a_race_makes_one_edge,
            ]
            outbox: [lanes_keep_the_order_of_commits, deferring_keeps_the_place, voiding_empties_one_lane]
            pruning: [a_filtered_trigger_keeps_only_its_id, the_log_of_a_ticket_that_still_matters_stays]
            results: [
                every_field_of_a_result_comes_back,
                revisions_guard_a_result,
                attached_contents_are_listed_and_dropped_one_by_one,
                a_part_keeps_its_bytes_until_it_is_replaced,
            ]
            routers: [router_rows, ask_memos, waiting_notices, a_key_is_posted_once, dropping_progress, routers_with_mail]
            search: [each_word_is_plain_text_in_any_field, closed_tickets_are_found_like_open_ones, filters_order_and_counts]
            schedules: [
                every_field_of_a_schedule_comes_back,
                revisions_and_the_nonce_guard_a_schedule,
                the_next_has_an_ended_run_or_the_earliest_time,
            ]
            slots: [each_host_has_its_own_limit, an_earlier_round_frees_nothing, a_race_never_exceeds_the_limit]
            sources: [
                the_operator_and_the_traffic_write_different_fields,
                a_null_config_leaves_the_stored_one,
                sources_are_ordered_by_their_bytes,
                revisions_guard_a_source,
                a_check_is_ordered_against_a_change,
                removing_takes_only_its_own_subscriptions,
                tallies,
            ]
            installation: [installation_row, daily_spend, spending, alerts, remembered_texts, a_text_is_replaced_only_as_it_was_read]
            threads: [
                every_field_of_a_trigger_comes_back,
                a_race_for_a_trigger_makes_one_ticket,
                a_search_of_triggers_goes_on_where_it_stopped,
                triggers_are_filtered_newest_first,
                revisions_guard_a_thread,
                followers_go_by_the_order_of_subscribing,
                watched_threads,
                a_thread_may_close_twice,
            ]
            tickets: [
                every_field_comes_back,
                an_update_writes_all_but_the_fixed_fields,
                queries_filter_order_and_limit,
                ties_go_by_insertion,
                queries_follow_updates,
                artefact_keys_are_replaced,
                results_are_found_by_their_state,
                the_latest_landed_come_first_and_the_reverted_not_at_all,
                subscriptions,
            ]
        }
    };
    (@cases $store:ident, $open:expr, $($topic:ident: [$($case:ident),* $(,)?])*) => {
        mod $store {$(
            mod $topic {$(
                #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
                async fn $case() {
                    use crate::*;
                    let (store, _place) = $open.await;
                    $topic::$case(std::sync::Arc::new(store)).await;
                }
            )*}
        )*}
    };
}

contract!(sqlite, async {
    let folder = tempfile::tempdir().unwrap();
    (SqliteStore::open(&folder.path().join("concierge.sqlite")).await.unwrap(), folder)
});
contract!(sqlite_in_memory, async { (SqliteStore::in_memory().unwrap(), ()) });
contract!(postgres, async {
    let database = Database::new().unwrap();
    (open_postgres(&database).await.unwrap(), database)
});
