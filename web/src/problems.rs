//! The list of errors, warnings and notices.

use xdslab::explain::{Lines, Link};
use xdslab::page::{List, Problem, Remedy, Trial};
use xdslab::{ASSUMED_FILE, Panel, Scenario};
use yew::prelude::*;

use crate::controls::button;
use crate::long_list;
use crate::page::Page;
use crate::state::Action;

const CHECKING: &str = "Checking the whole mesh…";

pub fn draw(page: &Page) -> Html {
    let problems = &page.views.input.problems;
    html! {
        if problems.is_empty() {
            <p class="empty">{if page.is_checking { CHECKING } else { "No problems found." }}</p>
        } else {
            <div class="problems scrolls">{long_list::rows(page, "ul", (problems.len(), 56), row)}</div>
            if page.is_checking {
                <p class="checking">{CHECKING}{" This list may change."}</p>
            }
        }
    }
}

fn row(page: &Page, index: usize) -> Option<Html> {
    let problem = page.views.input.problems.get(index)?;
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
        <span>{crate::controls::message(&problem.message)}<small>{place}{&problem.code}{refused}</small></span>
    </>};
    Some(html! {
        <li>
            {page.linking.button("problem".into(), &link, false, content)}
            <div class="offers">
                if problem.code == Problem::MORE {
                    {button("plain", "List them all", page.browse(|it, _| it.whole.push(List::Problems)))}
                }
                {problem.witness.as_ref().and_then(|it| try_button(page, "Try it", it))}
                {problem.fix.as_ref().and_then(|it| fix_button(page, it))}
            </div>
        </li>
    })
}

/// Sends a request, where there is a place to show its outcome.
pub fn try_button(page: &Page, text: &str, trial: &Trial) -> Option<Html> {
    let request = trial.request().filter(|_| page.shows(Panel::Request))?;
    Some(button("plain", text, page.linking.on(Action::Try(request))))
}

/// Changes the text, where the user could do so too.
fn fix_button(page: &Page, fix: &Remedy) -> Option<Html> {
    let make = || {
        button(
            "plain",
            &fix.title,
            page.linking.on(Action::Fix(fix.clone())),
        )
    };
    (page.shows(Panel::Editor) && !page.options.read_only).then(make)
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
