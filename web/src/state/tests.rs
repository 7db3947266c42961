use xdslab::{Request, Scenario};

use super::{Action, State};

fn after(actions: impl IntoIterator<Item = Action>) -> State {
    let mut state = State::new(Scenario::of_text("mesh.yaml", "first"));
    actions.into_iter().for_each(|action| state.apply(action));
    state
}

fn files(state: &State) -> Vec<(&str, &str)> {
    let files = state.scenario.files.iter();
    files.map(|file| (&*file.name, &*file.text)).collect()
}

#[test]
fn new_files_get_names_of_their_own() {
    let state = after([
        Action::AddFile,
        Action::AddFile,
        Action::Edit("x".into(), 1),
    ]);
    let want = [
        ("mesh.yaml", "first"),
        ("more.yaml", ""),
        ("more-2.yaml", "x"),
    ];
    assert_eq!(files(&state), want);
}

#[test]
fn changes_are_counted_from_unrelated_yaml_that_was_pasted() {
    let mut state = State::new(Scenario::of_text("mesh.yaml", "name: reviews"));
    for text in [
        "name: reviews\nweight: 1",
        "name: shop",
        "name: shop\nweight: 2",
    ] {
        state.apply(Action::Edit(text.into(), 1));
    }
    assert_eq!(state.opened_files[0].text, "name: shop");
}

#[test]
fn a_removed_file_comes_back() {
    let edit = Action::Edit("typed".into(), 1);
    let state = after([Action::AddFile, edit, Action::RemoveFile, Action::Undo]);
    assert_eq!(
        files(&state),
        [("mesh.yaml", "first"), ("more.yaml", "typed")]
    );
}

#[test]
fn sending_drops_blank_header_rows_and_shows_the_new_request() {
    let mut draft = Request::get(" http://reviews/ ");
    draft.headers = vec![Default::default(), ("end-user".into(), String::new())];
    let state = after([
        Action::Draft(draft),
        Action::Send,
        Action::ShowRequest(0),
        Action::Send,
    ]);
    assert_eq!(state.shown_request(), Some(1));
    assert_eq!(state.scenario.requests[0].url, "http://reviews/");
    assert_eq!(state.scenario.requests[0].headers.len(), 1);
}
