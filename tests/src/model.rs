//! A model that answers as the test last said.

use std::sync::Mutex;

use async_trait::async_trait;
use concierge_ports::{Completion, Model, ModelCall, ModelError};

#[derive(Default)]
pub struct FakeModel {
    /// While set, every call fails with it.
    pub error: Mutex<Option<ModelError>>,
    /// While set, a trial call passes whatever `error` says.
    pub spares_trials: Mutex<bool>,
    pub name: Mutex<String>,
    pub answer: Mutex<Completion>,
    pub calls: Mutex<Vec<ModelCall>>,
}

#[async_trait]
impl Model for FakeModel {
    async fn complete(&self, call: &ModelCall) -> Result<Completion, ModelError> {
        self.calls.lock().unwrap().push(call.clone());
        let is_spared = *self.spares_trials.lock().unwrap() && call.text == "Ready?";
        self.error.lock().unwrap().clone().filter(|_| !is_spared).map_or(Ok(self.answer.lock().unwrap().clone()), Err)
    }

    async fn name(&self) -> Result<String, ModelError> {
        Ok(self.name.lock().unwrap().clone())
    }
}
