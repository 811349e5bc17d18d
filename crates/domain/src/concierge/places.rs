//! Where we may answer: where the operator has a project or has listed the place, and where only our own side reads.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::source_kind::{OpenPlace, SourceKind};
use concierge_ports::records::address::REPOSITORY;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::host::ProjectNames;
use concierge_ports::records::source::{Access, Source};
use serde_json::Value;

use crate::concierge::Concierge;

fn is_of_a_project(projects: &ProjectNames, address: &Value) -> bool {
    let Some(repository) = address[REPOSITORY].as_str() else { return false };
    projects.values().flatten().any(|github| github.eq_ignore_ascii_case(repository))
}

pub fn is_allowed(source: &Source, place: &str) -> bool {
    source.common().answer_in.iter().any(|allowed| allowed.eq_ignore_ascii_case(place))
}

impl Concierge {
    /// The place of that address, if we may not answer there. It is asked before each post, since a repository can be
    /// made public, or a channel shared, while the work goes on.
    pub(crate) async fn forbidden_place(
        &self,
        kind: &dyn SourceKind,
        access: &Access,
        address: &Value,
    ) -> Result<Result<Option<OpenPlace>, SendFailure>, Error> {
        if is_of_a_project(&self.projects().await?, address) {
            return Ok(Ok(None));
        }
        let place = kind.open_place(access, address).await;
        Ok(place.map(|place| place.filter(|place| !is_allowed(&access.source, &place.name))))
    }
}
