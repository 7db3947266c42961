version: 1
title: Staying in the zone
notes: >-
  With outlier detection on, the client prefers pods in its own zone. Make `shop-a` fail, and the
  traffic moves on.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: shop
      spec:
        host: shop
        trafficPolicy:
          loadBalancer:
            localityLbSetting: {enabled: true}
          outlierDetection: {consecutive5xxErrors: 1, maxEjectionPercent: 100}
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
        name: shop-a
        labels: {app: shop, istio-locality: eu.a}
      spec:
        containers: [{name: app, image: app}]
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: shop-b
        labels: {app: shop, istio-locality: eu.b}
      spec:
        containers: [{name: app, image: app}]
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: client
        labels: {app: client, istio-locality: eu.a}
      spec:
        containers: [{name: app, image: app}]
requests:
  - {url: "http://shop/", count: 100, expect: {apps: {default/shop-a: 100}}}
