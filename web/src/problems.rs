//! The list of errors, warnings and notices.

use std::rc::Rc;

use xdslab::explain::{Lines, Link};
use xdslab::page::{Input, Problem};
use xdslab::{ASSUMED_FILE, Scenario};
use yew::prelude::*;

use crate::linking::use_linking;

#[derive(Properties, PartialEq)]
pub struct ProblemsProps {
    pub input: Rc<Input>,
    pub scenario: Rc<Scenario>,
}

#[function_component]
pub fn Problems(props: &ProblemsProps) -> Html {
    let linking = use_linking();
    let row = |problem: &Problem| {
        let link = Link {
            node: None,
            lines: problem.lines,
        };
        let place = problem
            .lines
            .map(|lines| format!("{} · ", place(&props.scenario, lines)));
        let refused = problem
            .refused
            .then_some(" · a cluster would refuse this resource");
        let content = html! {<>
            <span class="level" data-level={problem.level.as_str()}>{problem.level.as_str()}</span>
            <span>{&problem.message}<small>{place}{&problem.code}{refused}</small></span>
        </>};
        html!(<li>{linking.button("problem".into(), &link, false, content)}</li>)
    };
    html! {
        if props.input.problems.is_empty() {
            <p class="empty">{"No problems found."}</p>
        } else {
            <ul class="problems scrolls">{for props.input.problems.iter().map(row)}</ul>
        }
    }
}

/// As in `mesh.yaml:12`.
pub fn place(scenario: &Scenario, lines: Lines) -> String {
    let file = scenario.files.get(lines.file);
    format!(
        "{}:{}",
        file.map_or(ASSUMED_FILE, |file| &file.name),
        lines.first
    )
}
