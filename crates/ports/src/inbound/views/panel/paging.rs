//! Where a page is in a long list.

use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Paging {
    pub number: u32,
    pub pages: u32,
    pub total: u64,
}
