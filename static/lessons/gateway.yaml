version: 1
title: Attach a VirtualService to a gateway
notes: A Gateway opens a port, a VirtualService fills it with routes, and two names must agree.
panels: [editor, chain, request]
from: istio-system/istio-ingressgateway
files:
  - name: routes.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts:
        - shop.example.com
        http:
        - name: web
          route:
          - destination:
              host: web
  - &gateway
    name: gateway.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata:
        name: public
        namespace: istio-system
      spec:
        selector:
          istio: ingressgateway
        servers:
        - port: {number: 80, name: http, protocol: HTTP}
          hosts:
          - shop.example.com
steps:
  - title: A Gateway opens a port
    text: |
      Requests from outside the cluster arrive at a *gateway*: a pod that runs Envoy with no app.

      The **Gateway** in `gateway.yaml` picks such pods by label, and gives them a listener. Its port,
      80, is that of the gateway's Service, which leads to 8080 on the pod. A Gateway says what may
      come in, but not where it goes.
    point: {node: ":80 → 8080"}

  - title: Is it attached?
    text: |
      The VirtualService in `routes.yaml` sends `shop.example.com` to the Service `web`. The Gateway
      lists the same host.

      A browser asks for `http://shop.example.com/`. What does it get?
    predict:
      request: &shop {url: "http://shop.example.com/"}
      choices:
        - {text: A 200 from web, expect: {status: 200}}
        - {text: A 404 from the gateway, expect: {status: 404}}
        - {text: No connection, expect: {status: 0}}
    solution:
      text: |
        The port is open, but it has no routes. A matching host is not enough: a VirtualService
        without `gateways` is only for sidecars. Its rule stands in the chain as "not sent to Envoy".

  - title: Attach it
    text: |
      Make the request reach `web`. Give the VirtualService a `gateways` list, beside `hosts`, that
      names the Gateway.
    send: [*shop]
    task:
      - &served {url: "http://shop.example.com/", expect: {status: 200, route: web}}
      - &unknown {url: "http://admin.example.com/", expect: {status: 404}}
    hint: A bare name is looked up in the VirtualService's own namespace. Where is the Gateway?
    solution:
      text: |
        Write `istio-system/public`. Plain `public` would mean `default/public`, which does not exist,
        and a cluster accepts that without a word.
      files:
        - name: routes.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: VirtualService
            metadata:
              name: shop
            spec:
              hosts:
              - shop.example.com
              gateways:
              - istio-system/public
              http:
              - name: web
                route:
                - destination:
                    host: web
        - *gateway

  - title: A second host
    text: |
      The shop gets another name, so we have added `www.example.com` to the VirtualService's `hosts`.

      What does a request for the new name get?
    files:
      - &both
        name: routes.yaml
        text: |
          apiVersion: networking.istio.io/v1
          kind: VirtualService
          metadata:
            name: shop
          spec:
            hosts:
            - shop.example.com
            - www.example.com
            gateways:
            - istio-system/public
            http:
            - name: web
              route:
              - destination:
                  host: web
      - *gateway
    predict:
      request: &www {url: "http://www.example.com/"}
      choices:
        - {text: A 200 from web, expect: {status: 200}}
        - {text: A 404 from the gateway, expect: {status: 404}}
    solution:
      text: |
        A gateway serves only the hosts that **both** resources list. That is how the Gateway's owner
        decides which names the teams may publish.

  - title: Let it in
    text: |
      Make both names reach `web`. Any other name must still get a 404.
    send: [*www]
    task:
      - *served
      - {url: "http://www.example.com/", expect: {status: 200, route: web}}
      - *unknown
    hint: This time the VirtualService is right. Look at `gateway.yaml`.
    solution:
      text: |
        Add the host to the Gateway's server. `"*.example.com"` works too: the narrower of the two
        names is the one that is served.
      files:
        - *both
        - name: gateway.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: Gateway
            metadata:
              name: public
              namespace: istio-system
            spec:
              selector:
                istio: ingressgateway
              servers:
              - port: {number: 80, name: http, protocol: HTTP}
                hosts:
                - shop.example.com
                - www.example.com
