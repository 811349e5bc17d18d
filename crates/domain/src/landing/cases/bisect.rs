//! Checking a stack of results. If the top fails, halving the stack finds the first result that breaks it.

use concierge_ports::outbound::checks::CheckPlace;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::landing::QueueCheck;
use concierge_ports::records::log::LogKind;
use concierge_ports::why;
use futures_util::future::try_join_all;

use crate::change::stored_result;
use crate::landing::cases::attempt::Layer;
use crate::landing::outcome::{Outcome, Trouble};
use crate::landing::record;
use crate::projects::cases::check::Checked;
use crate::projects::claim_outcome::Failure;

pub struct Verified {
    /// How many layers, from the bottom, make a commit that has passed.
    pub passed: usize,
    /// What comes of the turn of the layer above those, if it is at fault.
    pub obstacle: Option<Outcome>,
}

pub async fn verify(stack: &[Layer<'_>]) -> Result<Verified, RepositoryError> {
    let width = stack.first().map_or(1, |layer| layer.attempt.site.project.checks_at_once());
    let mut passed = 0;
    // The lowest height that has failed, and how.
    let mut failed: Option<(usize, Checked)> = None;
    let mut heights = Vec::from_iter((!stack.is_empty()).then_some(stack.len()));
    while !heights.is_empty() {
        let outcomes = try_join_all(heights.iter().map(|height| probe(stack, *height))).await?;
        for (height, outcome) in heights.iter().zip(outcomes) {
            match outcome {
                Checked::Passed(_) => passed = *height,
                failure => {
                    failed = Some((*height, failure));
                    break;
                }
            }
        }
        heights = failed.as_ref().map(|(height, _)| between(passed, *height, width)).unwrap_or_default();
    }
    let Some(layer) = stack.get(passed) else { return Ok(Verified { passed, obstacle: None }) };
    let outcome = match failed {
        Some((_, Checked::Failed(first))) => {
            let again = run_again(stack, passed + 1, &first).await?;
            if let Checked::Passed(_) = again {
                note_flake(layer, &first).await?;
            }
            again
        }
        Some((_, outcome)) => outcome,
        None => return Ok(Verified { passed, obstacle: None }),
    };
    let (attempt, sides) = (layer.attempt, &layer.sides);
    let obstacle = match outcome {
        Checked::Passed(_) => return Ok(Verified { passed: passed + 1, obstacle: None }),
        Checked::RedBase { of_base, .. } => attempt.wait_for_base(sides, of_base.as_deref()).await?,
        Checked::Rewrote(files) => attempt.clash(sides, Trouble::Rewrites(files)).await?,
        Checked::Failed(failure) => attempt.clash(sides, Trouble::Fails(Box::new(failure))).await?,
    };
    note_latest(std::slice::from_ref(layer), &run_of(layer, false)).await?;
    Ok(Verified { passed, obstacle: Some(obstacle) })
}

/// Up to `width` heights that cut the range between a height that has passed and one that has failed into equal parts.
fn between(passed: usize, failed: usize, width: usize) -> Vec<usize> {
    let cuts = width.min(failed - passed - 1);
    (1..=cuts).map(|cut| passed + cut * (failed - passed) / (cuts + 1)).collect()
}

/// Checks the lowest `height` layers, unless those files have passed before.
async fn probe(stack: &[Layer<'_>], height: usize) -> Result<Checked, RepositoryError> {
    let layer = &stack[height - 1];
    let attempt = layer.attempt;
    if layer.is_checked || attempt.core.known_outcome(attempt.site, &layer.candidate.commit).await? == Some(true) {
        return Ok(Checked::Passed(Default::default()));
    }
    // A delayed result may be waiting for a red base. Comparing at once saves a second run in each of its turns.
    run(stack, height, attempt.place(), attempt.entry.delay.is_some()).await
}

/// Nobody is blamed for one failure, which may have been chance, or the fault of files that earlier checks have left.
async fn run_again(stack: &[Layer<'_>], height: usize, first: &Failure) -> Result<Checked, RepositoryError> {
    let place = if first.run.has_kept_files { CheckPlace::EmptiedTree } else { CheckPlace::Tree };
    run(stack, height, place, true).await
}

async fn run(stack: &[Layer<'_>], height: usize, place: CheckPlace, blames: bool) -> Result<Checked, RepositoryError> {
    let (layers, top) = (&stack[..height], &stack[height - 1]);
    for layer in layers {
        layer
            .attempt
            .note(|draft, ticket| record::edit_entry(draft, ticket, |entry| entry.checking = Some(run_of(top, false))))
            .await?;
    }
    let base = blames.then_some(&top.sides.tip);
    let outcome = top.attempt.check(top, &stack[0].sides.tip, place, base).await?;
    if let Checked::Passed(_) = outcome {
        note_latest(layers, &run_of(top, true)).await?;
    } else {
        for layer in layers {
            layer
                .attempt
                .note(|draft, ticket| record::edit_entry(draft, ticket, |entry| entry.checking = None))
                .await?;
        }
    }
    Ok(outcome)
}

fn run_of(top: &Layer, passed: bool) -> QueueCheck {
    QueueCheck { ticket: top.attempt.site.ticket.clone(), commit: top.candidate.commit.clone(), passed }
}

async fn note_latest(layers: &[Layer<'_>], check: &QueueCheck) -> Result<(), RepositoryError> {
    for layer in layers {
        let noted = layer.attempt.note(|draft, ticket| {
            record::edit(draft, ticket, |landing| landing.latest_check = Some(check.clone()));
            record::edit_entry(draft, ticket, |entry| entry.checking = None);
            stored_result::refresh_result(draft, ticket);
        });
        noted.await?;
    }
    Ok(())
}

async fn note_flake(Layer { attempt, .. }: &Layer<'_>, failure: &Failure) -> Result<(), RepositoryError> {
    let why = why::passed_after_failure(failure.short());
    let noted = attempt.note(|draft, ticket| {
        draft.log(LogKind::LandingFlaky, &ticket.id, &why);
        record::edit(draft, ticket, |landing| landing.flake = Some(why.clone()));
    });
    noted.await?;
    attempt.core.note_flake(attempt.site, failure).await
}

#[cfg(test)]
mod tests {
    use super::between;

    #[test]
    fn the_cuts_lie_strictly_between_and_divide_evenly() {
        assert_eq!(between(0, 10, 1), [5]);
        assert_eq!(between(5, 10, 1), [7]);
        assert_eq!(between(0, 10, 3), [2, 5, 7]);
        assert_eq!(between(4, 7, 8), [5, 6]);
        assert_eq!(between(4, 5, 2), [0; 0]);
    }
}
