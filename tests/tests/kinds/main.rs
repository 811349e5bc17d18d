//! What every kind of Source must do, under the real core and store. A kind joins with a [`FarSide`] and one line.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod board;
mod board_side;
mod cases;
mod formats;
mod github_side;
mod open_places;
mod rig;
mod slack_side;
mod webhook_side;

use std::sync::Arc;

use concierge_ports::inbound::intake::Intake;
use concierge_ports::outbound::source_kind::SourceKind;

/// A new Thread, or one that is there.
#[derive(Clone, Copy)]
enum Place<'a> {
    Watched,
    /// Somewhere that the flags leave out.
    Unwatched,
    Thread(&'a str),
}

/// The service behind a kind, with the test playing its people.
trait FarSide {
    async fn start() -> Self;
    fn kind(&self) -> Arc<dyn SourceKind>;
    /// For `concierge source add`. The first is required.
    fn flags(&self) -> Vec<(&'static str, String)>;
    fn secret(&self) -> &'static str;
    /// Somebody addresses us. Returns the Thread, in the service's own terms.
    fn write(&self, place: Place, author: &str, text: &str) -> String;
    /// What people see of our replies there.
    fn replies(&self, thread: &str) -> Vec<String>;
    /// The status that each reply gets from now on, if not the usual one.
    fn fail_replies(&self, status: Option<u16>);
    /// For a kind that is posted to: posts everything so far, our own replies too, whether or not it did before.
    async fn push(&self, _intake: Arc<dyn Intake>) {}
    /// Has what is written until the next call count as that many seconds later.
    fn shift_clock(&self, seconds: i64);
}

macro_rules! contract {
    ($kind:ident, $far:ty) => {
        contract! { @cases $kind, $far,
            a_request_is_answered_on_its_thread,
            only_listed_people_in_watched_places_start_work,
            neither_a_replay_nor_our_own_reply_starts_work,
            history_starts_no_work,
            a_wrong_secret_lets_nothing_in_and_loses_nothing,
            a_failed_reply_says_whether_to_try_again,
            a_reply_sent_twice_is_seen_once,
            a_wrong_config_is_refused,
        }
    };
    (@cases $kind:ident, $far:ty, $($case:ident,)*) => {
        mod $kind {$(
            #[tokio::test]
            async fn $case() {
                crate::cases::$case(crate::rig::Rig::<$far>::start().await).await;
            }
        )*}
    };
}

contract!(webhook, crate::webhook_side::Bridge);
contract!(github, concierge_testkit::GitHubMock);
contract!(slack, concierge_testkit::SlackMock);
contract!(example, crate::board_side::Service);

#[test]
fn the_manual_shows_the_example_that_is_tested() {
    assert!(include_str!("../../../docs/add-a-source-kind.md").contains(include_str!("board.rs")));
}
