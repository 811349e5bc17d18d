//! The GitHub mock, as a far side.

use std::sync::Arc;

use concierge_github::GitHub;
use concierge_ports::outbound::source_kind::SourceKind;
use concierge_testkit::{GitHubMock, http_client};

use crate::{FarSide, Place};

const REPOSITORY: &str = "acme/widgets";

impl FarSide for GitHubMock {
    async fn start() -> Self {
        Self::start().await
    }

    fn kind(&self) -> Arc<dyn SourceKind> {
        Arc::new(GitHub::new(http_client().unwrap()))
    }

    fn flags(&self) -> Vec<(&'static str, String)> {
        vec![("account", Self::ACCOUNT.into()), ("api-base", self.api_base()), ("repo", REPOSITORY.into())]
    }

    fn secret(&self) -> &'static str {
        Self::TOKEN
    }

    fn write(&self, place: Place, author: &str, text: &str) -> String {
        let text = format!("@{} {text}", Self::ACCOUNT);
        match place {
            Place::Watched => self.open_issue(REPOSITORY, author, "An issue", &text),
            Place::Unwatched => self.open_issue("acme/other", author, "An issue", &text),
            Place::Thread(key) => {
                self.comment(key, author, &text);
                key.into()
            }
        }
    }

    fn replies(&self, thread: &str) -> Vec<String> {
        self.replies(thread)
    }

    fn fail_replies(&self, status: Option<u16>) {
        self.heal();
        status.into_iter().for_each(|status| self.fail("POST", status));
    }

    fn shift_clock(&self, seconds: i64) {
        self.shift_clock(seconds);
    }
}
