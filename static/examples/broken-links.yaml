version: 1
title: Three broken links
notes: >-
  One request finds no route, one a route to a subset that nothing defines, and one a subset whose
  labels fit no pod.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop]
        http:
        - name: cart
          match: [{uri: {prefix: /cart}}]
          route: [{destination: {host: shop, subset: v3}}]
        - name: items
          match: [{uri: {prefix: /items}}]
          route: [{destination: {host: shop, subset: v2}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: shop
      spec:
        host: shop
        subsets:
        - {name: v1, labels: {version: v1}}
        - {name: v2, labels: {version: v2}}
  - name: cluster.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: shop
      spec:
        selector: {app: shop}
        ports:
        - {name: http, port: 80}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: shop-v1
        labels: {app: shop, version: v1}
      spec:
        containers: [{name: app, image: app}]
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: client
        labels: {app: client}
      spec:
        containers: [{name: app, image: app}]
requests:
  - {url: "http://shop/", expect: {status: 404, flags: NR}}
  - {url: "http://shop/cart", expect: {status: 503, flags: NC}}
  - {url: "http://shop/items", expect: {status: 503, flags: UH}}
