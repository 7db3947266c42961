//! The Checks tab, and the control that pins a request.

use xdslab::page::{CheckRow, CoverageView, List, Wish};
use xdslab::{Panel, Request, Tab};
use yew::prelude::*;

use crate::controls::button;
use crate::long_list;
use crate::page::Page;
use crate::problems::place;
use crate::request::spell;
use crate::state::Action;

/// The code of the problem that a dead rule has.
const DEAD_RULE: &str = "IST0130";

impl Page {
    /// Checks go with the Problems panel, and a lesson has its own.
    fn takes_checks(&self) -> bool {
        self.shows(Panel::Problems) && self.state.scenario.steps.is_empty()
    }

    pub fn has_checks(&self) -> bool {
        self.takes_checks() && self.state.scenario.requests.iter().any(Request::is_check)
    }
}

/// The number that fail, for the tab.
pub fn count(page: &Page) -> Html {
    let failures = page.run.checks.failures();
    html! {
        if failures > 0 {
            <span class="count" data-level="error" title="Checks that fail">{failures}</span>
        }
    }
}

/// Stands beside the verdict.
pub fn pin(page: &Page) -> Html {
    let Some(index) = page.state.shown_request().filter(|_| page.takes_checks()) else {
        return Html::default();
    };
    match page.run.checks.rows.iter().find(|row| row.request == index) {
        None => button(
            "quiet pin-check",
            "Pin as a check",
            page.linking.on(Action::Wish(Wish::Pin(index))),
        ),
        Some(row) => {
            let text = if row.passed == Some(false) {
                "✗ Fails its check"
            } else {
                "Pinned"
            };
            let class = if row.passed == Some(false) {
                "quiet failing"
            } else {
                "quiet pin-check"
            };
            button(class, text, page.linking.on(Action::OpenTab(Tab::Checks)))
        }
    }
}

pub fn draw(page: &Page) -> Html {
    let list = &page.run.checks;
    html! {
        <div class="checklist scrolls">
            {long_list::rows(page, "ul", (list.rows.len(), 54), |page, index| {
                Some(row(page.run.checks.rows.get(index)?, page))
            })}
            {list.coverage.as_ref().map(|it| coverage(it, page))}
        </div>
    }
}

fn row(row: &CheckRow, page: &Page) -> Html {
    let (linking, index) = (&page.linking, row.request);
    let Some(request) = page.state.scenario.requests.get(index) else {
        return Html::default();
    };
    let (mark, said) = match row.passed {
        Some(true) => ("✓", "passes"),
        Some(false) => ("✗", "fails"),
        None => ("…", "running"),
    };
    let mismatch = |[field, wanted, got]: &[String; 3]| html!(<span class="mismatch">{format!("{field}: wanted {wanted}, got {got}")}</span>);
    html! {
        <li class={classes!("check-row", said)}>
            <button type="button" class="linked" onclick={linking.on(Action::ShowRequest(index))}
                aria-current={(page.state.shown_request() == Some(index)).then_some("true")}>
                <b role="img" aria-label={said}>{mark}</b>
                <span>{spell(request)}<small>{&row.expects}</small>{for row.mismatches.iter().map(mismatch)}</span>
            </button>
            if row.passed == Some(false) {
                {button("quiet", "Update", linking.on(Action::Wish(Wish::Pin(index))))}
            }
            {button("quiet", "Remove", linking.on(Action::RemoveCheck(index)))}
        </li>
    }
}

fn coverage(coverage: &CoverageView, page: &Page) -> Html {
    let has_dead = page
        .views
        .input
        .problems
        .iter()
        .any(|it| it.code == DEAD_RULE);
    html! {<>
        if has_dead {
            <p class="coverage muted">
                {"Dead rules are not counted below, since no request can reach them."}
                {button("quiet", "See which they are", page.linking.on(Action::OpenTab(Tab::Problems)))}
            </p>
        }
        <div class="coverage">
            <p>{&coverage.summary}if !coverage.gaps.is_empty() {{" These have no check:"}}</p>
            if coverage.can_generate {
                {button("plain", "Add checks for them", page.linking.on(Action::Wish(Wish::Cover)))}
            }
        </div>
        <div role="group" aria-label="Rules that no check reaches">
            {long_list::rows(page, "ul", (coverage.gaps.len(), 46), gap)}
        </div>
        {long_list::rest(page, List::Gaps, coverage.unlisted)}
    </>}
}

fn gap(page: &Page, index: usize) -> Option<Html> {
    let (rule, link) = page.run.checks.coverage.as_ref()?.gaps.get(index)?;
    let place = link.lines.map(|lines| place(&page.state.scenario, lines));
    let content = html!(<>{rule}<small>{place}</small></>);
    Some(html!(<li>{page.linking.button("gap".into(), link, false, content)}</li>))
}
