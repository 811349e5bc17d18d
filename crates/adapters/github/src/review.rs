//! A worker's answer as a review. It comments, and never approves.

use std::sync::LazyLock;

use regex::Regex;
use reqwest::StatusCode;
use serde_json::{Value, json};

use crate::api::{Api, Failure};
use crate::place::Place;
use crate::text::paragraphs;
use crate::wire::ChangedFile;

const COMMENTS: usize = 50;

#[expect(clippy::expect_used, reason = "the pattern is fixed")]
static ON_A_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[-*] |\d+\. )?[`*]*([^\n`*:]+):(\d+)(?:-\d+)?[`*]*(?::[`*]*|\s+[-–—])\s*")
        .expect("a valid pattern")
});

/// Whether the diff shows that line. GitHub refuses a whole review if one comment is on a line that it does not show.
fn shows(patch: &str, line: u64) -> bool {
    let mut spans = patch.lines().filter_map(|header| header.strip_prefix("@@ ")?.split(' ').nth(1)?.strip_prefix('+'));
    spans.any(|span| {
        let (start, count) = span.split_once(',').unwrap_or((span, "1"));
        start
            .parse()
            .ok()
            .zip(count.parse().ok())
            .is_some_and(|(start, count): (u64, u64)| (start..start + count).contains(&line))
    })
}

/// Splits a text into the review's body and its inline comments. A comment ends at the next one, or at a blank line
/// outside code.
fn split(text: &str, files: &[ChangedFile]) -> (String, Vec<Value>) {
    let (mut body, mut comments) = (String::new(), Vec::<(&str, u64, String)>::new());
    let (mut is_in_comment, mut is_in_code) = (false, false);
    for line in text.split_inclusive('\n') {
        let start = ON_A_LINE.captures(line).filter(|_| !is_in_code);
        let shown = start.as_ref().filter(|_| comments.len() < COMMENTS).and_then(|start| {
            let (file, number) = (files.iter().find(|file| file.filename == start[1])?, start[2].parse().ok()?);
            let rest = line.get(start[0].len()..)?.to_owned();
            shows(file.patch.as_deref()?, number).then_some((file.filename.as_str(), number, rest))
        });
        is_in_comment &= start.is_none() && (is_in_code || !line.trim().is_empty());
        is_in_code ^= line.trim_start().starts_with("```");
        match (shown, comments.last_mut()) {
            (Some(comment), _) => {
                comments.push(comment);
                is_in_comment = true;
            }
            (None, Some((.., comment_text))) if is_in_comment => comment_text.push_str(line),
            (None, _) => body.push_str(line),
        }
    }
    let comment = |(path, line, comment_text): (_, _, String)| json!({ "path": path, "line": line, "side": "RIGHT", "body": comment_text.trim() });
    (paragraphs(body.split("\n\n").map(|part| part.trim_matches('\n'))), comments.into_iter().map(comment).collect())
}

/// Posts the review. Its line numbers refer to `commit`, since the author may have pushed more after it.
pub async fn post(api: &Api, place: &Place, text: &str, marker: &str, commit: Option<&str>) -> Result<(), Failure> {
    let (body, comments) = split(text, &api.list(&place.as_pull("/files"), &[]).await?.items);
    let submit = async |body: &str, comments: &[Value]| {
        let mut review = json!({ "event": "COMMENT", "body": format!("{body}{marker}"), "comments": comments });
        if let Some(commit) = commit.filter(|_| !comments.is_empty()) {
            review["commit_id"] = commit.into();
        }
        api.create(&place.as_pull("/reviews"), &review).await.map(drop)
    };
    match submit(&body, &comments).await {
        Err(failure) if failure.has_status(StatusCode::UNPROCESSABLE_ENTITY) && !comments.is_empty() => {
            submit(text, &[]).await
        }
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_of_the_diff_gets_a_comment() {
        let files = [ChangedFile { filename: "a b.js".into(), patch: Some("@@ -1 +10,3 @@\n x\n+y\n z".into()) }];
        let text = "Nearly.\n\n- `a b.js:11`: Null?\n```suggestion\n\nok\n```\n- a b.js:13: Too far\n\nb.js:1: Elsewhere\n\nBye";
        let (body, comments) = split(text, &files);
        assert_eq!(body, "Nearly.\n\n- a b.js:13: Too far\n\nb.js:1: Elsewhere\n\nBye");
        assert_eq!(
            comments,
            [json!({"path": "a b.js", "line": 11, "side": "RIGHT", "body": "Null?\n```suggestion\n\nok\n```"})]
        );
    }
}
