//! A result that is being read, and where the bytes of each of its parts are.

use std::collections::BTreeMap;

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::{Changes, CheckLog, Manifest, ResultPart};
use concierge_ports::records::ticket::Ticket;

pub enum Content {
    /// It was read from a directory or a repository just now.
    Read(Vec<u8>),
    /// It is in the store, as that part of that Ticket's result.
    Stored(TicketId, ResultPart),
}

pub struct LoadedResult {
    pub ticket: Ticket,
    pub manifest: Manifest,
    /// The parts that are not in the store under this Ticket and their own names.
    contents: BTreeMap<ResultPart, Content>,
}

impl LoadedResult {
    /// `read` is empty for a result that is stored.
    pub fn new(ticket: Ticket, manifest: Manifest, read: BTreeMap<ResultPart, Vec<u8>>) -> Self {
        let contents = read.into_iter().map(|(part, bytes)| (part, Content::Read(bytes))).collect();
        Self { ticket, manifest, contents }
    }

    pub fn replace_diff(&mut self, changes: Changes, content: Content) {
        self.manifest.changes = Some(changes);
        self.contents.insert(ResultPart::Diff, content);
    }

    pub fn replace_check(&mut self, check: CheckLog, content: Content) {
        self.manifest.check = Some(check);
        self.contents.insert(ResultPart::CheckLog, content);
    }

    pub fn take(&mut self, part: ResultPart) -> Content {
        self.contents.remove(&part).unwrap_or_else(|| Content::Stored(self.ticket.id.clone(), part))
    }
}
