//! What a proxy did with a call, as its access log would tell it.

use std::fmt;
use std::rc::Rc;

use smol_str::SmolStr;

use crate::access_log::Visit;
use crate::trace::Share;
use crate::{Address, Answer, Request, Step};

#[derive(Clone, Debug)]
pub struct Handled {
    /// What the client got, and when.
    pub answer: Answer,
    pub log: Log,
    /// Something on the way is not modelled, so a real Envoy may do otherwise.
    pub uncertain: bool,
    /// Empty unless the call asked for it.
    pub trace: Vec<Step>,
    pub(crate) visit: Option<Box<Visit>>,
}

#[derive(Clone, Debug, Default)]
pub struct Log {
    /// The status that the proxy logs: 0 where it only passed bytes along, or gave no answer.
    pub status: u16,
    pub flags: Flags,
    /// Envoy's response code details, as in `via_upstream`.
    pub details: Option<SmolStr>,
    pub virtual_host: Option<SmolStr>,
    /// `None` also for a route without a name.
    pub route: Option<SmolStr>,
    /// `None` also for a cluster that does not exist.
    pub cluster: Option<SmolStr>,
    /// The name that was asked for, where no cluster has it.
    pub missing_cluster: Option<SmolStr>,
    /// The weighted clusters among which it was chosen.
    pub split: Option<Rc<[Share]>>,
    /// The last endpoint tried.
    pub endpoint: Option<Address>,
    pub attempts: u32,
    /// The request as the last endpoint tried received it.
    pub sent: Option<Request>,
    pub mirrors: Vec<Mirrored>,
}

/// A copy of the request that reached another cluster.
#[derive(Clone, Debug)]
pub struct Mirrored {
    pub cluster: SmolStr,
    pub endpoint: Address,
    pub request: Request,
}

macro_rules! flags {
    ($($flag:ident $code:literal $meaning:literal,)*) => {
        /// One of Envoy's response flags.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Flag {
            $(#[doc = $meaning] $flag,)*
        }

        impl Flag {
            pub const ALL: &[Flag] = &[$(Flag::$flag,)*];

            /// As access logs write it.
            pub fn code(self) -> &'static str {
                match self {
                    $(Flag::$flag => $code,)*
                }
            }

            pub fn meaning(self) -> &'static str {
                match self {
                    $(Flag::$flag => $meaning,)*
                }
            }
        }
    };
}

flags! {
    NoRoute "NR" "no route",
    NoCluster "NC" "no such cluster",
    NoHealthyUpstream "UH" "no healthy endpoint",
    ConnectionFailure "UF" "could not connect",
    ConnectionTermination "UC" "the upstream closed the connection",
    UpstreamTimeout "UT" "the upstream took too long",
    Overflow "UO" "a circuit breaker is open",
    RetryLimitExceeded "URX" "out of retries",
    StreamIdle "SI" "the stream was idle for too long",
    DelayInjected "DI" "delay injected",
    FaultInjected "FI" "abort injected",
    Unauthorized "UAEX" "the outside authorizer did not allow it",
    DownstreamDisconnect "DC" "the client hung up",
    DownstreamProtocolError "DPE" "the client did not speak HTTP",
}

/// Flags in the order in which they were raised. Displays as `URX,UF`, or `-`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flags([Option<Flag>; 6]);

impl Flags {
    pub fn iter(self) -> impl Iterator<Item = Flag> {
        self.0.into_iter().flatten()
    }

    pub fn contains(self, flag: Flag) -> bool {
        self.0.contains(&Some(flag))
    }

    pub fn is_empty(self) -> bool {
        self.iter().next().is_none()
    }

    pub(crate) fn raise(&mut self, flag: Flag) {
        let mut slots = self.0.iter_mut();
        if let Some(slot) = slots.find(|slot| slot.is_none_or(|raised| raised == flag)) {
            *slot = Some(flag);
        }
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut codes = self.iter().map(Flag::code);
        f.write_str(codes.next().unwrap_or("-"))?;
        codes.try_for_each(|code| write!(f, ",{code}"))
    }
}
