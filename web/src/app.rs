//! The root: holds the state and talks to the lab.

use std::rc::Rc;

use xdslab::Scenario;
use xdslab::explain::Link;
use xdslab::page::{Answer, Difference, Export, Views};
use yew::prelude::*;

use crate::deputy::{Deputy, Outcome};
use crate::focus::Focus;
use crate::frame;
use crate::host::Host;
use crate::lab_client::{self, Asked, LabClient};
use crate::linking::Linking;
use crate::options::Options;
use crate::page::Page;
use crate::state::{Action, Notice, Offer, Pin, State};

/// How the notice starts that stands until the lab answers again.
const LAB_FAILED: &str = "xdslab failed on this input";

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub host: Host,
    pub full_page: bool,
}

pub enum Message {
    Configure(Options),
    Open(Box<Scenario>),
    Complain(String),
    OfferWayBack,
    Act(Box<Action>),
    Export(Export),
    Point(Option<Link>),
    Answered(Result<Answer, String>),
    DeputyAnswered(Result<Answer, String>),
    Rested(u32),
}

pub struct App {
    page: Page,
    /// Nothing runs until a scenario has been opened.
    opened: bool,
    lab: LabClient,
    deputy: Deputy,
    pointed: Option<Link>,
    /// The scenario that was last drawn and announced.
    announced: Option<Rc<Scenario>>,
    /// The open step has yet to light what it points at.
    pointing: bool,
}

impl Component for App {
    type Message = Message;
    type Properties = AppProps;

    fn create(context: &Context<Self>) -> Self {
        let page = Page {
            host: context.props().host.clone(),
            full_page: context.props().full_page,
            options: Rc::default(),
            state: Rc::default(),
            views: Views::default(),
            run: Rc::default(),
            linking: Linking {
                focus: Rc::default(),
                on_point: context.link().callback(Message::Point),
                act: context
                    .link()
                    .callback(|action| Message::Act(Box::new(action))),
            },
            on_export: context.link().callback(Message::Export),
            current: false,
            is_checking: false,
        };
        App {
            page,
            opened: false,
            lab: LabClient::default(),
            deputy: Deputy::default(),
            pointed: None,
            announced: None,
            pointing: false,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Configure(options) => self.page.options = Rc::new(options),
            Message::Open(scenario) => self.open(*scenario),
            Message::Complain(text) => self.notify(text, true),
            Message::OfferWayBack => self.offer_way_back(),
            Message::Act(action) => self.act(*action),
            Message::Export(export) => self.lab.export = Some(export),
            Message::Point(link) if link == self.pointed => return false,
            Message::Point(link) => self.pointed = link,
            Message::Answered(answer) => {
                let is_overtaken = answer.as_ref().is_ok_and(|it| self.deputy.overhear(it));
                if is_overtaken || self.is_silent(&answer) {
                    self.lab.heard(&answer);
                    return self.ask_lab(context);
                }
                self.take(answer, context, false);
            }
            Message::DeputyAnswered(answer) => {
                if !self.hear_deputy(answer) {
                    return self.ask_lab(context);
                }
            }
            Message::Rested(revision) => {
                self.lab.rested(revision);
                return self.ask_lab(context);
            }
        }
        if let Some(tab) = self
            .page
            .shown_tab()
            .filter(|tab| *tab != self.page.state.view.tab)
        {
            self.state_mut().view.tab = tab;
        }
        if !self.ask_lab(context) {
            self.refocus();
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        frame::draw(&self.page, self.opened)
    }
}

impl App {
    pub fn state(&self) -> Option<Rc<State>> {
        self.opened.then(|| self.page.state.clone())
    }

    fn refocus(&mut self) {
        let page = &mut self.page;
        let pinned = page.state.pin.as_ref().map(|pin| &pin.link);
        let focus = self
            .pointed
            .as_ref()
            .or(pinned)
            .map(|link| Focus::on(link, &page.views));
        page.linking.focus = Rc::new(focus.unwrap_or_default());
    }

    fn state_mut(&mut self) -> &mut State {
        Rc::make_mut(&mut self.page.state)
    }

    fn open(&mut self, scenario: Scenario) {
        let generation = self.page.state.generation + 1;
        self.page.state = Rc::new(State {
            generation,
            ..State::new(scenario)
        });
        (self.page.run, self.page.current) = (Rc::default(), false);
        (self.opened, self.pointing, self.pointed) = (true, true, None);
    }

    fn notify(&mut self, text: String, is_error: bool) {
        self.state_mut().notice = Some(Notice {
            text,
            is_error,
            offer: None,
        });
    }

    fn offer_way_back(&mut self) {
        if self.page.state.notice.is_none() {
            self.notify("Your earlier work is kept, under Learn.".to_owned(), false);
        }
        if let Some(notice) = &mut self.state_mut().notice {
            notice.offer = Some(Offer::BackToDraft);
        }
    }

    fn act(&mut self, action: Action) {
        // What was pointed at may vanish without the pointer ever leaving it.
        self.pointed = None;
        self.pointing |= matches!(action, Action::OpenStep(_) | Action::StartOver);
        let before = self.page.state.clone();
        if matches!(action, Action::Send | Action::Try(_))
            && crate::request::has_only_a_leftover(&self.page)
        {
            self.state_mut().apply(Action::KeepRequests(0));
        }
        self.state_mut().apply(action);
        let after = &self.page.state;
        let edited = !Rc::ptr_eq(&before.scenario, &after.scenario);
        self.page.current &= !edited;
        if edited || before.view != after.view {
            self.page.host.changed(edited);
        }
    }

    /// Returns whether the lab has answered at once.
    fn ask_lab(&mut self, context: &Context<Self>) -> bool {
        let query = self.opened.then(|| self.lab.next_query(&self.page.state));
        let asked = (query.flatten()).map(|it| lab_client::ask(&self.page.host, &it));
        self.ask_deputy(context);
        match asked {
            None => false,
            Some(Asked::Pending(promise)) => {
                let answered = async { Message::Answered(lab_client::answer(promise).await) };
                context.link().send_future(answered);
                false
            }
            Some(Asked::Answered(answer)) => {
                self.take(answer, context, true);
                self.refocus();
                true
            }
        }
    }

    /// A widget has no workers.
    fn ask_deputy(&mut self, context: &Context<Self>) {
        if self.page.full_page
            && let Some(query) = self.deputy.next_query(&self.page.state, &self.lab)
        {
            let answered = lab_client::ask_deputy(&self.page.host, &query);
            let message = async { Message::DeputyAnswered(answered.await) };
            context.link().send_future(message);
        }
    }

    /// Returns whether there is something to draw.
    fn hear_deputy(&mut self, answer: Result<Answer, String>) -> bool {
        match self.deputy.heard(answer, &self.page.state) {
            Outcome::Draw(mut answer, current) => {
                if let Some(views) = &mut answer.views {
                    views.input = self.page.views.input.clone();
                }
                self.page.current = current;
                self.announce(&[]);
                self.draw(answer);
                return true;
            }
            Outcome::Dismissed => self.page.host.dismiss_deputy(),
            Outcome::Nothing => {}
        }
        false
    }

    /// After a glance, the lab rests until typing stops. After an answer that came `at_once`, it
    /// rests until that is drawn.
    fn take(&mut self, answer: Result<Answer, String>, context: &Context<Self>, at_once: bool) {
        let is_glance = answer.as_ref().is_ok_and(|it| it.is_glance);
        self.hear(answer);
        if is_glance || at_once {
            let (host, revision) = (self.page.host.clone(), self.lab.rest());
            context.link().send_future(async move {
                host.pause(is_glance).await;
                Message::Rested(revision)
            });
        }
    }

    /// Most slices of the proofs change nothing on screen.
    fn is_silent(&self, answer: &Result<Answer, String>) -> bool {
        answer.as_ref().is_ok_and(|it| {
            let is_empty = it.views.is_none() && it.file.is_none() && it.results.is_empty();
            let ends_check = self.page.is_checking && !it.proving;
            is_empty && !ends_check && self.page.current && it.run == self.page.run
        })
    }

    fn hear(&mut self, answer: Result<Answer, String>) {
        self.lab.heard(&answer);
        let answer = match answer {
            Ok(answer) => answer,
            Err(cause) => {
                return self.notify(format!("{LAB_FAILED} ({cause}). Your text is safe."), true);
            }
        };
        let notice = self.page.state.notice.as_ref();
        if notice.is_some_and(|notice| notice.text.starts_with(LAB_FAILED)) {
            self.state_mut().notice = None;
        }
        self.page.current = self.lab.is_current(&answer, &self.page.state.scenario);
        if let Some((name, text)) = &answer.file {
            self.page.host.download(name, text);
        }
        self.announce(&answer.results);
        self.draw(answer);
        if self.page.current {
            self.follow_lesson();
            self.seek_failure();
            if let Some(granted) = self.page.run.checks.granted.clone() {
                self.act(Action::Grant(granted));
            }
        }
    }

    fn draw(&mut self, answer: Answer) {
        self.page.is_checking = answer.is_glance || (self.page.is_checking && answer.proving);
        if let Some(views) = answer.views {
            self.page.views = views;
        }
        let mut run = answer.run;
        // While a replay catches up, the old outcome stays, so that nothing flickers.
        if run.busy && run.story.is_none() {
            let waiting = Rc::make_mut(&mut run);
            waiting.story.clone_from(&self.page.run.story);
            waiting.burst.clone_from(&self.page.run.burst);
        }
        self.page.run = run;
        if let Some(url) = &self.page.views.input.suggested_url
            && self.page.state.draft.url.is_empty()
            && self.pointing
        {
            let url = url.clone();
            Rc::make_mut(&mut self.state_mut().draft).url = url;
        }
    }

    fn seek_failure(&mut self) {
        let run = self.page.run.clone();
        if !self.page.state.seeks_failure || run.busy {
            return;
        }
        self.state_mut().seeks_failure = false;
        let story = run.story.as_ref().filter(|_| run.burst.is_none());
        if let Some(hop) = story.and_then(|story| story.hops.iter().position(|hop| hop.failed)) {
            self.act(Action::ShowHop(hop));
        }
    }

    fn follow_lesson(&mut self) {
        let (state, views) = (self.page.state.clone(), &self.page.views);
        let pointing = std::mem::take(&mut self.pointing);
        let Some(step) = state.step() else {
            return;
        };
        let solved = !step.task.is_empty() && views.checks.iter().all(|check| check.passed);
        let point = step.point.as_ref().filter(|_| pointing);
        if let Some(link) = point.and_then(|point| point.find(&state.scenario, &views.chain)) {
            self.state_mut().apply(Action::Pick(link));
            self.state_mut()
                .pin
                .iter_mut()
                .for_each(|pin: &mut Pin| pin.from_lesson = true);
        }
        if solved
            && state
                .view
                .step
                .is_some_and(|step| !state.view.done.contains(&step))
        {
            self.act(Action::FinishStep);
        }
    }

    fn announce(&mut self, results: &[String]) {
        let Page {
            host,
            state,
            current,
            ..
        } = &self.page;
        if *current {
            match self.announced.replace(state.scenario.clone()) {
                None => host.emit("xdslab-ready", None),
                Some(old)
                    if !Rc::ptr_eq(&old, &state.scenario)
                        && Difference::exists(&old.files, &state.scenario.files) =>
                {
                    host.emit("xdslab-change", None)
                }
                Some(_) => {}
            }
        }
        for result in results {
            host.emit("xdslab-result", Some(result));
        }
    }
}
