//! From a body to its events, by a map.

use std::collections::BTreeMap;
use std::error::Error as _;

use axum::http::HeaderMap;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Addressed, Event, IS_DETAILED, Nature, OWN_MESSAGE, Remark};
use concierge_ports::text::clip_words;
use concierge_ports::why::{self, Why, WhyError};
use minijinja::value::Serde;
use minijinja::{Environment, Error, ErrorKind, Expression, UndefinedBehavior, Value as Data};
use serde_json::{Value, json};

use super::mistakes::{self, Used};
use super::{Map, Template};
use crate::event;

/// The most events in one body.
const EVENTS: usize = 5_000;
const TEXT_CHARS: usize = 70_000;
/// The most text in all events of one body together, since each event may repeat the whole body.
const BODY_TEXT_BYTES: usize = 10_000_000;
/// These become keys, so a part that the body lacks is an error rather than a blank.
const NAMES: [&str; 4] = ["id", "thread", "sender", "conversation"];

struct Compiled<'a> {
    map: &'a Map,
    templates: &'a Environment<'a>,
    expressions: BTreeMap<&'static str, Expression<'a, 'a>>,
}

type Variables = BTreeMap<&'static str, Data>;

/// Whether the text has `@name` as a whole word.
fn mentioning(text: &Data, name: &str) -> bool {
    let is_of_name = |letter: char| letter.is_ascii_alphanumeric() || "@-_".contains(letter);
    let mut words = text.as_str().unwrap_or_default().split(|letter| !is_of_name(letter));
    words.any(|word| word.strip_prefix('@').is_some_and(|word| word.eq_ignore_ascii_case(name)))
}

fn wrong(key: &str, error: &Error) -> Why {
    let problem = match error.source().and_then(|source| source.downcast_ref()) {
        Some(WhyError(ours)) => ours.clone(),
        None => error.detail().map_or_else(|| Why::quote(error.kind()), Why::quote),
    };
    why::map_key_wrong(key, problem)
}

impl Map {
    fn templates(&self) -> Result<Environment<'_>, Why> {
        let mut all = Environment::new();
        all.set_undefined_behavior(UndefinedBehavior::Chainable);
        all.add_test("mentioning", mentioning);
        all.set_formatter(|out, state, value| match value.is_none() || value.is_undefined() {
            true if NAMES.contains(&state.name()) => {
                Err(Error::from(ErrorKind::UndefinedError).with_source(WhyError(why::body_lacks_a_part())))
            }
            true => Ok(()),
            false => Ok(write!(out, "{value}")?),
        });
        for (key, template) in [
            ("id", Some(&self.id)),
            ("text", Some(&self.text)),
            ("thread", self.thread.as_ref()),
            ("sender", self.sender.as_ref()),
            ("conversation", self.conversation.as_ref()),
            ("repository", self.repository.as_ref()),
            ("title", self.title.as_ref()),
            ("context", self.context.as_ref()),
            ("url", self.url.as_ref()),
        ] {
            let source = match template {
                Some(Template::Line(line)) => line.clone(),
                Some(Template::Lines(lines)) => lines.join("\n"),
                None => continue,
            };
            all.add_template_owned(key, source).map_err(|error| wrong(key, &error))?;
        }
        Ok(all)
    }

    fn compile<'a>(&'a self, templates: &'a Environment<'a>) -> Result<Compiled<'a>, Why> {
        let Self { each, when, is_bot, addressed, resolved, detailed, .. } = self;
        let mut expressions = BTreeMap::new();
        for (key, source) in [
            ("each", each),
            ("when", when),
            ("isBot", is_bot),
            ("addressed", addressed),
            ("resolved", resolved),
            ("detailed", detailed),
        ] {
            if let Some(source) = source {
                expressions.insert(key, templates.compile_expression(source).map_err(|error| wrong(key, &error))?);
            }
        }
        Ok(Compiled { map: self, templates, expressions })
    }

    pub fn check(&self) -> Result<(), Why> {
        self.check_templates(|_| true)
    }

    /// Only for what would lose events. A stored map with a mistake in a title is better used than refused.
    pub fn check_stored(&self) -> Result<(), Why> {
        self.check_templates(|key| key == "id")
    }

    fn check_templates(&self, is_checked: impl Fn(&str) -> bool) -> Result<(), Why> {
        let templates = self.templates()?;
        let compiled = self.compile(&templates)?;
        let without_functions = |mut used: Used| {
            used.retain(|name| templates.globals().all(|(function, _)| function != name));
            used
        };
        let used_by = |key: &str| {
            let used =
                templates.get_template(key).map(|it| mistakes::corrected(it.undeclared_variables(false), it.source()));
            without_functions(used.unwrap_or_default())
        };
        for (key, expression) in compiled.expressions.iter().filter(|(key, _)| is_checked(key)) {
            mistakes::unknown_variable(key, &without_functions(expression.undeclared_variables(false)))?;
        }
        for (key, template) in templates.templates().filter(|(key, _)| is_checked(key)) {
            let used = used_by(key);
            mistakes::unknown_variable(key, &used)?;
            mistakes::missing_braces(key, template.source(), &used)?;
        }
        mistakes::shared_id(&used_by("id"), &used_by("thread"), self.each.is_some())
    }

    /// Maps a body. An item that cannot be mapped becomes one refused event, and the others go on. `us` is our name at
    /// the sender.
    pub fn events(&self, source: &SourceId, us: &str, body: &Value, headers: &HeaderMap) -> Result<Vec<Event>, Why> {
        let templates = self.templates()?;
        let compiled = self.compile(&templates)?;
        let headers: BTreeMap<_, _> =
            headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?))).collect();
        let mut variables =
            Variables::from([("body", Serde(body).into()), ("headers", Serde(headers).into()), ("us", us.into())]);
        let items = match compiled.items(&variables) {
            Ok(items) => items,
            Err(problem) => return Ok(vec![event::unmodelled(None, body, &problem)]),
        };
        let (mut events, mut first_problem, mut bytes) = (Vec::new(), None, 0);
        for item in items {
            variables.insert("item", item);
            match compiled.event(source, us, &mut variables) {
                Ok(event) => {
                    bytes += event
                        .iter()
                        .map(|it| it.text.len() + it.background.iter().map(|it| it.text.len()).sum::<usize>())
                        .sum::<usize>();
                    events.extend(event);
                }
                Err(problem) => drop(first_problem.get_or_insert(problem)),
            }
            if bytes > BODY_TEXT_BYTES {
                first_problem = Some(why::body_has_too_much_text(BODY_TEXT_BYTES));
                break;
            }
        }
        events.extend(first_problem.map(|problem| event::unmodelled(None, body, &problem)));
        Ok(events)
    }
}

impl Compiled<'_> {
    fn value(&self, key: &str, variables: &Variables) -> Result<Option<Data>, Why> {
        self.expressions.get(key).map(|it| it.eval(variables.clone())).transpose().map_err(|error| wrong(key, &error))
    }

    fn holds(&self, key: &str, variables: &Variables) -> Result<Option<bool>, Why> {
        Ok(self.value(key, variables)?.map(|value| value.is_true()))
    }

    /// Unset if the map has no such template, or it comes out blank.
    fn text(&self, key: &str, variables: &Variables) -> Result<Option<String>, Why> {
        let Ok(template) = self.templates.get_template(key) else { return Ok(None) };
        let text = template.render(variables.clone()).map_err(|error| wrong(key, &error))?;
        match NAMES.contains(&key) {
            true => event::name(&json!({key: text}), &[key])?.ok_or_else(|| why::map_key_blank(key)).map(Some),
            false => Ok(Some(clip_words(text.trim(), TEXT_CHARS)).filter(|text| !text.is_empty())),
        }
    }

    fn items(&self, variables: &Variables) -> Result<Vec<Data>, Why> {
        let Some(list) = self.value("each", variables)? else {
            return Ok(variables.get("body").cloned().into_iter().collect());
        };
        let items = list
            .try_iter()
            .ok()
            .filter(|_| list.as_object().is_some())
            .ok_or_else(|| why::map_key_wrong("each", why::body_lacks_the_list()))?;
        let items: Vec<_> = items.take(EVENTS + 1).collect();
        if items.len() > EVENTS { Err(why::body_has_too_many_events(EVENTS)) } else { Ok(items) }
    }

    fn event(&self, source: &SourceId, us: &str, variables: &mut Variables) -> Result<Option<Event>, Why> {
        if self.holds("when", variables)? == Some(false) {
            return Ok(None);
        }
        let thread = self.text("thread", variables)?;
        variables.insert("thread", thread.clone().into());
        let text = |key| self.text(key, variables);
        let (id, sender) = (text("id")?.unwrap_or_default(), text("sender")?);
        let thread = thread.unwrap_or_else(|| id.clone());
        let (conversation, repository) = (text("conversation")?, text("repository")?);
        let is_resolved = self.holds("resolved", variables)? == Some(true);
        let context = text("context")?.map(|text| Remark {
            author: None,
            text,
            at: Timestamp(jiff::Timestamp::now().as_millisecond()),
        });
        let mut meta = json!({"instance": source, "title": text("title")?});
        if self.holds("detailed", variables)? == Some(true) {
            meta[IS_DETAILED] = true.into();
        }
        Ok(Some(Event {
            refusal: sender.as_ref().is_some_and(|sender| sender.eq_ignore_ascii_case(us)).then_some(OWN_MESSAGE),
            human: sender.is_some() && self.holds("isBot", variables)? != Some(true),
            actor: sender.or(self.map.machine().map(Into::into)),
            addressed: (is_resolved || self.holds("addressed", variables)? != Some(false)).then_some(Addressed::Direct),
            text: text("text")?.ok_or_else(|| why::map_key_blank("text"))?,
            nature: if is_resolved { Nature::Resolution } else { Nature::Message },
            url: text("url")?.filter(|url| url.len() <= event::URL_BYTES),
            meta,
            address: json!({"conversation": conversation, "repository": repository, "message": id, "thread": thread, "instance": source}),
            background: context.into_iter().collect(),
            at: None,
            id,
            thread,
        }))
    }
}
