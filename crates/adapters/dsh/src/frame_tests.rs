//! Whatever comes down the pipe, and however it is cut, each sound message has its effect.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, duplex};

use crate::Bridge;

const HELLO: &[u8] = br#"{"id":0,"method":"hello","params":{"config":null,"dsh_home":"/"}}"#;

/// Sends the lines through a pipe that holds `chunk` bytes, and returns the answers to `expected` calls, by id.
async fn answers(lines: &[Vec<u8>], chunk: usize, expected: usize) -> Vec<Value> {
    let ((mut shim_writes, input), (output, shim_reads)) = (duplex(chunk), duplex(1 << 20));
    let bytes = [HELLO, b"\n", &lines.join(&b'\n'), b"\n"].concat();
    let (accepted, _) = tokio::join!(Bridge::accept(input, output), shim_writes.write_all(&bytes));
    let (bridge, mut written, mut answers) = (accepted.unwrap().0, BufReader::new(shim_reads).lines(), Vec::new());
    while answers.len() < expected {
        tokio::select! {
            line = written.next_line() => answers.push(serde_json::from_str::<Value>(&line.unwrap().unwrap()).unwrap()),
            () = bridge.closed() => panic!("the bridge closed"),
        }
    }
    answers.sort_by_key(|answer| answer["id"].as_u64());
    answers
}

#[tokio::test]
async fn a_request_that_panics_is_answered() {
    async fn panics() {
        panic!("on purpose")
    }
    let ((mut shim_writes, input), (output, shim_reads)) = (duplex(1 << 10), duplex(1 << 10));
    shim_writes.write_all(&[HELLO, b"\n"].concat()).await.unwrap();
    let bridge = Bridge::accept(input, output).await.unwrap().0;
    bridge.set_panel(axum::Router::new().fallback(panics));

    let call = json!({"id": 7, "method": "panel", "params": {"method": "GET", "url": "/", "headers": [], "body": ""}});
    shim_writes.write_all(format!("{call}\n").as_bytes()).await.unwrap();
    let mut written = BufReader::new(shim_reads).lines();
    let line = tokio::time::timeout(Duration::from_secs(30), written.next_line()).await.unwrap().unwrap().unwrap();
    let answer: Value = serde_json::from_str(&line).unwrap();
    assert!(answer["id"] == 7 && answer["error"]["message"].to_string().contains("panicked"), "{answer}");
}

/// Bytes of any kind, scraps of JSON, a reply that nobody waits for, and nesting past the parser's limit.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        prop::collection::vec(any::<u8>(), 0..30),
        r#"([{}\[\]:,"\\ \r]|"method"|"error"|"result"|null|-1|1e999|\\ud800){0,12}"#.prop_map(String::into_bytes),
        any::<u64>().prop_map(|id| json!({"id": id, "result": 1}).to_string().into_bytes()),
        (0..300_usize).prop_map(|depth| {
            format!(r#"{{"method":"tool","params":{}{}}}"#, "[".repeat(depth), "]".repeat(depth)).into_bytes()
        }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_call_is_answered_with_its_own_text(
        calls in prop::collection::vec((noise(), r#"(\PC|["\\\n\r\x00\u{2028}]){0,12}"#), 1..6),
        chunk in 1..200_usize,
    ) {
        let (mut lines, mut expected) = (Vec::new(), Vec::new());
        for ((noise, text), id) in calls.into_iter().zip(1..) {
            let method = format!("?{text}");
            lines.extend([noise, json!({"id": id, "method": method, "params": [text]}).to_string().into_bytes()]);
            let error = json!({"code": 0, "message": format!("the engine has no method {method}")});
            expected.push(json!({"jsonrpc": "2.0", "id": id, "error": error}));
        }
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        prop_assert_eq!(runtime.block_on(answers(&lines, chunk, expected.len())), expected);
    }
}
