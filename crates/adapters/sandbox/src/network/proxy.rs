//! A sandbox's HTTP proxy, and the forwarding of its connections.

use std::convert::Infallible;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use reqwest::Body;
use tokio::io::{AsyncRead, AsyncWrite, copy_bidirectional_with_sizes};
use tokio::net::TcpStream;
use url::Url;

use crate::denials;
use crate::network::certificates::Failure;
use crate::network::gate::{Gate, Refusal};
use crate::network::rules::Endpoint;

const BUFFER: usize = 1 << 16;

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Stream for T {}

/// Serves the proxy. `login` is the `Proxy-Authorization` to demand, if programs outside the sandbox can reach the
/// listener.
pub async fn serve(listener: TcpListener, gate: Arc<Gate>, login: Option<String>) {
    accept(listener, |client| drop(tokio::spawn(act_as_proxy(client, gate.clone(), login.clone())))).await;
}

/// Forwards each connection to one endpoint.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub async fn relay(listener: TcpListener, gate: Arc<Gate>, endpoint: Endpoint) {
    accept(listener, |client| {
        let gate = gate.clone();
        let endpoint = endpoint.clone();
        tokio::spawn(async move {
            if gate.is_parent(&endpoint) {
                return act_as_proxy(client, gate, None).await;
            }
            // A program that ignores the proxy variables does not trust our certificate authority either, so it gets a
            // login only for a local or plain HTTP index.
            let index =
                gate.index_with_login(&endpoint).filter(|index| endpoint.is_local() || index.scheme() == "http");
            if let Ok(upstream) = open(&gate, &endpoint, index).await {
                drop(join(client, upstream, gate).await);
            }
        });
    })
    .await;
}

pub async fn accept(listener: TcpListener, mut take: impl FnMut(TcpStream)) {
    let listener = listener.set_nonblocking(true).and_then(|()| tokio::net::TcpListener::from_std(listener));
    let Ok(listener) = listener else { return };
    loop {
        match listener.accept().await {
            Ok((client, _)) => {
                drop(client.set_nodelay(true));
                take(client);
            }
            // The process has run out of descriptors.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

enum Upstream {
    Server(TcpStream),
    /// A package index with a login. The proxy answers in its place, so that it can add the login.
    Index(Url),
}

async fn open(gate: &Gate, endpoint: &Endpoint, index: Option<Url>) -> Result<Upstream, Refusal> {
    let route = gate.admit(endpoint, false).await?;
    match index {
        Some(index) => Ok(Upstream::Index(index)),
        None => route.connect().await.map(Upstream::Server).map_err(Refusal::Unreachable),
    }
}

async fn join(mut client: impl Stream, upstream: Upstream, gate: Arc<Gate>) -> Result<(), Failure> {
    match (upstream, gate.authority()) {
        (Upstream::Server(mut server), _) => {
            server.set_nodelay(true)?;
            Ok(copy_bidirectional_with_sizes(&mut client, &mut server, BUFFER, BUFFER).await.map(drop)?)
        }
        (Upstream::Index(index), Some(authority)) if index.scheme() == "https" => {
            let client = authority.acceptor(index.host_str().unwrap_or_default())?.accept(client).await?;
            act_as_index(client, index, &gate).await
        }
        (Upstream::Index(index), _) => act_as_index(client, index, &gate).await,
    }
}

async fn act_as_index(client: impl Stream, index: Url, gate: &Gate) -> Result<(), Failure> {
    let origin = index.origin().ascii_serialization();
    let answer = |request: Request<Incoming>| {
        let path = request.uri().path_and_query().map(|path| path.as_str()).filter(|path| path.starts_with('/'));
        let url = format!("{origin}{}", path.unwrap_or("/"));
        async move { Ok::<_, Infallible>(forward(gate, &url, request).await.unwrap_or_else(refuse)) }
    };
    Ok(http1::Builder::new().serve_connection(TokioIo::new(client), service_fn(answer)).await?)
}

async fn act_as_proxy(client: TcpStream, gate: Arc<Gate>, login: Option<String>) {
    let answer = async |request: Request<Incoming>| {
        let given = request.headers().get(header::PROXY_AUTHORIZATION);
        if login.as_ref().is_some_and(|login| given.is_none_or(|given| given != login)) {
            let mut response =
                text(StatusCode::PROXY_AUTHENTICATION_REQUIRED, "This proxy is one sandbox's own.".into());
            response.headers_mut().insert(header::PROXY_AUTHENTICATE, HeaderValue::from_static("Basic"));
            return Ok(response);
        }
        let response = match *request.method() {
            Method::CONNECT => tunnel(gate.clone(), request).await,
            _ => forward(&gate, &request.uri().to_string(), request).await,
        };
        Ok::<_, Infallible>(response.unwrap_or_else(refuse))
    };
    let connection = http1::Builder::new().serve_connection(TokioIo::new(client), service_fn(&answer));
    drop(connection.with_upgrades().await);
}

async fn tunnel(gate: Arc<Gate>, request: Request<Incoming>) -> Result<Response<Body>, Refusal> {
    let endpoint = request
        .uri()
        .authority()
        .and_then(|it| Endpoint::parse(it.as_str()))
        .ok_or_else(|| unreachable_because("no host and port"))?;
    let upstream = open(&gate, &endpoint, gate.index_with_login(&endpoint)).await?;
    tokio::spawn(async move { join(TokioIo::new(hyper::upgrade::on(request).await?), upstream, gate).await });
    Ok(Response::new(Body::default()))
}

async fn forward(gate: &Gate, url: &str, request: Request<Incoming>) -> Result<Response<Body>, Refusal> {
    let url = Url::parse(url).map_err(unreachable_because)?;
    let route = gate
        .admit(&Endpoint::of_url(&url).ok_or_else(|| unreachable_because("no host"))?, url.scheme() == "http")
        .await?;
    let (mut head, body) = request.into_parts();
    strip(&mut head.headers);
    head.headers.remove(header::HOST);
    let is_download = [Method::GET, Method::HEAD].contains(&head.method);
    let login = gate.login_for(&url).filter(|_| is_download).and_then(|login| HeaderValue::try_from(login).ok());
    if let Some(login) = &login {
        head.headers.insert(header::AUTHORIZATION, login.clone());
        // These headers are removed, since some servers would treat a download as whatever method they name.
        for name in ["x-http-method-override", "x-http-method", "x-method-override"] {
            head.headers.remove(name);
        }
    }
    let request =
        gate.client(&route, &url).map_err(unreachable_because)?.request(head.method, url).headers(head.headers);
    let mut response = Response::from(request.body(Body::wrap(body)).send().await.map_err(unreachable_because)?);
    strip(response.headers_mut());
    // A session cookie would give the command the same access as the login.
    if login.is_some() {
        response.headers_mut().remove(header::SET_COOKIE);
    }
    Ok(response)
}

/// Removes the hop-by-hop headers, which belong to one connection.
fn strip(headers: &mut HeaderMap) {
    for name in
        ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "transfer-encoding", "upgrade"]
    {
        headers.remove(name);
    }
}

fn unreachable_because(cause: impl Into<Failure>) -> Refusal {
    Refusal::Unreachable(std::io::Error::other(cause))
}

fn refuse(refusal: Refusal) -> Response<Body> {
    match refusal {
        Refusal::Denied(denial) => text(StatusCode::FORBIDDEN, denials::message([&denial]).unwrap_or_default()),
        Refusal::Unreachable(error) => {
            text(StatusCode::BAD_GATEWAY, format!("The sandbox's proxy could not connect: {error}"))
        }
    }
}

pub fn text(status: StatusCode, words: String) -> Response<Body> {
    let mut response = Response::new(Body::from(words + "\n"));
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    response
}
