//! What is not modelled never reaches the xDS, so an edit of it would pass for no change.

use source::Diagnostic;

use crate::Lab;

/// A sentence for each notice that only one version has, or whose lines differ.
pub(super) fn edited(labs: &[Lab; 2]) -> Vec<String> {
    let notices = labs.each_ref().map(notices);
    let mut sentences = Vec::new();
    for at in [1, 0] {
        for (message, _) in notices[at]
            .iter()
            .filter(|it| !notices[1 - at].contains(it))
        {
            let sentence =
                format!("A document with something that is not modelled changes: {message}.");
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
    }
    sentences
}

/// Each message with the lines of its document, less blanks and comments.
fn notices(lab: &Lab) -> Vec<(&str, Vec<&str>)> {
    let input = &lab.input;
    let lines: Vec<Vec<_>> = input
        .files
        .iter()
        .map(|it| it.text.lines().collect())
        .collect();
    let mut notices = Vec::new();
    for found in &input.contents.diagnostics {
        if found.code == Diagnostic::NOT_MODELLED
            && let Some(at) = input.sources.lines(found.span.document)
            && let Some(file) = lines.get(at.file)
        {
            let own = file
                .iter()
                .take(at.last as usize)
                .skip(at.first.saturating_sub(1) as usize);
            let is_content = |line: &&str| {
                !(line.trim().is_empty() || line.trim().starts_with('#') || line.starts_with("---"))
            };
            notices.push((
                found.message.trim_end_matches('.'),
                own.copied().filter(is_content).collect(),
            ));
        }
    }
    notices
}
