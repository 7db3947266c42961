//! Istio's Gateway.

use source::Spanned;

use crate::{Labels, Text};

messages! {
    /// A Gateway's `spec`.
    strict struct Gateway {
        /// The labels of the gateway pods that it configures, in any namespace.
        selector: Labels = "selector",
        /// The ports to listen on, and the hosts that each serves.
        servers: Vec<GatewayServer> = "servers",
    }

    strict struct GatewayServer {
        /// It says where the server listens, and what it speaks.
        port: GatewayPort = "port",
        /// The address or `unix://` socket to listen on. The default is all addresses.
        bind: Option<Text> = "bind",
        /// They are the names that it serves, each as `HOST` or `NAMESPACE/HOST`.
        hosts: Vec<Text> = "hosts" [required],
        /// How TLS is ended or passed through.
        tls: Option<Box<GatewayTls>> = "tls",
        /// Has no effect on a Gateway.
        default_endpoint: Option<Text> = "defaultEndpoint" [inert],
        /// A name for the server in statistics.
        name: Option<Text> = "name",
    }

    strict struct GatewayPort {
        /// It is a port of the gateway's Service.
        number: Spanned<u32> = "number",
        /// It is HTTP, HTTPS, HTTP2, GRPC, TLS, TCP or the like.
        protocol: Text = "protocol",
        /// It tells the Gateway's servers apart.
        name: Text = "name",
        /// Not allowed in a Gateway: the gateway's Service maps the port.
        target_port: Option<Spanned<u32>> = "targetPort",
    }

    strict struct GatewayTls {
        /// Whether plain HTTP requests are redirected to HTTPS.
        https_redirect: Option<Spanned<bool>> = "httpsRedirect",
        /// Whether TLS is ended, and who must show a certificate. The default is PASSTHROUGH.
        mode: Option<Spanned<GatewayTlsMode>> = "mode",
        /// The file that holds the server's certificate.
        server_certificate: Option<Text> = "serverCertificate",
        /// The file that holds the server's key.
        private_key: Option<Text> = "privateKey",
        /// The file that holds the authorities for clients' certificates.
        ca_certificates: Option<Text> = "caCertificates",
        /// The file that lists revoked certificates.
        ca_crl: Option<Text> = "caCrl",
        /// The Secret that holds the certificate and its key.
        credential_name: Option<Text> = "credentialName" [one_of("certificate")],
        /// One or two such Secrets, as for an RSA and an ECDSA key.
        credential_names: Option<Vec<Text>> = "credentialNames" [one_of("certificate")],
        /// The Secret or ConfigMap that holds the authorities for clients' certificates.
        ca_cert_credential_name: Option<Text> = "caCertCredentialName",
        /// One or two certificates, as files.
        tls_certificates: Option<Vec<GatewayCertificate>> = "tlsCertificates" [one_of("certificate")],
        /// The names of which a client's certificate needs one.
        subject_alt_names: Vec<Text> = "subjectAltNames",
        /// The allowed clients' public keys, as SHA-256 hashes in base64.
        verify_certificate_spki: Vec<Text> = "verifyCertificateSpki",
        /// The allowed clients' certificates, as SHA-256 hashes in hexadecimal.
        verify_certificate_hash: Vec<Text> = "verifyCertificateHash",
        /// The oldest version of TLS that is accepted.
        min_protocol_version: Option<Spanned<GatewayTlsVersion>> = "minProtocolVersion",
        /// The newest version of TLS that is accepted.
        max_protocol_version: Option<Spanned<GatewayTlsVersion>> = "maxProtocolVersion",
        /// The ciphers that are accepted, up to TLS 1.2.
        cipher_suites: Vec<Text> = "cipherSuites",
    }

    strict struct GatewayCertificate {
        /// The file that holds the certificate.
        server_certificate: Option<Text> = "serverCertificate",
        /// The file that holds its key.
        private_key: Option<Text> = "privateKey",
        /// Ignored in favour of the server's own `caCertificates`.
        ca_certificates: Option<Text> = "caCertificates" [inert],
    }
}

enums! {
    enum GatewayTlsMode {
        Passthrough = "PASSTHROUGH",
        Simple = "SIMPLE",
        Mutual = "MUTUAL",
        AutoPassthrough = "AUTO_PASSTHROUGH",
        IstioMutual = "ISTIO_MUTUAL",
        OptionalMutual = "OPTIONAL_MUTUAL",
    }

    enum GatewayTlsVersion {
        Auto = "TLS_AUTO",
        Tls10 = "TLSV1_0",
        Tls11 = "TLSV1_1",
        Tls12 = "TLSV1_2",
        Tls13 = "TLSV1_3",
    }
}

impl GatewayTls {
    /// As written, or else the default.
    pub fn effective_mode(&self) -> GatewayTlsMode {
        self.mode
            .as_ref()
            .map_or(GatewayTlsMode::Passthrough, |mode| mode.value)
    }

    /// Whether the gateway routes by SNI, without ending TLS.
    pub fn passes_through(&self) -> bool {
        matches!(
            self.effective_mode(),
            GatewayTlsMode::Passthrough | GatewayTlsMode::AutoPassthrough
        )
    }
}
