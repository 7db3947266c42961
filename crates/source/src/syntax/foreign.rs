//! Syntax errors whose cause is text that was never YAML: templates, elisions, another format.

use std::ops::Range;

use super::advice::{Mistake, line_at, upwards};
use super::{Input, error};
use crate::cut::is_odd_space;
use crate::encoding::has_lone_return;
use crate::{Diagnostic, Edit, Fix, Placeholder};

const CURLY: [char; 5] = ['“', '”', '„', '‘', '’'];

/// `line` is where the parser gave up.
pub(super) fn explain(input: Input, line: &Range<usize>, mistake: &Mistake) -> Option<Diagnostic> {
    if matches!(mistake, Mistake::TooDeep) {
        return None;
    }
    let near = || upwards(input.text, line).take(2);
    whole_text(input)
        .or_else(|| {
            near()
                .filter_map(|(at, text)| near_error(input, at, text))
                .last()
        })
        .or_else(|| {
            let (at, text) = upwards(input.text, line).find(|(_, text)| is_action(text))?;
            near_error(input, at, text)
        })
        .or_else(|| {
            // A comment at the top starts a plain text, which runs on to the first colon.
            let (at, text) = upwards(input.text, line).last()?;
            near_error(input, at, text).filter(|_| is_foreign_comment(text))
        })
        .or_else(|| {
            let is_quote = matches!(mistake, Mistake::OpenQuote | Mistake::AfterQuote);
            let mut lines = upwards(input.text, line).filter(|_| is_quote);
            lines.find_map(|(at, text)| half_curly(input, at, text))
        })
}

fn whole_text(input: Input) -> Option<Diagnostic> {
    let mut lines = input.text.lines().filter(|line| !line.trim().is_empty());
    let start = input.text.len() - input.text.trim_start().len();
    let message = if input.text.lines().any(has_lone_return) {
        "these lines end in a carriage return alone: save the file with LF or CRLF line ends"
    } else if lines.next()?.starts_with("Name: ") && lines.next()?.starts_with("Namespace: ") {
        crate::DESCRIBE_OUTPUT
    } else {
        return None;
    };
    Some(error(input.span(line_at(input.text, start)), message))
}

fn is_action(text: &str) -> bool {
    text.starts_with("{{") || text.starts_with("{%")
}

fn is_foreign_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with("/*")
}

fn near_error(input: Input, at: Range<usize>, text: &str) -> Option<Diagnostic> {
    let span = input.span(at);
    let code = text.split(" #").next().unwrap_or(text).trim_end();
    let message = if is_action(code) || code.contains(": {{") || code.contains("- {{") {
        "`{{ … }}` is a Helm or Go template, not YAML: paste the output of `helm template` instead"
    } else if is_elision(code) {
        let text = format!("# {text}");
        let fix = Fix::new("Make it a comment", Edit::Replace { span, text });
        let message = "`...` stands for lines that were left out, or has ended the document: remove it, or fill them in";
        return Some(error(span, message).with_fix(Some(fix)));
    } else if code.starts_with("```") {
        "this is a Markdown fence, not YAML: remove the lines with ```"
    } else if is_foreign_comment(code) {
        "neither JSON nor YAML has this kind of comment: remove it, or start it with `#`"
    } else if (code.split_once(':')).is_some_and(|(_, rest)| rest.starts_with(is_odd_space)) {
        "the space after this colon is a no-break space, as web pages have: type a plain one"
    } else {
        // In brackets `${NAME}` is a syntax error, and so is a `<placeholder>` on a line of its own.
        let is_cause = code.starts_with(['<', '$']) || (code.contains('[') && code.contains("${"));
        let found = Placeholder::find(code).filter(|_| is_cause)?;
        return Some(error(span, found.advice()));
    };
    Some(error(span, message))
}

fn is_elision(code: &str) -> bool {
    let inner = code.trim_matches(['[', ']', '(', ')', '<', '>', ',', ' ']);
    inner.starts_with("...") || inner.starts_with('…') || inner == ".." || inner == "snip"
}

/// A straight quote that a typographic one was meant to close.
fn half_curly(input: Input, at: Range<usize>, text: &str) -> Option<Diagnostic> {
    let body = text.strip_suffix(CURLY)?;
    let quote = ['"', '\'']
        .into_iter()
        .find(|it| body.matches(*it).count() == 1)?;
    let (span, text) = (input.span(at), format!("{body}{quote}"));
    let fix = Fix::new("Use straight quotes", Edit::Replace { span, text });
    let message = format!("a typographic quote does not close a straight one: use {quote}");
    Some(error(span, message).with_fix(Some(fix)))
}
