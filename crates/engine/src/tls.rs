//! Transport sockets: the TLS that a cluster starts and a filter chain ends. No keys, only names.

use std::rc::Rc;

use smol_str::SmolStr;
use xds::Origin;

use crate::Tls;
use crate::compile::{Compiler, Config};
use crate::matcher::Test;
use crate::proxy::Resources;
use crate::trace::Handshake;

/// The identities that one side accepts in the other's certificate.
#[derive(Clone, Debug, Default)]
pub struct PeerCheck(Option<Rc<[Test]>>);

impl PeerCheck {
    pub fn accepts(&self, identity: &str) -> bool {
        let tests = self.0.as_deref();
        tests.is_none_or(|tests| tests.iter().any(|test| test.accepts(identity)))
    }

    fn compile(validation: Config<'_>, cx: &mut Compiler<'_>) -> PeerCheck {
        let typed = validation.children("match_typed_subject_alt_names");
        let matchers = typed.filter_map(|entry| entry.child("matcher"));
        let matchers = matchers.chain(validation.children("match_subject_alt_names"));
        let tests: Rc<[Test]> = matchers.map(|matcher| Test::string(matcher, cx)).collect();
        PeerCheck((!tests.is_empty()).then_some(tests))
    }
}

pub(crate) struct TlsContext {
    pub origin: Origin,
    sni: Option<SmolStr>,
    alpn: Rc<[SmolStr]>,
    /// The name of the certificate's secret; empty for an inline one.
    certificate: Option<SmolStr>,
    /// All that it asks SDS for.
    secrets: Vec<SmolStr>,
    peer_check: PeerCheck,
    /// A server asks for the client's certificate only if it can validate it.
    validates: bool,
    requires_certificate: bool,
}

impl TlsContext {
    /// From the `transport_socket` of `owner`; `None` for plaintext.
    pub fn compile(owner: Config<'_>, cx: &mut Compiler<'_>) -> Option<TlsContext> {
        let socket = owner.child("transport_socket")?;
        let context = socket.child("typed_config")?;
        match context.type_name() {
            "UpstreamTlsContext" | "DownstreamTlsContext" => {}
            "RawBuffer" => return None,
            _ => {
                cx.gap(socket.origin, socket.word("name"));
                return None;
            }
        }
        cx.gaps_in(context, context.full_type_name(), &[]);
        let common = context.child("common_tls_context").unwrap_or(context);
        let secret = common.children("tls_certificate_sds_secret_configs").next();
        let inline = common.has("tls_certificates").then(SmolStr::default);
        let validation = common.child("combined_validation_context.default_validation_context");
        let validation = validation.or(common.child("validation_context"));
        let authority = common
            .child("combined_validation_context")
            .unwrap_or(common);
        let secrets = (common.children("tls_certificate_sds_secret_configs"))
            .chain(authority.child("validation_context_sds_secret_config"));
        Some(TlsContext {
            secrets: secrets.filter_map(|it| it.string("name")).collect(),
            origin: socket.origin,
            sni: context.string("sni"),
            alpn: common.strings("alpn_protocols").collect(),
            certificate: secret.map(|secret| secret.word("name").into()).or(inline),
            peer_check: validation
                .map(|found| PeerCheck::compile(found, cx))
                .unwrap_or_default(),
            validates: validation.is_some() || common.has("validation_context_sds_secret_config"),
            requires_certificate: context.is_on("require_client_certificate"),
        })
    }

    pub fn identity(&self, resources: &Resources) -> Option<SmolStr> {
        let identity = resources.certificates.get(self.certificate.as_ref()?);
        Some(identity.cloned().unwrap_or_default())
    }

    pub fn missing_secret(&self, resources: &Resources) -> Option<SmolStr> {
        let sent = resources.secrets.borrow();
        let sent = sent.as_ref()?;
        self.secrets.iter().find(|it| !sent.contains(it)).cloned()
    }

    /// This side's offer, as a client.
    pub fn hello(&self, resources: &Resources) -> Tls {
        Tls {
            sni: self.sni.clone(),
            alpn: self.alpn.clone(),
            identity: self.identity(resources),
            server_check: self.peer_check.clone(),
            missing_secret: self.missing_secret(resources),
        }
    }

    /// How the handshake goes with this side as the server, whose identity is `own`.
    pub fn accept(&self, hello: Option<&Tls>, own: &str) -> Handshake {
        let Some(hello) = hello else {
            return Handshake::ClientSentPlaintext;
        };
        if !hello.server_check.accepts(own) {
            return Handshake::ServerIdentityRefused;
        }
        match hello.identity.clone().filter(|_| self.validates) {
            None if self.requires_certificate => Handshake::ClientCertificateMissing,
            Some(peer) if !self.peer_check.accepts(&peer) => Handshake::ClientIdentityRefused,
            peer => Handshake::Done { peer },
        }
    }
}
