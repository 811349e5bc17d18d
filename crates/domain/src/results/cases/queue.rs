//! What the merge queue adds to a result: the log of its last check, and the diff that landed. These are parts of their
//! own, which a reader lays over the result. So they can be stored before or after the result itself, on any host.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::QueueCheck;
use concierge_ports::records::result::{CheckLog, Manifest, ResultPart};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Effect;
use concierge_ports::why;
use serde_json::json;

use crate::change::{outbox, result};
use crate::concierge::{Concierge, retrying};
use crate::limits;
use crate::results::gathered::Gathered;
use crate::results::loaded::{Content, LoadedResult};
use crate::ticket::ending;

impl Concierge {
    /// What this host cannot read stays as it is stored.
    pub(crate) async fn refresh_result(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let ticket = self.ticket(id).await?;
        let mut fresh = Gathered::new(self.known_secrets().await?);
        self.gather_queue_log(&mut fresh, &ticket).await;
        self.gather_landed_diff(&mut fresh, &ticket).await;
        let pictures = self.picture_parts(id, &fresh.manifest).await?;
        retrying(|| async {
            let mut draft = self.draft();
            if !self.is_next(effect).await? {
                return Ok(());
            }
            match fresh.transient_failure.as_ref().filter(|_| effect.attempts < ending::RETRIES) {
                Some(why) => outbox::defer(&mut draft, effect, why),
                None => outbox::settle(&mut draft, effect),
            }
            let mut manifest = self.queue_manifest(id).await?;
            manifest.check = fresh.manifest.check.clone().or(manifest.check);
            manifest.changes = fresh.manifest.changes.clone().or(manifest.changes);
            let parts = [
                (ResultPart::QueueLog, fresh.parts.get(&ResultPart::CheckLog).cloned()),
                (ResultPart::LandedDiff, fresh.parts.get(&ResultPart::Diff).cloned()),
                (ResultPart::QueueManifest, Some(json!(manifest).to_string().into_bytes())),
            ];
            for (part, content) in parts {
                if let Some(content) = content {
                    draft.write(Write::PutResultPart { ticket: id.clone(), part, content });
                }
            }
            for (part, content) in pictures.clone() {
                draft.write(Write::PutResultPart { ticket: id.clone(), part, content });
            }
            self.commit(draft).await
        })
        .await
    }

    async fn queue_manifest(&self, id: &TicketId) -> Result<Manifest, Error> {
        let stored = self.store().result_part(id, &ResultPart::QueueManifest).await?;
        Ok(stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }

    async fn gather_queue_log(&self, gathered: &mut Gathered, ticket: &Ticket) {
        let Some(check) = result::queue_check(ticket) else { return };
        match self.ports.checks.check_log(&check.ticket, &check.commit, limits::RESULT_LOG_BYTES).await {
            Ok(Some(log)) => gathered.add_check(&check.commit, check.passed, log),
            Ok(None) => {}
            Err(error) => gathered.add_transient_gap(why::check_log_unreadable(error.why())),
        }
    }

    async fn gather_landed_diff(&self, gathered: &mut Gathered, ticket: &Ticket) {
        if let Some((checkout, (from, commit))) = ticket.state.checkout.as_ref().zip(result::landed_range(ticket)) {
            self.gather_changes(gathered, checkout, std::slice::from_ref(from), commit).await;
        }
    }

    /// Gives the result the diff and the check that count now.
    pub(super) async fn follow_queue(&self, found: &mut LoadedResult) -> Result<(), Error> {
        let Some(landing) = found.ticket.state.landing.clone() else { return Ok(()) };
        if landing.offer.ticket != found.ticket.id && !landing.earlier.is_empty() {
            self.follow_resolver(found, &landing.offer.ticket).await?;
        }
        let stored = self.queue_manifest(&found.ticket.id).await?;
        self.follow_landed_diff(found, &stored).await?;
        if let Some(running) = landing.entry().and_then(|entry| entry.checking.as_ref())
            && let Some((check, content)) = self.running_log(running).await?
        {
            found.replace_check(check, Content::Read(content));
            return Ok(());
        }
        self.follow_queue_log(found, &stored).await
    }

    /// The commit of a worker for the merge queue has taken the place of the Ticket's own.
    async fn follow_resolver(&self, found: &mut LoadedResult, worker: &TicketId) -> Result<(), Error> {
        let mut theirs = self.find_own_result(worker).await?;
        if let Some(changes) = theirs.manifest.changes.take() {
            found.replace_diff(changes, theirs.take(ResultPart::Diff));
        }
        if let Some(check) = theirs.manifest.check.take() {
            found.replace_check(check, theirs.take(ResultPart::CheckLog));
        }
        Ok(())
    }

    async fn follow_landed_diff(&self, found: &mut LoadedResult, stored: &Manifest) -> Result<(), Error> {
        let Some(commit) = result::landed_range(&found.ticket).map(|(_, commit)| commit.clone()) else { return Ok(()) };
        if let Some(changes) = stored.changes.clone().filter(|changes| changes.commit == commit) {
            let content = Content::Stored(found.ticket.id.clone(), ResultPart::LandedDiff);
            found.replace_diff(changes, content);
            return Ok(());
        }
        let mut fresh = Gathered::new(self.known_secrets().await?);
        self.gather_landed_diff(&mut fresh, &found.ticket).await;
        match fresh.manifest.changes.zip(fresh.parts.remove(&ResultPart::Diff)) {
            Some((changes, diff)) => found.replace_diff(changes, Content::Read(diff)),
            None => found.manifest.gaps.push(why::landed_diff_not_here(commit)),
        }
        Ok(())
    }

    async fn follow_queue_log(&self, found: &mut LoadedResult, stored: &Manifest) -> Result<(), Error> {
        let Some(latest) = result::queue_check(&found.ticket).cloned() else { return Ok(()) };
        let is_latest = |check: &CheckLog| check.commit == latest.commit && check.passed == latest.passed;
        if let Some(check) = stored.check.clone().filter(is_latest) {
            let content = Content::Stored(found.ticket.id.clone(), ResultPart::QueueLog);
            found.replace_check(check, content);
            return Ok(());
        }
        let mut fresh = Gathered::new(self.known_secrets().await?);
        self.gather_queue_log(&mut fresh, &found.ticket).await;
        match fresh.manifest.check.zip(fresh.parts.remove(&ResultPart::CheckLog)) {
            Some((check, log)) => found.replace_check(check, Content::Read(log)),
            None => {
                // The worker's own log would say that the check has passed.
                found.manifest.check = None;
                found.manifest.gaps.push(why::queue_log_not_here(&latest.commit));
            }
        }
        Ok(())
    }

    /// What the check has printed so far. It is unset until the check has begun, and on any other host.
    async fn running_log(&self, running: &QueueCheck) -> Result<Option<(CheckLog, Vec<u8>)>, Error> {
        let read = self.ports.checks.check_log(&running.ticket, &running.commit, limits::RESULT_LOG_BYTES).await;
        let Ok(Some(mut log)) = read else { return Ok(None) };
        // An unfinished line may end in half a secret, which would not be recognised.
        let whole_lines = log.content.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        log.content.truncate(whole_lines);
        let mut text = String::from_utf8_lossy(&log.content).into_owned();
        self.screen_for(&running.ticket).await?.blank(&mut text);
        let check = CheckLog { commit: running.commit.clone(), passed: false, is_cut: log.is_cut, is_running: true };
        Ok(Some((check, text.into_bytes())))
    }
}
