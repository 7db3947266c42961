version: 1
title: A virtual machine as an endpoint
notes: >-
  The ServiceEntry selects the WorkloadEntry by its labels, as a Service selects pods.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: ServiceEntry
      metadata:
        name: ledger
      spec:
        hosts: [ledger.internal]
        location: MESH_INTERNAL
        resolution: STATIC
        ports: [{name: http, number: 80, protocol: HTTP}]
        workloadSelector:
          labels: {app: ledger}
      ---
      apiVersion: networking.istio.io/v1
      kind: WorkloadEntry
      metadata:
        name: ledger-1
      spec:
        address: 192.0.2.20
        labels: {app: ledger}
requests:
  - {url: "http://ledger.internal/", expect: {app: "192.0.2.20:80"}}
