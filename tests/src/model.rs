//! A model that answers as the test last said.

use std::sync::Mutex;

use async_trait::async_trait;
use concierge_ports::{Completion, Model, ModelCall, ModelError};

#[derive(Default)]
pub struct FakeModel {
    /// While set, every call fails with it.
    pub error: Mutex<Option<ModelError>>,
    pub answer: Mutex<Completion>,
    pub calls: Mutex<Vec<ModelCall>>,
}

#[async_trait]
impl Model for FakeModel {
    async fn complete(&self, call: &ModelCall) -> Result<Completion, ModelError> {
        self.calls.lock().unwrap().push(call.clone());
        self.error.lock().unwrap().clone().map_or(Ok(self.answer.lock().unwrap().clone()), Err)
    }
}
