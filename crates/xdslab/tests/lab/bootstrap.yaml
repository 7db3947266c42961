static_resources:
  listeners:
  - address: {socket_address: {address: 0.0.0.0, port_value: 10000}}
    filter_chains:
    - filters:
      - name: http
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: http
          route_config:
            virtual_hosts:
            - name: shop
              domains: [shop.test]
              routes:
              - {name: cart, match: {prefix: /cart}, route: {cluster: cart}}
          http_filters:
          - name: router
            typed_config: {"@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router}
  clusters:
  - name: cart
    type: STRICT_DNS
    load_assignment:
      cluster_name: cart
      endpoints:
      - lb_endpoints:
        - endpoint: {address: {socket_address: {address: cart, port_value: 8000}}}
