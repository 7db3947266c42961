//! A summary as data, which the command prints and the page draws.

use xds::{Node, Origin};

use super::Section;

/// One of istioctl's summaries.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// What its rows stand for. Never [`Section::All`].
    pub section: Section,
    /// Empty for the bootstrap, whose rows are a label and a value.
    pub headings: Vec<&'static str>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    pub cells: Vec<String>,
    /// The name of the listener, route configuration, cluster or secret that the row is part of.
    pub resource: String,
    /// The index of its filter chain in the listener, or of its route in the virtual host.
    pub position: Option<usize>,
    /// Why that very filter chain, route, cluster or endpoint is there.
    #[doc(hidden)]
    pub origin: Origin,
}

impl Table {
    pub(super) fn new(section: Section, headings: &[&'static str], rows: Vec<Row>) -> Table {
        let headings = headings.to_vec();
        Table {
            section,
            headings,
            rows,
        }
    }

    /// Beside other tables, each row starts with its kind and name, as in `listener/virtualInbound`.
    pub(super) fn labelled(mut self) -> Table {
        let (kind, has_name) = match self.section {
            Section::Listeners => ("listener", false),
            Section::Clusters => ("cluster", false),
            Section::Routes => ("route", true),
            Section::Endpoints => ("endpoint", true),
            Section::Secrets => ("secret", true),
            Section::Extensions | Section::Bootstrap | Section::All => return self,
        };
        if !has_name {
            self.headings.insert(0, "NAME");
        }
        for row in &mut self.rows {
            if !has_name {
                row.cells.insert(0, row.resource.clone());
            }
            if let Some(name) = row.cells.first_mut() {
                *name = format!("{kind}/{name}");
            }
        }
        self
    }
}

impl Row {
    pub(super) fn new(resource: &str, origin: Origin, cells: &[&str]) -> Row {
        Row {
            cells: cells.iter().map(|cell| (*cell).to_owned()).collect(),
            resource: resource.to_owned(),
            position: None,
            origin,
        }
    }

    pub(super) fn at(self, position: Option<usize>) -> Row {
        Row { position, ..self }
    }
}

/// The text at `path`, or nothing.
pub(crate) fn text<'a>(node: &'a Node, path: &str) -> &'a str {
    node.text(path).map_or("", |text| text)
}

pub(super) fn texts<'a>(node: &'a Node, path: &str) -> Vec<&'a str> {
    let items = node.each(path).iter();
    items.filter_map(|item| Some(&**item.as_text()?)).collect()
}

/// The namespace and name of the Istio resource that a node's metadata credits.
pub(crate) fn credit(node: &Node) -> Option<(&str, &str)> {
    let mut path = text(node, "metadata.filter_metadata.istio.config").rsplit('/');
    let name = path.next()?;
    Some((path.nth(1)?, name))
}

/// As `NAME.NAMESPACE`.
pub(super) fn credited(node: &Node) -> String {
    credit(node).map_or(String::new(), |(namespace, name)| {
        format!("{name}.{namespace}")
    })
}
