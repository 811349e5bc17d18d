//! Where working directories lie on disk, and the file operations that the `files` and `git` adapters both need.
//!
//! A worker can put anything into its directory, so none of these operations follows a link.

pub mod copy;
pub mod copy_record;
pub mod handles;
pub mod layout;
pub mod remove;
pub mod usage;

use std::io;

use concierge_ports::why::{Why, WhyError};

/// Runs file operations on a thread that may block.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::other).flatten()
}

/// The reason that an error carries as a [`WhyError`], or else the system's words as a quote.
pub fn why_failed(error: &io::Error) -> Why {
    let own = error.get_ref().and_then(|inner| inner.downcast_ref::<WhyError>());
    own.map_or_else(|| Why::quote(error), |WhyError(why)| why.clone())
}
