//! Routers, their memos and their mail.

use std::sync::Arc;

use concierge_ports::records::router::{AskMemo, Notice, Producer, Router, RouterId};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Store;

use crate::records::*;

fn post(to: &RouterId, key: &str, producer: Producer) -> Write {
    Write::PostNotice(notice(to, key, producer))
}

/// The keys of the waiting notices, and those of the waiting progress.
async fn waiting(store: &Arc<dyn Store>, to: &RouterId, limit: u32) -> [String; 2] {
    [store.waiting_notices(to, limit).await, store.waiting_progress(to, limit).await]
        .map(|notices| words(notices, |notice| notice.key))
}

pub async fn router_rows(store: Arc<dyn Store>) {
    let id = router_id(HERE, "r");
    let mut second = Router { owes_answer: true, ..router(&id, 2) };
    second.state.last_notice_at = Some(Timestamp(7));
    for row in [router(&id, 1), second] {
        commit(&store, [Write::PutRouter(row.clone())]).await;
        assert_eq!(store.router(&id).await, Ok(Some(row)));
    }
    assert_eq!(store.router(&router_id(THERE, "r")).await, Ok(None));
}

pub async fn ask_memos(store: Arc<dyn Store>) {
    let (ours, theirs) = (router_id(HERE, "r"), router_id(THERE, "r"));
    let memo = |router: &RouterId, digest: &str, at| AskMemo {
        router: router.clone(),
        digest: digest.into(),
        ticket_id: format!("t-{at}").into(),
        at: Timestamp(at),
    };
    let kept = [memo(&ours, "on time", 5), memo(&ours, "renewed", 6), memo(&theirs, "early", 4)];
    commit(&store, [memo(&ours, "early", 4), memo(&ours, "renewed", 1)].map(Write::RememberAsk)).await;
    commit(&store, kept.clone().map(Write::RememberAsk)).await;
    commit(&store, [Write::ForgetAsks { router: ours.clone(), before: Timestamp(5) }]).await;

    assert_eq!(store.ask_memo(&ours, "early").await, Ok(None));
    for memo in kept {
        assert_eq!(store.ask_memo(&memo.router, &memo.digest).await, Ok(Some(memo)));
    }
}

pub async fn waiting_notices(store: Arc<dyn Store>) {
    use Producer::{Decision, Progress, Terminal, Watchdog};
    let to = router_id(HERE, "r");
    let posts = [("b", Watchdog), ("q", Progress), ("c", Decision), ("r", Progress), ("a", Terminal), ("p", Progress)];
    // The clock runs backwards: only the order of the commits counts.
    for ((key, producer), at) in posts.into_iter().zip((0..9).rev()) {
        commit(&store, [Write::PostNotice(Notice { created_at: Timestamp(at), ..notice(&to, key, producer) })]).await;
    }
    for (limit, expected) in [(ALL, ["b c a", "q r p"]), (2, ["b c", "q r"]), (0, ["", ""])] {
        assert_eq!(waiting(&store, &to, limit).await, expected);
    }
    commit(&store, [take_notice(&to, "c"), take_notice(&to, "q")]).await;
    assert_eq!(waiting(&store, &to, ALL).await, ["b a", "r p"]);
}

pub async fn a_key_is_posted_once(store: Arc<dyn Store>) {
    let (to, other) = (router_id(HERE, "r"), router_id(THERE, "r"));
    let first = Notice { ticket_id: Some("t".into()), ..notice(&to, "k", Producer::Terminal) };
    commit(&store, [Write::PostNotice(first.clone()), post(&to, "k", Producer::Watchdog)]).await;
    commit(&store, [post(&other, "k", Producer::Terminal)]).await;
    assert_eq!(store.waiting_notices(&to, ALL).await, Ok(vec![first.clone()]));

    commit(&store, [take_notice(&to, "k")]).await;
    commit(&store, [Write::PostNotice(first)]).await;
    assert_eq!(waiting(&store, &to, ALL).await, ["", ""]);
    assert_eq!(waiting(&store, &other, ALL).await, ["k", ""]);
}

pub async fn dropping_progress(store: Arc<dyn Store>) {
    let routers = [router_id(HERE, "r"), router_id(THERE, "s")];
    let about = |to, ticket: &str, key, producer| {
        Write::PostNotice(Notice { ticket_id: Some(ticket.into()), ..notice(to, key, producer) })
    };
    for to in &routers {
        commit(&store, [about(to, "t", "taken", Producer::Progress), take_notice(to, "taken")]).await;
        commit(&store, [about(to, "t", "dropped", Producer::Progress), about(to, "t", "end", Producer::Terminal)])
            .await;
        commit(&store, [about(to, "u", "other", Producer::Progress)]).await;
    }
    commit(&store, [Write::DropProgress("t".into())]).await;
    for to in &routers {
        commit(&store, [about(to, "t", "taken", Producer::Progress)]).await;
        assert_eq!(waiting(&store, to, ALL).await, ["end", "other"]);
    }
}

pub async fn routers_with_mail(store: Arc<dyn Store>) {
    let id = |session| router_id(HERE, session);
    let owing = |id: RouterId| Write::PutRouter(Router { owes_answer: true, ..router(&id, 1) });
    let writes = [
        owing(id("owes")),
        owing(id("both")),
        post(&id("both"), "k", Producer::Terminal),
        post(&id("mail"), "k", Producer::Decision),
        post(&id("mail"), "l", Producer::Watchdog),
        post(&id("progress"), "k", Producer::Progress),
        post(&id("read"), "k", Producer::Terminal),
        take_notice(&id("read"), "k"),
        owing(id("answered")),
        Write::PutRouter(router(&id("answered"), 2)),
        owing(router_id(THERE, "far-owes")),
        post(&router_id(THERE, "far-mail"), "k", Producer::Terminal),
    ];
    commit(&store, writes).await;
    assert_eq!(store.routers_with_mail(&HERE.into()).await, Ok(["both", "mail", "owes"].map(id).into()));
}
