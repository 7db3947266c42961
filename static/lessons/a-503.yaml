version: 1
title: A 503, start to finish
notes: Check proxy-status first, then route, cluster, endpoint and secret.
files:
  - name: filter.yaml
    text: |
      apiVersion: networking.istio.io/v1alpha3
      kind: EnvoyFilter
      metadata:
        name: old-paths
        namespace: istio-system
      spec:
        configPatches:
        - applyTo: HTTP_ROUTE
          match:
            context: GATEWAY
            routeConfiguration:
              vhost:
                name: shop.example.com:80
                route: {name: pay}
          patch:
            operation: MERGE
            value:
              route:
                regex_rewrite:
                  pattern:
                    regex: "^/(pay|checkout/"
                  substitution: /api/
  - &shadowed
    name: routes.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop.example.com]
        gateways: [shop]
        http:
        - name: payouts-closed
          match:
          - uri: {prefix: /pay}
          directResponse: {status: 503}
        - name: pay
          match:
          - uri: {prefix: /pay}
          route:
          - destination: {host: bank.example.org, subset: stable}
  - &bank
    name: bank.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: bank
      spec:
        host: bank.example.org
        trafficPolicy:
          tls:
            mode: MUTUAL
            credentialName: bank-cert
        subsets:
        - name: live
          labels: {stage: prod}
  - &cluster
    name: cluster.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata:
        name: shop
      spec:
        selector: {istio: ingressgateway}
        servers:
        - port: {number: 80, name: http, protocol: HTTP}
          hosts: [shop.example.com]
      ---
      apiVersion: networking.istio.io/v1
      kind: ServiceEntry
      metadata:
        name: bank
      spec:
        hosts: [bank.example.org]
        ports:
        - {number: 8443, name: http, protocol: HTTP}
        resolution: STATIC
        endpoints:
        - address: 192.0.2.10
          labels: {stage: production}
      ---
      apiVersion: v1
      kind: Secret
      metadata:
        name: bank-client
        namespace: istio-system
      type: kubernetes.io/tls
      stringData: {tls.crt: made-up, tls.key: made-up, ca.crt: made-up}
baseline:
  - name: routes.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop.example.com]
        gateways: [shop]
        http:
        - name: closed
          directResponse: {status: 503}
  - *bank
  - *cluster
steps:
  - title: First, proxy-status
    text: |
      The shop was closed with a 503 for everything. A release should have opened `/pay`, which the
      gateway sends on to a bank. It still gets a 503.

      Before you read any rule, ask whether the proxy **has** it: `istioctl proxy-status -v 1`. Move
      to the end, and read the gateway's row. Then get the release accepted: `/`, which it has no
      rule for, will turn to 404.
    show: rollout
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [routes.yaml, filter.yaml]}
    send:
      - {url: "http://shop.example.com/pay", expect: {statuses: [503]}}
    task:
      - {url: "http://shop.example.com/", expect: {statuses: [503, 404]}}
    hint: ERROR means that the proxy rejected an update. The NACK says why.
    solution:
      text: |
        RDS was in ERROR: the regex in `filter.yaml` lacks a `)`, so the gateway kept its old
        routes. No edit of a VirtualService could have helped.
      files:
        - name: filter.yaml
          text: |
            apiVersion: networking.istio.io/v1alpha3
            kind: EnvoyFilter
            metadata:
              name: old-paths
              namespace: istio-system
            spec:
              configPatches:
              - applyTo: HTTP_ROUTE
                match:
                  context: GATEWAY
                  routeConfiguration:
                    vhost:
                      name: shop.example.com:80
                      route: {name: pay}
                patch:
                  operation: MERGE
                  value:
                    route:
                      regex_rewrite:
                        pattern:
                          regex: "^/(pay|checkout)/"
                        substitution: /api/
        - *shadowed
        - *bank
        - *cluster

  - title: Then the route
    text: |
      All is SYNCED, the filter is gone, and `/pay` gets a 503. Now follow the request. `istioctl
      proxy-config route` lists the routes in the order in which they are tried.

      This 503 has no flag: nothing failed. Get `/pay` to the rule `pay`, and keep `/payouts`
      closed.
    files:
      - *shadowed
      - *bank
      - *cluster
    baseline: []
    show: table
    table: route
    send:
      - {url: "http://shop.example.com/pay", expect: {status: 503, route: payouts-closed}}
    task:
      - {url: "http://shop.example.com/pay", expect: {route: pay}}
      - {url: "http://shop.example.com/payouts", expect: {status: 503, route: payouts-closed}}
    hint: Which is the first rule that `/pay` fits?
    solution:
      text: |
        The rule that closes payouts had the prefix `/pay`. Make it `/payouts`. The request now
        takes the right route, and gets a different 503.
      files:
        - &unshadowed
          name: routes.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: VirtualService
            metadata:
              name: shop
            spec:
              hosts: [shop.example.com]
              gateways: [shop]
              http:
              - name: payouts-closed
                match:
                - uri: {prefix: /payouts}
                directResponse: {status: 503}
              - name: pay
                match:
                - uri: {prefix: /pay}
                route:
                - destination: {host: bank.example.org, subset: stable}
        - *bank
        - *cluster

  - title: Then the cluster
    text: |
      The flag is now **NC**, no such cluster. A route names a cluster, and nothing checks that it
      exists.

      `istioctl proxy-config cluster` lists those that do. Compare the bank's subsets with the one
      that the route asks for, and get the request into a cluster.
    files:
      - *unshadowed
      - *bank
      - *cluster
    show: table
    table: cluster --fqdn bank.example.org
    send:
      - {url: "http://shop.example.com/pay", expect: {status: 503, flags: NC}}
    task:
      - {url: "http://shop.example.com/pay", expect: {cluster: "outbound|8443|live|bank.example.org"}}
    hint: The DestinationRule in `bank.yaml` defines one subset.
    solution:
      text: |
        The route asked for the subset `stable`, and the DestinationRule calls it `live`.
      files:
        - &routes
          name: routes.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: VirtualService
            metadata:
              name: shop
            spec:
              hosts: [shop.example.com]
              gateways: [shop]
              http:
              - name: payouts-closed
                match:
                - uri: {prefix: /payouts}
                directResponse: {status: 503}
              - name: pay
                match:
                - uri: {prefix: /pay}
                route:
                - destination: {host: bank.example.org, subset: live}
        - *bank
        - *cluster

  - title: Then the endpoint
    text: |
      Now it is **UH**, no healthy endpoint. The cluster exists, but is empty.

      In `istioctl proxy-config endpoint`, the bank's address is in the cluster for the whole host,
      and not in the subset's. Get the gateway to try that address.
    files:
      - *routes
      - *bank
      - *cluster
    show: table
    table: endpoint
    send:
      - {url: "http://shop.example.com/pay", expect: {status: 503, flags: UH}}
    task:
      - {url: "http://shop.example.com/pay", expect: {endpoint: "192.0.2.10:8443"}}
    hint: A subset picks endpoints by their labels. Those are in `cluster.yaml`.
    solution:
      text: |
        The subset wanted `stage: prod`, and the endpoint has `stage: production`. With pods, the
        other usual cause is that none is ready.
      files:
        - *routes
        - &labelled
          name: bank.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: DestinationRule
            metadata:
              name: bank
            spec:
              host: bank.example.org
              trafficPolicy:
                tls:
                  mode: MUTUAL
                  credentialName: bank-cert
              subsets:
              - name: live
                labels: {stage: production}
        - *cluster

  - title: Last, the secret
    text: |
      **UF**: the gateway tried the address, and could not connect. The bank is up, so suspect TLS.

      `istioctl proxy-config secret` lists the certificates that the proxy has asked for. One that
      stays WARMING never arrived. Get the payment through.
    files:
      - *routes
      - *labelled
      - *cluster
    show: table
    table: secret
    send:
      - {url: "http://shop.example.com/pay", expect: {status: 503, flags: "URX,UF"}}
    task:
      - {url: "http://shop.example.com/pay", expect: {status: 200, endpoint: "192.0.2.10:8443"}}
    hint: Compare `credentialName` with the Secret in `cluster.yaml`.
    solution:
      text: |
        The Secret is called `bank-client`. That was one status with five causes, each hiding the
        next. So keep to the order: is the config there, then route, cluster, endpoint and secret.
      files:
        - *routes
        - name: bank.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: DestinationRule
            metadata:
              name: bank
            spec:
              host: bank.example.org
              trafficPolicy:
                tls:
                  mode: MUTUAL
                  credentialName: bank-client
              subsets:
              - name: live
                labels: {stage: production}
        - *cluster
