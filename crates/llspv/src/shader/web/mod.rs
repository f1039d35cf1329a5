//! The passes that only WebGPU needs. All others it shares with Vulkan, as a device that lacks nearly every feature.
//!
//! | Module | What WGSL has, or lacks |
//! | --- | --- |
//! | `wide_atomics` | No atomics on 64 bits |
//! | `roundings` | No way to forbid reassociation |
//! | `half_bits` | `f16`, but no integer of its size |
//! | `ordering` | Only relaxed atomics, and no fence |
//! | `statements` | Statements, and no jumps |
//! | `uniformity`, `rounds` | Barriers only where its own analysis shows that all of the group arrives |

pub mod half_bits;
pub mod ordering;
pub mod roundings;
pub mod rounds;
pub mod statements;
mod uniformity;
pub mod wide_atomics;
