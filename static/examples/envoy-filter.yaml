version: 1
title: Patches to Envoy's own configuration
notes: >-
  An EnvoyFilter stamps each response and answers `/ping` without calling the app. In Config,
  **What applied** shows what each patch changed.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1alpha3
      kind: EnvoyFilter
      metadata:
        name: extras
      spec:
        workloadSelector:
          labels:
            app: client
        configPatches:
        - applyTo: VIRTUAL_HOST
          match:
            context: SIDECAR_OUTBOUND
            routeConfiguration:
              vhost:
                name: shop.default.svc.cluster.local:80
          patch:
            operation: MERGE
            value:
              response_headers_to_add:
              - header: {key: x-served-by, value: mesh}
        - applyTo: HTTP_ROUTE
          match:
            context: SIDECAR_OUTBOUND
            routeConfiguration:
              vhost:
                name: shop.default.svc.cluster.local:80
          patch:
            operation: INSERT_FIRST
            value:
              name: ping
              match: {path: /ping}
              direct_response: {status: 204}
      ---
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
requests:
  - {url: "http://shop/", expect: {status: 200, responseHeaders: {x-served-by: mesh}}}
  - {url: "http://shop/ping", expect: {status: 204, route: ping}}
