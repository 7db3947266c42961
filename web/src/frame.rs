//! Lays out the panes, between the full page's top bar or a widget's footer.

use xdslab::Panel;
use xdslab::page::Browsing;
use yew::prelude::*;

use crate::controls::{button, icon_button};
use crate::dialogs::TopBar;
use crate::page::Page;
use crate::state::{Action, Notice, Offer};
use crate::{editor, lesson, request, views};

/// A widget's files can be far larger than any link, and are then not worth compressing.
const LARGEST_LINKED: usize = 1_000_000;

impl Page {
    /// A handler that opens `target`, as `Host::go` names it.
    pub fn go(&self, target: &'static str) -> Callback<MouseEvent> {
        let host = self.host.clone();
        Callback::from(move |_| host.go(target))
    }

    /// A handler that makes `change` to where the reader is.
    pub fn browse<E: 'static>(&self, change: impl Fn(&mut Browsing, E) + 'static) -> Callback<E> {
        let now = self.state.browsing.clone();
        self.linking.act.reform(move |event| {
            let mut changed = now.clone();
            change(&mut changed, event);
            Action::Browse(changed)
        })
    }

    pub fn shows(&self, panel: Panel) -> bool {
        self.options.shows(panel, &self.state.scenario)
    }
}

pub fn draw(page: &Page, opened: bool) -> Html {
    let unknown = page.options.unknown_panel.as_ref().map(|word| Notice {
        text: format!(
            "There is no panel \"{word}\": name editor, chain, config, problems or request."
        ),
        is_error: true,
        offer: None,
    });
    let notice = page.state.notice.as_ref().or(unknown.as_ref());
    let about_the_chain = page.state.step().is_some_and(|step| {
        step.task.is_empty()
            && step.predict.is_none()
            && step.point.iter().all(|point| point.line.is_none())
    });
    // A host page has landmarks of its own, and only one main.
    let role = page.full_page.then_some("main");
    html! {
        <div class={classes!("lab", if page.full_page { "full-page" } else { "widget" })}>
            if page.full_page {<TopBar ..page.clone() />}
            {notice.map(|notice| notice_bar(notice, page))}
            <div class={classes!("panes", about_the_chain.then_some("editor-last"))} {role}>
                if opened {
                    <div class="side">
                        {lesson::draw(page)}
                        if page.shows(Panel::Editor) {{editor::draw(page)}}
                    </div>
                    <div class="side">
                        {views::draw(page)}
                        if page.shows(Panel::Request) {{request::draw(page)}}
                    </div>
                } else if page.full_page && notice.is_some() {
                    <p class="empty">{button("plain", "Open the example", page.go("example"))}</p>
                }
            </div>
            if opened && !page.full_page {<Footer ..page.clone() />}
        </div>
    }
}

fn notice_bar(notice: &Notice, page: &Page) -> Html {
    let offer = notice.offer.as_ref().map(|offer| match offer {
        Offer::Undo(_) => button("plain", "Undo", page.linking.on(Action::Undo)),
        Offer::BackToDraft => button("plain", "Back to my draft", page.go("")),
    });
    html! {
        <div class={classes!("notice", notice.is_error.then_some("failed"))}
            role={if notice.is_error { "alert" } else { "status" }}>
            <span>{&notice.text}</span>
            {offer}
            if page.state.notice.is_some() {{icon_button("×", "Dismiss", page.linking.on(Action::Dismiss))}}
        </div>
    }
}

#[function_component]
fn Footer(page: &Page) -> Html {
    let state = page.state.clone();
    let fragment = use_memo(
        (state.scenario.clone(), state.view.clone()),
        move |(scenario, _)| {
            let size: usize = scenario.files.iter().map(|file| file.text.len()).sum();
            (size <= LARGEST_LINKED)
                .then(|| state.snapshot().shareable().scenario.to_link().ok())?
        },
    );
    let fragment = fragment.as_ref().as_ref().map(|link| format!("#{link}"));
    let text = if fragment.is_some() {
        "Open in xdslab"
    } else {
        "Made with xdslab"
    };
    html! {
        <p class="footer">
            <a href={page.host.page_url() + &fragment.unwrap_or_default()} target="_blank" rel="noopener">{text}</a>
        </p>
    }
}
