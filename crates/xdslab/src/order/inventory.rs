//! The resources of one version, modelled or not, each with text that stands alone.

use foldhash::HashMap;
use source::{Edit, Fix, Node, Sources};

use super::write;
use crate::File;

#[derive(Clone)]
pub(super) struct Item {
    /// `KIND/NAMESPACE/NAME`, as a rollout deletes it.
    pub id: String,
    pub root: Node,
    /// As typed, if it was a document of its own.
    pub text: String,
}

#[derive(Clone, Default)]
pub(super) struct Inventory {
    /// With a gap where one was deleted.
    slots: Vec<Option<Item>>,
    places: HashMap<String, usize>,
}

impl Inventory {
    pub fn of(files: &[File]) -> Inventory {
        let mut inventory = Inventory::default();
        files.iter().for_each(|file| inventory.apply(file));
        inventory
    }

    pub fn apply(&mut self, file: &File) {
        let sources = parsed(&file.text);
        let lines: Vec<_> = file.text.lines().collect();
        for document in sources.documents() {
            let range = sources.lines(document.id);
            let typed = range
                .and_then(|it| lines.get((it.first as usize).saturating_sub(1)..it.last as usize));
            let typed = typed.unwrap_or_default().join("\n");
            if let Some(root) = document.root() {
                self.add(root, &typed, document.default_namespace.as_deref());
            }
        }
    }

    fn add(&mut self, root: &Node, typed: &str, default_namespace: Option<&str>) {
        let meta = |key| root.get("metadata")?.get(key)?.as_str();
        let (Some(kind), Some(name)) = (root.get("kind").and_then(Node::as_str), meta("name"))
        else {
            let listed = root.get("items").unwrap_or(root).items();
            return listed
                .iter()
                .for_each(|it| self.add(it, "", default_namespace));
        };
        let stands_alone = source::parse(typed).is_ok_and(|it| write::is_same(&it, root));
        let text = match stands_alone {
            true => typed
                .trim_start_matches("---\n")
                .trim_matches('\n')
                .to_owned(),
            false => write::block(root, 0),
        };
        let namespace = meta("namespace").or(default_namespace).unwrap_or("default");
        let mut item = Item {
            id: format!("{kind}/{namespace}/{name}"),
            root: root.clone(),
            text: text + "\n",
        };
        // The `kubectl -n` around it is not in the file that is handed out.
        if meta("namespace").is_none() && default_namespace.is_some() {
            item.edit(&|root| {
                let (map, value) = (root.get("metadata")?.span, write::scalar(namespace));
                Some(Edit::AddKey {
                    map,
                    key: "namespace",
                    value,
                })
            });
        }
        // Istio and the Gateway API each have a Gateway.
        let place = *self.places.entry(item.key()).or_insert(self.slots.len());
        match self.slots.get_mut(place) {
            Some(slot) => *slot = Some(item),
            None => self.slots.push(Some(item)),
        }
    }

    pub fn delete(&mut self, id: &str) {
        let id = &match id.matches('/').count() {
            1 => id.replace('/', "/default/"),
            _ => id.to_owned(),
        };
        for slot in &mut self.slots {
            slot.take_if(|it| it.id.eq_ignore_ascii_case(id));
        }
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.slots.iter().flatten()
    }

    /// This version of another version's resource.
    pub fn counterpart(&self, item: &Item) -> Option<&Item> {
        self.slots.get(*self.places.get(&item.key())?)?.as_ref()
    }

    pub fn to_file(&self, name: &str) -> File {
        joined(name.to_owned(), &self.items().collect::<Vec<_>>())
    }
}

pub(super) fn joined(name: String, items: &[&Item]) -> File {
    let texts: Vec<_> = items.iter().map(|it| it.text.as_str()).collect();
    File::new(name, texts.join("---\n"))
}

fn parsed(text: &str) -> Sources {
    let mut sources = Sources::default();
    sources.update(&[text]);
    sources
}

impl Item {
    pub fn kind(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }

    fn key(&self) -> String {
        let version = self.root.get("apiVersion").and_then(Node::as_str);
        let group = version
            .and_then(|it| it.split_once('/'))
            .unwrap_or_default()
            .0;
        format!("{group} {}", self.id)
    }

    /// As in `Service shop/cart`.
    pub fn title(&self) -> String {
        self.id.replacen("/default/", "/", 1).replacen('/', " ", 1)
    }

    /// Whether a simulated cluster holds it, as it does not hold a Telemetry.
    pub fn is_simulated(&self) -> bool {
        let sources = parsed(&self.text);
        let mut documents = sources.documents().iter();
        documents.any(|it| !manifest::read(it).resources.is_empty())
    }

    pub fn is_same(&self, other: &Item) -> bool {
        write::is_same(&self.root, &other.root)
    }

    /// Changes the text in its own style. Returns `None`, and changes nothing, where it cannot.
    pub fn edit(&mut self, make: &dyn Fn(&Node) -> Option<Edit>) -> Option<()> {
        let sources = parsed(&self.text);
        let fix = Fix::new("", make(sources.documents().first()?.root()?)?);
        let text = sources.edit(&fix, &[&self.text])?.apply(&self.text)?;
        (self.root, self.text) = (source::parse(&text).ok()?, text);
        Some(())
    }
}
