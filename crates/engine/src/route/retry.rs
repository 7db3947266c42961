//! Retry policies: which results are tried again, how often, and after how long.

use std::borrow::Cow;
use std::rc::Rc;
use std::time::Duration;

use smol_str::SmolStr;
use xds::Origin;

use super::{Check, Subject};
use crate::cluster::Spread;
use crate::compile::{Compiler, Config, Gap, Limit, MOST_ATTEMPTS};
use crate::trace::{AttemptResult, RetryDecision};
use crate::{Dice, Headers, Purpose, Request};

const KNOWN: &str = "retry_on num_retries per_try_timeout retriable_status_codes retry_back_off \
    retriable_request_headers retry_host_predicate host_selection_retry_max_attempts \
    retry_priority retriable_headers";

const BACK_OFF: Purpose = Purpose::named("back-off");
const DEFAULT_BASE: Duration = Duration::from_millis(25);

/// What an entry of `retry_on` covers.
#[derive(Clone, Copy)]
enum Covers {
    /// These statuses, and any attempt that got no response.
    StatusesOrReset(u16, u16),
    Status(u16),
    ListedStatuses,
    ListedHeaders,
    Reset,
    ConnectFailure,
    Grpc(&'static str),
    RateLimited,
}

type Condition = (&'static str, Covers);

/// Envoy ignores names that it does not know. Those for HTTP/2 and HTTP/3 failures never apply here.
static CONDITIONS: [Condition; 14] = [
    ("connect-failure", Covers::ConnectFailure),
    ("reset-before-request", Covers::ConnectFailure),
    ("reset", Covers::Reset),
    ("5xx", Covers::StatusesOrReset(500, 599)),
    ("gateway-error", Covers::StatusesOrReset(502, 504)),
    ("retriable-4xx", Covers::Status(409)),
    ("retriable-status-codes", Covers::ListedStatuses),
    ("retriable-headers", Covers::ListedHeaders),
    ("envoy-ratelimited", Covers::RateLimited),
    ("cancelled", Covers::Grpc("1")),
    ("deadline-exceeded", Covers::Grpc("4")),
    ("resource-exhausted", Covers::Grpc("8")),
    ("internal", Covers::Grpc("13")),
    ("unavailable", Covers::Grpc("14")),
];

#[derive(Clone)]
pub(crate) struct RetryPolicy {
    pub origin: Origin,
    pub per_try_timeout: Option<Limit>,
    pub spread: Spread,
    /// These count only once an attempt has failed.
    pub gaps: Vec<Gap>,
    retry_on: SmolStr,
    /// Those that `retry_on` names.
    conditions: Vec<&'static Condition>,
    retries: u32,
    statuses: Vec<u16>,
    request_checks: Rc<[Check]>,
    response_checks: Rc<[Check]>,
    base_interval: Duration,
    max_interval: Duration,
}

impl RetryPolicy {
    pub(super) fn none(origin: Origin) -> RetryPolicy {
        RetryPolicy {
            origin,
            per_try_timeout: None,
            spread: Spread::default(),
            gaps: Vec::new(),
            retry_on: SmolStr::default(),
            conditions: Vec::new(),
            retries: 1,
            statuses: Vec::new(),
            request_checks: Rc::default(),
            response_checks: Rc::default(),
            base_interval: DEFAULT_BASE,
            max_interval: DEFAULT_BASE * 10,
        }
    }

    pub(super) fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> RetryPolicy {
        let mark = cx.mark();
        cx.gaps_besides(config, KNOWN);
        let base_interval = config
            .duration("retry_back_off.base_interval")
            .unwrap_or(DEFAULT_BASE);
        let max_interval = config
            .duration("retry_back_off.max_interval")
            .unwrap_or(base_interval.saturating_mul(10));
        if base_interval.is_zero() || max_interval < base_interval {
            let message =
                "a back-off's base_interval must be above zero, and at most its max_interval";
            cx.reject(config.origin_of("retry_back_off"), message);
        }
        RetryPolicy {
            origin: config.origin,
            per_try_timeout: config.limit("per_try_timeout"),
            spread: spread(config, cx),
            retry_on: config.word("retry_on").into(),
            conditions: conditions(config.word("retry_on")),
            retries: cx.attempts(config, "num_retries").unwrap_or(1),
            statuses: config.numbers("retriable_status_codes"),
            request_checks: Check::headers(config, "retriable_request_headers", cx).into(),
            response_checks: Check::headers(config, "retriable_headers", cx).into(),
            base_interval,
            max_interval,
            gaps: cx.gaps_since(mark),
        }
    }

    /// The policy for one request, whose `x-envoy-` retry headers add to it and are used up.
    pub fn for_request(&self, request: &mut Request, dice: Dice) -> Cow<'_, RetryPolicy> {
        let mut policy = Cow::Borrowed(self);
        let headers = &mut request.headers;
        for name in ["x-envoy-retry-on", "x-envoy-retry-grpc-on"] {
            if let Some(more) = headers.take(name) {
                let all = [policy.retry_on.as_str(), &more].join(",");
                policy.to_mut().retry_on = all.trim_start_matches(',').into();
                policy.to_mut().conditions = conditions(&all);
            }
        }
        if let Some(Ok(count)) = headers
            .take("x-envoy-max-retries")
            .map(|text| text.parse::<u32>())
        {
            policy.to_mut().retries = count.min(MOST_ATTEMPTS);
        }
        if let Some(list) = headers.take("x-envoy-retriable-status-codes") {
            let statuses = list
                .split(',')
                .filter_map(|status| status.trim().parse::<u16>().ok());
            policy.to_mut().statuses.extend(statuses);
        }
        if !self.request_checks.is_empty() && !any_passes(&self.request_checks, request, dice) {
            policy.to_mut().retry_on = SmolStr::default();
        }
        policy
    }

    /// What follows attempt number `attempt`. `headers` are its response's.
    pub fn decide(
        &self,
        attempt: u32,
        result: AttemptResult,
        headers: Option<&Headers>,
        dice: Dice,
    ) -> RetryDecision {
        if self.retry_on.is_empty() {
            return RetryDecision::NoPolicy;
        }
        let mut conditions = self.conditions.iter();
        let covering = conditions.find(|(_, covers)| self.covers(*covers, result, headers, dice));
        let limit = self.retries;
        match covering {
            None => RetryDecision::NotCovered {
                retry_on: self.retry_on.clone(),
            },
            Some(_) if attempt > limit => RetryDecision::Exhausted { limit },
            Some((condition, _)) => {
                let back_off = self.back_off(attempt, dice);
                RetryDecision::Retry {
                    condition,
                    retry: attempt,
                    limit,
                    back_off,
                }
            }
        }
    }

    fn covers(
        &self,
        covers: Covers,
        result: AttemptResult,
        headers: Option<&Headers>,
        dice: Dice,
    ) -> bool {
        let AttemptResult::Status(status) = result else {
            let unconnected = matches!(
                result,
                AttemptResult::Refused | AttemptResult::HandshakeFailed
            );
            return match covers {
                Covers::StatusesOrReset(..) | Covers::Reset => true,
                Covers::ConnectFailure => unconnected,
                _ => false,
            };
        };
        let header = |name| headers.and_then(|headers| headers.first(name));
        let covered = match covers {
            Covers::RateLimited => return header("x-envoy-ratelimited").is_some(),
            Covers::StatusesOrReset(low, high) => (low..=high).contains(&status),
            Covers::Status(wanted) => status == wanted,
            Covers::ListedStatuses => self.statuses.contains(&status),
            Covers::ListedHeaders => {
                // Header matchers read requests, so the response poses as one.
                let mut fields = headers.cloned().unwrap_or_default();
                fields.set(":status", status.to_string());
                any_passes(
                    &self.response_checks,
                    &Request::new("", "", "", fields),
                    dice,
                )
            }
            Covers::Grpc(code) => header("grpc-status").is_some_and(|got| got == code),
            Covers::Reset | Covers::ConnectFailure => false,
        };
        covered && header("x-envoy-ratelimited").is_none()
    }

    /// Any whole number of milliseconds below a ceiling that doubles with each retry.
    fn back_off(&self, retry: u32, dice: Dice) -> Duration {
        let doubled = self
            .base_interval
            .saturating_mul(2_u32.saturating_pow(retry - 1));
        let ceiling = doubled.min(self.max_interval).as_millis() as u64;
        Duration::from_millis(dice.below(ceiling, BACK_OFF, retry.into()))
    }
}

fn conditions(retry_on: &str) -> Vec<&'static Condition> {
    let named: Vec<_> = retry_on.split(',').map(str::trim).collect();
    let known = CONDITIONS.iter();
    known.filter(|(name, _)| named.contains(name)).collect()
}

fn any_passes(checks: &[Check], request: &Request, dice: Dice) -> bool {
    let subject = Subject::new(request, dice, false);
    checks.chunks(1).any(|check| subject.passes(check))
}

fn spread(policy: Config<'_>, cx: &mut Compiler<'_>) -> Spread {
    let mut spread = Spread::default();
    let plugins = policy.children("retry_host_predicate");
    for plugin in plugins.chain(policy.child("retry_priority")) {
        let config = plugin.child("typed_config").unwrap_or(plugin);
        match config.type_name() {
            "PreviousHostsPredicate" => {
                let most = cx.attempts(policy, "host_selection_retry_max_attempts");
                spread.repicks = most.unwrap_or(1).max(1);
            }
            "PreviousPrioritiesConfig" => {
                spread.priorities_every = config.number("update_frequency").unwrap_or(0);
                if spread.priorities_every == 0 {
                    cx.reject(config.origin, "update_frequency must be above zero");
                }
            }
            _ => cx.gap(plugin.origin, plugin.word("name")),
        }
    }
    spread
}
