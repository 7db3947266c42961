//! A request's way through one proxy, step by step.

use std::rc::Rc;

use xdslab::explain::{Mark, Row, Stage, Story};
use yew::prelude::*;

use crate::linking::{Linking, use_linking};

#[derive(Properties, PartialEq)]
pub struct TraceProps {
    pub story: Rc<Story>,
    pub hop: usize,
}

#[function_component]
pub fn Trace(props: &TraceProps) -> Html {
    let stages = props
        .story
        .hops
        .get(props.hop)
        .map_or(&[][..], |hop| &hop.stages);
    let stage = |(index, stage): (usize, &Stage)| {
        // A stage that changes its kind or its importance starts afresh.
        let key = format!("{index} {} {}", stage.head.label, stage.open);
        html!(<StageView {key} stage={stage.clone()} />)
    };
    html!(<ol class="trace">{for stages.iter().enumerate().map(stage)}</ol>)
}

#[derive(Properties, PartialEq)]
struct StageProps {
    stage: Stage,
}

#[function_component]
fn StageView(StageProps { stage }: &StageProps) -> Html {
    let linking = use_linking();
    let open = use_state(|| stage.open);
    let toggled = open.clone();
    html! {
        <li class="stage">
            if !stage.rows.is_empty() {
                <button type="button" class="fold" aria-expanded={open.to_string()}
                    aria-label={format!("{} in detail", stage.head.label)}
                    onclick={move |_| toggled.set(!*toggled)} />
            }
            {row(&stage.head, &linking)}
            if *open {
                <ol>{for stage.rows.iter().map(|each| html!(<li>{row(each, &linking)}</li>))}</ol>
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
        <span class="text">{&row.text}</span>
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
