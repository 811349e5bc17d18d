//! Local ports, sockets, a private mirror and the user's own proxy.

use std::os::unix::net::UnixListener;

use anyhow::{Context, Result};
use concierge_testkit::until;
use serde_json::json;
use wiremock::matchers::{any, header};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::{CANARY, Folder, Scene, Worker};
use crate::support::*;

async fn answering(text: &str) -> MockServer {
    let server = MockServer::builder().start().await;
    Mock::given(any()).respond_with(ResponseTemplate::new(200).set_body_string(text)).mount(&server).await;
    server
}

async fn fetch(worker: &Worker, arguments: &str) -> Result<String> {
    Ok(worker.puppet.bash(&format!("curl -sS --max-time 20 {arguments}")).await?.text)
}

#[tokio::test]
async fn a_worker_reaches_what_its_ticket_may_and_learns_what_it_may_not() -> Result<()> {
    let (database, registry, proxy) = (answering("rows").await, answering("package").await, answering("far").await);
    let mirror = MockServer::builder().start().await;
    let private = ResponseTemplate::new(200).set_body_string("private package");
    Mock::given(header("authorization", "Bearer CANARY")).respond_with(private).mount(&mirror).await;
    let npmrc = format!("registry={}/npm/\n//{}/npm/:_authToken={CANARY}\n", mirror.uri(), mirror.address());

    let folder = Folder::new()?;
    let path = folder.repository("site", "echo Hello > page")?;
    let (setup, check) = (format!("curl -sSf {}", registry.uri()), format!("curl -sSf {}", database.uri()));
    let (model, builder) =
        folder.harness(json!({"projects": {"site": {"path": path, "setup": setup, "check": check}}})).await?;
    let builder =
        builder.env("http_proxy", format!("http://me:{CANARY}@{}", proxy.address())).env("no_proxy", "127.0.0.1");
    let scene = Scene::furnished(folder, (model, builder), &[(".npmrc", &npmrc), ("notes/plan", "")]).await?;

    // The project's first Ticket is from outside, and still knows what `setup` needs.
    let (outside, own) = (scene.file_from_outside("e1").await?, scene.file_own().await?);
    let harness = scene.harness.api().login_url()?.port().context("no port")?;
    scenario(each_reaches_the_registries_and_not_the_harness(&scene, [&outside, &own], &registry, &mirror, harness))
        .await?;
    scenario(only_the_operators_ticket_reaches_other_hosts(&outside, &own, &database, &proxy)).await?;
    scenario(a_grant_opens_what_was_refused(&scene, &outside, &database, harness)).await?;
    scenario(a_workers_server_is_its_own(&scene, &outside, &own)).await?;
    scenario(a_trial_names_what_the_project_needs(&scene, &registry, &database)).await?;
    scene.assert_no_model_read_a_canary();
    Ok(())
}

async fn each_reaches_the_registries_and_not_the_harness(
    scene: &Scene,
    workers: [&Worker; 2],
    registry: &MockServer,
    mirror: &MockServer,
    harness: u16,
) -> Result<()> {
    let socket = scene.in_home("notes/s");
    let _listening = UnixListener::bind(&socket)?;
    for worker in workers {
        assert_eq!(fetch(worker, &registry.uri()).await?, "package");
        assert_eq!(fetch(worker, &format!("{}/npm/left-pad", mirror.uri())).await?, "private package");
        assert!(!fetch(worker, &format!("{}/npm/-/npm/v1/tokens", mirror.uri())).await?.contains("private"));
        assert_mentions(&fetch(worker, &format!("http://127.0.0.1:{harness}")).await?, &["exit code: 7"]);
        let through_proxy = format!("--noproxy '' http://127.1:{harness}");
        assert_mentions(&fetch(worker, &through_proxy).await?, &["closed to workers"]);
        let by_socket = fetch(worker, &format!("--unix-socket '{}' http://localhost", socket.display())).await?;
        assert_mentions(&by_socket, &["exit code: 7"]);
    }
    Ok(())
}

async fn only_the_operators_ticket_reaches_other_hosts(
    outside: &Worker,
    own: &Worker,
    database: &MockServer,
    proxy: &MockServer,
) -> Result<()> {
    assert_eq!(fetch(own, &database.uri()).await?, "rows");
    assert_eq!(fetch(own, "http://public.invalid/").await?, "far");
    for arguments in ["http://public.invalid/", "--noproxy '*' http://public.invalid/"] {
        assert_mentions(&fetch(outside, arguments).await?, &["does not allow the host public.invalid"]);
    }
    let around = format!("--noproxy '' --proxy {} http://public.invalid/", proxy.uri());
    assert_mentions(&fetch(outside, &around).await?, &["does not allow the host public.invalid"]);
    let by_tool = outside.puppet.call("web_fetch", json!({"url": "https://public.invalid/"})).await?;
    assert_mentions(&by_tool.text, &["does not allow the host public.invalid"]);
    let passed_on = proxy.received_requests().await.unwrap_or_default();
    assert!(matches!(&passed_on[..], [only] if only.headers.contains_key("proxy-authorization")), "{passed_on:?}");
    Ok(())
}

async fn a_grant_opens_what_was_refused(
    scene: &Scene,
    outside: &Worker,
    database: &MockServer,
    harness: u16,
) -> Result<()> {
    let (cli, port) = (scene.harness.cli(), database.address().port().to_string());
    assert_mentions(&fetch(outside, &database.uri()).await?, &[&format!("does not allow the local port {port}")]);
    let line = |rest: &str| json!(format!("concierge ticket grant {} {rest}", outside.ticket));
    let refused = async || anyhow::Ok(scene.ticket(outside).await?["refused"].as_array().cloned().unwrap_or_default());
    until("the refusal", async || Ok(refused().await?.contains(&line(&format!("--ports {port}"))))).await?;
    assert!(refused().await?.contains(&line("--hosts public.invalid")));
    cli.run(&[
        "ticket",
        "grant",
        &outside.ticket,
        "--ports",
        &format!("{port},{harness}"),
        "--hosts",
        "public.invalid",
    ])
    .await?;
    outside.waits_to_hear("opened your sandbox").await?;
    assert_eq!(fetch(outside, &database.uri()).await?, "rows");
    assert_eq!(fetch(outside, "http://public.invalid/").await?, "far");
    assert_mentions(&fetch(outside, &format!("http://127.0.0.1:{harness}")).await?, &["exit code: 7"]);
    Ok(())
}

async fn a_workers_server_is_its_own(scene: &Scene, outside: &Worker, own: &Worker) -> Result<()> {
    let serve = r#"node -e "require('http').createServer((_, out) => out.end('mine')).listen(8123)""#;
    outside.puppet.call("bash", json!({"command": serve, "description": "Serve", "run_in_background": true})).await?;
    until("its own server", async || Ok(fetch(outside, "http://localhost:8123").await? == "mine")).await?;
    scene.harness.kill_engine().await?;
    assert_eq!(fetch(outside, "http://localhost:8123").await?, "mine");
    assert_mentions(&fetch(own, "http://localhost:8123").await?, &["exit code: 7"]);
    Ok(())
}

async fn a_trial_names_what_the_project_needs(
    scene: &Scene,
    registry: &MockServer,
    database: &MockServer,
) -> Result<()> {
    let (cli, port) = (scene.harness.cli(), database.address().port().to_string());
    until("the engine", async || Ok(cli.run(&["project", "try", "site"]).await.is_ok())).await?;
    let trial = cli.run(&["project", "try", "site"]).await?;
    assert_eq!(trial["hosts"], json!([format!("localhost:{}", registry.address().port())]));
    assert_eq!(trial["refusedOutside"], json!([format!("grant: {{ports: [{port}]}}  # in projects.site")]));
    Ok(())
}
