//! A scenario's `rollout`: what changes while its requests flow.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::scalar::duration;
use super::view::is_default;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a rollout, with `rate`, `until` and `steps`"
)]
#[non_exhaustive]
pub struct Rollout {
    /// Requests a second.
    pub rate: u64,
    #[serde(with = "duration")]
    pub until: Duration,
    #[serde(skip_serializing_if = "is_default")]
    pub delays: Delays,
    /// With none, all that differs from `baseline` to `files` is applied at once.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: Vec<RolloutStep>,
}

impl Rollout {
    /// The most that `rate` times `until` may come to.
    pub const MAX_REQUESTS: u64 = 200_000;
}

impl Default for Rollout {
    fn default() -> Self {
        Rollout {
            rate: 1000,
            until: Duration::from_secs(2),
            delays: Delays::default(),
            steps: Vec::new(),
        }
    }
}

/// What is done at one instant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step, with `at` and what to do")]
#[non_exhaustive]
pub struct RolloutStep {
    #[serde(with = "duration")]
    pub at: Duration,
    /// Names from `files`. Each resource in them replaces the one of its kind and name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub apply: Vec<String>,
    /// Each as `KIND/NAMESPACE/NAME`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delete: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub istiod: Option<Istiod>,
    /// `NS/POD` or `NS/WORKLOAD`, of which `ready` and `alive` speak.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pod: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ready: Option<bool>,
    /// `false` kills the pod, and `true` starts it again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alive: Option<bool>,
    /// `NS/POD` or `NS/WORKLOAD`; with Envoy's own configuration, `envoy`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restart: Option<String>,
}

impl RolloutStep {
    /// A step that does nothing yet.
    pub fn at(at: Duration) -> Self {
        RolloutStep {
            at,
            ..RolloutStep::default()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Istiod {
    Up,
    Down,
}

macro_rules! delays {
    ($($field:ident $key:literal $millis:literal $meaning:literal,)*) => {
        /// How long each part of the way from `kubectl` to a proxy takes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "delays, such as `debounce: 100ms`")]
        #[non_exhaustive]
        pub struct Delays {
            $(
                #[doc = $meaning]
                #[serde(rename = $key, with = "duration")]
                pub $field: Duration,
            )*
        }

        impl Default for Delays {
            fn default() -> Self {
                Delays { $($field: Duration::from_millis($millis),)* }
            }
        }

        impl Delays {
            /// Each delay's key in a scenario, its meaning and its value.
            pub fn each(&mut self) -> Vec<(&'static str, &'static str, &mut Duration)> {
                vec![$(($key, $meaning, &mut self.$field),)*]
            }
        }
    };
}

delays! {
    watch "watch" 10 "From a change in Kubernetes until istiod hears of it",
    debounce "debounce" 100 "How long istiod waits for more changes before it pushes",
    debounce_max "debounceMax" 10_000 "The longest that more changes can put a push off",
    network "network" 10 "One way between istiod and a proxy",
    apply "apply" 1 "How long a proxy takes over one update",
    warming "warming" 10 "How long a new cluster takes to ask for its endpoints",
    answer "answer" 2 "How long istiod takes to answer a proxy's request",
    reconnect "reconnect" 250 "From istiod's return until a proxy connects again",
    termination "termination" 5_000 "How long a deleted pod goes on serving",
}
