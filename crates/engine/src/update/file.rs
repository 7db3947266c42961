//! Subscriptions to files. The caller does the reading, and says what each path holds.

use smol_str::{SmolStr, ToSmolStr};
use xds::{Layer, Node, Origin};

use super::Update;
use super::ledger::{At, Ledger};
use super::watch::{Outcome, Watch, Wish};
use super::whole::undecodable;
use crate::Rejection;

const LAYERS: [Layer; 5] = [
    Layer::Listener,
    Layer::Route,
    Layer::Cluster,
    Layer::Endpoint,
    Layer::Secret,
];

/// A `DiscoveryResponse` on disk.
#[derive(Clone, Debug, Default)]
pub struct File {
    version: SmolStr,
    resources: Vec<(Layer, Node)>,
    /// Why it does not parse.
    faults: Vec<Rejection>,
    unknown_fields: usize,
}

impl File {
    pub fn read(root: &source::Node) -> File {
        let mut file = File::default();
        for entry in root.entries() {
            match entry.key.as_str() {
                "version_info" | "versionInfo" => {
                    file.version = entry.value.as_str().unwrap_or_default().to_smolstr();
                }
                "resources" => entry.value.items().iter().for_each(|it| file.add(it)),
                _ => {}
            }
        }
        file
    }

    /// A file that is neither YAML nor JSON.
    pub fn unreadable(why: Rejection) -> File {
        File {
            faults: vec![why],
            ..File::default()
        }
    }

    fn add(&mut self, written: &source::Node) {
        let url = written.entries().iter().find(|it| it.key == "@type");
        let message = url.and_then(|it| it.value.as_str()?.rsplit('/').next());
        let Some(layer) = LAYERS.into_iter().find(|it| Some(it.message()) == message) else {
            let message = "a resource needs the \"@type\" of a listener, routes, a cluster, \
                endpoints or a secret";
            return self
                .faults
                .push(rejection(written.span.into(), message.into()));
        };
        let (resource, diagnostics) = xds::read(written, layer.message());
        for found in diagnostics.into_iter().filter(|it| it.refused) {
            // Envoy skips an enum value that it does not know, as it does a field.
            match found.code == xds::UNKNOWN_FIELD || found.message.contains("must be one of ") {
                true => self.unknown_fields += 1,
                false => self
                    .faults
                    .push(rejection(found.span.into(), found.message)),
            }
        }
        self.resources.push((layer, resource));
    }

    /// Why it is not what was asked for.
    fn misfit(&self, wish: &Wish) -> Option<Rejection> {
        let (layer, name) = (wish.layer, &wish.name);
        if let Some((_, other)) = self.resources.iter().find(|it| it.0 != layer) {
            let message = format!("the file must hold only {}", layer.message());
            return Some(rejection(other.origin, message));
        }
        let (other, message) = match &self.resources[..] {
            _ if matches!(layer, Layer::Cluster | Layer::Listener) => return None,
            [(_, only)] if layer.name_of(only) != name => (
                only,
                format!(
                    "the file must hold \"{name}\", not \"{}\"",
                    layer.name_of(only)
                ),
            ),
            [_, (_, second), ..] => (second, format!("the file must hold \"{name}\" alone")),
            _ => return None,
        };
        Some(rejection(other.origin, message))
    }
}

impl Ledger {
    /// `None` also if the proxy has not been told of files.
    pub(super) fn path_of<'a>(&self, wish: &'a Wish) -> Option<&'a SmolStr> {
        self.files.as_ref().and(wish.path.as_ref())
    }

    pub(super) fn missing_file(&self, wish: &Wish) -> Option<Rejection> {
        let path = wish.path.as_ref()?;
        let is_missing = !self.files.as_ref()?.contains_key(path);
        is_missing.then(|| rejection(wish.origin, format!("there is no file \"{path}\"")))
    }

    pub(super) fn replace_file(&mut self, path: &str, file: &File, at: At<'_>) -> Vec<Rejection> {
        self.files
            .get_or_insert_default()
            .insert(path.into(), file.clone());
        let mut readers = self.live_watches();
        readers.retain(|it| it.wish.path.as_deref() == Some(path));
        readers
            .iter()
            .flat_map(|watch| self.read_file(watch, at))
            .collect()
    }

    pub(super) fn read_file(&mut self, watch: &Watch, at: At<'_>) -> Vec<Rejection> {
        let found = self
            .path_of(&watch.wish)
            .and_then(|path| self.files.as_ref()?.get(path));
        let Some(file) = found.cloned() else {
            return Vec::new();
        };
        if !file.faults.is_empty() {
            watch.count(Outcome::Failure);
            return file.faults;
        }
        for _ in 0..file.unknown_fields {
            self.count("server.dynamic_unknown_fields");
        }
        if let Some(misfit) = file.misfit(&watch.wish) {
            watch.count(Outcome::Rejected);
            return vec![misfit];
        }
        let (layer, version) = (watch.wish.layer, file.version);
        let resources: Vec<_> = file.resources.into_iter().map(|it| it.1).collect();
        if matches!(layer, Layer::Cluster | Layer::Listener) {
            return self.take_whole(
                &Update {
                    layer,
                    version,
                    resources,
                },
                at,
            );
        }
        let rejections = undecodable(layer, &resources);
        match resources.first() {
            Some(only) if rejections.is_empty() => return self.deliver(watch, only, &version, at),
            Some(_) => {}
            None => watch.count(Outcome::Empty),
        }
        watch.answer(&version, rejections.is_empty());
        rejections
    }
}

fn rejection(origin: Origin, message: String) -> Rejection {
    Rejection { message, origin }
}
