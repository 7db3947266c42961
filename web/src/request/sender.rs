//! Chooses who sends: from a plain list, or among many pods by searching.

use web_sys::{Element, HtmlInputElement};
use xdslab::explain::thousands;
use yew::prelude::*;

use crate::controls::Choice;
use crate::long_list::LongList;
use crate::page::Page;
use crate::state::Action;

const LABEL: &str = "The pod that sends";
/// Stands among the senders, and is the name of none.
const EVERY_CALLER: (&str, &str) = ("*", "compare callers");
/// In pixels, as the style sheet has it.
const ROW_HEIGHT: usize = 28;

pub fn draw(page: &Page) -> Html {
    let input = &page.views.input;
    if input.senders.search.is_some() {
        return html!(<Picker ..page.clone() />);
    }
    let value = match page.state.view.compare {
        true => EVERY_CALLER.0.to_owned(),
        false => (page.state.draft.from.clone()).unwrap_or_else(|| input.sender.clone()),
    };
    let options: Vec<_> = (0..).map_while(|index| option(page, index)).collect();
    html! {
        if !options.is_empty() {
            <Choice class="sender" label={LABEL} {options} {value} on_choose={page.linking.act.reform(choose)} />
        }
    }
}

fn offers_comparing(page: &Page) -> bool {
    let senders = &page.views.input.senders;
    senders.matches > 1 && senders.search.as_ref().is_none_or(String::is_empty)
}

/// Its value, and how it reads.
fn option(page: &Page, index: usize) -> Option<(String, String)> {
    let Some(index) = index.checked_sub(offers_comparing(page).into()) else {
        return Some((EVERY_CALLER.0.to_owned(), EVERY_CALLER.1.to_owned()));
    };
    let (pod, title) = page.views.input.senders.listed.get(index)?;
    Some((pod.clone(), format!("from {title}")))
}

fn choose(sender: String) -> Action {
    match sender == EVERY_CALLER.0 {
        true => Action::CompareCallers,
        false => Action::ChooseSender(sender),
    }
}

struct Picker {
    list: NodeRef,
    /// The option that Enter takes. None while the list is closed.
    active: Option<usize>,
    /// Enter came before the matches of what was typed.
    is_entered: bool,
}

enum Message {
    Open,
    Close,
    Type(String),
    Key(String),
    Choose(usize),
    Scrolled,
}

fn option_count(page: &Page) -> usize {
    page.views.input.senders.listed.len() + usize::from(offers_comparing(page))
}

fn search(page: &Page, text: String) {
    let change = page.browse(|it, text| (it.sender, it.sender_pages) = (text, 0));
    change.emit(text);
}

impl Picker {
    fn step(&mut self, page: &Page, by: isize) -> Option<()> {
        let last = option_count(page).saturating_sub(1);
        let active = self
            .active
            .map_or(0, |it| it.saturating_add_signed(by).min(last));
        self.active = Some(active);
        let (list, top) = (self.list.cast::<Element>()?, (active * ROW_HEIGHT) as i32);
        let least = top + ROW_HEIGHT as i32 - list.client_height();
        list.set_scroll_top(list.scroll_top().max(least).min(top));
        Some(())
    }

    /// Asks for another page once the end of the list is near.
    fn read_on(&self, page: &Page) -> Option<()> {
        let (list, senders) = (self.list.cast::<Element>()?, &page.views.input.senders);
        let is_near = list.scroll_top() + 3 * list.client_height() > list.scroll_height();
        let next = senders.next_page.filter(|_| is_near)?;
        page.browse(|it, next| it.sender_pages = next).emit(next);
        Some(())
    }
}

impl Component for Picker {
    type Message = Message;
    type Properties = Page;

    fn create(_: &Context<Self>) -> Self {
        Picker {
            list: NodeRef::default(),
            active: None,
            is_entered: false,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let page = context.props();
        match message {
            Message::Open => self.active = self.active.or(Some(0)),
            Message::Close => {
                (self.active, self.is_entered) = (None, false);
                search(page, String::new());
            }
            Message::Type(text) => {
                self.active = Some(0);
                self.step(page, 0);
                search(page, text);
            }
            Message::Key(key) => match key.as_str() {
                "ArrowDown" => _ = self.step(page, 1),
                "ArrowUp" => _ = self.step(page, -1),
                "Enter" if self.active.is_some() => self.is_entered = true,
                "Enter" => self.active = Some(0),
                _ => context.link().send_message(Message::Close),
            },
            Message::Choose(index) => {
                if let Some((sender, _)) = option(page, index) {
                    (self.active, self.is_entered) = (None, false);
                    search(page, String::new());
                    page.linking.act.emit(choose(sender));
                }
            }
            Message::Scrolled => {
                self.read_on(page);
                return false;
            }
        }
        true
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let page = context.props();
        let is_current =
            page.views.input.senders.search.as_ref() == Some(&page.state.browsing.sender);
        if is_current && std::mem::take(&mut self.is_entered) {
            context
                .link()
                .send_message(Message::Choose(self.active.unwrap_or(0)));
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (page, link, active) = (context.props(), context.link(), self.active);
        let (senders, state) = (&page.views.input.senders, &page.state);
        let chosen = match state.view.compare {
            true => EVERY_CALLER.1.to_owned(),
            false => format!(
                "from {}",
                state.draft.from.as_ref().unwrap_or(&senders.chosen)
            ),
        };
        let oninput = link.callback(|event: InputEvent| {
            Message::Type(event.target_unchecked_into::<HtmlInputElement>().value())
        });
        let onkeydown = link.batch_callback(|event: KeyboardEvent| {
            let is_ours = ["ArrowDown", "ArrowUp", "Enter", "Escape"].contains(&&*event.key());
            is_ours.then(|| {
                event.prevent_default();
                Message::Key(event.key())
            })
        });
        let (listed, scope) = (page.clone(), link.clone());
        let row = move |index: usize| {
            html! {
                <div role="option" id={format!("sender-{index}")} aria-selected={(active == Some(index)).to_string()}
                    onclick={scope.callback(move |_| Message::Choose(index))}>
                    {option(&listed, index).map(|(_, text)| text)}
                </div>
            }
        };
        html! {
            <div class="sender picker">
                <input role="combobox" aria-label={LABEL} title={chosen.clone()} aria-controls="senders"
                    aria-expanded={active.is_some().to_string()}
                    aria-activedescendant={active.map(|it| format!("sender-{it}"))}
                    placeholder={if active.is_some() { "Find a pod".to_owned() } else { chosen }}
                    value={state.browsing.sender.clone()} spellcheck="false" autocapitalize="off" autocomplete="off"
                    {oninput} {onkeydown} onclick={link.callback(|_| Message::Open)} onblur={link.callback(|_| Message::Close)} />
                if active.is_some() {
                    // The field keeps the focus, or the list would close before the click.
                    <div class="options" onmousedown={|event: MouseEvent| event.prevent_default()}>
                        <div id="senders" role="listbox" aria-label="Pods" tabindex="-1" ref={&self.list}
                            onscroll={link.callback(|_| Message::Scrolled)}>
                            <LongList tag="div" count={option_count(page)} row_height={ROW_HEIGHT} {row} kept={active} />
                        </div>
                        <p class="muted" role="status">{format!("Matching pods: {}", thousands(senders.matches as u64))}</p>
                    </div>
                }
            </div>
        }
    }
}
