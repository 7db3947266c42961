//! A request's way through one proxy, step by step.

use xdslab::explain::{Hop, Mark, Row, Stage};
use yew::prelude::*;

use crate::controls::message;
use crate::linking::Linking;

pub fn draw(hop: &Hop, linking: &Linking) -> Html {
    let stage = |(index, stage): (usize, &Stage)| {
        // A stage that changes its kind or its importance starts afresh.
        let key = format!("{index} {} {}", stage.head.label, stage.open);
        html!(<StageView {key} stage={stage.clone()} linking={linking.clone()} />)
    };
    html!(<ol class="trace">{for hop.stages.iter().enumerate().map(stage)}</ol>)
}

#[derive(Properties, PartialEq)]
struct StageProps {
    stage: Stage,
    linking: Linking,
}

#[function_component]
fn StageView(StageProps { stage, linking }: &StageProps) -> Html {
    let open = use_state(|| stage.open);
    let toggled = open.clone();
    html! {
        <li class="stage">
            if !stage.rows.is_empty() {
                <button type="button" class="fold" aria-expanded={open.to_string()}
                    aria-label={format!("{} in detail", stage.head.label)}
                    onclick={move |_| toggled.set(!*toggled)} />
            }
            {row(&stage.head, linking)}
            if *open {
                <ol>{for stage.rows.iter().map(|each| html!(<li>{row(each, linking)}</li>))}</ol>
            }
        </li>
    }
}

fn row(row: &Row, linking: &Linking) -> Html {
    let (class, said) = match row.mark {
        Mark::Taken => ("taken", "yes"),
        Mark::Missed => ("missed", "no"),
        Mark::NotTried => ("not-tried", "skipped"),
        Mark::Failed => ("failed", "failed"),
        Mark::Uncertain => ("uncertain", "uncertain"),
        Mark::Plain => ("plain-step", "note"),
    };
    let content = html! {<>
        <span class="mark" role="img" aria-label={said}>{row.mark.symbol()}</span>
        <span class="label">{&row.label}</span>
        <span class="text">{message(&row.text)}</span>
        if let Some((start, end)) = row.during {
            <svg class="timeline" aria-hidden="true">
                <rect class="axis" width="100%" height="100%" rx="2" />
                <rect x={percent(start.min(0.98))} width={percent((end - start).max(0.02))} height="100%" rx="2" />
            </svg>
        }
    </>};
    linking.button(
        classes!("step", class),
        &row.link,
        linking.focus.lights_step(&row.link),
        content,
    )
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}
