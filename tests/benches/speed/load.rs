//! Load from many callers at once, each of which waits for its answer before it calls again.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

pub const CONNECTIONS: usize = 64;
const WARM_UP: Duration = Duration::from_secs(1);
pub const MEASURED: Duration = Duration::from_secs(4);

/// Calls a second.
pub async fn rate<C>(callers: Vec<C>, call: impl AsyncFn(&mut C) -> Result<()>) -> Result<f64> {
    let (start, call) = (Instant::now() + WARM_UP, &call);
    let counts = try_join_all(callers.into_iter().map(async |mut caller| {
        let mut count = 0;
        while Instant::now() < start + MEASURED {
            call(&mut caller).await?;
            count += u32::from((start..start + MEASURED).contains(&Instant::now()));
        }
        anyhow::Ok(count)
    }));
    Ok(f64::from(counts.await?.iter().sum::<u32>()) / MEASURED.as_secs_f64())
}

/// A kept-alive connection. A full HTTP client would take a large share of the two cores that it measures.
pub struct Connection(BufReader<TcpStream>);

impl Connection {
    pub async fn many(port: u16) -> Result<Vec<Self>> {
        try_join_all(
            (0..CONNECTIONS).map(async |_| Ok(Self(BufReader::new(TcpStream::connect(("127.0.0.1", port)).await?)))),
        )
        .await
    }

    pub async fn post(&mut self, path: &str, body: &str, expected: u64) -> Result<()> {
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/json\r\ncontent-length: {}",
            body.len()
        );
        self.0.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).await?;
        let mut head = String::new();
        while self.0.read_line(&mut head).await? > 2 {}
        ensure!(head.starts_with(&format!("HTTP/1.1 {expected}")), "{head}");
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).context("no length")?;
        self.0.read_exact(&mut vec![0; length.parse()?]).await?;
        Ok(())
    }
}
