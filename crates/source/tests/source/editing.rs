use xdslab_source::{DocumentId, Sources};

use crate::{load, place};

fn ids(sources: &Sources) -> Vec<u32> {
    sources
        .documents()
        .iter()
        .map(|document| document.id.0)
        .collect()
}

#[test]
fn unchanged_documents_keep_their_ids_wherever_they_move() {
    let mut sources = load(&["a: 1\n---\nb: 2\n---\na: 1\n"]);
    assert_eq!(ids(&sources), [1, 2, 3]);
    let span = sources.documents()[1].root().unwrap().span;
    sources.update(&["c: 3\n---\na: 1\n---\na: 1\n", "```\n  b: 2\n```\n"]);
    assert_eq!(ids(&sources), [4, 1, 3, 2]);
    assert_eq!(place(sources.locate(span).unwrap()), "1/2:3-2:7");
}

#[test]
fn an_earlier_version_is_followed_only_while_it_is_held() {
    let mut sources = load(&["a: 1\nb: 2\nc: 3\n"]);
    let held = sources.documents()[0].clone();
    let span = |key| held.root().unwrap().entry(key).unwrap().span();
    sources.update(&["a: 1\nb: 2\nc:\n"]);
    sources.update(&["---\na: 1\nb:\n"]);
    assert_eq!(place(sources.locate(span("a")).unwrap()), "0/2:1-2:5");
    assert_eq!(place(sources.locate(span("b")).unwrap()), "0/3:1-3:3");
    assert_eq!(place(sources.locate(span("c")).unwrap()), "0/3:3-3:3");
    assert_eq!(sources.current(DocumentId(2)), None);
    drop(held);
    sources.update(&["a: 1\nb:\n"]);
    assert_eq!(sources.current(DocumentId(1)), None);
}

#[test]
fn random_edits_read_as_a_fresh_load_does() {
    let pieces: Vec<_> = "\n,\n,\n, ,  ,\t,\r,---\n,...,```,a: ,b:,- ,[,],{,},{{,\",',\\,&a ,*a,<<: ,cat <<E\n,E\n,$ ,> ,|,#,?,!,한,\u{A0},\u{FEFF},1".split(',').collect();
    let mut state = 1u64;
    let mut draw = |below: usize| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    let summary = |sources: &Sources| -> Vec<_> {
        let documents = sources.documents().iter();
        let spans = documents.map(|it| match it.tree() {
            Ok(root) => root.span,
            Err(error) => error.span,
        });
        spans
            .map(|span| sources.locate(span).unwrap())
            .inspect(|at| assert!(at.start <= at.end))
            .collect()
    };
    let (mut sources, mut typed) = (Sources::default(), Vec::new());
    for _ in 0..20_000 {
        typed.insert(draw(typed.len() + 1), pieces[draw(pieces.len())]);
        typed.truncate(if draw(30) == 0 { draw(4) } else { 24 });
        let text = typed.concat();
        let held = sources.documents().to_vec();
        sources.update(&[&text]);
        assert_eq!(summary(&sources), summary(&load(&[&text])), "for {text:?}");
        for root in held.iter().filter_map(|document| document.root()) {
            assert_eq!(
                sources.locate(root.span).is_some(),
                sources.current(root.span.document).is_some()
            );
        }
    }
}
