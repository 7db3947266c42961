//! One document to resources.

use std::rc::Rc;

use source::Order;
use source::{Diagnostic, Document, Edit, Entry, Fix, Node, Span, Value};

use crate::kinds::{KINDS, KindInfo, UNMODELLED_KINDS};
use crate::schema::check::{INVALID, Name, Place, check, slips, unknown};
use crate::schema::decode::{Decode, field};
use crate::schema::{Status, Type};
use crate::validate::validate;
use crate::{Kind, Labels, Meta, PodStatus, Resource, Text};
use crate::{fragment, mesh_config, retired};
use source::closest;

/// What could be read, and what was wrong. A refused resource is left out.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub resources: Vec<Rc<Resource>>,
    pub diagnostics: Vec<Diagnostic>,
}

messages! {
    open struct Metadata {
        /// It identifies the resource among those of its kind and namespace.
        name: Text = "name",
        /// The resource's namespace. The default is `default`.
        namespace: Option<Text> = "namespace",
        /// Labels, by which other resources select this one.
        labels: Labels = "labels",
        /// Settings for tools.
        annotations: Labels = "annotations",
        /// When the resource was created. The older of two conflicting resources wins.
        creation_time: Option<Text> = "creationTimestamp",
        /// The resources that this one belongs to.
        owners: Vec<crate::OwnerReference> = "ownerReferences",
    }
}

#[cfg(test)]
pub(crate) const METADATA: Type = Metadata::TYPE;
const TOP_LEVEL: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];

/// The diagnostics include the document's own, such as a syntax error.
pub fn read(document: &Document) -> Loaded {
    let mut loaded = Loaded {
        resources: Vec::new(),
        diagnostics: document.diagnostics.clone(),
    };
    if let Some(root) = document
        .root
        .as_ref()
        .filter(|root| root.value != Value::Null)
    {
        match fragment::complete(root) {
            Some((whole, notice)) => {
                loaded.diagnostics.push(notice);
                loaded.add(&whole, document);
            }
            None => loaded.add(root, document),
        }
    }
    loaded
}

impl Loaded {
    fn add(&mut self, node: &Node, document: &Document) {
        if let Some(items) = list_items(node) {
            return items.iter().for_each(|item| self.add(item, document));
        }
        let mut found = Vec::new();
        let resource = read_resource(node, document, &mut found);
        if has_refusal(&found) {
            found = slips::take_the_blame(&mut found);
            // Notices on a resource that is left out would only bury its errors.
            found.retain(|diagnostic| diagnostic.code != Diagnostic::NOT_MODELLED);
        } else {
            self.resources.extend(resource.map(Rc::new));
        }
        found.order_by_key(|diagnostic| diagnostic.span.start);
        self.diagnostics.append(&mut found);
    }
}

pub(crate) fn has_refusal(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.refused)
}

fn read_resource(
    node: &Node,
    document: &Document,
    found: &mut Vec<Diagnostic>,
) -> Option<Resource> {
    let namespace = command_namespace(node, document, found);
    if let Some(text) = mesh_config::find(node) {
        let settings = mesh_config::read(text, document, found)?;
        return Some(decode(
            node,
            Kind::MeshConfig(Box::new(settings)),
            namespace,
        ));
    }
    let (info, kind_span) = identify(node)
        .map_err(|diagnostic| found.push(diagnostic))
        .ok()??;
    check_shape(node, info, kind_span, found);
    if has_refusal(found) {
        return None;
    }
    let resource = decode(node, (info.decode)(node), namespace);
    if info.status == Status::Unmodelled {
        let what = format!("The kind {}", info.name);
        found.push(Diagnostic::not_modelled(kind_span, &what));
    }
    validate(&resource, found);
    Some(resource)
}

/// The namespace of a resource that names none.
fn command_namespace<'a>(
    node: &Node,
    document: &'a Document,
    found: &mut Vec<Diagnostic>,
) -> &'a str {
    let given = document.default_namespace.as_deref().unwrap_or("default");
    if !given.starts_with('$') {
        return given;
    }
    let name = node
        .get("metadata")
        .filter(|it| it.get("namespace").is_none())
        .and_then(|it| it.get("name"));
    if let Some(name) = name {
        let message = format!(
            "the command leaves the namespace to the variable `{given}`, so this is taken to be in `default`: put the real one in its place"
        );
        found.push(Diagnostic::new(
            source::Level::Warning,
            slips::PLACEHOLDER,
            name.span,
            message,
        ));
    }
    "default"
}

/// The members of a `List`, or of a bare list of resources such as `jq .items` prints.
fn list_items(node: &Node) -> Option<&[Node]> {
    match node.get("kind").and_then(Node::as_str) {
        Some(kind) if kind.ends_with("List") => Some(node.get("items")?.items()),
        _ => node.items().first()?.get("kind").map(|_| node.items()),
    }
}

/// Finds the resource's kind and the place where it is written. An inert kind gives `None`.
fn identify(node: &Node) -> Result<Option<(&'static KindInfo, Span)>, Diagnostic> {
    let (kind, kind_span) = header(node, "kind", "VirtualService")?;
    // Two API groups have a Gateway.
    let written = node
        .get("apiVersion")
        .and_then(Node::as_str)
        .unwrap_or_default();
    let all_named = || KINDS.iter().filter(|info| info.name == kind);
    let named = all_named()
        .find(|info| written.starts_with(info.group))
        .or(all_named().next());
    let is_served = |info: &&KindInfo| {
        let (group, version) = written.rsplit_once('/').unwrap_or(("", written));
        info.group == group && info.versions.contains(&version)
    };
    if let Some(info) = named.filter(is_served) {
        return Ok(Some((info, kind_span)));
    }
    let example = named.map_or_else(
        || "networking.istio.io/v1".to_owned(),
        KindInfo::api_version,
    );
    let (api_version, version_span) = header(node, "apiVersion", &example)?;
    let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
    if named.is_some() {
        // Other projects reuse names: Knative has a Service, and Gloo a VirtualService.
        let is_foreign = group.contains('.') && !group.contains("istio");
        if !is_foreign {
            let message = format!(
                "a cluster has no {kind} in `{api_version}`: write `apiVersion: {example}`"
            );
            let (span, text) = (version_span, format!("\"apiVersion\": \"{example}\""));
            let is_bare =
                (span.end - span.start) as usize == "apiVersion: ".len() + api_version.len();
            let text = if is_bare { text.replace('"', "") } else { text };
            let fix = Fix::new(format!("Change to {example}"), Edit::Replace { span, text });
            return Err(Diagnostic::refusal(INVALID, span, message).with_fix(Some(fix)));
        }
    }
    if let Some(instead) = retired::group(group) {
        let message = format!("Istio has retired the {kind} of `{group}`: {instead}");
        return Err(Diagnostic::refusal(INVALID, kind_span, message));
    }
    let unmodelled = UNMODELLED_KINDS
        .iter()
        .filter(|(known, _)| *known == group)
        .flat_map(|(_, kinds)| kinds.iter().copied());
    if unmodelled.clone().any(|known| known == kind) {
        return Err(Diagnostic::not_modelled(
            kind_span,
            &format!("The kind {kind}"),
        ));
    }
    let modelled = KINDS
        .iter()
        .filter(|info| info.group == group)
        .map(|info| info.name);
    let meant = closest(kind, &mut modelled.chain(unmodelled));
    let advice = match meant {
        Some(meant) => format!(": did you mean `{meant}`?"),
        None if ["networking.istio.io", "security.istio.io"].contains(&group) => String::new(),
        None => return Ok(None),
    };
    Err(Diagnostic::refusal(
        INVALID,
        kind_span,
        format!("`{api_version}` has no kind `{kind}`{advice}"),
    )
    .suggesting(kind, meant))
}

/// Reads `kind` or `apiVersion`.
fn header<'a>(node: &'a Node, key: &str, example: &str) -> Result<(&'a str, Span), Diagnostic> {
    let entry = node.entry(key);
    if let Some(entry) = entry
        && let Some(text) = entry.value.as_str()
    {
        return slips::refusal(text, entry.value.span).map_or(Ok((text, entry.span())), Err);
    }
    let mut keys = node.entries().iter();
    if let Some(slip) = keys.find_map(|it| slips::refusal(&it.key, it.key_span)) {
        return Err(slip);
    }
    let mut keys = node.entries().iter().filter(|it| it.key != key);
    if let Some(it) = keys.find(|it| closest(&it.key, &mut [key].into_iter()).is_some())
        && node.get("Name").is_none()
    {
        let message = format!(
            "a resource has no field `{}`: did you mean `{key}`?",
            it.key
        );
        return Err(
            Diagnostic::refusal(INVALID, it.key_span, message).suggesting(&it.key, Some(key))
        );
    }
    let span = entry
        .or(node.entries().first())
        .map_or(node.span, |entry| entry.key_span);
    let message = match &node.value {
        Value::Map(_)
            if node.get("Name").is_some() && node.get("Kind").or(node.get("Labels")).is_some() =>
        {
            source::DESCRIBE_OUTPUT.to_owned()
        }
        Value::Map(_) => format!("a resource needs `{key}`, as in `{key}: {example}`"),
        other => format!(
            "expected a resource with `apiVersion` and `kind`, but this is {}",
            other.describe()
        ),
    };
    Err(Diagnostic::refusal(INVALID, span, message))
}

fn check_shape(node: &Node, info: &KindInfo, kind_span: Span, found: &mut Vec<Diagnostic>) {
    if let Some(spec) = node.get("metadata").and_then(|it| it.entry("spec")) {
        let message = "`metadata` has no field `spec`: it belongs one level up, so indent it less";
        let refusal = Diagnostic::refusal(INVALID, spec.key_span, message);
        return found.push(refusal.with_fix(Some(unknown::outdent(spec))));
    }
    let status = if info.name == "Pod" {
        PodStatus::TYPE
    } else {
        Type::Any
    };
    for (key, expected) in [
        ("metadata", Metadata::TYPE),
        ("spec", if info.flat { Type::Any } else { info.spec }),
        ("status", status),
    ] {
        let name = Name::Field(key);
        match node
            .entry(key)
            .filter(|entry| entry.value.value != Value::Null)
        {
            Some(entry) => check(
                &entry.value,
                expected,
                &Place {
                    name,
                    key_span: entry.key_span,
                    outer: None,
                },
                found,
            ),
            None if key == "status" || matches!(expected, Type::Any) => {}
            None if key == "spec" && !info.needs_spec() => {}
            None => found.push(Diagnostic::refusal(
                INVALID,
                kind_span,
                format!("a {} needs {name}", info.name),
            )),
        }
    }
    if info.flat {
        let place = Place {
            name: Name::Kind(info.name),
            key_span: kind_span,
            outer: None,
        };
        check(node, info.spec, &place, found);
    }
    if info.is_istio() || info.group == crate::gateway_api::GROUP {
        let strays = node
            .entries()
            .iter()
            .filter(|entry| !TOP_LEVEL.contains(&entry.key.as_str()));
        found.extend(strays.map(|entry| stray_field(entry, info)));
    }
}

fn stray_field(entry: &Entry, info: &KindInfo) -> Diagnostic {
    let has_key =
        |table| matches!(table, Type::Message(message) if message.field(&entry.key).is_some());
    let meant = closest(&entry.key, &mut TOP_LEVEL.into_iter());
    let advice = match meant {
        _ if has_key(info.spec) => ": indent it, so that it is inside `spec`".to_owned(),
        _ if has_key(Metadata::TYPE) => ": indent it, so that it is inside `metadata`".to_owned(),
        Some(meant) => format!(": did you mean `{meant}`?"),
        None => String::new(),
    };
    let message = format!("a {} has no field `{}`{advice}", info.name, entry.key);
    let meant = meant.filter(|_| !has_key(info.spec) && !has_key(Metadata::TYPE));
    Diagnostic::refusal(INVALID, entry.key_span, message).suggesting(&entry.key, meant)
}

fn decode(node: &Node, kind: Kind, default_namespace: &str) -> Resource {
    let written: Metadata = field(&node.value, "metadata", node.span);
    let namespace = match written.namespace {
        _ if matches!(kind, Kind::Namespace | Kind::Node | Kind::GatewayClass(_)) => "".into(),
        Some(namespace) if !namespace.is_empty() => namespace.value,
        _ => default_namespace.into(),
    };
    let Metadata {
        span,
        name,
        labels,
        annotations,
        creation_time,
        owners,
        ..
    } = written;
    let meta = Meta {
        span,
        name,
        namespace,
        labels,
        annotations,
        creation_time,
        made_from: None,
        controller: (owners.into_iter())
            .find(|it| it.controller.as_ref().is_some_and(|is| is.value)),
    };
    Resource {
        meta,
        span: node.span,
        kind,
    }
}
