//! A fix changes the text as typed, and nothing else in it.

use xdslab_source::{Edit, Fix, Node};

use crate::load;

fn fixed(text: &str, edit: &dyn Fn(&Node) -> Edit) -> Option<String> {
    let sources = load(&[text]);
    let root = sources.documents()[0].root().unwrap();
    let edit = sources.edit(&Fix::new("", edit(root)), &[text])?;
    edit.apply(text)
}

/// The same change must come of the text however it is wrapped.
#[track_caller]
fn check(before: &str, edit: &dyn Fn(&Node) -> Edit, after: &str) {
    fn margin(text: &str, margin: &str) -> String {
        let line = |line| format!("{margin}{line}").trim_end().to_owned() + "\n";
        text.lines().map(line).collect()
    }
    let wrappers: [fn(&str) -> String; 7] = [
        str::to_owned,
        |text| text.trim_end().to_owned(),
        |text| text.replace('\n', "\r\n"),
        |text| margin(text, "> "),
        |text| format!("Héllo, try this:\n\n```yaml\n{text}```\nThanks.\n"),
        |text| format!("1. Apply:\n   ```\n{}   ```\n", margin(text, "   ")),
        |text| format!("kubectl apply -f - <<EOF\n{text}EOF\n"),
    ];
    for wrap in wrappers {
        assert_eq!(fixed(&wrap(before), edit), Some(wrap(after)));
    }
}

fn last_first(root: &Node) -> Edit {
    let items = root.get("http").unwrap().items();
    Edit::MoveItem {
        item: items[items.len() - 1].span,
        before: items[0].span,
    }
}

fn add_subset(root: &Node) -> Edit {
    Edit::AddItem {
        map: root.span,
        key: "subsets",
        value: "{name: v2, labels: {version: v2}}".into(),
    }
}

#[test]
fn a_moved_item_takes_its_comments_along() {
    for (before, after) in [
        (
            "http:\n# all\n- a: 1 # é\n  # b: 2\n\n# jason\n- c: |\n    # text\nnext: 1\n",
            "http:\n# jason\n- c: |\n    # text\n\n# all\n- a: 1 # é\n  # b: 2\nnext: 1\n",
        ),
        (
            "http:\n    -   a: 1\n    -\n        b: 2\n    - c\n",
            "http:\n    - c\n    -   a: 1\n    -\n        b: 2\n",
        ),
        ("http: [a, {b: 1}, c] # x\n", "http: [c, a, {b: 1}] # x\n"),
        (
            "http: [\n  a, # one\n  # two\n  b\n ]\n",
            "http: [\n  # two\n  b,\n  a # one\n ]\n",
        ),
    ] {
        check(before, &last_first, after);
    }
}

#[test]
fn a_new_item_looks_like_its_neighbours() {
    for (before, added) in [
        (
            "subsets:\n- name: v1 # old\n  labels:\n    version: v1\n",
            "- name: v2\n  labels:\n    version: v2\n",
        ),
        (
            "subsets:\n    -   name: v1\n        labels: {version: v1}\n",
            "    -   name: v2\n        labels: {version: v2}\n",
        ),
        (
            "subsets:\n  - {name: v1}\n",
            "  - {name: v2, labels: {version: v2}}\n",
        ),
        (
            "a:\n   b:\n   - c\n",
            "subsets:\n- name: v2\n  labels:\n     version: v2\n",
        ),
        (
            "subsets: # none\n",
            "  - name: v2\n    labels:\n      version: v2\n",
        ),
    ] {
        check(before, &add_subset, &format!("{before}{added}"));
    }
    let new = "{name: v2, labels: {version: v2}}";
    check("subsets: []\n", &add_subset, &format!("subsets: [{new}]\n"));
    check(
        "subsets: [a] # b\n",
        &add_subset,
        &format!("subsets: [a, {new}] # b\n"),
    );
    check(
        "{\n  \"host\": \"a\"\n}\n",
        &add_subset,
        "{\n  \"host\": \"a\",\n  \"subsets\": [{\"name\": \"v2\", \"labels\": {\"version\": \"v2\"}}]\n}\n",
    );
}

#[test]
fn a_word_keeps_its_quotes() {
    let edit = |root: &Node| Fix::reword(root.span, "gw", "edge/gw").edits.remove(0);
    check("gws: # gw\n- 'gw'\n", &edit, "gws: # gw\n- 'edge/gw'\n");
}

#[test]
fn a_document_is_added_inside_the_wrapper() {
    let edit = |root: &Node| Edit::AddDocument {
        after: root.span.document,
        text: "kind: B\n".into(),
    };
    check("kind: A # a\n", &edit, "kind: A # a\n---\nkind: B\n");
    assert_eq!(fixed("{\"kind\": \"A\"}", &edit), None);
}

#[test]
fn a_fix_that_breaks_the_text_is_not_offered() {
    let repeat = |root: &Node| Fix::reword(root.span, "b", "a").edits.remove(0);
    assert_eq!(fixed("a: 1\nb: 2\n", &repeat), None);
    assert_eq!(fixed("http:\n- &x a\n- *x\n", &last_first), None);
}

#[test]
fn an_edit_refuses_text_that_has_changed() {
    let text = "http: [a, b]\n";
    let sources = load(&[text]);
    let fix = Fix::new("", last_first(sources.documents()[0].root().unwrap()));
    let edit = sources.edit(&fix, &[text]).unwrap();
    assert_eq!(edit.apply("http: [a, c]\n"), None);
}
