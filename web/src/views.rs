//! The tabs over what the YAML compiles to.

use xdslab::page::Problem;
use xdslab::{Panel, Tab};
use yew::prelude::*;

use crate::chain::{self, ChainView};
use crate::controls::tab;
use crate::page::Page;
use crate::state::{Action, holder};
use crate::{checks, config, diff, hops, problems, rollout};

const TABS: [(Panel, Tab, &str); 6] = [
    (Panel::Chain, Tab::Chain, "Chain"),
    (Panel::Config, Tab::Config, "Config"),
    (Panel::Problems, Tab::Problems, "Problems"),
    (Panel::Problems, Tab::Checks, "Checks"),
    (Panel::Config, Tab::Diff, "Diff"),
    (Panel::Chain, Tab::Rollout, "Rollout"),
];

impl Page {
    fn offers(&self, panel: Panel, tab: Tab) -> bool {
        self.shows(panel)
            && (tab != Tab::Checks || self.has_checks())
            && (tab != Tab::Diff || self.has_baseline())
            && (tab != Tab::Rollout || self.has_rollout())
    }

    /// The tab that the view asks for, or else the first that is shown at all.
    pub fn shown_tab(&self) -> Option<Tab> {
        let wanted = self.state.view.tab;
        let mut shown = TABS
            .iter()
            .filter(|(panel, tab, _)| self.offers(*panel, *tab))
            .map(|(_, tab, _)| *tab);
        if shown.clone().any(|tab| tab == holder(wanted)) {
            Some(wanted)
        } else {
            shown.next()
        }
    }
}

pub fn draw(page: &Page) -> Html {
    let Some(open) = page.shown_tab() else {
        return Html::default();
    };
    let input = &page.views.input;
    let view_tab = |(_, to, name): &(Panel, Tab, &str)| {
        let worst = input.problems.iter().map(|problem| problem.level).max();
        let count = worst.filter(|_| *to == Tab::Problems).map(|worst| {
            html!(<span class="count" data-level={worst.as_str()}>{problem_count(&input.problems)}</span>)
        });
        let count = count.or((*to == Tab::Checks).then(|| checks::count(page)));
        tab(
            holder(open) == *to,
            page.linking.on(Action::OpenTab(*to)),
            html!(<>{*name}{count}</>),
        )
    };
    let tabs: Vec<Html> = TABS
        .iter()
        .filter(|(panel, tab, _)| page.offers(*panel, *tab))
        .map(view_tab)
        .collect();
    html! {
        <section class={classes!("pane", "views-pane", page.staleness())}
            aria-label="Envoy configuration">
            <div class="views-head">
                if tabs.len() > 1 || input.stale {
                    <nav class="tabs" aria-label="Views">
                        {tabs}
                        if input.stale {
                            <span class="stale-mark" role="status">{"Stale: showing the last valid YAML"}</span>
                        }
                    </nav>
                }
                {hops::draw(page)}
            </div>
            if open == Tab::Rollout || page.state.view.at.is_some() {<rollout::Transport ..page.clone() />}
            {match holder(open) {
                Tab::Rollout => rollout::draw(page),
                Tab::Config => config::draw(page),
                Tab::Diff => diff::draw(page),
                Tab::Checks => checks::draw(page),
                Tab::Problems => problems::draw(page),
                _ => html!(<><ChainView ..page.clone() />{chain::inspector(page)}</>),
            }}
        </section>
    }
}

/// Some may be unlisted, or still being looked for.
fn problem_count(problems: &[Problem]) -> String {
    match problems
        .iter()
        .filter(|it| it.code != Problem::MORE)
        .count()
    {
        listed if listed == problems.len() => listed.to_string(),
        0 => "…".to_owned(),
        listed => format!("{listed}+"),
    }
}
