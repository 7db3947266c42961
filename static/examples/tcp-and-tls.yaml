version: 1
title: TCP and TLS routes
notes: >-
  A port's name decides how the sidecar reads it. On `tcp` it knows only the address, and on `tls`
  also the name that the client asks for.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: db
      spec:
        hosts: [db.default.svc.cluster.local]
        tcp:
        - match: [{port: 5432}]
          route:
          - destination: {host: db, subset: v1, port: {number: 5432}}
            weight: 80
          - destination: {host: db, subset: v2, port: {number: 5432}}
            weight: 20
        tls:
        - match: [{port: 443, sniHosts: [db.default.svc.cluster.local]}]
          route: [{destination: {host: db, subset: v2, port: {number: 443}}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: db
      spec:
        host: db
        subsets:
        - {name: v1, labels: {version: v1}}
        - {name: v2, labels: {version: v2}}
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: db
      spec:
        selector: {app: db}
        ports:
        - {name: tcp, port: 5432}
        - {name: tls, port: 443}
requests:
  - {url: "https://db.default.svc.cluster.local/", expect: {cluster: "outbound|443|v2|db.default.svc.cluster.local"}}
  - {url: "tcp://db:5432", expect: {flags: "-"}}
