//! Invariant 10: each Ticket that has ended has its result.

use concierge_ports::records::ids::HostId;
use concierge_ports::records::result::ResultPart;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::store::change::Write;

use crate::World;
use crate::engine::now;

/// A manifest is never seen without its parts, and only a stand-in is ever replaced.
pub fn after_step(world: &World, writes: &[Write]) {
    for write in writes {
        let Write::PutResult(result) = write else { continue };
        let (id, manifest) = (&result.ticket, &result.manifest);
        assert!(!now(world.ticket(id)).status().is_open(), "invariant 10: open {id} has a result");
        assert!(result.revision == 1 || result.revision == 2 && !manifest.is_stand_in, "invariant 10: {id} has two");
        let files = manifest.files.iter().filter(|file| file.left_out.is_none());
        let files = files.map(|file| ResultPart::File(file.path.clone()));
        for part in files.chain(manifest.changes.iter().map(|_| ResultPart::Diff)) {
            assert!(now(world.store.result_part(id, &part)).unwrap().is_some(), "invariant 10: {id} lacks {part:?}");
        }
    }
}

pub fn at_the_end(worlds: &[&World], tickets: &[Ticket], retired: Option<&HostId>) {
    for ticket @ Ticket { id, host, state, .. } in tickets {
        let status = &ticket.status();
        let stored = now(worlds[0].store.result(id)).unwrap();
        let manifest = stored.unwrap_or_else(|| panic!("invariant 10: {id} has ended without a result")).manifest;
        if manifest.is_stand_in {
            assert!(host.as_ref() == retired, "invariant 10: {id} has a stand-in, though its host is there");
            continue;
        }
        let Some(world) = worlds.iter().find(|world| host.as_ref() == Some(&world.settings.host)) else { continue };
        let Some(checkout) = &state.checkout else {
            // A late report can end a Ticket before its worker has written anything.
            if *status == Status::Done && now(world.store.reports(id, 1)).unwrap()[0].evidence == ["result"] {
                let content = now(world.store.result_part(id, &ResultPart::File("result".into()))).unwrap();
                assert!(content.as_deref() == Some(b"result"), "invariant 10: the evidence of {id} is lost");
            }
            continue;
        };
        if let Some(result) =
            checkout.result.as_ref().filter(|_| checkout.is_all_collected && !checkout.remarks.is_no_change)
        {
            let is_there = manifest.changes.is_some_and(|changes| changes.commit == result.commit);
            assert!(is_there || !manifest.gaps.is_empty(), "invariant 10: the diff of {id} is lost without a word");
        }
    }
}
