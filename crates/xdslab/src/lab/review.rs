//! The findings on the mesh, istioctl's and those on traffic, and the resources that they are about.

mod loops;
mod witness;

use std::cell::OnceCell;
use std::rc::Rc;

use analyze::istioctl::{self, Coverage};
use analyze::traffic::{self, Finding};
use foldhash::{HashMap, HashSet};
use manifest::Resource;
use smol_str::SmolStr;
use source::{Diagnostic, Level, Order, Span};

use super::Lab;
use super::patches::NO_MATCH;
use crate::Request;

/// Lists the codes, or `*`, that are not to be reported on a resource.
const SUPPRESS: &str = "galley.istio.io/analyze-suppress";

/// Worked out when first asked for, and kept as long as the mesh.
#[derive(Default)]
pub(super) struct Review {
    is_whole_cluster: bool,
    findings: OnceCell<Vec<Diagnostic>>,
    traffic: OnceCell<Vec<Finding>>,
    witnesses: OnceCell<HashMap<Span, Request>>,
    home: OnceCell<SmolStr>,
    /// In the order of their spans.
    resources: OnceCell<Vec<Rc<Resource>>>,
}

impl Review {
    pub fn forget(&mut self) {
        self.update(true, self.is_whole_cluster);
    }

    pub fn update(&mut self, mesh_changed: bool, is_whole_cluster: bool) {
        if mesh_changed || is_whole_cluster != self.is_whole_cluster {
            *self = Review {
                is_whole_cluster,
                ..Review::default()
            };
        }
    }
}

impl Lab {
    /// The namespace of a sender that is named without one.
    pub(super) fn home(&self) -> &str {
        let find = || translate::assume::client_namespace(&self.input.contents.resources).into();
        self.review.home.get_or_init(find)
    }

    pub(crate) fn istioctl_findings(&self) -> &[Diagnostic] {
        self.review.findings.get_or_init(|| {
            let is_written = |span: Span| {
                let lines = self.input.sources.lines(span.document);
                lines.is_none_or(|lines| lines.file < self.input.files.len())
            };
            let coverage = Coverage {
                is_whole: self.review.is_whole_cluster,
                is_written: &is_written,
            };
            istioctl::check(
                self.network.mesh(),
                coverage,
                &self.input.contents.diagnostics,
            )
        })
    }

    pub(crate) fn traffic_findings(&self) -> &[Finding] {
        self.review.traffic.get_or_init(|| {
            let mut findings = traffic::findings(self.network.mesh());
            loops::confirm(self, &mut findings);
            findings
        })
    }

    /// Without the missing clusters that one of istioctl's codes already tells of.
    pub(super) fn traffic_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let told = self
            .istioctl_findings()
            .iter()
            .filter(|it| it.level > Level::Info);
        let told: HashSet<_> = told.map(|it| it.span).collect();
        let all = self.traffic_findings().iter().map(|it| &it.diagnostic);
        all.filter(move |it| it.code != "no-cluster" || !told.contains(&it.span))
    }

    /// A request that shows what is found at `span`.
    pub(crate) fn witness(&self, span: Span) -> Option<Request> {
        let all = self.review.witnesses.get_or_init(|| witness::find(self));
        all.get(&span).cloned()
    }

    /// The resource in which `span` lies, unless a cluster would refuse it.
    pub(super) fn resource_at(&self, span: Span) -> Option<&Resource> {
        let resources = self.review.resources.get_or_init(|| {
            let mut resources = self.input.contents.resources.clone();
            resources.order_by_key(|it| it.span);
            resources
        });
        let start = |span: Span| (span.document, span.start);
        let after = resources.partition_point(|it| start(it.span) <= start(span));
        let resource = resources.get(after.checked_sub(1)?)?;
        resource.span.contains(span).then_some(resource)
    }

    /// As istioctl names it, as in `VirtualService default/reviews`.
    pub(super) fn resource_name_at(&self, span: Span) -> Option<String> {
        let Resource { meta, kind, .. } = self.resource_at(span)?;
        let slash = if meta.namespace.is_empty() { "" } else { "/" };
        Some(format!(
            "{} {}{slash}{}",
            kind.name(),
            meta.namespace,
            meta.name.value
        ))
    }

    pub(crate) fn is_suppressed(&self, found: &Diagnostic) -> bool {
        let resource = self.resource_at(found.span);
        let codes = resource.and_then(|it| it.meta.annotations.text(SUPPRESS));
        codes.is_some_and(|codes| {
            codes
                .split(',')
                .any(|code| ["*", found.code].contains(&code.trim()))
        })
    }

    /// Drops what one of istioctl's findings says more exactly, in the same place.
    pub(super) fn drop_superseded(&self, others: &mut Vec<Diagnostic>) {
        let grave = self
            .istioctl_findings()
            .iter()
            .filter(|it| it.level > Level::Info);
        let grave: HashSet<_> = grave.map(|it| it.span).collect();
        others.retain(|it| ![NO_MATCH, "IST0133"].contains(&it.code) || !grave.contains(&it.span));
    }
}
