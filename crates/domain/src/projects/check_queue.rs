//! Which claims need a check, and so a place in their project's queue of checks.

use concierge_ports::outbound::repositories::CloneSite;

/// Whether the claim is the commit that the Ticket started from, which is the base or has passed already.
pub fn is_no_change(CloneSite { ticket, checkout, claim, .. }: CloneSite) -> bool {
    let Some(claim) = claim else { return false };
    // The commits that the engine has made or gathered for a Ticket are its own.
    let inherited = checkout.from.as_ref().filter(|from| from.ticket != *ticket).and_then(|from| from.commit.as_ref());
    // Going back to the base undoes the commits that the Ticket started from, which is a change.
    let is_start = inherited.or(checkout.base.as_ref().map(|base| &base.commit)) == Some(claim);
    // A branch that an earlier `done` has made must not be left behind.
    is_start && (checkout.result.is_none() || checkout.remarks.is_no_change)
}

pub fn needs_check(site: CloneSite) -> bool {
    site.project.check.is_some() && !is_no_change(site)
}
