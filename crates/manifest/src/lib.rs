//! Typed Kubernetes and Istio resources, and the validation that a cluster applies. Knows nothing of xDS.
