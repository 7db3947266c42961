//! What no recording covers of the server's side.

use xdslab::{Lab, Request, Scenario, Section};

/// The result of a request to a Service whose one port is `port`, in a mesh with these `settings`.
fn result(settings: &str, port: &str, url: &str) -> serde_json::Value {
    let text = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: istio, namespace: istio-system}}\n\
         data: {{mesh: '{{{settings}}}'}}\n---\n\
         apiVersion: v1\nkind: Service\nmetadata: {{name: web}}\n\
         spec: {{selector: {{app: web}}, ports: [{{{port}}}]}}"
    );
    let mut lab = Lab::new();
    lab.load(&Scenario::of_text("mesh.yaml", text));
    lab.send(&Request::get(url)).unwrap().to_json()
}

#[test]
fn the_mesh_decides_how_far_paths_are_cleaned() {
    for (level, path) in [
        ("NONE", "/a/..//b%2Fc"),
        ("BASE", "//b%2Fc"),
        ("MERGE_SLASHES", "/b%2Fc"),
        ("DECODE_AND_MERGE_SLASHES", "/b/c"),
    ] {
        let settings = format!("pathNormalization: {{normalization: {level}}}");
        let result = result(&settings, "name: http, port: 80", "http://web/a/..//b%2Fc");
        assert_eq!(result["upstream"]["path"], path, "{level}");
    }
}

#[test]
fn identities_follow_the_trust_domain() {
    let result = result(
        "trustDomain: shop.example",
        "name: http, port: 80",
        "http://web/",
    );
    let header = result["upstream"]["headers"]["x-forwarded-client-cert"].as_str();
    assert!(
        header
            .unwrap()
            .ends_with("URI=spiffe://shop.example/ns/default/sa/client")
    );
}

#[test]
fn the_capture_port_itself_leads_nowhere() {
    let result = result("", "name: tcp, port: 81, targetPort: 15006", "tcp://web:81");
    assert_eq!(result["hops"][1]["flags"], "UH");
    assert!(result["app"].is_null());
}

#[test]
fn a_server_has_its_pool_only_if_it_sees_its_own_service() {
    for (hosts, limited) in [("./*", true), ("istio-system/*", false)] {
        let text = format!(
            "apiVersion: networking.istio.io/v1\nkind: DestinationRule\nmetadata: {{name: web}}\n\
             spec: {{host: web, trafficPolicy: {{connectionPool: {{tcp: {{maxConnections: 7}}}}}}}}\n---\n\
             apiVersion: networking.istio.io/v1\nkind: Sidecar\nmetadata: {{name: all}}\n\
             spec: {{egress: [{{hosts: ['{hosts}']}}]}}"
        );
        let mut lab = Lab::new();
        lab.load(&Scenario::of_text("mesh.yaml", text));
        let dump = lab.config(Some("web-0")).unwrap().json(Section::All);
        assert!(dump.contains("inbound|80||"));
        assert_eq!(dump.contains("\"max_connections\": 7"), limited, "{hosts}");
    }
}
