//! Reads the mesh's settings, which are YAML inside a ConfigMap's string.

use source::{Diagnostic, Document, Entry, Level, Node, Span, Value, closest};

use crate::read::has_refusal;
use crate::schema::Type;
use crate::schema::check::{Place, check};
use crate::schema::decode::Decode;
use crate::{MeshConfig, validate};

/// What may be written in the settings.
pub(crate) const MESH_CONFIG: Type = MeshConfig::TYPE;

/// The settings' text, if this is the ConfigMap that holds them.
pub(crate) fn find(resource: &Node) -> Option<&Entry> {
    let name = resource.get("metadata")?.get("name")?.as_str()?;
    let mesh = resource.get("data")?.entry("mesh")?;
    let is_config_map = resource.get("kind")?.as_str()? == "ConfigMap";
    (is_config_map && name == "istio" && mesh.value.value != Value::Null).then_some(mesh)
}

pub(crate) fn read(
    mesh: &Entry,
    document: &Document,
    found: &mut Vec<Diagnostic>,
) -> Option<MeshConfig> {
    let place = Place {
        name: crate::schema::check::Name::Field("mesh"),
        key_span: mesh.key_span,
        outer: None,
    };
    if mesh.value.as_str().is_none() {
        let message = "a ConfigMap holds only strings: write `mesh: |` above the settings";
        found.push(Diagnostic::refusal(
            crate::schema::check::INVALID,
            mesh.key_span,
            message,
        ));
        return None;
    }
    let mut problems = Vec::new();
    let config = match document.parse_embedded(&mesh.value) {
        Ok(root) => Some(decode(&root, &place, mesh.span(), &mut problems)),
        Err(error) => {
            problems.push(error);
            None
        }
    };
    // A cluster takes any string. It is istiod that then fails to read it.
    let mut usable = true;
    for problem in problems.iter_mut().filter(|problem| problem.refused) {
        (problem.refused, problem.code, usable) = (false, "mesh-config", false);
        problem.message += " (until then, istiod ignores all the mesh settings)";
    }
    found.append(&mut problems);
    config.filter(|_| usable)
}

fn decode(root: &Node, place: &Place, span: Span, found: &mut Vec<Diagnostic>) -> MeshConfig {
    if root.value != Value::Null {
        check(root, MESH_CONFIG, place, found);
        unknown_fields(root, found);
    }
    let config = MeshConfig::decode(&root.value, span);
    if !has_refusal(found) {
        validate::mesh_config::check(&config, found);
    }
    config
}

fn unknown_fields(root: &Node, found: &mut Vec<Diagnostic>) {
    let Type::Message(table) = MESH_CONFIG else {
        return;
    };
    for entry in root.entries() {
        if table.field(&entry.key).is_some() {
            continue;
        }
        let meant = closest(&entry.key, &mut table.fields.iter().map(|field| field.name));
        let advice = meant.map(|meant| format!(": did you mean `{meant}`?"));
        let (key, advice) = (&entry.key, advice.unwrap_or_default());
        let message = format!("`{key}` is no mesh setting, so it is ignored{advice}");
        found.push(
            Diagnostic::new(Level::Warning, "mesh-config", entry.key_span, message)
                .suggesting(key, meant),
        );
    }
}
