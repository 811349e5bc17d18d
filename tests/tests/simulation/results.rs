//! Invariant 10: each Ticket that has ended has its result.

use concierge_ports::records::ids::HostId;
use concierge_ports::records::result::ResultPart;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::store::change::Write;

use crate::World;
use crate::engine::now;

/// A manifest is never seen without its parts, and only a stand-in or news from the merge queue replaces one.
pub fn after_step(world: &World, writes: &[Write]) {
    for write in writes {
        let Write::PutResult(result) = write else { continue };
        let (id, manifest) = (&result.ticket, &result.manifest);
        let ticket = now(world.ticket(id));
        assert!(!ticket.status().is_open(), "invariant 10: open {id} has a result");
        let has_news = ticket.state.landing.is_some_and(|it| it.latest_check.is_some() || it.landed_at().is_some());
        let may_replace = has_news || result.revision == 2 && !manifest.is_stand_in;
        assert!(result.revision == 1 || may_replace, "invariant 10: {id} has two");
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
            let landed_at = state.landing.as_ref().and_then(|landing| landing.landed_at());
            let is_there =
                manifest.changes.is_some_and(|it| it.commit == result.commit || Some(&it.commit) == landed_at);
            assert!(is_there || !manifest.gaps.is_empty(), "invariant 10: the diff of {id} is lost without a word");
        }
    }
}
