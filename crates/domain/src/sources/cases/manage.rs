//! `concierge source`. No tool reaches these, so no model can widen who may start work.

use concierge_ports::inbound::commands::NewSource;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::sources::{Following, SourceDetail, SourceView};
use concierge_ports::outbound::source_kind::KindConfig;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::source::{Listed, Polling, Source, problem_alert};
use concierge_ports::records::ticket::Subscription;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::TriggerQuery;
use concierge_ports::why::{self, Why};
use serde_json::{Value, json};

use crate::change::draft::Draft;
use crate::concierge::{Concierge, endpoint, retrying};
use crate::projects::project;
use crate::sources::{instance, replacement, shown};
use crate::text::{scrub, secrets};
use crate::ticket::view;

const TRIGGERS_SHOWN: u32 = 10;

fn clear_alerts(draft: &mut Draft, id: &SourceId) {
    for alert in
        [problem_alert(id), instance::health_alert(id), instance::upgrade_alert(id), instance::unmapped_alert(id)]
    {
        draft.write(Write::ClearAlert(alert));
    }
}

impl Concierge {
    /// Checks all but the secret, and returns the row that adding it would store.
    pub async fn plan_source(&self, new: &NewSource) -> Result<Source, Error> {
        instance::check_id(&new.id)?;
        let mut common = new.common.clone();
        if let Some(name) = &mut common.project {
            *name = project::named(&self.projects().await?, name.trim())?.0.clone();
        }
        if let Some(name) = &mut common.model {
            *name = self.choose_model(name).await?;
        }
        common.answer_in = common.answer_in.iter().map(|place| instance::place(place)).collect::<Result<_, _>>()?;
        let kind = self.kind(&new.kind).map_err(Error::Invalid)?;
        let KindConfig { mut config, bot_id } =
            kind.configure(&new.flags).map_err(|words| Error::Invalid(Why::quote(words)))?;
        common.policy.bots.extend(kind.implied_bots(&new.flags).into_iter().map(|id| Listed { id }));
        if let Some(Value::String(task)) = config.get_mut("task") {
            self.scrub([task]).await?;
        }
        config.extend(json!(common).as_object().cloned().unwrap_or_default());
        let (same, others): (Vec<_>, Vec<_>) =
            self.store().sources().await?.into_iter().partition(|source| source.id == new.id);
        let old = same.into_iter().next().unwrap_or_default();
        let goes_on = old.enabled && old.kind == new.kind;
        let now = self.ports.clock.now();
        let source = Source {
            id: new.id.clone(),
            kind: new.kind.clone(),
            enabled: true,
            config: Value::Object(config),
            bot_id: Some(bot_id),
            token_fingerprint: None,
            since: if goes_on { old.since } else { now },
            updated_at: now,
            polling: Polling {
                checkpoint: if goes_on { old.polling.checkpoint.clone() } else { Value::Null },
                ..Polling::default()
            },
            ..old
        };
        if let Some(endpoint) = kind.endpoint(&source) {
            endpoint::check(&endpoint).map_err(Error::Invalid)?;
            let overlaps = |theirs: &String| endpoint::covers(theirs, &endpoint) || endpoint::covers(&endpoint, theirs);
            if let Some((theirs, other)) =
                others.iter().find_map(|other| Some((self.endpoint(other).filter(overlaps)?, &other.id)))
            {
                return Err(Error::Invalid(why::endpoint_of_other_source(&endpoint, theirs, other)));
            }
        }
        Ok(source)
    }

    /// Fails if a Source has the planned one's id, and would lose a setting or be enabled by it.
    pub async fn refuse_to_replace(&self, planned: &Source) -> Result<(), Error> {
        let id = &planned.id;
        match self.source(id).await?.and_then(|old| replacement::objection(&old, planned)) {
            Some(why) => Err(Error::Invalid(why::source_exists(id, why))),
            None => Ok(()),
        }
    }

    /// Replaces a Source with that id, and enables it. One that polls is due at once.
    pub async fn add_source(&self, new: &NewSource) -> Result<SourceView, Error> {
        retrying(|| async {
            let access = self.access(self.plan_source(new).await?).await.map_err(Error::Invalid)?;
            let mut source =
                Source { token_fingerprint: access.secret.as_ref().map(secrets::fingerprint), ..access.source };
            self.store_source(self.draft(), &mut source, LogKind::SourceUpserted).await?;
            Ok(view::source(&source))
        })
        .await
    }

    /// What happened while a Source was disabled is never acted on. Returns how many Tickets that waited their turn
    /// are cancelled.
    pub async fn enable_source(&self, id: &SourceId, enabled: bool) -> Result<usize, Error> {
        retrying(|| async {
            let old = self.source(id).await?.ok_or_else(|| instance::unknown(id))?;
            if old.enabled == enabled {
                return Ok(0);
            }
            let mut draft = self.draft();
            let cancelled = if enabled { 0 } else { self.cancel_waiting(&mut draft, &old).await? };
            let now = draft.now;
            let mut source = Source { enabled, since: now, updated_at: now, polling: Polling::default(), ..old };
            let event = if enabled { LogKind::SourceEnabled } else { LogKind::SourceDisabled };
            self.store_source(draft, &mut source, event).await.map(|()| cancelled)
        })
        .await
    }

    async fn store_source(&self, mut draft: Draft<'_>, source: &mut Source, event: LogKind) -> Result<(), Error> {
        instance::save(&mut draft, source);
        let polling = Some(source.polling.clone());
        draft.write(Write::MoveSource { id: source.id.clone(), cursor: None, health: None, polling });
        clear_alerts(&mut draft, &source.id);
        draft.log_general(event, Why::quote(format!("{}:{}", source.kind, source.id)));
        self.commit(draft).await
    }

    /// Its Tickets and Triggers stay, and an unknown id is no error. Returns how many Tickets that waited their turn
    /// are cancelled.
    pub async fn remove_source(&self, id: &SourceId) -> Result<usize, Error> {
        retrying(|| async {
            let Some(source) = self.source(id).await? else { return Ok(0) };
            let mut draft = self.draft();
            let cancelled = self.cancel_waiting(&mut draft, &source).await?;
            draft.write(Write::RemoveSource { id: id.clone(), prefix: source.prefix() });
            clear_alerts(&mut draft, id);
            draft.log_general(LogKind::SourceRemoved, Why::quote(id));
            self.commit(draft).await.map(|()| cancelled)
        })
        .await
    }

    pub async fn sources(&self) -> Result<Vec<SourceView>, Error> {
        let secrets = self.known_secrets().await?;
        Ok(self.store().sources().await?.into_iter().map(|it| view::source(&shown::source(&secrets, it))).collect())
    }

    pub async fn source_detail(&self, id: &SourceId) -> Result<SourceDetail, Error> {
        let source = self.source(id).await?.ok_or_else(|| instance::unknown(id))?;
        let followed = self.store().open_subscriptions(&source.prefix()).await?.into_iter();
        let query = TriggerQuery::Of { source: Some(id.clone()), disposition: None };
        let (triggers, secrets) = (self.store().triggers(query, TRIGGERS_SHOWN).await?, self.known_secrets().await?);
        let following = |each: Subscription| Following {
            ticket_id: each.ticket_id,
            thread_key: scrub::without_secrets(&secrets, each.thread_key.as_str()).into(),
        };
        Ok(SourceDetail {
            source: view::source(&shown::source(&secrets, source.clone())),
            subscriptions: followed.map(following).collect(),
            triggers: triggers.into_iter().map(|trigger| shown::trigger(&secrets, trigger)).collect(),
            problem: self.access(source).await.err().map(|why| why.english()),
        })
    }

    pub(crate) async fn adopt_sources(&self) -> Result<(), Error> {
        let mut draft = self.draft();
        for mut source in self.store().sources().await?.into_iter().filter(|source| source.revision == 0) {
            // The old fingerprint shows four characters of any secret, however short.
            let secret = source.config["token"].as_str().map(Into::into).or(self.secret(&source).await.ok().flatten());
            source.token_fingerprint = secret.as_ref().map(secrets::fingerprint).or(source.token_fingerprint);
            // A kind that this version lacks may be one that is posted to.
            let is_posted_to = self.kind(&source.kind).ok().is_none_or(|kind| kind.endpoint(&source).is_some());
            instance::adopt(&mut draft, &mut source, is_posted_to);
        }
        self.commit(draft).await
    }
}
