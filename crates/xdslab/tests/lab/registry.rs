//! Where services and their endpoints come from.

use crate::check;

const CLUSTER: &str = "
{apiVersion: v1, kind: Pod, metadata: {name: curl}, spec: {containers: [{name: app}]}, status: {podIP: 10.1.0.1}}
---
{apiVersion: v1, kind: Pod, metadata: {name: client}, spec: {containers: [{name: app}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: legacy}, spec: {ports: [{name: http, port: 80}]}}
---
apiVersion: v1
kind: Endpoints
metadata: {name: legacy}
subsets: [{addresses: [{ip: 192.0.2.1}], notReadyAddresses: [{ip: 192.0.2.2}], ports: [{name: http, port: 8080}]}]
---
{apiVersion: v1, kind: Service, metadata: {name: vm}, spec: {selector: {app: vm}, ports: [{name: http, port: 80}]}}
---
{apiVersion: networking.istio.io/v1, kind: WorkloadEntry, metadata: {name: vm}, spec: {address: 192.0.2.3, labels: {app: vm}}}
---
{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {clusterIP: None, selector: {app: db}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec: {serviceName: db, replicas: 2, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: app}]}}}
---
{apiVersion: v1, kind: Service, metadata: {name: ping}, spec: {type: ExternalName, externalName: pong.default.svc.cluster.local}}
---
{apiVersion: v1, kind: Service, metadata: {name: pong}, spec: {type: ExternalName, externalName: ping.default.svc.cluster.local}}
---
{apiVersion: networking.istio.io/v1, kind: ServiceEntry, metadata: {name: ghost}, spec: {hosts: [ghost.default.svc.cluster.local]}}
";

#[test]
fn kubernetes_knows_only_its_own_resources() {
    check(
        CLUSTER,
        "
from: default/curl
requests:
  - {url: 'http://legacy/', count: 20, expect: {apps: {'192.0.2.1:8080': 20}}}
  - {url: 'http://vm/', expect: {status: 0, app: null}}
  - {url: 'http://vm/', from: default/client, expect: {app: '192.0.2.3:80'}}
  - {url: 'http://db-1.db/', expect: {app: default/db-1}}
  - {url: 'http://10-1-0-1.default.pod/', expect: {app: default/curl}}
  - {url: 'http://ping/', expect: {status: 0, app: null}}
  - {url: 'http://ghost/', expect: {status: 0, app: null}}
",
    );
}

#[test]
fn a_pasted_deployment_does_not_double_its_pods_and_a_node_places_them() {
    check(
        "
{apiVersion: v1, kind: Pod, metadata: {name: client}, spec: {containers: [{name: app}]}}
---
{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {topology.kubernetes.io/zone: a}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: http, port: 80}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app}]}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-5d8-x
  labels: {app: web, pod-template-hash: 5d8}
  ownerReferences: [{kind: ReplicaSet, name: web-5d8, controller: true}]
spec: {nodeName: n1, containers: [{name: app}]}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: web}
spec: {host: web, subsets: [{name: a, labels: {topology.kubernetes.io/zone: a}}]}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web}
spec:
  hosts: [web]
  http: [{match: [{uri: {exact: /a}}], route: [{destination: {host: web, subset: a}}]}, {route: [{destination: {host: web}}]}]
",
        "
from: default/client
requests:
  - {url: 'http://web/', count: 20, expect: {apps: {default/web-5d8-x: 20}}}
  - {url: 'http://web/a', expect: {app: default/web-5d8-x}}
",
    );
}

#[test]
fn bare_tcp_rules_work_and_an_entrys_host_gets_no_service() {
    check(
        "
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: db}
spec:
  hosts: [db]
  tcp:
    - {match: [{port: 5432}], route: [{destination: {host: replica}}]}
    - {match: [{port: 5433}], route: [{destination: {host: old}}]}
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: old}
spec:
  hosts: [old.default.svc.cluster.local]
  ports: [{name: tcp, number: 6000, protocol: TCP}]
  resolution: STATIC
  endpoints: [{address: 192.0.2.1}]
",
        "
requests:
  - {url: 'tcp://db:5432', expect: {cluster: 'outbound|5432||replica.default.svc.cluster.local'}}
  - {url: 'tcp://db:5433', expect: {app: '192.0.2.1:6000'}}
",
    );
}
