//! A rule's `timeout` covers all its tries, and runs out before the retries have had theirs.

use source::{Diagnostic, Level};
use translate::survey::RuleSet;

use super::Findings;

pub(super) fn check(set: RuleSet, found: &mut Findings) {
    for (label, rule) in set.http() {
        let (Some(timeout), Some(retries)) = (rule.timeout.as_deref(), &rule.retries) else {
            continue;
        };
        let (Some(each), Some(wanted)) = (&retries.per_try_timeout, retries.attempts.as_deref())
        else {
            continue;
        };
        let Some(begun) =
            (timeout.as_nanos().checked_sub(1)).and_then(|it| it.checked_div(each.as_nanos()))
        else {
            continue;
        };
        let wanted = u128::try_from(*wanted).unwrap_or(0);
        let (level, fate) = match begun {
            _ if begun >= wanted => continue,
            0 => (Level::Warning, "is never retried".to_owned()),
            // `attempts` is easily taken to count the first try too.
            _ if begun + 1 == wanted => (Level::Info, "misses its last retry".to_owned()),
            _ => (
                Level::Warning,
                format!("gets only {begun} of its {wanted} retries"),
            ),
        };
        let message = format!(
            "the `timeout` of {label}, {timeout:?}, covers all tries, so a request whose tries each take their {:?} {fate}, and ends in a 504 (UT: timed out)",
            each.value
        );
        found.add(
            Diagnostic::new(level, "retries-cut-short", each.span, message),
            None,
        );
    }
}
