//! The root: holds the state, talks to the lab, and lays out the panes.

use std::rc::Rc;

use xdslab::Scenario;
use xdslab::explain::Link;
use xdslab::page::{Answer, Run, Views};
use yew::prelude::*;

use crate::controls::{button, icon_button};
use crate::editor::EditorPane;
use crate::focus::Focus;
use crate::header::Header;
use crate::host::Host;
use crate::lab_client::{self, LabClient};
use crate::linking::Linking;
use crate::request::RequestPane;
use crate::state::{Action, Notice, State};
use crate::views::ViewsPane;

const EXAMPLE: &str = include_str!("../../static/example.yaml");

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub host: Host,
}

pub enum Message {
    Act(Action),
    Point(Option<Link>),
    Answered(Result<Answer, String>),
}

pub struct App {
    state: Rc<State>,
    lab: LabClient,
    views: Views,
    run: Rc<Run>,
    pointed: Option<Link>,
    linking: Linking,
    /// The scenario that was last drawn and announced.
    announced: Option<Rc<Scenario>>,
}

impl Component for App {
    type Message = Message;
    type Properties = AppProps;

    fn create(context: &Context<Self>) -> Self {
        let mut app = App {
            state: Rc::new(State::new(Scenario::read(EXAMPLE).unwrap_or_default())),
            lab: LabClient::default(),
            views: Views::default(),
            run: Rc::default(),
            pointed: None,
            linking: Linking {
                focus: Rc::default(),
                on_point: context.link().callback(Message::Point),
                act: context.link().callback(Message::Act),
            },
            announced: None,
        };
        app.ask_lab(context);
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Act(action) => {
                // What was pointed at may vanish without the pointer ever leaving it.
                self.pointed = None;
                Rc::make_mut(&mut self.state).apply(action);
            }
            Message::Point(link) if link == self.pointed => return false,
            Message::Point(link) => self.pointed = link,
            Message::Answered(answer) => self.hear(answer, &context.props().host),
        }
        let pinned = self.state.pin.as_ref().map(|pin| &pin.link);
        let focus = self
            .pointed
            .as_ref()
            .or(pinned)
            .map(|link| Focus::on(link, &self.views));
        self.linking.focus = Rc::new(focus.unwrap_or_default());
        self.ask_lab(context);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let host = &context.props().host;
        let (state, views, run) = (&self.state, &self.views, &self.run);
        html! {
            <ContextProvider<Linking> context={self.linking.clone()}>
                <div class="lab">
                    <Header host={host.clone()} />
                    {for state.notice.iter().map(|notice| self.notice(notice))}
                    <main class="panes">
                        <EditorPane host={host.clone()} state={state.clone()} views={views.clone()} />
                        <ViewsPane state={state.clone()} views={views.clone()} run={run.clone()} />
                        <RequestPane state={state.clone()} input={views.input.clone()} run={run.clone()} />
                    </main>
                </div>
            </ContextProvider<Linking>>
        }
    }
}

impl App {
    fn ask_lab(&mut self, context: &Context<Self>) {
        if let Some(query) = self
            .lab
            .next_query(&self.state.scenario, self.state.selection())
        {
            let asked = lab_client::ask(context.props().host.clone(), query);
            context
                .link()
                .send_future(async { Message::Answered(asked.await) });
        }
    }

    fn hear(&mut self, answer: Result<Answer, String>, host: &Host) {
        self.lab.heard(&answer);
        match answer {
            Ok(answer) => {
                self.announce(&answer, host);
                self.draw(answer);
            }
            Err(cause) => {
                Rc::make_mut(&mut self.state).notice = Some(Notice {
                    text: format!("xdslab failed on this input ({cause}). Your text is safe."),
                    undo: None,
                });
            }
        }
    }

    fn draw(&mut self, answer: Answer) {
        if let Some(views) = answer.views {
            self.views = views;
        }
        let mut run = answer.run;
        // While a replay catches up, the old outcome stays, so that nothing flickers.
        if run.busy && run.story.is_none() {
            let waiting = Rc::make_mut(&mut run);
            waiting.story.clone_from(&self.run.story);
            waiting.burst.clone_from(&self.run.burst);
        }
        self.run = run;
    }

    fn announce(&mut self, answer: &Answer, host: &Host) {
        let scenario = &self.state.scenario;
        if self.lab.is_current(answer, scenario) {
            match self.announced.replace(scenario.clone()) {
                None => host.emit("xdslab-ready", None),
                Some(old) if old.files != scenario.files => host.emit("xdslab-change", None),
                Some(_) => {}
            }
        }
        for result in &answer.results {
            host.emit("xdslab-result", Some(result));
        }
    }

    fn notice(&self, notice: &Notice) -> Html {
        html! {
            <div class="notice" role="status">
                <span>{&notice.text}</span>
                if notice.undo.is_some() {{button("plain", "Undo", self.linking.on(Action::Undo))}}
                {icon_button("×", "Dismiss", self.linking.on(Action::Dismiss))}
            </div>
        }
    }
}
