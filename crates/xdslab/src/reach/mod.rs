//! Finds requests that reach a proxy's routes, and confirms each on a spare copy of the proxy, so
//! that the lab's counters, clock and dice stay as they are.

mod claims;
mod doors;
mod way;

use std::cell::OnceCell;
use std::rc::Rc;

use analyze::proof::Destination;
use engine::{Event, Proxy, trace};
use foldhash::HashMap;
use smol_str::SmolStr;
use translate::{Pod, Translation};
use xds::{Node, Snapshot};

pub(crate) use self::doors::{Door, doors};
pub(crate) use self::way::Way;
use crate::explain::Atlas;
use crate::lab::pod_name;
use crate::{Lab, Request};

/// A virtual host that has rules of the user's.
pub(crate) struct Site {
    /// The name of its route configuration, and its place in that.
    pub table: SmolStr,
    pub index: usize,
    pub host: Node,
    /// As in `reviews:9080`.
    pub title: String,
    /// The most natural first. Never empty.
    pub ways: Vec<Way>,
}

impl Site {
    pub fn routes(&self) -> &[Node] {
        self.host.each("routes")
    }

    pub fn domains(&self) -> Vec<SmolStr> {
        let domains = self.host.each("domains").iter();
        domains.filter_map(Node::as_text).cloned().collect()
    }

    /// The text that names its host.
    pub fn span(&self) -> source::Span {
        self.host.origin.span().unwrap_or_default()
    }

    /// A `host` header that leads here.
    pub fn authority(&self) -> &str {
        self.ways.first().map_or("", Way::authority)
    }
}

/// One proxy, to try requests on. It holds until the lab's files change.
pub(crate) struct Probe {
    /// `None` for a standalone proxy.
    pub pod: Option<Rc<Pod>>,
    pub translation: Rc<Translation>,
    pub sites: Vec<Site>,
    /// `None` if Envoy would refuse the configuration.
    spare: OnceCell<Option<Proxy>>,
}

impl Lab {
    /// Of a pod's proxy, or else the sender's or the standalone one. `None` if there is no proxy.
    pub(crate) fn probe(&self, pod: Option<&Rc<Pod>>) -> Option<Probe> {
        let (pod, translation) = match self.network.standalone() {
            Some(standalone) => (None, standalone.translation.clone()),
            None => {
                let pod = pod.cloned().or_else(|| self.pod(None).ok());
                let pod = pod.filter(|pod| pod.has_proxy())?;
                let translation = self.network.translation(&pod);
                (Some(pod), translation)
            }
        };
        Some(Probe {
            sites: sites(&Atlas::new(self, pod.as_deref(), &translation, None)),
            pod,
            translation,
            spare: OnceCell::new(),
        })
    }
}

fn sites(atlas: &Atlas) -> Vec<Site> {
    let (mut sites, mut places) = (Vec::<Site>::new(), HashMap::default());
    for Door { way, host, .. } in doors(atlas) {
        let Some((table, index, host)) = host else {
            continue;
        };
        if !atlas.is_written_host(table, host) {
            continue;
        }
        let place = *places.entry((table, index)).or_insert(sites.len());
        match sites.get_mut(place) {
            Some(site) => site.ways.push(way),
            None => sites.push(Site {
                table: table.into(),
                index,
                host: host.clone(),
                title: atlas.host_title(host),
                ways: vec![way],
            }),
        }
    }
    sites
}

impl Probe {
    /// The solver's `example` as a request of a scenario, if the engine takes that to `wanted`.
    /// An example without an authority has the site's.
    pub fn confirm(
        &self,
        lab: &Lab,
        site: &Site,
        example: &engine::Request,
        wanted: Destination,
    ) -> Option<Request> {
        site.ways.iter().find_map(|way| {
            let mut request = way.request(example, site.authority());
            if let Some(route) = wanted.and_then(|index| site.routes().get(index)) {
                request.claims = claims::wanted_by(route);
            }
            request.from = self.pod.as_deref().map(pod_name);
            (self.destination(lab, site, &request)? == wanted).then_some(request)
        })
    }

    /// The route of `site` that the engine picks. `None` if the request never gets to its routes.
    pub fn destination(&self, lab: &Lab, site: &Site, request: &Request) -> Option<Destination> {
        let spare = self.spare.get_or_init(|| self.start()).as_ref()?;
        let handled = lab.network.rehearse(spare, &lab.errand(request).ok()?)?;
        let mut found = None;
        // A filter can have the route chosen again, and the last choice counts.
        for step in &handled.trace {
            match &step.event {
                Event::VirtualHost { .. } => found = None,
                Event::Route { id, verdict, .. }
                    if id.table == site.table && id.virtual_host == site.index =>
                {
                    let taken = (*verdict == trace::Verdict::Matched).then_some(id.route);
                    found = Some(taken.or(found.flatten()));
                }
                _ => {}
            }
        }
        found
    }

    fn start(&self) -> Option<Proxy> {
        let whole = &self.translation.snapshot;
        // istiod's tables do not insist on their clusters, which are most of the work.
        let routing = self.pod.as_ref().and_then(|_| {
            let mut routing = Snapshot::clone(whole);
            routing.clusters.clear();
            routing.endpoints.clear();
            Proxy::new(&routing).ok()
        });
        let proxy = routing.or_else(|| Proxy::new(whole).ok())?;
        Some(match self.pod {
            Some(_) => proxy.with_only_secrets(&whole.secrets),
            None => proxy,
        })
    }
}
