//! Whether a change is safe to apply at once, and the steps that are.

use xdslab::page::{OrderStep, OrderView};
use yew::prelude::*;

use crate::controls::{button, message};
use crate::page::Page;
use crate::state::Action;

pub fn draw(order: &std::rc::Rc<OrderView>, page: &Page) -> Html {
    let (planned, act) = (order.clone(), page.linking.act.clone());
    let run = Callback::from(move |_| {
        if let Some(plan) = planned.plan() {
            act.emit(Action::RunPlan(Box::new(plan)));
        }
    });
    html! {
        <div class="order">
            <div class="rollout-head">
                <h2>{"Safe order"}</h2>
                // A lesson's checks need its own files.
                if order.has_plan() && page.state.step().is_none() {{button("plain", "Run this plan", run)}}
            </div>
            <p>{message(&order.verdict)}</p>
            <ol>{for order.steps.iter().map(|it| step(it, page))}</ol>
            if !order.steps.is_empty() {<p class="muted">{"After each step, wait until every proxy is SYNCED."}</p>}
            {for order.caveats.iter().map(|it| html!(<p class="muted">{message(it)}</p>))}
        </div>
    }
}

fn step(step: &OrderStep, page: &Page) -> Html {
    let download = |file: &(String, String)| {
        let (host, (name, text)) = (page.host.clone(), file.clone());
        let save = Callback::from(move |_| host.download(&name, &text));
        button("plain", &format!("Download {}", file.0), save)
    };
    html!(<li>{message(&step.text)}{" "}{for step.files.iter().map(download)}</li>)
}
