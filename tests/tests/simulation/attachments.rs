//! Part of invariant 1: a file that was taken is in the directory of every worker that has been told of it.

use concierge_ports::records::attachment::FileSource;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;
use concierge_tests::PNG;

use crate::World;
use crate::engine::now;
use crate::run::Sim;

impl Sim {
    /// This follows from the text, so that a repeat has the same file and the seed's other draws stay as they are.
    pub fn files_for(&self, text: &str) -> Vec<FileSource> {
        let mut own = fastrand::Rng::with_seed(text.bytes().map(u64::from).sum());
        let name = own.choice(["shot.png", "shot.png/inner", "SHOT.png"]).unwrap();
        let has_file = self.has_attachments && own.bool();
        has_file.then(|| self.world.directories.offer(name, &[PNG, text.as_bytes()].concat())).into_iter().collect()
    }
}

fn stored(world: &World, content: &TicketId) -> Vec<u8> {
    let piece = now(world.store.result_part(content, &concierge_ports::records::result::ResultPart::Piece(0)));
    piece.unwrap().unwrap_or_else(|| panic!("invariant 1: {content} is lost"))
}

pub fn check_promise(world: &World, ticket: &Ticket, text: &str) {
    let is_kept = ticket.state.attachments.iter().any(|each| stored(world, &each.content).ends_with(text.as_bytes()));
    assert!(is_kept, "invariant 1: the file of {text} is lost");
}

/// As its worker calls the model.
pub fn check_at_hand(world: &World, ticket: &Ticket) {
    let said = world.worker(&ticket.id, |session| session.log.iter().map(|prompt| &*prompt.text).collect::<String>());
    for each in ticket.state.attachments.iter().filter(|each| said.contains(&format!("\"{}\"", each.path()))) {
        let there = world.directories.content(&ticket.id, &each.path());
        assert!(there == Some(stored(world, &each.content)), "invariant 1: {} lacks {}", ticket.id, each.path());
    }
}
