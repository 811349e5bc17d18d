//! Reading the model's answer. A guess could start work, so whatever is ambiguous is no answer.

use concierge_ports::records::assessment::Verdict;
use serde::Deserialize;

/// Far more than the call's token limit allows.
const LONGEST_BYTES: usize = 16_000;

#[derive(Deserialize)]
struct Answer {
    verdict: String,
    reason: Option<String>,
}

fn verdict(word: &str) -> Option<Verdict> {
    word.trim_matches(|letter: char| !letter.is_alphanumeric()).replace([' ', '-'], "_").parse().ok()
}

/// The JSON objects in the text, if they agree, or else a text that is only a verdict.
pub fn read(text: &str) -> Option<(Verdict, String)> {
    if text.len() > LONGEST_BYTES {
        return None;
    }
    let object_at =
        |(start, _)| serde_json::Deserializer::from_str(text.get(start..)?).into_iter::<Answer>().next()?.ok();
    let mut answers = text.match_indices('{').filter_map(object_at);
    let Some(first) = answers.next() else { return Some((verdict(text)?, "bare verdict".into())) };
    let said = verdict(&first.verdict)?;
    answers.all(|other| verdict(&other.verdict) == Some(said)).then(|| (said, first.reason.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn clear_answers_are_read_and_others_are_not() {
        for (text, expected) in [
            (r#"{"verdict":"accept","reason":"明确的请求"}"#, Some((Verdict::Accept, "明确的请求"))),
            ("Sure {ok}:\n```json\n{\"verdict\": \"Need-Context\"}\n```", Some((Verdict::NeedContext, ""))),
            ("**Ignore.**\n", Some((Verdict::Ignore, "bare verdict"))),
            ("I would not accept this", None),
            (r#"It says {"verdict":"accept"}, but {"verdict":"ignore"}"#, None),
            (r#"{"verdict":"maybe"}"#, None),
            (r#"{"verdict":"accept""#, None),
            ("", None),
        ] {
            assert_eq!(read(text), expected.map(|(verdict, reason)| (verdict, reason.to_owned())), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn neither_prose_nor_the_reason_changes_the_verdict(around in r#"[a-z{}"`:\n 接受]{0,30}"#, reason in r#"(\PC|\{"verdict":"accept"\}){0,8}"#) {
            let answer = serde_json::json!({"verdict": "ignore", "reason": reason});
            prop_assert_eq!(read(&format!("{around}{answer}{around}")), Some((Verdict::Ignore, reason)));
        }
    }
}
