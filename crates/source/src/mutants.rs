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
const PIECES: [&str; 48] = [
    " ", "  ", "\n", "\n\n", "\n  ", "\t", "\r", ":", ": ", "-", "- ", "#", " #", "'", "\"", "\\",
    ",", "[", "]", "{", "}", "|", ">", "|+", "?", "&a ", "*a", "!", "%", "@", "`", "~", "<<", "<",
    "---", "\n---\n", "...", "\n```\n", "\n> ", "\u{a0}", "\u{feff}", "é", "x", "1", "\nkind: a\n",
    "\nSome words\n", "\nkubectl apply\n", " > @\"\n",
];

pub(crate) fn mutants(count: usize) -> impl Iterator<Item = String> {
    let mut state = 1_u64;
    let mut below = move |bound: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % bound
    };
    (0..count).map(move |_| {
        let mut text = ORDINARY.to_owned();
        for _ in 0..below(4) {
            let start = text.floor_char_boundary(below(text.len() + 1));
            let end = text.floor_char_boundary(start + [0, 0, 1, 2, 9, 999][below(6)]);
            text.replace_range(start..end, PIECES.get(below(56)).unwrap_or(&""));
        }
        text
    })
}
