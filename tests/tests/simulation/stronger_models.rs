//! A Ticket moves up to the next model of its list only after its worker's fault (invariant 28).

use concierge_ports::records::ticket::{Hold, Ticket};

use crate::tempers::{Temper, temper};

pub const LIST: &str = "acme/flash, acme/pro";

/// Whether its present worker breaks the check each time, although a stronger model may not.
pub fn cannot_pass(ticket: &Ticket) -> bool {
    !ticket.state.stronger_models.is_empty() && matches!(temper(&ticket.id), Temper::Erratic | Temper::Lies)
}

pub fn check_move(before: &Ticket, after: &Ticket) {
    let (id, old, new) = (&after.id, &before.state, &after.state);
    if old.earlier_models == new.earlier_models {
        return;
    }
    let gave_way = old.earlier_models.iter().chain(&old.model).eq(&new.earlier_models);
    let took_over = new.model.iter().chain(&new.stronger_models).eq(&old.stronger_models);
    assert!(gave_way && took_over, "invariant 28: {id} has not gone on with the next model of its list");

    let is_third_refusal = before.life.submission().is_some() && old.review.sent_back >= 2;
    let is_third_check = before.life.claim().is_some() && old.checkout.as_ref().is_some_and(|it| it.rejections >= 2);
    let is_stuck = before.life.is_working() && old.watch.demand.is_some();
    let is_fault = is_third_refusal || temper(id) != Temper::Diligent && (is_third_check || is_stuck);
    assert!(is_fault, "invariant 28: {id} has moved up from {:?} for no fault of its worker's", before.life);
}

/// What [`Sabotage::OutageMovesUp`](crate::ports::Sabotage::OutageMovesUp) does to a row.
pub fn move_up_in_outage(ticket: &mut Ticket) {
    if ticket.has(Hold::Provider) && !ticket.state.stronger_models.is_empty() {
        let state = &mut ticket.state;
        let next = state.stronger_models.remove(0);
        state.earlier_models.extend(state.model.replace(next));
    }
}
