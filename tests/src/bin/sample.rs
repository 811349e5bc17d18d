//! `sample STATE_DIR REPLY_URL`, for `cargo xtask run --sample`. As a program of its own, it keeps the core out of
//! what `xtask` must compile before it can do anything.

use anyhow::{Result, bail};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [state_dir, reply_url] = arguments.as_slice() else { bail!("usage: sample STATE_DIR REPLY_URL") };
    concierge_tests::sample::fill(state_dir.as_ref(), jiff::tz::TimeZone::system(), reply_url).await
}
