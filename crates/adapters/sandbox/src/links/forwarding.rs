//! Passing the requests for a link's own name on to its server, WebSockets included.

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use concierge_ports::outbound::sandbox::Entrance;
use concierge_ports::why::{self, Locale, Why};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper::upgrade::{self, OnUpgrade};
use hyper::{Request, Response, StatusCode, header};
use hyper_util::rt::TokioIo;
use reqwest::Body;
use tokio::io::copy_bidirectional;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_util::io::{InspectReader, InspectWriter};

use crate::network::certificates::Failure;
use crate::network::loopback;
use crate::network::proxy::{self, Stream};

pub struct Forwarder {
    /// The only `Host` that is served, with its port.
    pub host: String,
    pub entrance: Entrance,
    used_at: Mutex<Instant>,
}

impl Forwarder {
    pub fn new(host: String, entrance: Entrance) -> Self {
        Self { host, entrance, used_at: Mutex::new(Instant::now()) }
    }

    pub fn idle(&self) -> Duration {
        self.used_at.lock().unwrap_or_else(PoisonError::into_inner).elapsed()
    }

    fn note_use(&self) {
        *self.used_at.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    pub async fn connect(&self) -> io::Result<Box<dyn Stream>> {
        #[cfg(target_os = "linux")]
        if let Some(server) = crate::linux::entrance::enter(&self.entrance).await? {
            return Ok(Box::new(server));
        }
        Ok(Box::new(loopback::connect(loopback::sockets(), self.entrance.port).await?))
    }

    pub async fn serve(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        proxy::accept(listener, move |browser| {
            while connections.try_join_next().is_some() {}
            connections.spawn(self.clone().serve_connection(browser));
        })
        .await;
    }

    async fn serve_connection(self: Arc<Self>, browser: TcpStream) {
        let service = service_fn(move |request: Request<Incoming>| self.clone().answer(request));
        let connection = hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(browser), service);
        drop(connection.with_upgrades().await);
    }

    /// The name is checked for each request, since a client may use one connection for several names.
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Body>, Infallible> {
        if !self.is_for_own_host(&request) {
            return Ok(refusal(StatusCode::MISDIRECTED_REQUEST, &why::link_has_other_host()));
        }
        let forwarded = self.forward(request).await;
        Ok(forwarded.unwrap_or_else(|error| refusal(StatusCode::BAD_GATEWAY, &why::link_not_answered(error))))
    }

    fn is_for_own_host(&self, request: &Request<Incoming>) -> bool {
        let hosts: Vec<_> = request.headers().get_all(header::HOST).iter().collect();
        matches!(hosts.as_slice(), [only] if only.as_bytes().eq_ignore_ascii_case(self.host.as_bytes()))
    }

    /// The `Host` stays as it is. Development servers allow names under `.localhost`, and build their redirects from it.
    async fn forward(self: Arc<Self>, mut request: Request<Incoming>) -> Result<Response<Body>, Failure> {
        let server = self.connect().await?;
        let server = self.noting_use(server);
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(server)).await?;
        tokio::spawn(connection.with_upgrades());
        let browser = upgrade::on(&mut request);
        let mut response = sender.send_request(request).await?;
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            tokio::spawn(join(browser, upgrade::on(&mut response)));
        }
        Ok(response.map(Body::wrap))
    }

    /// Wraps a connection so that traffic in either direction counts as a use of the link.
    fn noting_use(self: Arc<Self>, server: Box<dyn Stream>) -> Box<dyn Stream> {
        let note = move |bytes: &[u8]| {
            if !bytes.is_empty() {
                self.note_use();
            }
        };
        Box::new(InspectWriter::new(InspectReader::new(server, note.clone()), note))
    }
}

async fn join(browser: OnUpgrade, server: OnUpgrade) -> Result<(), Failure> {
    let mut browser = TokioIo::new(browser.await?);
    let mut server = TokioIo::new(server.await?);
    copy_bidirectional(&mut browser, &mut server).await?;
    Ok(())
}

/// The link does not know its reader's language, so it answers in both.
fn refusal(status: StatusCode, why: &Why) -> Response<Body> {
    proxy::text(status, [Locale::English, Locale::Chinese].map(|locale| why.words(locale)).join("\n"))
}
