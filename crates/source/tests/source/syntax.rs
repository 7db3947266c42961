use xdslab_source::{Node, Sources, parse};

use crate::{check, load, place, show};

#[test]
fn scalars_are_typed_as_kubectl_types_them() {
    check(
        "[yes, Off, n, 'yes', yEs, ~, null, !!str 1, !!int '2']",
        &["1:1 [true, false, false, 'yes', 'yEs', null, null, '1', 2]"],
    );
    check(
        "[010, 09, 0x1F, -0b11, 1_000, +5, 1.50, 1e3, .5]",
        &["1:1 [8, 9.0, 31, -3, 1000, 5, 1.5, 1000.0, 0.5]"],
    );
    check(
        "[1.2.3, 2s, 1:30, 2024-01-02, -inf, 0x, 1e999]",
        &["1:1 ['1.2.3', '2s', '1:30', '2024-01-02', '-inf', '0x', '1e999']"],
    );
    check(
        "on: 1\n80: 2\nempty:\n",
        &["1:1 {true: 1, 80: 2, empty: null}"],
    );
}

#[test]
fn aliases_and_merges() {
    check(
        "a: &a {p: 1, q: 2}\nb: {<<: [*a, {p: 8, r: 9}], q: 3}\n",
        &["1:1 {a: {p: 1, q: 2}, b: {q: 3, p: 1, r: 9}}"],
    );
    check(
        "a: &a [*a]\n",
        &["1:8 this alias refers to a value that it is part of"],
    );
    check(
        "<<: 5\n",
        &["1:5 `<<` merges mappings, but this is the number 5"],
    );
}

#[test]
fn limits() {
    let error = |text: &str| parse(text).unwrap_err().message;
    let doubling: String = (1..40)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))
        .collect();
    assert!(error(&format!("a0: &a0 x\n{doubling}")).starts_with("aliases expand to more than"));
    let long_text = format!("a: &a {}\nb: [{}]", "x".repeat(64_000), "*a, ".repeat(1000));
    assert!(error(&long_text).starts_with("aliases expand to more than"));
    let (open, close) = ("[".repeat(100), "]".repeat(100));
    for deep in [
        "[".repeat(100_000),
        "- ".repeat(100_000),
        format!("a: &a {open}{close}\nb: {open}*a{close}"),
    ] {
        assert_eq!(
            error(&deep),
            "values nest more than 128 levels deep, which is the limit"
        );
    }
}

#[test]
fn mistakes_are_named_on_their_line() {
    let cases = [
        ("a:\n\tb: 1\n", 2, "indented with a tab"),
        (
            "hosts:\n- *.example.com\n",
            2,
            "put it in quotes, \"*.example.com\"",
        ),
        ("hosts:\n- *\n", 2, "put it in quotes, \"*\""),
        ("a: 1\nb: \"x\nc: 2\n", 2, "never closed"),
        ("a: \"x\nb: 2\nc: \"y\"\n", 1, "never closed"),
        ("a: \"x\n  \\\" y\" # z\nb: \"x\nc: 2\n", 3, "never closed"),
        ("a: 'x\n  y''s'\nb: 'x\nc: 'y'\n", 3, "never closed"),
        ("a: \"x\n  y\"\nb: \"x\" y\n", 3, "follows the closing"),
        ("a: \"\\d+\"\n", 1, "use single quotes"),
        ("a: 1\nb: [x, y\nc: 2\n", 2, "`[` is missing its `]`"),
        ("a: 1\nb:2\nc: 3\n", 2, "a colon needs a space"),
        ("a:\n  b:2\n  c: 3\n", 2, "a colon needs a space"),
        ("a: 1\nb\nc: 3\n", 2, "has no colon"),
        ("a: 1\n  b: 2\n", 2, "indented further"),
        ("a:\n- x\n  b: 2\n", 2, "has no colon"),
        ("a:\n- {b: 1\n- {c: 2}\n", 2, "`{` is missing its `}`"),
        ("a: [b]]\n", 1, "closes nothing"),
        ("a: {b:{c: 1}}\n", 1, "a colon needs a space"),
        ("a: >b\n", 1, "in quotes"),
        ("a: b: c\n", 1, "a second `:`"),
        ("a:\n    b: 1\n  c: 2\n", 3, "line it up"),
        ("a: @b\n", 1, "cannot start with `@`"),
        ("a: 1\nb: {{ .Values.b }}\n", 2, "helm template"),
        ("a: 1\n{{- if .Values.b }}\nb: 2\n", 2, "helm template"),
        ("a:\n  b: 1\n  b: 2\n", 3, "the key `b` appears twice"),
        (
            "{\"a\": {\"b\": 1,\n\"b\": 2}}",
            2,
            "the key `b` appears twice",
        ),
        ("kind: A\nspec: 1\nkind: B\n", 3, "put a line with `---`"),
        ("a: 1\n...\nb: 2\n", 2, "has ended the document"),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .map(|&(text, line, words)| (text, line, words, parse(text).unwrap_err()))
        .filter(|(_, line, words, error)| error.line != *line || !error.message.contains(words))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_broken_document_hides_no_other() {
    check(
        "a: 1\n---\nb: [\n---\nc: 3\n",
        &["1:1 {a: 1}", "3:4 `[` is missing its `]`", "5:1 {c: 3}"],
    );
}

fn places(sources: &Sources, node: &Node, found: &mut Vec<String>) {
    found.push(place(sources.locate(node.span).unwrap()));
    let children = node
        .items()
        .iter()
        .chain(node.entries().iter().map(|entry| &entry.value));
    children.for_each(|child| places(sources, child, found));
}

fn all_places(text: &str) -> Vec<String> {
    let (sources, mut found) = (load(&[text]), Vec::new());
    places(&sources, sources.documents()[0].root().unwrap(), &mut found);
    found
}

#[test]
fn spans_end_with_their_values_and_count_characters() {
    assert_eq!(
        all_places("한: [😀, b ] # c\n\n# d\n"),
        ["0/1:1-1:11", "0/1:4-1:11", "0/1:5-1:6", "0/1:8-1:9"]
    );
    assert_eq!(
        all_places("a:\n- b: 1\n  c: |\n    d\n\n# e\n"),
        [
            "0/1:1-4:6",
            "0/2:1-4:6",
            "0/2:3-4:6",
            "0/2:6-2:7",
            "0/4:5-4:6"
        ]
    );
    assert_eq!(
        all_places("a:\n\nb: 'c' # d\n"),
        ["0/1:1-3:7", "0/1:2-1:2", "0/3:4-3:7"]
    );
}

#[test]
fn json_reads_alike_on_both_paths() {
    let json =
        r#"{"a": [1, -2.5e1, true, null, {}, []], "é\n": "\"\u00e9\ud83d\ude00\\", "c": "no"}"#;
    let as_yaml = format!("{json} # not JSON");
    assert_eq!(show(&parse(json).unwrap()), show(&parse(&as_yaml).unwrap()));
    assert_eq!(all_places(json), all_places(&as_yaml));
}
