version: 1
title: Why does my rewrite make a double slash?
notes: >-
  A rewrite replaces only the prefix that matched, and keeps the rest. `/billing` becomes `/`, and
  `/invoices` follows it. Match `/ledger/` with its slash, and the bare path in a second item, as
  the second rule does. The trace shows the replaced part, and what the app received.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: money
      spec:
        hosts: [money]
        http:
        - name: billing
          match: [{uri: {prefix: /billing}}]
          rewrite: {uri: /}
          route: [{destination: {host: money}}]
        - name: ledger
          match: [{uri: {prefix: /ledger/}}, {uri: {exact: /ledger}}]
          rewrite: {uri: /}
          route: [{destination: {host: money}}]
requests:
  - url: http://money/ledger/entries
    expect: {upstream: {path: /entries}}
  - url: http://money/billing/invoices
    expect: {upstream: {path: //invoices}}
