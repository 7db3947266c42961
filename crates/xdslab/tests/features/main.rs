//! Each feature through the library, in one binary: linking many is slow.

mod access;
mod checks;
mod diff;
mod examples;
mod gateway_api;
mod gateways;
mod glance;
mod hops;
mod inbound;
mod istioctl;
mod large;
mod lessons;
mod mtls;
mod order;
mod page;
mod patches;
mod proofs;
mod questions;
mod traffic;
mod typed;
