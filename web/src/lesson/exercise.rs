//! What a step asks of the learner: a prediction, or a task.

use xdslab::page::Check;
use xdslab::{Choice, Prediction, Request, Step};
use yew::prelude::*;

use super::prose;
use crate::controls::button;
use crate::page::Page;
use crate::request::spell;
use crate::state::Action;

pub fn draw(step: &Step, page: &Page) -> Html {
    let choices = step
        .predict
        .as_ref()
        .map_or(0, |prediction| prediction.choices.len());
    let (of_choices, of_task) = page
        .views
        .checks
        .split_at_checked(choices)
        .unwrap_or_default();
    html! {<>
        {step.predict.as_ref().map(|it| prediction(it, of_choices, step, page))}
        if !step.task.is_empty() {{task(step, of_task, page)}}
        if !step.hint.is_empty() {<details><summary>{"Hint"}</summary>{prose(&step.hint, page)}</details>}
        if let Some(solution) = step.solution.as_ref().filter(|_| !step.task.is_empty()) {
            <details>
                <summary>{"Show solution"}</summary>
                {prose(&solution.text, page)}
                if !solution.files.is_empty() {{button("plain", "Apply it", page.linking.on(Action::Solve))}}
            </details>
        }
    </>}
}

fn prediction(prediction: &Prediction, checks: &[Check], step: &Step, page: &Page) -> Html {
    let chosen = page.state.prediction;
    let is_true = |index: usize| checks.get(index).is_some_and(|check| check.passed);
    let choice = |(index, choice): (usize, &Choice)| {
        let (class, mark) = match chosen {
            Some(_) if is_true(index) => (Some("right"), "✓"),
            Some(chosen) if chosen == index => (Some("wrong"), "✗"),
            _ => (None, ""),
        };
        let onclick = chosen
            .is_none()
            .then(|| page.linking.on(Action::Predict(index)));
        html! {
            <button type="button" class={classes!("choice", class)} {onclick} aria-disabled={chosen.map(|_| "true")}>
                <span>{&choice.text}</span><b>{mark}</b>
            </button>
        }
    };
    let reason = step.solution.as_ref().filter(|_| step.task.is_empty());
    html! {<>
        <p class="ask">{"Predict: "}<code>{spell(&prediction.request)}</code></p>
        <div class="choices">{for prediction.choices.iter().enumerate().map(choice)}</div>
        if let Some(chosen) = chosen {
            <p class="judgement"><b>{if is_true(chosen) { "Right." } else { "Not quite." }}</b></p>
            {reason.map(|reason| prose(&reason.text, page))}
        }
    </>}
}

fn task(step: &Step, checks: &[Check], page: &Page) -> Html {
    let item = |(request, check): (&Request, &Check)| {
        let try_it = page.linking.on(Action::Try(request.clone()));
        html! {
            <li class={classes!("check", check.passed.then_some("passed"))}>
                <b role="img" aria-label={if check.passed { "passes" } else { "fails" }}>
                    {if check.passed { "✓" } else { "✗" }}
                </b>
                <button type="button" title="Send it and see the trace" onclick={try_it}>
                    <code>
                        {spell(request)}
                        {wanted(request).map(|status| format!(" → {status}"))}
                    </code>
                    if !check.passed {<small>{format!("Now: {}", check.outcome)}</small>}
                </button>
            </li>
        }
    };
    let solved = !checks.is_empty() && checks.iter().all(|check| check.passed);
    html! {<>
        <p class="ask">{if solved { "Done: every check passes." } else { "Edit the YAML until these pass:" }}</p>
        <ul>{for step.task.iter().zip(checks).map(item)}</ul>
    </>}
}

/// The status that a check asks for, or all those of a rollout.
fn wanted(request: &Request) -> Option<String> {
    let Some(all) = request.expect.get("statuses").and_then(|it| it.as_array()) else {
        return request.expect.get("status").map(ToString::to_string);
    };
    let all: Vec<_> = all.iter().map(ToString::to_string).collect();
    Some(format!("just {} during the rollout", all.join(" and ")))
}
