version: 1
title: What an EnvoyFilter really changed
notes: A patch can match nothing, or match and do nothing, and a cluster tells you of neither.
files:
  - name: patch.yaml
    text: |
      apiVersion: networking.istio.io/v1alpha3
      kind: EnvoyFilter
      metadata:
        name: impatient
      spec:
        configPatches:
        - applyTo: HTTP_ROUTE
          match:
            context: SIDECAR_OUTBOUND
            routeConfiguration:
              vhost:
                name: shop.default.svc.cluster.local:80
          patch:
            operation: MERGE
            value:
              route:
                timeout: 1s
  - &service
    name: service.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: shop
      spec:
        selector:
          app: shop
        ports:
        - name: http
          port: 80
          targetPort: 8080
steps:
  - title: A patch, not a rule
    text: |
      istiod first turns your YAML into Envoy's configuration. An **EnvoyFilter** then edits the result.
      `applyTo` says what kind of thing to edit, `match` says which ones, and `patch` says how.

      This one merges a timeout into the route to the shop. The lines marked `-` and `+` are all that
      it changed.
    show: applied
    send:
      - {url: "http://shop/", expect: {status: 200}}

  - title: Merging false
    text: |
      Sidecars tidy paths, so `/a/../b` reaches the app as `/b`. This patch merges
      `normalize_path: false` into every connection manager, the filter that reads HTTP.

      Which path does the shop get now?
    files:
      - name: patch.yaml
        text: |
          apiVersion: networking.istio.io/v1alpha3
          kind: EnvoyFilter
          metadata:
            name: raw-paths
          spec:
            configPatches:
            - applyTo: NETWORK_FILTER
              match:
                listener:
                  filterChain:
                    filter:
                      name: envoy.filters.network.http_connection_manager
              patch:
                operation: MERGE
                value:
                  typed_config:
                    "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                    normalize_path: false
      - *service
    point: {line: 18}
    predict:
      request: {url: "http://shop/a/../b"}
      choices:
        - text: "`/a/../b`, as it was sent"
          expect: {upstream: {path: /a/../b}}
        - text: Still `/b`
          expect: {upstream: {path: /b}}
    solution:
      text: |
        To a merge, `false`, 0 and an empty string look like a field that was not written. The patch
        matches, and changes nothing. For the same reason a merge can add to a list, but never shorten it.

  - title: A lock that is not there
    text: |
      This patch should make the shop's own sidecar answer `/admin` with a 403. The shop's Service has
      port 80, and a cluster accepts the YAML.

      What does `/admin` get?
    files:
      - name: patch.yaml
        text: |
          apiVersion: networking.istio.io/v1alpha3
          kind: EnvoyFilter
          metadata:
            name: closed
          spec:
            configPatches:
            - applyTo: HTTP_ROUTE
              match:
                context: SIDECAR_INBOUND
                routeConfiguration:
                  portNumber: 80
              patch:
                operation: ADD
                value:
                  name: closed
                  match:
                    prefix: /admin
                  direct_response:
                    status: 403
      - *service
    point: {line: 11}
    predict:
      request: {url: "http://shop/admin"}
      choices:
        - text: A 403 from the sidecar
          expect: {status: 403}
        - text: A 200 from the shop
          expect: {status: 200}
    solution:
      text: |
        The patch matches nothing. A connection reaches the pod on its `targetPort`, 8080, so that is the
        port that its sidecar knows. The warning on the line says what is there instead.

  - title: Lock it
    text: |
      Make `/admin` answer **403**, and leave the rest of the shop open.

      There are two mistakes. When the warning is gone, the patch has changed something: but has it
      changed the right thing?
    files:
      - name: patch.yaml
        text: |
          apiVersion: networking.istio.io/v1alpha3
          kind: EnvoyFilter
          metadata:
            name: closed
          spec:
            configPatches:
            - applyTo: HTTP_ROUTE
              match:
                context: SIDECAR_INBOUND
                routeConfiguration:
                  portNumber: 80
              patch:
                operation: ADD
                value:
                  name: closed
                  match:
                    prefix: /admin
                  direct_response:
                    status: 403
      - *service
    show: problems
    task:
      - {url: "http://shop/admin", expect: {status: 403}}
      - {url: "http://shop/cart", expect: {status: 200}}
    hint: |
      Use the pod's port. Then remember that the first route that fits wins: `ADD` puts yours last, after
      Istio's catch-all. `INSERT_FIRST` is another operation.
    solution:
      text: |
        With port 8080 the patch matches, and with `INSERT_FIRST` its route is tried before the catch-all.
        Always check both: that a patch changed something, and that a request notices.
      files:
        - name: patch.yaml
          text: |
            apiVersion: networking.istio.io/v1alpha3
            kind: EnvoyFilter
            metadata:
              name: closed
            spec:
              configPatches:
              - applyTo: HTTP_ROUTE
                match:
                  context: SIDECAR_INBOUND
                  routeConfiguration:
                    portNumber: 8080
                patch:
                  operation: INSERT_FIRST
                  value:
                    name: closed
                    match:
                      prefix: /admin
                    direct_response:
                      status: 403
        - *service
