//! The rows of Routers, and of the notices and effects that wait.

use concierge_ports::records::ids::{HostId, SessionId};
use concierge_ports::records::router::{AskMemo, Notice, Router, RouterId};
use concierge_ports::store::effect::Effect;
use concierge_ports::store::error::StoreResult;

use crate::encoding::{Code, Json};
use crate::record::record;
use crate::row::{FromRow, Row};

record! {
    router: Router in "router";
    fields {
        Revision revision,
        Changing owes_answer,
        Changing state as Json,
    }
    computed {
        Key host: HostId = router.id.host,
        Key session: SessionId = router.id.session,
    }
    read_into {
        id = RouterId { host, session };
    }
}

record! {
    memo: AskMemo in "ask_memo";
    fields {
        Key digest,
        Changing ticket_id,
        Changing at,
    }
    computed {
        Key host: HostId = memo.router.host,
        Key session: SessionId = memo.router.session,
    }
    read_into {
        router = RouterId { host, session };
    }
}

record! {
    notice: Notice in "notice";
    fields {
        Key key,
        Fixed producer as Code,
        Fixed ticket_id,
        Fixed body as Json,
        Fixed created_at,
    }
    computed {
        Key host: HostId = notice.to.host,
        Key session: SessionId = notice.to.session,
    }
    read_into {
        to = RouterId { host, session };
    }
}

record! {
    effect: Effect in "effect";
    fields {
        Key id,
        Fixed host,
        Fixed lane,
        Fixed action as Json,
        Fixed attempts,
        Fixed due_at,
        Fixed last_error,
        Fixed created_at,
    }
}

impl FromRow for RouterId {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { host: row.get()?, session: row.get()? })
    }
}
