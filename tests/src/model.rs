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

    fn complete_as(&self, is_healthy: bool, call: &ModelCall) -> Result<Completion, ModelError> {
        self.calls.lock().unwrap().push(call.clone());
        let is_spared = is_healthy || *self.spares_trials.lock().unwrap() && call.text == "Ready?";
        self.error.lock().unwrap().clone().filter(|_| !is_spared).map_or(Ok(self.answer.lock().unwrap().clone()), Err)
    }
}

#[async_trait]
impl Model for FakeModel {
    async fn complete(&self, call: &ModelCall) -> Result<Completion, ModelError> {
        self.complete_with(&self.name().await?, call).await
    }

    async fn complete_with(&self, model: &str, call: &ModelCall) -> Result<Completion, ModelError> {
        let is_healthy = self.failing.lock().unwrap().as_ref().is_some_and(|failing| failing != model);
        self.complete_as(is_healthy, call)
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
