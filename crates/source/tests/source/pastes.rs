use xdslab_source::decode;

use crate::check;

#[test]
fn streams() {
    check(
        "---\n# nothing\n---\na: 1\n--- # next\nb: 2\n--- {c: 3}\n",
        &["4:1 {a: 1}", "6:1 {b: 2}", "7:5 {c: 3}"],
    );
    check("%YAML 1.1\n---\na: 1\n...\n", &["3:1 {a: 1}"]);
    check(
        "\u{FEFF}a: 1\r\n---\r\nb: x\r\n",
        &["1:1 {a: 1}", "3:1 {b: 'x'}"],
    );
    check("{\"a\": 1}\n{\"b\": 2}\n", &["1:1 [{a: 1}, {b: 2}]"]);
    check("", &[]);
}

#[test]
fn margins_are_stripped_and_still_counted() {
    check(
        "    a: 1\n    ---\n    b: 2\n",
        &["1:5 {a: 1}", "3:5 {b: 2}"],
    );
    check("> a: 1\n>\n> ---\n> b: 2\n", &["1:3 {a: 1}", "4:3 {b: 2}"]);
    check("a:\n\u{A0}\u{A0}b:\u{A0}1\n", &["1:1 {a: {b: 1}}"]);
}

#[test]
fn fences() {
    check(
        "Note: this\n```yaml\na: 1\n```\nand\n~~~\nb: 2\n~~~\n",
        &[
            "3:1 {a: 1}",
            "7:1 {b: 2}",
            "aside 1-2",
            "aside 4-6",
            "aside 8-8",
        ],
    );
    check(
        "```a: 1\nb: 2```\nthanks\n",
        &["1:4 {a: 1, b: 2}", "aside 3-3"],
    );
    check(
        "```\ncurl -v reviews\n```\n```go\na: 1\n```\n",
        &["aside 1-6"],
    );
    check(
        "1. Apply:\n   ```yaml\n   a: 1\n",
        &["3:4 {a: 1}", "aside 1-2"],
    );
    check(
        "apiVersion: v1\n```\n",
        &["1:1 {apiVersion: 'v1'}", "aside 2-2"],
    );
}

#[test]
fn heredocs() {
    check("{\"a\": 1}\n$\n", &["1:1 {a: 1}", "aside 2-2"]);
    check(
        "$ kubectl apply -f - <<EOF\na: 1\nEOF\nservice/a created\n",
        &["2:1 {a: 1}", "aside 1-1", "aside 3-4"],
    );
    check(
        "```bash\n$ cat <<'END' | kubectl apply -n shop -f -\na: 1\n---\nb: 2\nEND\n```\n",
        &[
            "3:1 {a: 1} -n shop",
            "5:1 {b: 2} -n shop",
            "aside 1-2",
            "aside 6-7",
        ],
    );
    check(
        "kubectl apply --namespace=shop \\\n  -f - <<-EOF\n\ta: 1\n\tEOF\n",
        &["3:2 {a: 1} -n shop", "aside 1-2", "aside 4-4"],
    );
    check(
        "$ kubectl apply -f - <<EOF\n> a: 1\n> EOF\n",
        &["2:3 {a: 1}", "aside 1-1", "aside 3-3"],
    );
    check(
        "$ kubectl get svc -o yaml\na: 1\n$ exit\n",
        &["2:1 {a: 1}", "aside 1-1", "aside 3-3"],
    );
}

#[test]
fn wrappers_inside_values_are_values() {
    check(
        "a: |\n  ```\n  cat <<EOF\n  $ b\n",
        &[r"1:1 {a: '```\ncat <<EOF\n$ b\n'}"],
    );
    check(
        "a: cat <<EOF\nb:\n- cat <<EOF\n",
        &["1:1 {a: 'cat <<EOF', b: ['cat <<EOF']}"],
    );
    check(
        "```yaml\na: |\n  ```\n  b\n```\n",
        &[r"2:1 {a: '```\nb\n'}", "aside 1-1", "aside 5-5"],
    );
}

#[test]
fn encodings() {
    let text = "a: 한😀\n";
    let little = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let big = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>()
    };
    let marked = format!("\u{FEFF}{text}");
    for bytes in [
        little(text),
        big(text),
        little(&marked),
        big(&marked),
        marked.into_bytes(),
    ] {
        assert_eq!(decode(&bytes).as_deref(), Ok(text));
    }
    assert_eq!(
        decode(b"a: 1\nb: \xE9\n").unwrap_err().to_string(),
        "line 2 is not valid UTF-8 text: save the file as UTF-8"
    );
    assert_eq!(decode(b"\xFF\xFEa\0b").unwrap_err().encoding, "UTF-16");
}
