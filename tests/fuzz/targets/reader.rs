//! Bytes to documents, afresh and as an edit of other text.

#![no_main]

use libfuzzer_sys::fuzz_target;
use source::{Node, Sources};

fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = source::decode(bytes) else {
        return;
    };
    let _ = source::parse(&text);
    let mut sources = Sources::default();
    sources.update(&[&text[..text.floor_char_boundary(text.len() / 2)]]);
    let earlier = sources.documents().to_vec();
    sources.update(&[&text]);
    for root in earlier.iter().flat_map(|document| document.root()) {
        sources.locate(root.span);
    }
    for document in sources.documents() {
        if let Some(root) = document.root() {
            locate_all(root, &sources);
        }
        if let Err(found) = document.tree() {
            assert!(sources.locate(found.span).is_some());
            if let Some(edit) = found
                .fix
                .as_ref()
                .and_then(|fix| sources.edit(fix, &[&text]))
            {
                assert!(edit.apply(&text).is_some(), "a fix does not fit its text");
            }
        }
    }
});

fn locate_all(node: &Node, sources: &Sources) {
    assert!(sources.locate(node.span).is_some());
    let values = node.entries().iter().map(|entry| &entry.value);
    for child in values.chain(node.items()) {
        locate_all(child, sources);
    }
}
