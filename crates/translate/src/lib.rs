//! Turns manifests into the xDS that istiod would send to one proxy. Runs no requests.
