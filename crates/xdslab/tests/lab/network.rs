//! DNS, ClusterIPs and apps.

use crate::{REVIEWS, check};

const NO_SIDECARS: &str = "
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {clusterIP: None, selector: {app: web}, ports: [{name: tcp, port: 5432}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-0, labels: {app: web}}
spec: {hostname: web-0, subdomain: db, containers: [{name: app}]}
status: {podIP: 10.1.0.1}
---
apiVersion: v1
kind: Pod
metadata: {name: curl, namespace: other}
spec: {containers: [{name: app}]}
status: {podIP: 10.1.0.2}
";

#[test]
fn names_resolve_from_the_senders_namespace() {
    check(
        NO_SIDECARS,
        "
from: other/curl
requests:
  - {url: 'http://web/', expect: {status: 0, app: null, hops: []}}
  - {url: 'http://web/', from: default/web-0, expect: {status: 200, app: default/web-0, hops: []}}
  - {url: 'http://WEB.default/', expect: {app: default/web-0, upstream: {authority: WEB.default}}}
  - {url: 'http://web.default.svc/', expect: {app: default/web-0}}
  - {url: 'http://web.default.svc.cluster.local./', expect: {app: default/web-0}}
  - {url: 'http://nope.default.svc.cluster.local/', expect: {status: 0, app: null}}
  - {url: 'http://nope.default/', expect: {app: '203.0.113.10:80'}}
  - {url: 'http://web.default:8080/', expect: {status: 0, app: null}}
  - {url: 'tcp://web-0.db.default:5432', expect: {status: 0, app: default/web-0}}
  - {url: 'http://localhost:3000/', expect: {app: other/curl}}
",
    );
}

#[test]
fn the_narrowest_behaviour_wins() {
    check(
        REVIEWS,
        "
upstreams:
  default/reviews-v1: 'status:500'
  default/reviews-v1-1: 'status:418'
  default/reviews-v2: reset
  default/reviews-broken: 'delay:3s'
  203.0.113.10:80: refuse
requests:
  - {url: 'http://reviews/api', count: 200, expect: {statuses: {200: 0}}}
  - {url: 'http://reviews/', headers: {end-user: jason}, expect: {status: 503, hops: [{flags: '-'}, {flags: UC}]}}
  - {url: 'http://reviews/flaky', expect: {status: 504, flags: UT}}
  - {url: 'http://example.com/', expect: {status: 503, cluster: PassthroughCluster, app: null}}
  - {url: 'http://localhost/', from: reviews-v1-0, expect: {status: 500, hops: []}}
  - {url: 'http://localhost/', from: reviews-v1-1, expect: {status: 418}}
",
    );
}
