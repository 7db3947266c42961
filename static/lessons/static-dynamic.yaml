version: 1
title: Static files and subscribed files
notes: Plain Envoy reads its bootstrap once, but follows a file that it subscribes to.
panels: [editor, chain, config, request]
files:
  - name: envoy.yaml
    text: |
      node: {id: shop, cluster: shop}
      static_resources:
        listeners:
        - name: web
          address:
            socket_address: {address: 0.0.0.0, port_value: 8080}
          filter_chains:
          - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: web
                http_filters:
                - name: envoy.filters.http.router
                  typed_config:
                    "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                route_config:
                  name: shop
                  virtual_hosts:
                  - name: shop
                    domains: ["*"]
                    routes:
                    - match: {prefix: /}
                      direct_response: {status: 200}
baseline:
  - name: envoy.yaml
    text: |
      node: {id: shop, cluster: shop}
      static_resources:
        listeners:
        - name: web
          address:
            socket_address: {address: 0.0.0.0, port_value: 8080}
          filter_chains:
          - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: web
                http_filters:
                - name: envoy.filters.http.router
                  typed_config:
                    "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                route_config:
                  name: shop
                  virtual_hosts:
                  - name: shop
                    domains: ["*"]
                    routes:
                    - match: {prefix: /}
                      direct_response: {status: 503}
steps:
  - title: Edit the file
    text: |
      There is no Istio here: this is one Envoy, started with `envoy -c envoy.yaml`. Its only route
      said 503, closed for repairs.

      The repairs are done. While Envoy runs, you change that status to 200 and save the file. What
      do requests get?
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [envoy.yaml]}
    predict:
      request: {url: "http://localhost:8080/"}
      choices:
        - text: A 503 until you save, then a 200
          expect: {statuses: [503, 200]}
        - text: A 503, before and after
          expect: {statuses: [503]}
    solution:
      text: |
        Envoy reads its **bootstrap** file once, when it starts. All under `static_resources` stays
        as it was then.

  - title: Restart it
    text: |
      The file is saved at 300 ms, and Envoy is restarted at 600 ms. Only then does the answer
      change.

      A restart also drops every connection and resets every counter. That is too much for a change
      of route, and the reason why xDS exists.
    show: rollout
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [envoy.yaml]}
        - {at: 600ms, restart: envoy}
    send:
      - {url: "http://localhost:8080/"}

  - title: Subscribe to a file
    text: |
      Now `envoy.yaml` holds no routes. Its `rds` **subscribes** to the route table `shop`, in
      `routes.yaml`. This is the RDS that istiod serves, from a file.

      You make the same edit, there, and move the new file into place. What do requests get?
    files:
      - &open
        name: routes.yaml
        text: |
          resources:
          - "@type": type.googleapis.com/envoy.config.route.v3.RouteConfiguration
            name: shop
            virtual_hosts:
            - name: shop
              domains: ["*"]
              routes:
              - match: {prefix: /}
                direct_response: {status: 200}
      - &subscriber
        name: envoy.yaml
        text: |
          node: {id: shop, cluster: shop}
          static_resources:
            listeners:
            - name: web
              address:
                socket_address: {address: 0.0.0.0, port_value: 8080}
              filter_chains:
              - filters:
                - name: envoy.filters.network.http_connection_manager
                  typed_config:
                    "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                    stat_prefix: web
                    http_filters:
                    - name: envoy.filters.http.router
                      typed_config:
                        "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                    rds:
                      route_config_name: shop
                      config_source:
                        path_config_source: {path: /etc/envoy/routes.yaml}
    baseline:
      - name: routes.yaml
        text: |
          resources:
          - "@type": type.googleapis.com/envoy.config.route.v3.RouteConfiguration
            name: shop
            virtual_hosts:
            - name: shop
              domains: ["*"]
              routes:
              - match: {prefix: /}
                direct_response: {status: 503}
      - *subscriber
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [routes.yaml]}
    predict:
      request: {url: "http://localhost:8080/"}
      choices:
        - text: A 503 until then, and a 200 after
          expect: {statuses: [503, 200]}
        - text: A 503, before and after
          expect: {statuses: [503]}
    solution:
      text: |
        Envoy watches the path, and swaps the table in with no restart. By default it notices a file
        that is moved there, so write a copy and `mv` it.

  - title: Subscribed, and still closed
    text: |
      Someone has opened the shop in `routes.yaml`, and added a domain on the way. The file was
      replaced, but the 503s go on, and `update_rejected` has gone up.

      Make the change take effect, without a restart.
    files:
      - name: routes.yaml
        text: |
          resources:
          - "@type": type.googleapis.com/envoy.config.route.v3.RouteConfiguration
            name: shop
            virtual_hosts:
            - name: shop
              domains: ["*", shop.example.com, "*"]
              routes:
              - match: {prefix: /}
                direct_response: {status: 200}
      - *subscriber
    show: rollout
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [routes.yaml]}
    send:
      - {url: "http://localhost:8080/", expect: {statuses: [503]}}
    task:
      - {url: "http://localhost:8080/", expect: {statuses: [503, 200]}}
    hint: Read the reason for the rejection, then look at `domains`.
    solution:
      text: |
        A domain may appear only once in a route table, and `*` was there twice. Envoy rejects the
        whole table and keeps the last good one, just as it does when istiod sends it.
      files:
        - *open
        - *subscriber
