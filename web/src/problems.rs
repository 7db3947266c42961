//! The list of errors, warnings and notices.

use xdslab::explain::{Lines, Link};
use xdslab::page::Problem;
use xdslab::{ASSUMED_FILE, Scenario};
use yew::prelude::*;

use crate::app::Page;

pub fn draw(page: &Page) -> Html {
    let (problems, linking) = (&page.views.input.problems, &page.linking);
    let row = |problem: &Problem| {
        let link = Link {
            node: None,
            lines: problem.lines,
        };
        let place = problem
            .lines
            .map(|lines| format!("{} · ", place(&page.state.scenario, lines)));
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
        if problems.is_empty() {
            <p class="empty">{"No problems found."}</p>
        } else {
            <ul class="problems scrolls">{for problems.iter().map(row)}</ul>
        }
    }
}

/// As in `mesh.yaml, line 12`.
pub fn place(scenario: &Scenario, lines: Lines) -> String {
    let file = scenario.files.get(lines.file);
    format!(
        "{}, line {}",
        file.map_or(ASSUMED_FILE, |file| &file.name),
        lines.first
    )
}
