//! What the check of a claim has found, and the words for it.

use concierge_ports::outbound::checks::CheckRun;
use concierge_ports::outbound::shell::CommandOutput;
use concierge_ports::records::checkout::{Base, Collected, Remarks};
use concierge_ports::records::ids::CommitId;
use concierge_ports::why::{self, Why};

use crate::text;

/// How much output a worker is shown. With the text around it, the message stays short enough to be inline.
const OUTPUT_CHARS: usize = 1_300;
const FAILURE_CHARS: usize = 400;
/// How a shell reports a command that was ended by SIGPIPE. Such a command prints nothing that says so.
pub const BROKEN_PIPE: i32 = 141;

pub enum ClaimOutcome {
    Passed {
        result: Collected,
        remarks: Remarks,
        pushes: bool,
        /// The end of what the check printed.
        output: String,
    },
    /// The clone is no longer what was reported.
    Changed,
    /// The commits hold something that may not leave the clone.
    Withheld(Why),
    /// The check has passed, but on files that it changed.
    Rewrote(Vec<String>),
    Failed(Failure),
    /// The base fails too. `commands` is the digest of the project's commands, and `unchecked` the commit that was kept
    /// for reading.
    RedBase {
        failure: Failure,
        commands: String,
        unchecked: Option<CommitId>,
    },
    /// The base has moved, and this commit has it merged in.
    CaughtUp {
        base: Base,
        commit: CommitId,
    },
    /// The base has moved, and it takes a worker to merge it.
    Conflict(Base),
    /// The commits were made again with signatures. This is the last of them, and it has yet to be checked.
    Signed(CommitId),
}

pub struct Failure {
    pub run: CheckRun,
}

impl Failure {
    /// The failure in short, for the operator.
    pub fn short(&self) -> Why {
        self.describe(FAILURE_CHARS)
    }

    /// The failure with as much output as a worker gets.
    pub fn long(&self) -> Why {
        self.describe(OUTPUT_CHARS)
    }

    /// Whether the check itself has run, to its end or to its time limit.
    pub fn is_of_the_check(&self) -> bool {
        !self.run.has_setup_failed && (self.run.output.exit_code.is_some() || self.run.output.timed_out)
    }

    pub fn for_worker(&self) -> Why {
        let place = if self.run.has_kept_files { why::check_ran_with_kept_files() } else { why::check_ran_fresh() };
        let place = self.run.log.iter().map(why::whole_log_at).fold(place, why::two_sentences);
        let advice = (self.run.output.exit_code == Some(BROKEN_PIPE)).then(why::broken_pipe_advice);
        advice.into_iter().chain([place]).fold(self.long(), why::two_lines)
    }

    fn describe(&self, chars: usize) -> Why {
        let outcome = describe(&self.run.output, chars);
        if self.run.has_setup_failed { why::setup_command(outcome) } else { why::check_command(outcome) }
    }
}

/// How a command ended, and the end of what it printed.
pub fn describe(ran: &CommandOutput, chars: usize) -> Why {
    let ending = match ran.exit_code {
        _ if ran.timed_out => why::command_timed_out(),
        Some(code) => why::command_exited(code),
        None => why::command_killed(),
    };
    let streams = [&ran.stdout, &ran.stderr].map(|stream| without_progress(stream));
    let streams: Vec<_> = streams.iter().map(|stream| stream.trim()).filter(|stream| !stream.is_empty()).collect();
    let tails: Vec<_> = streams.iter().map(|stream| text::tail(stream, chars / streams.len())).collect();
    if tails.is_empty() { why::command_printed_nothing(ending) } else { why::command_printed(ending, tails.join("\n")) }
}

/// Drops a test runner's rows of dots, which would crowd out the line that says what failed.
fn without_progress(output: &str) -> String {
    let is_progress =
        |line: &&str| line.contains("....") && line.chars().all(|letter| ". []%/()0123456789".contains(letter));
    output.lines().filter(|line| !is_progress(line)).collect::<Vec<_>>().join("\n")
}
