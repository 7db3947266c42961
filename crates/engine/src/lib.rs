//! Runs a request through Envoy configuration. Sees xDS only: no Istio kinds, no I/O, no clock.
