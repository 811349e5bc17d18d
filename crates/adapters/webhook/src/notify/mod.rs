//! Each chat service's own body, signature and way of refusing.

mod words;

use std::time::Duration;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use concierge_ports::outbound::notifier::{Bulletin, News, Recipient};
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::destination::DestinationKind::{self, Dingtalk, Feishu, Ntfy, Slack, Webhook, Wecom};
use concierge_ports::records::destination::Format;
use concierge_ports::text::{clip, clip_words};
use concierge_ports::why;
use reqwest::{Client, RequestBuilder, Url};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use crate::config::SEND_TIMEOUT;
use crate::{auth, post};

const ANSWER_BYTES: usize = 16_000;
const ITEM_CHARS: usize = 4_000;
const ALL_ITEMS_CHARS: usize = 40_000;
const SINGLE_TITLE_CHARS: usize = 2_000;

pub async fn tell(client: &Client, to: &Recipient, bulletin: &Bulletin) -> Result<String, SendFailure> {
    let url = Url::parse(to.url.expose_secret()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let url = url.ok_or_else(|| SendFailure::Rejected(why::bot_url_invalid()))?;
    let request = request(client.post(url).timeout(SEND_TIMEOUT), to, bulletin, jiff::Timestamp::now())?;
    let (mut response, mut answer) = (request.send().await.map_err(post::unreachable)?, Vec::new());
    while answer.len() < ANSWER_BYTES
        && let Some(chunk) = response.chunk().await.map_err(post::unreachable)?
    {
        answer.extend(chunk);
    }
    let answer = String::from_utf8_lossy(&answer);
    let words = clip_words(answer.trim(), 300);
    // An error page may repeat the path, which is the secret.
    let shown = if words.contains('/') { "" } else { &words };
    let by_status = (!response.status().is_success()).then(|| post::failure(&response, shown));
    outcome(to.format, by_status, &answer)?;
    Ok(format!("HTTP {} {words}", response.status().as_u16()).trim().into())
}

fn request(
    request: RequestBuilder,
    to: &Recipient,
    bulletin: &Bulletin,
    now: jiff::Timestamp,
) -> Result<RequestBuilder, SendFailure> {
    let Format::Bulletin(kind) = to.format else { return single_item(request, bulletin) };
    let secret = to.secret.as_ref().map(ExposeSecret::expose_secret);
    let text = |bytes, defuse| words::plain(bulletin, bytes, defuse);
    Ok(match kind {
        Feishu => {
            // The whole body may have 20 kB, and JSON writes a character as up to six bytes.
            let mut body = json!({"msg_type": "text", "content": {"text": text(6_000, without_mentions)}});
            if let Some(secret) = secret {
                let time = now.as_second().to_string();
                (body["sign"], body["timestamp"]) = (signature(&format!("{time}\n{secret}"), "").into(), time.into());
            }
            request.json(&body)
        }
        Dingtalk => {
            let time = now.as_millisecond().to_string();
            let signed =
                secret.map(|secret| [("sign", signature(secret, &format!("{time}\n{secret}"))), ("timestamp", time)]);
            let body = json!({"msgtype": "text", "text": {"content": text(4_000, without_mentions)}});
            request.query(&Vec::from_iter(signed.into_iter().flatten())).json(&body)
        }
        Wecom => request.json(&json!({"msgtype": "text", "text": {"content": text(2_048, without_mentions)}})),
        Slack => {
            let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            request.json(
                &json!({"text": text(4_000, escaped), "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}),
            )
        }
        Ntfy => {
            let click = bulletin.items.first().and_then(|first| first.url.as_ref()).map(|url| ("click", url));
            let request = request.query(&Vec::from_iter(click)).body(text(4_000, str::to_owned));
            secret.into_iter().fold(request, RequestBuilder::bearer_auth)
        }
        Webhook => {
            let items: Vec<_> = bulletin
                .items
                .iter()
                .map(|item| News {
                    text: clip(&item.text, ITEM_CHARS.min(ALL_ITEMS_CHARS / bulletin.items.len())),
                    ..item.clone()
                })
                .collect();
            let body = json!({"key": bulletin.key, "text": text(ITEM_CHARS, str::to_owned), "items": items});
            post::keyed(request, &bulletin.key, &body, to.secret.as_ref().and_then(auth::key))?
        }
    })
}

/// The request that `notifyUrl` gets.
fn single_item(request: RequestBuilder, bulletin: &Bulletin) -> Result<RequestBuilder, SendFailure> {
    let [News { key, id, is_alert, why, title, text, .. }] = &bulletin.items[..] else {
        return Err(SendFailure::Rejected(why::notify_url_takes_one()));
    };
    let kind = if *is_alert { "alert" } else { "ticket" };
    let title = clip(if *is_alert { text } else { title }, SINGLE_TITLE_CHARS);
    let text = format!("Concierge needs you ({why}): {title}");
    post::keyed(
        request,
        key,
        &json!({"key": key, "kind": kind, "id": id, "why": why, "title": title, "text": text}),
        None,
    )
}

/// Feishu reads `<at …>` in plain text, and WeCom `<@…>`. A space of no width breaks them, and leaves the text as it looks.
fn without_mentions(text: &str) -> String {
    let printable = text.replace(|letter: char| letter.is_control() && letter != '\n', " ");
    printable.replace('<', "<\u{200b}").replace("@all", "@\u{200b}all").replace("@所有人", "@\u{200b}所有人")
}

fn signature(key: &str, message: &str) -> String {
    BASE64_STANDARD.encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()), message.as_bytes()))
}

/// `by_status` is what an HTTP status other than a success means. A rate limit in the body overrules a refusal there.
fn outcome(format: Format, by_status: Option<SendFailure>, answer: &str) -> Result<(), SendFailure> {
    let by_body = match format {
        Format::Bulletin(kind) => accepted(kind, answer),
        Format::SingleItem => Ok(()),
    };
    match (by_status, by_body) {
        (Some(SendFailure::Rejected(_)), by_body @ Err(SendFailure::Later { .. })) | (None, by_body) => by_body,
        (Some(failure), _) => Err(failure),
    }
}

/// Checks the answer's body, because these bots refuse a message with HTTP 200.
fn accepted(kind: DestinationKind, answer: &str) -> Result<(), SendFailure> {
    let (code, words, too_fast): (_, _, &[i64]) = match kind {
        // 9499 also stands for a malformed body, which ours never is.
        Feishu => ("code", "msg", &[9_499, 11_232]),
        Dingtalk => ("errcode", "errmsg", &[-1, 130_101, 410_100, 660_026]),
        Wecom => ("errcode", "errmsg", &[-1, 45_009, 45_033]),
        Slack | Ntfy | Webhook => return Ok(()),
    };
    let answer: Value = serde_json::from_str(answer).unwrap_or_default();
    let why = why::bot_refused(kind, &answer[code], clip_words(answer[words].as_str().unwrap_or_default(), 300));
    match answer[code].as_i64() {
        Some(0) => Ok(()),
        Some(code) if too_fast.contains(&code) => {
            Err(SendFailure::Later { why, retry_after: Some(Duration::from_mins(1)) })
        }
        Some(_) => Err(SendFailure::Rejected(why)),
        None => Err(SendFailure::Rejected(why::bot_answer_foreign(kind))),
    }
}

#[cfg(test)]
mod tests {
    use concierge_ports::records::destination::Occasion;

    use super::*;

    #[test]
    fn notify_url_gets_one_flat_object() {
        let to = Recipient { format: Format::SingleItem, url: "".into(), secret: None };
        let client = Client::builder().tls_certs_only([]).build().unwrap();
        for (is_alert, kind, title) in [(false, "ticket", "Its title"), (true, "alert", "Its text")] {
            let item = News {
                key: "cm-1".into(),
                event: Occasion::NeedsYou,
                id: "x".into(),
                is_alert,
                why: "blocked".into(),
                heading: "Question".into(),
                title: "Its title".into(),
                text: "Its text".into(),
                url: None,
            };
            let bulletin = Bulletin { key: "cb-1".into(), summary: String::new(), items: vec![item] };
            let built = request(client.post("http://127.0.0.1/"), &to, &bulletin, jiff::Timestamp::UNIX_EPOCH);
            let built = built.unwrap().build().unwrap();
            let text = format!("Concierge needs you (blocked): {title}");
            let expected =
                json!({"key": "cm-1", "kind": kind, "id": "x", "why": "blocked", "title": title, "text": text});
            assert_eq!(built.body().unwrap().as_bytes(), Some(expected.to_string().as_bytes()));
            assert_eq!(built.headers()["idempotency-key"], "cm-1");
        }
    }

    /// The values are those of `openssl dgst -sha256 -hmac`, run as each service's manual describes.
    #[test]
    fn each_bot_gets_its_own_signature() {
        let built = |kind| {
            let (to, now) = (
                Recipient { format: Format::Bulletin(kind), url: "".into(), secret: Some("SECret".into()) },
                "2026-01-01T00:00:00Z".parse().unwrap(),
            );
            let bulletin = Bulletin { key: String::new(), summary: String::new(), items: Vec::new() };
            let client = Client::builder().tls_certs_only([]).build().unwrap();
            request(client.post("http://127.0.0.1/send?access_token=t"), &to, &bulletin, now).unwrap().build().unwrap()
        };
        let feishu: Value = serde_json::from_slice(built(Feishu).body().unwrap().as_bytes().unwrap()).unwrap();
        assert_eq!(
            [&feishu["timestamp"], &feishu["sign"]],
            ["1767225600", "qPXIHJTRFYFlsUyXxWtnratrnrIE3whYx+6IrEhNvyU="]
        );
        let query: Vec<_> = built(Dingtalk).url().query_pairs().map(|(_, value)| value.into_owned()).collect();
        assert_eq!(query, ["t", "4sogyhhWACWXFsA/h3vnCsiJJL7P+quDPnG3ioQc6z4=", "1767225600000"]);
    }

    #[test]
    fn feishus_rate_limit_is_retried_whatever_the_status() {
        let of = |status: u16, answer: &str| {
            let by_status = (status != 200).then(|| SendFailure::of_status(status, why::Why::quote(status), None));
            outcome(Format::Bulletin(Feishu), by_status, answer)
        };
        let too_many = r#"{"code":9499,"msg":"too many request","data":{}}"#;
        assert!(matches!(of(400, too_many), Err(SendFailure::Later { retry_after: Some(_), .. })));
        assert!(matches!(of(200, r#"{"code":11232,"msg":"frequency limited"}"#), Err(SendFailure::Later { .. })));
        assert!(matches!(of(400, r#"{"code":19001,"msg":"param invalid"}"#), Err(SendFailure::Rejected(_))));
        assert!(matches!(of(400, r#"{"code":0}"#), Err(SendFailure::Rejected(_))));
        assert!(matches!(of(502, "<html>Bad Gateway</html>"), Err(SendFailure::Later { .. })));
    }

    #[test]
    fn a_refusal_with_http_200_is_no_delivery() {
        assert_eq!(accepted(Feishu, r#"{"code":0,"data":{},"msg":"success"}"#), Ok(()));
        let refused = accepted(Feishu, r#"{"code":19021,"msg":"sign match fail"}"#);
        let expected = "feishu answered 19021: sign match fail";
        assert!(matches!(&refused, Err(SendFailure::Rejected(why)) if why.english() == expected), "{refused:?}");
        assert!(matches!(
            accepted(Dingtalk, r#"{"errcode":310000,"errmsg":"keywords not in content"}"#),
            Err(SendFailure::Rejected(_))
        ));
        assert!(matches!(
            accepted(Wecom, r#"{"errcode":45009,"errmsg":"api freq out of limit"}"#),
            Err(SendFailure::Later { .. })
        ));
        assert!(accepted(Wecom, "<html>Sign in to the proxy</html>").is_err());
    }
}
