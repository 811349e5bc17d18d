//! GitHub's stacks of pull requests. Merging one of a stack merges every open one below it.

use concierge_ports::why::{self, Why};
use serde::Deserialize;

use crate::api::{Api, Failure};
use crate::place::Place;

#[derive(Deserialize)]
struct Stack {
    /// From the bottom to the top.
    pull_requests: Vec<Member>,
}

#[derive(Deserialize)]
struct Member {
    number: u64,
    state: String,
}

/// Why a pull request that is in a stack cannot be merged by itself, if it cannot.
pub async fn obstacle(api: &Api, place: &Place) -> Result<Option<Why>, Failure> {
    let (path, number) = (format!("repos/{}/stacks", place.repository()), place.number().to_string());
    let stacks: Vec<Stack> = api.list(&path, &[("pull_request", &number)]).await?.items;
    let below = stacks.iter().find_map(|stack| {
        let position = stack.pull_requests.iter().position(|member| member.number == place.number())?;
        stack.pull_requests.get(..position)
    });
    let Some(below) = below else { return Ok(Some(why::github_stack_unknown())) };
    let open: Vec<_> = below.iter().filter(|it| it.state == "open").map(|it| format!("#{}", it.number)).collect();
    Ok((!open.is_empty()).then(|| why::github_stacked_on(open.join(", "))))
}
