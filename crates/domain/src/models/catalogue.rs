//! Finding a model by what the operator calls it.

use concierge_ports::outbound::model::OfferedModel;
use concierge_ports::records::money::{Price, Prices};
use concierge_ports::why::{self, Why};

use crate::ticket::model;
use crate::{limits, text};

/// Each of these words stands for the model with the lowest price.
const CHEAPEST: [&str; 3] = ["cheapest", "cheaper", "cheap"];
const CHOICES_LISTED: usize = 20;
const NAME_CHARS: usize = 200;

/// The models that a Harness has. It is empty until the Harness has once booted. Where several providers have a model,
/// the earlier one is chosen.
pub struct Catalogue(pub Vec<OfferedModel>);

impl Catalogue {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|model| model.name == name)
    }

    /// Returns `provider/model`, or why there is none, with the choices.
    pub fn find(&self, prices: &Prices, written: &str) -> Result<String, Why> {
        let written = written.trim();
        if self.0.is_empty() {
            let is_whole = written.split_once('/').is_some_and(|(provider, id)| !provider.is_empty() && !id.is_empty());
            return (is_whole && !text::exceeds(written, NAME_CHARS))
                .then(|| written.into())
                .ok_or_else(why::models_not_listed_yet);
        }
        let is_it = |name: &str| name.eq_ignore_ascii_case(written);
        let names = || self.0.iter().map(|model| &model.name);
        let by_id = || names().find(|name| name.split_once('/').is_some_and(|(_, id)| is_it(id)));
        match names().find(|name| is_it(name)).or_else(by_id) {
            Some(name) => Ok(name.clone()),
            None if CHEAPEST.into_iter().any(is_it) => {
                self.cheapest(prices).ok_or_else(|| why::cheapest_model_unknown(self.choices(prices)))
            }
            None => Err(why::no_such_model(text::clip(written, 80), self.choices(prices))),
        }
    }

    /// The model with the lowest price. Unset if only one of several models has a price, since that says nothing of the
    /// others.
    fn cheapest(&self, prices: &Prices) -> Option<String> {
        let id = |model: &OfferedModel| model.name.split_once('/').map(|(_, id)| id.to_owned());
        let priced: Vec<_> = self.0.iter().filter_map(|model| Some((model, prices.get(&model.name)?))).collect();
        let (cheapest, _) = priced.iter().min_by_key(|(_, price)| price.input.0 + price.output.0)?;
        let has_rival = priced.iter().any(|(other, _)| id(other) != id(cheapest));
        (has_rival || self.0.iter().all(|other| id(other) == id(cheapest))).then(|| cheapest.name.clone())
    }

    /// Lists the models with their prices, so that a Router can pick one. Those with a price come first.
    pub fn choices(&self, prices: &Prices) -> Why {
        let mut models: Vec<_> = self.0.iter().map(|model| (model, prices.get(&model.name))).collect();
        models.sort_by_key(|(_, price)| price.is_none());
        let choice =
            |(OfferedModel { name, description }, price): &(&OfferedModel, Option<Price>)| match (price, description) {
                (Some(Price { input, output, .. }), _) => why::model_with_price(name, input.units(), output.units()),
                (None, Some(description)) => why::with_remark(name, text::summarize(description, 160)),
                (None, None) => Why::quote(name),
            };
        let listed: Vec<_> = models.iter().take(CHOICES_LISTED).map(choice).collect();
        let names = Why::join(&listed, why::two_models).unwrap_or_default();
        match models.len() - listed.len() {
            0 => why::model_choices(names),
            more => why::some_model_choices(names, more),
        }
    }

    /// As `find`, for each name of a list. The answer is a list in the same form.
    pub fn find_all(&self, prices: &Prices, written: &str) -> Result<String, Why> {
        if model::names(written).nth(limits::MODELS).is_some() {
            return Err(why::model_list_too_long(limits::MODELS));
        }
        let found: Vec<_> = model::names(written).map(|name| self.find(prices, name)).collect::<Result<_, _>>()?;
        if found.is_empty() { self.find(prices, written) } else { Ok(found.join(", ")) }
    }
}
