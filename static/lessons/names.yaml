version: 1
title: Where the names come from
notes: Work out Envoy's names from your YAML, and see the Host header pick the virtual host.
files:
  - name: routes.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts:
        - reviews
        http:
        - name: default
          route:
          - destination:
              host: reviews
              subset: v1
  - &services
    name: services.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: reviews
      spec:
        selector:
          app: reviews
        ports:
        - name: http
          port: 9080
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        subsets:
        - name: v1
          labels:
            version: v1
        - name: v2
          labels:
            version: v2
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: ratings
      spec:
        selector:
          app: ratings
        ports:
        - name: http
          port: 9080
steps:
  - title: A port, then a host
    text: |
      `reviews` and `ratings` both use port 9080, so they share a listener and its **route table**, which
      is named after the port: `9080`.

      In that table each Service has a **virtual host**, named by its full DNS name and port:
      `reviews.default.svc.cluster.local:9080`. Its `domains` list what a caller may call it: `reviews`,
      `reviews.default`, and so on.
    send:
      - url: http://reviews:9080/
        expect: {status: 200, virtualHost: "reviews.default.svc.cluster.local:9080"}
    show: config
    point: {node: "reviews.default.svc.cluster.local:9080"}

  - title: The address or the header?
    text: |
      An HTTP request names its target twice: by the address that it connects to, and in its `Host`
      header. Usually they agree.

      This one connects to the address of `reviews`, but says `Host: ratings`. Who gets it?
    predict:
      request:
        url: http://reviews:9080/
        headers: {host: ratings}
      choices:
        - text: reviews, whose address was dialled
          expect: {cluster: &v1 outbound|9080|v1|reviews.default.svc.cluster.local}
        - text: ratings, which the header names
          expect: {cluster: &ratings outbound|9080||ratings.default.svc.cluster.local}
        - text: Nobody, since Envoy refuses the mismatch
          expect: {app: null}
    solution:
      text: |
        On an HTTP port, the `Host` header picks the virtual host, by its `domains`. The address that was
        dialled plays no part in that choice.

  - title: Read a cluster's name
    text: |
      A cluster's name has four parts: `direction|port|subset|host`. Without a subset, the third is empty.
      Now you can read one in a log, and write the YAML behind it.

      Send requests for `reviews` to this cluster, and leave `ratings` alone:

      `outbound|9080||reviews.default.svc.cluster.local`
    send:
      - url: http://reviews:9080/
        expect: {cluster: *v1}
    point: {node: *v1}
    task:
      - url: http://reviews:9080/
        expect: {status: 200, cluster: outbound|9080||reviews.default.svc.cluster.local}
      - url: http://ratings:9080/
        expect: {status: 200, cluster: *ratings}
    hint: Compare it with the name of the cluster that is lit. Which part differs, and which line wrote that part?
    solution:
      text: Remove the `subset` line. The cluster without a subset holds all the Service's ready pods, v1 and v2 alike.
      files:
        - name: routes.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: VirtualService
            metadata:
              name: reviews
            spec:
              hosts:
              - reviews
              http:
              - name: default
                route:
                - destination:
                    host: reviews
        - *services

  - title: A name that nobody has
    text: |
      The route to v1 is back. This request connects to the address of `reviews` again, but with a typo in
      its header: `Host: reveiws`. No Service has that name.

      What does the sidecar do?
    files:
      - name: routes.yaml
        text: |
          apiVersion: networking.istio.io/v1
          kind: VirtualService
          metadata:
            name: reviews
          spec:
            hosts:
            - reviews
            http:
            - name: default
              route:
              - destination:
                  host: reviews
                  subset: v1
      - *services
    predict:
      request:
        url: http://reviews:9080/
        headers: {host: reveiws}
      choices:
        - text: It answers 404
          expect: {status: 404}
        - text: It goes by the address, and uses the rules for reviews
          expect: {cluster: *v1}
        - text: It lets the request through, with none of your rules
          expect: {status: 200, cluster: PassthroughCluster}
    solution:
      text: |
        By default a sidecar's table has one more virtual host, `allow_any`, with the domain `*`. It
        passes the request on to the address that was dialled. The call works, but your rules are
        skipped, so v2 may answer.

  - title: With nothing to catch it
    text: |
      This is a plain Envoy, configured by hand, without Istio. It has one virtual host, for the domain
      `reviews`, and none for `*`. An Istio ingress gateway that lists its hosts is much the same.

      What does `Host: reveiws` get here?
    files:
      - name: envoy.yaml
        text: |
          static_resources:
            listeners:
            - name: front
              address:
                socket_address:
                  address: 127.0.0.1
                  port_value: 9080
              filter_chains:
              - filters:
                - name: http
                  typed_config:
                    "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                    stat_prefix: front
                    route_config:
                      name: shop
                      virtual_hosts:
                      - name: reviews
                        domains:
                        - reviews
                        routes:
                        - name: hello
                          match:
                            prefix: /
                          direct_response:
                            status: 200
                    http_filters:
                    - name: router
                      typed_config:
                        "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
    point: {line: 18}
    predict:
      request:
        url: http://127.0.0.1:9080/
        headers: {host: reveiws}
      choices:
        - text: A 404, with no route tried
          expect: {status: 404, flags: NR}
        - text: A 200, from the only virtual host
          expect: {status: 200}
        - text: A 503, with no server to pass it to
          expect: {status: 503}
    solution:
      text: |
        No domain fits, so there are no routes to try. Envoy answers 404 and logs `NR`, for no route.
        Passing unknown hosts through is something that Istio adds to sidecars. Add `"*"` to
        `domains`, and send it again.
