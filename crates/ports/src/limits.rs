//! The limits that an adapter has to know too. The others are in the domain.

/// A request, a follow-up, or one field of a report.
pub const TEXT_CHARS: usize = 1_000_000;
/// The text of the assessor's policy.
pub const POLICY_CHARS: usize = 20_000;
/// Of a longer diff, the beginning is kept.
pub const RESULT_DIFF_BYTES: u64 = 10_000_000;
/// Of a longer log, the end is kept.
pub const RESULT_LOG_BYTES: u64 = 2_000_000;
