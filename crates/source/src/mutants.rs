//! Seeded damage to ordinary YAML, on which the fast paths are held against the general ones.

const ORDINARY: &str = r#"# A comment
apiVersion: v1
kind: Service
metadata:
  name: reviews # another
  labels: {app: "reviews", count: 1, 'its': [a b, -2, {}]}
  annotations:
    applied: |
      {"a": 1}

        deeper
    stripped: |-
      한글
    empty:
---
kind: VirtualService
spec:
  hosts: [reviews, "*.example.com"]
  http:
  - name: yes
    match:
      - uri: {regex: /a/v1/.*}
        port: 0x50
      -   headers:
            "x-a": 'b'
    route:
  - - http://a:80/b#c
    - "a b"

status: []
"#;

#[rustfmt::skip]
const PIECES: [&str; 52] = [
    " ", "  ", "\n", "\n\n", "\n  ", "\t", "\r", ":", ": ", "-", "- ", "#", " #", "'", "\"", "\\",
    ",", "[", "]", "{", "}", "|", ">", "|+", "?", "&a ", "*a", "!", "%", "@", "`", "~", "<<", "<",
    "---", "\n---\n", "...", "\n```\n", "\n> ", "\u{a0}", "\u{feff}", "é", "x", "1", "\nkind: a\n",
    "\nSome words\n", "\nkubectl apply\n", " > @\"\n", "\nkubectl\n", "\n--\n", "<<: ", "\n#x",
];

pub(crate) fn mutants(count: usize) -> impl Iterator<Item = String> {
    let mut dice = fastrand::Rng::with_seed(1);
    let mut below = move |bound: usize| dice.usize(..bound);
    (0..count).map(move |_| {
        let mut text = ORDINARY.to_owned();
        for _ in 0..below(4) {
            let start = text.floor_char_boundary(below(text.len() + 1));
            let end = text.floor_char_boundary(start + [0, 0, 1, 2, 9, 999][below(6)]);
            text.replace_range(start..end, PIECES.get(below(60)).unwrap_or(&""));
        }
        text
    })
}
