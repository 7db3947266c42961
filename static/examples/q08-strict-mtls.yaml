version: 1
title: Why do I get 503 under STRICT mTLS, but not under PERMISSIVE?
notes: >-
  The two ends are set apart. A PeerAuthentication says what the server accepts, and a
  DestinationRule's `tls` says what the client sends. Here the client sends plaintext, which
  PERMISSIVE lets in and STRICT does not. The server's hop in the trace shows both ends. Remove
  the `tls`, and Istio picks mTLS by itself.
files:
  - name: mesh.yaml
    text: |
      apiVersion: security.istio.io/v1
      kind: PeerAuthentication
      metadata:
        name: default
      spec:
        mtls: {mode: STRICT}
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        trafficPolicy:
          tls: {mode: DISABLE}
requests:
  - url: http://reviews/
    expect: {status: 503, flags: UC}
