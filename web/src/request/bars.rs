//! A burst's tallies against what the configuration leads one to expect.

use std::rc::Rc;

use xdslab::explain::{percentage, thousands};
use xdslab::page::{Bar, Run};
use yew::prelude::*;

use super::trace::percent;
use crate::linking::{Linking, use_linking};

#[derive(Properties, PartialEq)]
pub struct BarsProps {
    pub run: Rc<Run>,
}

#[function_component]
pub fn Bars(props: &BarsProps) -> Html {
    let linking = use_linking();
    let Some(burst) = &props.run.burst else {
        return Html::default();
    };
    let group = |class: &'static str, heading: &str, bars: &[Bar]| {
        html! {
            if !bars.is_empty() {
                <div {class}><h2>{heading}</h2>{for bars.iter().map(|each| bar(each, &linking))}</div>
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
                    <span class="configured">{"configured"}</span>
                    <span class="chance">{"where chance puts 99 bursts of 100"}</span>
                </p>
            }
        </div>
    }
}

fn bar(bar: &Bar, linking: &Linking) -> Html {
    let share = |count: u64| count as f64 / bar.total.max(1) as f64;
    let content = html! {<>
        <span class="label">{&bar.label}</span>
        <svg aria-hidden="true">
            <rect class="axis" y="4" width="100%" height="10" rx="2" />
            <rect class="observed" y="4" width={percent(share(bar.observed))} height="10" rx="2" />
            if let Some(expected) = bar.expected {
                <rect class="chance" x={percent(share(expected.low))} height="18"
                    width={percent(share(expected.high - expected.low))} />
                <line class="configured" x1={percent(expected.share)} x2={percent(expected.share)} y2="18" />
            }
        </svg>
        <span class="tally"><b>{thousands(bar.observed)}</b>{" "}{percentage(share(bar.observed))}</span>
        <span class="expected">
            {bar.expected.map(|it| {
                format!("expected {}: {}–{}", percentage(it.share), thousands(it.low), thousands(it.high))
            })}
        </span>
    </>};
    linking.button(
        "bar".into(),
        &bar.link,
        linking.focus.lights_step(&bar.link),
        content,
    )
}
