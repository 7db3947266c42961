//! Lets any piece of any view light the others.

use std::rc::Rc;

use xdslab::explain::Link;
use yew::prelude::*;

use crate::focus::Focus;
use crate::state::Action;

#[derive(Clone, PartialEq)]
pub struct Linking {
    pub focus: Rc<Focus>,
    pub on_point: Callback<Option<Link>>,
    pub act: Callback<Action>,
}

impl Linking {
    pub fn point<E: 'static>(&self, link: &Link) -> Callback<E> {
        let link = link.clone();
        self.on_point.reform(move |_| Some(link.clone()))
    }

    pub fn leave<E: 'static>(&self) -> Callback<E> {
        self.on_point.reform(|_| None)
    }

    pub fn pick<E: 'static>(&self, link: &Link) -> Callback<E> {
        self.on(Action::Pick(link.clone()))
    }

    /// A handler that takes `action`, whatever the event.
    pub fn on<E: 'static>(&self, action: Action) -> Callback<E> {
        self.act.reform(move |_| action.clone())
    }

    /// A button that lights `link` when pointed at, and pins it when pressed.
    pub fn button(&self, class: Classes, link: &Link, lit: bool, content: Html) -> Html {
        html! {
            <button type="button" class={classes!(class, "linked", lit.then_some("lit"))}
                onmouseenter={self.point(link)} onmouseleave={self.leave()}
                onfocus={self.point(link)} onblur={self.leave()} onclick={self.pick(link)}>
                {content}
            </button>
        }
    }
}
