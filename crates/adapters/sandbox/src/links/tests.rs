//! A link in front of a server that the test plays.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Instant;

use concierge_ports::outbound::links::{Link, Links};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use url::Url;

use super::LoopbackLinks;
use crate::network::loopback;

const EMPTY_PAGE: &str = "HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n";

struct Scene {
    server: TcpListener,
    link: Box<dyn Link>,
    host: String,
    browser: TcpStream,
}

impl Scene {
    async fn with(server: TcpListener) -> Self {
        let link = LoopbackLinks.open(server.local_addr().unwrap().port()).unwrap();
        let (host, browser) = visit(&*link).await;
        Self { server, link, host, browser }
    }

    async fn new() -> Self {
        Self::with(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap()).await
    }

    /// Sends a request for the link's own name. Returns the server's end of its connection, and what arrived there.
    async fn request(&mut self, path: &str, headers: &str) -> (TcpStream, String) {
        send(&mut self.browser, &format!("GET {path} HTTP/1.1\r\nhost: {}\r\n{headers}\r\n", self.host)).await;
        let (mut served, _) = self.server.accept().await.unwrap();
        let request = head(&mut served).await;
        (served, request)
    }
}

/// Holds one port on each loopback address that this machine has, and listens on none. So whichever address a link
/// tries, it meets a socket of this test.
fn hold_port() -> (Vec<TcpSocket>, u16) {
    let mut held = Vec::new();
    let mut port = 0;
    for (socket, address) in loopback::sockets() {
        if socket.bind(SocketAddr::new(address, port)).is_ok() {
            port = socket.local_addr().unwrap().port();
            held.push(socket);
        }
    }
    (held, port)
}

/// Returns the link's `Host`, and a connection to its port.
async fn visit(link: &dyn Link) -> (String, TcpStream) {
    let url = Url::parse(&link.url()).unwrap();
    (url.authority().into(), TcpStream::connect((Ipv4Addr::LOCALHOST, url.port().unwrap())).await.unwrap())
}

async fn send(stream: &mut TcpStream, text: &str) {
    stream.write_all(text.as_bytes()).await.unwrap();
}

async fn read_through(stream: &mut TcpStream, end: &str) -> String {
    let mut bytes = Vec::new();
    while !bytes.ends_with(end.as_bytes()) {
        bytes.push(stream.read_u8().await.unwrap());
    }
    String::from_utf8(bytes).unwrap()
}

async fn head(stream: &mut TcpStream) -> String {
    read_through(stream, "\r\n\r\n").await
}

#[tokio::test]
async fn a_server_on_either_loopback_address_is_reached() {
    let (mut held, _) = hold_port();
    assert!(!held.is_empty());
    // The server on `::1` goes first, while the port on `127.0.0.1` is still held.
    while let Some(socket) = held.pop() {
        let server = socket.listen(8).unwrap();
        let mut scene = Scene::with(server).await;
        assert!(scene.host.contains(".localhost:"), "{}", scene.host);
        let (mut served, request) = scene.request("/page?a=1", "").await;
        assert_eq!(request, format!("GET /page?a=1 HTTP/1.1\r\nhost: {}\r\n\r\n", scene.host));
        send(&mut served, "HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nHello").await;
        assert!(read_through(&mut scene.browser, "\r\n\r\nHello").await.starts_with("HTTP/1.1 200"));
        assert!(scene.link.is_answered().await);
    }
}

#[tokio::test]
async fn another_host_is_turned_away_even_on_a_connection_that_was_served() {
    let mut scene = Scene::new().await;
    send(&mut scene.request("/first", "").await.0, EMPTY_PAGE).await;
    assert!(head(&mut scene.browser).await.starts_with("HTTP/1.1 200"));

    let own = scene.host.clone();
    let (name, port) = own.split_once(':').unwrap();
    let others = ["localhost", "127.0.0.1", "other.localhost"].map(|other| format!("{other}:{port}"));
    let before = Instant::now();
    for host in others.into_iter().chain([format!("{own}\r\nhost: localhost:{port}")]) {
        send(&mut scene.browser, &format!("GET /refused HTTP/1.1\r\nhost: {host}\r\ncookie: login=1\r\n\r\n")).await;
        let answer = read_through(&mut scene.browser, "。\n").await;
        assert!(answer.starts_with("HTTP/1.1 421") && !answer.contains(name), "{answer}");
    }
    let refusing = before.elapsed();
    assert!(scene.link.idle() >= refusing, "a refused request is no use of the link");
    assert!(scene.request("/next", "").await.1.starts_with("GET /next "), "the server got nothing in between");
}

#[tokio::test]
async fn an_upgraded_connection_carries_bytes_both_ways_and_they_count_as_use() {
    let mut scene = Scene::new().await;
    let upgrade = "connection: upgrade\r\nupgrade: websocket\r\n";
    let (mut served, request) = scene.request("/live", upgrade).await;
    assert!(request.contains("upgrade: websocket"), "{request}");
    send(&mut served, &format!("HTTP/1.1 101 Switching Protocols\r\n{upgrade}\r\n")).await;
    assert!(head(&mut scene.browser).await.starts_with("HTTP/1.1 101"));

    let mut ends = [&mut scene.browser, &mut served];
    for _ in 0..2 {
        let before = Instant::now();
        send(ends[0], "ping").await;
        assert_eq!(read_through(ends[1], "ng").await, "ping");
        assert!(scene.link.idle() <= before.elapsed());
        ends.reverse();
    }
}

#[tokio::test]
async fn a_link_says_when_its_server_does_not_answer() {
    let (_held, port) = hold_port();
    let link = LoopbackLinks.open(port).unwrap();
    assert!(!link.is_answered().await);
    let (host, mut browser) = visit(&*link).await;
    send(&mut browser, &format!("GET / HTTP/1.1\r\nhost: {host}\r\n\r\n")).await;
    assert!(head(&mut browser).await.starts_with("HTTP/1.1 502"));
}

#[tokio::test]
async fn dropping_a_link_closes_its_connections() {
    let mut scene = Scene::new().await;
    send(&mut scene.request("/", "").await.0, EMPTY_PAGE).await;
    head(&mut scene.browser).await;
    drop(scene.link);
    assert_eq!(scene.browser.read(&mut [0]).await.unwrap(), 0);
}
