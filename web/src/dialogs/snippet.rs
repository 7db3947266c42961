//! The HTML that embeds a scenario.

#[derive(Clone, PartialEq)]
pub struct Wishes {
    pub panels: Vec<&'static str>,
    pub read_only: bool,
    /// Empty to follow the host page.
    pub theme: String,
    pub iframe: bool,
}

impl Wishes {
    /// An empty value stands for an attribute that has none.
    fn attributes(&self) -> impl Iterator<Item = (&'static str, String)> {
        let panels = (!self.panels.is_empty()).then(|| ("panels", self.panels.join(" ")));
        let read_only = self.read_only.then(|| ("readonly", String::new()));
        let theme = (!self.theme.is_empty()).then(|| ("theme", self.theme.clone()));
        [panels, read_only, theme].into_iter().flatten()
    }

    pub fn element(&self, loader: &str, scenario: &str) -> String {
        let attribute = |(name, value): (&str, String)| match value.is_empty() {
            true => format!(" {name}"),
            false => format!(" {name}=\"{value}\""),
        };
        let attributes: String = self.attributes().map(attribute).collect();
        let text = one_block(&escape(scenario.trim_end()));
        let loader = escape(loader).replace('"', "&quot;");
        format!(
            "<script type=\"module\" src=\"{loader}\"></script>\n<xds-lab{attributes}><pre>\n{text}\n</pre></xds-lab>\n"
        )
    }

    pub fn frame(&self, page: &str, link: &str) -> String {
        let parameter = |(name, value): (&str, String)| match value.is_empty() {
            true => format!("&{name}"),
            false => format!("&{name}={}", value.replace(' ', "+")),
        };
        let query: String = self.attributes().map(parameter).collect();
        let url = escape(&format!("{page}?embed{query}#{link}")).replace('"', "&quot;");
        format!(
            "<iframe src=\"{url}\" title=\"xdslab\" width=\"100%\" height=\"900\" loading=\"lazy\"></iframe>\n"
        )
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// Where the snippet is pasted into Markdown, a blank line would end the HTML block, and a site's
/// template engine would run what follows `{{`, `{%` or `{#`.
fn one_block(html: &str) -> String {
    let (mut safe, mut blank, mut last) = (String::new(), true, '\n');
    for c in html.chars() {
        match c {
            '\n' if blank => safe += "&#10;",
            '{' | '%' | '#' if last == '{' => safe += &format!("&#{};", u32::from(c)),
            '\r' => safe += "&#13;",
            _ => safe.push(c),
        }
        blank = (c == '\n' && !blank) || (blank && matches!(c, ' ' | '\t'));
        last = c;
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::Wishes;

    #[test]
    fn neither_markdown_nor_a_template_takes_over() {
        assert_eq!(
            super::one_block("a\n \n![b](c)\r\r{{ d }} {% e %}"),
            "a\n &#10;![b](c)&#13;&#13;{&#123; d }} {&#37; e %}"
        );
    }

    #[test]
    fn text_stays_text_and_one_block() {
        let wishes = Wishes {
            panels: vec!["chain", "request"],
            read_only: true,
            theme: String::new(),
            iframe: false,
        };
        assert_eq!(
            wishes.element("x.js", "a: </pre> &b\n\nc: d\n"),
            "<script type=\"module\" src=\"x.js\"></script>\n\
             <xds-lab panels=\"chain request\" readonly><pre>\na: &lt;/pre> &amp;b\n&#10;c: d\n</pre></xds-lab>\n"
        );
        assert!(
            wishes
                .frame("/", "v1.x")
                .contains("\"/?embed&amp;panels=chain+request&amp;readonly#v1.x\"")
        );
    }
}
