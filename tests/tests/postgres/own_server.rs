//! What takes a server that the test may reconfigure, or a network that it may break.

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use concierge_ports::store::traits::InstallationStore;
use concierge_ports::why::WhyError;
use concierge_postgres::PostgresStore;
use concierge_testkit::postgres::{Database, Server};
use concierge_testkit::process::output;
use concierge_testkit::{Gate, until};
use concierge_tests::open_postgres;
use tokio::net::{TcpListener, TcpStream};

use crate::remember;

pub async fn open(database: &Database, url: &str) -> Result<PostgresStore, String> {
    let password = database.password.as_deref().map(Into::into);
    let address = url.parse().map_err(|WhyError(why)| why.english())?;
    PostgresStore::open(&address, password.as_ref()).await.map_err(|error| error.to_string())
}

#[tokio::test]
async fn sslmode_is_honoured_and_a_restart_is_survived() {
    let database = Database::on(Arc::new(Server::local().unwrap())).unwrap();
    let (url, server) = (&database.url, &database.server);
    assert!(open(&database, &format!("{url}?sslmode=require")).await.err().unwrap().contains("does not support TLS"));
    // `hostaddr` is where it connects, so the name is only what the certificate must show.
    let named = format!("{}?hostaddr=127.0.0.1&", url.replace("127.0.0.1", "db.example"));
    let error = open(&database, &named).await.err().unwrap();
    assert!(error.contains("does not support TLS") && error.contains("sslmode=disable"), "{error}");
    assert_eq!(open(&database, &format!("{named}sslmode=disable")).await.err(), None);
    let wrong = PostgresStore::open(&url.parse().unwrap(), Some(&"hunter2".into())).await.err().unwrap().to_string();
    assert!(wrong.contains("password authentication failed") && !wrong.contains("hunter2"), "{wrong}");
    let store = open_postgres(&database).await.unwrap();
    remember(&store, &["before"]).await.unwrap();

    let folder = tempfile::tempdir().unwrap();
    let certify = |name: &str, more: &[&str]| {
        let mut openssl = Command::new("openssl");
        openssl.current_dir(&folder).args(["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj"]);
        let (key, certificate) = (format!("{name}.key"), format!("{name}.crt"));
        output(openssl.args([&format!("/CN={name}"), "-keyout", &key, "-out", &certificate]).args(more)).unwrap();
        folder.path().join(certificate).display().to_string()
    };
    let (ours, other) = (certify("ours", &[]), certify("other", &[]));
    let leaf = ["-addext", "basicConstraints=CA:FALSE", "-addext", "subjectAltName=DNS:db.example"];
    certify("server", &[&leaf[..], &["-CA", "ours.crt", "-CAkey", "ours.key"]].concat());
    for name in ["server.crt", "server.key"] {
        server.put(name, &std::fs::read(folder.path().join(name)).unwrap()).unwrap();
    }
    server.put("postgresql.auto.conf", b"ssl = on\n").unwrap();
    server.stop().unwrap();
    assert!(remember(&store, &["meanwhile"]).await.is_err());
    server.start().unwrap();
    until("the store to go on", async || Ok(store.remembered("before").await == Ok(Some("it".into())))).await.unwrap();

    for (url, refusal) in [
        (named.clone(), Some("add sslrootcert=FILE")),
        (format!("{named}sslrootcert={other}"), Some("UnknownIssuer")),
        (format!("{named}sslrootcert={ours}"), None),
        (format!("{named}sslmode=require"), None),
        (format!("{url}?sslmode=require"), None),
        (format!("{url}?sslmode=verify-ca&sslrootcert={ours}"), None),
        (format!("{named}sslmode=verify-full&sslrootcert={ours}"), None),
        (format!("{url}?sslmode=verify-full&sslrootcert={ours}"), Some("not valid for name")),
        (format!("{url}?sslmode=require&sslrootcert={other}"), Some("UnknownIssuer")),
        (format!("{named}sslmode=verify-full"), Some("invalid peer certificate")),
        (format!("{url}?sslmode=verify-ca&sslrootcert={ours}.missing"), Some("sslrootcert")),
    ] {
        let error = open(&database, &url).await.err();
        assert_eq!(error.is_some(), refusal.is_some(), "{url}: {error:?}");
        assert!(error.iter().zip(refusal).all(|(error, words)| error.contains(words)), "{url}: {error:?}");
    }

    // With no extensions it is X.509 v1, as in PostgreSQL's manual. OpenSSL 3.2 and later make that only when asked.
    let sign = "openssl req -new -key server.key -subj /CN=db.example -out server.csr
        old='openssl req -in server.csr -CA ours.crt -CAkey ours.key -config /dev/null -out server.crt'
        $old -x509v1 || $old
        openssl x509 -in server.crt -noout -text";
    assert!(output(Command::new("sh").args(["-ec", sign]).current_dir(&folder)).unwrap().contains("Version: 1 "));
    server.put("server.crt", &std::fs::read(folder.path().join("server.crt")).unwrap()).unwrap();
    for protocol in ["TLSv1.2", "TLSv1.3"] {
        let settings = format!("ssl = on\nssl_max_protocol_version = '{protocol}'\n");
        server.put("postgresql.auto.conf", settings.as_bytes()).unwrap();
        server.stop().and_then(|()| server.start()).unwrap();
        for url in [url.clone(), format!("{url}?sslmode=require"), format!("{named}sslrootcert={ours}")] {
            let error = open(&database, &url).await.err().unwrap();
            assert!(error.contains("X.509 v1") && error.contains("subjectAltName"), "{protocol} {url}: {error}");
        }
        assert_eq!(open(&database, &format!("{url}?sslmode=disable")).await.err(), None, "{protocol}");
    }
}

#[tokio::test]
async fn of_several_servers_it_uses_the_one_that_takes_writes() {
    let [first, second] = [(); 2].map(|()| Database::on(Arc::new(Server::local().unwrap())).unwrap());
    let [one, two] = [&first, &second].map(|database| database.url.parse::<reqwest::Url>().unwrap());
    let name = two.path().trim_start_matches('/');
    first.execute(&format!("CREATE DATABASE {name}")).unwrap();
    first.execute(&format!("ALTER DATABASE {name} SET default_transaction_read_only = on")).unwrap();
    let url = format!("postgres://{},127.0.0.1:{}/{name}", one.authority(), two.port().unwrap());

    remember(&open(&second, &url).await.unwrap(), &["past a standby"]).await.unwrap();
    first.server.stop().unwrap();
    remember(&open(&second, &url).await.unwrap(), &["past a dead server"]).await.unwrap();
    assert_eq!(second.execute("SELECT count(*) FROM concierge.kv WHERE key LIKE 'past %'").unwrap(), ["2"]);
}

#[tokio::test]
async fn a_connection_that_falls_silent_hangs_no_call() {
    let (database, relay) = (Database::new().unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let mut url: reqwest::Url = database.url.parse().unwrap();
    let server = (url.host_str().unwrap().to_owned(), url.port().unwrap_or(5432));
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(relay.local_addr().unwrap().port())).unwrap();
    let silence = Gate::default();
    let silenced = silence.clone();
    tokio::spawn(async move {
        let (mut near, mut far) = (relay.accept().await.unwrap().0, TcpStream::connect(server).await.unwrap());
        tokio::select! {
            _ = tokio::io::copy_bidirectional(&mut near, &mut far) => {}
            () = silenced.pass() => std::future::pending().await,
        }
    });
    let store = open(&database, url.as_str()).await.unwrap();
    silence.open();
    tokio::task::yield_now().await;

    // One call has the connection that was open, and the other waits for a new one.
    let calls = async { tokio::join!(remember(&store, &["key"]), store.installation()) };
    let (commit, read) = tokio::time::timeout(Duration::from_mins(1), calls).await.unwrap();
    for error in [commit.unwrap_err(), read.unwrap_err()] {
        assert!(error.to_string().contains("did not answer"), "{error}");
    }
}
