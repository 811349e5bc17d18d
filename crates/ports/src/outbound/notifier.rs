//! Telling the operator, where they are, that something needs them.

use async_trait::async_trait;

use crate::records::channel::{Outbound, SendFailure};

/// Posts to `notifyUrl`.
#[async_trait]
pub trait Notifier: Send + Sync {
    async fn notify(&self, url: &str, message: &Outbound) -> Result<(), SendFailure>;
}
