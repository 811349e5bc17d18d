//! Landing results on a local base: they are stacked on it, checked together, and the base moves once.

use crate::landing::cases::precedence::Contest;
use concierge_ports::outbound::landings::{Advance, Sides};
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Base;
use concierge_ports::records::ids::CommitId;

use crate::landing::cases::attempt::{self, Attempt, Layer};
use crate::landing::cases::bisect;
use crate::landing::outcome::{Outcome, Trouble};
use crate::landing::record;

/// Returns an outcome for each attempt, in their order. An error is the outcome of those that have none.
pub async fn land(attempts: &[Attempt<'_>]) -> (Vec<Option<Outcome>>, Result<(), RepositoryError>) {
    let mut outcomes = Vec::from_iter(attempts.iter().map(|_| None));
    let ended = settle(attempts, &mut outcomes).await;
    (outcomes, ended)
}

async fn settle(attempts: &[Attempt<'_>], outcomes: &mut [Option<Outcome>]) -> Result<(), RepositoryError> {
    let Some(first) = attempts.first() else { return Ok(()) };
    let branch = record::base_name(first.ticket);
    let base = match first.git.tip(first.site, branch).await {
        Ok(commit) => Base { name: branch.into(), commit },
        Err(gone @ RepositoryError::Unusable(_)) => {
            outcomes[0] = Some(match new_base(first).await? {
                Some(name) => Outcome::NewBase(name),
                None => Outcome::of_error(&gone)?,
            });
            return Ok(());
        }
        Err(error) => return Err(error),
    };
    // On a red base every stack fails until one result mends it, so halving would only cost checks.
    let is_red =
        first.site.project.check.is_some() && first.core.known_outcome(first.site, &base.commit).await? == Some(false);
    let (mut stack, mut places, mut fresh_contests) = (Vec::<Layer>::new(), Vec::new(), Vec::new());
    for (place, attempt) in attempts.iter().enumerate() {
        // A result that was being landed may be on the base already, and `Again` would forget its commit.
        if is_red && place > 0 && !attempt.entry.is_moving {
            continue;
        }
        let top = stack.last().map(|layer| layer.candidate.commit.clone());
        match put_on(attempt, &base, top, &fresh_contests).await {
            Ok(Ok(layer)) => {
                stack.push(layer);
                places.push(place);
            }
            Ok(Err(outcome)) => {
                if let Outcome::Clash(clash) = &outcome
                    && let Trouble::Conflict(files) = &clash.trouble
                {
                    fresh_contests.push((attempt.ticket.id.clone(), files.iter().cloned().collect()));
                }
                outcomes[place] = Some(outcome);
            }
            Err(error) => outcomes[place] = Some(Outcome::of_error(&error)?),
        }
    }
    let verified = bisect::verify(&stack).await?;
    let passed = &stack[..verified.passed];
    let (has_landed, of_passed) = advance(passed).await?;
    for (place, outcome) in places.iter().zip(of_passed) {
        outcomes[*place] = Some(outcome);
    }
    // It was found at fault on top of the others, which says nothing unless they are on the base now.
    if let Some(place) = places.get(verified.passed).filter(|_| has_landed) {
        outcomes[*place] = verified.obstacle;
    }
    Ok(())
}

/// The project's base, if the result can follow it: nobody chose the old one, and the new one is a branch.
async fn new_base(attempt: &Attempt<'_>) -> Result<Option<String>, RepositoryError> {
    let site = attempt.core.landing_site(attempt.ticket)?;
    if site.checkout.asked_base.is_some() {
        return Ok(None);
    }
    let found = async {
        let name = attempt.core.ports.clones.current_base(site).await?.name;
        attempt.git.tip(site, &name).await.map(|_| name)
    };
    match found.await {
        Err(RepositoryError::Unusable(_)) => Ok(None),
        name => name.map(Some),
    }
}

/// Puts a result on `top`, or on the base if the stack is still empty.
async fn put_on<'a>(
    attempt: &'a Attempt<'a>,
    base: &Base,
    top: Option<CommitId>,
    fresh_contests: &[Contest],
) -> Result<Result<Layer<'a>, Outcome>, RepositoryError> {
    let sides = attempt.history.sides(attempt.git, attempt.site, base.clone(), attempt.result.clone()).await?;
    if let Some(outcome) = attempt.found_on_base(&sides).await? {
        return Ok(Err(outcome));
    }
    let contests = [&attempt.core.contests(attempt.ticket).await?[..], fresh_contests].concat();
    let Some(tip) = top else { return attempt.layer(sides, &contests).await };
    Ok(attempt.layer(Sides { tip, ..sides }, &contests).await?.map_err(|outcome| match outcome {
        // The results below it may not land, so it is judged again in a later turn.
        Outcome::Clash(_) | Outcome::Landed { .. } | Outcome::ChangesCi { .. } => Outcome::Again,
        outcome => outcome,
    }))
}

/// Moves the base to the top of the layers. Returns whether all of them are on it, and the outcome of each.
async fn advance(layers: &[Layer<'_>]) -> Result<(bool, Vec<Outcome>), RepositoryError> {
    let Some((bottom, top)) = layers.first().zip(layers.last()) else { return Ok((true, Vec::new())) };
    let results = Vec::from_iter(layers.iter().map(|layer| (layer.attempt, &layer.candidate)));
    let advance = match attempt::may_move(&results).await? {
        true => bottom.attempt.git.advance(bottom.attempt.site, &bottom.sides, &top.candidate.commit).await?,
        false => Advance::Stale,
    };
    let outcome = |Layer { candidate, .. }: &Layer| match &advance {
        Advance::Done => {
            Outcome::Landed { commit: Some(candidate.commit.clone()), from: candidate.from.clone(), how: None }
        }
        Advance::Stale => Outcome::Again,
        // The obstacle may concern only one of them.
        Advance::Refused(_) if layers.len() > 1 => Outcome::Alone,
        Advance::Refused(why) => Outcome::blocked(why.clone()),
    };
    Ok((advance == Advance::Done, layers.iter().map(outcome).collect()))
}
