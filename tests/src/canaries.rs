//! A machine whose sandbox is as good as a test says.

use std::sync::Mutex;

use async_trait::async_trait;
use concierge_ports::outbound::sandbox::{Canaries, Canary, CanaryRun, Mechanism};

#[derive(Default)]
pub struct FakeCanaries {
    reached: Mutex<Vec<Canary>>,
}

impl FakeCanaries {
    /// With none, the machine isolates in full.
    pub fn let_through(&self, reached: &[Canary]) {
        *self.reached.lock().unwrap() = reached.into();
    }
}

#[async_trait]
impl Canaries for FakeCanaries {
    async fn run(&self) -> Result<CanaryRun, String> {
        let reached = self.reached.lock().unwrap().clone();
        let all = [Canary::File, Canary::Variable, Canary::Port, Canary::Socket];
        let hidden = all.into_iter().filter(|canary| !reached.contains(canary)).collect();
        let mechanism = if reached.is_empty() { Mechanism::Namespaces } else { Mechanism::Landlock };
        Ok(CanaryRun { mechanism, hidden, reached })
    }
}
