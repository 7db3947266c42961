//! URI templates such as `/users/{id}/**`, turned into regexes.

use crate::compile::{Compiler, Config};
use crate::matcher::Test;
use crate::regex::{self, Regex};
use crate::trace::Wanted;

/// What a wildcard takes, besides `/`.
const SEGMENT: &str = r"a-zA-Z0-9\-._~%!$&'()+,;:@=*";
const MOST_VARIABLES: usize = 5;

pub(crate) struct Template {
    pub regex: Regex,
    variables: Vec<String>,
}

impl Template {
    /// Where a route's match keeps its template.
    pub const FIELD: &str = "path_match_policy.typed_config.path_template";

    pub fn parse(text: &str) -> Option<Template> {
        let (mut pattern, mut variables) = (String::new(), Vec::new());
        let mut rest = Some(text).filter(|text| text.starts_with('/'))?;
        while let Some((before, inside)) = rest.split_once('{') {
            let (variable, after) = inside.split_once('}')?;
            let (name, glob) = variable.split_once('=').unwrap_or((variable, "*"));
            if !before.ends_with('/')
                || name.is_empty()
                || variables.iter().any(|seen| seen == name)
            {
                return None;
            }
            pattern += &format!("{}({})", glob_pattern(before), glob_pattern(glob));
            variables.push(name.to_owned());
            rest = after;
        }
        pattern += &glob_pattern(rest);
        let regex = regex::parse(&pattern).and_then(Regex::whole).ok()?;
        (variables.len() <= MOST_VARIABLES && !rest.contains('}'))
            .then_some(Template { regex, variables })
    }

    pub fn test(config: Config<'_>, cx: &mut Compiler<'_>) -> Test {
        let text = config.as_text().cloned().unwrap_or_default();
        let regex = Template::parse(&text).map(|template| template.regex);
        if regex.is_none() {
            cx.reject(config.origin, format!("\"{text}\" is not a URI template"));
        }
        Test {
            regex,
            ..Test::new(config.origin, Wanted::Template(text))
        }
    }

    /// A rewrite such as `/of/{id}` as a regex substitution; `None` if it names another variable.
    pub fn substitution(&self, rewrite: &str) -> Option<String> {
        let mut text = rewrite.to_owned();
        for (index, name) in self.variables.iter().enumerate() {
            text = text.replace(&format!("{{{name}}}"), &format!("\\{}", index + 1));
        }
        (!text.contains(['{', '}'])).then_some(text)
    }
}

fn glob_pattern(glob: &str) -> String {
    let within_segments = |part: &str| {
        let literals: Vec<_> = part.split('*').map(regex_syntax::escape).collect();
        literals.join(&format!("[{SEGMENT}]+"))
    };
    let parts: Vec<_> = glob.split("**").map(within_segments).collect();
    parts.join(&format!("[{SEGMENT}/]*"))
}
