//! A burst's tallies against what the configuration leads one to expect.

use xdslab::explain::{percentage, thousands};
use xdslab::page::{Bar, Burst};
use yew::prelude::*;

use super::trace::percent;
use crate::linking::Linking;

pub fn draw(burst: &Burst, linking: &Linking) -> Html {
    let strays = |bar: &Bar| {
        bar.expected
            .is_some_and(|it| !(it.low..=it.high).contains(&bar.observed))
    };
    let group = |class: &'static str, heading: &str, bars: &[Bar]| {
        html! {
            if !bars.is_empty() {
                <div {class}><h2>{heading}</h2>{for bars.iter().map(|each| bar(each, linking))}</div>
            }
        }
    };
    html! {
        <div class="bars">
            if burst.sent < burst.count {
                <progress aria-label="Requests sent" max={burst.count.to_string()} value={burst.sent.to_string()} />
            }
            {group("by-cluster", "By cluster", &burst.clusters)}
            {group("by-pod", "By pod", &burst.pods)}
            if burst.clusters.iter().any(|bar| bar.expected.is_some()) {
                <p class="legend">
                    <span class="observed">{"observed"}</span>
                    if burst.pods.iter().chain(&burst.clusters).any(|bar| bar.ailing || bar.failed > 0) {
                        <span class="failed">{"failed, or set to fail"}</span>
                    }
                    <span class="configured">{"configured"}</span>
                    <span class="chance">{"the range that luck allows (99%)"}</span>
                </p>
            }
            if burst.stopped > 0 {
                <p class="caveat">
                    {format!("Stopped before any pod: {}. No pod's bar counts these.", thousands(burst.stopped))}
                </p>
            }
            if burst.retried > 0 {
                <p class="caveat">
                    {format!("Retried: {}. A pod's bar counts only each request's last attempt.", thousands(burst.retried))}
                </p>
            } else if burst.sent == burst.count && burst.clusters.iter().chain(&burst.pods).any(strays) {
                <p class="caveat">
                    {"A bar outside its band is chance 1 time in 100. If other seeds do the same, hashing or ejection is at work."}
                </p>
            }
        </div>
    }
}

fn bar(bar: &Bar, linking: &Linking) -> Html {
    let share = |count: u64| count as f64 / bar.total.max(1) as f64;
    let content = html! {<>
        <span class="label">
            {&bar.label}
            if bar.failed > 0 {
                {" "}<small>{thousands(bar.failed)}{" failed"}</small>
            }
        </span>
        <svg aria-hidden="true">
            <rect class="axis" y="4" width="100%" height="10" rx="2" />
            <rect class="observed" y="4" width={percent(share(bar.observed))} height="10" rx="2" />
            if bar.failed > 0 {
                <rect class="observed failed" y="4" width={percent(share(bar.failed))} height="10" rx="2" />
            }
            if let Some(expected) = bar.expected {
                <rect class="chance" x={percent(share(expected.low))} height="18"
                    width={percent(share(expected.high - expected.low))} />
                <line class="configured" x1={percent(expected.share)} x2={percent(expected.share)} y2="18" />
            }
        </svg>
        <span class="tally"><b>{thousands(bar.observed)}</b>{format!(" ({})", percentage(share(bar.observed)))}</span>
        <span class="expected">
            {bar.expected.map(|it| match it.low == it.high {
                true => format!("expected {}", percentage(it.share)),
                false => format!("expected {}: {}–{}", percentage(it.share), thousands(it.low), thousands(it.high)),
            })}
        </span>
    </>};
    linking.button(
        classes!("bar", bar.ailing.then_some("ailing")),
        &bar.link,
        linking.focus.lights_step(&bar.link),
        content,
    )
}
