//! Reading a result. One that is not in the store is read from where it lies, under the same rules: that of an open
//! Ticket, of one that ended a moment ago, or of one that ended before results were stored.

use std::collections::BTreeMap;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::results::{FileView, Opened, ResultView};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::Report;
use concierge_ports::records::result::{Changes, CheckLog, Manifest, ResultFile, ResultPart};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::error::StoreError;
use concierge_ports::why::{self, Locale, Why};

use crate::concierge::Concierge;
use crate::reference::Reference;
use crate::results::loaded::{Content, LoadedResult};
use crate::results::{gathered, selection, view, words};
use crate::text;
use crate::ticket::reports;

/// How many files an error names.
const SUGGESTED: usize = 10;

impl LoadedResult {
    fn lacks(&self, part: Why, otherwise: Why) -> Error {
        let reason = Why::join(&self.manifest.gaps, why::two_sentences).unwrap_or(otherwise);
        Error::Invalid(why::result_lacks(&self.ticket.id, part, reason))
    }

    fn lacks_on_project(&self, part: Why, if_open: Why, if_closed: Why) -> Error {
        match (&self.ticket.state.checkout, self.ticket.is_open()) {
            (None, _) => self.lacks(part, why::result_without_project()),
            (Some(_), true) => self.lacks(part, if_open),
            (Some(_), false) => self.lacks(part, if_closed),
        }
    }
}

fn first_names(files: &[ResultFile]) -> Why {
    let names: Vec<_> = files.iter().take(SUGGESTED).map(|file| text::clip(&file.path, 80)).collect();
    match files.len() - names.len() {
        0 if names.is_empty() => why::no_file_names(),
        0 => Why::quote(names.join(", ")),
        more => why::more_file_names(names.join(", "), more),
    }
}

impl Concierge {
    /// The Ticket's result: its files, its commits, and how its check went.
    pub async fn result(&self, id: &TicketId) -> Result<ResultView, Error> {
        self.result_in(id, Locale::English).await
    }

    pub(crate) async fn result_in(&self, id: &TicketId, locale: Locale) -> Result<ResultView, Error> {
        let found = self.find_result(id).await?;
        Ok(view::result(&self.place_of(&found.ticket), found.manifest, locale))
    }

    /// The content is empty if the file was left out.
    pub async fn result_file(&self, id: &TicketId, path: &str) -> Result<Opened<FileView>, Error> {
        self.open_file(&mut self.find_result(id).await?, path).await
    }

    pub async fn result_diff(&self, id: &TicketId) -> Result<Opened<Changes>, Error> {
        let mut found = self.find_result(id).await?;
        let Some(about) = found.manifest.changes.take() else {
            return Err(found.lacks_on_project(why::part_diff(), why::no_commit_passed_yet(), why::no_commit_made()));
        };
        Ok(Opened { about, content: self.open_text(&mut found, ResultPart::Diff).await? })
    }

    pub async fn result_check_log(&self, id: &TicketId) -> Result<Opened<CheckLog>, Error> {
        let mut found = self.find_result(id).await?;
        let Some(about) = found.manifest.check.take() else {
            return Err(found.lacks_on_project(why::part_check_log(), why::no_check_ended_yet(), why::no_check_ran()));
        };
        Ok(Opened { about, content: self.open_text(&mut found, ResultPart::CheckLog).await? })
    }

    pub(crate) async fn stored_result(&self, ticket: &Ticket) -> Result<Option<ResultView>, Error> {
        match self.store().result(&ticket.id).await? {
            Some(_) => self.result(&ticket.id).await.map(Some),
            None => Ok(None),
        }
    }

    /// All that the latest report says, however long. A plan is stored as a report too, but has a view of its own.
    pub(crate) async fn whole_summary(&self, ticket: &Ticket) -> Result<Option<String>, Error> {
        let Some(Report { summary, next, read, number, .. }) = reports::last(ticket) else { return Ok(None) };
        if ticket.state.goal.as_ref().is_some_and(|goal| goal.plan_report == number) {
            return Ok(None);
        }
        let spilled = match read.and_then(|read| read.parse().ok()) {
            Some(Reference::Blob(id)) => self.store().blob(&id).await?,
            _ => None,
        };
        let whole = spilled.map_or_else(|| reports::whole(&summary, next.as_deref()), |blob| blob.content);
        self.scrubbed(&whole).await.map(Some)
    }

    /// The text behind `file:`. With no path, or that of a folder, it is a list.
    pub(crate) async fn file_as_text(&self, id: &TicketId, path: Option<&str>) -> Result<String, Error> {
        let mut found = self.find_result(id).await?;
        let place = self.place_of(&found.ticket);
        if let Some(path) = path {
            let (path, mut files) = (selection::relative(path, &place.directory), found.manifest.files.clone());
            files.retain(|file| selection::is_within(&file.path, &path));
            if files.iter().all(|file| file.path == path) {
                return Ok(words::file(id.as_str(), &self.open_file(&mut found, &path).await?));
            }
            found.manifest = Manifest { files, ..Manifest::default() };
        }
        Ok(words::listing(&view::result(&place, found.manifest, Locale::English)))
    }

    /// The result as it is now, with what the merge queue has added since its Ticket ended.
    pub(super) async fn find_result(&self, id: &TicketId) -> Result<LoadedResult, Error> {
        let mut found = self.find_own_result(id).await?;
        self.follow_queue(&mut found).await?;
        Ok(found)
    }

    /// The result as its Ticket has left it.
    pub(super) async fn find_own_result(&self, id: &TicketId) -> Result<LoadedResult, Error> {
        let ticket = self.ticket(id).await?;
        if let Some(stored) = self.store().result(id).await? {
            return Ok(LoadedResult::new(ticket, stored.manifest, BTreeMap::new()));
        }
        let gathered = self.gather(&ticket, None).await?;
        Ok(LoadedResult::new(ticket, gathered.manifest, gathered.parts))
    }

    pub(super) async fn open_file(&self, found: &mut LoadedResult, path: &str) -> Result<Opened<FileView>, Error> {
        let (place, files) = (self.place_of(&found.ticket), &found.manifest.files);
        let path = selection::relative(path, &place.directory);
        let Some(mut file) = files.iter().find(|file| file.path == path).cloned() else {
            let part = why::part_file(format!("{:?}", text::clip(&path, 200)), first_names(files));
            return Err(found.lacks(part, why::result_directory(self.directory_of(&found.ticket))));
        };
        let mut content = Vec::new();
        if file.left_out.is_none() {
            let stored = self.open_part(found, ResultPart::File(path)).await?;
            // The result may be older than the secret's place in the config.
            content = gathered::without_secrets(&*self.known_secrets().await?, &mut file, stored);
        }
        Ok(Opened { about: view::file(&place, file, Locale::English), content })
    }

    pub(super) async fn open_text(&self, found: &mut LoadedResult, part: ResultPart) -> Result<Vec<u8>, Error> {
        Ok(gathered::blanked(&*self.known_secrets().await?, self.open_part(found, part).await?))
    }

    async fn open_part(&self, found: &mut LoadedResult, part: ResultPart) -> Result<Vec<u8>, Error> {
        match found.take(part) {
            Content::Read(bytes) => Ok(bytes),
            Content::Stored(id, part) => {
                let stored = self.store().result_part(&id, &part).await?;
                Ok(stored.ok_or_else(|| StoreError::Failed(format!("the result of {id} lacks {}", part.name())))?)
            }
        }
    }
}
