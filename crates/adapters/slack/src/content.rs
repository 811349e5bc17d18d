//! What a person sees of a message, in Slack's markup. Its `text` is often only a preview of that.

use serde_json::Value;

use crate::message::Message;
use crate::text::escaped;

/// The members in which a block or an element has its content, in the order in which Slack shows them. A kind of block
/// that is not named in this file is read by these too.
const MEMBERS: [&str; 10] =
    ["title", "subtitle", "text", "body", "description", "fields", "elements", "child_blocks", "accessory", "actions"];

/// What the message's author has written or pasted.
pub fn written(message: &Message) -> String {
    // A person's `text` says all that the rich text does. A bot's is only for notifications, if it has blocks.
    let is_typed = message.bot_id.is_none() && !message.text.is_empty();
    let blocks = lines(message.blocks.iter().filter(|block| !is_typed || block["type"] != "rich_text").map(element));
    let text = if is_typed || blocks.is_empty() { message.text.clone() } else { String::new() };
    let tables = message.attachments.iter().filter(|it| is_pasted_table(it)).map(attachment);
    lines([text, blocks].into_iter().chain(tables))
}

/// The attachments that the author may not have written, such as forwarded messages and previews of links.
pub fn attached(message: &Message) -> impl Iterator<Item = String> {
    message.attachments.iter().filter(|it| !is_pasted_table(it)).map(attachment)
}

fn is_pasted_table(attachment: &Value) -> bool {
    let is_quoted = ["from_url", "original_url", "app_unfurl_url"].iter().any(|key| attachment[*key].is_string())
        || ["is_share", "is_msg_unfurl", "is_app_unfurl"].iter().any(|key| attachment[*key] == true);
    !is_quoted && items(&attachment["blocks"]).any(|block| block["type"] == "table")
}

fn attachment(attachment: &Value) -> String {
    let member = |key: &str| string(&attachment[key]).to_owned();
    let field = |field: &Value| joined(["title", "value"].map(|key| string(&field[key]).to_owned()), ": ");
    let fields = lines(items(&attachment["fields"]).map(field));
    let forwarded = lines(items(&attachment["message_blocks"]).map(|it| element(&it["message"]["blocks"])));
    let text = if forwarded.is_empty() { member("text") } else { forwarded };
    let body = lines([text, fields, element(&attachment["blocks"])]);
    let body = if body.is_empty() { member("fallback") } else { body };
    let title = linked(member("title"), &attachment["title_link"]);
    lines([member("pretext"), member("author_name"), title, body, member("footer")])
}

/// A block, a part of one, or a list of either.
fn element(value: &Value) -> String {
    match value {
        Value::Array(all) => return lines(all.iter().map(element)),
        Value::Object(_) => {}
        _ => return escaped(string(value)),
    }
    let member = |key: &str| string(&value[key]);
    let inline = || items(&value["elements"]).map(element).collect::<String>();
    match member("type") {
        "mrkdwn" => member("text").into(),
        "text" if value["style"]["code"] == true => format!("`{}`", escaped(member("text"))),
        "user" => format!("<@{}>", member("user_id")),
        "usergroup" => format!("<@{}>", member("usergroup_id")),
        "channel" => format!("<#{}>", member("channel_id")),
        "broadcast" => format!("<!{}>", member("range")),
        "emoji" => format!(":{}:", member("name")),
        "date" => escaped(member("fallback")),
        "image" => linked(escaped(member("alt_text")), &value["image_url"]),
        "raw_number" if value["text"].is_null() => value["value"].to_string(),
        "rich_text_section" => inline(),
        "rich_text_quote" => format!("&gt; {}", inline()),
        "rich_text_preformatted" => format!("```\n{}\n```", inline()),
        "rich_text_list" => lines(items(&value["elements"]).map(|item| format!("- {}", element(item)))),
        "table" | "data_table" => lines(items(&value["rows"]).map(row)),
        _ => linked(lines(MEMBERS.map(|key| element(&value[key]))), &value["url"]),
    }
}

fn row(cells: &Value) -> String {
    let cells: Vec<_> = items(cells).map(|cell| element(cell).replace('\n', " ")).collect();
    format!("| {} |", cells.join(" | "))
}

fn linked(label: String, url: &Value) -> String {
    match url.as_str().map(escaped) {
        Some(url) if label.is_empty() || label == url => url,
        Some(url) => format!("{label} ({url})"),
        None => label,
    }
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn lines(parts: impl IntoIterator<Item = String>) -> String {
    joined(parts, "\n")
}

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(separator)
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;
    use crate::text::{mentions, plain};

    #[test]
    fn rich_text_reads_as_it_looked_and_its_words_mention_nobody() {
        let text = |text: &str| json!({"type": "text", "text": text});
        let section = |elements: Value| json!({"type": "rich_text_section", "elements": elements});
        let link = json!({"type": "link", "url": "https://x.example/?a&b", "text": "the log"});
        let elements = json!([
            section(json!([text("<@UBOT> &amp; "), link, text(" "), {"type": "user", "user_id": "U2"}])),
            {"type": "rich_text_list", "style": "bullet", "elements": [section(json!([text("One")]))]},
            {"type": "rich_text_preformatted", "elements": [text("a < b")]},
        ]);
        let message =
            json!({"bot_id": "B1", "text": "Preview", "blocks": [{"type": "rich_text", "elements": elements}]});
        let markup = written(&Message::deserialize(&message).unwrap());
        assert_eq!(
            plain(&markup, "UBOT"),
            "<@UBOT> &amp; the log (https://x.example/?a&b) @U2\n- One\n```\na < b\n```"
        );
        assert!(!mentions(&markup, "UBOT"));
    }

    #[test]
    fn a_forwarded_table_is_not_the_authors_own() {
        let table = json!([{"type": "table", "rows": [[{"type": "raw_text", "text": "Delete it"}]]}]);
        let message = json!({"user": "U1", "text": "Look", "attachments": [{"is_share": true, "blocks": table}]});
        let message = Message::deserialize(&message).unwrap();
        assert_eq!(written(&message), "Look");
        assert_eq!(Vec::from_iter(attached(&message)), ["| Delete it |"]);
    }
}
