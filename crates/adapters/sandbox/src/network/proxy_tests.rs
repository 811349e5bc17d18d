use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use concierge_ports::outbound::sandbox::Network;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::certificates::Authority;
use super::gate::Gate;
use super::proxy;
use crate::settings::Settings;
use crate::user::testing::user;

/// An index that speaks TLS, and answers with the `Authorization` that it got. Returns its port.
async fn index(authority: &Authority) -> u16 {
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let tls = authority.acceptor("localhost").unwrap();
    tokio::spawn(async move {
        loop {
            let mut stream = BufReader::new(tls.accept(listener.accept().await.unwrap().0).await.unwrap());
            let mut line = String::new();
            let mut login = String::from("none");
            while stream.read_line(&mut line).await.unwrap() > 2 {
                login = line.strip_prefix("authorization: ").map_or(login, |given| given.trim().into());
                line.clear();
            }
            let head = format!("connection: close\r\nset-cookie: a=b\r\ncontent-length: {}", login.len());
            stream.write_all(format!("HTTP/1.1 200 OK\r\n{head}\r\n\r\n{login}").as_bytes()).await.unwrap();
            stream.flush().await.unwrap();
        }
    });
    port
}

#[tokio::test]
async fn a_download_over_tls_gets_its_login_and_an_upload_does_not() {
    let company = Authority::new(&[]).unwrap();
    let url = format!("https://localhost:{}/npm/", index(&company).await);
    let npmrc = format!("registry={url}\ncafile=~/company.pem\n{}:_authToken=made-up\n", url.replace("https:", ""));
    let (_root, user) = user(&[(".npmrc", &npmrc), ("company.pem", &company.bundle)], &[]);
    let gate = Arc::new(Gate::default());
    gate.configure(&user, &Settings::read(&user, &Default::default()), &Network::default()).unwrap();
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(proxy::serve(listener, gate.clone(), Some("Basic YTpi".into())));

    let client = |login: &str| {
        let trusted = reqwest::Certificate::from_pem_bundle(gate.authority().unwrap().bundle.as_bytes()).unwrap();
        let proxy = reqwest::Proxy::all(format!("http://{login}@{address}")).unwrap();
        reqwest::Client::builder().proxy(proxy).tls_certs_only(trusted).build().unwrap()
    };
    let download = client("a:b").get(format!("{url}left-pad")).send().await.unwrap();
    assert!(!download.headers().contains_key("set-cookie"));
    assert_eq!(download.text().await.unwrap(), "Bearer made-up");
    assert_eq!(client("a:b").put(format!("{url}left-pad")).send().await.unwrap().text().await.unwrap(), "none");
    assert!(client("a:wrong").get(format!("{url}left-pad")).send().await.is_err());
}
