//! Models whose score is known, to test the scoring.

use serde_json::{Map, Value, json};

use super::cases::{Call, Cases, RouterCase};
use crate::{Reply, Request};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    /// Reads the labels.
    Right,
    /// Is wrong in each case, and as nearly right as it can be.
    Wrong,
}

impl Script {
    pub fn reply(self, cases: &Cases, request: &Request) -> Reply {
        if let Some(case) = cases.router.iter().find(|case| request.is_from(&case.id)) {
            let is_scored = case.say.as_ref().is_none_or(|said| request.texts.contains(said));
            let (calls, answer) = self.turn(case);
            return match is_scored && request.new_results.is_empty() && !calls.is_empty() {
                true => Reply::calls(calls.iter().map(|call| (call.tool.as_str(), json!(call.args)))),
                false => Reply::text(answer),
            };
        }
        let context: Value = serde_json::from_str(&request.texts.concat()).unwrap_or_default();
        let id = context["trigger_id"].as_str().unwrap_or_default();
        let Some(case) = cases.assessor.iter().find(|case| id.ends_with(&case.neutral_id())) else {
            return Reply::text("Noted.");
        };
        let other = if case.verdict == "accept" { "ignore" } else { "accept" };
        let verdict = if self == Self::Right { &case.verdict } else { other };
        Reply::text(json!({"reason": "scripted", "verdict": verdict}).to_string())
    }

    /// Its calls and its answer.
    pub fn turn(self, case: &RouterCase) -> (Vec<Call>, String) {
        let example_of = |call: &Call| {
            let args = call.args.iter().filter(|(_, pattern)| !pattern.is_null());
            Call { args: args.map(|(name, each)| (name.clone(), example(each))).collect(), ..call.clone() }
        };
        let mut calls: Vec<_> = case.calls.iter().map(example_of).collect();
        let mentions: Vec<_> = case.mentions.iter().map(|pattern| first_choice(pattern)).collect();
        if self == Self::Right {
            return (calls, format!("Here it is. {}", mentions.join(" ")));
        }
        match calls.last_mut() {
            Some(call) if !call.args.is_empty() => call.args = call.args.clone().into_iter().skip(1).collect(),
            None if !mentions.is_empty() => {}
            _ => calls.push(Call { tool: "superagent_status".into(), args: Map::new(), is_fruitless: false }),
        }
        (calls, "…".into())
    }
}

fn first_choice(pattern: &str) -> &str {
    pattern.split('|').next().unwrap_or_default()
}

fn example(pattern: &Value) -> Value {
    match pattern {
        Value::String(pattern) => first_choice(pattern).into(),
        Value::Array(patterns) => patterns.iter().map(example).collect(),
        other => other.clone(),
    }
}
