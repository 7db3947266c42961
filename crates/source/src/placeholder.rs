//! Text that stands in for a value, and was meant to be replaced before use.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholder<'a> {
    /// `{{ .Values.host }}`
    Template,
    /// `<your-host>`
    Angled(&'a str),
    /// `$HOST` or `${HOST}`
    Variable(&'a str),
    /// `...`
    Elision,
}

impl<'a> Placeholder<'a> {
    pub fn find(text: &'a str) -> Option<Self> {
        // Every value comes through here. The last byte of `…` is not ASCII.
        let mut may_be_one = matches!(text.as_bytes(), [.., b'.' | 0x80..]);
        for byte in text.as_bytes() {
            may_be_one |= matches!(byte, b'{' | b'<' | b'$');
        }
        if !may_be_one {
            None
        } else if text
            .split_once("{{")
            .is_some_and(|(_, rest)| rest.contains("}}"))
        {
            Some(Placeholder::Template)
        } else if matches!(text.rsplit(' ').next(), Some("..." | "…")) {
            Some(Placeholder::Elision)
        } else {
            angled(text)
                .map(Placeholder::Angled)
                .or_else(|| variable(text).map(Placeholder::Variable))
        }
    }

    pub fn advice(self) -> String {
        match self {
            Placeholder::Template => "`{{ … }}` is a Helm or Go template that was not filled in: paste the output of `helm template` instead".to_owned(),
            Placeholder::Angled(text) => format!("`{text}` is a placeholder: put the real value in its place"),
            Placeholder::Variable(text) => format!("`{text}` is a shell variable, a placeholder that nothing fills in here: put the real value in its place"),
            Placeholder::Elision => "`...` is a placeholder for something that was left out: fill it in, or remove it".to_owned(),
        }
    }
}

/// Not HTML, and not the name of a regex's group.
fn angled(text: &str) -> Option<&str> {
    let (before, rest) = text.split_once('<')?;
    let (name, _) = rest.split_once('>')?;
    let is_name = name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_. /".contains(c));
    let is_other = before.ends_with("(?P") || before.ends_with("(?") || rest.contains("</");
    (is_name && !is_other).then(|| &text[before.len()..before.len() + name.len() + 2])
}

/// Without braces only capitals count, since paths have words such as `$metadata`.
fn variable(text: &str) -> Option<&str> {
    let from = &text[text.find('$')?..];
    let length = match from.as_bytes().get(1)? {
        b'{' => from.find('}')? + 1,
        b'(' => from.find(')')? + 1,
        b'A'..=b'Z' => {
            let is_part = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
            let rest = from[1..].trim_start_matches(is_part);
            if rest.starts_with(char::is_lowercase) {
                return None;
            }
            from.len() - rest.len()
        }
        _ => return None,
    };
    Some(&from[..length])
}
