//! What a configuration will do, worked out without sending traffic. Changes nothing.

pub mod istioctl;
pub mod proof;
pub mod traffic;
