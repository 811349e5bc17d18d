//! A model that answers as the test last said.

use std::sync::Mutex;

use async_trait::async_trait;
use concierge_ports::outbound::model::{Completion, Model, ModelCall, ModelError, OfferedModel};

#[derive(Default)]
pub struct FakeModel {
    /// While set, every call fails with it.
    pub error: Mutex<Option<ModelError>>,
    /// While set, a trial call passes whatever `error` says.
    pub spares_trials: Mutex<bool>,
    pub name: Mutex<String>,
    /// Beside the default. With none, the models are not listed at all.
    pub others: Mutex<Vec<String>>,
    /// If set, `error` is this model's alone.
    pub failing: Mutex<Option<String>>,
    pub answer: Mutex<Completion>,
    pub calls: Mutex<Vec<ModelCall>>,
}

impl FakeModel {
    /// The first is the default.
    pub fn offer(&self, names: &[&str]) {
        *self.name.lock().unwrap() = names[0].into();
        *self.others.lock().unwrap() = names.iter().map(ToString::to_string).collect();
    }
}

#[async_trait]
impl Model for FakeModel {
    async fn complete(&self, model: Option<&str>, call: &ModelCall) -> Result<Completion, ModelError> {
        self.calls.lock().unwrap().push(call.clone());
        let default = self.name().await?;
        let model = model.unwrap_or(&default);
        let is_healthy = self.failing.lock().unwrap().as_ref().is_some_and(|failing| failing != model);
        let is_spared = is_healthy || *self.spares_trials.lock().unwrap() && call.text == "Ready?";
        self.error.lock().unwrap().clone().filter(|_| !is_spared).map_or(Ok(self.answer.lock().unwrap().clone()), Err)
    }

    async fn offered(&self) -> Result<Vec<OfferedModel>, ModelError> {
        let (default, others) = (self.name.lock().unwrap().clone(), self.others.lock().unwrap().clone());
        let first = (!others.is_empty()).then(|| default.clone());
        let names = first.into_iter().chain(others.into_iter().filter(|name| *name != default));
        Ok(names.map(|name| OfferedModel { name, description: None }).collect())
    }

    async fn name(&self) -> Result<String, ModelError> {
        Ok(self.name.lock().unwrap().clone())
    }
}
