//! Why a Ticket has failed, waits or was stopped.

catalogue! {
    blocked_too_often(times, reason) {
        en: "blocked {times} times in a row; last reason: {reason}",
        zh: "连续受阻 {times} 次；最近的原因：{reason}",
    }
}
