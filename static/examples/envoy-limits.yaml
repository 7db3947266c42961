version: 1
title: Envoy's own configuration, and two of its limits
notes: >-
  A bootstrap runs here as manifests do. One cluster's circuit breaker allows no request, and the
  other's app is silent for longer than the stream may be idle.
files:
  - name: envoy.yaml
    text: |
      static_resources:
        listeners:
        - name: main
          address:
            socket_address: {address: 127.0.0.1, port_value: 10000}
          filter_chains:
          - filters:
            - name: http
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: main
                stream_idle_timeout: 1s
                route_config:
                  name: main
                  virtual_hosts:
                  - name: all
                    domains: ["*"]
                    routes:
                    - {name: full, match: {prefix: /full}, route: {cluster: full}}
                    - {name: silent, match: {prefix: /}, route: {cluster: silent}}
                http_filters:
                - name: router
                  typed_config:
                    "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
        clusters:
        - name: full
          circuit_breakers:
            thresholds: [{max_requests: 0}]
          load_assignment:
            cluster_name: full
            endpoints:
            - lb_endpoints:
              - endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 8001}}}
        - name: silent
          load_assignment:
            cluster_name: silent
            endpoints:
            - lb_endpoints:
              - endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 8002}}}
upstreams:
  127.0.0.1:8002: delay:5s
requests:
  - {url: "http://127.0.0.1:10000/", expect: {flags: SI}}
  - {url: "http://127.0.0.1:10000/full", expect: {status: 503, flags: UO}}
