//! Which of a VirtualService's kinds of rule count on each port of its hosts.

use manifest::{Kind, Resource};
use translate::Protocol;

use super::Sheet;
use crate::describe::protocol;

impl Sheet<'_> {
    /// Silent where all ports are HTTP. Returns whether every port has rules of its kind.
    pub(super) fn ports(&mut self, resource: &Resource, is_for_proxy: bool) -> bool {
        let Kind::VirtualService(spec) = &resource.kind else {
            return true;
        };
        if !is_for_proxy || !self.pod.has_sidecar() {
            return true;
        }
        let (mesh, mut all_served) = (self.lab.network.mesh(), true);
        let (http, tls, tcp) = (spec.http.len(), spec.tls.len(), spec.tcp.len());
        for host in &spec.hosts {
            let host = mesh.settings().full_host(host, &resource.meta.namespace);
            let ports = mesh.service(&host).map_or(&[][..], |it| &it.ports);
            if (ports.iter()).all(|it| matches!(it.protocol, Protocol::Http | Protocol::Http2)) {
                continue;
            }
            for port in ports {
                let (kinds, count) = match port.protocol {
                    Protocol::Http | Protocol::Http2 => ("only `http` rules count", http),
                    Protocol::Tls => ("only `tls` rules count", tls),
                    Protocol::Tcp => ("only `tcp` rules count", tcp),
                    Protocol::Sniffed => (
                        "`http` rules count for HTTP, and `tcp` rules for the rest",
                        http + tcp,
                    ),
                    Protocol::Udp => continue,
                };
                let lack = if count == 0 { ", and it has none" } else { "" };
                let text = format!("On port {} of {host}, {kinds}{lack}", port.number);
                self.say(1, Some(port.span), text);
                self.say(2, Some(port.protocol_source.span), protocol(port));
                all_served &= count > 0;
            }
        }
        all_served
    }
}
