//! What `istioctl proxy-status` would say.

use std::rc::Rc;

use translate::Pod;

use super::XdsType;

#[derive(Clone, Debug)]
pub struct ProxyStatus {
    pub pod: Rc<Pod>,
    /// In the order of [`Self::COLUMNS`]. `None` if it is not connected, and so is not listed.
    pub states: Option<[SyncState; 5]>,
}

impl ProxyStatus {
    pub const COLUMNS: [XdsType; 5] = [
        XdsType::Cds,
        XdsType::Lds,
        XdsType::Eds,
        XdsType::Rds,
        XdsType::Ecds,
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncState {
    Synced,
    NotSent,
    Stale,
    Error,
    Ignored,
}

impl SyncState {
    pub fn name(self) -> &'static str {
        match self {
            SyncState::Synced => "SYNCED",
            SyncState::NotSent => "NOT SENT",
            SyncState::Stale => "STALE",
            SyncState::Error => "ERROR",
            SyncState::Ignored => "IGNORED",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            SyncState::Synced => "the proxy has accepted the last that istiod sent",
            SyncState::NotSent => "the proxy has asked, and istiod has sent nothing yet",
            SyncState::Stale => "istiod has sent an update, and awaits the answer",
            SyncState::Error => "the proxy refused the last update, and keeps what it had",
            SyncState::Ignored => "the proxy has no use for this type, which is no fault",
        }
    }
}
