//! A scenario's notes, or the open step of its lesson.

mod exercise;

use xdslab::Step;
use yew::prelude::*;

use crate::controls::button;
use crate::host::Host;
use crate::page::Page;
use crate::state::Action;

pub fn draw(page: &Page) -> Html {
    let (state, scenario) = (&page.state, &page.state.scenario);
    let open = state.view.step.zip(state.step());
    if open.is_none() && scenario.notes.is_empty() {
        return Html::default();
    }
    let is_first = open.is_none_or(|(index, _)| index == 0);
    // Each step starts with its hint and its solution closed.
    let key = format!("{} {:?}", state.generation, state.view.step);
    html! {
        <section class="pane lesson" aria-label={if open.is_some() { "Lesson" } else { "Notes" }}>
            <div class="lesson-head"><h2>{&scenario.title}</h2>{open.map(|(index, _)| progress(index, page))}</div>
            <div class="lesson-body scrolls" tabindex={page.full_page.then_some("0")} aria-live="polite">
                <div {key}>
                    if is_first {{prose(&scenario.notes, page)}}
                    if let Some((_, step)) = open {
                        <h3>{&step.title}</h3>
                        {prose(&step.text, page)}
                        {exercise::draw(step, page)}
                    }
                </div>
            </div>
            {open.map(|(index, step)| onward(index, step, page))}
        </section>
    }
}

fn progress(open: usize, page: &Page) -> Html {
    let dot = |(index, step): (usize, &Step)| {
        let done = page.state.view.done.contains(&index);
        let label = format!(
            "Step {}: {}{}",
            index + 1,
            step.title,
            if done { " (done)" } else { "" }
        );
        html! {
            <button type="button" class={classes!("dot", done.then_some("done"))} title={label.clone()}
                aria-label={label} aria-current={(index == open).then_some("step")}
                onclick={page.linking.on(Action::OpenStep(index))}>
                {if done { "✓".to_owned() } else { (index + 1).to_string() }}
            </button>
        }
    };
    html!(<nav aria-label="Steps">{for page.state.scenario.steps.iter().enumerate().map(dot)}</nav>)
}

fn onward(index: usize, step: &Step, page: &Page) -> Html {
    let (linking, state) = (&page.linking, &page.state);
    let count = state.scenario.steps.len();
    let done = state.view.done.contains(&index);
    let class = if done || step.checks().is_empty() {
        "primary"
    } else {
        "plain"
    };
    html! {
        <div class="lesson-foot">
            if index > 0 {{button("plain", "Back", linking.on(Action::OpenStep(index - 1)))}}
            if index + 1 < count {
                {button(class, "Next", linking.on(Action::OpenStep(index + 1)))}
            } else if done {
                <p role="status">{match count.saturating_sub(state.view.done.len()) {
                    0 => "Lesson complete.".to_owned(),
                    left => format!("That was the last step; you skipped {left}."),
                }}</p>
                if page.full_page {{button("primary", "Next lesson", page.go("next"))}}
                {button("quiet", "Start over", linking.on(Action::StartOver))}
            } else if step.checks().is_empty() {
                {button(class, "Finish", linking.on(Action::FinishStep))}
            }
        </div>
    }
}

fn prose(text: &str, page: &Page) -> Html {
    html!(if !text.is_empty() {<Prose host={page.host.clone()} text={text.to_owned()} />})
}

#[derive(Properties, PartialEq)]
struct ProseProps {
    host: Host,
    text: String,
}

#[function_component]
fn Prose(props: &ProseProps) -> Html {
    let parent = use_node_ref();
    let (node, host) = (parent.clone(), props.host.clone());
    use_effect_with(props.text.clone(), move |text| {
        if let Some(parent) = node.cast() {
            host.show_markdown(&parent, text);
        }
    });
    html!(<div class="prose" ref={parent} />)
}
