//! The base that an ask chooses for one Ticket.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::Ask;
use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::{limits, text};

/// Checks only the form of the base's name. The host that clones finds out whether it exists.
pub fn validate(ask: &Ask) -> Result<(), Error> {
    ask.base.as_deref().map_or(Ok(()), validate_name)
}

pub fn validate_name(name: &str) -> Result<(), Error> {
    limits::at_most("base", name, limits::NAME_CHARS)?;
    let is_odd = |letter: char| letter.is_whitespace() || letter.is_control() || r":*?[\".contains(letter);
    if name.is_empty() || name.starts_with('-') || name.contains(is_odd) {
        return Err(Error::Invalid(why::base_invalid(format!("{:?}", text::clip(name, 80)))));
    }
    Ok(())
}

pub fn choose(ticket: &mut Ticket, name: Option<&str>) -> Result<(), Error> {
    match (&mut ticket.state.checkout, name) {
        (Some(checkout), name) => checkout.asked_base = name.map(Into::into),
        (None, Some(_)) => return Err(Error::Invalid(why::base_needs_project())),
        (None, None) => {}
    }
    Ok(())
}

pub fn asked(ticket: &Ticket) -> Option<&str> {
    ticket.state.checkout.as_ref()?.asked_base.as_deref()
}

/// Whether the ask may join that Ticket.
pub fn suits(ticket: &Ticket, ask: &Ask) -> bool {
    ask.base.as_ref().is_none_or(|name| ticket.state.checkout.as_ref().is_some_and(|checkout| is_on(checkout, name)))
}

/// Gives a Ticket the base of earlier work, unless it has chosen its own. Returns whether the two have the same.
pub fn follow(checkout: &mut Checkout, earlier: &Checkout) -> bool {
    if checkout.asked_base.is_none() && checkout.from.is_none() {
        checkout.asked_base.clone_from(&earlier.asked_base);
    }
    checkout.asked_base.as_ref().is_none_or(|name| is_on(earlier, name))
}

fn is_on(checkout: &Checkout, name: &str) -> bool {
    checkout.asked_base.as_deref() == Some(name) || checkout.base.as_ref().is_some_and(|base| base.name == name)
}
