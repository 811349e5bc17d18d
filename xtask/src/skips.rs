//! Tests that this machine cannot run.

use anyhow::Result;
use concierge_testkit::{chromium, postgres};

use crate::system;

/// The suite that runs in the real Harness.
pub const HARNESS: &str = "harness";

pub struct Skip {
    suite: &'static str,
    /// How their names begin.
    prefix: &'static str,
    pub reason: &'static str,
}

impl Skip {
    pub fn covers(&self, suite: &str, test: &str) -> bool {
        self.suite == suite && test.starts_with(self.prefix)
    }
}

/// Installs the system packages that it can, and returns what still cannot run.
pub fn after_installing(has_database: bool) -> Result<Vec<Skip>> {
    let mut skips = Vec::new();
    if !system::provide(&[system::SANDBOX, system::PROCESS_TOOLS, system::CURL])?.is_empty() {
        skips.push(Skip {
            suite: HARNESS,
            prefix: "",
            reason: "the tests in the real Harness, for want of system packages",
        });
    }
    if !system::provide(&[system::GIT_LFS])?.is_empty() || !system::works(&["git", "lfs", "version"]) {
        let all = [("clones", "large_files::"), (HARNESS, "projects::large_files::")];
        skips.extend(all.map(|(suite, prefix)| Skip { suite, prefix, reason: "tests that need git-lfs" }));
    }
    if !system::provide_new_git() {
        skips.push(Skip {
            suite: "clones",
            prefix: "new_git::",
            reason: "the test that needs git 2.54 or later, or micromamba to install it",
        });
    }
    if !system::provide(&[system::ALERTMANAGER])?.is_empty() || !cfg!(target_os = "linux") {
        skips.push(Skip {
            suite: HARNESS,
            prefix: "sources::real_tools::",
            reason: "the test that needs Debian's Alertmanager",
        });
    }
    if !system::provide(&[system::OPENSSL])?.is_empty() {
        skips.push(Skip {
            suite: "github",
            prefix: "accounts::",
            reason: "the tests that need openssl for an App's key",
        });
    }
    if chromium().is_none() {
        system::provide(&[system::BROWSER])?;
    }
    if chromium().is_none() {
        skips.push(Skip {
            suite: HARNESS,
            prefix: "panel::",
            reason: "the browser tests, for want of Chromium on PATH",
        });
    }
    if !system::works(&["unshare", "--map-root-user", "--mount", "true"]) {
        skips.push(Skip {
            suite: HARNESS,
            prefix: "full_disk::",
            reason: "the full-disk test, which needs a mount namespace",
        });
    }
    if !system::provide(&[system::POSTGRES])?.is_empty() || postgres::binaries().is_none() {
        let reason = "tests that need PostgreSQL's binaries";
        let always = [(HARNESS, "hosts::"), ("postgres", "own_server::")];
        let others = [("contracts", "postgres::"), ("simulation", "postgres::"), ("postgres", "")];
        let all = always.into_iter().chain(others.into_iter().filter(|_| !has_database));
        skips.extend(all.map(|(suite, prefix)| Skip { suite, prefix, reason }));
    }
    if !system::provide(&[system::POOLER])?.is_empty() || postgres::binaries().is_none() || !cfg!(target_os = "linux") {
        skips.push(Skip { suite: "postgres", prefix: "pooler::", reason: "the test that needs Debian's PgBouncer" });
    }
    Ok(skips)
}
