//! Links through which the operator's browser reaches a server that runs in a sandbox.

use std::time::Duration;

use async_trait::async_trait;

use crate::outbound::sandbox::Entrance;

pub trait Links: Send + Sync {
    /// Opens a link to the server that will listen on this port. It shares no origin and no cookie with anything else.
    fn open(&self, port: u16) -> Result<Box<dyn Link>, String>;
}

/// Dropping a link closes it.
#[async_trait]
pub trait Link: Send + Sync {
    fn url(&self) -> String;

    /// The entrance with which the server's command must run.
    fn entrance(&self) -> Entrance;

    /// The time since anything passed through the link, or since it was opened.
    fn idle(&self) -> Duration;

    /// Whether the server accepts a connection now.
    async fn is_answered(&self) -> bool;
}
